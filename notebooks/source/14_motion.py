# %% [markdown]
# # 14. Motion
#
# **Where is the leg that the cameras lost?** Motion capture is full of holes: a marker passes
# behind an arm, or falls off. Yet you can picture the missing leg of a walker at once, because you
# know how walking goes. A map of poses that also knows how they follow each other can do the same.
#
# By the end you will be able to learn such a map from clips with gaps, fill the gaps with error
# bars, and make new motion. You need [notebook 7](07_latent_spaces.ipynb). About 40 minutes.

# %%
from functools import cache

import numpy as np
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

from posegp import GPLVM, viz
from posegp.datasets import load_oil_flow
from posegp.experiments.motion import CASES, FPS, bone_error, hide, load_takes, rms
from posegp.latent.dynamics import accelerations
from posegp.viz import latent

# %% tags=["parameters"]
DATA = "generated"  # or "cmu", or "oil_flow" for one more map; run `posegp download` first

# %% [markdown]
# One figure walks and runs, several **takes** of each. A pose is every joint's place, measured from
# the pelvis in millimetres. One walk and one run are kept for testing.

# %%
takes = load_takes("cmu" if DATA == "cmu" else "generated")
Y, clips, (walk, run) = takes.X, takes.groups, takes.tests
Y_new, (N, P) = np.vstack([walk, run]), Y.shape
BLUE, ORANGE = viz.PALETTE[:2]


def stage(ax, title=" "):
    viz.draw_skeleton_3d(ax, np.full((1, 3), np.nan), [-1], azimuth=65, reach=1000)
    ax.set(title=title, xlim=(-720, 720))


def draw(ax, pose, colour=BLUE, **line):
    viz.draw_skeleton_3d(ax, pose.reshape(-1, 3), takes.parents, colour, azimuth=65, **line)


fig, axes = viz.figure(1, 6, height=2.3)
for ax, frame in zip(axes, range(0, 30, 5), strict=True):
    stage(ax, f"{frame / FPS:.2f} s")
    draw(ax, hide(walk[:30], takes.names, "a leg")[frame])
viz.show(fig, alt="Six moments of a walk. In the last three the right leg is missing.")

# %% [markdown]
# ## A flat map: probabilistic PCA
#
# Suppose that a pose is a flat function of a latent point, plus noise:
# $\mathbf y = \mathbf W \mathbf z + \boldsymbol\epsilon$, with $\mathbf z$ standard normal. Average
# over the points, and every *row* is Gaussian:
#
# $$
# \mathbf y \sim \mathcal N(\mathbf 0,\; \mathbf W \mathbf W^\top + \sigma^2 \mathbf I). \tag{1}
# $$
#
# This is **probabilistic PCA**. Its best $\mathbf W$ holds the principal components, and
# $\sigma^2$ is the variance that they leave.

# %%
pca = PCA(2).fit(Y)
W = pca.components_.T * np.sqrt(pca.explained_variance_ - pca.noise_variance_)
rows = multivariate_normal(pca.mean_, W @ W.T + pca.noise_variance_ * np.eye(P))

assert np.isclose(rows.logpdf(Y_new).mean(), pca.score(Y_new))

# %% [markdown]
# ## Bending the map
#
# Now average over $\mathbf W$ instead, and keep the points. Then every *column* is Gaussian:
#
# $$
# \mathbf Y_m \sim \mathcal N(\mathbf 0,\; \mathbf Z \mathbf Z^\top + \sigma^2 \mathbf I). \tag{2}
# $$
#
# That is a GP whose kernel is $\mathbf z_i^\top \mathbf z_j$, which draws only planes. Put in a
# kernel that can bend, and you have notebook 7's GPLVM.
#
# There, the full model learned its training poses by heart. The defaults guard against that in two
# ways. The noise has a floor, so that takes must share a track. And `fit` holds out some takes to
# see how far a new one lies off the map, which `transform` and `score` then allow for.

# %%
sizes, errors = [2, 3, 5, 10], {}
for name, kind in (("PCA", PCA), ("GPLVM", GPLVM)):
    fits = [kind(size).fit(Y) for size in sizes]
    errors[name] = [rms(fit.inverse_transform(fit.transform(Y_new)) - Y_new) for fit in fits]
still = fits[0]

