"""The only classes that a model file may hold.

A file names a class by the key on the left, which never changes. Moving or renaming a class changes
only the right-hand side, so older files still open.
"""

from pkgutil import resolve_name

CLASSES = {
    "Additive": "posegp.ensemble.additive:Additive",
    "AltMoments": "posegp.features.alt:AltMoments",
    "Basis": "posegp.ensemble.additive:Basis",
    "Blend": "posegp.ensemble.stacking:Blend",
    "CustomGuess": "posegp.tracking.guess:CustomGuess",
    "Describer": "posegp.tracking.describe:Describer",
    "Dynamics": "posegp.latent.dynamics:Dynamics",
    "EnsembleGPRegressor": "posegp.ensemble.regressor:EnsembleGPRegressor",
    "ErrorModel": "posegp.tracking.spread:ErrorModel",
    "Expert": "posegp.experts.expert:Expert",
    "FeatureWeighting": "posegp.ensemble.weighting:Weighting",
    "Feedback": "posegp.latent.feedback:Feedback",
    "Finder": "posegp.tracking.finder:Finder",
    "FixedView": "posegp.storage.legacy.views:FixedView",
    "FollowingView": "posegp.storage.legacy.views:FollowingView",
    "GPLVM": "posegp.latent.gplvm:GPLVM",
    "GPRegressor": "posegp.gp.regressor:GPRegressor",
    "Guess": "posegp.tracking.guess:Guess",
    "HMAX": "posegp.features.hmax:HMAX",
    "InducingPosterior": "posegp.gp.inducing:InducingPosterior",
    "Kernel": "posegp.gp.kernel:Kernel",
    "LabelScores": "posegp.ensemble.gating:LabelScores",
    "LatentPoseRegressor": "posegp.latent.regressor:LatentPoseRegressor",
    "LatentSpace": "posegp.latent.space:LatentSpace",
    "LocatedView": "posegp.tracking.following:LocatedView",
    "Locator": "posegp.tracking.following:Locator",
    "LocalGPRegressor": "posegp.experts.local:LocalGPRegressor",
    "Motions": "posegp.sequences.motions:Motions",
    "Nearest": "posegp.ensemble.nearest:Nearest",
    "NeighborGPRegressor": "posegp.experts.neighbors:NeighborGPRegressor",
    "Network": "posegp.latent.network:Network",
    "Noise": "posegp.ensemble.noise:Noise",
    "PosePrior": "posegp.tracking.finder:PosePrior",
    "PoseTracker": "posegp.tracking.tracker:PoseTracker",
    "Posterior": "posegp.gp.posterior:Posterior",
    "Pretrained": "posegp.features.pretrained:Pretrained",
    "Prior": "posegp.gp.prior:Prior",
    "Refiner": "posegp.tracking.refine:Refiner",
    "Repeats": "posegp._repeats:Repeats",
    "Residuals": "posegp.latent.residuals:Residuals",
    "SMARegressor": "posegp.latent.sma:SMARegressor",
    "Scaler": "posegp._scaling:Scaler",
    "Scorer": "posegp.tracking.scores:Scorer",
    "SiftGrid": "posegp.features.sift:SiftGrid",
    "SilhouetteDescriptor": "posegp.features.silhouette:SilhouetteDescriptor",
    "SilhouetteView": "posegp.tracking.views:SilhouetteView",
    "SparseGP": "posegp.tracking.sparse:FoldedGP",
    "SparseGPRegressor": "posegp.gp.sparse:SparseGPRegressor",
    "SparseLogisticGate": "posegp.experts.gate:SparseLogisticGate",
    "Stages": "posegp.tracking.stages:Stages",
    "Timing": "posegp.ensemble.timing:Timing",
    "Visibility": "posegp.tracking.spread:Visibility",
    "VoteGate": "posegp.ensemble.gating:VoteGate",
    "Weighting": "posegp.storage.legacy:MixedWeighting",
    "WholeView": "posegp.tracking.views:WholeView",
    # scikit-learn's estimators whose whole state is arrays and numbers
    "sklearn.GaussianNB": "sklearn.naive_bayes:GaussianNB",
    "sklearn.LDA": "sklearn.discriminant_analysis:LinearDiscriminantAnalysis",
    "sklearn.LinearRegression": "sklearn.linear_model:LinearRegression",
    "sklearn.LogisticRegression": "sklearn.linear_model:LogisticRegression",
    "sklearn.PCA": "sklearn.decomposition:PCA",
    "sklearn.Pipeline": "sklearn.pipeline:Pipeline",
    "sklearn.Ridge": "sklearn.linear_model:Ridge",
    "sklearn.RidgeCV": "sklearn.linear_model:RidgeCV",
    "sklearn.StandardScaler": "sklearn.preprocessing:StandardScaler",
}
KERNELS = (
    "ConstantKernel DotProduct ExpSineSquared Exponentiation Matern PairwiseKernel Product RBF "
    "RationalQuadratic Sum WhiteKernel"
)
CLASSES |= {f"sklearn.{k}": f"sklearn.gaussian_process.kernels:{k}" for k in KERNELS.split()}


def class_named(name: str) -> type:
    """The class behind a stored name."""
    if name not in CLASSES:
        raise ValueError(f"it holds {name[:60]!r}, which is not a class that this posegp loads")
    return resolve_name(CLASSES[name])


def name_of(cls: type) -> str | None:
    """The stored name of exactly this class (a subclass has none), or None."""
    for name, home in CLASSES.items():
        if home.endswith(f":{cls.__name__}") and resolve_name(home) is cls:
            return name
    return None
