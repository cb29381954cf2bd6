# %% [markdown]
# # 10. Beyond the papers
#
# **Which model should you use on your own data?** So far the answer has kept changing. Here we
# build two models that spare you the choice. We add one idea at a time, and measure each on clips
# that the model has never seen. Such a test is called an **ablation**.
#
# By the end you will be able to read an ablation, say which idea helps which kind of data, and
# check whether a model's intervals can be trusted.
# You need notebooks [5](05_sign_language.ipynb) and [8](08_silhouette_inversion.ipynb).
# About 45 minutes.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd

from posegp import EnsembleGPRegressor, LocalGPRegressor, studio, viz
from posegp.experiments import tracker as ablation
from posegp.experiments.methods import BASELINES
from posegp.experiments.silhouettes_data import make_splits
from posegp.features import AltMoments, SiftGrid
from posegp.sequences.calibration import calibrate
from posegp.tracking.copies import altered_copy
from posegp.viz import tracker as pictures
from posegp.viz.sign_language import draw_prediction

# %% tags=["parameters"]
DATA = "generated"  # or "asl": real clips, after `posegp download asl`; it takes a few minutes

# %% [markdown]
# ## Two problems, and no winner
#
# We keep two small problems side by side. In the **sign** problem there are thousands of SIFT
# features, and many of them watch a television. In the **silhouette** problem there are only ten
# Alt moments, and different poses share nearly the same ten. The silhouettes are always generated.

# %%
if DATA == "asl":
    sign = ablation.load("asl")[1]  # the one with the television
else:
    video = studio.sign_scene(n_frames=4000, step=10, random_state=3)
    sign = ablation.Task("sign (px)", video[:280], video[280:], SiftGrid())
masks = make_splits(random_state=3)
shapes = ablation.Task(
    "silhouettes (neck-to-spine lengths)", masks.train, masks.unseen_motion, AltMoments()
)
tasks = (sign, shapes)

fig, axes = viz.figure(1, 5, height=1.6, width_ratios=[4, 4, 3, 3, 3])
examples = [*sign.test.frames[[10, 70]], *shapes.test.frames[[12, 140, 390], 8:-8, 8:-8]]
for ax, example in zip(axes, examples, strict=True):
    viz.draw_image(ax, example)
viz.show(fig, alt="Two frames of a signer by a television, and three upper-body silhouettes.")
viz.say(sign.train.credit)

# %% [markdown]
# Here are two simple models and Fergie and Galata's local experts. Sign errors are in pixels.
# Silhouette errors are for the arms, in neck-to-spine lengths, as in notebook 8.

# %%
rivals = pd.DataFrame()
for task in tasks:
    X, Y, X_new, _ = task.table()
    for name in ("ridge", "k-NN"):
        rivals.loc[name, task.label] = task.score(BASELINES[name](X, Y, task.train.groups, X_new))
    local = LocalGPRegressor().fit(X, Y, task.train.groups)
    rivals.loc["logistic gate", task.label] = task.score(local.predict(X_new))

winners = rivals.idxmin()
viz.say(f"On signs the best is **{winners.iloc[0]}**. On silhouettes it is **{winners.iloc[1]}**.")
assert DATA != "generated" or winners.nunique() == 2
rivals.round(3)

# %% [markdown]
# ## The ensemble: let held-out clips decide
#
# Nearly every idea below uses one tool. Deal the training clips into a few **folds**, and predict
# each fold from the others. These **held-out predictions** go wrong in the way that predictions
# for new clips will. A fit to the training rows does not, because each frame has a near-copy next
# to it.
#
# `EnsembleGPRegressor` starts from one GP. It keeps a GP with ARD and a straight line beside it
# only if they do about as well on held-out clips. Then it adds:
#
# 1. **Held-out tuning.** Choose the length scale and noise by held-out error. The marginal
#    likelihood is flattered by the near-copies.
# 2. **The Matérn kernel.** Let the tuning also try a rougher kernel than the squared exponential.
#    It can make a sharp turn without needing a short length scale everywhere.
# 3. **Feature relevance.** Shrink the features that say nothing about the pose, if held-out
#    clips gain by it.
# 4. **Local experts,** as in notebook 2. Held-out error sets their share beside the global GP's.
# 5. **Nearest poses.** Also copy the poses of the most alike training frames, and trust them more
#    the closer they are.
# 6. **Calibration.** Rescale the variances until held-out intervals hold what they claim.
# 7. **Time.** Prefer experts that agree from frame to frame, and smooth. If it helps held-out
#    clips, also ask which run of training poses the clip is replaying, and lean towards that.
#
# Relevance deserves a closer look. One feature alone predicts the pose badly, so turn the question
# round: how well does the pose predict the feature? Let $\hat x_{nd}$ be the held-out prediction
# of feature $d$ in frame $n$, made from that frame's pose, and $\bar x_d$ the feature's mean. Its
# relevance is the share of its variance that the prediction explains:
#
# $$
# r_d = \max\left(0,\ 1 -
# \frac{\sum_n (x_{nd} - \hat x_{nd})^2}{\sum_n (x_{nd} - \bar x_d)^2}\right).
# $$
#
# Below, the prediction is a plain linear fit. The library uses a GP, and weights each feature by a
# power of $r_d$, so the two should agree well but not exactly.