fig, ax = viz.figure(width=5.5, height=2.8)
for name, colour in (("PCA", ORANGE), ("GPLVM", BLUE)):
    ax.plot(sizes, errors[name], "o-", color=colour, label=name)
ax.set(xlabel="latent dimensions", ylabel="error on test takes (mm)", ylim=(0, None), xticks=sizes)
ax.legend()
viz.show(
    fig, alt="Both errors fall as dimensions are added, and with few the GPLVM's is far lower."
)
assert np.all(np.less(errors["GPLVM"], errors["PCA"])[:3])

# %% [markdown]
# Bending pays most when dimensions are few. Given enough of them, a flat map holds a curve too.
#
# Nothing here is special to poses. With `DATA = "oil_flow"`, the next cell maps twelve readings
# from a pipeline, the GPLVM's classic test. The model never sees the three kinds of flow.

# %%
if DATA == "oil_flow":
    oil = load_oil_flow()
    fig, axes = viz.figure(1, 2)
    for ax, kind in zip(axes, (PCA, GPLVM), strict=True):
        points = kind(2).fit_transform(oil.data)
        for flow in np.unique(oil.target):
            ax.scatter(*points[oil.target == flow].T, s=5)
        ax.set(title=kind.__name__, xlabel="latent z₁", ylabel="latent z₂")
    viz.show(fig, alt="Two maps of oil flow. PCA mixes the three kinds, and the GPLVM parts them.")

# %% [markdown]
# ## Dynamics
#
# So far, shuffling the frames would change nothing. To keep each take's track whole, add to the
# GPLVM's cost a charge for the points' acceleration within each take:
#
# $$
# \frac{s^2}{2} \sum_t \|\mathbf z_{t-1} - 2 \mathbf z_t + \mathbf z_{t+1}\|^2. \tag{3}
# $$
#
# This is a GP prior over time, as in Lawrence and Moore's hierarchical GPLVM. The stiffness $s$ is
# set from how sharply the poses themselves accelerate, so it suits any frame rate.

# %%
model = GPLVM(dynamics=True).fit(Y, groups=clips)
Z, each_take = model.embedding_, [np.flatnonzero(clips == name) for name in np.unique(clips)]

bends = sum(np.sum(np.diff(Z[rows], 2, axis=0) ** 2) for rows in each_take)
assert np.isclose(bends, np.sum((accelerations(each_take) @ Z) ** 2))

fig, axes = viz.figure(1, 3, height=2.9)
maps = {"PCA": pca.transform(Y), "GPLVM": still.embedding_, "GPLVM with dynamics": Z}
for ax, (title, points) in zip(axes, maps.items(), strict=True):
    for rows in each_take:  # the runs are the short takes
        ax.plot(*points[rows].T, color=BLUE if len(rows) > 2 * FPS else ORANGE, lw=0.8)
    ax.set(title=title, xlabel="latent z₁", ylabel="latent z₂", xticks=[], yticks=[])
viz.show(fig, alt="Walks in blue and runs in orange on three maps. Dynamics gives smooth loops.")

# %% [markdown]
# Walks are blue and runs orange. Once round a loop is one stride.
#
# **Try it.** Drag the ring round one loop, and then the other. Then cross the dark ground between
# them, where the model has seen nothing, and watch the worst bone.


# %%
def draw_point(axes, point):
    pose = model.inverse_transform([point])
    axes[0].plot(*point, "o", ms=11, mew=2.5, mfc="none", color=ORANGE, zorder=10)
    draw(axes[1], pose)
    axes[1].set_title(f"worst bone: {bone_error(pose, takes):.0f}% off")


fig, axes = viz.figure(1, 2, height=3.8, width_ratios=[2, 1])
latent.draw_map(axes[0], model, unit="mm")
stage(axes[1])
viz.explore(
    draw_point,
    axes,
    alt="The map, pale round the loops of walking and running, and the figure at one point.",
    point=viz.pointer(axes[0], Z[10]),
)

# %% [markdown]
# So a straight line on the map is a poor way from a walk to a run. `interpolate` goes by short
# steps among known poses, and crosses where the loops are closest. It has also noticed which joints
# never change their distance, and keeps them so.

