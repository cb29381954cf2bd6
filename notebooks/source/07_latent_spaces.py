# %% [markdown]
# # 7. Latent spaces
#
# **Can every pose fit on a flat map?** An upper body has 12 joints, so a pose in the image is 24
# numbers. Nearly every list of 24 numbers is no pose at all: bones stretch, and hands float away.
# With a map of the possible poses, we could search the map and never meet the impossible ones.
#
# By the end you will be able to learn such a map with a Gaussian process, read a pose and its
# uncertainty from any place on it, and say how the map is kept cheap for thousands of poses.
# You need [notebook 1](01_gaussian_processes.ipynb). About 40 minutes.
#
# Notebooks 7 to 9 follow Tian, Li and Sclaroff, *Articulated Pose Estimation in a Learned Smooth
# Space of Feasible Solutions*, and the equation numbers are theirs.

# %%
from functools import cache

import numpy as np
from scipy.optimize import minimize, rosen, rosen_der
from sklearn.decomposition import PCA

from posegp import GPLVM, scg, studio, viz
from posegp.experiments.silhouettes_data import arm_error, normalise
from posegp.latent.space import LatentSpace, select_active
from posegp.latent.start import first_points
from posegp.viz import latent

# %% [markdown]
# Our generated figure gives six of the signals that guide aircraft on the ground. Each pose is
# measured from the neck, in **neck-to-spine lengths**, so that place and size do not matter.
# A second performance of each signal is kept for testing.

# %%
SIGNALS = ["open wings", "move ahead", "turn left", "turn right", "stop", "launch"]


def perform(seed):
    motions = [studio.signal(name, 60, fps=15, random_state=seed) for name in SIGNALS]
    return studio.concatenate([studio.silhouettes(motion) for motion in motions])


train = perform(seed=0)
Y, Y_new = normalise(train.joints), normalise(perform(seed=1).joints)
shuffled = np.random.default_rng(0).permuted(Y, axis=0)  # each column on its own

fig, axes = viz.figure(1, 6, height=1.5)
for k, row in enumerate([25, 130, 260]):
    latent.stage(axes[k], "a pose")
    latent.draw_pose(axes[k], Y[row])
    latent.stage(axes[k + 3], "24 numbers")
    latent.draw_pose(axes[k + 3], shuffled[row], "data")
viz.show(fig, alt="Three real stick figures, and three tangles made from shuffled coordinates.")

# %% [markdown]
# Every coordinate of the grey figures comes from a real pose, but they do not belong together.
#
# ## Three ways to draw the map
#
# We give each pose $\mathbf y$ a point $\mathbf z$ with only $Q = 2$ coordinates. It is called a
# **latent** point, because nobody observes it. (The paper writes $\mathbf x$ for it.)
#
# - **Principal component analysis** (PCA) finds the flat plane nearest to the poses, and drops
#   each pose onto it.
# - **Isomap** links each pose to its nearest neighbours, and lays the points out so that distances
#   along the links are kept. It can unroll a curved sheet, but has no way back from point to pose.
# - The **Gaussian process latent variable model** (GPLVM) starts from Isomap's points, and moves
#   them until a Gaussian process (GP) from points to poses fits well.

# %%
pca = PCA(2).fit(Y)
AS_PRINTED = {"validate": False, "tol": 0}  # the paper's model; notebook 14 explains the defaults
gplvm = GPLVM(n_components=2, **AS_PRINTED).fit(Y)
maps = {
    "PCA": pca.transform(Y),
    "Isomap": first_points(Y - Y.mean(axis=0), 2, "isomap", np.random.RandomState(0)),
    "GPLVM": gplvm.embedding_,
}

fig, axes = viz.figure(1, 3, height=3.2)
for ax, (title, points) in zip(axes, maps.items(), strict=True):
    for name, part in zip(SIGNALS, np.split(points, len(SIGNALS)), strict=True):
        ax.scatter(*part.T, s=7, label=name)
    ax.set(title=title, xlabel="latent z₁", ylabel="latent z₂")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=6, markerscale=2)
viz.show(fig, alt="Three maps of the same poses, coloured by signal. Each signal forms a track.")

# %% [markdown]
# PCA and Isomap lay some signals on top of others. The GPLVM pulls them apart, and tears some
# tracks into pieces as it does so.
#
# To judge a map, squeeze poses into two numbers (`transform`) and expand them again
# (`inverse_transform`). The **arm error** is the mean distance of elbows, wrists and hands from
# where they should be.


# %%
def round_trip(model, poses):
    return arm_error(model.inverse_transform(model.transform(poses)), poses)


