# %% [markdown]
# # 6. Three dimensions from one camera
#
# **Is that small figure walking towards us or away?** A picture has no depth, so quite different
# poses can look alike. Fergie and Galata's second experiment asks for 3D joints from a single
# frame. This is the kind of problem that a mixture of experts was made for.
#
# By the end you will be able to express a pose in a camera's frame, spot a leak between cameras,
# and read the competing answers in a mixture.
# You need notebooks [2](02_sine_toy.ipynb) and [5](05_sign_language.ipynb). About 30 minutes.

# %%
import numpy as np

from posegp import LocalGPRegressor, studio, viz
from posegp.experiments import humaneva
from posegp.experiments.cache import cached_features
from posegp.experiments.comparison import expert_size
from posegp.experiments.methods import error
from posegp.experiments.report import readable
from posegp.features import HMAX
from posegp.viz.humaneva import draw_poses, error_breakdown

# %% tags=["parameters"]
DATA = "generated"  # or "cmu": real motion, drawn by the studio, after `posegp download cmu`

# %% [markdown]
# The paper uses HumanEva: one person walking, boxing and jogging in front of three cameras. That
# video needs a licence, so ours is generated to the same plan. (If you have a copy, set `DATA` to
# its folder.) The next cell does what `posegp reproduce humaneva` does. Give it up to a minute.

# %%
report = humaneva.run(DATA, n_jobs=2, progress=False)
train, test, outcomes = (report.arrays[name] for name in ("train", "test", "outcomes"))
video = studio.concatenate([train, test])

fig, axes = viz.figure(1, 6, height=1.7)
for ax, row in zip(axes, np.linspace(10, len(train) - 10, 6).astype(int), strict=True):
    viz.draw_image(ax, train.frames[row], train.info["action"][row])
viz.show(fig, alt="Six small frames of one person walking, boxing and jogging, off centre.")
viz.say(video.credit)

# %% [markdown]
# Each frame is cut from a wider view by a box that follows the person only roughly. A SIFT grid
# would need the person in a fixed place, so this experiment uses HMAX.
#
# ## What should the answer be?
#
# Motion capture gives each joint's position $\mathbf p_j$ in the *room*. That is a bad target,
# because a cropped frame shows neither where in the room the person stands nor which camera took
# it. The paper makes two changes. First it moves each joint into the **camera's frame**, whose axes
# point right, down and away from the lens, with the camera's rotation $\mathbf R$ and translation
# $\mathbf t$. Then it subtracts the **root** joint $\mathbf p_0$, the pelvis:
#
# $$
# \mathbf y_j = (\mathbf R \mathbf p_j + \mathbf t) - (\mathbf R \mathbf p_0 + \mathbf t)
# = \mathbf R (\mathbf p_j - \mathbf p_0).
# $$
#
# The translation cancels. What is left is the pose as that camera sees it.

# %%
camera = studio.Camera.facing(azimuth=95, elevation=10)
in_room = studio.walking(n_frames=1).positions[0]  # (joints, 3), in metres

pose = (in_room - in_room[0]) @ camera.rotation.T

seen = camera.view(in_room)
assert np.allclose(pose, seen - seen[0])

# %% [markdown]
# So one moment gives three training examples, with three different answers. A **take** is a few
# seconds of one action, filmed by all three cameras.
#
# **Try it.** Step through a take. Each skeleton faces the same way as the picture above it, which
# is what lets one model serve every camera.

# %%
take = video[video.info["take"] == 0]
views = [take[take.info["camera"] == name] for name in np.unique(take.info["camera"])]


def draw_views(axes, moment):
    for (above, below), view in zip(axes.T, views, strict=True):
        viz.draw_image(above, view.frames[moment], f"camera {view.info['camera'][0][-1]}")
        draw_poses(below, view, {"truth": view.joints[moment]})


