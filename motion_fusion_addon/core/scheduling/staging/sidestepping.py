"""Courses on which the body does not face the way it goes: short moves, and gaps that it sidles through."""

import math
from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools
from ...math.curves import ease, runs, window
from ...model.modes import Mode, are_in
from ...skeleton.body import Body
from .course import Course

SHORT_MOVE, LONGEST_SHORT_MOVE = 1.15, 1.2
"""The furthest that anyone goes sideways or backwards before turning: in legs, and at most in metres."""
TURN_SAVED = math.radians(60)
"""Side and back steps are taken where they save this much turning."""
MOST_TURNED = math.radians(100)
"""The most that the body turns during such a move."""
MOST_BENT = math.radians(30)
"""The most that its route may bend."""
SIDLE = math.radians(80)
"""How far the body turns to sidle through a gap. At half of that its toes would strike the sides."""
SIDLE_ROOM = 1.12
"""In shoulder radii to either side: a narrower gap is sidled through."""
LONGEST_SIDLE = 0.8
"""Metres. Through a longer gap it walks, with only its shoulders turned."""
SIDLE_HOLD, SIDLE_TURN = 0.05, 0.7
"""Metres on either side of a gap: for which it is turned in full, and in which it turns."""


def short_move(body: Body) -> float:
    """The metres that a body goes sideways or backwards before it would rather turn."""
    return min(SHORT_MOVE * body.leg_length, LONGEST_SHORT_MOVE)


def stepped(course: Course, facing: float, end_facing: float) -> Course:
    """A short course taken in side or back steps from one facing to another; itself, if walking is easier."""
    travel, turn = course.heading - course.askew, rot.wrapped(end_facing - facing)
    walked_turns = abs(rot.wrapped(float(travel[0]) - facing)) + abs(
        rot.wrapped(end_facing - float(travel[-1]))
    )
    plain = len(course.pieces) == 1 and _walking(course).all() and np.ptp(travel) < MOST_BENT
    if not plain or abs(turn) > MOST_TURNED or walked_turns - abs(turn) < TURN_SAVED:
        return course
    heading = facing + turn * ease(course.along / course.along[-1])
    return replace(course, heading=heading, askew=heading - travel)


def sidled(course: Course, body: Body) -> Course:
    """A course that goes sideways through each short gap which is hardly as wide as the shoulders."""
    route, along, askew = course.route, course.along, np.zeros(len(course.along))
    square = ~_walking(course)
    square[np.ravel([(piece.first, piece.last) for piece in course.pieces])] = True
    for first, end in runs(route.room[route.sample_at(along)].mean(1) < SIDLE_ROOM * body.shoulder_radius):
        share = window(along, along[first] - SIDLE_HOLD, along[end - 1] + SIDLE_HOLD, SIDLE_TURN)
        if along[end - 1] - along[first] < LONGEST_SIDLE and not share[square].any():
            askew = np.maximum(askew, SIDLE * share)
    return replace(course, heading=course.heading + askew, askew=askew)


def _walking(course: Course) -> Bools:
    """(samples,), whether it is at an upright walk or run."""
    return are_in((span.manner for span in course.route.spans), [Mode.WALK, Mode.RUN])[course.span]
