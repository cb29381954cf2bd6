# %% [markdown]
# # 2. One input, three answers
#
# **What should a model say when several answers are right?** Point your arm at the evening sun, and
# then away from it: your shadow on the wall is the same. One pose gives one image, but one image
# can come from several poses.
#
# By the end you will be able to build a model that offers each of them, and to score it fairly. You
# need [notebook 1](01_gaussian_processes.ipynb). About 35 minutes. Equations and figures carry
# their numbers from Fergie and Galata's paper.

# %%
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.neighbors import KNeighborsClassifier

from posegp import GPRegressor, LocalGPRegressor, NeighborGPRegressor, viz
from posegp.experiments.toy import best_possible, make_toy, scores
from posegp.viz import toy
from posegp.viz.curves import draw_band

# %% [markdown]
# The paper shrinks the problem to a generated toy. The "pose" $y$ is one number between 0 and 1,
# and the "image" is one feature $x$, with Gaussian noise $\varepsilon$ of standard deviation 0.05:
#
# $$
# x = y + 0.3 \sin(2 \pi y) + \varepsilon .
# $$

# %%
X, y = make_toy(270, random_state=0)
X_test, y_test = make_toy(2000, random_state=100)  # fresh points, for scoring only

fig, (left, right) = viz.figure(1, 2)
left.plot(y, X[:, 0], ".", color=viz.color("data"))
left.set(xlabel="pose y", ylabel="feature x", title="Pose to feature: one answer")
toy.prepare(right, "Feature to pose: up to three")
toy.dots(right, X, y, viz.color("data"))
right.axvline(0.5, color=viz.PALETTE[5], linestyle="--")
viz.show(fig, "A wavy rising curve, and the same curve as an S that a vertical line cuts thrice.")

# %% [markdown]
# Both panels show the same points. We need the right-hand direction, where the dashed line at
# $x = 0.5$ meets three **branches** of the curve.
#
# ## One GP averages the branches
#
# A prediction is a distribution over $y$. A good way to judge one by eye is to draw a **sample**, a
# random answer, for each test input. If the model is right, the samples look like the data.

# %%
gp = GPRegressor().fit(X, y)

fig, (left, right) = toy.panels("One GP: mean and band", "Its samples")
toy.dots(left, X, y)
draw_band(left, toy.GRID, *gp.predict(toy.GRID[:, None], return_std=True))
toy.draw_samples(right, X_test[:600], gp.predict_distribution(X_test[:600]), "one GP")
viz.show(fig, "One GP cuts straight across the S, and its samples are a shapeless cloud.")

# %% [markdown]
# The GP has explained the branches as noise. It has only one noise level, so it is vague even near
# the ends, where the data is precise.
#
# ## Cut the data by pose
#
# Each branch *alone* is an ordinary function, so give each its own GP, called an **expert**. We
# cannot separate the branches by $x$, since they share it. But during training we know $y$:
#
# 1. Choose $T$ **centres** among the training poses: at random, or by **k-means**, which looks for
#    $T$ clusters and takes their middles.
# 2. Give each centre the $S$ training points whose *poses* are nearest to it.
# 3. Fit a GP to each set, with its own hyperparameters.
#
# The paper uses $T = 3$ and $S = 90$. (The `gate` is explained in a moment.)

# %%
vote = KNeighborsClassifier(n_neighbors=20)
local = LocalGPRegressor(n_experts=3, expert_size=90, gate=vote).fit(X, y)

for centre, expert in zip(local.centers_[:, 0], local.experts_, strict=True):
    nearest_poses = np.argsort(np.abs(y - centre))[:90]  # step 2
    assert set(nearest_poses) == set(expert.rows)

fig, (left, right) = toy.panels("Three sets of points (▶ centres)", "Three experts")
toy.draw_members(left, local, X, y)
toy.draw_experts(right, local)
viz.show(fig, "The S is cut into lower, middle and upper parts, and a GP follows each part.")

