"""Following people in ordinary clothes through one camera's footage, each by their looks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats
from ...progress import Job, Progress
from ...skeleton.joints import UPPER
from ..camera import Size
from ..fitting.layout import ANATOMY
from ..footage import Footage, Picture
from ..requests import Box, Boxes
from .blazepose import Crop, Detection, PoseModel
from .looks import ALIKE, UNLIKE, Looks
from .steadying import BackgroundWatch, Shake
from .tracks import Tracks

_WHOLE_SIDE, _SEARCH_SIDES = 1.1, (0.8, 0.5)  # of the crops that search for a person, in picture heights
_CROPS_PER_SIDE = 3  # those crops lie a side over this apart
_EDGE_PARTS = 5  # and their centres at least a side over this from the picture's left and right edges
_LEGS = ANATOMY.joints >= UPPER
_SIDEWAYS = (np.pi / 2, -np.pi / 2)
_JITTER = 0.012  # crop sides by which a pose may change between two sightings
_POSE_SPEED = 0.4  # and by which it may change in each second between them
_RETRY_ZOOM = 1.15  # of the crops that vote on which way a new person faces
_RETRY_TURN = np.radians(20)  # the model often takes front for back in one crop, and not in a turned one
_SUDDEN_TURN = np.radians(40)  # of the trunk between two sightings: the model is taking front for back
_REVERSAL_COST = 0.7  # of such a sighting: its sides can be repaired, but not its depths
_PLAIN = 0.7  # the cost under which a sighting needs no second attempt
_LONGEST_REVERSAL = 1.0  # seconds after which such sightings are believed
_LOST = 0.25  # seconds without a sighting, after which the whole picture is searched too


@dataclass(eq=False)
class _Person:
    """What is remembered of a performer: the `last` sighting, and the way to their `left`, with times."""

    looks: Looks
    crop: Crop
    last: Detection
    seen_at: float
    left: Floats
    left_at: float

    def cost(self, found: Detection, picture: Picture, time: float) -> float:
        """Low for a sighting that looks and stands as they last did; infinite for someone else."""
        unlike = self.looks.distance(picture, found.pixels)
        jump = _change(self.last, found) / (_JITTER + _POSE_SPEED * (time - self.seen_at))
        cost = max(unlike / ALIKE, jump) + _REVERSAL_COST * self._is_reversed(found, time)
        return cost if unlike < UNLIKE else np.inf

    def remember(self, found: Detection, picture: Picture, time: float) -> None:
        """Take a sighting as theirs."""
        seconds, self.last, self.seen_at = time - self.seen_at, found, time
        self.looks.update(picture, found.pixels, min(seconds, _LOST))
        self.crop = self.crop.towards(found.crop, seconds)
        if not self._is_reversed(found, time):
            self.left, self.left_at = found.left, time

    def _is_reversed(self, found: Detection, time: float) -> bool:
        turned = found.left @ self.left < np.cos(_SUDDEN_TURN)
        return bool(turned) and time - self.left_at < _LONGEST_REVERSAL


def _change(before: Detection, after: Detection) -> float:
    """The mean crop sides by which landmarks have moved within the body, however its sides are named."""
    moves = np.ma.masked_invalid(after.pixels[[np.arange(len(ANATOMY)), ANATOMY.twins]] - before.pixels)
    moves = np.sqrt(((moves - moves.mean((0, 1))) ** 2).sum(-1)).filled(0.0)
    return sum(moves[:, half].sum(1).min() for half in (_LEGS, ~_LEGS)) / len(ANATOMY) / before.crop.side


class _Follower:
    """Keeps to one person: the one in each box or, with no box at all, the first who is found."""

    def __init__(self, footage: Footage, model: PoseModel, boxes: Boxes) -> None:
        self._name, self._model, self._boxes = footage.name, model, boxes
        self._crops = _search_crops(footage.size)
        self._search = cycle(self._crops)
        self._person: _Person | None = None
        self._colours: Floats | None = None
        self._rows: list[Floats] = []

    def follow(self, time: float, picture: Picture) -> None:
        """Take in the next frame."""
        frame = len(self._rows)
        if self._person and frame not in self._boxes:
            found = self._again(self._person, picture, time)
        elif found := self._first(picture, frame):
            found = self._most_usual(picture, found)
            looks = Looks(picture, found.pixels, found.square, found.mask)
            self._person = _Person(looks, found.crop, found, time, found.left, time)
            self._colours = looks.parts if self._colours is None else self._colours
        unseen = np.full((len(ANATOMY), 6), np.nan)
        self._rows.append(np.column_stack([found.pixels, found.sigma, found.lifted]) if found else unseen)

    def tracks(self, shake: Shake) -> Tracks:
        """Where they were, as a still camera would have seen it."""
        table = np.array(self._rows)
        return Tracks(
            shake.times, shake.steadied(table[..., :2]), table[..., 2], table[..., 3:], self._colours
        )

    def _first(self, picture: Picture, frame: int) -> Detection | None:
        if frame in self._boxes:
            return self._in_box(picture, self._boxes[frame], frame)
        crops = [] if self._boxes else [next(self._search)] if frame else self._crops
        return next(filter(None, (self._model.settle(picture, crop) for crop in crops)), None)

    def _most_usual(self, picture: Picture, found: Detection) -> Detection:
        """Of several sightings of a new person, the one that faces as most do: the later ones follow it."""
        crop = found.crop
        crops = [crop.turned(turn) for turn in (_RETRY_TURN, -_RETRY_TURN)]
        crops += [Crop(crop.centre, crop.up * zoom) for zoom in (_RETRY_ZOOM, 1 / _RETRY_ZOOM)]
        sightings = [found, *filter(None, (self._model.look(picture, each) for each in crops))]
        usual = np.sum([each.left for each in sightings], 0)
        return next((each for each in sightings if each.left @ usual > len(sightings) / 4), found)

    def _in_box(self, picture: Picture, box: Box, frame: int) -> Detection:
        """The person in a box. A wide box may hold one who is filmed on their side."""
        upright = Crop.round(box)
        turns = (0, *_SIDEWAYS) if box[2] > box[3] else (0,)
        found = [self._model.settle(picture, upright.turned(turn)) for turn in turns]
        best = max(filter(None, found), key=lambda detection: detection.presence, default=None)
        if best is None:
            raise MotionFusionError(
                f"Nobody is in view in the box on {f'frame {frame}' if frame else 'the first frame'} of "
                f"{self._name}.\n"
                "Draw it round the whole performer, and check that the videos are not swapped."
            )
        return best

    def _again(self, person: _Person, picture: Picture, time: float) -> Detection | None:
        """The first sighting that is plainly theirs, or else the likeliest."""
        best, least = None, np.inf
        for found in filter(None, self._sightings(person, picture, time)):
            if (cost := person.cost(found, picture, time)) < least:
                best, least = found, cost
            if least < _PLAIN:
                break
        if best:
            person.remember(best, picture, time)
        return best

    def _sightings(self, person: _Person, picture: Picture, time: float) -> Iterator[Detection | None]:
        """What the model finds, the likeliest attempt first."""
        yield self._model.look(picture, person.crop)
        yield self._model.look(picture, person.crop, person.looks.alone)
        if time - person.seen_at > _LOST:
            yield self._model.settle(picture, next(self._search))
        else:
            upwards = -np.copysign(_RETRY_TURN, person.crop.up[0])
            yield from (self._model.look(picture, person.crop.turned(turn)) for turn in (upwards, -upwards))


def track_people(
    footage: Footage, model: PoseModel, boxes: Sequence[Boxes]
) -> Job[tuple[list[Tracks], Shake]]:
    """Follow each performer, given their boxes in this footage, and watch the background."""
    followers, watch = [_Follower(footage, model, own) for own in boxes], BackgroundWatch(footage.size)
    for frame, (time, picture) in enumerate(footage.frames()):
        watch.add(time, picture)
        for follower in followers:
            follower.follow(time, picture)
        yield Progress(f"Tracking {footage.name}", min(1.0, frame / footage.count))
    shake = watch.shake()
    return [follower.tracks(shake) for follower in followers], shake


def _search_crops(size: Size) -> list[Crop]:
    """The whole frame, then overlapping squares of it, large before small and central before outer.

    Last come the large ones turned either way, for a camera that lay on its side.
    """
    middle = np.divide(size, 2)
    crops = [Crop(middle, np.array([0.0, -_WHOLE_SIDE * size[1]]))]
    for side in (share * size[1] for share in _SEARCH_SIDES):
        across, down = (
            np.arange(-count, count + 1) * side / _CROPS_PER_SIDE
            for count in ((middle - side / _EDGE_PARTS) // (side / _CROPS_PER_SIDE))
        )
        shifts = sorted(
            ((x, y) for x in across for y in down if abs(y) < middle[1] - side / _CROPS_PER_SIDE),
            key=np.linalg.norm,
        )
        crops += [Crop(middle + shift, np.array([0.0, -side])) for shift in shifts]
    large = [crop for crop in crops if crop.side > min(_SEARCH_SIDES) * size[1]]
    return crops + [crop.turned(turn) for crop in large for turn in _SIDEWAYS]
