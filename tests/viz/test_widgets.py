import gc
import weakref

import numpy as np
import pytest

from posegp import viz
from posegp.viz import widgets
from tools.sweep import sweep


@pytest.fixture
def explore(monkeypatch):
    """`viz.explore` on small axes. Returns the explorer and what it published."""
    published = []
    monkeypatch.setattr(widgets, "publish", published.append)
    monkeypatch.setattr(widgets, "EXPLORERS", {})

    def explore(draw, ax=None, **controls):
        viz.explore(draw, ax or axes(), "A <test> picture.", **controls)
        return widgets.EXPLORERS["A <test> picture."], published[-1]

    return explore


def axes():
    _, ax = viz.figure(width=3, height=2)
    ax.set(xlim=(0, 10), ylim=(0, 10))
    return ax


def draw_level(ax, level):
    ax.plot([0, 10], [level, level], label="level")
    ax.bar([5], [level])
    ax.legend(loc="upper left")


def test_one_output_holds_the_widget_and_its_still(explore):
    _, output = explore(draw_level, level=viz.slider("level", 0, 10, 3))
    assert "application/vnd.jupyter.widget-view+json" in output
    assert 'alt="A &lt;test&gt; picture."' in output["text/html"]


def test_a_redraw_keeps_the_backdrop_and_leaves_nothing_behind(explore):
    ax, level = viz.figure()[1], viz.slider("level", 0, 100, 3)
    (backdrop,) = ax.plot([0, 1], color="black")
    ax.set_prop_cycle(None)
    explorer, _ = explore(draw_level, ax, level=level)
    count, place = len(ax.get_children()), ax.get_position().bounds
    level.value.value = 100
    assert explorer.image != explorer.first_image and ax.get_ylim()[1] >= 100
    assert ax.get_position().bounds == place
    level.value.value = 3
    assert explorer.image == explorer.first_image
    assert backdrop in ax.lines and len(ax.get_children()) == count


def test_an_error_is_shown_then_cleared_and_fails_the_sweep(explore):
    level = viz.slider("level", 0, 10, 5)
    explorer, _ = explore(lambda ax, level: draw_level(ax, 10 // level), level=level)
    level.value.value = 0
    assert "ZeroDivisionError" in explorer.picture.error and not explorer.picture.busy
    level.value.value = 5
    assert explorer.picture.error == ""
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        sweep(explorer)


def test_the_sweep_finds_idle_controls_corners_and_drift(explore):
    explorer, _ = explore(lambda ax, idle: None, idle=viz.switch("idle"))
    with pytest.raises(AssertionError, match="idle changes nothing"):
        sweep(explorer)

    pair = {"a": viz.slider("a", 0, 4, 2), "b": viz.choice("b", [0, 2, 4], 2)}
    explorer, _ = explore(lambda ax, a, b: draw_level(ax, 8 / (a + b)), **pair)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        sweep(explorer)

    offset = [0]
    explorer, _ = explore(lambda ax, a: draw_level(ax, a + offset[0]), a=viz.player("a", 5))
    assert len(sweep(explorer)["a"]) == 1
    offset[0] = 1
    with pytest.raises(AssertionError, match="no longer gives its first picture"):
        sweep(explorer)


def test_the_sweep_finds_a_label_that_outgrows_the_figure(explore):
    explorer, _ = explore(lambda ax, n: ax.set_title("wide " * n), n=viz.slider("n", 1, 20))
    with pytest.raises(AssertionError, match="cuts off a label"):
        sweep(explorer)


def test_pointers_give_data_coordinates_and_clicks_toggle(explore):
    _, (left, right) = viz.figure(1, 2)
    left.set(xscale="log", xlim=(1, 100), ylim=(8, 0))
    right.set(xlim=(0, 10), ylim=(0, 10))
    controls = {"point": viz.pointer(left, (1, 1)), "points": viz.clicks(right, [(1, 1)])}
    explorer, _ = explore(lambda ax, point, points: None, left, **controls)
    explorer.picture.dragged = {"region": 0, "across": 0.5, "up": 0.25}
    assert explorer.values["point"] == pytest.approx((10, 6))
    explorer.point(1, 0.5, 0.7)
    explorer.point(1, 0.101, 0.1)
    np.testing.assert_allclose(explorer.values["points"], [(5, 7)])


def test_an_action_that_moves_a_control_redraws_once(explore):
    level = viz.slider("level", 0, 10)
    up = viz.button("up", lambda: setattr(level.value, "value", 7))
    explorer, _ = explore(draw_level, level=level, up=up)
    up.box.click()
    assert explorer.values == {"level": 7} and explorer.picture.redraws == 1


def test_running_a_cell_again_frees_the_old_figure(explore):
    old = weakref.ref(explore(draw_level, level=viz.player("level", 10))[0].figure)
    explore(draw_level, level=viz.player("level", 10))
    gc.collect()
    assert old() is None


def test_adding_axes_in_draw_is_refused(explore):
    with pytest.raises(ValueError, match="before explore"):
        explore(lambda ax: ax.twinx())
