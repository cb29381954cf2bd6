# %% [markdown]
# # 3. Noisy inputs
#
# **How do you choose an expert when most of the image is background?** A signer stands beside a
# television. Two frames with the same programme look alike, whatever the arms are doing, so the
# nearest images no longer have the nearest poses.
#
# By the end you will be able to train a gate that finds the few features that matter. This is the
# main idea of Fergie and Galata's paper, whose equation and figure numbers we use. You need
# [notebook 2](02_sine_toy.ipynb). About 40 minutes.

# %%
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

from posegp import GPRegressor, LocalGPRegressor, NeighborGPRegressor, SparseLogisticGate, viz
from posegp.experiments.toy import best_possible, make_toy, scores
from posegp.viz import toy

# %% [markdown]
# ## Nearest neighbours lose their way
#
# We keep the generated toy, and play the television by appending **noise features**: random
# numbers of variance 10 that say nothing about the pose. Only the first feature is useful, and the
# models are not told which that is. Our plots show only that one.
#
# **Try it.** Set *noise features* to 0, and the ten nearest neighbours of the star gather around
# it. Add just one or two, and they scatter. *Standardise* shrinks every feature to the same spread.
# How many noise features does that let you survive?


# %%
def draw_neighbours(ax, noise_dims, standardise):
    X, y = make_toy(270, noise_dims)
    features = scale(X) if standardise else X
    star = np.abs(y - 0.05).argmin()
    distances = np.sum((features - features[star]) ** 2, axis=1)
    nearest = np.argsort(distances)[1:11]
    toy.dots(ax, X, y)
    toy.dots(ax, X[nearest], y[nearest], viz.color("Urtasun and Darrell"), ms=8, alpha=1)
    ax.plot(X[star, 0], y[star], "*", color="black", markersize=14)
    ax.set_title(f"The neighbours' poses are off by {np.abs(y[nearest] - y[star]).mean():.2f}")


fig, ax = toy.panels("")
viz.explore(
    draw_neighbours,
    ax,
    alt="With 20 noise features, a point's ten nearest neighbours lie all over the S.",
    noise_dims=viz.slider("noise features", 0, 50, 20),
    standardise=viz.switch("standardise"),
)

# %% [markdown]
# A squared distance is a sum over features, and each gets its say. One useful voice is lost in the
# crowd. The experts themselves can cope, since ARD switches off useless features. It is the
# *choice* of expert that breaks.
#
# ## Inverse variance starves the middle expert
#
# Why not skip the neighbours, ask all $T$ experts, and trust each by its inverse variance,
# $\pi_i \propto 1 / \sigma_i^2$? An expert far from its data has a large variance, so it should
# drop out. This is the paper's other baseline. It has a flaw even with no noise features at all.

# %%
X_clean, y_clean = make_toy(270)
by_variance = LocalGPRegressor(3, 90, gate="inverse_variance").fit(X_clean, y_clean)
along_x = by_variance.predict_distribution(toy.GRID[:, None])

precision = 1 / along_x.variances[:, :, 0]
assert np.allclose(precision / precision.sum(axis=1, keepdims=True), along_x.weights)

# The right weights: in a huge sample, each expert's share of the points around each x.
X_huge, y_huge = make_toy(200_000, random_state=1)
owner = np.abs(y_huge[:, None] - by_variance.centers_[:, 0]).argmin(axis=1)
counts = np.array([np.bincount(owner[abs(X_huge[:, 0] - x) < 0.01], minlength=3) for x in toy.GRID])
true_weights = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

fig, axes = viz.figure(1, 2, sharey=True, height=2.8)
toy.draw_weights(axes[0], by_variance, true_weights)
toy.draw_weights(axes[1], by_variance, along_x.weights)
axes[0].set(title="The right weights", ylabel="weight (stacked)")
axes[1].set(title="Inverse variance")
axes[0].legend(loc="center left", title="expert", reverse=True)
viz.show(fig, "The middle expert deserves a large share near x = 0.5, but gets a sliver.")

middle, half = by_variance.centers_[:, 0].argsort()[1], np.abs(toy.GRID - 0.5).argmin()
assert along_x.weights[half, middle] < true_weights[half, middle] / 2
viz.say(
    f"At $x = 0.5$ the middle branch holds **{true_weights[half, middle]:.0%}** of the data, but "
    f"its expert gets **{along_x.weights[half, middle]:.0%}** of the weight."
)