# %%
X, Y, X_new, _ = sign.table()
centred, poses = X - X.mean(axis=0), Y - Y.mean(axis=0)
fold = np.unique(sign.train.groups, return_inverse=True)[1] % 4

missed = np.zeros(X.shape[1])
for held in (fold == k for k in range(4)):
    slopes = np.linalg.lstsq(poses[~held], centred[~held], rcond=0.05)[0]
    missed += ((centred[held] - poses[held] @ slopes) ** 2).sum(axis=0)
relevance = np.maximum(0, 1 - missed / ((centred**2).sum(axis=0) + 1e-12))

ensemble = EnsembleGPRegressor(n_partitions=0).fit(X, Y, sign.train.groups)
agreement = np.corrcoef(relevance, ensemble.relevance_)[0, 1]
assert agreement > 0.6
viz.say(f"The correlation between our relevances and the library's is {agreement:.2f}.")

fig, ax = viz.figure(width=5, height=3.2)
centres = SiftGrid().fit(sign.train.frames).centres_
pictures.draw_relevance(ax, sign.train.frames[20], centres, ensemble.relevance_)
ax.set_title("Relevance of each SIFT descriptor (area of the disc)")
viz.show(fig, alt="Discs over a frame: large on the signer, and small on the television.")

# %% [markdown]
# Nobody told the model where the television is. Now the ablation. Each bar keeps all the ideas
# above it.

# %%
fit_ensemble = ablation.remembered(ablation.try_ensemble)  # fits each setting only once
ladders = pd.DataFrame(
    {task.label: ablation.climb(fit_ensemble, task, ablation.ENSEMBLE_STEPS) for task in tasks}
)

fig, axes = viz.figure(1, 2, height=2.7, sharey=True)
for ax, label in zip(axes, ladders, strict=True):
    pictures.draw_steps(ax, ladders[label], label, "ensemble")
viz.show(fig, alt="Bars of error as ideas are added. Different ideas help the two problems.")

gains = 1 - ladders / ladders.shift()
ratios = ladders.loc["+ calibration"] / rivals.min()
for label in ladders:
    viz.say(
        f"**{label}**: the largest step is *{gains[label].idxmax()}* ({gains[label].max():.0%}). "
        f"Before time is used, the error is {ratios[label]:.2f} of the best rival's above."
    )
assert DATA != "generated" or (ratios < 1).all()

# %% [markdown]
# An idea that does nothing for one problem can be the main gain on the other. That is why the
# ensemble holds them all, and lets the held-out clips turn each one down. Calibration barely moves
# these bars, because its job is the intervals.
#
# ## Can the intervals be trusted?
#
# A model is **calibrated** if its 90% intervals hold the truth 90% of the time, and likewise at
# every other level. A **calibration plot** draws the share held against the share claimed. A curve
# below the diagonal is overconfident.
#
# The cure needs no theory of why the model errs. Take $n$ held-out errors $e_i$, and the
# standard deviations $\sigma_i$ that the model gave them: its **spreads**. Sort the ratios
# $|e_i| / \sigma_i$, and find the one that 90% do not exceed. A Gaussian would put it at 1.645, so
# multiply every spread by
#
# $$
# c = \frac{1}{1.645} \times \text{the } \lceil 0.9\,(n + 1) \rceil \text{th smallest of }
# |e_i| / \sigma_i .
# $$

# %%
rng = np.random.default_rng(0)
scaled_errors = 3 * rng.standard_normal(500)  # a model whose spreads are three times too small

factor = np.sort(np.abs(scaled_errors))[int(np.ceil(0.9 * 501)) - 1] / 1.645

assert np.isclose(factor, calibrate(scaled_errors), rtol=1e-3)
viz.say(f"The spreads should be multiplied by {factor:.2f}.")

# %% [markdown]
# **Try it.** Switch the ideas off one at a time. To refit quickly, this uses every second frame.
# The left panel sorts the silhouette test frames by their error. Watch the worst frames, at its
# right end, with *local experts* and *held-out tuning* both off. Then switch off *calibration* and
# *nearest poses*, and watch the right panel.

