"""Run a tracker over footage of any length, writing its answers as they come."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from posegp.datasets.joints import write_joints
from posegp.datasets.video import read_video, video_info
from posegp.footage.overlay import draw_joints, video_writer
from posegp.footage.sources import PathLike, check_outputs, find_clips
from posegp.tracking import PoseTracker
from posegp.tracking.intake import is_blank

MIN_GAP = 10  # frames between two suggestions: closer ones would teach the same thing


@dataclass
class Shortlist:
    """The `size` most uncertain moments of a stream, as (clip, frame, uncertainty)."""

    size: int
    picks: list[tuple[str, int, float]] = field(default_factory=list)

    def offer(self, clip: str, frame: int, uncertainty: float) -> None:
        """Consider a frame. Within a clip, frames must come in order."""
        if self.picks and self.picks[-1][0] == clip and frame - self.picks[-1][1] < MIN_GAP:
            if uncertainty <= self.picks[-1][2]:
                return
            self.picks.pop()
        self.picks.append((clip, frame, uncertainty))
        if len(self.picks) > self.size:
            self.picks.remove(min(self.picks, key=lambda pick: pick[2]))

    def table(self) -> pd.DataFrame:
        """The picks, most uncertain first."""
        picks = sorted(self.picks, key=lambda pick: -pick[2])
        return pd.DataFrame(picks, columns=["clip", "frame", "uncertainty"])


def predict_files(
    tracker: PoseTracker,
    sources: PathLike | Iterable[PathLike],
    output: PathLike,
    overlay: PathLike | None = None,
    n_suggestions: int = 10,
    progress: bool = False,
) -> pd.DataFrame:
    """Write each frame's joints to a wide CSV, and return the frames most worth labelling next.

    Each joint has the columns `_x`, `_y`, `_x_std` and `_y_std` (and z's, in 3D). Memory does not
    grow with the footage. `overlay` names an MP4 file to draw the joints into as well.
    """
    if not isinstance(tracker, PoseTracker):
        raise ValueError(
            f"The model is a {type(tracker).__name__}, which does not read frames. Use a "
            "PoseTracker, such as `posegp train` saves."
        )
    check_is_fitted(tracker, "rows_")
    clips = find_clips(sources)
    check_outputs([output] if overlay is None else [output, overlay], clips.values())
    n_joints, n_axes = len(tracker.labelled_), tracker.n_axes_
    if overlay is not None and (n_axes != 2 or Path(overlay).suffix.lower() != ".mp4"):
        raise ValueError(
            f"Cannot write {overlay}: an overlay needs 2D joints and a name ending .mp4."
        )
    names = tracker.joint_names_ or [f"joint_{j}" for j in range(n_joints)]
    columns = [*"xyz"[:n_axes], *(f"{axis}_std" for axis in "xyz"[:n_axes])]
    claims = [video_info(path) for path in clips.values()]
    shortlist = Shortlist(n_suggestions)

    def rows(write: Callable[[np.ndarray], None] | None) -> Iterator[tuple[str, int, np.ndarray]]:
        for clip, path in clips.items():
            # The tracker reads ahead. Decoding again costs less memory than keeping its frames.
            pictures = read_video(path)
            for number, (joints, std, blank) in enumerate(_track(tracker, path)):
                if not blank:
                    shortlist.offer(clip, number, float(np.linalg.norm(std, axis=1).mean()))
                if write is not None:
                    picture = np.array(next(pictures))
                    draw_joints(picture, joints, std)
                    write(picture)
                bar.update()
                yield clip, number, np.hstack([joints, std])

    total = sum(claim.n_frames for claim in claims) or None
    with ExitStack() as stack:
        bar = stack.enter_context(
            tqdm(None, "Tracking", total, leave=False, unit="frame", disable=not progress, delay=1)
        )
        write = None
        if overlay is not None:
            write = stack.enter_context(video_writer(Path(overlay), claims[0].fps))
        write_joints(output, names, rows(write), columns)
    return shortlist.table()


def _track(tracker: PoseTracker, path: Path) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
    """Each frame's joints and their spread, and whether the frame shows nothing to label."""
    blank: deque[bool] = deque()
    masks = tracker.reads_masks

    def frames() -> Iterator[np.ndarray]:
        for frame in read_video(path):
            blank.append(is_blank(frame, masks))
            yield frame

    for joints, std in tracker.track(frames()):
        yield joints, std, blank.popleft()