fig, axes = viz.figure(2, 3, width=6.5, height=4.4)
viz.explore(
    draw_views,
    axes,
    alt="One moment through three cameras, each above its pose in that camera's frame.",
    moment=viz.player("moment", min(map(len, views)), 5, fps=6),
)

# %% [markdown]
# ## Table 3, and a leak
#
# The paper cuts each camera's video into chunks, trains on 19 and tests on 5. But a chunk held out
# of one camera is usually still in training through the other two. The model has then seen that
# very movement, from another side. So we add a stricter split, **unseen moments**, which holds
# whole takes out of all the cameras.
#
# The table gives the mean joint error in millimetres. The rows are those of notebook 5. The
# published column comes from the real HumanEva video, so only its order compares with ours.

# %%
table = report.table("Table 3")
readable(table)

# %%
paper = table["HMAX, paper's split"]
ratio = table.loc["logistic gate"] / table.loc["Urtasun and Darrell"]
viz.say(
    f"The gate's error is **{ratio.iloc[0]:.2f}** times Urtasun and Darrell's on the paper's split "
    f"and **{ratio.iloc[1]:.2f}** times on unseen moments. The paper reports "
    f"{ratio['published']:.2f}."
)
assert paper["logistic gate"] < 0.7 * paper["mean pose"]
assert ratio.iloc[0] < 1.05  # the paper's claim: the gate is no worse

# %% [markdown]
# It is tempting to read the leak off the two columns. Do not: they test different frames, and some
# takes are much harder than others. A fair measurement keeps the test frames and the amount of
# training data fixed, and changes only whether the other cameras' views of that take are in it.

# %%
unseen, seen = report.table("The leak")["ridge"]
leaked = np.isin(test.info["take"], train.info["take"]).mean()
viz.say(
    f"In the paper's split, {leaked:.0%} of our test frames show a moment that is in training too. "
    f"Ridge regression misses by **{seen:.0f} mm** with those views and by **{unseen:.0f} mm** "
    f"without them. The leak is worth little here, because another camera's view has a different "
    f"picture *and* a different answer. With cameras close together it would be worth far more."
)
if DATA == "generated":
    assert abs(seen / unseen - 1) < 0.1

# %% [markdown]
# An average hides where the error is. Joints far from the pelvis move most, so they are missed by
# most.

# %%
methods = ["mean pose", "Urtasun and Darrell", "logistic gate", "PoseTracker"]
viz.show(error_breakdown(test, {method: outcomes[method].joints for method in methods}))

# %% [markdown]
# ## Walk round the prediction
#
# **Try it.** At 0° you stand where the camera does. Turn to 90° to see the depth, which the picture
# never showed. Try other frames, and other methods.


# %%
def draw_turned(axes, row, turn, method):
    predicted = outcomes[method].joints[row]
    viz.draw_image(axes[0], test.frames[row], test.info["action"][row])
    draw_poses(axes[1], test, {"truth": test.joints[row], method: predicted}, azimuth=turn)
    axes[1].set_title(f"error {error(predicted[None], test.joints[[row]]):.0f} mm")
    axes[1].legend(loc="lower center", ncols=2, bbox_to_anchor=(0.5, -0.08))


fig, axes = viz.figure(1, 2, height=3.4)
viz.explore(
    draw_turned,
    axes,
    alt="A test frame beside its true and predicted 3D skeletons, seen from one side.",
    row=viz.slider("test frame", 0, len(test) - 1, 10),
    turn=viz.slider("turn (degrees)", -90, 180, 40, step=5),
    method=viz.choice("method", methods, "logistic gate"),
)

# %% [markdown]
# ## One picture, two answers
#
# The table scores the mixture's mean. But the mixture holds more than that: a pose $\mu_i$ from
# each expert, with a weight $\pi_i$. Call a frame **ambiguous** when the experts with weight
# disagree, so that this spread between them is large:
#
# $$
# \sum_{i=1}^T \pi_i \lVert \mu_i - \hat{\mathbf y} \rVert^2,
# \qquad \text{where } \hat{\mathbf y} = \sum_{i=1}^T \pi_i \mu_i.
# $$

