# %% [markdown]
# # 8. Pose from a silhouette
#
# **Which pose cast this shadow?** Going from a pose to its silhouette is easy: draw it. Going back
# is hard, because many poses have the same outline. Tian, Li and Sclaroff learn only the easy
# direction, and then search the latent map for a pose whose outline matches.
#
# By the end you will be able to describe a silhouette by ten numbers, invert a function by
# searching a space of feasible answers, and judge the paper's claim that this beats its rival.
# You need [notebook 7](07_latent_spaces.ipynb). About 40 minutes.

# %%
import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsRegressor

from posegp import LatentPoseRegressor, SMARegressor, studio, viz
from posegp.experiments.silhouettes_data import (
    ARMS,
    TEST_BODIES,
    align,
    arm_error,
    joint_errors,
    make_splits,
)
from posegp.experiments.silhouettes_methods import PAPER, as_table, reweighted
from posegp.features import AltMoments
from posegp.features.alt import ORDERS
from posegp.features.masks import DAMAGE_KINDS, damage_masks
from posegp.latent.inversion import Inversion
from posegp.viz import latent, silhouettes

# %% tags=["parameters"]
DATA = "generated"  # or "cmu": captured motion, after `posegp download cmu`

# %% [markdown]
# A **silhouette**, or **mask**, is an image that is true on the person and false elsewhere.
# The training silhouettes are generated: one body gives aircraft signals, seen from three sides.
# The test body is slighter. It either repeats the **same poses**, which is the paper's test, or
# performs **unseen motion**.

# %%
train, same, unseen = make_splits(DATA)
X, Y, clips = as_table(train)  # features (N, 10), poses (N, 24), and each frame's clip
viz.show(
    silhouettes.problem(train.frames[110], train.joints[110]),
    alt="A silhouette, a bar chart of ten numbers computed from it, and the pose to be found.",
)

# %% [markdown]
# ## Ten numbers
#
# Take the rows $u$ and the columns $v$ of the figure's pixels, and standardise each: subtract the
# mean, and divide by the standard deviation. An **Alt moment** is a mean over those pixels:
#
# $$
# \eta_{pq} = \operatorname{mean}\left[\left(\frac{u - \bar u}{\sigma_u}\right)^p
#     \left(\frac{v - \bar v}{\sigma_v}\right)^q\right].
# $$
#
# So $\eta_{11}$ is the figure's tilt, $\eta_{03}$ says whether it reaches further to one side, and
# $\eta_{04}$ is large when thin arms stick far out. Ten such moments are our features $\mathbf x$
# (the paper's $\mathbf s$).

# %%
u, v = ((pixels - pixels.mean()) / pixels.std() for pixels in np.nonzero(train.frames[110]))
moments = [np.mean(u**p * v**q) for p, q in ORDERS]

alt_moments = AltMoments().transform
assert np.allclose(moments, alt_moments(train.frames[[110]])[0])

# %% [markdown]
# Standardising throws away position and size, as we want. More is lost that we would rather keep.
# Below, the moments of a first figure (grey bars) are set against those of three others (dots).


# %%
def figure_with(body=None, **angles):
    return studio.silhouettes(studio.pose(angles), body).frames[0]


first = figure_with(l_raise=100, r_raise=10, r_elbow=0)
others = {
    "moved and squeezed": np.pad(first[:, ::2], [(0, 0), (50, 14)]),
    "a forearm across the belly": figure_with(l_raise=100, r_raise=10, r_elbow=110, r_twist=-60),
    "same pose, slighter body": figure_with(TEST_BODIES[0], l_raise=100, r_raise=10),
}
fig, axes = viz.figure(2, 3, height=4, height_ratios=[3, 2])
for (top, bottom), (title, mask) in zip(axes.T, others.items(), strict=True):
    latent.draw_mask(top, mask, title, zoom=1.2)
    top.contour(first, [127], colors="k", linewidths=0.6)
    bottom.bar(range(10), alt_moments([first])[0], color=viz.color("mean pose"))
    bottom.plot(alt_moments([mask])[0], "o")
    silhouettes.moment_axes(bottom)
    bottom.set(ylim=(-3, 6))
viz.show(
    fig, alt="Three silhouettes whose moments are all close to those of a first, outlined one."
)

# %% [markdown]
# The outline is the first figure's. A hand that moves a long way in front of the body changes the
# moments about as much as a change of build does. That will limit every method in this notebook.
#
# ## The easy direction
#
# A small **neural network** $g$ (the paper's $\Phi$) learns to turn a pose into its moments. It
# forms weighted sums of the pose's coordinates, bends each with $\tanh$, and sums them again:
#
# $$
# g(\mathbf y) = \mathbf W_\text{out} \tanh(\mathbf W_\text{in} \mathbf y + \mathbf b_\text{in})
#     + \mathbf b_\text{out}.
# $$
#
# `LatentPoseRegressor` fits this network and a GPLVM. We begin with two latent dimensions, so that
# we can look at them.

