"""The Gaussian process core: kernel, posterior, likelihood, inducing points, SCG and mixtures."""

from posegp._arrays import sq_distances
from posegp._scaling import Scaler
from posegp.gp.conjugate import minimize_batch, scg
from posegp.gp.fast.starts import fit_kernel
from posegp.gp.kernel import Kernel
from posegp.gp.likelihood import negative_log_likelihood
from posegp.gp.mixture import Mixture
from posegp.gp.posterior import Posterior
from posegp.gp.prior import Prior
from posegp.gp.regressor import GPRegressor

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
