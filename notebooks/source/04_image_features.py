# %% [markdown]
# # 4. What a computer sees in a frame
#
# **Which numbers should stand for a picture?** So far the input $\mathbf x$ was a handful of
# numbers that we made up. Now it is a frame of video: someone signing beside a television
# programme. A GP gives similar answers to inputs that are close together, so we need numbers that
# are close when the *poses* are alike, whatever the light or the programme is doing.
#
# By the end you will be able to compute the two kinds of features that Fergie and Galata use, SIFT
# and HMAX, say what each one ignores, and explain why neither ignores the television.
# You need [notebook 3](03_noisy_inputs.ipynb). About 35 minutes.

# %%
from functools import cache

import numpy as np

from posegp import viz
from posegp.experiments import sign_language
from posegp.experiments.methods import error, nearest_rows
from posegp.features import HMAX, SiftGrid
from posegp.features.hmax import ANGLES, DARK, FILTER_SIZES, gabor
from posegp.features.sift import orientation_maps
from posegp.viz import image_features as pictures
from posegp.viz.sign_language import draw_frame, draw_neighbours, panels

# %% tags=["parameters"]
DATA = "generated"  # or "asl": real clips, after `posegp download asl backgrounds`

# %%
case = sign_language.load(DATA)[-1]
train, test = (case.recording[rows] for rows in case.splits[0])
frame = train.frames[60]

fig, axes = panels(train, 1, 4)
for ax, row in zip(axes, (60, 180, 400, 620), strict=True):
    draw_frame(ax, train, row)
viz.show(fig, alt="Four frames of a signer with seven joints marked, each with another programme.")
viz.say(
    f"{train.credit} Each frame is {frame.size:,} numbers. "
    "Its pose, in black, is 14 numbers: x and y for each of seven joints."
)

# %% [markdown]
# ## Pixels make a poor yardstick
#
# The simplest **features**, the numbers that a model is given, are the pixels themselves. Let us
# dim one frame a little and nudge it sideways. Neither change matters much to the pose. We compare
# how far the features move with how far apart two unrelated frames usually are.


# %%
def disturb(image, shift, light):
    moved = np.pad(image, ((0, 0), (shift, 0), (0, 0)), mode="edge")[:, : image.shape[1]]
    return (light * moved).astype(np.uint8)


def pixels(frames):
    return frames.reshape(len(frames), -1) / 255


@cache
def typical_distance(describe):
    features = describe(train.frames[::25])
    return np.linalg.norm(features[1:] - features[:-1], axis=1).mean()


def movement(describe, shift, light):
    before, after = describe(np.stack([frame, disturb(frame, shift, light)]))
    return np.linalg.norm(after - before) / typical_distance(describe)


fig, axes = panels(train, 1, 3)
viz.draw_image(axes[0], frame, "a frame")
viz.draw_image(axes[1], disturb(frame, 2, 0.6), "dimmed, and moved by 2 px")
viz.draw_image(axes[2], train.frames[180], "another pose, another programme")
viz.show(fig, alt="A frame, a dimmer copy with the same pose, and an unrelated frame.")
viz.say(f"The copy is **{movement(pixels, 2, 0.6):.0%}** as far off as an unrelated frame.")

# %% [markdown]
# ## SIFT: count the directions of edges
#
# Light changes how bright an arm is, but not which way its edges run. The **gradient** at a pixel
# is the arrow $(g_\text{right}, g_\text{up})$ that points from dark to light. It has a strength and
# a direction:
#
# $$
# \text{strength} = \sqrt{g_\text{right}^2 + g_\text{up}^2}, \qquad
# \text{direction} = \operatorname{atan2}(g_\text{up}, g_\text{right}).
# $$
#
# **SIFT** (the scale-invariant feature transform) keeps eight directions, 45° apart. Each pixel
# votes with its strength, and splits its vote between the two directions nearest to its own.

# %%
grey = frame.mean(axis=2, dtype=np.float32) / 255
right, up = grey[1:-1, 2:] - grey[1:-1, :-2], grey[:-2, 1:-1] - grey[2:, 1:-1]
strength, direction = np.hypot(right, up), np.degrees(np.arctan2(up, right))

apart = np.abs((direction - 45 * np.arange(8)[:, None, None] + 180) % 360 - 180)
votes = strength * np.maximum(1 - apart / 45, 0)  # one map for each of the eight directions

assert np.allclose(votes, orientation_maps(grey, blur=0)[:, 1:-1, 1:-1], atol=0.01)