# %% [markdown]
# Expert $i$ predicts with eqs. 5 and 6, using only its own points: their poses $\mathbf{y}_i$,
# their kernel matrix $\mathbf{K}_i$, and their covariances $\mathbf{k}_{i*}$ with the new input.
#
# $$
# \mu_i(x_*) = \mathbf{k}_{i*}^\top \mathbf{K}_i^{-1} \mathbf{y}_i \tag{14}
# $$
#
# $$
# \sigma_i^2(x_*) = k_i(x_*, x_*) - \mathbf{k}_{i*}^\top \mathbf{K}_i^{-1} \mathbf{k}_{i*} \tag{15}
# $$
#
# Small GPs are also cheap. Training costs $T S^3$ instead of $N^3$.
#
# ## Mix the experts
#
# Every expert has an opinion everywhere, even far from its own points. Something must decide whom
# to believe, from $x_*$ alone. That part is the **gate**. It gives each expert a **weight**
# $\pi_i$, and the weights add up to 1. The prediction is then a **mixture**: pick expert $i$ with
# probability $\pi_i$, and draw from its Gaussian.
#
# $$
# p(y_* \mid x_*) = \sum_{i=1}^{T} \pi_i(x_*) \, \mathcal{N}\left(y_* \mid \mu_i(x_*),
# \sigma_i^2(x_*)\right) \tag{13}
# $$
#
# The simplest gate is a vote. Label each training point with the centre nearest to its pose. Then
# let the 20 points whose *features* are nearest to $x_*$ vote with their labels.

# %%
labels = np.abs(y[:, None] - local.centers_[:, 0]).argmin(axis=1)
poses = np.linspace(-0.15, 1.15, 261)


def mixture_parts(x_new):
    """Eq. 13 before the sum: each expert's weighted density at every one of `poses`."""
    voters = np.argsort(np.abs(X[:, 0] - x_new))[:20]
    weights = np.bincount(labels[voters], minlength=3) / 20
    experts = local.predict_distribution([[x_new]])  # eqs. 14 and 15
    means, variances = experts.means[0, :, 0], experts.variances[0, :, 0]
    return weights * norm.pdf(poses[:, None], means, np.sqrt(variances))


theirs = local.predict_distribution(np.full((len(poses), 1), 0.5)).logpdf(poses)
assert np.allclose(mixture_parts(0.5).sum(axis=1), np.exp(theirs))

# %% [markdown]
# Each peak of a mixture is called a **mode**. If you must give a single answer, you can give the
# mean or the highest mode.
#
# **Try it.** *Drag* the dashed line across the left panel. Watch peaks appear and vanish, and look
# for a place where the mean falls in a valley between them.


# %%
def draw_slice(axes, point):
    prediction = local.predict_distribution([[point[0]]])
    axes[0].axvline(point[0], color=viz.PALETTE[5], linestyle="--")
    for part, color in zip(mixture_parts(point[0]).T, toy.expert_colors(local), strict=True):
        axes[1].fill_betweenx(poses, part, color=color, alpha=0.7, linewidth=0)
    one_gp = norm.pdf(poses, *gp.predict([[point[0]]], return_std=True))
    axes[1].plot(one_gp, poses, color=viz.color("one GP"), label="one GP")
    axes[1].axhline(prediction.mean[0], color="black", linestyle=":", label="mixture's mean")
    axes[1].axhline(prediction.mode[0], color="black", linewidth=1, label="highest mode")
    axes[1].legend(loc="upper right")


fig, axes = viz.figure(1, 2, sharey=True)
toy.prepare(axes[0], "Drag me")
toy.draw_members(axes[0], local, X, y)
axes[1].set(xlabel="probability density", xlim=(0, 14), title="The prediction on the dashed line")
viz.explore(
    draw_slice,
    axes,
    alt="Where the branches overlap the mixture has three peaks, and one GP has one broad hump.",
    point=viz.pointer(axes[0], (0.46, 0.5)),
)

# %% [markdown]
# ## Urtasun and Darrell's version
#
# Fergie and Galata start from a method by Urtasun and Darrell, which the next notebooks use as the
# **baseline**, the method to beat. It trains the same experts, but keeps only their
# hyperparameters. To predict:
#
# 1. Find the $M = 10$ training points whose features are nearest to $x_*$.
# 2. Around each, build a fresh GP from the $S$ points nearest to it in pose, a set called
#    $\zeta_i$. Borrow the hyperparameters of the nearest expert.
# 3. Mix the $M$ GPs, trusting each in proportion to its **inverse variance**.
#
# $$
# p(y_* \mid x_*) = \sum_{i=1}^{M} \pi_i \, \mathcal{N}\left(y_* \mid \mu_i, \sigma_i^2\right),
# \qquad \pi_i \propto 1 / \sigma_i^2 \tag{7}
# $$
#
# Its eqs. 8 and 9, for $\mu_i$ and $\sigma_i^2$, are eqs. 14 and 15 on the set $\zeta_i$. A GP's
# prior has mean zero, so we subtract each set's mean pose first and add it back afterwards.

