# %% [markdown]
# # 5. Following a signer beside a television
#
# **Can a model learn to look away from the television?** In notebook 3 a gate learned to ignore
# noise dimensions on a toy. In notebook 4 the noise was a television programme, and it spoiled the
# nearest neighbours. Now we put the two together and run Fergie and Galata's main experiment.
#
# By the end you will be able to test a pose model on video without fooling yourself, judge the
# paper's three claims, and see on the image where the gate looks.
# You need notebooks [3](03_noisy_inputs.ipynb) and [4](04_image_features.ipynb). About 35 minutes.

# %%
from functools import cache

import numpy as np

from posegp import LocalGPRegressor, SparseLogisticGate, viz
from posegp.experiments import sign_language
from posegp.experiments.comparison import expert_size
from posegp.experiments.methods import error, one_neighbour
from posegp.experiments.report import readable
from posegp.features import SiftGrid
from posegp.viz.image_features import draw_weights
from posegp.viz.scores import error_bars
from posegp.viz.sign_language import draw_frame, draw_prediction, panels

# %% tags=["parameters"]
DATA = "generated"  # or "asl": real clips, after `posegp download asl backgrounds`

# %% [markdown]
# The next cell does what `posegp reproduce sign-language` does: it makes the video, computes both
# kinds of features and fits every model. Give it up to a minute. The paper's own footage is not
# ours to share, so the default video is generated. For real signers, set `DATA = "asl"` above and
# run all the cells again. Those frames are shrunk: the tables then count the original video's
# pixels, and everything else the shrunken frames'.

# %%
report = sign_language.run(DATA, n_jobs=2, progress=False)
train, test, outcomes = (report.arrays[name] for name in ("train", "test", "outcomes"))

fig, axes = panels(test, 1, 3)
for ax, row in zip(axes, (100, 180, 260), strict=True):
    viz.draw_image(ax, test.frames[row])
    viz.draw_skeleton(ax, outcomes["1-NN"].joints[row], test.parents, viz.color("1-NN"))
viz.show(fig, alt="Three test frames. The pose copied from the nearest frame misses the arms.")
viz.say(f"These poses are copied from the nearest training frame (**1-NN**). {test.credit}")

# %% [markdown]
# ## A fair test
#
# Frames next to each other are near copies. If we dealt single frames into training and test sets,
# a model could score well by remembering. So the paper cuts its video into **chunks** of 16
# seconds, trains on ten of them and tests on four others. The real clips are held out whole.
#
# A prediction's score is the **mean joint error**: the distance from each predicted joint
# $\hat{\mathbf y}_{nj}$ to the true one, averaged over the $N$ test frames and the $J$ joints.
#
# $$
# \text{error} = \frac{1}{NJ} \sum_{n=1}^N \sum_{j=1}^J
# \lVert \hat{\mathbf y}_{nj} - \mathbf y_{nj} \rVert
# $$
#
# ## The model, on images
#
# Nothing changes from the toy but the sizes. The input $\mathbf x$ is a SIFT grid, and the output
# $\mathbf y$ is 14 numbers: two for each of seven joints. Each expert learns one neighbourhood of
# poses, a third of the training frames. Here are the frames at the experts' centres.

# %%
sift = SiftGrid().fit(train.frames)
X, X_new = sift.transform(train.frames), sift.transform(test.frames)
Y = train.joints.reshape(len(train), -1)
model = LocalGPRegressor(expert_size=expert_size(len(X))).fit(X, Y, groups=train.groups)

fig, axes = panels(train, 2, 4)
for i, (ax, centre) in enumerate(zip(axes.flat, model.centers_, strict=False)):
    row = np.linalg.norm(Y - centre, axis=1).argmin()
    draw_frame(ax, train, row, f"expert {i + 1}")
viz.show(fig, alt="The central frames of eight experts, each with the arms in another position.")

# %% [markdown]
# The gate gives expert $i$ a probability $\pi_i = p(c_i \mid \mathbf x_*)$, by eq. 10. The
# prediction is the mean of the mixture in eq. 13: each expert's mean $\mu_i$, weighted by $\pi_i$.
#
# $$
# \hat{\mathbf y} = \sum_{i=1}^T \pi_i\, \mu_i(\mathbf x_*)
# $$

# %%
scores = X_new @ model.gate_.coef_.T + model.gate_.intercept_
pi = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)  # eq. 10
means = model.predict_distribution(X_new).means  # eq. 14: (frames, experts, 14)
predicted = (pi[:, :, None] * means).sum(axis=1).reshape(test.joints.shape)

mean_error = np.linalg.norm(predicted - test.joints, axis=2).mean()
assert np.isclose(mean_error, error(outcomes["logistic gate"].joints, test.joints), rtol=0.01)
viz.say(f"With {X.shape[1]:,} features and {pi.shape[1]} experts: {mean_error:.1f} px.")

