"""A view that follows the subject: a GP finds its middle, its heading and its size in the frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import circstd

from posegp._arrays import thin
from posegp.features.frames import resize
from posegp.tracking.copies import relit
from posegp.tracking.scores import CELL, Picture, Scorer, bumps, fit_scorer
from posegp.tracking.sparse import draw
from posegp.tracking.views import Cut, cut, frame_size, turning

BODY = 40  # the subject's usual size while it is sought, in pixels
LARGEST = 400  # but the frame is searched at no more than about this many pixels a side
CROP = 64  # the side of a copy of the subject, in pixels
BUMP = 1.2  # cells
POINTS, WIDTH = 800, 0.7
FRAMES, COPIES, PLACES = 150, 600, 20  # whole frames; turned copies; the cells taken from each copy


@dataclass(frozen=True, eq=False)
class Locator:
    """Finds a box: x and y in shares of the frame, a heading, and the log of a size in shares.

    Attributes:
        sizes: (S, 2) the widths and heights that the training frames came in.
        side: the geometric mean of a frame's sides while it is searched.
        usual: the subject's usual size, as a share of that.
        turn: the spread of its headings, in radians.
    """

    scorer: Scorer
    sizes: np.ndarray
    side: float
    usual: float
    turn: float

    def readings(self, size: np.ndarray) -> np.ndarray:
        """The widths and heights (R, 2) to search a frame at.

        A frame of a new size may have been resized, stretched, cropped or given a border. Each
        reading is tried, and the one in which the subject is clearest wins.
        """
        known = self.sizes[np.abs(np.log(self.sizes / size)).sum(axis=1).argmin()]
        found = np.array([known, size, *np.outer(known / size, size)]) / np.sqrt(known.prod())
        found = found[(found.prod(axis=1) < 16) & (found.prod(axis=1) > 0.1)]
        distinct = np.unique(np.round(10 * np.log(found / found[0])), axis=0, return_index=True)[1]
        return self.side * found[np.sort(distinct)]

    def __call__(self, frame: np.ndarray, fold: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The box, and the frame's width and height in the units of the box's size."""
        readings = self.readings(frame_size(frame)) if fold is None else [_shrunk(frame, self.side)]
        found = [self._search(resize(frame, _shape(size)), fold) for size in readings]
        best = np.argmax([height for height, _ in found])
        return found[best][1], readings[best] / self.side

    def _search(self, image: np.ndarray, fold: int | None) -> tuple[float, np.ndarray]:
        """Score every fourth cell, look again round the best few, and let the clearest vote."""
        picture = Picture.of(image)
        places = np.flatnonzero((picture.middles % 2 < 1).all(axis=1))
        scores = self.scorer(picture.describe(places), fold)[:, 0]
        spots, votes = (
            picture.middles[places] * frame_size(image) / picture.size,
            list[np.ndarray](),
        )
        while not votes or (len(votes) < 3 and scores.max() > votes[0][0] / 3):
            spot = spots[scores.argmax()]
            votes.append(self._vote(image, spot, 0, fold))
            scores[np.abs(spots - spot).max(axis=1) < 3 * CELL] = -1
        spot = max(votes, key=lambda vote: vote[0])[1:3]
        # A subject that turns freely is also looked at from the other sides.
        turns = np.pi / 2 * np.array([0, 1, -1, 2])
        odds = bumps(turns[:, None], 2 * self.turn)
        views = np.array([self._vote(image, spot, turn, fold) for turn in turns[odds > 0.05]])
        height, x, y, cos, sin, size = np.average(views, 0, odds[odds > 0.05] * views[:, 0] ** 2)
        middle = np.array([x, y]) / frame_size(image)
        return height, np.array([*middle, np.arctan2(sin, cos), np.log(self.usual) + size])

    def _vote(
        self, image: np.ndarray, spot: np.ndarray, turn: float, fold: int | None
    ) -> np.ndarray:
        """What the cells round a spot say: their score; x, y; the heading's cos, sin; log size."""
        picture = Picture.of(cut(image, spot, CROP * turning(turn), (CROP, CROP))[0])
        offsets = picture.middles - picture.size / 2
        places = np.flatnonzero(np.abs(offsets).max(axis=1) < 3)
        scores = self.scorer(picture.describe(places), fold)
        weights = np.maximum(scores[:, 0], 1e-3)
        dx, dy, *heading, size = weights @ scores[:, 1:] / (weights @ weights)
        step = CELL * (weights**2 @ offsets[places] / (weights @ weights) + (dx, dy))
        return np.r_[weights.max(), spot + step @ turning(turn), heading @ turning(turn), size]