# %%
X, X_new = cached_features(HMAX(), train.frames, test.frames)
Y = train.joints.reshape(len(train), -1)
model = LocalGPRegressor(expert_size=expert_size(len(X))).fit(X, Y, groups=train.groups)
mixture = model.predict_distribution(X_new)
weights, means = mixture.weights, mixture.means

mean = (weights[:, :, None] * means).sum(axis=1)
ambiguity = (weights * ((means - mean[:, None]) ** 2).sum(axis=2)).sum(axis=1)

# The mixture's whole variance is this spread between experts, plus the experts' own.
own = (weights * mixture.variances.sum(axis=2)).sum(axis=1)
assert np.allclose(ambiguity + own, (mixture.std**2).sum(axis=1))

# %% [markdown]
# **Try it.** The frames are sorted, with the most ambiguous first, and a large dot marks each
# skeleton's left wrist. We start where two experts disagree on which way the person faces, and so
# put that wrist on opposite sides. Go to rank 1 and turn the skeletons to see what the mean does to
# the shoulders. At the slider's far end, one expert has nearly all the weight.

# %%
ranked = np.argsort(-ambiguity)
likeliest = np.argsort(-weights, axis=1)[:, :2]


def draw_modes(axes, rank, turn):
    row = ranked[rank - 1]
    viz.draw_image(axes[0], test.frames[row])
    draw_poses(axes[1], test, {"truth": test.joints[row]}, turn, mark="l_wrist")
    axes[1].set_title("truth")
    answers = {f"expert {i + 1}: {weights[row, i]:.0%}": means[row, i] for i in likeliest[row]}
    for ax, (title, answer) in zip(axes[2:], (answers | {"mean": mean[row]}).items(), strict=True):
        draw_poses(ax, test, {"logistic gate": answer.reshape(-1, 3)}, turn, mark="l_wrist")
        ax.set_title(f"{title}\nerror {error(answer, test.joints[[row]]):.0f} mm")


# Start on the frame whose two likeliest experts most strongly face opposite ways.
left, right = test.names.index("l_shoulder"), test.names.index("r_shoulder")
facing = weights * (means[..., 3 * left] - means[..., 3 * right])
start = np.take_along_axis(facing, likeliest, axis=1).prod(axis=1)[ranked].argmin()

fig, axes = viz.figure(1, 5, height=2.4)
viz.explore(
    draw_modes,
    axes,
    alt="Two experts give poses that face different ways for one frame. Their mean lies between.",
    rank=viz.slider("rank by ambiguity", 1, len(test), int(start) + 1),
    turn=viz.slider("turn (degrees)", -90, 180, 0, step=5),
)


# %%
def shoulder_width(poses):
    joints = poses.reshape(len(poses), -1, 3)
    return np.linalg.norm(joints[:, left] - joints[:, right], axis=1).mean()


