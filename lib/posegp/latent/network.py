"""A network with one tanh layer: the forward function of section 3.1, and each map of SMA."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize


@dataclass(frozen=True, eq=False)
class Network:
    """tanh(x w_in + b_in) w_out + b_out, from D inputs through H units to P outputs.

    The paper's Ω(x) = 2 / (1 + exp(-2 x)) - 1 is tanh.
    """

    w_in: np.ndarray
    b_in: np.ndarray
    w_out: np.ndarray
    b_out: np.ndarray

    @classmethod
    def random(cls, n_in: int, n_hidden: int, n_out: int, rng: np.random.RandomState) -> "Network":
        """A starting point for inputs and outputs of about unit size."""
        return cls(
            rng.normal(0, n_in**-0.5, (n_in, n_hidden)),
            rng.normal(0, 0.5, n_hidden),
            rng.normal(0, 0.1 * n_hidden**-0.5, (n_hidden, n_out)),
            np.zeros(n_out),
        )

    def hidden(self, X: np.ndarray) -> np.ndarray:
        """The units' values (N, H) at X (N, D)."""
        values = X @ self.w_in
        values += self.b_in
        return np.tanh(values, out=values)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.hidden(X) @ self.w_out + self.b_out

    def jacobian(self, X: np.ndarray) -> np.ndarray:
        """The derivative of each output by each input, (N, P, D)."""
        slopes = 1 - self.hidden(X) ** 2
        return (self.w_out.T * slopes[:, None, :]) @ self.w_in.T

    def misfit(self, X: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's squared error (N,) against Y (N, P), and its gradient by X (N, D)."""
        hidden = self.hidden(X)
        error = hidden @ self.w_out + self.b_out - Y
        back = (error @ self.w_out.T) * (1 - hidden * hidden)
        return np.vecdot(error, error), 2 * back @ self.w_in.T

    def then(self, matrix: np.ndarray) -> "Network":
        """This network with its outputs multiplied by `matrix` (P, P')."""
        return Network(self.w_in, self.b_in, self.w_out @ matrix, self.b_out @ matrix)

    def pack(self) -> np.ndarray:
        """All weights as one vector."""
        return np.concatenate([self.w_in, self.b_in, self.w_out, self.b_out], axis=None)

    def unpack(self, vector: np.ndarray) -> "Network":
        """A network of this shape with the weights in `vector`."""
        ends = np.cumsum([self.w_in.size, self.b_in.size, self.w_out.size])
        w_in, b_in, w_out, b_out = np.split(vector, ends)
        return Network(w_in.reshape(self.w_in.shape), b_in, w_out.reshape(self.w_out.shape), b_out)


def training_loss(
    net: Network, X: np.ndarray, Y: np.ndarray, weights: np.ndarray, decay: float
) -> tuple[float, np.ndarray]:
    """Half the weighted squared error plus weight decay, and its gradient, packed."""
    hidden = net.hidden(X)
    error = hidden @ net.w_out + net.b_out - Y
    weighted = error * weights[:, None]
    back = weighted @ net.w_out.T
    back *= 1 - hidden * hidden
    size = np.vdot(net.w_in, net.w_in) + np.vdot(net.w_out, net.w_out)
    gradient = Network(
        X.T @ back + decay * net.w_in,
        back.sum(axis=0),
        hidden.T @ weighted + decay * net.w_out,
        weighted.sum(axis=0),
    )
    return float(np.vdot(weighted, error) + decay * size) / 2, gradient.pack()


def train(
    net: Network,
    X: np.ndarray,
    Y: np.ndarray,
    decay: float,
    max_iter: int,
    weights: np.ndarray | None = None,
) -> Network:
    """Carry on fitting `net` to X (N, D) and Y (N, P) by L-BFGS, in single precision for speed."""
    weights = np.ones(len(X)) if weights is None else weights
    data = X.astype(np.float32), Y.astype(np.float32), weights.astype(np.float32)

    def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = training_loss(net.unpack(vector.astype(np.float32)), *data, decay)
        return loss, gradient.astype(float)

    options = {"maxiter": max_iter, "ftol": 1e-5}
    result = minimize(objective, net.pack(), jac=True, method="L-BFGS-B", options=options)
    return net.unpack(result.x)
