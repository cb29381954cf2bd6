"""A widget for clicking joints onto frames."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from posegp.datasets.images import convert, scaled_size
from posegp.datasets.video import read_video
from posegp.footage.label_file import LabelFile
from posegp.footage.sources import PathLike, check_outputs, find_clips
from posegp.viz.controls import button, choice, on_click, slider
from posegp.viz.style import INK, color, figure
from posegp.viz.widgets import explore

_SHOWN_SIDE = 720  # frames are kept no larger than they are shown


def label_frames(
    source: PathLike, path: PathLike, names: Sequence[str], frames: Iterable[int]
) -> None:
    """Show frames of one clip, and save each clicked joint to a wide CSV at once.

    A click places the chosen joint and moves on to the next, and from the last to the next frame.
    Labels already in the file are shown and kept.

    Args:
        source: a video or a folder of images.
        path: the joints file, which need not exist yet.
        names: the joints, in the order that you want to click them.
        frames: the numbers of the frames to offer, counted from 0.
    """
    clips = find_clips(source)
    if len(clips) > 1:
        raise ValueError(f"{source} holds {len(clips)} clips. Label one at a time.")
    ((clip, video),) = clips.items()
    check_outputs([path], [video])
    file = LabelFile(path, clip, names)
    wanted = sorted({int(number) for number in frames if number >= 0})
    pictures = []
    for number, frame in zip(wanted, read_video(video, select=set(wanted)), strict=False):
        height, width = frame.shape[:2]
        size = scaled_size(width, height, min(1, _SHOWN_SIDE / max(width, height)))
        pictures.append((number, convert(frame, size, grey=False), width, height))
    if not pictures:
        raise ValueError(f"{video} has none of the frames asked for. They are counted from 0.")

    page = slider("picture", 0, len(pictures) - 1)
    chosen = choice("joint", {name: j for j, name in enumerate(file.names)})

    def place(x: float = np.nan, y: float = np.nan) -> None:
        file.place(pictures[page.value.value][0], chosen.value.value, round(x, 1), round(y, 1))
        chosen.value.value = (chosen.value.value + 1) % len(names)
        if chosen.value.value == 0:
            page.value.value += 1  # the slider stops at its end

    def draw(ax: Axes, picture: int, joint: int) -> None:
        number, image, width, height = pictures[picture]
        extent = (-0.5, width - 0.5, height - 0.5, -0.5)
        ax.imshow(image, extent=extent, interpolation_stage="data")
        joints, edge = file.joints(number), [withStroke(linewidth=2.5, foreground="white")]
        ax.scatter(joints[:, 0], joints[:, 1], s=36, color=color("truth"), edgecolor="white")
        for j in np.flatnonzero(np.isfinite(joints[:, 0])):
            x, y = joints[j]  # a name points away from the others, but stays in the picture
            leftwards = x > 0.86 * width or 0.14 * width < x < np.nanmean(joints[:, 0])
            offset = -6 if leftwards else 6, -12 if y < 0.1 * height else 5
            text = ax.annotate(file.names[j], joints[j], offset, textcoords="offset points")
            text.set_horizontalalignment("right" if leftwards else "left")
            text.set(color=INK, path_effects=edge, parse_math=False, fontsize=9)
        ax.set(xlim=extent[:2], ylim=extent[2:])
        done = f"{np.isfinite(joints[:, 0]).sum()} of {len(names)} saved"
        ax.set_title(f"Frame {number}: click {file.names[joint]} ({done})", parse_math=False)

    _, ax = figure(width=6.4, height=min(7, 0.8 + 5.8 * height / width))
    ax.set(xlabel="x (px)", ylabel="y (px)")
    explore(
        draw,
        ax,
        alt=f"A frame of the clip {clip}, with the joints labelled so far.",
        picture=page,
        joint=chosen,
        click=on_click(ax, place),
        skip=button("Hidden: leave unlabelled", place),
    )