# %% [markdown]
# ## The paper's three claims
#
# **Claim 1: the gate weights the experts better than inverse variance does.** This is Table 1, of
# mean joint errors in pixels. Both rows use the very same experts.
# The published figures come from other footage at another
# size, so compare the order within a column, never the numbers across columns.

# %%
table_1 = report.table("Table 1").iloc[:2]
readable(table_1)

# %% [markdown]
# **Claim 2: it is as accurate as Urtasun and Darrell's method, or better.** This is Table 2. We add
# rows that the paper lacks, each tuned on held-out training chunks:
#
# - **mean pose** ignores the image, and **k-NN** averages the poses of the $k$ nearest frames;
# - **ridge** is linear regression with a penalty on large weights;
# - **extra trees** averages many random decision trees, and **one GP** is notebook 1's model;
# - the **ensemble** and **PoseTracker** are this library's own, built in
#   [notebook 10](10_beyond_the_papers.ipynb). "In sequence" also uses the order of the frames.
#   PoseTracker makes its own features, so its figure is the same in both columns.

# %%
table_2 = report.table("Table 2")
viz.show(error_bars(table_2, "px"))
readable(table_2)

# %% [markdown]
# **Claim 3: it predicts faster,** because its experts are factorised once, in training. Urtasun and
# Darrell build new GPs around the neighbours of each test frame.

# %%
column = table_2.filter(regex="^SIFT").columns[-1]
errors, seconds = table_2[column], report.table("Time")[column]
gate, theirs, ridge = errors[["logistic gate", "Urtasun and Darrell", "ridge"]]
viz.say(
    f"With SIFT on this split:\n\n"
    f"1. The gate's error is **{gate / table_1[column].iloc[0]:.2f}** times inverse variance's.\n"
    f"2. It is **{gate / theirs:.2f}** times Urtasun and Darrell's (the paper: 0.83).\n"
    f"3. It predicts **{seconds.iloc[0] / seconds.iloc[1]:.0f}** times as fast (the paper: 38 "
    f"minutes against 5, or 7.6 times)."
    f"\n\nAnd a row that the paper lacks: the gate's error is **{gate / ridge:.2f}** times that of "
    f"plain ridge regression. One split cannot settle a difference of a few per cent: "
    f"`docs/results.md` has five, at the paper's size."
)
assert gate < 0.9 * table_1[column].iloc[0]  # claim 1
assert gate < 1.1 * theirs  # claim 2
assert ridge < 1.1 * gate

# %% [markdown]
# Why does a linear model keep up? Experts pay off when one input has several answers, as on the
# toy. A signer who faces the camera is seldom ambiguous, so dividing the data mostly leaves each
# expert with less to learn from.
#
# ## Where does the gate look?
#
# Each of the gate's weights $\mathbf W$ belongs to one descriptor, and so to one place. We can draw
# them on the frame. A disc's area is the sum of its descriptor's absolute weights over all the
# experts, each times the spread of its feature.
#
# **Try it.** The slider multiplies the L1 penalty $\alpha$ that cross-validation chose. Lower it,
# and watch weight leak on to the television. Raise it, and see which places are the last to go.

# %%
across = sift.centres_[:, 0] / test.frames.shape[2]
television = across < 0.3 if DATA == "generated" else across > 0.5  # where the arms seldom reach
spread = X.std(axis=0)


def by_place(values):
    return values.reshape(len(across), 128).sum(axis=1)


@cache
def gate_weights(factor):
    refit = SparseLogisticGate(factor * model.gate_.alpha_).fit(X, model.labels_)
    return by_place(np.abs(refit.coef_).sum(axis=0) * spread)


def on_television(values):
    return values[television].sum() / max(values.sum(), 1e-12)


def draw_gate(ax, factor):
    draw_weights(ax, sift, test.frames[100], gate_weights(factor))
    ax.set_title(f"the gate's weights: {on_television(gate_weights(factor)):.0%} on television")


fig, axes = panels(test, 1, 2)
draw_weights(axes[0], sift, test.frames[100], by_place(spread**2))
axes[0].set_title(f"the features' variance: {on_television(by_place(spread**2)):.0%} on television")
viz.explore(
    draw_gate,
    axes[1],
    alt="The features vary most on the television, but the gate's weights sit on the signer.",
    factor=viz.slider("penalty, times the chosen one", 0.1, 10.0, 1.0, log=True, live=False),
)
assert on_television(gate_weights(1.0)) < 0.5 * on_television(by_place(spread**2))

# %% [markdown]
# The percentages count only the columns of discs that the arms seldom reach.
# The left panel is what a nearest neighbour sees, and the right is what the gate sees. Nobody told
# the gate where the television is. The experts have no such defence: each has one length scale for
# all the features, so the programme still blurs their answers.
#
# ## Watch it track
#
# This is the paper's Fig. 4, with the uncertainty added. Each ellipse reaches two standard
# deviations from its joint.
#
# **Try it.** Press play. Watch the ellipses: are they larger at the wrists than at the shoulders,
# and do they grow when the error does? Then change the method.

