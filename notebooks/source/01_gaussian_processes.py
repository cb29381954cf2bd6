# %% [markdown]
# # 1. Gaussian processes
#
# **Where was the hand while nobody was looking, and how sure can we be?** Someone is waving. We
# measure the height of their hand now and then, a little inaccurately, and for three seconds a
# passer-by blocks the view.
#
# By the end you will be able to fill such a gap with a curve *and* honest error bars, in about ten
# lines of NumPy. You need NumPy, and to know what a mean, a variance and a Gaussian are. About 40
# minutes. Equations carry their numbers from Fergie and Galata's paper.

# %%
import numpy as np

from posegp import GPRegressor, viz
from posegp.gp import Kernel
from posegp.viz.curves import draw_band, draw_points, draw_score_map

AXES = {"xlabel": "time x (s)", "ylabel": "hand height y (m)", "xlim": (0, 10), "ylim": (-1.2, 1.2)}


# %%
def true_height(x):
    """The generated wave, in metres above the shoulder. No method gets to see this."""
    return 0.4 * np.sin(1.3 * x) + 0.2 * np.sin(2.9 * x + 1)


x = np.array([2, 6, 8, 13, 15, 20, 23, 27, 29, 34, 37, 40, 70, 73, 77, 79, 84, 87, 92, 96]) / 10
y = true_height(x) + np.random.default_rng(3).normal(0, 0.05, len(x))
x_new = np.linspace(0, 10, 160)

fig, ax = viz.figure()
ax.axvspan(4.1, 6.9, color="0.93", label="view blocked")
ax.plot(x, y, "--", color=viz.PALETTE[2], label="join the dots")
ax.plot(
    x_new, np.polynomial.Polynomial.fit(x, y, 12)(x_new), color=viz.PALETTE[3], label="polynomial"
)
draw_points(ax, x, y, label="measurements")
ax.set(**AXES)
ax.legend(loc="upper left", ncols=2)
viz.show(fig, "Twenty heights with a gap. Straight lines and a polynomial disagree in the gap.")

# %% [markdown]
# Both guesses fit the dots. They disagree in the gap, and neither admits to any doubt. We would
# rather consider *every* plausible curve, keep those that agree with the dots, and see how much
# the survivors differ. That sounds impossible. With Gaussians it is a few lines of algebra.
#
# ## Two moments
#
# Start with only two heights: one that we measure, and one a little later that we want. Before
# measuring, suppose that each is Gaussian with mean 0 and standard deviation $\sigma$. A hand does
# not jump, so the two tend to be alike. Their **correlation** $\rho$ says how much: 0 for
# unrelated, 1 for identical.
#
# Now we measure the first and get $y$. Of all the pairs that might have happened, only those with
# that first height remain. Keeping just these is called **conditioning**. Among them the second
# height is Gaussian again, with
#
# $$
# \text{mean} = \rho \, y, \qquad \text{variance} = \sigma^2 (1 - \rho^2).
# $$
#
# **Try it.** Raise *correlation* and watch the blue curve narrow. Then move *measured height*: the
# curve follows, but its width does not change.


