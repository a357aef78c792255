"""Lift a swinging foot over whatever lies between two prints: nosings, sills, humps."""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...skeleton.body import Body
from .foot_avoidance import detour_profile
from .footprints import SEARCH, sole_outline
from .footsteps import FootSchedule
from .ground import Ground

SAMPLES = 41
MARGIN = 0.018
"""Metres kept in front of the toes and behind the heel."""
TENSION = 0.3
"""Pulls the arch down onto the obstacle, so that the foot does not sail over it."""
LONGEST_DELAYS = (0.16, 0.24)
"""The shares of a swing spent on lifting the foot before it moves forward, and on lowering it after."""


@dataclass(frozen=True, eq=False)
class SwingClearance:
    """The ground under the swing from each print.

    Attributes:
        needed: (prints, SAMPLES), how far above the straight line the foot must be, by share of the way.
        delays: (prints, 2), the shares of the swing at its start and end in which it moves only upright.
        steep: (prints,), 1 where the foot is lifted over an edge, 0 on smooth ground.
    """

    needed: Floats
    delays: Floats
    steep: Floats

    def delayed(self, swing: Ints, share: Floats) -> Floats:
        """The share of the swing's forward part that has passed."""
        first, last = self.delays[swing].T
        return np.clip((share - first) / (1 - first - last), 0, 1)

    def extra_height(self, swing: Ints, share: Floats, progress: Floats, spare: Floats) -> Floats:
        """On each frame, the smoothest lift that clears the ground, for a foot `spare` above the line."""
        extra = np.zeros(len(share))
        grid = np.linspace(0, 1, SAMPLES)
        for index in np.flatnonzero(self.needed.max(1) > 0):
            frames = np.flatnonzero((swing == index) & (share > 0))
            lack = np.interp(progress[frames], grid, self.needed[index]) - spare[frames]
            if len(frames) and lack.max() > 0:
                arch = _arch(np.interp(grid, [0, *share[frames], 1], [0, *lack, 0]))
                extra[frames] = np.maximum(np.interp(share[frames], grid, arch), lack)
        return extra


def swing_clearance(
    steps: FootSchedule, detours: Floats, pitches: Floats, body: Body, ground: Ground
) -> SwingClearance:
    """Feel the ground along each of one foot's swings, in which its toes point down by at least `pitches`."""
    prints = steps.prints
    grid = np.linspace(0, 1, SAMPLES)

    def along(values: Floats, swings: Ints) -> Floats:
        return values[swings, None] + np.einsum("k,s...->sk...", grid, values[swings + 1] - values[swings])

    def way(swings: Ints) -> Floats:
        return along(prints.place, swings) + detours[swings, None] * detour_profile(grid)[:, None]

    def excess(points: Floats) -> Floats:
        return ground.floor_under(points + SEARCH * body.hip_height * rot.Z) - points[..., 2]

    swings = np.flatnonzero(steps.land[1:] - steps.lift[:-1] > 1)
    swings = swings[np.abs(excess(way(swings))).max(1, initial=0) > 0.004]
    heel, tip = body.sole_ends
    stations = np.linspace(heel - MARGIN, tip + MARGIN, 12)
    around = sole_outline(body, stations, along(prints.yaw, swings))
    normal = along(prints.normal, swings)[:, :, None, None]
    around[..., 2] = -rot.dot(around, normal) / normal[..., 2]
    raised = np.outer(np.sin(pitches[swings]), np.maximum(body.ball[:, 0].min() - stations, 0))
    around[..., 2] += raised[:, None, :, None]
    over = excess(way(swings)[:, :, None, None] + around).max((2, 3), initial=0.0)
    over[:, 1:-1] = np.maximum(over[:, 1:-1], np.maximum(over[:, :-2], over[:, 2:]))
    over[:, [0, -1]] = 0

    needed, delays = np.zeros((len(prints.yaw), SAMPLES)), np.zeros((len(prints.yaw), 2))
    needed[swings] = over
    length = rot.norm((prints.place[swings + 1] - prints.place[swings])[:, :2])[:, None]
    for end, distance in enumerate((grid * length, (1 - grid) * length)):
        steepness = (over / (distance + 0.1 * body.leg_length)).max(1, initial=0.0)
        delays[swings, end] = LONGEST_DELAYS[end] * curves.ramp(steepness, 0.15, 1.5)
    return SwingClearance(needed, delays, curves.ramp(needed.max(1) / body.leg_length, 0.04, 0.12))


_RESTING = np.eye(SAMPLES + 2)[:, 2:-2]
_STRAIN = np.concatenate([np.diff(_RESTING, 2, axis=0), TENSION * np.diff(_RESTING, axis=0)])


def _arch(floor: Floats) -> Floats:
    """The curve of least strain that rests at 0 at both ends and stays above `floor` between them."""
    from scipy.optimize import nnls

    above, _ = nnls(_STRAIN, -_STRAIN @ floor[1:-1], maxiter=50 * SAMPLES)
    return np.pad(floor[1:-1] + above, 1)