# %%
flat = LatentPoseRegressor(n_components=2, active_size=200, init="isomap").fit(X, Y, clips)
g, space = flat.feedback_.network, flat.gplvm_.space_
scaled = flat.gplvm_.scaled(Y)
assert np.allclose(np.tanh(scaled @ g.w_in + g.b_in) @ g.w_out + g.b_out, g(scaled))

# %% [markdown]
# Why not simply adjust a pose until $g(\mathbf y)$ matches the moments? Because ten equations
# cannot fix 24 unknowns. Here is gradient descent on the mismatch, from the average pose.

# %%
X_new, Y_new, _ = as_table(unseen)
frame = 190
target = flat.feedback_.target(X_new[[frame]])  # the moments, in the network's units

y = np.zeros_like(scaled[:1])
for _ in range(3000):
    mismatch, gradient = g.misfit(y, target)  # |g(y) - target|², and its gradient by y
    y -= 0.0003 * gradient

fig, axes = viz.figure(1, 3, height=2.4)
answers = {
    "truth": Y_new[frame],
    "data": flat.gplvm_.unscaled(y),
    "eq. 5": flat.predict(X_new[[frame]]),
}
titles = ["the true pose", "matching the moments alone", "matching them on the map"]
for ax, title, (name, pose) in zip(axes, titles, answers.items(), strict=True):
    latent.stage(ax, title)
    latent.draw_pose(ax, pose, name)
viz.show(fig, alt="The true pose, a distorted one with the same moments, and a sound estimate.")
true_mismatch = g.misfit(flat.gplvm_.scaled(Y_new[[frame]]), target)[0]
viz.say(
    f"The middle figure's mismatch is {mismatch[0]:.1f}, and the true pose's is "
    f"{true_mismatch[0]:.1f}. Matching the moments is not enough."
)

# %% [markdown]
# ## Searching the map
#
# The right-hand figure also had to be feasible. Notebook 7's eq. 2, $L(\mathbf z, \mathbf y)$, is
# low when $\mathbf y$ is a pose from the map. Add the mismatch, with a weight $w_1$, and search
# over both the point and the pose:
#
# $$
# \min_{\mathbf z, \mathbf y}\; L(\mathbf z, \mathbf y) + w_1 \|g(\mathbf y) - \mathbf x\|^2.
# \tag{5}
# $$
#
# The paper sets $w_1 = 3000$. By default the library gives each combination of moments its own
# weight: the better the network predicts it on clips kept out of training, the more it counts. The
# weights are already folded into `g` and `target`.


# %%
def eq_5(Z, Y):
    return space.cost(Z, Y)[0] + np.sum((g(Y) - target) ** 2, axis=1)


# The library's `Inversion` holds this cost, and minimises it. The next notebook gives it a past.
no_past = np.zeros_like(y)
problem = Inversion(space, g, target, previous=no_past, w2=no_past[0])
state = flat.search(X_new[[frame]])  # one row: z, then y
assert np.allclose(eq_5(state[:, :2], state[:, 2:]), problem.cost(state, [0])[0])

# %% [markdown]
# The picture shows eq. 5 at each point's own mean pose. The search, by SCG, can also bend the pose
# a little away from that mean, so it need not end exactly in a dark spot.
#
# **Try it.** The white path begins where you click. Most starts end in a **local minimum**: a
# wrong pose that no small change improves. So the library starts from the known poses whose
# moments match best, and keeps the lowest result (the star).


# %%
def draw_search(axes, start):
    begin = np.hstack([[start], space.predict(np.array([start]))[0]])
    states, costs = zip(
        *(problem.solve(begin, steps) for steps in (0, 1, 2, 4, 8, 25)), strict=True
    )
    path = np.vstack(states)
    axes[0].plot(*path[:, :2].T, "o-", color="white", mec="k", ms=4, lw=1.2)
    latent.draw_pose(axes[1], flat.poses(path[:1]), "mean pose", label=f"start: {costs[0][0]:.0f}")
    latent.draw_pose(axes[1], flat.poses(path[-1:]), "eq. 5", label=f"end: {costs[-1][0]:.0f}")
    title = f"cost (at the star: {problem.cost(state, [0])[0][0]:.0f})"
    axes[1].legend(loc="lower center", ncols=2, bbox_to_anchor=(0.5, -0.2), title=title)


