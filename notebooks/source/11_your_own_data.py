# %% [markdown]
# # 11. Your own video
#
# **You have an hour of video and the patience to label a hundred frames. Is that enough, and how
# would you know?** Until now the labels came free. Here you make them, train on them, decide
# whether to trust the result, and let the model tell you what to label next.
#
# By the end you will be able to go from video files to joints, angles and speeds. You need only
# [notebook 0](00_start_here.ipynb); [notebook 10](10_beyond_the_papers.ipynb) explains the
# tracker. About 30 minutes.

# %%
import warnings
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from movement.filtering import filter_by_confidence
from movement.io import load_dataset
from movement.kinematics import compute_speed
from movement.plots import plot_centroid_trajectory
from movement.utils.vector import compute_signed_angle_2d

import posegp
from posegp import footage, viz
from posegp.datasets import read_video
from posegp.footage.example import write_example
from posegp.viz.labelling import label_frames

project = Path("my_project")
new = write_example(project)
frames = np.stack(list(read_video(project / "new.mp4")))

fig, axes = viz.figure(1, 4, height=1.9)
for ax, number in zip(axes, (0, 40, 80, 120), strict=True):
    viz.draw_image(ax, frames[number], f"frame {number}")
viz.show(fig, alt="Four frames of a generated signer beside a changing television, with no labels.")

# %% [markdown]
# This generated video stands in for yours. We want its joints, and it has no labels. The cell above
# also wrote a small project into the folder `my_project`:
#
# | File | Holds |
# |---|---|
# | `clips/take_1.mp4` to `take_4.mp4` | other footage from the same fixed camera |
# | `joints.csv` | labels on some frames of those clips |
# | `new.mp4` | the video above |
#
# ## Label
#
# The joints file has one row for each labelled frame. Frames are counted from 0, and $x$ and $y$
# are pixels from the top left corner. A joint that you cannot see gets empty cells, never zeros.

# %%
pd.read_csv(project / "joints.csv").iloc[:4, :6]

# %% [markdown]
# Label frames that differ from each other, since neighbours teach the same thing. `suggest_frames`
# picks such frames, and passes over those that have labels.
#
# **Try it.** The first picture below is already labelled, to show you where the joints go: `r_` is
# the signer's own right, on the left of the picture. Press *Next*, and click the joint that the
# bold line asks for. Each click is saved to the file at once. *Hidden* passes over a joint that you
# cannot see, *Undo* takes a click back, and the key `+` zooms in at the pointer. To correct a
# joint, choose it under the picture and click again. To start afresh, delete the folder
# `my_project` and run the notebook again.

# %%
take, labels = project / "clips/take_1.mp4", project / "joints.csv"
picks = footage.suggest_frames(take, 4, labels)
label_frames(take, labels, new.names, [0, *picks["frame"]])

# %% [markdown]
# ## Train, and decide whether to trust it
#
# A model's error on the frames that it learned from says nothing: it may have memorised them. So
# training hides whole clips in turn and measures the **held-out error**, the mean distance between
# predicted and labelled joints on the hidden clips. Two baselines give that number a meaning:
#
# - the **mean pose** ignores the picture. A model that does no better has learned nothing;
# - **k-NN** averages the labels of the $k$ most similar frames. A model that does no better has
#   only memorised.
#
# The report also gives each joint's **cover**: the share of its hidden labels that fell inside the
# model's 90% intervals. And it names **doubtful labels**, which lie far from a confident answer.
# Look at those frames again: either the label is wrong, or the model is.

# %%
warnings.filterwarnings("ignore", "Doubtful labels")  # the report names them
tracker = footage.train_from_files(project / "clips", labels)
print(footage.training_report(tracker))
errors = tracker.validation_

# %% [markdown]
# ## Save and predict
#
# A saved model is one file of arrays and JSON, so opening one never runs code. Prediction writes a
# row for every frame, with its time in seconds. Beside each coordinate stands its standard
# deviation, in pixels. A joint's *likelihood* is its chance of being in view.

# %%
posegp.save(tracker, project / "model.posegp")
model = posegp.load(project / "model.posegp")

doubts = footage.predict_files(
    model, project / "new.mp4", project / "new.csv", project / "overlay.mp4", n_suggestions=4
)
table = pd.read_csv(project / "new.csv")
table.filter(regex="frame|time|r_wrist").head(3).round(2)

# %% [markdown]
# `my_project/overlay.mp4` now shows the joints on the video, and plays in a browser.
#
# With real footage you would stop here and hope. This video is generated, so we know its true
# joints and can check the report's promise.


# %%
def columns(*endings):
    """The table's columns with these endings, as (frames, joints, endings)."""
    return np.stack([table[[f"{n}_{end}" for n in new.names]] for end in endings], axis=-1)


joints, std = columns("x", "y"), columns("x_std", "y_std")
error = np.linalg.norm(joints - new.joints, axis=2).mean(axis=1)  # one number a frame
uncertainty = np.linalg.norm(std, axis=2).mean(axis=1)

