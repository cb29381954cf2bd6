# %% [markdown]
# # 9. Tracking
#
# **What does the last frame tell us about this one?** Eq. 5 treats every frame as a new puzzle.
# If two poses fit a silhouette, it may pick one now and the other next, and the arms twitch.
# Real arms cannot jump, and Tian, Li and Sclaroff add one term that says so.
#
# By the end you will be able to track a pose through a clip, trade jitter against lag, get from a
# fixed camera's video to poses, and ask for the pose in three dimensions.
# You need [notebook 8](08_silhouette_inversion.ipynb). About 30 minutes.

# %%
from copy import copy
from functools import cache

import numpy as np
import pandas as pd

from posegp import LatentPoseRegressor, studio, viz
from posegp.experiments import silhouettes_real
from posegp.experiments.silhouettes import open_wings
from posegp.experiments.silhouettes_data import (
    TEST_BODIES,
    align,
    arm_error,
    jitter,
    joint_errors,
    make_splits,
    normalise,
)
from posegp.experiments.silhouettes_methods import as_table, pose_and_view
from posegp.features import AltMoments
from posegp.features.masks import crop_upper_body, damage_masks, subtract_background
from posegp.latent.inversion import Inversion
from posegp.viz import latent

# %% tags=["parameters"]
DATA = "generated"  # or "weizmann": real masks, after `posegp download weizmann`

# %% [markdown]
# We train on the generated signals of notebook 8. The test clip is the paper's: "open wings", here
# by another body, and with holes in its masks as real ones have.

# %%
train, _, unseen = make_splits()
model = LatentPoseRegressor().fit(*as_table(train))
alt_moments = AltMoments().transform

clip = open_wings(45)
masks = damage_masks(clip.frames, "holes", 0.08, random_state=0)
X, truth = alt_moments(masks), normalise(clip.joints)
alone = model.predict(X)

HAND = 20  # the column of a pose that holds the left hand's x


def hand_axes(ax):
    ax.plot(truth[:, HAND], color=viz.color("truth"), lw=1.2, label="truth")
    ax.set(xlabel="frame (15 a second)", ylabel="left hand's x (neck-to-spine lengths)")
    ax.set(ylim=(-1, 2.4))


fig, ax = viz.figure()
hand_axes(ax)
ax.plot(alone[:, HAND], ".-", color=viz.color("eq. 5"), label="eq. 5")
ax.legend(loc="upper left", ncols=2)
viz.show(fig, alt="The hand's true path is smooth. Estimates made frame by frame jump about it.")

# %% [markdown]
# ## One more term
#
# Charge for the distance from the pose found in the previous frame, $\mathbf y_{t-1}$:
#
# $$
# \min_{\mathbf z, \mathbf y}\; L(\mathbf z, \mathbf y) + w_1 \|g(\mathbf y) - \mathbf x_t\|^2
#     + w_2 \|\mathbf y - \mathbf y_{t-1}\|^2. \tag{6}
# $$
#
# The library's search works on a **state**: a latent point and a scaled pose, side by side in one
# row. Since $w_2$ is meant for poses in their own units, it multiplies each scaled column's `units`
# back in.

# %%
space, g, Q = model.gplvm_.space_, model.feedback_.network, model.gplvm_.n_components
units = model.gplvm_.scaler_.scale[model.gplvm_.columns_]
before, now = np.split(model.search(X[:2]), 2)  # eq. 5's states for the first two frames
z, y, target = now[:, :Q], now[:, Q:], model.feedback_.target(X[1:2])

step = model.poses(now) - model.poses(before)
eq_6 = space.cost(z, y)[0] + np.sum((g(y) - target) ** 2) + 30 * np.sum(step**2)

problem = Inversion(space, g, target, previous=before[:, Q:], w2=30 * units**2)
assert np.allclose(eq_6, problem.cost(now, [0])[0])

# %% [markdown]
# The paper starts each search where the last one ended. Here is its whole tracker.


# %%
def paper_tracker(X, w2):
    states = [model.search(X[:1])]  # the first frame has no past: eq. 5
    for target in model.feedback_.target(X[1:]):
        problem = Inversion(space, g, target[None], previous=states[-1][:, Q:], w2=w2 * units**2)
        state, _ = problem.solve(starts=states[-1], max_iter=5)
        states.append(state)
    return model.poses(np.vstack(states))


# %% [markdown]
# The library's version is `predict_sequence`, which with `restart=False` does just this. It sets
# $w_2$ from the size of the steps in the training clips, unless you give a number.

# %%
as_printed = copy(model).set_params(restart=False, temporal_weight=30)
assert np.allclose(paper_tracker(X[:5], 30), as_printed.predict_sequence(X[:5]), atol=1e-3)