grid = latent.map_grid(flat.gplvm_, 110)
points = grid.reshape(-1, 2)
surface = eq_5(points, space.predict(points)[0])
fig, axes = viz.figure(1, 2, height=3.8, width_ratios=[3, 2])
image = latent.shade(axes[0], grid, surface - surface.min() + 10, norm="log")
fig.colorbar(image, label="eq. 5, shifted so that its least is 10")
axes[0].plot(*state[0, :2], "*", color=viz.PALETTE[5], mec="white", ms=20)
latent.stage(axes[1], "the search, over the true pose")
latent.draw_pose(axes[1], Y_new[frame], linewidth=1)
viz.explore(
    draw_search,
    axes,
    alt="The cost over the latent map has many dips. A search ends in one, and its pose is shown.",
    start=viz.pointer(axes[0], state[0, :2] + [0.35, 0.2]),
)

# %% [markdown]
# ## The rival
#
# The **Specialized Mappings Architecture** (SMA) learns the hard direction, but in pieces. It has
# several small networks from moments to pose. Training takes turns: give each training pose to the
# networks that predict it best, then refit each network to its share. (This is **expectation
# maximisation**.) For a new silhouette every network proposes a pose, and $g$ picks the proposal
# whose moments match best.
#
# We compare it with eq. 5 at the paper's settings, and at the library's defaults: weighted
# moments, ten latent dimensions and three starts. SMA has the same weights and the same $g$. Both
# had their defaults chosen on other motions and bodies than these. For scale we add **ridge**,
# which is linear regression, and **1-NN**, which copies the pose with the nearest moments.

# %%
model = LatentPoseRegressor().fit(X, Y, clips)
sma = SMARegressor().fit(X, Y, clips)
spread = {"metric": "seuclidean", "metric_params": {"V": X.var(axis=0)}}
methods = {
    "ridge": RidgeCV().fit(X, Y),
    "1-NN": KNeighborsRegressor(1, **spread).fit(X, Y),
    "SMA": sma,
    "eq. 5, paper's settings": LatentPoseRegressor(**PAPER).fit(X, Y, clips),
    "eq. 5": model,
}
errors = {
    test: {name: joint_errors(m.predict(features), poses) for name, m in methods.items()}
    for test, (features, poses, _) in {
        "same poses": as_table(same),
        "unseen motion": as_table(unseen),
    }.items()
}
table = pd.DataFrame(errors).map(lambda values: values[:, ARMS].mean())
table.round(3).rename_axis(columns="arm error (neck-to-spine lengths)")

# %% [markdown]
# The paper claims that at the arm joints SMA is "at least one standard deviation worse". Here are
# its numbers for the joints, and then its Fig. 4 again. The thin lines are one deviation long.
# Joints 3 and 12 have no error, since each estimate is first aligned to the truth by those two.

# %%
viz.show(
    silhouettes.numbered_joints(train.frames[110], train.joints[110]),
    alt="The twelve joints. The elbows, wrists and hands are numbers 6 to 11.",
)

# %%
fig, axes = viz.figure(1, 2, sharey=True)
for ax, (test, found) in zip(axes, errors.items(), strict=True):
    silhouettes.joint_bars(ax, {name: found[name] for name in ("SMA", "eq. 5")}, test)
axes[0].set_ylabel("error (neck-to-spine lengths)")
viz.show(fig, alt="Error by joint. Eq. 5 is a little below SMA, by far less than one deviation.")

ours, theirs = (errors["same poses"][name][:, ARMS] for name in ("eq. 5", "SMA"))
lead = np.mean((theirs - ours).mean(axis=0) / ours.std(axis=0))
if DATA == "generated":
    assert (table.loc["eq. 5"] < table.loc["SMA"]).all()
    assert (table.loc["SMA"] < table.loc["eq. 5, paper's settings"]).all()
    assert 0 < lead < 1
    assert table.loc["1-NN", "unseen motion"] > 1.5 * table.loc["1-NN", "same poses"]
viz.say(f"On the paper's test, eq. 5 leads SMA by {lead:.2f} standard deviations.")

# %% [markdown]
# So on the generated signals eq. 5 does win, but by less than the paper says, and not at the
# paper's settings. Look at 1-NN too. It is good on the same poses and much worse on unseen motion:
# the paper's test rewards memory.
#
# ## Pose it yourself
#
# **Try it.** Pose the slight figure, and watch both methods answer. Signal-like poses go best. Then
# add *damage*: a missing part hurts most, as it looks like a change of pose. Last, move *w₁*. When
# it is tiny the moments barely count, and when it is huge the pose bends to explain every flaw.


