"""DeepLabCut and Lightning Pose projects: their label files, and how they extract frames."""

from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
import yaml

from posegp.datasets import images
from posegp.datasets.decoding import open_stream, packets
from posegp.datasets.labels import fold
from posegp.datasets.limits import read_text
from posegp.footage.sources import FRAMES, is_project, say_left_out

Box = tuple[int, int, int, int]  # x1, x2, y1, y2
_MALFORMED = (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError, OverflowError)


def project_labels(project: Path) -> list[Path]:
    """A project's CollectedData files. Its other tables hold predictions or copies."""
    folders = [project, project / FRAMES, *filter(Path.is_dir, images.visible(project / FRAMES))]
    files = [path for folder in folders for path in images.visible(folder)]
    files = [path for path in files if path.name.lower().startswith("collecteddata")]
    tables = [path for path in files if path.suffix.lower() == ".csv"]
    say_left_out(
        "labels that have no CSV beside them, which pandas.read_hdf(...).to_csv(...) makes",
        [str(h5) for h5 in files if h5.suffix == ".h5" and h5.with_suffix(".csv") not in tables],
    )
    if not tables:
        raise ValueError(f"{project} has no CollectedData CSV file. Give the labels with --joints.")
    return tables


def read_crops(joints_file: Path) -> dict[str, Box]:
    """By folded clip name, the crops that a joints file's project may have cut its frames to.

    DeepLabCut cuts first frames to their video's crop if it is asked to, and outliers to the crop
    for analysis, which is listed under "".
    """
    folders = joints_file.resolve().parents[:3]
    path = next((f / "config.yaml" for f in folders if is_project(f)), None)
    if path is None or not path.is_file():
        return {}
    try:
        config = yaml.load(read_text(path), yaml.BaseLoader) or {}  # only text and containers
        crops = {
            fold(PureWindowsPath(video).stem): entry["crop"].split(",")
            for video, entry in (config.get("video_sets") or {}).items()
            if entry and entry.get("crop")
        }
        if config.get("cropping", "").lower() == "true":
            crops[""] = [config[key] for key in ("x1", "x2", "y1", "y2")]
        boxes = {clip: [int(float(side)) for side in sides] for clip, sides in crops.items()}
        return {clip: (x1, x2, y1, y2) for clip, (x1, x2, y1, y2) in boxes.items()}
    except _MALFORMED as error:
        raise ValueError(
            f"Cannot read the crops in {path} ({error}). Each video in video_sets needs a line "
            "like `crop: 0, 640, 0, 480`."
        ) from None


def sought_frames(video: Path, numbers: list[int]) -> dict[int, int]:
    """The frame that OpenCV's seek reaches for each number, which is what both tools extract.

    It is the frame of that number, unless the video's rate varies.
    """
    with open_stream(video) as stream:
        shown = [p.pts for p in packets(stream) if p and p.pts is not None and not p.is_discard]
        times = np.sort(shown) * float(stream.time_base or 0)
    steps = np.diff(times)
    reached = dict(zip(numbers, numbers, strict=True))
    if len(steps) and np.ptp(steps) > 0.5 * np.median(steps) + 1e-3:
        capture = cv2.VideoCapture(str(video.resolve()), cv2.CAP_FFMPEG)
        for number in numbers:
            if (
                number < len(times)
                and capture.set(cv2.CAP_PROP_POS_FRAMES, number)
                and capture.grab()
            ):
                seconds = times[0] + capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                reached[number] = int(np.abs(times - seconds).argmin())
        capture.release()
    return reached
