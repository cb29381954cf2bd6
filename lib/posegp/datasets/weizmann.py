"""The Weizmann action set: real silhouettes of nine people, without pose labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.io import loadmat

from posegp.datasets.containers import Recording
from posegp.datasets.downloads import CREDITS, locate
from posegp.datasets.video import read_video

ACTIONS = ("bend", "jack", "jump", "pjump", "run", "side", "skip", "walk", "wave1", "wave2")
VIDEOS = ("eli_jack", "ido_walk", "lyova_walk")


def load_weizmann(actions: Sequence[str] = ("wave1", "wave2", "jack")) -> Recording:
    """Masks of whole bodies, (N, 144, 180) with values 0 and 255, at 25 frames a second.

    `groups` holds names such as "eli_jack", and `info` each frame's "person" and "action". There
    are no labels, so `joints` is (N, 0, 2).
    """
    if not actions or not set(actions) <= set(ACTIONS):
        raise ValueError(f"actions must be a list of some of {', '.join(ACTIONS)}; got {actions}.")
    path = locate("weizmann", "mask.mat")
    masks = loadmat(path, variable_names=["original_masks"], simplify_cells=True)["original_masks"]
    chosen = [
        (clip, clip.split("_")[0], action)
        for action in dict.fromkeys(actions)
        for clip in sorted(masks)
        if clip.split("_")[1].startswith(action)  # second takes are named "run2" and so on
    ]
    clips = [masks[clip].transpose(2, 0, 1) for clip, _, _ in chosen]
    groups, person, action = np.repeat(chosen, [len(clip) for clip in clips], axis=0).T
    frames = np.ascontiguousarray(np.concatenate(clips) > 0) * np.uint8(255)
    return Recording(
        frames,
        np.empty((len(frames), 0, 2)),
        groups,
        names=[],
        parents=[],
        units="px",
        credit=CREDITS["weizmann"],
        fps=25.0,
        info={"person": person, "action": action},
    )


def weizmann_video(clip: str = "eli_jack") -> Recording:
    """One of the three fixed-camera videos, in RGB, with the published masks in `info["mask"]`."""
    if clip not in VIDEOS:
        raise ValueError(f"clip must be one of {', '.join(VIDEOS)}, not {clip!r}.")
    masks = load_weizmann([clip.split("_")[1]])
    masks = masks[masks.groups == clip]
    frames = np.stack(list(read_video(locate("weizmann", f"{clip}.avi"))))
    return replace(masks, frames=frames, info={**masks.info, "mask": masks.frames})