# %% [markdown]
# The middle branch is steep, so a little noise in $x$ means a lot of doubt about $y$. Its expert
# reports that honestly, and is punished for it. A variance answers "how precise am I, *if* this
# input is mine?" The gate needs "*is* this input mine?"
#
# ## Learn the gate
#
# That is a classification problem, and we have the labels: a training point's **class** $c_i$ is
# the expert whose centre is nearest to its pose. **Logistic regression** gives each class a score,
# a weighted sum of the features. The **softmax** then turns scores into probabilities, by making
# them positive and dividing by their total:
#
# $$
# \pi_i = p(c_i \mid \mathbf{x}) = \frac{\exp(\mathbf{w}_i^\top \mathbf{x} + b_i)}
# {\sum_{j=1}^{T} \exp(\mathbf{w}_j^\top \mathbf{x} + b_j)} \tag{10}
# $$
#
# The vectors $\mathbf{w}_i$ are the rows of a matrix $\mathbf{W}$. Unlike a distance, this can
# ignore a feature, by giving it a zero in every row. The **intercepts** $b_i$ are our addition:
# without them the middle expert could never have the top score.

# %%
X, y = make_toy(270, noise_dims=20)
X_test, y_test = make_toy(2000, noise_dims=20, random_state=100)
model = LocalGPRegressor(n_experts=3, expert_size=90).fit(X, y)
gate, labels = model.gate_, model.labels_


def gate_probabilities(X, W, b):
    positive = np.exp(X @ W.T + b)
    return positive / positive.sum(axis=1, keepdims=True)  # eq. 10


ours = gate_probabilities(X_test, gate.coef_, gate.intercept_)
assert np.allclose(ours, model.predict_distribution(X_test).weights)

# %% [markdown]
# Training makes each point's own class, $c_{(n)}$ for point $n$, as probable as it can:
#
# $$
# L(\mathbf{W}) = \sum_{n=1}^{N} \log p(c_{(n)} \mid \mathbf{x}_n) \tag{12}
# $$
#
# Left alone, it would use chance patterns in the noise to do so. This is **overfitting**: better
# on the training data, worse on new data. So each weight is charged for its size:
#
# $$
# \hat{\mathbf{W}} \text{ maximises } L(\mathbf{W}) - \lambda \sum_{i, d} \lvert W_{id} \rvert
# \tag{11}
# $$
#
# The sum of absolute values is the **L1 penalty** (the paper calls it a Laplacian prior). Its slope
# does not fade near zero, so a weight that cannot pay its way ends at *exactly* zero, and
# $\mathbf{W}$ is **sparse**. The library divides by $N$ and minimises: the **log loss** $-L/N$ plus
# $\alpha = \lambda / N$ times the penalty, on standardised features. If it has found the minimum,
# no small nudge can do better.


# %%
def cost(W, b, alpha):
    own = gate_probabilities(X, W, b)[np.arange(len(X)), labels]
    return -np.log(own).mean() + alpha * np.abs(W * X.std(axis=0)).sum()  # eqs. 11 and 12


nudges = np.random.default_rng(0).normal(0, 0.01, (100, *gate.coef_.shape))
lowest = cost(gate.coef_, gate.intercept_, gate.alpha_)
assert all(cost(gate.coef_ + nudge, gate.intercept_, gate.alpha_) > lowest for nudge in nudges)

# %% [markdown]
# Solving for one $\alpha$ after another traces the **L1 path**, on the left below.
#
# **Try it.** Slide the *penalty* to the far right: every weight is zero, and the gate ignores $x$.
# Come back slowly. The useful feature enters first, and alone. Further left the noise features
# creep in, the gate turns ragged, and its log loss on test points rises again.

# %%
alphas = np.geomspace(0.5, 0.0005, 30)
test_labels = np.abs(y_test[:, None] - model.centers_[:, 0]).argmin(axis=1)
sweep = np.column_stack([toy.GRID, X_test[: len(toy.GRID), 1:]])  # x rises; the noise is random


def draw_penalty(axes, alpha):
    trial = SparseLogisticGate(alpha=alpha).fit(X, labels)
    loss = -np.log(trial.predict_proba(X_test)[np.arange(len(X_test)), test_labels]).mean()
    axes[0].axvline(alpha, color=viz.PALETTE[5], linestyle="--")
    axes[0].set_title(f"{trial.coef_.any(axis=0).sum()} of {X.shape[1]} features in use")
    toy.draw_weights(axes[1], model, trial.predict_proba(sweep))
    axes[1].set(title=f"Test log loss {loss:.2f}", ylabel="weight (stacked)")