def _shrunk(frame: np.ndarray, side: float) -> np.ndarray:
    return side * frame_size(frame) / np.sqrt(frame_size(frame).prod())


def _shape(size: np.ndarray) -> tuple[int, int]:
    width, height = np.maximum(np.round(size / CELL), 2).astype(int) * CELL
    return int(height), int(width)


def fit_locator(
    frames: Sequence[np.ndarray],
    boxes: np.ndarray,
    sizes: np.ndarray,
    fold: np.ndarray,
    augment: bool,
    rng: np.random.Generator,
) -> Locator:
    """Learn from the true boxes (N, 4), on whole frames and on turned copies of the subject."""
    usual = np.exp(np.median(boxes[:, 3]))
    side = min(BODY / usual, LARGEST)
    rows = thin(len(frames), COPIES)
    small = {row: resize(frame := frames[row], _shape(_shrunk(frame, side))) for row in rows}

    # Copies turn about as freely as the subject does.
    turn = float(min(circstd(boxes[:, 2]), np.pi) + 0.05)

    def example(image: np.ndarray, box: np.ndarray, count: int, row: int) -> tuple:
        picture = Picture.of(image)
        offsets = box[:2] * picture.size - picture.middles
        bump = bumps(offsets, BUMP)
        # Places that stand out from the rest are the ones that could be taken for the subject.
        odd = np.square(picture.cells - picture.cells.mean(axis=(0, 1))).sum(axis=2).ravel() + 1e-9
        places = draw(8 * bump / (2 * np.pi * BUMP**2) + count * odd / odd.sum(), count, rng)
        # The bump is scored, and also the bump times the way to the middle, the heading, the size.
        rest = np.tile([np.cos(box[2]), np.sin(box[2]), box[3] - np.log(usual)], (len(places), 1))
        wanted = np.column_stack([np.ones(len(places)), offsets[places], rest])
        return picture, places, bump[places, None] * wanted, fold[row]

    def examples() -> Iterator[tuple]:
        for row in np.resize(rows[thin(len(rows), FRAMES)], min(FRAMES, 4 * len(rows))):
            image = relit(small[row], rng, 2) if augment else small[row]
            yield example(image, boxes[row], 3 * PLACES, row)
        for row in np.resize(rows, augment * min(COPIES, 10 * len(rows))):
            heading, zoom = rng.choice(boxes[:, 2]) + rng.normal(0, turn), rng.normal(0, 0.1)
            sides = CROP * np.exp(-zoom) * turning(boxes[row, 2] - heading)
            shift = rng.normal(0, 0.05, 2)
            middle = boxes[row, :2] * frame_size(small[row]) - shift @ sides
            image = cut(small[row], middle, sides, (CROP, CROP))[0]
            box = np.array([*shift + 0.5, heading, boxes[row, 3] + zoom])
            yield example(relit(image, rng, 2), box, PLACES, row)

    return Locator(fit_scorer(examples(), POINTS, WIDTH, rng), sizes, side, usual, turn)


@dataclass(frozen=True, eq=False)
class LocatedView:
    """A window round the locator's box.

    Attributes:
        bounds: (2, 2) the window's middle and extent in the box's own axes and size.
        turns, zooms: whether the window follows the box's heading, and its size.
    """

    locator: Locator
    bounds: np.ndarray
    shape: tuple[int, int]
    turns: bool
    zooms: bool

    def __call__(self, frame: np.ndarray) -> Cut:
        return self.around(frame, *self.locator(frame))

    def axes(self, box: np.ndarray) -> np.ndarray:
        """The box's two axes, each as long as its size."""
        usual = self.locator.usual
        size = np.clip(np.exp(box[3]), usual / 4, 4 * usual) if self.zooms else usual
        return size * turning(self.turns * box[2])

    def around(self, frame: np.ndarray, box: np.ndarray, scene: np.ndarray | None = None) -> Cut:
        """The window at a given box."""
        size = frame_size(frame)
        axes = self.axes(box) * (np.sqrt(size.prod()) if scene is None else size / scene)
        middle = box[:2] * size + self.bounds[0] @ axes
        return cut(frame, middle, self.bounds[1][:, None] * axes, self.shape)
