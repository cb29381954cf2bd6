# %% [markdown]
# # 0. Start here
#
# **Can a laptop learn to follow someone's arms from a few hundred labelled frames?** Let us find
# out. Choose *Run ▸ Run All Cells* from the menu, or press Shift+Enter on each cell in turn.
#
# The video below is generated, so nothing is downloaded: a signer, beside a television that keeps
# changing. We train on the first part, and track a part that the model has never seen.

# %%
import warnings

import numpy as np

from posegp import PoseTracker, studio, viz

video = studio.sign_scene(n_frames=2400, step=5)
train, test = video[video.groups < 5][::4], video[video.groups == 5]

warnings.filterwarnings("ignore", "Doubtful labels")  # generated labels are exact
tracker = PoseTracker()
tracker.fit(train.frames, train.joints, groups=train.groups)
joints, std = tracker.predict(test.frames, groups=test.groups, return_std=True)

# %% [markdown]
# **Try it.** Press play, or move *frame*. The patch around each joint is the tracker's own doubt:
# watch it swell when a hand is hard to see.


# %%
def draw_frame(axes, frame, truth):
    viz.draw_image(axes[0], test.frames[frame], "What the tracker sees")
    viz.draw_image(axes[1], test.frames[frame], "What it answers")
    if truth:
        viz.draw_skeleton(axes[1], test.joints[frame], test.parents, viz.color("truth"))
    viz.draw_skeleton(axes[1], joints[frame], test.parents, viz.color("tracker"), std=std[frame])


fig, axes = viz.figure(1, 2)
viz.explore(
    draw_frame,
    axes,
    alt="A generated signer beside a television, and the tracked arms drawn over the same frame.",
    frame=viz.player("frame", len(test), 30, fps=test.fps),
    truth=viz.switch("show the true pose"),
)

# %%
error = np.linalg.norm(joints - test.joints, axis=2).mean()
blind = np.linalg.norm(train.joints.mean(axis=0) - test.joints, axis=2).mean()
assert error < blind / 2
viz.say(
    f"After {len(train)} training frames, the average joint is **{error:.1f} pixels** from the "
    f"truth. Ignoring the image and always answering the average pose would give {blind:.1f}."
)

# %% [markdown]
# There is no neural network in there, and nothing was trained beforehand. The tracker is made of
# **Gaussian processes**, models that learn from few examples and say how sure they are. By the end
# of the course you will have written their equations yourself, and you will know where they break.
#
# ## The map
#
# You need NumPy and basic probability: mean, variance and the Gaussian bell. Times are for reading
# and exercises. Each notebook *runs* in about a minute or less.
#
# | Notebook | Asks | Needs | Minutes |
# |---|---|---|---|
# | **Foundations** | | | |
# | [1. Gaussian processes](01_gaussian_processes.ipynb) | How sure can a curve be? | | 40 |
# | **Many small models** | | | |
# | [2. One input, three answers](02_sine_toy.ipynb) | What if several poses fit? | 1 | 35 |
# | [3. Noisy inputs](03_noisy_inputs.ipynb) | What if most features mean nothing? | 2 | 40 |
# | [4. Image features](04_image_features.ipynb) | How does an image become numbers? | 3 | 35 |
# | [5. Sign language](05_sign_language.ipynb) | Does it work on video? | 4 | 35 |
# | [6. Poses in 3D](06_humaneva.ipynb) | Can one camera give depth? | 5 | 30 |
# | **A map of poses** | | | |
# | [7. Latent spaces](07_latent_spaces.ipynb) | Can every pose fit on a flat map? | 1 | 40 |
# | [8. Silhouettes](08_silhouette_inversion.ipynb) | Which pose cast this shadow? | 7 | 40 |
# | [9. Tracking](09_tracking.ipynb) | What does the last frame tell us? | 8 | 30 |
# | [14. Motion](14_motion.ipynb) | Where is the leg that the cameras lost? | 7 | 40 |
# | **Putting it to work** | | | |
# | [10. Beyond the papers](10_beyond_the_papers.ipynb) | What halves the error? | 5, 8 | 45 |
# | [11. Your own video](11_your_own_data.ipynb) | How do I use it? | | 25 |
#
# Notebooks 2 to 6 follow Martin Fergie and Aphrodite Galata, *Local Gaussian Processes for Pose
# Recognition from Noisy Inputs*. Notebooks 7 to 9 follow Tai-Peng Tian, Rui Li and Stan Sclaroff,
# *Articulated Pose Estimation in a Learned Smooth Space of Feasible Solutions*. You do not need the
# papers, but equations keep their numbers so that you can read along.
#
# Short of time? Notebooks 1 to 3 make an afternoon's course on their own. To track your own
# footage, go straight to 11.
#
# ## How the notebooks work
#
# - **Try it** introduces a widget. Until you run its cell, you see a still picture. If a notebook
#   that you saved earlier says "model not found" in its place, run the cells again.
# - An equation is followed by a few lines of NumPy, and by an `assert` that they match the library.
#   A cell that prints nothing has passed.
# - In an exercise, replace `...` with your answer. A check replies, and a solution is folded below.
# - Where a cell sets `DATA = "generated"`, its comment names real data that you can use instead.
#   Change the word and run all cells again.
# - To read any function, put two question marks after its name, as in `viz.draw_skeleton??`.
#
# ## Notation
#
# | Symbol | Meaning |
# |---|---|
# | $\mathbf{x}$, $\mathbf{X}$ | what we see: an image's $D$ features; $N$ such rows |
# | $\mathbf{y}$, $\mathbf{Y}$ | what we want: a pose's $P$ coordinates; $N$ such rows |
# | $\mathbf{x}_*$ | a new input, for which we predict a mean $\mu$ and a variance $\sigma^2$ |
# | $k$, $\mathbf{K}$, $\ell$ | the kernel, its matrix and its length scale (notebook 1) |
# | $T$, $S$, $\pi_i$ | the number of experts, their size and their weights (notebook 2) |
# | $\mathbf{z}$ | a point on the map of poses (notebook 7) |
#
# **Next:** [1. Gaussian processes](01_gaussian_processes.ipynb).
