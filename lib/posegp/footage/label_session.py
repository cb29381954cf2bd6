"""What the labeller asks for next, and what each of its buttons does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from posegp.footage.label_file import LabelFile


@dataclass(frozen=True)
class _Edit:
    frame: int
    joint: int
    after: np.ndarray
    was_hidden: bool
    revert: Callable[[], None]


class LabelSession:
    """A walk through the unlabelled joints of some frames.

    Attributes:
        frame, joint: what the next click is for. With no joint, a click does nothing.
        guesses: by frame, a model's (J, 2) joints, NaN where it offers none.
        hidden: the (frame, joint) pairs that were passed over as hidden.
    """

    def __init__(
        self, file: LabelFile, frames: Sequence[int], guesses: Mapping[int, np.ndarray]
    ) -> None:
        self.file, self.frames, self.guesses = file, list(frames), guesses
        self.hidden: set[tuple[int, int]] = set()
        self.history: list[list[_Edit]] = []
        self.go(self.frames[0])

    def to_do(self, frame: int) -> list[int]:
        """A frame's joints that are neither labelled nor hidden."""
        gaps = np.flatnonzero(np.isnan(self.file.joints(frame)[:, 0])).tolist()
        return [joint for joint in gaps if (frame, joint) not in self.hidden]

    def offered(self, frame: int) -> dict[int, list[float]]:
        """The model's places for the joints that are still to do."""
        guess = self.guesses.get(frame)
        if guess is None:
            return {}
        return {j: guess[j].tolist() for j in self.to_do(frame) if np.isfinite(guess[j]).all()}

    def go(self, frame: int, joint: int | None = None) -> None:
        """Show a frame, and ask for a joint: by default its first that is still to do."""
        self.frame = frame
        self.joint = next(iter(self.to_do(frame)), None) if joint is None else joint

    def place(self, frame: int, places: Mapping[int, Sequence[float]]) -> None:
        """Save joints of one frame as one step to undo, and move on. NaN marks one as hidden."""
        seen, was_open = self.file.joints(frame), bool(self.to_do(frame))
        with self.file.editing():
            for joint in places:
                self._check_unchanged(frame, joint, seen[joint])
            edits = [self._place(frame, joint, *place) for joint, place in places.items()]
        self.history.append(edits)
        later = [joint for joint in self.to_do(frame) if joint > max(places)]
        self.go(frame, next(iter(later), None))
        if was_open and self.joint is None:
            self.go(next(filter(self.to_do, self.frames[self.frames.index(frame) :]), frame))

    def undo(self) -> None:
        """Take back the last step, and ask for its joint again."""
        edits = self.history.pop()
        with self.file.editing():
            for edit in edits:
                self._check_unchanged(edit.frame, edit.joint, edit.after)
            for edit in edits:
                edit.revert()
                (self.hidden.add if edit.was_hidden else self.hidden.discard)(
                    (edit.frame, edit.joint)
                )
        self.go(edits[0].frame, edits[0].joint)

    def _place(self, frame: int, joint: int, x: float, y: float) -> _Edit:
        was_hidden = (frame, joint) in self.hidden
        revert = self.file.place(frame, joint, round(x, 1), round(y, 1))
        self.hidden.discard((frame, joint))
        if np.isnan(x):
            self.hidden.add((frame, joint))
        return _Edit(frame, joint, self.file.joints(frame)[joint], was_hidden, revert)

    def _check_unchanged(self, frame: int, joint: int, seen: np.ndarray) -> None:
        if not np.allclose(self.file.joints(frame)[joint], seen, 0, 0.01, equal_nan=True):
            self.go(frame, joint)
            raise ValueError(
                f"Someone else has just changed {self.file.names[joint]} in this frame, and their "
                "label is kept. Click again to replace it."
            )