fig, axes = viz.figure(1, 2)
toy.draw_path(axes[0], alphas, gate.path(X, labels, alphas) * X.std(axis=0))
viz.explore(
    draw_penalty,
    axes,
    alt="As the penalty falls, the useful feature's weight grows long before any noise feature's.",
    alpha=viz.slider("penalty α", 0.0005, 0.5, gate.alpha_, log=True),
)

# %%
share = np.abs(gate.coef_[:, 0] * X[:, 0].std()).sum() / np.abs(gate.coef_ * X.std(axis=0)).sum()
viz.say(
    "The library may not look at test points, so it chooses by **cross-validation**: hide part of "
    "the training data, train on the rest, score the hidden part, and take turns. Here it chose "
    f"α = {gate.alpha_:.3f}, where the slider starts. The useful feature holds {share:.0%} of "
    "all the weight."
)

# %% [markdown]
# ## The three methods side by side
#
# Put the gate's $\pi_i$ into the mixture of eq. 13 and you have the paper's model. The outer panels
# below are its **Fig. 3**. All three methods get the same experts and the same standardised
# features, which gives the nearest neighbours their best chance.
#
# **Try it.** Only the gate fills the middle branch. Move *noise features* to 0 and back, and watch
# stray samples come and go on the left. The gate has strays of its own: switch to five *experts*,
# and most of them vanish.


# %%
def three_methods(T, S):
    return {
        "Urtasun and Darrell": NeighborGPRegressor(T, S),
        "inverse variance": LocalGPRegressor(T, S, gate="inverse_variance"),
        "logistic gate": LocalGPRegressor(T, S, gate="logistic"),
    }


@cache
def compare(noise_dims, sizes):
    train, (X_new, y_new) = make_toy(270, noise_dims), make_toy(600, noise_dims, random_state=100)
    methods = three_methods(*sizes).items()
    return X_new, y_new, {name: m.fit(*train).predict_distribution(X_new) for name, m in methods}


def draw_methods(axes, noise_dims, sizes):
    X_new, y_new, predictions = compare(noise_dims, sizes)
    for ax, (name, prediction) in zip(axes, predictions.items(), strict=True):
        toy.draw_samples(ax, X_new, prediction, name)
        ax.set_title("{}\nRMSE {RMSE:.3f}, NLD {NLD:.2f}".format(name, **scores(prediction, y_new)))


fig, axes = toy.panels("", "", "")
viz.explore(
    draw_methods,
    axes,
    alt="With noise features, both baselines leave the middle of the S thin. The gate fills it.",
    noise_dims=viz.slider("noise features", 0, 50, 20, live=False),
    sizes=viz.choice("experts", {"3 of 90 points (the paper)": (3, 90), "5 of 80": (5, 80)}),
)

# %% [markdown]
# Why do five experts help? With three, the right weights rise, dip and rise again, as we saw above,
# and scores that are straight lines in $x$ cannot follow them. More experts give the gate more
# pieces to work with.
#
# One picture could be luck. So we repeat the comparison on five training sets, each made from a
# different random **seed**, and shade one standard deviation. This takes a few seconds.

# %%
methods = {"one GP": GPRegressor(ard=True), **three_methods(3, 90)}
methods["logistic gate, 5 experts"] = LocalGPRegressor(5, 80)

rows = []
for noise_dims, seed in product((0, 5, 10, 20, 50), range(5)):
    train, (X_new, y_new) = make_toy(270, noise_dims, seed), make_toy(2000, noise_dims, 100)
    found = {
        name: scores(method.fit(*train).predict_distribution(X_new), y_new)
        for name, method in methods.items()
    }
    found["best possible"] = best_possible(X_new, y_new)
    rows += [{"method": name, "noise features": noise_dims} | found[name] for name in found]
results = pd.DataFrame(rows)
viz.show(toy.noise_curves(results), "The gate has the lowest NLD of any model at any noise level.")

# %%
at_20 = results[results["noise features"] == 20].groupby("method")[["RMSE", "NLD"]].mean()
best_baseline = at_20.loc[["Urtasun and Darrell", "inverse variance"]].min()
assert at_20.RMSE["logistic gate"] < best_baseline.RMSE
assert at_20.NLD["logistic gate"] < best_baseline.NLD - 0.15
viz.say(
    "The paper's claim holds. With 20 noise features and the same three experts, the gate's NLD is "
    f"**{at_20.NLD['logistic gate']:.2f}**, against {best_baseline.NLD:.2f} for the better "
    f"baseline. Five experts reach {at_20.NLD['logistic gate, 5 experts']:.2f}, and the best "
    f"possible is {at_20.NLD['best possible']:.2f}. By RMSE alone you would again pick one GP, at "
    f"{at_20.RMSE['one GP']:.3f}, although its NLD is {at_20.NLD['one GP']:.2f}."
)