viz.say(
    f"From {len(tracker.rows_)} labelled frames, the report promised an error of "
    f"**{errors['PoseTracker']:.1f} px**. On the new video it is **{error.mean():.1f} px**."
)

# %% [markdown]
# ## What to label next
#
# The error is far from even, and on your own video you cannot see it. You can see the model's
# uncertainty. `predict_files` returned the frames where that peaks, kept apart in time because
# neighbouring frames would teach the same thing.
#
# **Try it.** Play the video, or drag *frame* to a marked peak. Watch the ellipses, two standard
# deviations wide each way: they are largest at the wrists. Can you find a frame where the true
# skeleton, in black, escapes its ellipse?


# %%
def draw_frame(axes, frame):
    viz.draw_image(axes[0], frames[frame], f"frame {frame}")
    viz.draw_skeleton(axes[0], new.joints[frame], new.parents, viz.color("truth"), linewidth=1.2)
    viz.draw_skeleton(axes[0], joints[frame], new.parents, viz.color("tracker"), std=std[frame])
    axes[0].set(xlim=(0, frames.shape[2] - 1), ylim=(frames.shape[1] - 1, 0))
    axes[1].axvline(frame, ymax=0.88, linewidth=1, color=viz.color("data"))


fig, axes = viz.figure(1, 2, height=3)
axes[1].plot(error, color=viz.color("truth"), linewidth=1, label="true error")
axes[1].plot(uncertainty, color=viz.color("tracker"), label="uncertainty")
axes[1].plot(doubts["frame"], doubts["uncertainty"], "o", color=viz.PALETTE[0], label="label next")
axes[1].set(xlabel="frame", ylabel="mean over joints (px)")
axes[1].set_ylim(0, 1.3 * max(error.max(), uncertainty.max()))
axes[1].legend(loc="upper center", ncols=3, fontsize=8, columnspacing=0.8, handlelength=1.2)
viz.explore(
    draw_frame,
    axes,
    alt="The tracked and true skeletons on the most uncertain frame, beside error and uncertainty "
    "over time, which agree only roughly.",
    frame=viz.player("frame", len(frames), int(doubts["frame"][0])),
)

# %%
surest, _, doubted = (part.mean() for part in np.array_split(error[np.argsort(uncertainty)], 3))
viz.say(
    f"The most uncertain third of the frames has a true error of **{doubted:.1f} px**, and the "
    f"surest third **{surest:.1f} px**. Uncertainty is a guide and no more: a frame that the "
    "model is sure of can still be wrong."
)

# %% [markdown]
# ## Angles, speeds and paths
#
# Joints are seldom the end of a study. The library [movement](https://movement.neuroinformatics.dev)
# turns them into measures of behaviour, and it opens DeepLabCut's format. Below, joints that are
# probably out of view are dropped first, so the curves have gaps where they would hold guesses.

# %%
footage.predict_files(model, project / "new.mp4", project / "new_dlc.csv", format="deeplabcut")
poses = load_dataset(project / "new_dlc.csv", "DeepLabCut", fps=new.fps)
position = filter_by_confidence(poses.position, poses.confidence, threshold=0.5)
shoulder, elbow, wrist = (
    position.sel(keypoints=f"r_{name}", drop=True) for name in ("shoulder", "elbow", "wrist")
)
angle = np.degrees(abs(compute_signed_angle_2d(shoulder - elbow, wrist - elbow)))

fig, axes = viz.figure(1, 3, height=2.6)
start = position.sel(time=slice(0, 3))
axes[0].plot(*start.sel(keypoints="r_wrist").squeeze().T, color=viz.color("data"), linewidth=0.7)
plot_centroid_trajectory(start, keypoints="r_wrist", ax=axes[0], s=14, alpha=1, zorder=3)
axes[0].set(title="right wrist's first 3 s", xlabel="x (px)", ylabel="y (px)")
axes[0].invert_yaxis()
axes[1].plot(poses.time, angle.squeeze(), color=viz.color("tracker"))
axes[1].set(title="right elbow's angle", xlabel="time (s)", ylabel="degrees", ylim=(0, 180))
axes[2].plot(poses.time, compute_speed(wrist).squeeze(), color=viz.color("tracker"))
axes[2].set(title="right wrist's speed", xlabel="time (s)", ylabel="pixels a second")
viz.show(fig, alt="The right wrist's path, and the elbow's angle and wrist's speed over time.")