pca_error, gplvm_error = round_trip(pca, Y_new), round_trip(gplvm, Y_new)
assert gplvm_error < pca_error
viz.say(
    f"Training poses come back with an arm error of {round_trip(pca, Y):.3f} neck-to-spine lengths "
    f"from PCA, and {round_trip(gplvm, Y):.3f} from the GPLVM: arms swing in arcs, which a flat "
    f"plane cannot follow. For the test poses the errors are {pca_error:.2f} and "
    f"{gplvm_error:.2f}. So the GPLVM has learned its tracks by heart. We will cure that below."
)

# %% [markdown]
# ## A GP whose inputs are unknown
#
# In notebook 1 we knew the inputs, and chose the kernel by the marginal likelihood. Here the
# inputs $\mathbf z_i$ are unknown too, so we choose them in the same way. With $P$ outputs, whose
# columns are $\mathbf Y_m$, we minimise
#
# $$
# L = \frac{P}{2} \log \det \mathbf K + \frac12 \sum_m \mathbf Y_m^\top \mathbf K^{-1} \mathbf Y_m
#     + \frac12 \sum_i \|\mathbf z_i\|^2. \tag{1}
# $$
#
# The first two terms are notebook 1's log marginal likelihood, negated and summed over the outputs.
# The points enter through the kernel matrix $\mathbf K$. The middle term wants unlike poses far
# apart. The first wants points close together, which only like poses can afford. The last is a
# normal prior that keeps the map near the origin.

# %%
Z, kernel = gplvm.embedding_, gplvm.kernel_
scaled = gplvm.scaled(Y)  # centred, of unit size, and without the neck, which is always at (0, 0)
N, P = scaled.shape

K = kernel(Z, Z) + kernel.noise * np.eye(N)
L = P / 2 * np.linalg.slogdet(K)[1] + np.sum(scaled * np.linalg.solve(K, scaled)) / 2
L += np.sum(Z**2) / 2

library = gplvm.space_.posterior.negative_log_likelihood(scaled) + np.sum(Z**2) / 2
assert np.isclose(L + N * P / 2 * np.log(2 * np.pi), library)  # eq. 1 leaves out this constant

# %% [markdown]
# The paper's kernel has no noise. We add it, since $\mathbf K$ could not be inverted otherwise.
#
# ## Going downhill
#
# Eq. 1 has two unknowns for every pose, and its landscape is full of narrow, bending valleys.
# Here are three ways down such a valley, Rosenbrock's, which has only two unknowns.
#
# - **Gradient descent** takes a small step straight downhill, again and again.
# - **Scaled conjugate gradients** (SCG), the paper's choice, mixes the last direction into the
#   new one. It measures how the slope changes that way, and jumps to the bottom of that parabola.
# - **L-BFGS** estimates the curvature in all directions from its last few steps.
#
# **Try it.** Click to choose a start, and raise *steps* from 1. Gradient descent finds the valley's
# floor quickly, and then crawls. The other two follow the bend to the star.


# %%
def descend(start, steps):
    paths = {name: [np.array(start)] for name in ("gradient descent", "SCG", "L-BFGS")}
    plain = paths["gradient descent"]
    for _ in range(steps):
        plain.append(plain[-1] - 0.0004 * rosen_der(plain[-1]))  # much larger steps fly off
    for name, method in (("SCG", scg), ("L-BFGS", "L-BFGS-B")):
        watch = {"callback": lambda x, path=paths[name]: path.append(x.copy())}
        minimize(rosen, start, jac=rosen_der, method=method, options={"maxiter": steps}, **watch)
    return paths


def draw_descent(ax, start, steps):
    for (name, path), colour in zip(descend(start, steps).items(), viz.PALETTE, strict=False):
        label = f"{name}: height {rosen(path[-1]):.3f}"
        ax.plot(*np.transpose(path), "o-", color=colour, ms=3, lw=1.2, label=label)
        ax.plot(*path[-1], "o", color=colour, ms=10, mec="white", zorder=3)
    ax.legend(loc="lower right")


fig, ax = viz.figure(height=3.8)
valley = np.meshgrid(np.linspace(-2, 2, 200), np.linspace(-1, 2.5, 200))
ax.contour(*valley, rosen(np.array(valley)), np.logspace(0, 3, 7), colors="0.8", linewidths=0.8)
ax.plot(1, 1, "k*", ms=14)
ax.set(xlabel="first unknown", ylabel="second unknown", xlim=(-2, 2), ylim=(-1, 2.5))
viz.explore(
    draw_descent,
    ax,
    alt="Three paths down a curved valley. SCG and L-BFGS follow it; plain descent stalls.",
    start=viz.pointer(ax, (-1.5, 0.5)),
    steps=viz.slider("steps", 1, 100, 20),
)