# %% [markdown]
# The paper's Fig. 3 reports "mean squared errors" of 0.254 and 0.188. Always answering 0.5 has a
# mean squared error of only 1/12, so we read them as RMSEs.
#
# The gate is also quicker. Its experts are fixed, so each $\mathbf{K}_i$ is factorised once, during
# training. With `top_k=2`, only the two likeliest experts are even asked.
#
# ## Exercises
#
# ### Exercise 1: predict
#
# The television gets brighter: every noise feature is multiplied by 100, in training and in
# testing. What happens to the gate's probabilities?
#
# - (a) They get much worse, as the neighbours would.
# - (b) They get better, since the noise is easier to spot.
# - (c) Nothing.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "c",
    a="The gate uses no distances. What could it do to a weight to undo the change?",
    b="Size does not show whether a feature is useful. On which features is the penalty charged?",
    c="The gate standardises its features, so it solves the very same problem.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# louder = np.array([1] + [100] * 20)
# loud_gate = SparseLogisticGate().fit(X * louder, labels)
# change = loud_gate.predict_proba(X_test * louder) - gate.predict_proba(X_test)
# assert np.abs(change).max() < 0.01
# check_1("c")
# ```
#
# Each noise weight becomes 100 times smaller, and the scores in eq. 10 stay as they were.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Where do the exact zeros come from? The simplest solver takes a step downhill on the log loss, and
# then *shrinks* the weights: each moves towards zero by `amount`, and stops there if it arrives.
# Write `shrink` for an array of weights.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(
    wrong=[lambda w, a: w - a * np.sign(w), lambda w, a: np.maximum(w - a, 0), lambda w, a: w / 2]
)
def check_2(shrink):
    before, right = np.array([2.0, -2.0, 0.3, -0.3, 0.0]), [1.5, -1.5, 0, 0, 0]
    after = np.asarray(shrink(before.copy(), 0.5))
    assert after.shape == before.shape, "Return one number for each weight."
    for old, new, wanted in zip(before, after, right, strict=True):
        assert np.isclose(new, wanted), f"Shrinking {old} by 0.5 should give {wanted}, not {new}."
    return "Any weight whose push from the data is weaker than the penalty stays at exactly zero."


# %%
def shrink(weights, amount):
    return ...


check_2(shrink)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_2(lambda weights, amount: np.sign(weights) * np.maximum(np.abs(weights) - amount, 0))
# ```
#
# This is called soft thresholding. A penalty on *squared* weights would multiply them by a number
# just below 1 instead, and they would never reach zero.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# Design one background feature that ruins the model. `background(y)` gives its value for each
# training pose. At test time the programme has changed: the feature takes the same kind of values,
# but shuffled. Make the NLD worse than 0.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[lambda y: np.random.default_rng(5).normal(0, 1000, len(y)), lambda y: 1.0])
def check_3(background):
    assert np.shape(background(y)) == y.shape, "Return one value for each pose."
    fooled = LocalGPRegressor(3, 90).fit(np.column_stack([X, background(y)]), y)
    shuffled = np.random.default_rng(0).permutation(background(y_test))
    nld = scores(fooled.predict_distribution(np.column_stack([X_test, shuffled])), y_test)["NLD"]
    assert nld > 0, f"NLD {nld:.2f}: the model ignored it. What would make it look useful?"
    return f"NLD {nld:.1f}. The model learned the background instead of the person."


# %%
def background(y):
    return ...


check_3(background)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(lambda y: y + np.random.default_rng(1).normal(0, 0.05, len(y)))
# ```
#
# A background that *happens* to follow the pose in training looks like the best feature of all.
# Video is full of such accidents, since neighbouring frames share both pose and background. That is
# why the coming notebooks hide whole clips for testing, never single frames.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - Distances count every feature, so noise features ruin nearest neighbours.
# - Inverse variance confuses "imprecise" with "irrelevant", and starves honest experts.
# - A logistic gate with an L1 penalty learns which features choose the expert (eqs. 10 to 12).
#
# ## Where it fails
#
# - The gate's scores are linear in the features, so it can only approximate the right weights.
# - It ignores features that are useless *in training*. It falls for those that mislead.
#
# **Next:** [4. Image features](04_image_features.ipynb) swaps the toy for pictures of people.
