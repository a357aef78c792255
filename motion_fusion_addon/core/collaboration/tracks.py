"""Everyone's tracks: a rehearsal's stretches joined, with the stands between them and the gestures."""

import math
from itertools import pairwise

import numpy as np

from ..plan import Gesture, Manner, Phase, Track
from ..shot import Shot
from .meetings import Venue
from .rehearsal import Rehearsal
from .stretch import Stretch

LAST_STAND = 0.7
"""s for which everyone stands at the end."""


def tracks_of(shot: Shot, venues: list[Venue], run: Rehearsal) -> dict[str, Track]:
    """A track of the whole shot for each character, by name."""
    gestures: dict[str, list[Gesture]] = {name: [] for name in run.moves}
    for index, venue in enumerate(venues):
        names, action = venue.meeting.characters, venue.meeting.action
        for name, partner, target in zip(names, names[::-1], venue.targets, strict=True):
            gestures[name].append(Gesture(action, partner, target, *run.meetings[index]))
    frames = shot_length(shot, run)
    return {
        name: track_of([move.stretch for move in moves], frames, tuple(gestures[name]))
        for name, moves in run.moves.items()
    }


def shot_length(shot: Shot, run: Rehearsal) -> int:
    """The length of the shot: until the last one stands at its goal, and every pin and look is over."""
    ends = [max(moves[-1].stretch.last / shot.fps, moves[-1].cue.due or 0) for moves in run.moves.values()]
    for character in shot.characters:
        ends += [pin.end for pin in character.pins] + [look.end for look in character.looks]
    return math.ceil((max(ends) + LAST_STAND) * shot.fps) + 1


def track_of(stretches: list[Stretch], frames: int, gestures: tuple[Gesture, ...] = ()) -> Track:
    """Join stretches that follow each other, standing still before, between and after them."""
    rows, numbers, manners = np.zeros(frames, int), [], list[Manner]()
    row = 0
    for stretch in stretches:
        count = len(stretch.position)
        rows[stretch.first :] = row + np.minimum(np.arange(frames - stretch.first), count - 1)
        row += count
        manners += [manner for manner in dict.fromkeys(stretch.manners) if manner not in manners]
        numbers.append(np.array([manners.index(manner) for manner in stretch.manners])[stretch.manner])
    manner = np.concatenate(numbers)[rows]
    return Track(
        position=np.concatenate([stretch.position for stretch in stretches])[rows],
        facing=np.unwrap(np.concatenate([stretch.facing for stretch in stretches]))[rows],
        headroom=np.concatenate([stretch.headroom for stretch in stretches])[rows],
        room=np.concatenate([stretch.room for stretch in stretches])[rows],
        phases=tuple(Phase(manners[manner[start]], start, end) for start, end in _stretches_of(manner)),
        gestures=gestures,
    )


def _stretches_of(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and the end (excluded) of each run of equal values."""
    return list(pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]))