# %%
brief = replace(shapes, train=shapes.train[::2], test=shapes.test[::2])


def draw_ensemble(axes, time, **ideas):
    trial = fit_ensemble(brief, **ideas)
    joints = trial.in_time if time else trial.alone
    pictures.draw_trial(axes, brief, joints, trial.cover, "ensemble")
    axes[0].set_title(f"{sum(ideas.values()) + time} ideas", loc="left")


plain = fit_ensemble(brief, **dict.fromkeys(ablation.ENSEMBLE_STEPS.values(), False))
viz.explore(
    draw_ensemble,
    pictures.trial_axes(brief, plain.alone, "neck-to-spine lengths"),
    alt="Sorted errors of the ensemble below those of one GP, and its calibration curve.",
    **{name: viz.switch(step[2:], True) for step, name in ablation.ENSEMBLE_STEPS.items()},
    time=viz.switch("time", True),
)

# %% [markdown]
# ## The tracker: go back to the pictures
#
# The ensemble sees only a table. `PoseTracker` sees the frames, and that allows more:
#
# 1. **Crop.** A GP finds the person in the frame, and the tracker looks only there.
# 2. **Altered copies.** Shift, scale, bend and recolour each training frame, and move its joints
#    to match. These are new examples that nobody had to label.

# %%
fig, axes = viz.figure(1, 4, height=1.8)
frame, joints = sign.train.frames[20], sign.train.joints[20]
for k, ax in enumerate(axes):
    image, points = altered_copy(frame, joints, False, rng)[:2] if k else (frame, joints)
    viz.draw_image(ax, image, f"copy {k}" if k else "original")
    viz.draw_skeleton(ax, points, sign.train.parents, linewidth=1)
viz.show(fig, alt="A frame and three slightly warped and relit copies, whose joints still fit.")

# %% [markdown]
# Thousands of rows are too many for an exact GP. So the tracker's GPs write their mean as a sum of
# kernels on about a thousand of the rows, called **inducing points**, and fit the weights to all.
#
# 3. **Relevant directions.** Fit a GP, and find the mixtures of features along which its mean
#    changes fastest. Then fit again on those alone.
# 4. **Each joint.** A GP scores every place for every joint, and the first guess at the whole pose
#    chooses among the peaks. One more GP then looks closely, and says which way to move. A wrist
#    looks much the same wherever it is, so this works even for a pose that was never filmed. (3D
#    joints have no place in the picture, and get local experts instead.)
# 5. **Time.** Smooth each joint as much as held-out clips say, and lean least on doubtful frames.
#
# Labels are the costly part, so the tracker gets only every third training frame. The next cell
# fits a tracker for each of the steps, in half a minute or so.

# %%
few = replace(sign, train=sign.train[::3])
fit_tracker = ablation.remembered(ablation.try_tracker)
ladder = ablation.climb(fit_tracker, few, ablation.TRACKER_STEPS)

fig, ax = viz.figure(width=6, height=2.4)
pictures.draw_steps(ax, ladder, sign.label, "tracker")
viz.show(fig, alt="Bars of the tracker's error as ideas are added. Finding each joint gains most.")

ratio = ladder["+ time"] / rivals.loc["logistic gate", sign.label]
viz.say(
    f"From {len(few.train)} labelled frames, the tracker's error is **{ratio:.2f}** of what Fergie "
    f"and Galata's method reached with {len(sign.train)}."
)
assert DATA != "generated" or ratio < 0.6

# %% [markdown]
# Time says little here, because these frames are far apart. `posegp reproduce tracker` runs the
# same ablation on 3D poses and silhouettes too. For masks, `PoseTracker("silhouette")` swaps the
# ten moments for `SilhouetteDescriptor`: how much outline faces each way, on a grid that follows
# the figure.
#
# In the calibration plot below, the curve bulges above the diagonal. Most errors are tiny and a few
# are large, so a Gaussian that is wide enough at 90% is too wide at 50%.
#
# **Try it.** Go back to 3 *ideas*, which leaves out *each joint*, and step through the frames: the
# skeleton keeps its shape but slips off the hands.
# Ellipses show two standard deviations. Find a frame where a wrist
# is wrong, and see whether its ellipse has grown.


# %%
def draw_tracker(axes, row, ideas, time):
    off = list(ablation.TRACKER_STEPS.values())[ideas:]
    trial = fit_tracker(few, **dict.fromkeys(off, False))
    joints, cover = (trial.in_time, trial.cover_in_time) if time else (trial.alone, trial.cover)
    draw_prediction(axes[0], sign.test, row, "PoseTracker", joints, trial.std)
    axes[0].set_title(f"{ideas} ideas{' and time' * time}: mean error {sign.score(joints):.2f} px")
    pictures.draw_cover(axes[1], {"PoseTracker": cover})


