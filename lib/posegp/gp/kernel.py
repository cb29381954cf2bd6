"""The covariance function: Fergie and Galata's eq. 3, and the GPLVM's kernel too."""

from dataclasses import dataclass

import numpy as np

from posegp._arrays import decay, sq_distances
from posegp._checks import check_choice, check_number
from posegp._linalg import product

SHAPES = ("se", "matern", "matern52")


@dataclass(frozen=True, eq=False)
class Kernel:
    """k(a, b) = signal * correlation(|a - b| / length_scale) + bias, plus noise on the diagonal.

    Attributes:
        length_scale: one number, or one for each feature (automatic relevance determination,
            ARD). The paper's P holds their squares.
        signal, bias, noise: variances. The noise is eq. 1's, and the bias is eq. 3's theta.
        shape: "se" is the papers' squared exponential. "matern" (Matérn 3/2) and "matern52"
            (Matérn 5/2) describe rougher functions.
    """

    length_scale: float | np.ndarray = 1.0
    signal: float = 1.0
    bias: float = 0.0
    noise: float = 0.1
    shape: str = "se"

    def __post_init__(self) -> None:
        check_choice("shape", self.shape, SHAPES)
        check_number("length_scale", np.asarray(self.length_scale).min())
        for name in ("signal", "bias", "noise"):
            check_number(name, getattr(self, name), allow_zero=True)

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Eq. 3 without its noise: the covariances (N, M) between the rows of A and of B."""
        return self.covariance(self.correlation(self.distances(A, B)))

    def from_distances(self, sq: np.ndarray) -> np.ndarray:
        """The same from the plain squared distances, if there is one length scale."""
        return self.covariance(self.correlation(sq / float(self.length_scale) ** 2))

    def distances(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """r² = (a - b)' inv(P) (a - b), for each pair of rows."""
        scale = np.asarray(self.length_scale, dtype=np.result_type(A, "f"))
        return sq_distances(scaled := A / scale, scaled if B is A else B / scale)

    def correlation(self, r2: np.ndarray) -> np.ndarray:
        """How alike two outputs are, from 1 at r = 0 down to 0."""
        if self.shape == "se":
            return decay(r2, 1 / 2)  # exp(-r² / 2)
        if self.shape == "matern":
            s = np.sqrt(3 * r2)
            return decay(s) * (1 + s)
        s = np.sqrt(5 * r2)
        return decay(s) * (1 + s + r2 * (5 / 3))

    def covariance(self, correlation: np.ndarray) -> np.ndarray:
        K = correlation * self.signal
        K += self.bias
        return K

    def slope(self, r2: np.ndarray, correlation: np.ndarray) -> np.ndarray:
        """-2 d correlation / dr², from which the derivatives by inputs and length scales follow."""
        if self.shape == "se":
            return correlation
        if self.shape == "matern":
            return decay(np.sqrt(3 * r2)) * 3
        s = np.sqrt(5 * r2)
        return decay(s) * (1 + s) * (5 / 3)

    def input_gradient(self, W: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """dL/dA (N, D) for any L that depends on K = k(A, B), given W = dL/dK * `slope`.

        Row i is the sum over j of W_ij (b_j - a_i), scaled: a matrix product, with no N x M x D
        array.
        """
        pull = product(W, B) - W.sum(axis=1, keepdims=True) * A
        return pull * (self.signal / self.length_scale**2)

    @property
    def ard(self) -> bool:
        """Whether each feature has its own length scale."""
        return np.size(self.length_scale) > 1

    @property
    def variance(self) -> float:
        """k(x, x): the variance of a noisy output before any data is seen."""
        return self.signal + self.bias + self.noise

    @property
    def theta(self) -> np.ndarray:
        """What optimisers move: the logs of signal, bias, noise and the length scales.

        The name is scikit-learn's. It is the paper's capital theta.
        """
        values = np.append([self.signal, self.bias, self.noise], self.length_scale)
        return np.log(np.maximum(values, 1e-300))

    def with_theta(self, theta: np.ndarray) -> "Kernel":
        """A kernel of the same shape with other values."""
        values = np.exp(theta)
        signal, bias, noise = values[:3].tolist()
        length_scale = values[3:] if len(values) > 4 else float(values[3])
        return Kernel(length_scale, signal, bias, noise, self.shape)
