"""Real sign-language clips, with or without a television beside the signer."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from posegp._bundled import bundled
from posegp.datasets.containers import Recording
from posegp.datasets.downloads import CREDITS, locate, manifest
from posegp.datasets.images import empty_frames, scaled_size
from posegp.datasets.video import read_video, video_info

NAMES = ["head", "r_shoulder", "r_elbow", "r_wrist", "l_shoulder", "l_elbow", "l_wrist"]
PARENTS = [-1, 0, 1, 2, 0, 4, 5]
WIDTH, HEIGHT = 640, 480
SHOT_LENGTHS = (20, 60)  # frames between the television's cuts


def load_asl(
    television: bool = False,
    scale: float = 1.0,
    grey: bool = False,
    clips: Sequence[str] | None = None,
    random_state: int | None = 0,
) -> Recording:
    """Twenty clips of American Sign Language by five people: 1,323 frames, 7 model-labelled joints.

    `groups` holds the clips' names and `info["signer"]` the people. Joints are in the returned
    frames' pixels: divide them by `scale` for those of the original 640 x 480 video.

    Args:
        television: put a panel of equal size on the right, cutting between the background clips.
        scale: shrink the frames. At full size and in colour they fill 1.2 GB.
        grey: return (N, H, W) frames in place of RGB.
        clips: the names of the clips to load; all of them by default.
        random_state: decides the television's cuts.
    """
    signers = pd.read_csv(bundled("data") / "asl/clips.csv", index_col="clip")["signer"]
    clips = list(signers.index if clips is None else dict.fromkeys(clips))
    if not clips or not set(clips) <= set(signers.index):
        raise ValueError(f"clips must be some of {', '.join(signers.index)}; got {clips}.")
    labels = pd.read_csv(bundled("data") / "asl/joints.csv", index_col="clip").loc[clips]
    groups = labels.index.to_numpy(str)
    paths = [locate("asl", f"{clip}.mkv") for clip in clips]

    width, height = scaled_size(WIDTH, HEIGHT, scale)
    frames = empty_frames(len(labels), (width * (2 if television else 1), height), grey)
    if television:
        _broadcast(frames[:, :, width:], np.random.default_rng(random_state))
    decoded = (frame for path in paths for frame in read_video(path, (width, height), grey))
    for row, frame in zip(frames, decoded, strict=True):
        row[:, :width] = frame

    joints = labels[[f"{name}_{axis}" for name in NAMES for axis in "xy"]].to_numpy()
    return Recording(
        frames,
        joints.reshape(len(frames), -1, 2) * [width / WIDTH, height / HEIGHT],
        groups,
        list(NAMES),
        list(PARENTS),
        units="px",
        credit=CREDITS["asl"] + (" " + CREDITS["backgrounds"] if television else ""),
        info={"signer": signers[groups].to_numpy(str)},
    )


def _broadcast(panel: np.ndarray, rng: np.random.Generator) -> None:
    """Fill `panel` with shots from the background clips, cut with no regard to the signer."""
    paths = [locate("backgrounds", file) for file in manifest("backgrounds").index]
    lengths = [video_info(path).n_frames for path in paths]
    shown_at: list[dict[int, list[int]]] = [defaultdict(list) for _ in paths]
    row = channel = 0
    while row < len(panel):
        channel = (channel + int(rng.integers(1, len(paths)))) % len(paths)
        length = min(int(rng.integers(*SHOT_LENGTHS)), len(panel) - row)
        start = int(rng.integers(lengths[channel] - length))
        for step in range(length):
            shown_at[channel][start + step].append(row + step)
        row += length

    size = panel.shape[2], panel.shape[1]
    for path, rows in zip(paths, shown_at, strict=True):
        frames = read_video(path, size, grey=panel.ndim == 3, select=rows)
        for number, frame in zip(sorted(rows), frames, strict=False):  # stops at the last one used
            panel[rows[number]] = frame