# %%
fig, axes = panels(train, 1, 4)
for ax, k in zip(axes, range(4), strict=True):
    pictures.draw_map(ax, votes[k], f"brighter towards {'→↗↑↖'[k]}", top=0.25)
viz.show(fig, alt="Votes for four of the eight directions. Each map lights up one slant of edge.")

# %% [markdown]
# Next SIFT cuts a small window into 4 × 4 cells and adds up the votes in each. An edge can now move
# within its cell and change little. The 4 × 4 × 8 = 128 sums are one **descriptor**. Scaling it to
# length one removes the brightness. A **SIFT grid** takes a descriptor at fixed places all over the
# frame and joins them into one long vector.
#
# **Try it.** Drag the yellow window in the left panel. Each star on the right is one cell, and its
# rays point *across* the edges, from dark to light. Compare an arm, the plain backdrop and the
# television.

# %%
sift = SiftGrid().fit(train.frames)


def draw_sift(axes, place):
    chosen = np.linalg.norm(sift.centres_ - place, axis=1).argmin()
    pictures.draw_grid(axes, sift, frame, chosen)


fig, axes = viz.figure(1, 3, height=2.7, width_ratios=[frame.shape[1] / frame.shape[0], 1, 1])
viz.explore(
    draw_sift,
    axes,
    alt="The grid of descriptors, one window on an elbow, and its sixteen stars of directions.",
    place=viz.pointer(axes[0], train.joints[60, 5]),
)

# %% [markdown]
# ## HMAX: match, pool, match, pool
#
# A SIFT grid is tied to places: if the signer steps aside, every number changes. **HMAX**, a model
# of the visual cortex by Serre, Wolf and Poggio, asks instead *whether* a shape is in the frame. It
# has four layers. The two S layers match patterns. The two C layers **pool**: they keep only the
# strongest match in a region.
#
# **S1** matches each window $\mathbf u$ of the image with a **Gabor filter** $\mathbf f$, a small
# patch of stripes. There are 4 angles and 16 sizes. Dividing by the window's length, the square
# root of its sum of squares, removes the brightness:
#
# $$
# \text{S1} = \frac{|\mathbf f \cdot \mathbf u|}{\lVert \mathbf u \rVert}.
# $$
#
# **C1** takes the maximum over two neighbouring sizes, called a **band**, and over a square of
# places. Here is one value of each, by hand.

# %%
hmax = HMAX().fit(train.frames)
layers = hmax.layers(frame)

window = layers.image[37:44, 47:54]  # 7 x 7 pixels around row 40, column 50
length = np.sqrt((window**2 + DARK**2).sum())  # DARK keeps a black window from dividing by zero
s1 = abs((gabor(size=7, angle=0) * window).sum()) / length
c1 = layers.s1[:2, 0, :8, :8].max()  # the two smallest sizes, angle 0, the top-left 8 x 8 pixels

assert np.isclose(s1, layers.s1[0, 0, 40, 50], atol=1e-5)
assert np.isclose(c1, layers.c1[0][0, 0, 0])

# %% [markdown]
# **Try it.** Turn the filter and watch which parts of the signer light up in S1. Then raise the
# band: fine edges give way to whole limbs, and C1 keeps less and less of where they were.


