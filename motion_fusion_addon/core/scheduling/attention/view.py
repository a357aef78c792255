"""What one character can see, and when it is free to look."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...memo import Memo
from ...model.glance import RELEASE, Glance
from ...model.modes import LEAPS, Mode
from ...model.segment import TimedSegment
from ...model.shot import Character
from ...model.things import Movement
from ...model.track import Track
from ..behaviour.sight import eyes_of, in_sight

SHORTEST = 0.4
"""Seconds. A glance that would be shorter is not taken."""
SIGHT_INTERVAL = 0.1
"""Seconds between the rays that test a line of sight."""
SHORT_OF = 0.15
"""Metres before a target at which those rays end, since it may lie on the set."""
DIGITS = 3
"""Targets are rounded to millimetres, so that rounding in another's track does not void a solved motion."""


@dataclass(frozen=True)
class Interest:
    """How one kind of thing is looked at.

    Attributes:
        head: As in a `Glance`.
        field: Radians to either side within which it is seen.
        furthest: Metres.
        leads_in: The look may last right up to the act that it is for.
        grain: Metres. If given, a path is followed only so closely, and slight changes to it change no key.
    """

    head: float
    field: float
    furthest: float
    leads_in: bool = False
    grain: float = 0.0


@dataclass(frozen=True, eq=False)
class Occluders:
    """What blocks a line of sight: the set, and each part of a door that swings, as it lies when shut."""

    surface: Surface
    leaves: Sequence[tuple[Surface, Movement]]
    memo: Memo

    def clear(self, eyes: Floats, targets: Floats, frames: Ints) -> Bools:
        """(n,), whether nothing lies between pairs of points (n, 3) on their frames."""
        key = ("in sight", self.surface, eyes.tobytes(), targets.tobytes())
        clear = self.memo.recall(key, lambda: in_sight(self.surface, eyes, targets)).copy()
        for leaf, swing in self.leaves:
            ends = swing.moved_back(np.stack([eyes, targets], 1), swing.rows_of(frames))
            clear &= in_sight(leaf, ends[:, 0], ends[:, 1])
        return clear


@dataclass(frozen=True, eq=False)
class View:
    """One character's, along its track."""

    character: Character
    track: Track
    occluders: Occluders
    fps: float

    @cached_property
    def eyes(self) -> Floats:
        """(frames, 3), about where its eyes are, which in a seat is a thigh lower."""
        eyes, thigh = eyes_of(self.character, self.track.position), self.character.body.leg_bones[0].mean()
        for timed in self.track.timeline:
            if timed.segment.seated is not None:
                share = curves.ramp(np.arange(len(eyes)), timed.start, _moves_until(timed) + 1)
                eyes[:, 2] += (-thigh if timed.segment.seated else thigh) * share
        return eyes

    @cached_property
    def taken(self) -> Bools:
        """(frames,), whether a look, a task, a leap, a stoop or a balanced prop has a use for the head."""
        track = self.track
        taken = track.scripted | track.in_modes([Mode.STOOP, *LEAPS]) | bool(self.character.carry)
        for look in self.character.looks:
            taken[curves.frame_span(look.start, look.end, len(track), self.fps)] = True
        for since, timed in self.track.approaches:
            acts = timed.act.acts and timed.task.holds and not (timed.segment.seated or timed.task.companions)
            if acts or timed.gesture or timed.act.directs_gaze or timed.task.look is not None:
                taken[timed.start : timed.end] = True
            if timed.task.balancing:
                taken[since : timed.end] = True
        return taken

    @cached_property
    def spare(self) -> Bools:
        """(frames,), whether there is time to look at something and back again before the head is needed."""
        return ~curves.widened(self.taken, RELEASE * self.fps)

    def glance(self, target: Floats, start: float, end: float, interest: Interest) -> Glance | None:
        """At a point (3,) or a path (frames, 3), for as much of the frames given as it is in view."""
        frames = np.arange(max(round(start), 0), min(round(end), len(self.track)))
        path = np.atleast_2d(target)
        places = path[np.minimum(frames, len(path) - 1)]
        line = places - self.eyes[frames]
        aside = rot.wrapped(np.arctan2(line[:, 1], line[:, 0]) - self.track.facing[frames])
        seen = (np.abs(aside) < interest.field) & (rot.norm(line) < interest.furthest)
        seen &= ~self.taken[frames] if interest.leads_in else self.spare[frames]
        if seen.sum() < SHORTEST * self.fps:
            return None
        step = curves.frames_in(SIGHT_INTERVAL, self.fps)
        ends = (places - SHORT_OF * rot.unit(line))[::step]
        clear = self.occluders.clear(self.eyes[frames[::step]], ends, frames[::step])
        first, last = curves.longest(seen & np.repeat(clear, step)[: len(frames)])
        if last - first < SHORTEST * self.fps:
            return None
        places = _coarse(places[first:last], interest.grain) if interest.grain else places[first:last]
        return Glance(int(frames[first]), places.round(DIGITS) + 0.0, interest.head)


def _coarse(path: Floats, grain: float) -> Floats:
    """A short path (frames, 3) as two straight lines, whose ends lie on a grid."""
    knots = (curves.sample(path, np.linspace(0, len(path) - 1, 3)) / grain).round() * grain
    return curves.sample(knots, np.linspace(0, 2, len(path)))


def _moves_until(timed: TimedSegment) -> int:
    """The frame on which a task's trajectory ends."""
    way = timed.segment.trajectory
    return timed.start + (len(way.position) if way else 0)
