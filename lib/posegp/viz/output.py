"""Put a picture or a computed sentence into a notebook."""

import base64
import html
import io
import threading
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

PAGE_PIXELS_PER_INCH = 100

# JupyterLab can run a widget's callback beside a cell, and Matplotlib is not thread-safe.
DRAWING = threading.RLock()


def figure_of(target: Any) -> Figure:
    """The figure that is, or that holds, a figure, an axes or a collection of axes."""
    if isinstance(target, dict):
        target = list(target.values())
    return np.ravel(target)[0].figure.figure


def describe(fig: Figure, alt: str) -> str:
    """The figure's alt text: the one given here, or else the one given to `figure`."""
    alt = " ".join((alt or str(fig.get_label())).split())
    if not alt:
        raise ValueError("The figure has no alt text: pass alt='what the picture shows'.")
    return alt


def page_width(fig: Figure) -> int:
    """How wide the figure stands on a page, in CSS pixels."""
    return round(fig.get_figwidth() * PAGE_PIXELS_PER_INCH)


def overhang(fig: Figure) -> float:
    """How far, in pixels, any label reaches beyond the figure's edge."""
    left, bottom, right, top = fig.get_tightbbox().extents
    return fig.dpi * max(-left, -bottom, right - fig.get_figwidth(), top - fig.get_figheight())


def render(fig: Figure) -> Image.Image:
    """The figure's pixels."""
    with DRAWING:
        fig.canvas.draw()
        # Around images, whose shape is fixed, Matplotlib's layout needs a few rounds to settle.
        for _ in range(4 if isinstance(fig.get_layout_engine(), ConstrainedLayoutEngine) else 0):
            if overhang(fig) < -2:
                break
            fig.canvas.draw()
        pixels = np.asarray(fig.canvas.buffer_rgba())  # type: ignore[attr-defined]
        return Image.fromarray(pixels).convert("RGB")


def encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    """The bytes of an image file of the given kind."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def still(image: Image.Image, alt: str, width: int) -> str:
    """A small `<img>` element: a 256-colour PNG for a plot, a JPEG for a photograph."""
    indexed = image.quantize(256, Image.Quantize.FASTOCTREE)
    palette = np.reshape(indexed.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255  # averaging has greyed the paper
    indexed.putpalette(palette.astype(np.uint8).tobytes())
    # Flat colours survive that. Shading turns into bands.
    if np.abs(palette[np.asarray(indexed)] - np.asarray(image)).mean() < 0.6:
        kind, data = "png", encode(indexed, "png")
    else:
        kind, data = "jpeg", encode(image, "jpeg", quality=85, subsampling=0)
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img src="{source}" alt="{html.escape(alt)}" width="{width}" style="max-width:100%">'


def publish(bundle: dict[str, Any]) -> None:
    """Add one output, given in several formats, to the running cell."""
    from IPython.display import display  # only notebooks need IPython

    display(bundle, raw=True)


def show(target: Any, alt: str = "") -> None:
    """Show a figure, or the figure that holds some axes, with its alt text."""
    fig = figure_of(target)
    alt = describe(fig, alt)
    publish({"text/html": still(render(fig), alt, page_width(fig)), "text/plain": alt})


def say(markdown: str) -> None:
    """Show Markdown. Given an f-string, this is prose whose numbers cannot drift from the code."""
    publish({"text/markdown": markdown, "text/plain": markdown})
