"""The controls that `explore` puts around a figure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.axes import Axes

Point = tuple[float, float]


@dataclass(eq=False)
class Control:
    """One input of a widget.

    Attributes:
        value: a widget whose `value` is passed to the drawing function, or None for an action.
        box: what the reader sees above the picture, if anything.
        ax: the axes that take clicks, if any.
        press: called with x and y at a click on those axes, or with nothing by a button.
        drags: whether `press` is also called along a drag.
    """

    value: Any = None
    box: Any = None
    ax: Axes | None = None
    press: Callable[..., None] | None = None
    drags: bool = False


def _look(label: str, width: str = "390px") -> dict[str, Any]:
    layout = {"width": width, "max_width": "100%"}
    return {"description": label, "style": {"description_width": "initial"}, "layout": layout}


def slider(
    label: str,
    low: float,
    high: float,
    value: float | None = None,
    *,
    step: float | None = None,
    log: bool = False,
    live: bool = True,
) -> Control:
    """A number from `low` to `high`: a whole number if both are and the scale is not `log`.

    Without a `step`, other numbers move smoothly. On a `log` scale a step is in powers of ten.
    With `live=False` the picture waits until the handle is let go, which suits a slow refit.
    """
    options = _look(label) | {"value": low if value is None else value, "continuous_update": live}
    if log:
        start, stop = np.log10([low, high])
        options |= {"min": start, "max": stop, "step": step}
        widget = ipywidgets.FloatLogSlider(**options)
    elif isinstance(low, int) and isinstance(high, int):
        widget = ipywidgets.IntSlider(min=low, max=high, step=step or 1, **options)
    else:
        options |= {"min": low, "max": high, "step": step}
        decimals = max(0, -int(np.floor(np.log10(step or (high - low) / 100))))
        widget = ipywidgets.FloatSlider(readout_format=f".{decimals}f", **options)
    return Control(widget, widget)


def player(label: str, n_frames: int, value: int = 0, *, fps: float = 10.0) -> Control:
    """A frame number from 0 to `n_frames - 1`, with play and pause buttons."""
    control = slider(label, 0, n_frames - 1, value)
    play = ipywidgets.Play(value=value, max=n_frames - 1, interval=round(1000 / fps))
    ipywidgets.jslink((play, "value"), (control.value, "value"))
    control.box = ipywidgets.HBox([play, control.value])
    return control


def choice(label: str, options: Sequence[Any] | Mapping[str, Any], value: Any = None) -> Control:
    """One of several values, the first by default. A mapping gives each value a caption."""
    named = options if isinstance(options, Mapping) else {str(item): item for item in options}
    widget = ipywidgets.Dropdown(options=list(named.items()), **_look(label, "max-content"))
    if value is not None:
        widget.value = value
    return Control(widget, widget)


def switch(label: str, value: bool = False) -> Control:
    """True or False."""
    widget = ipywidgets.Checkbox(value=value, indent=False, **_look(label, "max-content"))
    return Control(widget, widget)


def button(label: str, action: Callable[[], None]) -> Control:
    """A button that calls `action` and then redraws. It passes nothing to the drawing function."""
    widget = ipywidgets.Button(description=label, layout={"width": "max-content"})
    return Control(box=widget, press=action)


def on_click(ax: Axes, action: Callable[[float, float], None]) -> Control:
    """Call `action(x, y)` at each click on the axes, then redraw. It passes nothing on."""
    return Control(ax=ax, press=action)


def pointer(ax: Axes, start: Point) -> Control:
    """A point (x, y) that follows clicks and drags on the axes."""
    point = ipywidgets.ValueWidget(value=(float(start[0]), float(start[1])))

    def move(x: float, y: float) -> None:
        point.value = (x, y)

    return Control(point, ax=ax, press=move, drags=True)


def clicks(ax: Axes, start: Any = ()) -> Control:
    """A tuple of points (x, y), perhaps empty. A click adds one, or removes the one it lands on."""
    points = ipywidgets.ValueWidget(value=tuple((float(x), float(y)) for x, y in start))

    def toggle(x: float, y: float) -> None:
        pixels = ax.transData.transform
        kept = tuple(p for p in points.value if np.hypot(*(pixels(p) - pixels((x, y)))) > 10)
        points.value = kept if len(kept) < len(points.value) else (*kept, (x, y))

    return Control(points, ax=ax, press=toggle)