tracked = model.predict_sequence(X)
shown = np.arange(32, 45, 2)
rows = {"truth": truth, "eq. 5": alone, "eq. 6": tracked}
viz.show(
    latent.gallery(masks[shown], {k: align(v, clip.joints)[shown] for k, v in rows.items()}),
    alt="The arms fold at the end of open wings: the true pose, eq. 5's and eq. 6's.",
)

# %% [markdown]
# ## Jitter against lag
#
# We measure **jitter** as the error of the arms' step from one frame to the next. (The step's own
# size would be a poor measure: a tracker that never moved would score zero.) **Lag** is the delay
# with which the estimate follows the truth.
#
# **Try it.** Raise *w₂* from its lowest value. First the twitches go. Then the estimate falls
# behind the hand, and at last it cannot afford to follow at all. The paper's value is 30, but in
# units that it does not give.


# %%
@cache
def track(w2):
    return copy(model).set_params(temporal_weight=w2).predict_sequence(X)


def draw_weight(axes, w2):
    axes[0].plot(track(w2)[:, HAND], ".-", color=viz.color("eq. 6"), label="eq. 6")
    axes[0].legend(loc="upper left", ncols=3)
    axes[1].axvline(w2, color=viz.color("eq. 6"))


weights = np.logspace(-2, 3, 11)
fig, axes = viz.figure(1, 2, width_ratios=[3, 2])
hand_axes(axes[0])
axes[0].plot(alone[:, HAND], color=viz.color("eq. 5"), lw=0.8, label="eq. 5")
axes[1].plot(weights, [arm_error(track(w), truth) for w in weights], "k-", label="arm error")
axes[1].plot(weights, [jitter(track(w), truth) for w in weights], "k:", label="jitter")
axes[1].set(xscale="log", xlabel="w₂", ylabel="neck-to-spine lengths", ylim=(0, None))
axes[1].set_xticks([0.01, 1, 100], ["0.01", "1", "100"])
axes[1].minorticks_off()
axes[1].legend(loc="upper left")
viz.explore(
    draw_weight,
    axes,
    alt="The tracked hand is smoother than eq. 5's. The error soars when w₂ is too large.",
    w2=viz.slider("w₂", 0.01, 1000.0, 10.0, log=True, live=False),
)

# %% [markdown]
# One clip proves little. Here are all the clips of unseen motion, at the default weight.

# %%
X_all, Y_all, clips = as_table(unseen)
found = {"eq. 5": model.predict(X_all), "eq. 6": model.predict_sequence(X_all, clips)}
table = pd.DataFrame(
    {
        name: {"arm error": arm_error(poses, Y_all), "jitter": jitter(poses, Y_all, clips)}
        for name, poses in found.items()
    }
)
assert (table["eq. 6"] < table["eq. 5"]).all()
table.T.round(3).rename_axis(columns="neck-to-spine lengths")

# %% [markdown]
# ## After a bad frame
#
# A tracker that only ever starts from its last answer can lose its way for good: once in the wrong
# valley of the cost, it stays there. So `predict_sequence` also tries fresh starts in every frame,
# as eq. 5 does, and lets them compete.
#
# **Try it.** We swap a few frames for those of another signal, as if someone else had stepped in.
# Move the *first bad frame*, and compare how long the two trackers take to find the arms again.
# The paper's can also get lost with no bad frame at all, when the arms fold at the clip's end.


# %%
@cache
def after_upset(first, count):
    spoilt = alt_moments(clip.frames)
    spoilt[first : first + count] = alt_moments(intruder.frames)
    library = copy(model).set_params(temporal_weight=3.0).predict_sequence(spoilt)
    return paper_tracker(spoilt, 3.0), library


def draw_upset(ax, first, count):
    looks = [("from the last pose only", "--"), ("with fresh starts", "-")]
    for poses, (label, dashes) in zip(after_upset(first, count), looks, strict=True):
        error = joint_errors(poses, truth)[:, 5:11].mean(axis=1)
        ax.plot(error, dashes, color=viz.color("eq. 6"), label=f"eq. 6, {label}")
    ax.axvspan(first - 0.5, first + count - 0.5, color="0.88", label="bad frames")
    ax.legend(loc="upper right")


intruder = studio.silhouettes(studio.signal("this way", 1))
fig, ax = viz.figure()
ax.set(xlabel="frame", ylabel="arm error (neck-to-spine lengths)", xlim=(-1, 45), ylim=(0, 2))
viz.explore(
    draw_upset,
    ax,
    alt="Both trackers fail on the bad frames. The one with fresh starts recovers sooner.",
    first=viz.slider("first bad frame", 0, 35, 12, live=False),
    count=viz.slider("bad frames", 1, 6, 3, live=False),
)

