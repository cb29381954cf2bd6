"""The Gaussian process core: kernel, posterior, likelihood, optimiser and mixtures."""

from posegp.gp.conjugate import minimize_batch, scg
from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.likelihood import negative_log_likelihood
from posegp.gp.mixture import Mixture
from posegp.gp.posterior import Posterior
from posegp.gp.prior import Prior
from posegp.gp.regressor import GPRegressor
from posegp.gp.scaling import Scaler
from posegp.gp.training import fit_kernel

__all__ = [
    "GPRegressor",
    "Kernel",
    "Mixture",
    "Posterior",
    "Prior",
    "Scaler",
    "fit_kernel",
    "minimize_batch",
    "negative_log_likelihood",
    "scg",
    "sq_distances",
]
