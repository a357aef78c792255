"""The way through a door that is shut: where to stand, the steps, and how the leaf gives way to them.

Places are in plan in the doorway's axes. The walker goes towards `way`: 1 pushes a leaf, and -1 pulls it.
"""

from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....math.polylines import distances_along, points_at
from ....model.abilities import abilities_of
from ....model.segment import Trajectory
from ....model.shot import Character
from ....model.task import WorldState
from .doorway import Doorway
from .stepping import laid_out, seconds_to_step, setting_off, tempo_of, times_for, walking_on

STAND_OFF, BEYOND = 0.56, 0.5
"""In legs from the leaf: where one stands to open it, and where one is through."""
BESIDE = 0.29
"""In legs past its free edge: where a leaf is pulled from if there is room, so that it misses the feet."""
BACK_ANGLES, BACK_GAP = np.radians([42, 50, 58, 66, 74]), 0.42
"""Where to step back to, best first: radians round the hinge, and legs outside the leaf's sweep."""
THROUGH_SPEED, SETTING_OFF = 0.72, 0.75
"""The share of the natural speed at which one goes through, and the seconds in which that is reached."""
TAKING_HOLD, CLOSING_FEET = 0.1, 0.3
"""Seconds of standing before the leaf moves, and before and after a step back."""
PUSHED_IN, PULLED_IN = 1.9, 1.0
"""The seconds that a leaf takes to open, unless the body makes it hurry, or wait."""
SWING_EASING = 0.13
"""Seconds, the sigma on the swing of a leaf that is pulled."""
OPEN_ENOUGH = 0.6
"""How far a leaf that is pulled or slid has opened when the walker sets off."""
FOOT_LAG, FOOT_LEAD, GAP = 0.3, 0.3, 0.12
"""Seconds that the last foot takes after a step back, and of travel that one is ahead; and legs off them."""
FIRST_STEP = 0.4
"""Seconds by which a foot sets off before the body."""
OPENINGS = np.linspace(0, 1, 61)


@dataclass(frozen=True, eq=False)
class Passing:
    """A trajectory through a doorway, and how far that is open on each frame until it is wide."""

    trajectory: Trajectory
    openings: Floats


def stand_for(doorway: Doorway, way: int, who: Character, world: WorldState) -> Floats | None:
    """(3,), where to open a door from, or None if there is no room."""
    leaf, leg = doorway.leaf, who.body.leg_length
    pushes = way > 0 and not leaf.slides
    wanted = doorway.middle if pushes or len(doorway.leaves) > 1 else leaf.handle[0]
    depth = _face(doorway, way) - way * (STAND_OFF * leg + leaf.handle[1] / 2)
    beside = [leaf.width + BESIDE * leg] * (way < 0 and len(doorway.leaves) == 1 and not leaf.slides)
    alongs = (*beside, *np.linspace(wanted, doorway.middle, 3))
    tried = [(along, depth - way * further * leg) for further in (0, 0.1) for along in alongs]
    return _first_with_room(np.array(tried), doorway, who, world)


def back_for(doorway: Doorway, way: int, stand: Floats, who: Character, world: WorldState) -> Floats | None:
    """(3,), where to be while the leaf opens: outside the sweep of one that is pulled."""
    leaf = doorway.leaf
    if leaf.slides:
        return _first_with_room(np.array([(doorway.middle, leaf.own(stand)[1])]), doorway, who, world)
    if way > 0:
        return stand
    radius = leaf.width + BACK_GAP * who.body.leg_length
    if len(doorway.leaves) > 1:
        return _first_with_room(np.array([(doorway.middle, radius - 0.15 * leaf.width)]), doorway, who, world)
    return _first_with_room(radius * rot.ahead(BACK_ANGLES)[:, :2], doorway, who, world)


def passing_of(
    doorway: Doorway, way: int, stand: Floats, back: Floats, walks_on: bool, who: Character, world: WorldState
) -> Passing:
    """From the stand, by `back`, to the far side; and on from there in stride, if it `walks_on` and can."""
    body, fps, leaf = who.body, world.fps, doorway.leaf
    path, ahead = _path_from(back, doorway, way, who, world), way * leaf.axes[1]
    square, along = float(np.arctan2(ahead[1], ahead[0])), distances_along(path)
    headings = square + rot.wrapped(np.arctan2(*np.gradient(path, axis=0).T[1::-1]) - square)
    stepping = seconds_to_step(apart, body) if (apart := float(rot.norm(back - stand))) > 0.03 else 0.0
    times = times_for(TAKING_HOLD + stepping + 3 * PULLED_IN, fps)
    stepped = curves.ramp(times, CLOSING_FEET, CLOSING_FEET + stepping + 1e-6)
    position, facing = (
        curves.mix(stand, np.tile(back, (len(times), 1)), stepped),
        curves.mix(square, headings[0], stepped),
    )
    pushes = way > 0 and not leaf.slides
    openings = np.zeros(1) if pushes else _pulled(doorway, position, facing, times, who, fps)
    waits = (
        TAKING_HOLD if pushes else max(2 * CLOSING_FEET + stepping, times[np.argmax(openings > OPEN_ENOUGH)])
    )
    rows = round(waits * fps)

    def through(gone: Floats) -> Trajectory:
        places = np.vstack(
            [
                position[:rows],
                points_at(path, along, gone)
                + position[rows:][: len(gone)][np.minimum(np.arange(len(gone)), len(times) - rows - 1)]
                - back,
            ]
        )
        facings = np.append(facing[:rows], np.interp(gone, along, headings))
        return laid_out(places, curves.smooth(facings, 0.08 * fps), np.ones(len(places), bool), who, world)

    speed = THROUGH_SPEED * abilities_of(body).walk
    gone = setting_off(times_for(along[-1] / speed + SETTING_OFF, fps), speed, SETTING_OFF * tempo_of(body))
    trajectory = walking_on(through(gone[gone <= along[-1]]), who, world) if walks_on else None
    if trajectory is None:
        seconds = 1.5 * along[-1] / speed
        trajectory = through(along[-1] * curves.ramp(times_for(seconds, fps), 0, seconds))
    return Passing(trajectory, _pushed(doorway, trajectory, who, fps) if pushes else openings)