fig, axes = viz.figure(1, 2, height=3.4, width_ratios=[3, 2])
pictures.calibration_axes(axes[1])
axes[1].set_title("all test frames")
viz.explore(
    draw_tracker,
    axes,
    alt="True and tracked joints, and a calibration curve that meets the diagonal near 90%.",
    row=viz.slider("frame", 0, len(sign.test) - 1, 30),
    ideas=viz.slider("ideas", 0, 4, 4),
    time=viz.switch("time", True),
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# Suppose that single frames, not whole clips, were dealt into the folds. On a new clip, would the
# calibrated 90% intervals hold (a) more than 90% of the truths, (b) about 90%, or (c) fewer?

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "c",
    a="That would need held-out errors larger than a new clip's. What is next to a held-out frame?",
    b="Only if a held-out frame is as hard as a new clip. Where are its neighbours in time?",
    c="Its near-copies stay in training, so held-out errors are small and the intervals narrow.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_1("c")
# ```
#
# Calibration is only as honest as the split. Exercise 3 measures how much goes wrong.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Write `coverage(truth, mean, std)`: the share, from 0 to 1, of true values that lie inside their
# Gaussian 90% intervals.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(
    wrong=[
        lambda truth, mean, std: np.mean(np.abs(truth - mean) <= 2 * std),
        lambda truth, mean, std: np.mean(truth - mean <= 1.645 * std),
    ]
)
def check_2(coverage):
    mean, std = np.full(4, 10.0), np.full(4, 2.0)
    share = coverage(np.array([10, 13, 13.6, 20]), mean, std)
    assert share == 0.5, f"Expected 0.5, got {share}. The interval reaches 1.645 std each way."
    share = coverage(np.array([10, 7, 6.4, 0]), mean, std)
    assert share == 0.5, f"Expected 0.5, got {share}. A truth can also lie below the interval."
    trial = fit_tracker(few)
    return (
        f"Right. For the tracker it is {coverage(sign.test.joints, trial.in_time, trial.std):.2f}."
    )


# %%
def coverage(truth, mean, std):
    return ...


check_2(coverage)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_2(lambda truth, mean, std: np.mean(np.abs(truth - mean) <= 1.645 * std))
# ```
#
# Coverage alone is easy to win with huge intervals, so always read it beside the error.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# The check fits an ensemble to the sign problem with every training row entered twice, as happens
# when a video is saved again under another name. (The library drops exact copies, but compression
# makes these differ a little.) You give the `groups`, one for each of the `2 * n` rows; rows `i`
# and `n + i` are twins. Choose groups that fool it, so that its 90% intervals hold under 60%.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[np.tile(sign.train.groups, 2), np.arange(3)])
def check_3(groups):
    X, Y, X_new, Y_new = sign.table()
    assert np.shape(groups) == (2 * len(X),), f"Give one group for each of {2 * len(X)} rows."
    twice = np.vstack([X, 1.001 * X]), np.vstack([Y, Y])
    model = EnsembleGPRegressor(n_partitions=0).fit(*twice, groups)
    lower, upper = model.predict_distribution(X_new).interval(0.9)
    inside = np.mean((lower <= Y_new) & (Y_new <= upper))
    assert inside < 0.6, f"They still hold {inside:.0%}. Put each row's twin in another group."
    return f"Broken: the 90% intervals hold {inside:.0%}."


# %%
n = len(sign.train)
check_3(...)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(np.repeat([0, 1], n))
# ```
#
# Each held-out row now has its twin in training, so the model believes that it is almost perfect.
# This is why the tracker keeps a frame and all its altered copies in one fold, and why you should
# pass your real clips as `groups`.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - No single published model wins on every kind of data. Held-out clips can do the choosing.
# - An ablation shows what each idea is worth, and the answer depends on the data.
# - With frames in hand, finding each joint gains more than a better regressor.
# - Intervals become honest by rescaling them on held-out clips, if the split itself is honest.
#
# ## Where it fails
#
# - Calibration holds for new clips like the training ones. On a new person, room or camera the
#   errors grow, and the intervals may not grow enough.
# - Where two joints look alike and the pose allows either, the tracker can take the wrong one.
# - These bars come from one small split, so small steps may be luck. `docs/results.md` has means
#   over repeats.
# - For anyone, anywhere, without labels, a pretrained pose network is the better tool.
#
# **Next:** [11. Your own data](11_your_own_data.ipynb) trains the tracker on your own video.