# %%
neighbor = NeighborGPRegressor(n_experts=3, expert_size=90, standardize=False).fit(X, y)
x_new = np.array([[0.5]])

means, variances = [], []
for n in np.argsort(np.abs(X[:, 0] - 0.5))[:10]:  # step 1
    zeta = np.argsort(np.abs(y - y[n]))[:90]  # step 2
    expert = neighbor.experts_[neighbor.labels_[n]]
    K = expert.kernel(X[zeta], X[zeta]) + expert.kernel.noise * np.eye(90)
    k = expert.kernel(X[zeta], x_new)[:, 0]
    means.append(y[zeta].mean() + k @ np.linalg.solve(K, y[zeta] - y[zeta].mean()))  # eq. 8
    variance = expert.kernel.variance - k @ np.linalg.solve(K, k)  # eq. 9
    variances.append(variance * y[expert.rows].var())  # from standardised units back to y's
mean = np.average(means, weights=1 / np.array(variances))  # step 3

assert np.isclose(mean, neighbor.predict(x_new)[0])

# %%
fig, axes = toy.panels("Training sets", "Samples: Urtasun and Darrell", "Samples: the vote")
toy.draw_members(axes[0], neighbor, X, y)
shown = X_test[:600]
toy.draw_samples(axes[1], shown, neighbor.predict_distribution(shown), "Urtasun and Darrell")
toy.draw_samples(axes[2], shown, local.predict_distribution(shown), "k-NN")
viz.show(
    fig, "Samples from both mixtures trace the S. Urtasun and Darrell's are thin in its middle."
)

# %% [markdown]
# The first two panels are the paper's **Fig. 2**. Both mixtures trace the S, but Urtasun and
# Darrell's is thinner on the middle branch than the data is. Notebook 3 finds out why.
#
# ## Score the whole distribution
#
# The usual score is the **root mean squared error** (RMSE) of the predicted mean. A better one for
# us is the **negative log density** (NLD): look up the density that the model gave to the true
# pose, take minus its logarithm, and average over the test points. It punishes both vagueness and
# misplaced confidence. Lower is better, and since a density can exceed 1, it can be negative.
#
# We made this data, so we also know the best scores that any model could hope for.

# %%
prediction = local.predict_distribution(X_test)
rmse = np.sqrt(np.mean((prediction.mean - y_test) ** 2))
nld = -np.mean(prediction.logpdf(y_test))

table = pd.DataFrame(
    {
        "one GP": scores(gp.predict_distribution(X_test), y_test),
        "Urtasun and Darrell": scores(neighbor.predict_distribution(X_test), y_test),
        "experts with a vote": {"RMSE": rmse, "NLD": nld},
        "best possible": best_possible(X_test, y_test),
    }
).T
table.round(3)

# %%
gain = table.NLD["one GP"] - nld
assert gain > 0.6 and table.RMSE["one GP"] < 1.05 * table.RMSE["best possible"]
viz.say(
    f"By RMSE, one GP is almost perfect: {table.RMSE['one GP']:.3f} against a best possible "
    f"{table.RMSE['best possible']:.3f}. Squared error *rewards* averaging the branches. NLD sees "
    f"what we saw: the experts typically give the true pose **{np.exp(gain):.1f} times** the "
    "density that one GP gives it."
)

# %% [markdown]
# ## How many experts, and how large?
#
# **Try it.** Raise *S* towards 270: every expert sees every branch, and you are back to one GP.
# Lower it to 20: grey points belong to nobody, and the NLD soars. Then raise *T* to cover them
# again, and see whether *random* centres do as well as k-means.


