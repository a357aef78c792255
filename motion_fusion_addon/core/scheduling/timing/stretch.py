"""Trajectory generation: from a path through the time lattice to a position and facing on every frame."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import map_coordinates

from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...math.curves import ramp, without_short
from ...model.abilities import abilities_of
from ...model.modes import Mode
from ...model.route import Manner
from ...model.segment import Trajectory
from ...model.shot import Character
from ..staging.course import SPACING, Course, blurred
from .time_lattice import HaltEvent, TimeLattice, turn_overlap, turn_seconds

BREAKS_INTO_RUN = 0.8
"""The share of the walk-to-run speed above which a runner is in the run mode."""
SHORTEST_RUN, SHORTEST_STAND = 0.7, 0.15
"""s. Shorter runs, gaps in a run, and stands do not change the mode."""
SLIGHTEST_TURN = math.radians(1)
"""rad. A character that stays in place skips a smaller turn."""
SCRIPT_TURN = 0.5
"""s over which a task's own trajectory blends in from the facing that the character really has."""
SWERVE_TURN = 0.6
"""The share of a swerve's angle by which the body turns. It takes the rest by stepping aside."""
_FLOOR_EVERY = 15
"""Samples between probes of the floor under a path that is offset from its route."""
_HIGHEST_BESIDE = 0.5
"""m above the route from which those probes are cast down."""
_LOOK_BACK = 0.02
"""m. Headroom and room are read from the first route sample past a point this far behind."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """One leg's trajectory, frame by frame, from frame `first` until the character stands.

    Attributes:
        position, facing: (frames, 3) in metres, and (frames,) in radians from +X.
        along: (frames,), metres along the course.
        headroom, room: (frames,) and (frames, 2), as in a `Route`.
        manner: (frames,), indices into `manners`.
        arrival: The time in seconds at which it stops walking; it may turn after that.
    """

    first: int
    fps: float
    position: Floats
    facing: Floats
    along: Floats
    headroom: Floats
    room: Floats
    manner: Ints
    manners: tuple[Manner, ...]
    arrival: float

    @property
    def last(self) -> int:
        return self.first + len(self.position) - 1

    @property
    def sets_off(self) -> float:
        """The time in seconds of the first step or turn; infinite if there is neither."""
        changes = np.flatnonzero((np.diff(self.along) != 0) | (np.diff(self.facing) != 0))
        return (self.first + int(changes[0])) / self.fps if len(changes) else math.inf

    @property
    def stands_on_the_way(self) -> float:
        """Seconds spent standing between the first step and the last."""
        return float(np.sum(np.trim_zeros(np.diff(self.along)) == 0) / self.fps)

    def time_at(self, along: Floats) -> Floats:
        """The time in seconds at which each distance along the course is reached."""
        return (self.first + np.searchsorted(self.along, along)) / self.fps


def stretch_of(
    lattice: TimeLattice,
    stations: Ints | Floats,
    character: Character,
    fps: float,
    end_facing: float | None,
    aside: Floats | None,
    surface: Surface,
) -> Stretch:
    """Sample a lattice path on every frame, with a quadratic B-spline through its stations (ticks + 1,).

    `aside` (course samples,) is the lateral offset, in metres to the left of the route.
    """
    course, arrival = lattice.course, lattice.arrival(len(stations) - 1)
    points, heading = _path(lattice.course, aside, surface)
    turns = _turns(lattice, heading)
    events = [(_begin(lattice, stations, event), event) for event in lattice.events]
    last_turn = (
        0.0 if end_facing is None else rot.wrapped(end_facing - (heading[-1] if turns else lattice.facing))
    )
    last_turn *= len(stations) > 1 or abs(last_turn) > SLIGHTEST_TURN
    turn_from = arrival - (
        turn_overlap(last_turn) + lattice.tick / 2 if len(stations) > 1 and lattice.walking[-1] else 0.0
    )
    finish = max(arrival, turn_from + turn_seconds(last_turn) if last_turn else 0.0)
    first = max(math.floor(lattice.start * fps) - 1, 0)
    if lattice.rolling:
        first = round((lattice.start + lattice.tick / 2) * fps)
    times = np.arange(first, math.ceil(finish * fps) + 1) / fps

    # A quadratic B-spline through the ticks: the speed changes steadily from one rate to the next.
    ticks = (times - lattice.start) / lattice.tick - 0.5
    padded = np.pad(np.interp(stations, np.arange(len(lattice.walked)), lattice.walked), 2, "edge")
    if lattice.rolling:
        padded[:2] = -padded[3] * np.array([2, 1])
    walked = map_coordinates(padded, [ticks + 2], order=2, mode="nearest", prefilter=False).round(9)
    along = walked.copy()
    facing = lattice.facing + last_turn * ramp(times, turn_from, turn_from + turn_seconds(last_turn))
    for begin, event in events:
        piece, turn = course.pieces[event.piece], turns[event.piece]
        if event.leap:
            length = course.along[piece.last] - course.along[piece.first]
            along += length * ramp(times, begin, begin + event.seconds)
        else:
            # Stepping aside can add to the turn that was allowed for; the rest of it is made while walking.
            facing += turn * ramp(times, begin, begin + (event.seconds if piece.leap else turn_seconds(turn)))
    bends = np.diff(heading, prepend=heading[0])
    bends[[piece.first for piece in course.pieces]] = 0.0
    facing += course.at(np.cumsum(bends), along)

    manner, manners = _manners(lattice, character, fps, walked, along, [(b - times[0], e) for b, e in events])
    nearest = course.route.sample_at(along - _LOOK_BACK)
    room = course.route.room[nearest]
    if aside is not None:
        moved = room + course.at(aside, along)[:, None] * (-1, 1)
        room = np.maximum(moved, np.minimum(room, character.body.radius))
    position, headroom = course.at(points, along), course.route.headroom[nearest]
    return Stretch(first, fps, position, facing, along, headroom, room, manner, manners, arrival)


def scripted_stretch(
    script: Trajectory, manner: Manner, walk: Manner, start: float, facing: float | None, fps: float
) -> Stretch:
    """A task's own trajectory as a stretch that begins at `start` seconds, blended in from `facing`."""
    count, first = len(script.position), round(start * fps)
    askew = 0.0 if facing is None else rot.wrapped(facing - float(script.facing[0]))
    facings = script.facing + askew * ramp(np.arange(count), min(SCRIPT_TURN * fps, count - 1), 0)
    room, arrival = np.column_stack([script.clearance] * 2), (first + count - 1) / fps
    manners, chosen = (manner, replace(manner, reason="", script=0), walk), np.zeros(count, int)
    chosen[-1] = 1
    if script.walked is not None:
        chosen[script.walked] = 2
    return Stretch(
        first,
        fps,
        script.position,
        facings,
        np.zeros(count),
        script.headroom,
        room,
        chosen,
        manners,
        arrival,
    )


