"""The small steps by which one who waits moves its free foot."""

from dataclasses import dataclass, replace

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Columns, Floats, Ints
from ...model.abilities import STANCE_BACK, STANCE_TOE_OUT, STANCE_WIDTH
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.joints import HIPS, SIDES
from ..sources.cycles.gait_blend import GaitBlend
from ..style.traits import Trait
from .footprints import Footprints, fit_soles
from .footsteps import GOOD_STAND_COST, GOOD_STAND_HEIGHT, FootSchedule, Footsteps
from .ground import Ground

SECONDS = 0.5
"""That the foot is off the ground."""
QUIET_BEFORE, QUIET_AFTER = 2.5, 0.9
"""Seconds that the character has to be free before it, and after it."""
FORWARD, OUTWARD, TURNED_OUT = (-0.05, 0.11), (-0.005, 0.05), (-3, 16)
"""How far from its place in a plain stand it may land: in legs, in legs, and in degrees."""
LEAST_MOVE = 0.04
"""In legs: a foot that would go less far stays."""


@dataclass(frozen=True, eq=False)
class FootShifts(Columns):
    """When a foot would move: the frame (n,), its side (n,), and where to (n, 3), from 0 to 1."""

    lift: Floats
    side: Ints
    where: Floats

    def later(self, frames: int) -> "FootShifts":
        """The same, so many frames later."""
        return replace(self, lift=self.lift + frames)


def with_shifts(
    steps: Footsteps,
    shifts: FootShifts,
    free: Bools,
    track: Track,
    gait: GaitBlend,
    body: Body,
    ground: Ground,
    fps: float,
) -> Footsteps:
    """Footsteps with those shifts that fall on `free` frames, and that find a good hold."""
    leg, feet = body.leg_length, list(steps.feet)
    for lift, side, (ahead, outward, turned) in zip(shifts.lift, shifts.side, shifts.where, strict=True):
        foot, sign = feet[side], SIDES[side]
        frame, land = int(lift), lift + SECONDS * fps
        quiet = slice(int(lift - QUIET_BEFORE * fps), int(land + QUIET_AFTER * fps))
        if quiet.start < 0 or frame >= len(free) or not free[quiet].all():
            continue
        facing, index = track.facing[frame], int(np.searchsorted(foot.land, lift))
        local = body.offsets[HIPS[side]] * (0, STANCE_WIDTH, 0) + leg * np.array(
            [
                curves.mix(*FORWARD, ahead) - STANCE_BACK,
                sign * (curves.mix(*OUTWARD, outward) + gait.traits[frame, Trait.STANDING_WIDTH]),
                0,
            ]
        )
        place = track.position[frame] + rot.rotate(rot.about(rot.Z, facing), local)
        yaw = facing + sign * (STANCE_TOE_OUT + np.radians(curves.mix(*TURNED_OUT, turned)))
        new = fit_soles(ground, body, place[None], np.array([yaw]))
        move = new.place[0] - foot.prints.place[index - 1]
        if (
            new.cost[0] < GOOD_STAND_COST
            and abs(move[2]) < GOOD_STAND_HEIGHT
            and rot.norm(move) > LEAST_MOVE * leg
        ):
            prints = Footprints.joined([foot.prints[:index], new, foot.prints[index:]])
            feet[side] = FootSchedule(
                prints, np.insert(foot.land, index, land), np.insert(foot.lift, index - 1, lift)
            )
    return replace(steps, feet=(feet[0], feet[1]))