hard, easy = ranked[: len(test) // 5], ranked[-len(test) // 5 :]
chosen = means[np.arange(len(test)), weights.argmax(axis=1)]
viz.say(
    f"The error is **{error(mean[hard], test.joints[hard]):.0f} mm** on the most ambiguous fifth "
    f"of frames and **{error(mean[easy], test.joints[easy]):.0f} mm** on the least, so the model "
    f"knows when it does not know. On the ambiguous frames the true shoulders are "
    f"{shoulder_width(test.joints[hard]):.0f} mm apart. The likeliest expert makes that "
    f"{shoulder_width(chosen[hard]):.0f} mm, and the mean only **{shoulder_width(mean[hard]):.0f} "
    f"mm**. As on the sine toy, the average of two good answers is one that never occurs."
)
assert error(mean[hard], test.joints[hard]) > 1.2 * error(mean[easy], test.joints[easy])
assert shoulder_width(mean[hard]) < 0.8 * shoulder_width(chosen[hard])

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: predict
#
# The person takes two steps to the left and strikes exactly the same pose, facing the same way.
# What happens to the target $\mathbf y$? (a) Every joint moves by two steps. (b) It turns a little.
# (c) Nothing.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "c",
    a="The pelvis moved by two steps as well. What is subtracted from each joint?",
    b="The picture does change a little. But R belongs to the camera, which has not moved.",
    c="The step is added to every joint and to the root, so it cancels.",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_1("c")
# ```
#
# The camera now sees the person from a slightly different angle, so the features change while the
# target does not. To the model, that is one more kind of noise.
#
# </details>
#
# ### Exercise 2: try
#
# Is depth really the hard part? From predicted and true joints, both (frames, joints, 3), return
# the mean absolute error along each of the camera's three axes.


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda a, b: np.abs(a - b).mean(), lambda a, b: (a - b).mean(axis=(0, 1))])
def check_2(by_axis):
    predicted = outcomes["logistic gate"].joints
    found = np.asarray(by_axis(predicted, test.joints))
    assert found.shape == (3,), f"Got shape {found.shape}. Average over frames and joints only."
    wanted = np.abs(predicted - test.joints).mean(axis=(0, 1))
    assert np.allclose(found, wanted), "Take absolute values first, or the errors cancel."
    return "Across: {:.0f} mm. Down: {:.0f} mm. In depth: {:.0f} mm.".format(*found)


# %%
def by_axis(predicted, truth):
    return ...


check_2(by_axis)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_2(lambda predicted, truth: np.abs(predicted - truth).mean(axis=(0, 1)))
# ```
#
# Heights are easy, since people stay upright. The error across is not far from that in depth,
# although the picture shows it: mistaking front for back puts the left arm on the wrong side.
#
# </details>
#
# ### Exercise 3: break it
#
# Make an impostor. Change a pose (joints, 3) so that a distant camera sees every joint in the same
# place, and every bone keeps its length, yet the mean joint error is over 100 mm.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(
    wrong=[lambda p: p, lambda p: -p, lambda p: p * [1, 1, 3], lambda p: p + np.eye(3)[2]]
)
def check_3(impostor):
    real = test.joints
    fake = np.array([impostor(pose.copy()) for pose in real])
    assert fake.shape == real.shape, "Return an array of the pose's own shape."
    assert np.allclose(fake[..., :2], real[..., :2]), "The camera would see that. Change only z."
    assert np.allclose(fake[:, 0], 0), "The pelvis must stay at the origin."
    lengths = [np.linalg.norm(p - p[:, test.parents], axis=2)[:, 1:] for p in (fake, real)]
    assert np.allclose(*lengths), "Some bones changed length. Which change of z keeps its square?"
    assert error(fake, real) > 100, f"The error is only {error(fake, real):.0f} mm."
    return f"The same stick figure in the picture, and {error(fake, real):.0f} mm of error."


# %%
def impostor(pose):
    return ...


check_3(impostor)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(lambda pose: pose * [1, 1, -1])
# ```
#
# A mirror in depth changes neither the picture of the joints nor any length. Only small clues tell
# the two apart: the face, which limb hides which, and the frames before and after.
#
# </details>
#
# ## What you learned
#
# - Joints in the camera's frame, minus the root, are a target that the picture can explain.
# - With several cameras, hold a moment out of all of them. Measure a leak on fixed test frames.
# - On an ambiguous frame the experts offer rival poses, and their spread warns of a large error.
#
# ## Where it fails
#
# - The mean of rival poses is not a pose: its bones shrink. Mean joint error does not notice.
# - One frame at a time cannot use the obvious clue, that people do not turn round in an instant.
# - We never find where the person is in the room, and we were given the box around them.
#
# **Next:** [7. Latent spaces](07_latent_spaces.ipynb) learns which poses are possible, so that an
# answer can be kept among them.
