"""Two public projects of mice, labelled by hand by their authors."""

import numpy as np
import pandas as pd

from posegp._checks import check_choice
from posegp.datasets.containers import Recording
from posegp.datasets.downloads import CREDITS, locate
from posegp.datasets.images import read_image

LABELS = {
    "openfield": "labeled-data/m4s1/CollectedData_Pranav.csv",
    "treadmill": "CollectedData.csv",
}


def load_mice(name: str = "openfield") -> Recording:
    """The labelled images of "openfield" (116, with 4 joints) or "treadmill" (90, with 17).

    The images are picked from longer videos, so they are no clip. A hidden joint is NaN.
    """
    check_choice("name", name, tuple(LABELS))
    project = f"mouse_{name}"
    table = pd.read_csv(locate(project, LABELS[name]), header=[0, 1, 2], index_col=0)
    table = table.dropna(how="all").sort_index()
    frames = np.stack([read_image(locate(project, file)) for file in table.index])
    names = list(table.columns.get_level_values(1)[::2])
    joints, groups = table.to_numpy().reshape(len(table), -1, 2), np.full(len(table), name)
    return Recording(frames, joints, groups, names, [-1] * len(names), "px", CREDITS[project])
