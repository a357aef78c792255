"""The last steps to a seat and the first away from it: from a free side, or sidling in at a table."""

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.modes import LEAPS, Mode
from ....model.segment import Trajectory
from ....model.shot import Character
from ....model.task import WorldState
from ....navigation.query.refusal import NoRoute
from .perching import Perch, Sitter
from .stepping import CLOSING, laid_out, seconds_to_step, seconds_to_turn, setting_off, times_for, walking_on

AHEAD = np.arange(0.0, 0.71, 0.07)
ASIDE = np.array([0, *(side * far for far in np.arange(0.3, 1.35, 0.1) for side in (1, -1))])
"""In legs from the stand: where the way to a seat may end, before it and beside it."""
HEIGHTS = np.array([0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.05, 1.3, 1.6])
"""In legs: where the room of a standing body is felt."""
TURNING_ROOM, WORTH_IT = 0.06, 0.35
"""In legs: the room beyond its radius that one who turns needs, and how much further it goes for that."""
BOWED_OUT = 0.04
"""In legs."""
NOOK, NOOKS_TRIED = 0.25, 5
"""In legs, how far round a bad entry the others are given up with it; and how often."""
TURNED_FIRST = 0.45, 0.85
"""The share of its turn that one has made before stepping: backwards to a seat, and sideways."""
SETTING_OFF_SPEED, SETTING_OFF_SECONDS = 0.7, 0.8
"""In legs a second, and seconds: how one who has stood up begins to walk."""


def entries_of(perch: Perch, who: Character, world: WorldState) -> Floats:
    """(n, 3), the places where there is room to turn, and from which the stand is a straight step."""
    body, leg, ahead = who.body, who.body.leg_length, rot.ahead(perch.facing)
    left = rot.cross(rot.Z, ahead)
    steps = (AHEAD[:, None, None] * ahead + ASIDE[:, None] * left).reshape(-1, 3) * leg
    probe = world.router(who).probe(perch.stand + steps)
    level = np.abs(np.nan_to_num(probe.floor, nan=np.inf) - perch.stand[2]) < 0.06 * leg
    steps = steps[
        level & (probe.headroom > body.height) & (probe.clearance >= (body.radius + body.shoulder_radius) / 2)
    ]
    sitter = Sitter(body)
    front = np.where(HEIGHTS < 0.2, body.sole_ends[1], sitter.front + 0.14 * leg)
    widths = np.where(HEIGHTS < 0.75, sitter.half_width, body.shoulder_radius)
    outline = np.array(
        [
            (x, side * y, z)
            for far, y, z in zip(front, widths, HEIGHTS * leg, strict=True)
            for x in (far, 0)
            for side in (-1, 0, 1)
        ]
    )
    outline = perch.stand + outline @ np.array([ahead, left, rot.Z])
    if np.isfinite(world.surface.hits(perch.stand + (outline - perch.stand) * rot.Z, outline)).any():
        return np.empty((0, 3))
    clear = np.isinf(world.surface.hits(outline, outline + steps[:, None])).all(1)
    # A table's top is thin enough to lie between those lines.
    passed = outline[-6:] + (np.linspace(0, 1, 6)[:, None, None] * steps).swapaxes(0, 1)[:, :, None]
    clear &= (world.surface.floor_under(passed) < perch.stand[2] + 0.06 * leg).all((1, 2))
    return _roomy(perch.stand + steps[clear], perch, who, world)


def _roomy(entries: Floats, perch: Perch, who: Character, world: WorldState) -> Floats:
    """Those with room for the shins, which the grid does not keep from a low seat; and for the toes and the
    hands of one who turns, unless that is much further off.
    """
    body, leg = who.body, who.body.leg_length
    starts, ways = (
        entries[:, None, None] + leg * HEIGHTS[:7, None, None] * rot.Z,
        rot.ahead(np.arange(16) * np.pi / 8),
    )
    reach = body.radius + TURNING_ROOM * leg
    room = (world.surface.hits(starts, starts + reach * ways) * reach).min(2, initial=np.inf)
    room[:, -1] = np.where(
        (world.surface.floor_under(starts[:, -1] + reach * ways) > perch.stand[2] + leg / 2).any(1),
        0,
        room[:, -1],
    )
    fits, steps = (
        room[:, :3].min(1, initial=np.inf) > 1.15 * body.shoulder_radius,
        rot.norm(entries - perch.stand),
    )
    roomy = np.isinf(room).all(1)
    near_enough = steps[roomy].min(initial=np.inf) < steps[fits].min(initial=np.inf) + WORTH_IT * leg
    return entries[roomy if near_enough else fits]


