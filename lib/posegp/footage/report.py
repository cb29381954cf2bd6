"""What a fitted tracker's held-out errors say about it."""

import numpy as np

from posegp.tracking import PoseTracker


def training_report(tracker: PoseTracker) -> str:
    """The held-out errors of a fitted tracker, and what to make of them."""
    errors = tracker.validation_
    held_out = "clips" if tracker.n_clips_ != 1 else "stretches of the clip"
    units = "pixels" if tracker.n_axes_ == 2 else "the labels' units"
    ours = errors["PoseTracker"]
    decimals = max(1, 2 - int(np.floor(np.log10(max(ours, 1e-6)))))  # three digits of ours
    if ours > 0.8 * errors["mean pose"]:
        verdict = "Do not trust it: it is no clear gain on the mean pose. Check and add labels."
    elif ours > errors["k-NN"]:
        verdict = "Take care: copying the nearest labelled frames does better. Add labels."
    else:
        verdict = "It beats both baselines. Expect errors like these on footage like this."
    return "\n".join(
        [
            f"Learned {len(tracker.labelled_)} joints from {len(tracker.rows_)} labelled "
            f"frames in {tracker.n_clips_} clip(s).",
            f"Mean joint error on held-out {held_out}, in {units}:",
            *(f"  {name:<12} {error:8.{decimals}f}" for name, error in errors.items()),
            verdict,
        ]
    )