# %%
def draw_answers(axes, left, right, elbows, kind, damage, w1):
    angles = {"l_raise": left, "r_raise": right, "l_elbow": elbows, "r_elbow": elbows}
    shot = studio.silhouettes(studio.pose(angles | {"l_twist": 90, "r_twist": 90}), TEST_BODIES[0])
    mask = damage_masks(shot.frames, kind, damage / 100, random_state=1)
    for ax, (name, method) in zip(
        axes, [("eq. 5", reweighted(model, w1)), ("SMA", sma)], strict=True
    ):
        pose = method.predict(alt_moments(mask))
        latent.draw_mask(ax, mask[0], f"{name}: arm error {arm_error(pose, shot.joints):.2f}", 1.15)
        latent.draw_pose(ax, align(pose, shot.joints), name)


fig, axes = viz.figure(1, 2, width=7, height=3.3)
viz.explore(
    draw_answers,
    axes,
    alt="A posed silhouette with small holes, and the poses that eq. 5 and SMA find in it.",
    left=viz.slider("left arm (degrees)", 0, 180, 90),
    right=viz.slider("right arm (degrees)", 0, 180, 80),
    elbows=viz.slider("elbows (degrees)", 0, 150, 70),
    kind=viz.choice("kind of damage", DAMAGE_KINDS),
    damage=viz.slider("damage (% of the area)", 0, 40, 3),
    w1=viz.slider("w₁ (times the default)", 0.001, 1000.0, 1.0, log=True),
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# The figure is mirrored from left to right. Which moments $\eta_{pq}$ change? (a) None.
# (b) Those with odd $q$, which change sign. (c) All of them change sign.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="Then left and right arms would look alike. What happens to v minus its mean?",
    b="Each standardised column changes sign, and an even power hides that.",
    c="Can a mean of fourth powers be negative?",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# print(alt_moments([first, first[:, ::-1]]).round(2))
# check_1("b")
# ```
#
# For a symmetric pose those five moments are zero, which leaves only five to tell poses apart.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Write SMA's last step. `proposals` holds one scaled pose in each row. Return the one whose
# moments, by `g`, are nearest to `target`.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda proposals: proposals.mean(axis=0), lambda proposals: 3])
def check_2(choose):
    proposals = scaled[::25]
    chosen = choose(proposals)
    assert np.shape(chosen) == proposals.shape[1:], "Return the pose itself, not its number."
    assert (proposals == chosen).all(axis=1).any(), "Pick one. An average of poses is no pose."
    best = proposals[g.misfit(proposals, target)[0].argmin()]
    assert np.array_equal(chosen, best), "Another is nearer. Sum (g(proposals) - target)² by row."
    return "That is SMA's choice. It is also how eq. 5 picks its starts."


# %%
def choose(proposals):
    return ...


check_2(choose)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_2(lambda proposals: proposals[np.sum((g(proposals) - target) ** 2, axis=1).argmin()])
# ```
#
# SMA chooses among a few dozen poses. Eq. 5 chooses among all the poses on the map.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# Masks made from video often have specks. Switch on at most 20 pixels of the mask `clean` so
# that eq. 5's arm error at least doubles. Where does a speck have the most power?

# %%
shot = studio.silhouettes(studio.signal("slow down", 1))
clean = shot.frames[0] > 0


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[clean, np.ones_like(clean)])
def check_3(mask):
    changed = np.sum((mask > 0) != clean)
    assert changed <= 20, f"That changes {changed} pixels. Use 20 at most."
    poses = model.predict(alt_moments([clean, mask > 0]))
    before, after = (arm_error(pose, shot.joints) for pose in poses)
    report = f"The error went from {before:.2f} to {after:.2f}."
    assert after > 2 * before, f"{report} Moments raise distances to the fourth power."
    return f"{report} The figure itself has {clean.sum()} pixels."


# %%
specked = ...  # a copy of clean, which is 128 by 128, with a few more pixels set to True
check_3(specked)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# specked = clean.copy()
# specked[:4, :5] = True
# check_3(specked)
# ```
#
# A pixel five standard deviations from the middle counts as much in a fourth moment as $5^4$
# pixels at one. That is why `subtract_background` keeps only the largest piece of foreground.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - Alt moments ignore position and size, but hardly see an arm in front of the body.
# - To invert a many-to-one function, learn it forwards, and search among feasible inputs: eq. 5.
# - The cost has many local minima, so good starts matter.
# - Tuned with equal care, eq. 5 beats SMA by a fraction of a standard deviation, not a whole one.
#
# ## Where it fails
#
# - The search cannot tell a new build, or a damaged mask, from a new pose.
# - It gives one pose and no uncertainty, even when several poses fit.
# - Ten moments are the bottleneck. [Notebook 10](10_beyond_the_papers.ipynb) gains far more from
#   better features than we gained here from a better search.
#
# **Next:** [9. Tracking](09_tracking.ipynb) uses the previous frame to choose among the poses that
# fit.