def _begin(lattice: TimeLattice, stations: Ints | Floats, event: HaltEvent) -> float:
    """The time in seconds at which a turn on the spot, or a leap, begins."""
    leaves = int(np.searchsorted(stations, event.station, "right")) - 1
    return lattice.start + (leaves + 0.5) * lattice.tick + event.after


def _path(course: Course, aside: Floats | None, surface: Surface) -> tuple[Floats, Floats]:
    """A course's points (samples, 3) and headings (samples,), offset sideways and put on the floor there."""
    if aside is None:
        return course.points, course.heading
    shift = aside[:, None] * course.sideways
    drift = np.gradient(shift[:, 0] + 1j * shift[:, 1]) / SPACING
    points = course.points + np.pad(shift, ((0, 0), (0, 1)))
    some = np.unique(np.append(np.arange(0, len(points), _FLOOR_EVERY), len(points) - 1))
    above = np.array([course.points[some], points[some]])
    above[..., 2] += _HIGHEST_BESIDE
    on_route, beside = np.maximum(surface.floor_under(above.reshape(-1, 3)), -1e9).reshape(2, -1)
    limit = np.abs(aside[some])
    rise = np.interp(np.arange(len(points)), some, np.clip(beside - on_route, -limit, limit))
    points[:, 2] += blurred(rise, _FLOOR_EVERY * SPACING)
    return points, course.heading + SWERVE_TURN * np.angle(
        1 + drift * np.exp(1j * (course.askew - course.heading))
    )


def _turns(lattice: TimeLattice, heading: Floats) -> list[float]:
    """The turn on the spot before each piece, in radians; empty for a course of no length."""
    pieces = lattice.course.pieces if lattice.events else ()
    before = [lattice.facing, *(heading[piece.last] for piece in pieces)]
    return [rot.wrapped(heading[piece.first] - facing) for piece, facing in zip(pieces, before, strict=False)]


def _manners(
    lattice: TimeLattice,
    character: Character,
    fps: float,
    walked: Floats,
    along: Floats,
    events: list[tuple[float, HaltEvent]],
) -> tuple[Ints, tuple[Manner, ...]]:
    """Each frame's manner: the speed profile's, but idle while standing, and a walk where a run is slow."""
    profile, samples = lattice.profile, lattice.course.sample_at(along)
    leaps = [(begin, event.seconds, event.leap.manner) for begin, event in events if event.leap]
    plain = (plain_manner(character, Mode.IDLE), plain_manner(character, Mode.WALK))
    manners = (*profile.manners, *plain, *(manner for _, _, manner in leaps))
    idle, walk = len(profile.manners), len(profile.manners) + 1
    manner = profile.manner[samples]
    speed = np.diff(walked, append=walked[-1]) * fps

    modes = np.array([each.mode for each in manners])[manner]
    brisk = BREAKS_INTO_RUN * np.minimum(abilities_of(character.body).run, profile.speed.max())
    running = (modes == Mode.RUN) & (speed > brisk)
    running = ~without_short(~running, SHORTEST_RUN * fps) & (modes == Mode.RUN)
    running = without_short(running, SHORTEST_RUN * fps)
    manner[(modes == Mode.RUN) & ~running] = walk
    manner[np.isin(modes, [leap.mode for _, _, leap in leaps])] = walk
    manner[without_short(speed == 0, SHORTEST_STAND * fps)] = idle
    for index, (begin, seconds, _) in enumerate(leaps):
        start = round(begin * fps)
        manner[start : min(start + round(seconds * fps), len(manner) - 1)] = walk + 1 + index
    return manner, manners


def plain_manner(character: Character, mode: Mode) -> Manner:
    """The manner of the character's first state in a mode, with no reason attached."""
    state = character.machine.state_of(mode)
    return Manner(mode, "", state.id, state.clip) if state else Manner(mode)