# %%
ends = model.transform([walk[0], run[0]], groups=[0, 1])
ways = {
    "straight line": model.inverse_transform(np.linspace(*ends, 7)),
    "interpolate": model.interpolate(walk[0], run[0], 7),
}
fig, axes = viz.figure(2, 7, height=4)
for row, (name, poses), colour in zip(axes, ways.items(), (ORANGE, BLUE), strict=True):
    for k, (ax, pose) in enumerate(zip(row, poses, strict=True)):
        stage(ax, f"{name}: worst bone {bone_error(poses, takes):.0f}% off" if k == 3 else " ")
        ax.title.set_in_layout(k != 3)
        draw(ax, pose, colour, lw=1.5)
viz.show(fig, alt="Two rows of figures from a walk to a run: a straight line, and interpolate.")
assert bone_error(ways["interpolate"], takes) < 5 < bone_error(ways["straight line"], takes)

# %% [markdown]
# ## Filling a gap
#
# Mark what is missing with NaN. The columns that remain place each frame on the map, and the map's
# pose there is a first guess. It misses by a **residual**, and residuals are not random: joints err
# together, and a take errs now as it did a moment ago, and a stride ago. So `impute` treats them as
# one more Gaussian, learned on held-out takes, and conditions the missing part $m$ on the seen
# part $o$:
#
# $$
# \mathbf r_m = \boldsymbol\Sigma_{mo} \boldsymbol\Sigma_{oo}^{-1} \mathbf r_o. \tag{4}
# $$
#
# **Try it.** Choose what is lost, and press play. The filled pose is blue, over the true one in
# grey. The band is a 90% interval for the lost coordinate that moves most: see it close where the
# gap meets frames that were seen.


# %%
@cache
def fill(case):
    hidden = hide(walk, takes.names, case)
    return np.isnan(hidden), *model.impute(hidden, return_std=True)


def draw_fill(axes, case, frame):
    gaps, filled, std = fill(case)
    column, time = (walk.std(axis=0) * gaps.any(axis=0)).argmax(), np.arange(len(walk)) / FPS
    truth, guess = (poses[:, column] - walk[:, column].mean() for poses in (walk, filled))
    reach = 1.645 * std[:, column]
    axes[0].plot(time, truth, color="0.6", label="true")
    axes[0].plot(time, np.where(gaps[:, column], guess, np.nan), color=BLUE, label="filled")
    axes[0].fill_between(time, guess - reach, guess + reach, color=BLUE, alpha=0.25, lw=0)
    axes[0].axvline(time[frame], color=ORANGE, lw=1)
    axes[0].set_title(f"{takes.names[column // 3]}; all gaps: {rms((filled - walk)[gaps]):.0f} mm")
    axes[0].legend(loc="upper left", ncols=2)
    draw(axes[1], walk[frame], "0.6", lw=4)
    draw(axes[1], filled[frame], lw=1.5)


fig, axes = viz.figure(1, 2, height=3.4, width_ratios=[5, 2])
axes[0].set(xlabel="time (s)", ylabel="from its mean place (mm)", ylim=(-500, 550))
axes[0].set_xlim(0, len(walk) / FPS)
stage(axes[1])
viz.explore(
    draw_fill,
    axes,
    alt="A lost foot's path, filled in close to the true one, and the two figures overlaid.",
    case=viz.choice("lost", CASES),
    frame=viz.player("frame", len(walk), 70, fps=15),
)

# %%
gaps, filled, std = fill("a leg")
seen = ~gaps[-1]
twins = Y[np.linalg.norm(walk[:, None, seen] - Y[:, seen], axis=2).argmin(axis=1)]
error, twin_error = rms((filled - walk)[gaps]), rms((twins - walk)[gaps])
cover = np.mean(np.abs(filled - walk)[gaps] <= 1.645 * std[gaps])
assert error < twin_error
viz.say(
    f"The filled leg is **{error:.0f} mm** off, and its 90% intervals hold {cover:.0%} of the "
    f"truth. Copying the leg of the most similar training pose is {twin_error:.0f} mm off."
)

