"""The covariance function: Fergie and Galata's eq. 3, and the GPLVM's kernel too."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import get_blas_funcs

from posegp._checks import check_choice, check_number

SHAPES = ("se", "matern")


def sq_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Squared distances (N, M) between the rows of A (N, D) and B (M, D), by one matrix product.

    Centre the inputs first: |a|² + |b|² - 2 a·b loses digits far from the origin.
    """
    sq = np.add.outer(np.einsum("ij,ij->i", A, A), np.einsum("ij,ij->i", B, B))
    if A.size and B.size:
        # BLAS works on columns, so it gets transposed views and nothing is copied.
        gemm = get_blas_funcs("gemm", (A, B))
        sq = gemm(-2.0, B.T, A.T, beta=1.0, c=sq.T, trans_a=True, overwrite_c=True).T
    return np.maximum(sq, 0.0, out=sq)


def smallest(costs: np.ndarray, count: int) -> np.ndarray:
    """The columns (N, count) that hold each row's smallest costs, in no order."""
    return np.argpartition(costs, count - 1, axis=1)[:, :count].copy()


@dataclass(frozen=True, eq=False)
class Kernel:
    """k(a, b) = signal * correlation(|a - b| / length_scale) + bias, plus noise on the diagonal.

    Attributes:
        length_scale: one number, or one for each feature (automatic relevance determination,
            ARD). The paper's P holds their squares.
        signal, bias, noise: variances.
        shape: "se", the papers' squared exponential, or "matern", the rougher Matérn 3/2.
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

    @property
    def ard(self) -> bool:
        """Whether each feature has its own length scale."""
        return np.asarray(self.length_scale).size > 1

    @property
    def variance(self) -> float:
        """k(x, x): the variance of a noisy output before any data is seen."""
        return self.signal + self.bias + self.noise

    @property
    def theta(self) -> np.ndarray:
        """What optimisers move: the logs of signal, bias, noise and the length scales."""
        values = np.append([self.signal, self.bias, self.noise], self.length_scale)
        return np.log(np.maximum(values, 1e-300))

    def quick_dtype(self, n_rows: int) -> type:
        """float32 if K on so many rows is far from singular: good enough to choose a kernel by."""
        return np.float32 if n_rows * self.variance < 5e5 * self.noise else float

    def with_theta(self, theta: np.ndarray) -> "Kernel":
        """A kernel of the same shape with other values."""
        values = np.exp(theta)
        signal, bias, noise = values[:3].tolist()
        length_scale = values[3:] if len(values) > 4 else float(values[3])
        return Kernel(length_scale, signal, bias, noise, self.shape)

    def correlation(
        self, A: np.ndarray, B: np.ndarray, sq: np.ndarray | None = None, dtype: type = float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The correlation c (N, M) and its slope -2 dc/dr², with r the distance in length scales.

        Given `sq = sq_distances(A, B)`, a kernel with one length scale does not read A or B.
        """
        factor = -0.5 if self.shape == "se" else 3.0
        if sq is None or self.ard:
            scale = np.asarray(self.length_scale, dtype=A.dtype)
            work: np.ndarray = sq_distances(A / scale, B / scale).astype(dtype, copy=False)
            work *= factor
        else:
            work = np.multiply(sq, factor / self.length_scale**2, dtype=dtype)
        floor = -200.0 if dtype is float else -25.0  # keeps out denormal numbers, which are slow
        if self.shape == "se":
            np.exp(np.maximum(work, floor, out=work), out=work)  # exp(-r² / 2) is its own slope
            return work, work
        s = np.sqrt(work, out=work)  # √3 r
        decay = np.exp(np.maximum(-s, floor))
        s += 1.0
        return np.multiply(s, decay, out=s), np.multiply(decay, 3.0, out=decay)

    def __call__(
        self, A: np.ndarray, B: np.ndarray, sq: np.ndarray | None = None, dtype: type = float
    ) -> np.ndarray:
        """Covariances (N, M) between the rows of A and of B, without the noise."""
        K = self.correlation(A, B, sq, dtype)[0]
        K *= self.signal
        K += self.bias
        return K
