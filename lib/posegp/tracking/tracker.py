"""`PoseTracker`: the stages, put together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from posegp._checks import check_choice
from posegp._folds import fold_numbers
from posegp._parallel import one_thread
from posegp.features.frames import BLOCK
from posegp.sequences.calibration import calibrate
from posegp.tracking.baselines import held_out_poses
from posegp.tracking.describe import Describer, as_transformer, reads_masks
from posegp.tracking.guess import CustomGuess, Guess, fit_custom, fit_guess
from posegp.tracking.intake import (
    Labelled,
    check_clips,
    read_labelled,
)
from posegp.tracking.refine import fit_refiner
from posegp.tracking.spread import ErrorModel
from posegp.tracking.stages import Stages, second_look
from posegp.tracking.timing import choose_motions, choose_smoothing, smooth_stream
from posegp.tracking.training import choose_view, mean_distance, training_rows
from posegp.tracking.views import (
    SilhouetteView,
    cut_all,
    frame_size,
    into_frame,
    into_window,
)

SWITCHES = ("crop", "augment", "relevance", "refine", "smooth")
FOLDS = 4
ROWS, CUSTOM_ROWS = 7000, 1500  # training rows, copies included; fewer for parts of unknown speed


@dataclass(repr=False, eq=False)
class PoseTracker(BaseEstimator):
    """Frames (N, H, W[, 3]) to joints (N, J, 2 or 3), each with its uncertainty.

    The tracker cuts a small window around the person, guesses the whole pose from it with a
    Gaussian process, corrects each 2D joint from a close look at it, and smooths over time. How
    far to trust each step, and the width of the intervals, are learned on held-out clips.

    Args:
        features: "sift" (SIFT's cells, with colour) or "hmax" for video; "silhouette" or "alt" for
            masks; or a transformer of images, which is given the windows.
        regressor: a multi-output regressor for the first guess, in place of our GPs.
        n_jobs: threads to work on.
        crop: look only at the person. Masks are always cropped.
        augment: train on shifted, scaled, bent and relit copies too; some masks get holes.
        relevance: learn which mixtures of features move the pose, and ignore the others.
        refine: add a second stage. For 2D joints it is a close look at each, kept where it helps.
            3D joints have no place in the picture to look at, and get local experts instead.
        smooth: use time where it helps: smooth each joint, and recall the training movements.
        random_state: seeds the copies and the inducing points.
        progress: show a progress bar while fitting.

    Attributes:
        validation_: the mean joint error on held-out clips of "PoseTracker", "k-NN" and
            "mean pose", in the joints' units.
        rows_: the rows that were learned from: labelled, not blank, and at most 10,000.
        labelled_: (J,) False for a joint that had no label at all, and is predicted as NaN.
        n_axes_, n_clips_, aspects_: of the training data: 2 or 3, its clips, and its frames' widths
            over their heights.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    features: Any = "sift"
    regressor: Any = None
    n_jobs: int | None = None
    crop: bool = True
    augment: bool = True
    relevance: bool = True
    refine: bool = True
    smooth: bool = True
    random_state: Any = 0
    progress: bool = False

    def fit(
        self,
        frames: Iterable[Any],
        joints: Any,
        groups: Any = None,
        times: Any = None,
        names: Sequence[str] | None = None,
    ) -> Self:
        """Learn from labelled frames.

        Args:
            frames: an array, or any iterable of images of any sizes. It is read once, and only a
                small copy of each labelled frame is kept.
            joints: (N, J, 2) as x, y in each frame's pixels, or (N, J, 3); NaN where unlabelled.
            groups: (N,) each frame's clip; by default all are one clip.
            times: (N,) each frame's number in its clip, when frames have been left out.
            names: (J,) the joints' names, kept as `joint_names_`.
        """
        for name in SWITCHES:
            check_choice(name, getattr(self, name), (True, False))
        if self.regressor is not None and not hasattr(self.regressor, "predict"):
            raise ValueError(f"regressor must be None or an estimator; got {self.regressor!r}.")
        transformer = as_transformer(self.features)
        data = read_labelled(frames, joints, groups, times, reads_masks(transformer))
        if names is not None and len(names) != data.joints.shape[1]:
            raise ValueError(f"names has {len(names)} entries for {data.joints.shape[1]} joints.")
        labelled = np.isfinite(data.joints).any(axis=(0, 2))
        data = replace(data, joints=data.joints[:, labelled])
        with one_thread(), tqdm(desc="Fitting", total=3, disable=not self.progress) as bar:
            self._fit(data, transformer, bar.update)
        self.rows_, self.labelled_ = data.rows, labelled
        self.joint_names_ = None if names is None else list(names)
        self.n_clips_, self.aspects_ = len(np.unique(data.clips)), data.aspects
        return self

    @property
    def n_axes_(self) -> int:
        return self.usual_.shape[-1]

    @property
    def reads_masks(self) -> bool:
        """Whether the frames are silhouettes."""
        return reads_masks(as_transformer(self.features))

    def _fit(self, data: Labelled, transformer: Any, tick: Callable[[], Any]) -> None:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        n, masks, n_jobs = len(data.frames), reads_masks(transformer), self.n_jobs
        fold = fold_numbers(n, data.clips, FOLDS)
        view = SilhouetteView() if masks else choose_view(data.frames, data.joints, fold, self.crop)
        windows, places = cut_all(view, data.frames)
        refine, experts = (self.refine and data.joints.shape[2] == d for d in (2, 3))
        poses = into_window(data.joints, places)
        describer = Describer.fit(transformer, windows, poses, fold, refine)
        quick = self.regressor is None and (masks or transformer is None)
        n_rows = self.augment * (ROWS if quick else CUSTOM_ROWS)
        poses, X, *maps = training_rows(windows, poses, describer, masks, n_rows, rng, n_jobs)
        Y, folds = poses.reshape(len(X), -1), np.resize(fold, len(X))
        tick()

        guess: Guess | CustomGuess
        if self.regressor is None:
            guess, guessed, novelty = fit_guess(X, Y, folds, self.relevance, experts, rng, n_jobs)
        else:
            guess, guessed, novelty = fit_custom(self.regressor, X, Y, folds, n_jobs)
        guessed, refiner = guessed.reshape(poses.shape), None
        tick()

        if refine:
            size = frame_size(windows[0])
            refiner = fit_refiner(maps, size, poses, guessed, folds, n, rng, n_jobs)
        held_out, signs = second_look(refiner, maps, guessed[:n], novelty[:n], fold)
        error_model = ErrorModel.fit(signs, held_out - poses[:n])
        self.stages_ = Stages(
            view, windows.ndim == 4, describer, guess, refiner, error_model, poses.shape[1:]
        )
        smoothed = self._calibrate(data, fold, *into_frame(held_out, places), error_model(signs))
        error = partial(_error, data)
        near = (held_out_poses(X[:n], Y[:n], fold, k).reshape(held_out.shape) for k in (1, 3, 10))
        self.validation_ = {
            "PoseTracker": error(smoothed),
            "k-NN": min(error(into_frame(pose, places)[0]) for pose in near),
            "mean pose": error(held_out_poses(X[:n], data.joints, fold, None)),
        }
        tick()

    def _calibrate(
        self,
        data: Labelled,
        fold: np.ndarray,
        alone: np.ndarray,
        scale: np.ndarray,
        relative: np.ndarray,
    ) -> np.ndarray:
        """Learn the smoothing and the spreads from held-out joints, and return them smoothed."""
        truth = data.joints
        self.strength_, self.motions_, smoothed = np.zeros(truth.shape[1]), None, alone
        if self.smooth:
            self.strength_, smoothed = choose_smoothing(
                alone, relative, truth, data.clips, data.times
            )
            self.motions_, smoothed = choose_motions(
                smoothed, truth, data.clips, data.times, fold, partial(_error, data)
            )
        self.std_ = np.array(
            [calibrate((p - truth) / (scale * relative)) for p in (alone, smoothed)]
        )
        widest = np.nanstd(truth, axis=0) + 3 * self.std_[0] * scale.mean(axis=0)
        self.usual_ = np.array([np.nanmean(truth, axis=0), widest])  # for frames that show nothing
        return smoothed

    def predict(self, frames: Iterable[Any], groups: Any = None, return_std: bool = False) -> Any:
        """Joints (N, J, d) for an array or any iterable of frames, in those frames' pixels.

        Given each frame's clip in `groups` (N,), a clip's frames are taken as consecutive and
        smoothed; otherwise each frame stands alone. With `return_std` the spreads (N, J, d) come
        too, and `joints ± 1.645 std` is a 90% interval.
        """
        check_is_fitted(self, "rows_")
        blocks = list(self.stages_.estimates(frames, self.n_jobs))
        if not blocks:
            raise ValueError("There are no frames to predict. Was the iterator used up already?")
        found = [np.concatenate(parts) for parts in zip(*blocks, strict=True)]
        if groups is not None:
            clips = check_clips(groups, len(found[0]))
            order = np.argsort(clips, kind="stable")
            for rows in np.split(order, np.flatnonzero(np.diff(clips[order])) + 1):
                pieces = np.split(rows, range(BLOCK, len(rows), BLOCK))  # as `track` sees them
                clip = self._in_time([a[r] for a in found] for r in pieces)
                found[0][rows] = np.concatenate([block[0] for block in clip])
        joints, std = self._finish(found, smoothed=groups is not None)
        return (joints, std) if return_std else joints

    def track(self, frames: Iterable[Any]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield joints (J, d) and their spreads (J, d) for each frame of one clip, in order.

        Frames are read about a hundred ahead, and memory does not grow with the video. A blank
        frame gets the joints between its neighbours', and a wide spread.
        """
        check_is_fitted(self, "rows_")
        for block in self._in_time(self.stages_.estimates(frames, self.n_jobs)):
            yield from zip(*self._finish(block, smoothed=True), strict=True)

    def _in_time(self, blocks: Iterable[list[np.ndarray]]) -> Iterator[tuple[np.ndarray, ...]]:
        return smooth_stream(blocks, self.strength_, self.motions_)

    def _finish(self, found: Sequence[np.ndarray], smoothed: bool) -> np.ndarray:
        """From `Stages.estimates` to joints and spreads in the user's units: (2, N, J, d)."""
        joints, relative, scale, size = found
        joints = np.where(np.isnan(joints), self.usual_[0], joints)
        std = np.where(
            np.isnan(relative), self.usual_[1], self.std_[int(smoothed)] * relative * scale
        )
        if joints.shape[2] == 2:
            joints, std = joints * size - 0.5, std * size
        result = np.full((2, len(joints), len(self.labelled_), joints.shape[2]), np.nan)
        result[:, :, self.labelled_] = joints, std
        return result


def _error(data: Labelled, joints: np.ndarray) -> float:
    return mean_distance((joints - data.joints) * data.units)