# %%
stuck, fresh = (arm_error(poses[15:], truth[15:]) for poses in after_upset(12, 3))
assert fresh < stuck
viz.say(
    f"After the bad frames, the error is {stuck:.2f} without fresh starts and {fresh:.2f} with."
)

# %% [markdown]
# ## From video to poses
#
# With a fixed camera, masks come from **background subtraction**: learn each pixel's usual colour,
# and mark the pixels that differ. We then cut the mask off at the hips. This video is generated;
# set `DATA` at the top to use the Weizmann set's masks of real people instead.

# %%
if DATA == "weizmann":
    people = silhouettes_real.load()
    upper, takes, pictures = people.frames, people.groups, people.frames
else:
    pictures, empty_scene = silhouettes_real.generated_video()
    upper = crop_upper_body(subtract_background(pictures, background=empty_scene))
    takes = None

# %% [markdown]
# We do not know this person's build, so we train on many builds, cut off at the hips too. Real
# masks have no labels. To judge a pose without them, we draw an average body on it and measure its
# **overlap** with the mask: the area they share, divided by the area they cover together.
#
# **Try it.** Play the clip. Watch for frames with a high overlap and yet wrong arms.

# %%
crowd = as_table(make_splits(many_bodies=True, cut=True).train)
poses = LatentPoseRegressor().fit(*crowd).predict_sequence(alt_moments(upper), takes)
joints = silhouettes_real.place(poses, upper)
overlap = silhouettes_real.coverage(joints, upper)


def draw_frame(axes, frame):
    viz.draw_image(axes[0], pictures[frame], "input")
    latent.draw_mask(axes[1], upper[frame], f"eq. 6: overlap {overlap[frame]:.2f}")
    latent.draw_pose(axes[1], joints[frame], "eq. 6", marker=None)


fig, axes = viz.figure(1, 2, height=3.2)
viz.explore(
    draw_frame,
    axes,
    alt="A frame of a person signalling, and the tracked pose on the upper-body mask made from it.",
    frame=viz.player("frame", len(upper), 8),
)

# %%
guess = silhouettes_real.place(np.tile(crowd[1].mean(axis=0), (len(upper), 1)), upper)
floor = silhouettes_real.coverage(guess, upper).mean()
if DATA == "generated":
    assert overlap.mean() > floor
viz.say(
    f"The mean overlap is {overlap.mean():.2f}. Always answering with the mean pose scores "
    f"{floor:.2f}, since most of a mask is trunk."
)

# %% [markdown]
# ## Three dimensions
#
# The paper's last idea is to let $\mathbf y$ be the 3D pose, and tell the network the camera's
# angle $\phi$ as well. The GPLVM then learns poses alone, whatever the view, and the search has one
# more unknown:
#
# $$
# \min_{\mathbf z, \mathbf y, \phi}\; L(\mathbf z, \mathbf y)
#     + w_1 \|g(\mathbf y, \phi) - \mathbf x\|^2.
# $$
#
# `n_camera=1` says that the last column of the targets is such an angle. It gets a normal prior
# with the training angles' mean and spread.
#
# **Try it.** Turn your *viewpoint* to see the depth that was inferred from a flat shadow. Then move
# the *camera*. The pose holds up better than the angle does.

# %%
deep = LatentPoseRegressor(n_camera=1)
deep.fit(alt_moments(train.frames), pose_and_view(train), train.groups)


def filmed(name, view):
    return studio.silhouettes(studio.signal(name, 20, 15, random_state=77), TEST_BODIES[0], view)


def draw_depth(axes, name, view, azimuth):
    shot = filmed(name, view)[[8]]
    answer = deep.predict(alt_moments(shot.frames))[0]
    title = f"camera at {view}°, estimated at {np.degrees(answer[-1]):.0f}°"
    latent.draw_mask(axes[0], shot.frames[0], title, zoom=1.15)
    look = {"parents": studio.UPPER_PARENTS, "azimuth": azimuth, "up": "-y", "reach": 1.7}
    for label, row in (("truth", pose_and_view(shot)[0]), ("eq. 5", answer)):
        points = row[:-1].reshape(12, 3)
        viz.draw_skeleton_3d(axes[1], points, color=viz.color(label), label=label, **look)
    axes[1].legend(loc="upper right")


fig, axes = viz.figure(1, 2, width=7, height=3.4)
viz.explore(
    draw_depth,
    axes,
    alt="A silhouette, and the true and estimated 3D poses seen from another side.",
    name=viz.choice("signal", list(studio.SIGNALS), "turn left"),
    view=viz.slider("camera (degrees)", -40, 40, 25),
    azimuth=viz.slider("viewpoint (degrees)", -180, 180, 45),
)

