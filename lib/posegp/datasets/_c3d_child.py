"""A program that `c3d.py` runs: save the markers of the file named first to the second."""

import sys

import ezc3d
import numpy as np

if __name__ == "__main__":
    file = ezc3d.c3d(sys.argv[1])
    group, points = file["parameters"]["POINT"], file["data"]["points"][:3].T
    parts = ["LABELS", *(f"LABELS{i}" for i in range(2, 10))]  # each holds up to 255 names
    names = [name for part in parts if part in group for name in group[part]["value"]]
    names += [f"unnamed_{j}" for j in range(len(names), points.shape[1])]
    fps = file["header"]["points"]["frame_rate"]
    units = "".join(group["UNITS"]["value"][:1]) if "UNITS" in group else ""
    labels = np.array(names[: points.shape[1]], str)
    np.savez(sys.argv[2], positions=points, names=labels, fps=fps, units=units.strip().lower())