# %%
methods = ["logistic gate", "Urtasun and Darrell", "inverse variance", "ensemble", "PoseTracker"]


def draw_player(axes, row, method):
    outcome = outcomes[method]
    draw_prediction(axes[0], test, row, method, outcome.joints, outcome.std)
    axes[0].legend(loc="lower left")
    misses = np.linalg.norm(outcome.joints - test.joints, axis=2).mean(axis=1)
    axes[1].plot(misses, color=viz.color(method), linewidth=1)
    axes[1].plot(row, misses[row], "o", color=viz.color("truth"))


fig, axes = viz.figure(1, 2, height=3.2)
axes[1].set(xlabel="test frame", ylabel="mean joint error (px)", ylim=(0, 4 * mean_error))
viz.explore(
    draw_player,
    axes,
    alt="True and predicted joints with ellipses of uncertainty, beside the error over time.",
    row=viz.player("test frame", len(test), 100, fps=5),
    method=viz.choice("method", methods),
)

# %% [markdown]
# An honest 90% interval holds the truth nine times in ten. Here is how often each method's does, in
# per cent.

# %%
readable(report.table("True coordinates"))

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# We keep the experts and raise the gate's penalty until every weight is zero. What does the model
# predict? (a) The same pose for every frame. (b) A fixed blend of the experts' answers, which still
# change with the frame. (c) The answer of the expert with the least variance.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="The gate no longer sees the frame. Do the experts?",
    b="Only the intercepts are left, so each expert's weight is its share of the training frames.",
    c="That is close to inverse variance. Eq. 10 never looks at a variance.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_1("b")
# ```
#
# Most of that blend comes from experts that never saw such a pose. Inverse variance has a like
# trouble: the television makes every frame look strange to every expert, so the variances say
# little about which expert is right.
#
# </details>
#
# ### Exercise 2: try
#
# The paper suggests saving time by asking only the likeliest experts. Take that to its end: from
# `pi` (frames, experts) and `means` (frames, experts, 14), return the answer of each frame's
# likeliest expert. Will the error rise or fall?


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda w, m: m[:, 0], lambda w, m: m[:, w.argmax(axis=1)]])
def check_2(likeliest):
    found = np.asarray(likeliest(pi, means))
    assert found.shape == means[:, 0].shape, f"Got shape {found.shape}. Give one pose a frame."
    wanted = means[np.arange(len(means)), pi.argmax(axis=1)]
    assert np.allclose(found, wanted), "Choose the expert with the largest pi, frame by frame."
    return f"One expert: {error(found, test.joints):.2f} px. All of them: {mean_error:.2f} px."


# %%
def likeliest(pi, means):
    return ...


check_2(likeliest)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_2(lambda pi, means: means[np.arange(len(means)), pi.argmax(axis=1)])
# ```
#
# When the gate is unsure, a blend hedges its bets. `LocalGPRegressor(top_k=...)` lets you choose
# how many experts to ask.
#
# </details>
#
# ### Exercise 3: break it
#
# Cheat. Choose a quarter of the training frames to test 1-NN on, with the others to learn from, so
# that it looks far better than it is. Give their row numbers.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[np.arange(len(train) // 4), [0]])
def check_3(rows):
    held = np.isin(np.arange(len(train)), rows)
    assert 0.2 < held.mean() < 0.3, f"Choose about {len(train) // 4} rows below {len(train)}."
    found = error(one_neighbour(X[~held], train.joints[~held], None, X[held]), train.joints[held])
    fair = error(outcomes["1-NN"].joints, test.joints)
    assert found < 0.75 * fair, (
        f"{found:.1f} px is near the fair {fair:.1f}. Where are near copies?"
    )
    return f"1-NN now seems to reach {found:.1f} px. On new chunks it gets {fair:.1f} px."


# %%
check_3(...)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(np.arange(0, len(train), 4))
# ```
#
# Every test frame now has a training frame just before it, with the same programme and nearly the
# same pose. The television has turned from noise into a clock. Always split video by clip or chunk.
#
# </details>
#
# ## What you learned
#
# - Hold out whole chunks, and put simple, well-tuned baselines in every table.
# - The gate learns by itself to put little weight on the television.
# - It beats inverse variance clearly, and predicts much faster than Urtasun and Darrell's method.
#
# ## Where it fails
#
# - Plain ridge regression does about as well as the paper's whole method, and on real clips better.
# - The experts still see the television, and each frame is predicted with no regard to the last.
# - The generated video has one signer in one shirt. It says nothing of how a model does on others.
#
# **Next:** [6. Three dimensions from one camera](06_humaneva.ipynb) meets pictures that really do
# have several answers.