# %%
def draw_first_layers(axes, band, angle):
    size = FILTER_SIZES[2 * band - 2]
    viz.draw_image(axes[0], layers.image, "the frame, in grey")
    stripes = np.pad(gabor(size, ANGLES[angle]), (37 - size) // 2)
    axes[1].imshow(stripes, cmap="RdBu_r", vmin=-stripes.max(), vmax=stripes.max())
    axes[1].set(title=f"filter, {size} px", xticks=[], yticks=[], frame_on=False)
    pictures.draw_map(axes[2], layers.s1[2 * band - 2, angle], "S1: match", top=0.12)
    pictures.draw_map(axes[3], layers.c1[band - 1][..., angle], "C1: pool", top=0.16)


fig, axes = viz.figure(1, 4, height=2.0, width_ratios=[2, 1, 2, 2])
viz.explore(
    draw_first_layers,
    axes,
    alt="An upright Gabor filter picks out upright edges in S1, and C1 is a coarse copy of S1.",
    band=viz.slider("band", 1, 8, 2),
    angle=viz.choice("angle", {f"{degrees}°": k for k, degrees in enumerate(ANGLES)}),
)

# %% [markdown]
# **S2** matches again, now with larger shapes. Nobody designs them: each is a **patch**
# $\mathbf v$ cut at random from the C1 maps of a *training* frame. Its match with a window
# $\mathbf u$ of C1 is the squared exponential that you know from the GP's kernel:
#
# $$
# \text{S2} = \exp\left(-\beta \operatorname{mean}\left[(\mathbf u - \mathbf v)^2\right]\right).
# $$
#
# The library sets the sharpness $\beta$ from the spread of the patches' values. **C2** is each
# patch's best match over all places and all bands. That leaves one feature for each patch.

# %%
patch = hmax.patches_[0][0]  # 4 x 4 cells, 4 angles
best = max(
    np.exp(-hmax.sharpness_ * np.mean((c[i : i + 4, j : j + 4] - patch) ** 2))
    for c in layers.c1
    for i in range(c.shape[0] - 3)
    for j in range(c.shape[1] - 3)
)
assert np.isclose(best, hmax.transform(frame[None])[0, 0], atol=1e-4)

# %% [markdown]
# **Try it.** Go through the patches, which grow as the number rises. A patch is bright where its
# training frame had a strong edge, and the yellow square is where it fits this frame best.
# Count how often it lands on the television: a random patch knows nothing of what
# we care about.

# %%
elbow = train.joints[60, 5] * layers.image.shape[0] / frame.shape[0]
boxes = np.array([pictures.best_match(hmax, layers, k)[1:] for k in range(128, 256)])
on_arm = 128 + np.linalg.norm(boxes[:, :2] + boxes[:, 2:] / 2 - elbow, axis=1).argmin()

fig, axes = viz.figure(1, 3, height=2.5, width_ratios=[3, 4, 4])
viz.explore(
    lambda axes, patch: pictures.draw_match(axes, hmax, layers, patch),
    axes,
    alt="A stored patch, its match at every place, and the place in the frame where it fits best.",
    patch=viz.slider("patch", 0, len(layers.c2) - 1, int(on_arm)),
)

# %% [markdown]
# ## What each one ignores
#
# **Try it.** We can now repeat the first test. Dim the light with no shift: only the pixels move
# much. Then slide the frame sideways. Which features hold out longest?

# %%
kinds = {"pixels": pixels, "SIFT grid": sift.transform, "HMAX": hmax.transform}


def draw_movement(axes, shift, light):
    viz.draw_image(axes[0], disturb(frame, shift, light))
    moved = [100 * movement(describe, shift, light) for describe in kinds.values()]
    axes[1].bar_label(axes[1].barh(list(kinds), moved, color=viz.color("data")), fmt=" %.0f%%")


fig, axes = viz.figure(1, 2, height=2.4, width_ratios=[2, 3])
axes[1].set(xlim=(0, 200), xlabel="distance moved (% of that between unrelated frames)")
viz.explore(
    draw_movement,
    axes,
    alt="After dimming and a small shift, pixels have moved furthest and HMAX least.",
    shift=viz.slider("shift (px)", 0, 16, 2),
    light=viz.slider("light", 0.4, 1.0, 0.6),
)
# Dimming moves SIFT far less than it moves the pixels. A long shift moves HMAX less than SIFT.
assert movement(sift.transform, 0, 0.6) < 0.3 * movement(pixels, 0, 0.6)
assert movement(hmax.transform, 12, 1.0) < movement(sift.transform, 12, 1.0)

# %% [markdown]
# ## Neighbours in the picture are not neighbours in pose
#
# Both kinds of features describe the television as faithfully as the signer. This is the paper's
# Fig. 1: a test frame, and the training frames nearest to it by SIFT.
#
# **Try it.** Move through the test frames and compare the black skeletons. Then leave out the
# descriptors that see little but television, and watch the neighbours change.

# %%
X, X_new = sift.transform(train.frames), sift.transform(test.frames)
across = sift.centres_[:, 0] / frame.shape[1]
television = np.repeat(across < 0.4 if DATA == "generated" else across > 0.5, 128)
nearest = {
    False: nearest_rows(X, X_new, 5),
    True: nearest_rows(X[:, ~television], X_new[:, ~television], 5),
}
gaps = np.linalg.norm(train.joints[nearest[False]] - test.joints[:, None], axis=3).mean(axis=(1, 2))

fig, axes = panels(test, 2, 3)
viz.explore(
    lambda axes, row, blind: draw_neighbours(axes, test, row, train, nearest[blind][row]),
    axes,
    alt="A test frame and its five nearest training frames: the same programme, but other poses.",
    row=viz.slider("test frame", 0, len(test) - 1, int(np.argsort(gaps)[-len(test) // 20])),
    blind=viz.switch("leave out the television"),
)

# %%
share = X[:, television].var(axis=0).sum() / X.var(axis=0).sum()
seeing, blind = (error(train.joints[nearest[k][:, 0]], test.joints) for k in (False, True))
guess = error(np.broadcast_to(train.joints.mean(axis=0), test.joints.shape), test.joints)
viz.say(
    f"The widget starts on a bad case, one frame in twenty, so here are the averages. The "
    f"television's descriptors are {television.mean():.0%} of the features and make "
    f"**{share:.0%}** of the squared distance between frames. Copying the nearest frame's pose "
    f"misses each joint by **{seeing:.1f} px**, or by **{blind:.1f} px** without them. Always "
    f"giving the average pose misses by {guess:.1f} px."
)
# The television has more than its share of the distance, and the neighbours are better without it.
assert share > television.mean()
assert blind < 0.9 * seeing

# %% [markdown]
# These are the noise dimensions of notebook 3, in a picture. Here we removed them by hand, because
# we knew where the television was. A method should find that out for itself.
#
# ## Exercises
#
# ### Exercise 1: predict
#
# A signer raises one hand on the left of the frame. Later the same shape appears on the right.
# Which features can tell the two frames apart more easily? (a) The SIFT grid. (b) HMAX's smallest
# patches. (c) Both equally.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "a",
    a="Each descriptor belongs to one place, so other numbers change.",
    b="C2 keeps each patch's best match. Does it keep where the match was?",
    c="Slide the shift control above to its end, and compare the bars.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_1("a")
# ```
#
# Ignoring position helps when the person may be anywhere, and hurts when position is the answer.
# HMAX knows where a hand is only through patches large enough to hold some of the body as well.
#
# </details>
#
# ### Exercise 2: try
#
# Write C1's pooling for one map: the maximum of each 8 × 8 square, with a square starting at every
# fourth row and column. `np.lib.stride_tricks.sliding_window_view` helps, and so do two loops.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
def _squares(values):
    return np.lib.stride_tricks.sliding_window_view(values, (8, 8))


@viz.exercise(wrong=[lambda v: v[::4, ::4], lambda v: _squares(v)[::4, ::4].mean(axis=(2, 3))])
def check_2(pool):
    found, wanted = np.asarray(pool(layers.s1[:2, 0].max(axis=0))), layers.c1[0][..., 0]
    assert found.shape == wanted.shape, (
        f"Got shape {found.shape}, not {wanted.shape}. Step by 4, and keep only whole squares."
    )
    assert np.allclose(found, wanted), "The shape is right. Take each square's maximum."
    return "That is the library's first C1 band."


# %%
def pool(values):
    return ...


check_2(pool)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def pool(values):
#     squares = np.lib.stride_tricks.sliding_window_view(values, (8, 8))
#     return squares[::4, ::4].max(axis=(2, 3))
#
#
# check_2(pool)
# ```
#
# A mean would blur a thin edge away. The maximum keeps it at full strength wherever it lies.
#
# </details>
#
# ### Exercise 3: break it
#
# SIFT shrugs off dim light. Find a change of *brightness alone* that moves it as far as an
# unrelated frame would. Write a function from grey levels (0 to 255) to grey levels that loses
# nothing: no two levels may become the same.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[lambda levels: levels // 2, lambda levels: levels])
def check_3(change):
    table = np.asarray(change(np.arange(256))).astype(np.uint8)
    assert len(np.unique(table)) == 256, "Some levels became the same, so detail was lost."
    before, after = sift.transform(np.stack([frame, table[frame]]))
    moved = np.linalg.norm(after - before) / typical_distance(sift.transform)
    assert moved > 0.9, f"SIFT moved only {moved:.0%}. What would turn every gradient round?"
    return f"SIFT moved {moved:.0%} of the usual distance, and every edge is still in place."


# %%
def change(levels):
    return ...


check_3(change)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(lambda levels: 255 - levels)
# ```
#
# In a negative, every gradient points the other way. This happens in earnest when the programme
# behind an arm cuts from dark to bright. S1 takes an absolute value, so it keeps those edges.
#
# </details>
#
# ## What you learned
#
# - Features decide which frames count as close. Pixels react to everything.
# - A SIFT grid counts edge directions at fixed places. It ignores brightness and tiny shifts.
# - HMAX keeps the best match of each stored patch. It also ignores much of where things are.
# - The nearest frames by either are partly chosen by the background.
#
# ## Where it fails
#
# - Neither knows what a person is. Both drop colour, and both see a person on the television.
# - HMAX's patches are learned. Cut them from test frames, and the test is no longer fair.
#
# **Next:** [5. Sign language](05_sign_language.ipynb) asks whether the gate can learn to look away
# from the television.