def _face(doorway: Doorway, way: int) -> float:
    """The depth of the face that a walker comes to."""
    return -doorway.leaf.thickness if way > 0 else 0.0


def _on_floor(places: Floats, doorway: Doorway, world: WorldState) -> Floats:
    points = doorway.leaf.world(np.pad(places, ((0, 0), (0, 1))))
    floors = world.surface.floor_under(points + 0.12 * doorway.leaf.height * rot.Z)
    return np.column_stack([points[:, :2], np.where(np.isfinite(floors), floors, points[:, 2])])


def _first_with_room(places: Floats, doorway: Doorway, who: Character, world: WorldState) -> Floats | None:
    points, router = _on_floor(places, doorway, world), world.router(who)
    probe = router.probe(points)
    level = np.abs(points[:, 2] - doorway.leaf.hinge[2]) < abilities_of(who.body).kerb
    for least in (who.body.radius, router.query.agent.min_radius):
        if (fits := level & (probe.clearance >= least)).any():
            return points[fits.argmax()]
    return None


def _path_from(start: Floats, doorway: Doorway, way: int, who: Character, world: WorldState) -> Floats:
    """(n, 3), onto the doorway's middle line before the jambs, and through."""
    leg, (along, depth, _) = who.body.leg_length, doorway.leaf.own(start)
    depths = np.linspace(depth, _face(doorway, -way) + way * BEYOND * leg, 40)
    centred = np.clip((depths - depth) / (_face(doorway, way) - way * 0.15 * leg - depth), 0, 1)
    path = _on_floor(
        np.column_stack([curves.mix(along, doorway.middle, 1 - (1 - centred) ** 2), depths]), doorway, world
    )
    path[:, 2] = curves.mix(start[2], path[-1, 2], curves.ramp(np.arange(40), 5, 35))
    return path


def _clear(doorway: Doorway, position: Floats, facing: Floats, lead: Floats, who: Character) -> np.ndarray:
    """(frames, openings), whether the leaves keep off a body whose feet reach `lead` (frames,) further."""
    body = who.body
    outlines = np.concatenate([leaf.world(leaf.outline, OPENINGS[:, None]) for leaf in doorway.leaves], 1)
    x, y, _ = np.moveaxis(
        rot.rotate(rot.about(rot.Z, -facing)[:, None, None], outlines - position[:, None, None]), -1, 0
    )
    ahead = np.maximum(body.sole_ends[1] + GAP * body.leg_length + lead, who.reach)[:, None, None]
    return (np.abs(x / ahead) ** 3 + np.abs(y / body.radius) ** 3 > 1).all(2)


def _pulled(
    doorway: Doorway, position: Floats, facing: Floats, times: Floats, who: Character, fps: float
) -> Floats:
    """As soon as the body, and the foot that it leaves behind, are out of the way."""
    clear = _clear(doorway, position, facing, np.zeros(len(times)), who)
    clear[:, 0] = True
    allowed = OPENINGS[np.logical_and.accumulate(clear, axis=1).sum(1) - 1]
    gone = times[
        np.argmax(rot.norm(position - position[-1]) < 0.1 * rot.norm(position[0] - position[-1]) + 1e-6)
    ]
    allowed = np.where(times < gone + FOOT_LAG, 0.7 * allowed[0], np.maximum.accumulate(allowed))
    allowed[len(times) * 2 // 3 :] = 1
    steady = np.maximum(times - TAKING_HOLD - 2 * SWING_EASING, 0) / PULLED_IN
    openings = steady if doorway.leaf.slides else steady + np.minimum.accumulate(allowed - steady).clip(max=0)
    openings = curves.smooth(openings.clip(0, 1), SWING_EASING * fps)
    return (openings - openings[0]) / (openings[-1] - openings[0])


def _pushed(doorway: Doorway, trajectory: Trajectory, who: Character, fps: float) -> Floats:
    """Steadily, or as much sooner as the feet need."""
    speed = rot.norm(curves.velocity(trajectory.position, fps))
    lead = FOOT_LEAD * np.maximum(speed, curves.sample(speed, np.arange(len(speed)) + FIRST_STEP * fps))
    clear = _clear(doorway, trajectory.position, trajectory.facing, lead, who)
    clear[:, -1] = True
    needed = np.maximum.accumulate(
        OPENINGS[::-1][np.logical_and.accumulate(clear[:, ::-1], axis=1).sum(1) - 1]
    )
    times = times_for(TAKING_HOLD + PUSHED_IN, fps)
    needed = curves.on_every_frame(needed, len(times))
    for seconds in PUSHED_IN * np.linspace(1, 0.5, 11):
        openings = curves.ramp(times, TAKING_HOLD / 2, TAKING_HOLD + seconds)
        if (openings >= needed - OPENINGS[1]).all():
            break
    return openings