# %%
shots = studio.concatenate([filmed(s, v)[::4] for s in studio.SIGNALS for v in (-30, 0, 30)])
wanted = pose_and_view(shots)
answers = {
    "eq. 5": deep.predict(alt_moments(shots.frames)),
    "mean pose": pose_and_view(train).mean(0),
}
depth = pd.DataFrame(index=["3D arm error (neck-to-spine lengths)", "angle error (degrees)"])
for label, answer in answers.items():
    offsets = answer - wanted
    arms = np.linalg.norm(offsets[:, :-1].reshape(-1, 12, 3)[:, 5:11], axis=2)
    depth[label] = arms.mean(), np.degrees(np.abs(offsets[:, -1]).mean())
assert depth["eq. 5"].iloc[0] < depth["mean pose"].iloc[0] / 2
assert depth["eq. 5"].iloc[1] > depth["mean pose"].iloc[1] / 2
depth.T.round(2)

# %% [markdown]
# The depth comes from the map, which knows how arms move. The angle is found poorly.
# Turning a figure mostly makes it narrower, and Alt moments divide the width away.
#
# ## Exercises
#
# ### Exercise 1: predict
#
# What does eq. 6 do with an enormous $w_2$? (a) It gives the mean pose. (b) It stays at the first
# frame's pose. (c) It gives a very smooth path that is on time.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="The term pulls towards the previous pose, not the mean. Where does the track begin?",
    b="Every step costs too much, so the first answer is kept for ever.",
    c="To be smooth and on time it would have to see later frames. Eq. 6 only looks back.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# print(np.ptp(track(1e7)[:, HAND]))
# check_1("b")
# ```
#
# Lag is the price of looking only backwards. Notebook 10 smooths in both directions.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Measure lag. Write a function that takes an estimated path and the true one, both 1D arrays. It
# returns the delay, from 0 to 8 frames, at which their mean squared difference is least.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda estimate, true: 0, lambda estimate, true: np.mean(estimate - true)])
def check_2(lag):
    time = np.arange(60)
    for delay in (0, 2, 7):
        found = lag(np.sin((time - delay) / 5), np.sin(time / 5))
        hint = "Compare estimate[d:] with the first len(true) - d values of true."
        assert found == delay, f"A wave that is {delay} frames late gave {found}. {hint}"
    lags = [lag(track(w2)[:, HAND], truth[:, HAND]) for w2 in (1.0, 100.0)]
    return f"The hand lags by {lags[0]} frames at w₂ = 1, and by {lags[1]} at w₂ = 100."


# %%
def lag(estimate, true):
    return ...


check_2(lag)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def lag(estimate, true):
#     return np.argmin([np.mean((estimate[d:] - true[: len(true) - d]) ** 2) for d in range(9)])
#
#
# check_2(lag)
# ```
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# Eq. 6 assumes that frames follow each other closely. Give a list of at least 20 frame numbers of
# our clip, from 0 to 44, on which eq. 6 with the paper's $w_2 = 30$ has twice the error of eq. 5.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[[0, 20], [20] * 20])
def check_3(order):
    order = list(order)
    assert len(order) >= 20, f"That is {len(order)} frames. Give at least 20; repeats are allowed."
    poses = copy(model).set_params(temporal_weight=30).predict_sequence(X[order])
    ratio = arm_error(poses, truth[order]) / arm_error(alone[order], truth[order])
    assert ratio > 2, f"Eq. 6 has {ratio:.1f} times eq. 5's error. Make the pose jump further."
    return f"Eq. 6 has {ratio:.1f} times eq. 5's error."


# %%
order = ...
check_3(order)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3([truth[:, HAND].argmin(), truth[:, HAND].argmax()] * 10)
# ```
#
# A cut between shots does the same, and so does a much lower frame rate. Pass `groups` to
# `predict_sequence`, and it starts afresh in each clip.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - Eq. 6 adds the cost of moving. A little of it lowers both error and jitter; more brings lag.
# - Fresh starts in every frame let a lost track recover.
# - Background subtraction and a crop turn a fixed camera's video into the masks we need.
# - The same search finds a 3D pose, with the camera's angle as one more unknown.
#
# ## Where it fails
#
# - Eq. 6 expects the pose to stay where it is. It knows nothing of speed, or of later frames.
# - A wrong pose that keeps fitting the moments is held on to, smoothly.
# - Ten moments say very little about the camera's angle.
#
# **Next:** [10. Beyond the papers](10_beyond_the_papers.ipynb) builds one tracker from the best
# parts of both papers.