# %%
def draw_pair(axes, rho, measured):
    sigma, heights = 0.4, np.linspace(-1.2, 1.2, 200)
    first, unrelated = np.random.default_rng(0).normal(0, sigma, (2, 1500))
    second = rho * first + np.sqrt(1 - rho**2) * unrelated
    kept = np.abs(first - measured) < 0.05
    axes[0].plot(first, second, ".", color="0.75", markersize=3)
    axes[0].plot(first[kept], second[kept], ".", color=viz.PALETTE[0])

    def bell(mean, variance):
        return np.exp(-((heights - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)

    axes[1].plot(bell(0, sigma**2), heights, color="0.6", label="before measuring")
    axes[1].plot(bell(rho * measured, sigma**2 * (1 - rho**2)), heights, label="after")
    axes[1].legend(loc="lower right")


fig, axes = viz.figure(1, 2, sharey=True)
axes[0].set(xlabel="first height (m)", ylabel="second height (m)", title="Pairs that might happen")
axes[0].set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
axes[1].set(xlabel="probability density (1/m)", xlim=(0, 5.2), title="The second height")
viz.explore(
    draw_pair,
    axes,
    alt="A tilted cloud of pairs. A thin slice through it gives a narrower, shifted bell curve.",
    rho=viz.slider("correlation", 0.0, 0.98, 0.9, step=0.02),
    measured=viz.slider("measured height (m)", -0.8, 0.8, 0.5, step=0.05),
)

# %% [markdown]
# That is the whole idea. The rest of this notebook does the same with many moments at once.
#
# ## Every moment: the kernel and the prior
#
# Each measurement $y_i$ is an unknown smooth function $f$ of the input $x_i$, plus Gaussian noise
# $\varepsilon_i$ of variance $\sigma_n^2$:
#
# $$
# y_i = f(x_i) + \varepsilon_i \tag{1}
# $$
#
# A **Gaussian process** (GP) says that the values at *any* list of inputs are jointly Gaussian:
#
# $$
# p(\mathbf{f} \mid \mathbf{X}) = \mathcal{N}(\mathbf{0}, \mathbf{K}) \tag{2}
# $$
#
# Here $\mathbf{X}$ lists the inputs and $\mathbf{f}$ the values. Entry $i, j$ of the matrix
# $\mathbf{K}$ is the **covariance** of values $i$ and $j$: their correlation times both standard
# deviations. It comes from a formula called the **kernel**:
#
# $$
# k(x_i, x_j) = \sigma_s^2 \exp\left(-\frac{(x_i - x_j)^2}{2 \ell^2}\right) + \theta
# + \sigma_n^2 \delta_{ij} \tag{3}
# $$
#
# | Symbol | In code | Says |
# |---|---|---|
# | $\ell$ | `length` | the **length scale**: inputs much further apart than this are unrelated |
# | $\sigma_s^2$ | `signal` | the **signal variance**: how far the curve swings |
# | $\theta$ | `bias` | the variance of an offset that the whole curve shares |
# | $\sigma_n^2$ | `noise` | the **noise variance**; $\delta_{ij}$ is 1 if $i = j$, or else 0 |
#
# These four settings are the **hyperparameters**. We add the noise separately, since it belongs to
# the measurements and not to the curve.


# %%
def kernel(a, b, length, signal=0.16, bias=0.01):
    """Eq. 3 without the noise: the covariance of every input in a with every input in b."""
    return signal * np.exp(-((a[:, None] - b[None, :]) ** 2) / (2 * length**2)) + bias


library_kernel = Kernel(length_scale=1.0, signal=0.16, bias=0.01, noise=0.05**2)
assert np.allclose(kernel(x, x, 1.0), library_kernel(x[:, None], x[:, None]))

# %% [markdown]
# Eq. 2 is the **prior**: what we believe before seeing any data. To look at it, draw from it. One
# draw gives a height for each of 160 times, which we join into a curve. A matrix $\mathbf{L}$ with
# $\mathbf{L}\mathbf{L}^\top = \mathbf{K}$, the **Cholesky factor**, acts as a square root: it turns
# independent random numbers into ones with covariance $\mathbf{K}$.
#
# **Try it.** Shorten the *length scale*. The bright stripe of related times narrows, and the
# curves wriggle.


# %%
def draw_prior(axes, length):
    K = kernel(x_new, x_new, length)
    L = np.linalg.cholesky(K + 1e-8 * np.eye(len(K)))  # a trace of noise keeps rounding at bay
    curves = L @ np.random.default_rng(1).normal(size=(len(K), 4))
    axes[0].imshow(K, extent=(0, 10, 10, 0), vmin=0)
    axes[1].plot(x_new, curves)


fig, axes = viz.figure(1, 2, width_ratios=[1, 2], height=3)
axes[0].set(xlabel="time (s)", ylabel="time (s)", title="K (bright is high)")
axes[1].set(**AXES, title="Four curves drawn from the prior")
viz.explore(
    draw_prior,
    axes,
    alt="The covariance matrix is a bright diagonal stripe. Curves drawn from it are smooth.",
    length=viz.slider("length scale (s)", 0.1, 10, 1.0, log=True),
)

# %% [markdown]
# ## Conditioning on the data: the posterior
#
# Take a new time $x_*$ with unknown height $y_*$. It is just one more entry in the list, so it is
# jointly Gaussian with the $N$ measurements $\mathbf{y}$. Write $\mathbf{k}_*$ for its $N$
# covariances with them, and from now on let $\mathbf{K}$ include the noise:
#
# $$
# \begin{bmatrix} \mathbf{y} \\ y_* \end{bmatrix} \sim \mathcal{N}\left(\mathbf{0},
# \begin{bmatrix} \mathbf{K} & \mathbf{k}_* \\ \mathbf{k}_*^\top & k(x_*, x_*) \end{bmatrix}\right)
# \tag{4}
# $$
#
# Conditioning on $\mathbf{y}$ leaves a Gaussian, the **posterior**, with this mean and variance:
#
# $$
# \mu(x_*) = \mathbf{k}_*^\top \mathbf{K}^{-1} \mathbf{y} \tag{5}
# $$
#
# $$
# \sigma^2(x_*) = k(x_*, x_*) - \mathbf{k}_*^\top \mathbf{K}^{-1} \mathbf{k}_* \tag{6}
# $$
#
# Read eq. 5 as a weighted sum of the measurements, and eq. 6 as the prior variance minus what the
# measurements explain. With one measurement, $\mathbf{K} = \sigma^2$ and
# $\mathbf{k}_* = \rho\sigma^2$, and you get back the two formulas that we started with.


# %%
def posterior(x, y, x_new, length, noise):
    """The mean and standard deviation of a new measurement at each x_new."""
    K = kernel(x, x, length) + noise * np.eye(len(x))
    k_new = kernel(x, x_new, length)
    weights = np.linalg.solve(K, k_new)  # K⁻¹ k, without forming the inverse
    mean = weights.T @ y  # eq. 5
    prior_variance = np.diag(kernel(x_new, x_new, length)) + noise
    variance = prior_variance - np.sum(k_new * weights, axis=0)  # eq. 6
    return mean, np.sqrt(variance)


fixed = GPRegressor(kernel=library_kernel, optimizer=None, standardize=False).fit(x[:, None], y)
theirs = fixed.predict(x_new[:, None], return_std=True)
assert np.allclose(posterior(x, y, x_new, length=1.0, noise=0.05**2), theirs)

# %% [markdown]
# **Try it.** *Click* in the gap to add a measurement, and watch the band pinch around it. Click on
# a dot to remove it. Then set *noise* to its lowest: the mean must now pass through every dot,
# whatever that costs.


# %%
def draw_posterior(ax, points, length, noise_std):
    times, heights = np.reshape(points, (-1, 2)).T
    draw_band(ax, x_new, *posterior(times, heights, x_new, length, noise_std**2))
    draw_points(ax, times, heights)
    ax.legend(loc="upper left")


fig, ax = viz.figure()
ax.set(**AXES)
viz.explore(
    draw_posterior,
    ax,
    alt="The posterior band is narrow near the measurements and swells in the gap.",
    points=viz.clicks(ax, zip(x, y, strict=True)),
    length=viz.slider("length scale (s)", 0.1, 10, 0.8, log=True),
    noise_std=viz.slider("noise, std (m)", 0.001, 0.5, 0.05, log=True),
)

# %% [markdown]
# ## Letting the data choose the hyperparameters
#
# Each slider setting tells a different story about the same dots. To choose, ask how probable each
# story makes the measurements that we actually got. That probability is the **marginal
# likelihood** ("marginal" because it averages over every curve). It is the density of the Gaussian
# in eq. 2, whose logarithm is
#
# $$
# \log p(\mathbf{y} \mid \mathbf{X}) = -\frac{1}{2} \mathbf{y}^\top \mathbf{K}^{-1} \mathbf{y}
# - \frac{1}{2} \log \det \mathbf{K} - \frac{N}{2} \log 2\pi .
# $$
#
# The first term punishes a story that finds the data surprising. The second punishes a story that
# could explain *anything*, because it spreads its probability thinly. So the best score goes to the
# simplest story that fits, with no need for a test set.


# %%
def log_marginal_likelihood(x, y, length, noise):
    K = kernel(x, x, length) + noise * np.eye(len(x))
    surprise = y @ np.linalg.solve(K, y)
    flexibility = np.linalg.slogdet(K).logabsdet
    return -(surprise + flexibility + len(x) * np.log(2 * np.pi)) / 2


score = log_marginal_likelihood(x, y, length=1.0, noise=0.05**2)
assert np.isclose(score, fixed.log_marginal_likelihood_value_)

# %% [markdown]
# **Try it.** *Drag* the red dot over the map of scores. On the left, every measurement is its own
# spike. At the top right, the wave is written off as noise. The star balances the two.

# %%
lengths, noise_stds = np.geomspace(0.1, 10, 40), np.geomspace(0.005, 0.8, 40)
scores = np.array([[log_marginal_likelihood(x, y, a, s**2) for a in lengths] for s in noise_stds])


def draw_story(axes, setting):
    length, noise = setting[0], setting[1] ** 2
    axes[0].plot(*setting, "o", color=viz.PALETTE[5], markeredgecolor="white", markersize=10)
    draw_band(axes[1], x_new, *posterior(x, y, x_new, length, noise))
    axes[1].set_title(f"Score {log_marginal_likelihood(x, y, length, noise):.1f}")


fig, axes = viz.figure(1, 2, width_ratios=[1, 1.4])
draw_score_map(axes[0], lengths, noise_stds, scores)
draw_points(axes[1], x, y)
axes[1].set(**AXES)
viz.explore(
    draw_story,
    axes,
    alt="A map of scores with one peak. Away from it, a short length scale gives a spiky fit.",
    setting=viz.pointer(axes[0], (0.2, 0.02)),
)

# %% [markdown]
# `GPRegressor` climbs that hill for you, in all four hyperparameters, by following the score's
# gradient. It first **standardises** the data: it shifts and scales each column to mean 0 and
# standard deviation 1, so that units do not matter. Like every scikit-learn model, it wants one row
# for each example. Now we can reveal the true curve.

# %%
gp = GPRegressor().fit(x[:, None], y)
mean, std = gp.predict(x_new[:, None], return_std=True)

fig, ax = viz.figure()
draw_band(ax, x_new, mean, std)
ax.plot(x_new, true_height(x_new), "--", color=viz.color("truth"), linewidth=1.2, label="truth")
draw_points(ax, x, y)
ax.set(**AXES)
ax.legend(loc="upper left", ncols=2)
viz.show(fig, "The fitted GP follows the true wave, which stays inside the band even in the gap.")

in_gap, inside = (x_new > 4) & (x_new < 7), np.abs(true_height(x_new) - mean) < 2 * std
assert inside.mean() > 0.9 and std[in_gap].max() > 3 * std.min()
viz.say(
    f"The band holds the truth **{inside.mean():.0%}** of the time. The standard deviation is "
    f"{100 * std.min():.0f} cm among the measurements and {100 * std[in_gap].max():.0f} cm in the "
    "middle of the gap. The GP knows where it does not know."
)

# %% [markdown]
# ## From time to images
#
# The kernel needs only a *distance* between inputs. So the input can be a vector $\mathbf{x}$ of
# $D$ numbers that describe an image, called **features**, and the output a vector $\mathbf{y}$ of
# $P$ joint coordinates, the **pose**. All $P$ outputs share one $\mathbf{K}$, so they cost little
# more than one.
#
# Eq. 3 in the paper also gives each feature its own length scale. A very long one switches its
# feature off, so fitting them is called **automatic relevance determination** (ARD). Here are 100
# new measurements, with a second feature that is pure noise.

# %%
rng = np.random.default_rng(0)
time_and_junk = rng.uniform(0, 10, (100, 2))
measured = true_height(time_and_junk[:, 0]) + rng.normal(0, 0.05, 100)
for_time, for_junk = GPRegressor(ard=True).fit(time_and_junk, measured).kernel_.length_scale

assert for_junk > 10 * for_time
viz.say(
    f"In standardised units, time gets a length scale of {for_time:.2f} and the junk "
    f"{for_junk:.0f}. The junk is switched off."
)

# %% [markdown]
# ## Exercises
#
# Replace each `...` and run the cell. The folded cell above it holds the check.
#
# ### Exercise 1: predict
#
# We ask `posterior` about $x_* = 100$ s, long after the last measurement. What does it say?
#
# - (a) The wave carries on.
# - (b) The mean is 0, and the band is as wide as the prior's.
# - (c) The mean is 0, and the band grows without limit.

# %% jupyter={"source_hidden": true}
# The check for exercise 1, folded because it gives the answer away.
check_1 = viz.quiz(
    "b",
    a="This kernel knows about nearness, not repetition. How large is k(100, 9.6)?",
    b="Far from the data, eqs. 5 and 6 fall back on the prior.",
    c="Eq. 6 only ever subtracts from k(x*, x*). What is the most that it can give?",
)

# %%
check_1(...)  # "a", "b" or "c"

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# print(posterior(x, y, np.array([100.0]), length=1.0, noise=0.05**2))
# check_1("b")
# ```
#
# Every covariance with the data has decayed to the small bias $\theta$, so eq. 5 gives nearly 0 and
# eq. 6 subtracts nearly nothing. A GP with this kernel fills gaps. It does not forecast.
#
# </details>

# %% [markdown]
# ### Exercise 2: try
#
# You may take one more measurement. Write `next_time`, which returns the entry of `x_new` where the
# GP is least sure, given the times measured so far. Use `posterior` with `length=1.0` and
# `noise=0.05**2`. You are not given the heights. Do you need them?


# %% jupyter={"source_hidden": true}
# The check for exercise 2, folded because it gives the answer away.
@viz.exercise(wrong=[lambda times: 5.5, lambda times: 87, lambda times: times])
def check_2(next_time):
    for times, best in [(x, 5.5), (np.array([0.0, 1, 2, 3, 4, 5, 6, 10]), 8.0)]:
        answer = next_time(times)
        assert np.ndim(answer) == 0, "Return one time, not an array."
        assert 0 <= answer <= 10, f"{answer} is not a time in x_new. Is it an index?"
        assert abs(answer - best) < 0.3, (
            f"Given the times {times}, you chose {answer:.1f} s. The band is wider elsewhere."
        )
    return "Eq. 6 has no y in it, so you can plan measurements before you take them."


# %%
def next_time(times):
    return ...


check_2(next_time)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def next_time(times):
#     _, std = posterior(times, np.zeros(len(times)), x_new, length=1.0, noise=0.05**2)
#     return x_new[std.argmax()]
#
#
# check_2(next_time)
# ```
#
# Any heights will do. Notebook 7 uses this very rule to pick a few informative poses from
# thousands.
#
# </details>

# %% [markdown]
# ### Exercise 3: break it
#
# Invent 40 heights, all within 1 m of zero, for the times below, so that the fitted GP's mean
# misses *every one* of them by more than 0.3 m. Notice that each time appears twice.


# %% jupyter={"source_hidden": true}
# The check for exercise 3, folded because it gives the answer away.
@viz.exercise(wrong=[np.zeros(40), np.sin(np.arange(40) / 6), np.zeros(3)])
def check_3(heights):
    assert np.shape(heights) == (40,), f"Give 40 heights, not the shape {np.shape(heights)}."
    assert np.abs(heights).max() <= 1, "Keep every height between -1 and 1."
    times = np.repeat(np.linspace(0, 10, 20), 2)[:, None]
    miss = np.abs(GPRegressor().fit(times, heights).predict(times) - heights).min()
    assert miss > 0.3, f"The mean comes within {miss:.2f} m. What if one time had two answers?"
    return f"The mean is at least {miss:.2f} m from every point: it is where the hand never was."


# %%
paired_times = np.repeat(np.linspace(0, 10, 20), 2)  # 0, 0, 0.53, 0.53, ...
check_3(...)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# check_3(np.tile([0.5, -0.5], 20))
# ```
#
# Think of two hands, one up and one down. A Gaussian has one peak, so the GP answers "half-way" and
# calls the difference noise.
#
# </details>

# %% [markdown]
# ## What you learned
#
# - A kernel says how alike two outputs are, given how close their inputs are (eq. 3).
# - Conditioning on data gives a mean and a variance at every input (eqs. 5 and 6).
# - The marginal likelihood chooses the hyperparameters, and can switch off useless features.
#
# ## Where it fails
#
# - It gives one answer for each input, and one noise level for all of them.
# - The band takes the fitted hyperparameters on trust. With few points they can be wrong, and the
#   band too narrow: try other seeds for the noise in the second code cell.
# - Solving with $\mathbf{K}$ takes time in proportion to $N^3$: ten times the data, a thousand
#   times the wait.
#
# **Next:** [2. One input, three answers](02_sine_toy.ipynb) cures both with many small GPs.