# %% [markdown]
# The library uses L-BFGS for eq. 1 unless you pass `optimizer="scg"`. SCG has a virtue of its own:
# every step is the same arithmetic, so thousands of small problems can advance together as arrays.
# We need that soon.
#
# ## Reading the map
#
# At any point $\mathbf z$, the GP gives a mean pose and a variance. With $\mathbf k$ the
# covariances between $\mathbf z$ and the training points,
#
# $$
# \mu(\mathbf z) = \mathbf Y^\top \mathbf K^{-1} \mathbf k, \tag{3}
# $$
#
# $$
# \sigma^2(\mathbf z) = k(\mathbf z, \mathbf z) - \mathbf k^\top \mathbf K^{-1} \mathbf k. \tag{4}
# $$

# %%
z = Z[[25]] + 0.05
k = kernel(z, Z)[0]
mean = scaled.T @ np.linalg.solve(K, k)
variance = kernel.variance - k @ np.linalg.solve(K, k)  # k(z, z), with the noise

assert np.allclose(gplvm.unscaled(mean[None]), gplvm.inverse_transform(z), atol=1e-6)
assert np.isclose(variance, gplvm.space_.predict(z)[1][0])

# %% [markdown]
# **Try it.** Drag the ring along a track, and the figure signals. Then drag it into the dark, where
# there are no training poses. The ellipses, two standard deviations wide each way, swell, and the
# bones lose their lengths.


# %%
def draw_body(axes, point):
    pose, std = gplvm.inverse_transform([point], return_std=True)
    axes[0].plot(*point, "o", ms=11, mew=2.5, mfc="none", color=viz.PALETTE[1], zorder=10)
    latent.draw_pose(axes[1], pose, "eq. 5", std=std.reshape(12, 2))


fig, axes = viz.figure(1, 2, height=4, width_ratios=[3, 2])
latent.draw_map(axes[0], gplvm, train.frames)
latent.stage(axes[1], "the pose at the ring")
viz.explore(
    draw_body,
    axes,
    alt="The latent map with silhouettes on it, pale near the data, and the pose at one point.",
    point=viz.pointer(axes[0], Z[22]),
)

# %% [markdown]
# One number says how well a pose $\mathbf y$ and a point $\mathbf z$ go together. It is the
# paper's eq. 2, minus the log of their probability, so lower is better:
#
# $$
# L(\mathbf z, \mathbf y) = \frac{\|\mathbf y - \mu(\mathbf z)\|^2}{2 \sigma^2(\mathbf z)}
#     + \frac{P}{2} \log \sigma^2(\mathbf z) + \frac12 \|\mathbf z\|^2. \tag{2}
# $$
#
# The pose should be near the mean, and the point should be where the map is sure. `transform`
# minimises eq. 2 over $\mathbf z$, for all its rows at once, by SCG.
#
# ## The active set
#
# Each step on eq. 1 factorises $\mathbf K$, which takes time proportional to $N^3$. So the paper
# keeps only a few poses in the GP, the **active set**. It picks them by a rule called the
# **informative vector machine**: take the point whose variance is largest, given those before.

# %%
chosen = [0]
while len(chosen) < 10:
    unsure = LatentSpace.fit(kernel, Z[chosen], scaled[chosen]).predict(Z)[1]
    chosen.append(unsure.argmax())

assert np.allclose(select_active(kernel, Z, 10), chosen)

# %% [markdown]
# The paper's Algorithm 1 then takes turns. It chooses an active set and minimises eq. 1 on it. It
# chooses again, and moves every other point by eq. 2. Those points do not depend on each other, so
# the time grows only in proportion to $N$. In the paper, eq. 1 moves the active points as well as
# the kernel. They can then overfit, so the library leaves them unless `move_active=True`.
#
# **Try it.** Raise the *active set's size*, which refits the model. The ringed points spread along
# the tracks, however crowded some tracks are, and the test error soon falls below the full model's.


# %%
@cache
def sparse_fit(size):
    model = GPLVM(active_size=size, **AS_PRINTED).fit(Y)
    return model, round_trip(model, Y_new)


def draw_active(axes, size):
    model, error = sparse_fit(size)
    points = model.embedding_ / np.abs(model.embedding_).max(axis=0)
    axes[0].scatter(*points.T, s=5, color=viz.color("data"))
    axes[0].scatter(*points[model.active_].T, s=45, fc="none", ec=viz.PALETTE[0])
    axes[0].set_title(f"{size} of {N} poses are active")
    axes[1].plot(size, error, "o", ms=9, color=viz.PALETTE[0])