# %%
@cache
def fit_experts(T, S, centres):
    model = LocalGPRegressor(T, S, centers=centres, gate=vote).fit(X, y)
    return model, model.predict_distribution(X_test)


def draw_choice(axes, T, S, centres):
    model, prediction = fit_experts(T, S, centres)
    toy.draw_members(axes[0], model, X, y)
    toy.draw_samples(axes[1], X_test[:600], prediction[:600], "k-NN")
    axes[1].set_title(f"Samples: NLD {scores(prediction, y_test)['NLD']:.2f}")


fig, axes = toy.panels("Training sets", "Samples")
viz.explore(
    draw_choice,
    axes,
    alt="Six overlapping experts cover the S, and their samples follow it closely.",
    T=viz.slider("experts, T", 1, 10, 6, live=False),
    S=viz.slider("points in each, S", 10, 270, 60, step=10, live=False),
    centres=viz.choice("centres", {"k-means": "kmeans", "random": "random"}),
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# We give one GP four times as much training data. What happens to its NLD?
#
# - (a) It falls most of the way to the best possible.
# - (b) It hardly moves.
# - (c) It rises, because the GP overfits.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="More data sharpens the mean. But how many peaks can the prediction have?",
    b="The model has the wrong shape, and no amount of data changes its shape.",
    c="Four hyperparameters are hard to overfit with a thousand points. Think about the peaks.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# bigger = GPRegressor().fit(*make_toy(1080))
# print(scores(bigger.predict_distribution(X_test), y_test))
# check_1("b")
# ```
#
# The GP was already close to the best *single Gaussian of constant width*.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Write the variance of a mixture, from its `weights`, `means` and `variances` (one entry for each
# expert). It has two parts: the experts' own variances, and their disagreement about the mean.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda w, m, v: w @ v, lambda w, m, v: w @ v + np.var(m), lambda w, m, v: v])
def check_2(mixture_variance):
    at = local.predict_distribution([[0.55]])
    parts = at.weights[0], at.means[0, :, 0], at.variances[0, :, 0]
    answer, right = mixture_variance(*parts), at.std[0] ** 2
    assert np.ndim(answer) == 0, "Return one number: sum over the experts."
    assert not np.isclose(answer, parts[0] @ parts[2]), "That is the first part. Add the second."
    assert np.isclose(answer, right), (
        f"You got {answer:.4f}, not {right:.4f}. Weight each squared distance from the mean."
    )
    return f"Here {1 - parts[0] @ parts[2] / right:.0%} of the variance is disagreement."


# %%
def mixture_variance(weights, means, variances):
    return ...


check_2(mixture_variance)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def mixture_variance(weights, means, variances):
#     return weights @ (variances + (means - weights @ means) ** 2)
#
#
# check_2(mixture_variance)
# ```
#
# This is the square of the `std` that the library reports.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# Fool the RMSE. Choose $T$ and $S$ so that the RMSE stays below 0.24, which looks respectable,
# while the NLD is worse than 1, far worse than one GP's. The widget above will help.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[(6, 60), (1, 10), (3, 270)])
def check_3(setting):
    found = scores(fit_experts(*setting, "kmeans")[1], y_test)
    report = "RMSE {RMSE:.3f}, NLD {NLD:.1f}.".format(**found)
    assert found["NLD"] > 1, f"{report} To spoil the NLD, leave some poses without an expert."
    assert found["RMSE"] < 0.24, f"{report} To keep the mean right, cover each branch a little."
    return f"{report} The mean is fine, but the model is sure of things that are false."


# %%
check_3((..., ...))  # T, S

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3((3, 10))
# ```
#
# Each tiny expert has seen a narrow range of poses, and is confident. A true pose between them gets
# almost no density. By default the library sizes its experts so that they leave no gaps.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - One GP averages competing answers, and RMSE does not notice. NLD does.
# - Cutting the training data by *pose* leaves each expert a problem with one answer.
# - A gate weights the experts, and the result is a mixture with a mode for each answer.
#
# ## Where it fails
#
# - Experts that are too large average again. Experts that are too small leave gaps.
# - Both gates here trust that near features mean near poses. With one feature, they do.
#
# **Next:** [3. Noisy inputs](03_noisy_inputs.ipynb) adds features that mean nothing, as the
# background of an image does.