def best_entry(entries: Floats, perch: Perch, other_end: Floats) -> tuple[Floats, float]:
    """The entry for one who comes from a place or goes to it, and its cost. Awkward steps count treble."""
    costs = 3 * rot.norm(entries - perch.stand) + rot.norm(entries - other_end)
    return entries[costs.argmin()], float(costs.min())


def walkable_entries(
    entries: Floats, perch: Perch, origin: Floats, who: Character, world: WorldState
) -> Floats:
    """The entries without the nooks that are got into only by climbing or squeezing, unless all are such."""
    router, leg, left = world.router(who), who.body.leg_length, entries
    for _ in range(NOOKS_TRIED):
        entry = best_entry(left, perch, origin)[0]
        try:
            route = router.route(origin, entry)
            last = {span.manner.mode for span in route.spans if span.end > route.along[-1] - 3 * leg}
            if not route.problems and last.isdisjoint({*LEAPS, Mode.STEP_OVER, Mode.STOOP}):
                return left
        except NoRoute:
            pass
        if not len(left := left[rot.norm(left - entry) > NOOK * leg]):
            break
    router.route(origin, best_entry(entries, perch, origin)[0])
    return entries


def way_in(
    start: Floats, facing: float, perch: Perch, lowering: int, who: Character, world: WorldState
) -> Trajectory:
    """Turn the back to the seat, step to its stand, and stay there for so many frames."""
    step, turn = perch.stand - start, rot.wrapped(perch.facing - facing)
    sideways = rot.dot(rot.unit(step), rot.ahead(perch.facing)) > -0.7
    turning, stepping = seconds_to_turn(turn), seconds_to_step(float(rot.norm(step)), who.body)
    begins = TURNED_FIRST[bool(sideways)] * turning
    times = times_for(max(turning, begins + stepping) + CLOSING, world.fps)
    position = start + _steps(curves.ramp(times, begins, begins + stepping), step, perch, who)
    facings = facing + turn * curves.ramp(times, 0, max(turning, 1e-3))
    rows = np.minimum(np.arange(len(times) + lowering - 1), len(times) - 1)
    return _with_seat(position[rows], facings[rows], np.arange(len(rows)) < len(times) - 1, perch, who, world)


def way_out(
    perch: Perch, rising: int, exit_: Floats, onward: Floats | None, who: Character, world: WorldState
) -> Trajectory:
    """Stay at the stand for so many frames, and step to an exit. If it can, it walks straight on instead."""
    ahead, step = rot.ahead(perch.facing), exit_ - perch.stand

    def after_rising(steps: Floats) -> Trajectory:
        position = perch.stand + steps[np.maximum(np.arange(1 - rising, len(steps)), 0)]
        walked = np.arange(len(position)) >= rising - 1
        return _with_seat(position, np.full(len(position), perch.facing), walked, perch, who, world)

    if (
        onward is not None
        and min(rot.unit(step) @ ahead - 0.9, rot.unit(onward - perch.stand) @ ahead - 0.3) > 0
    ):
        times = times_for(2 * SETTING_OFF_SECONDS, world.fps) - CLOSING / 2
        gone = setting_off(times, SETTING_OFF_SPEED * who.body.leg_length, SETTING_OFF_SECONDS)
        far_enough = rot.norm(onward - perch.stand) > 2.5 * who.body.leg_length
        walk = after_rising(np.outer(gone[: np.searchsorted(gone, rot.norm(step)) + 1], ahead))
        if far_enough and (rolling := walking_on(walk, who, world)):
            return rolling
    stepping = seconds_to_step(float(rot.norm(step)), who.body)
    times = times_for(CLOSING / 2 + stepping, world.fps) - CLOSING / 2
    return after_rising(_steps(curves.ramp(times, 0, stepping), step, perch, who))


def _steps(shares: Floats, step: Floats, perch: Perch, who: Character) -> Floats:
    """(frames, 3), shares of a step. One that goes sideways bows out, to keep the heels off the seat."""
    ahead = rot.ahead(perch.facing)
    bowed = BOWED_OUT * who.body.leg_length * (1 - (rot.unit(step) @ ahead) ** 2)
    return np.outer(shares, step) + np.outer(np.sin(np.pi * shares) * bowed, ahead)


def _with_seat(
    position: Floats, facing: Floats, walked: np.ndarray, perch: Perch, who: Character, world: WorldState
) -> Trajectory:
    trajectory = laid_out(position, facing, walked, who, world)
    trajectory.extent[~walked, 1] = Sitter(who.body).rear(0, who.body.leg_length) - perch.hip[0]
    return trajectory