# %% [markdown]
# ## Set it walking
#
# Eq. 3 knows that tracks are smooth, but not where they lead. For that, `fit` trains a second GP,
# after Wang, Fleet and Hertzmann's dynamical model. It takes a point and its last step, and gives
# the change in that step:
#
# $$
# \mathbf z_{t+1} = \mathbf z_t + \mathbf v_t + g(\mathbf z_t, \mathbf v_t) + \text{noise},
# \qquad \mathbf v_t = \mathbf z_t - \mathbf z_{t-1}. \tag{5}
# $$
#
# `sample` runs eq. 5 forward. Errors would pile up and carry the track off the map, so it is also
# nudged towards states that the GP knows.
#
# **Try it.** Press play. Then change the *seed*: the gait stays, and the strides differ.


# %%
@cache
def invent(gait, seed):
    poses = model.sample(150, start={"walk": walk, "run": run}[gait][:5], random_state=seed)
    return poses, model.transform(poses)


def draw_sample(axes, gait, seed, frame):
    poses, track = invent(gait, seed)
    axes[0].plot(*track[: frame + 1].T, color=BLUE, lw=1.2)
    axes[0].plot(*track[frame], "o", ms=9, color=ORANGE)
    draw(axes[1], poses[frame])


fig, axes = viz.figure(1, 2, height=3.4, width_ratios=[2, 1])
axes[0].scatter(*Z.T, s=4, color="0.75")
axes[0].set(xlabel="latent z₁", ylabel="latent z₂", title="a new track among the training points")
stage(axes[1])
viz.explore(
    draw_sample,
    axes,
    alt="A sampled track going round the walking loop, and the figure that it makes.",
    gait=viz.choice("start from a", ["walk", "run"]),
    seed=viz.slider("seed", 0, 5, live=False),
    frame=viz.player("frame", 150, 100, fps=15),
)

# %% [markdown]
# To open a sample in another program, put its poses in a `Motion` and save that with
# `posegp.datasets.write_motion("walk.c3d", motion)`.

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# *Every* marker is lost for half a second. What does the model **without** dynamics fill in?
# (a) The last pose that it saw. (b) The average pose. (c) A straight line between the gap's ends.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="Without dynamics, does the model know which frame came last?",
    b="Each row stands alone, and these rows say nothing.",
    c="That needs the frames on both sides. Would shuffling the rows change this model's answer?",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# blackout = walk.copy()
# blackout[30:45] = np.nan
# print([rms((fit.impute(blackout) - walk)[30:45]) for fit in (still, model)])
# check_1("b")
# ```
#
# With dynamics the track goes on round its loop in the dark, and the error is far smaller.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Probabilistic PCA can fill gaps too. Write eq. 4 for one centred pose `r`, given the covariance
# `S` of eq. 1 and a mask `m` that is true where values are missing. Return the missing values.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda r, S, m: S[m][:, ~m] @ r[~m], lambda r, S, m: r])
def check_2(condition):
    S, m = pca.get_covariance(), gaps[-1]
    r = np.where(m, 0, walk[-1] - pca.mean_)
    found, precision = condition(r, S, m), np.linalg.inv(S)
    assert np.shape(found) == (m.sum(),), "Return one value for each missing column."
    expected = -np.linalg.solve(precision[m][:, m], precision[m] @ r)
    assert np.allclose(found, expected, atol=0.01), "Did you solve with the seen columns' block?"
    return "That is eq. 4. `impute` does the same for a whole take at once."


# %%
def condition(r, S, m):
    return ...


check_2(condition)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def condition(r, S, m):
#     return S[m][:, ~m] @ np.linalg.solve(S[~m][:, ~m], r[~m])
#
#
# check_2(condition)
# ```
#
# It is notebook 1's posterior mean, with columns in place of training points.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - The GPLVM is probabilistic PCA with the roles of weights and points swapped, and a bent kernel.
# - A prior over time keeps tracks whole, and a GP over steps can continue them.
# - Filling a gap is placing the frames on the map, then conditioning a Gaussian on what was seen.
# - Only held-out takes can say how large the errors will be.
#
# ## Where it fails
#
# - It fills in what it has seen. A stumble in the gap comes out as one more ordinary stride.
# - Intervals are too narrow for a gait with few training takes.
# - Samples stay on their loop. The model has never seen a walk break into a run, so it never does.
# - Poses are measured from the pelvis, so the figure walks on the spot and its feet may slide.
#
# **Next:** [back to the map](00_start_here.ipynb).