# %% [markdown]
# The angle is the one in the picture, where 180° is a straight arm: an arm that points at the
# camera can show any angle. A speed is a difference between frames, so it magnifies the tracker's
# errors. Before you believe a spike, look at that moment in the overlay.
#
# ## Now with your own files
#
# Paste each step into a cell of its own. As they stand, they run on one of the generated clips, so
# change `video` and the names. First label twenty varied frames:
#
# ```python
# video, mine = "my_project/clips/take_2.mp4", "mine.csv"
# label_frames(video, mine, ["head", "l_wrist", "r_wrist"])
# ```
#
# When the labeller says that all are done, train, and watch the result:
#
# ```python
# from IPython.display import Video, display
#
# own = footage.train_from_files(video, mine)
# print(footage.training_report(own))
# doubts = footage.predict_files(own, video, "predicted.csv", "overlay.mp4")
# display(Video("overlay.mp4", embed=True))
# ```
#
# Then label the frames that it doubts. Its own joints now appear as rings, to *Accept* or to
# correct with a click. Repeat these last two steps until the error is small enough for you.
#
# ```python
# label_frames(video, mine, frames=doubts["frame"], tracker=own)
# ```
#
# A source may also be a folder of images or a whole DeepLabCut project. The steps run in a terminal
# too, where `posegp evaluate` scores a saved model on fresh labels:
#
#     posegp train my_project/clips --joints my_project/joints.csv -o model.posegp
#     posegp predict model.posegp my_project/new.mp4 -o new.csv --overlay overlay.mp4
#
# ## Exercises
#
# ### Exercise 1: predict
#
# A friend labels 200 frames in a row, tests on every fifth of them, trains on the rest, and gets a
# tiny error. What should they expect on tomorrow's footage?
# (a) About the same error. (b) A larger error. (c) A smaller one, once all 200 are used.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="How different is a test frame from the training frames just before and after it?",
    b="Each test frame had near copies in training. Tomorrow's frames will have none.",
    c="More labels help a little, but was the first figure a fair one?",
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
# Neighbouring frames are near copies, so that test measured memory. This is why the report holds
# out whole clips, or long stretches of a lone clip, and why labels are best spread thinly.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# Choose the frames to label yourself. Take the most uncertain frame, rule out every frame within
# `gap` of it, and repeat. Return `count` frame numbers, in the order that you chose them.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda u, count, gap: np.argsort(-u)[:count], lambda u, count, gap: [0]])
def check_2(choose):
    doubt = np.array([8.0, 9, 7, 6, 1, 2, 5, 3, 1, 1, 4])
    got = [int(number) for number in choose(doubt.copy(), 3, 2)]
    assert len(got) == 3 and got[0] == 1, f"You gave {got}. Give 3 frames, the most doubted first."
    assert got == [1, 6, 10], f"You chose {got} from {doubt}. Rule out 2 frames on either side."
    spread, bunched = choose(uncertainty.copy(), 4, 10), np.argsort(-uncertainty)[:4]
    return f"On the new video you would label {np.sort(spread)}, instead of {np.sort(bunched)}."


# %%
def choose(uncertainty, count, gap):
    return ...


check_2(choose)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def choose(uncertainty, count, gap):
#     left, chosen = uncertainty.copy(), []
#     for _ in range(count):
#         chosen.append(left.argmax())
#         left[np.abs(np.arange(len(left)) - chosen[-1]) <= gap] = -np.inf
#     return chosen
#
#
# check_2(choose)
# ```
#
# The most uncertain frames come in runs, and the second of a run teaches little that is new.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# The camera slips on its mount, and the picture tilts. Find an angle of at most 90 degrees that
# more than triples the error. Guess first: will the model notice?


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[1, 200])
def check_3(degrees):
    assert abs(degrees) <= 90, "The camera has only slipped: 90 degrees at most."
    turn = cv2.getRotationMatrix2D((140, 90), float(degrees), 1)
    tilted = [cv2.warpAffine(frame, turn, (240, 180)) for frame in frames[::3]]
    moved, spread = model.predict(tilted, return_std=True)
    misses = moved - cv2.transform(new.joints[::3], turn)
    ratio = np.linalg.norm(misses, axis=2).mean() / error[::3].mean()
    assert ratio > 3, f"The error is only {ratio:.1f} times as large. Tilt it further."
    held, wider = np.mean(np.abs(misses) < 1.645 * spread), spread.mean() / std[::3].mean()
    return (
        f"The error is {ratio:.1f} times as large. The 90% intervals are {wider:.1f} times as "
        f"wide, and hold {held:.0%}."
    )


# %%
check_3(...)  # degrees anticlockwise

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(45)
# ```
#
# Training uses slightly altered copies of each frame, so a nudge does little harm. A large tilt is
# unlike anything labelled. Wider intervals can warn you of that, but they do not bring the joints
# back: if the camera moves, label frames from the new view and train again.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - Labels on some varied frames of a few clips are enough to track a fixed view.
# - The error on held-out clips, read beside the mean pose and k-NN, says whether to trust a model.
# - The model's uncertainty points to the frames that are worth labelling next.
# - In DeepLabCut's format, the joints go on to `movement` for angles, speeds and paths.
#
# ## Where it fails
#
# - The report speaks only for footage like the labelled clips. A new view, room or person needs new
#   labels, and the uncertainty may not warn you enough.
# - It tracks one subject. For crowds, a moving camera, or ordinary human joints with no labels at
#   all, a pretrained pose network is the better tool.
#
# **Next:** [14. Motion](14_motion.ipynb) takes the GPLVM to motion capture. Or go on to your own
# footage.
