"""Data with gaps, marked by NaN. Each column is a GP on the rows where it was seen.

No column needs a factorisation of its own. If A = inv(K), and m are the rows that a column lacks,
its missing values have covariance inv(A[m, m]) given the rest. All else follows from that.
"""

from dataclasses import dataclass, field

import numpy as np

from posegp._arrays import sq_distances
from posegp._linalg import cholesky, inverse, log_determinant, product
from posegp.gp import Kernel, Posterior


@dataclass(frozen=True, eq=False)
class GappyPosterior(Posterior):
    """A `Posterior` whose `weights`, likelihood and gradient come from the values seen.

    Attributes:
        filled: Y with each gap at its expected value.
        doubt: the missing values' covariances (N, N), summed over the columns.
        precision: inv(K).
        excess: what integrating over the gaps adds to the cost of `filled`.
    """

    filled: np.ndarray = field(kw_only=True)
    doubt: np.ndarray = field(kw_only=True)
    precision: np.ndarray = field(kw_only=True)
    excess: float = field(kw_only=True)

    @classmethod
    def of(cls, zeros: Posterior, Y: np.ndarray) -> "GappyPosterior":
        """From the posterior that has zeros where Y (N, P) has NaN."""
        A, filled, excess = inverse(zeros.factor), np.nan_to_num(Y), 0.0
        doubt, alike = np.zeros_like(A), dict[bytes, list]()
        for column in np.flatnonzero(np.isnan(Y).any(axis=0)):  # a marker's x, y and z go together
            alike.setdefault(np.isnan(Y[:, column]).tobytes(), []).append(column)
        for columns in alike.values():
            m = np.flatnonzero(np.isnan(Y[:, columns[0]]))
            factor = cholesky(A[np.ix_(m, m)])[0]
            covariance = inverse(factor)
            filled[np.ix_(m, columns)] = -product(covariance, zeros.weights[np.ix_(m, columns)])
            doubt[np.ix_(m, m)] += len(columns) * covariance
            excess += len(columns) * (log_determinant(factor) - len(m) * np.log(2 * np.pi)) / 2
        weights = zeros.weights + product(A, filled - np.nan_to_num(Y))
        known = zeros.kernel, zeros.factor, weights, zeros.jitter
        return cls(*known, filled=filled, doubt=doubt, precision=A, excess=excess)

    def negative_log_likelihood(self, Y: np.ndarray) -> float:
        """-log p(the values seen). The weights are zero in the gaps, so any number may be there."""
        return super().negative_log_likelihood(Y) + self.excess

    def likelihood_gradient(self) -> np.ndarray:
        """dL/dK: that of complete data, averaged over what the gaps might hold."""
        A = self.precision
        return product(product(A, self.doubt), A, -1 / 2, onto=super().likelihood_gradient())


def condition(kernel: Kernel, K: np.ndarray, Y: np.ndarray) -> Posterior:
    """`Posterior.fit`, for a Y that may have gaps."""
    posterior = Posterior.fit(kernel, K, np.nan_to_num(Y))
    return GappyPosterior.of(posterior, Y) if np.isnan(Y).any() else posterior


def seen_distances(Y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Squared distances (N, M) to complete rows (M, P), over the columns that each row of Y has."""
    distances, gaps = sq_distances(np.nan_to_num(Y), known), np.isnan(Y)
    return distances - product(gaps.astype(float), known.T**2) if gaps.any() else distances