sizes = [5, 10, 20, 40, 70, 100]
fig, axes = viz.figure(1, 2)
axes[0].set(xlabel="latent z₁ (rescaled)", ylabel="latent z₂", xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
axes[0].set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
axes[1].plot(sizes, [sparse_fit(size)[1] for size in sizes], color=viz.PALETTE[0])
axes[1].axhline(gplvm_error, color="k", ls=":", label="full model")
axes[1].set(xlabel="active set's size", ylabel="arm error (neck-to-spine lengths)", ylim=(0, 0.6))
axes[1].legend(loc="upper right")
viz.explore(
    draw_active,
    axes,
    alt="Active points spread evenly over the map, and the error levelling off as they are added.",
    size=viz.slider("active set's size", 5, 100, 40, live=False),
)

# %%
assert sparse_fit(70)[1] < min(0.7 * gplvm_error, 0.5 * pca_error)
viz.say(
    f"With 70 active poses the test error is {sparse_fit(70)[1]:.2f}, against {gplvm_error:.2f} "
    f"for the full model and {pca_error:.2f} for PCA."
)

# %% [markdown]
# The cheaper model is the better one here. In the full model every point is free to explain its own
# pose, so the noise shrinks to nothing and any new pose is a surprise. With an active set, a few
# points must explain the others too.

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# Which pose does the map give at $\mathbf z = (100, 100)$, far from every training point?
# (a) The nearest training pose. (b) One with enormous arms. (c) About the average pose.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "c",
    a="That far away, even the nearest point has no influence. What is k in eq. 3?",
    b="PCA would do that, since its plane goes on for ever. What does a GP do far from its data?",
    c="The kernel has died away, so eq. 3 returns the prior mean.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# far = gplvm.inverse_transform([[100, 100]])
# print(arm_error(far, Y.mean(axis=0)))
# check_1("c")
# ```
#
# The average of arms up and arms down is a pair of stumps. It is no real pose, and only the
# variance tells us so.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Write eq. 2 for one point `z` and one scaled pose `y`, given the GP's `mean` and `variance` there.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(
    wrong=[
        lambda z, y, mean, variance: np.sum((y - mean) ** 2) / (2 * variance) + z @ z / 2,
        lambda z, y, mean, variance: (y - mean) ** 2,
    ]
)
def check_2(cost):
    point, pose = Z[[25]] + 0.2, scaled[[40]]
    means, variances = gplvm.space_.predict(point)
    found = cost(point[0], pose[0], means[0], variances[0])
    assert np.ndim(found) == 0, "The cost is one number. Sum the squares over the pose."
    gap = found - gplvm.space_.cost(point, pose)[0][0]
    assert abs(gap) < 1e-3, f"Off by {gap:.2f}. Are all three terms there, with P = len(y)?"
    return "That is eq. 2. The next notebook adds one term to it."


# %%
def cost(z, y, mean, variance):
    return ...


check_2(cost)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def cost(z, y, mean, variance):
#     misfit = np.sum((y - mean) ** 2) / variance
#     return (misfit + len(y) * np.log(variance) + z @ z) / 2
#
#
# check_2(cost)
# ```
#
# Without the logarithm, any pose would be cheap far from the data, where the variance is large.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# As printed, eq. 1 has no minimum. Show it: find new points and a new length scale that leave
# $\mathbf K$ exactly as it is, but make the last term at least ten times smaller.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[(Z / 10, kernel.length_scale), (Z, kernel.length_scale)])
def check_3(answer):
    points, length = answer
    same = np.allclose(kernel(*[points * kernel.length_scale / length] * 2), kernel(Z, Z))
    assert same, "K has changed. It depends on the distances divided by the length scale."
    assert np.sum(points**2) <= np.sum(Z**2) / 10, "K is the same. Now bring the points nearer 0."
    return "Eq. 1 is lower, and the model has not changed at all."


# %%
new_points, new_length = ..., ...  # the fitted ones are Z and kernel.length_scale
check_3((new_points, new_length))

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3((Z / 10, kernel.length_scale / 10))
# ```
#
# This can be repeated for ever, so the map would shrink towards a dot. The library stops it with
# a prior on the length scale.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - A GPLVM is a GP whose inputs are chosen, with the kernel, by the marginal likelihood.
# - Its map is curved, leads back to poses, and says where it is unsure. Eq. 2 turns that into a
#   cost for any pose.
# - SCG and L-BFGS use curvature to follow valleys in which gradient descent crawls.
# - A small active set makes the time proportional to $N$, and guards against learning by heart.
#
# ## Where it fails
#
# - Eq. 1 has many local minima, so the map depends on its start.
# - Near points give like poses, but like poses need not get near points: tracks can tear.
# - Two dimensions are for looking at. Two arms that move freely, seen from many sides, need more.
#
# **Next:** [8. Silhouettes](08_silhouette_inversion.ipynb) searches the map for the pose that
# cast a shadow.
