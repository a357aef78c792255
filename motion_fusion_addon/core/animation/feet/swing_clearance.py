"""Swing clearance: lift a foot over whatever lies between two prints, such as nosings, sills and humps."""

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
"""Points along a swing at which the ground is sampled."""
STATIONS = 12
"""Pairs of points along the sole, at each of those."""
SHOE_MARGIN = 0.018
"""Metres kept in front of the toes and behind the heel."""
FLAT_TOLERANCE = 0.004
"""Metres. Ground that stays this near a swing's straight line needs no clearing."""
TENSION = 0.3
"""The weight of the arch's slope against its curvature. It keeps the foot from sailing over an obstacle."""
MAX_DELAYS = (0.16, 0.24)
"""The shares of a swing spent on lifting the foot before it moves forward, and on lowering it after."""
DELAY_SLOPES = (0.15, 1.5)
"""Rise over run, from a print to the obstacle: the range over which the delay grows to its most."""
SLOPE_RUN_UP = 0.1
"""In legs: added to that run, so that a bump beside the print is not infinitely steep."""
MAX_ITERATIONS = 50 * SAMPLES
"""Of the least squares that finds the arch."""
EDGE_HEIGHTS = (0.04, 0.12)
"""In legs: the range of height over which a bump comes to count as an edge."""


@dataclass(frozen=True, eq=False)
class SwingClearance:
    """What the ground demands of the swing from each print.

    Attributes:
        needed: (prints, SAMPLES), metres that the foot must be over the straight line, along its length.
        delays: (prints, 2), the shares of the swing at its start and end in which it only rises or sinks.
        steep: (prints,), 1 where the foot is lifted over an edge, 0 on smooth ground.
    """

    needed: Floats
    delays: Floats
    steep: Floats

    def delayed(self, swing: Ints, share: Floats) -> Floats:
        """(frames,), the share of the forward travel's time that is gone, at a share of the whole swing."""
        first, last = self.delays[swing].T
        return np.clip((share - first) / (1 - first - last), 0, 1)

    def extra_height(self, swing: Ints, share: Floats, progress: Floats, spare: Floats) -> Floats:
        """(frames,), in metres: the smoothest lift that clears the ground, for a foot already `spare` up.

        On each frame, `swing` is the print that was left, `share` the time gone and `progress` the distance.
        """
        extra = np.zeros(len(share))
        grid = np.linspace(0, 1, SAMPLES)
        for index in np.flatnonzero(self.needed.max(1) > 0):
            frames = np.flatnonzero((swing == index) & (share > 0))
            shortfall = np.interp(progress[frames], grid, self.needed[index]) - spare[frames]
            if len(frames) and shortfall.max() > 0:
                arch = _arch(np.interp(grid, [0, *share[frames], 1], [0, *shortfall, 0]))
                extra[frames] = np.maximum(np.interp(share[frames], grid, arch), shortfall)
        return extra


def swing_clearance(
    steps: FootSchedule, detours: Floats, pitches: Floats, body: Body, ground: Ground
) -> SwingClearance:
    """Sweep the sole along each of one foot's swings, and sample the ground under it.

    `detours` (prints, 3) curve the swings, in which the toes point down by at least `pitches` (prints,).
    """
    prints = steps.prints
    grid = np.linspace(0, 1, SAMPLES)

    def along(values: Floats, swings: Ints) -> Floats:
        return values[swings, None] + np.einsum("k,s...->sk...", grid, values[swings + 1] - values[swings])

    def path(swings: Ints) -> Floats:
        return along(prints.place, swings) + detours[swings, None] * detour_profile(grid)[:, None]

    def excess(points: Floats) -> Floats:
        return ground.floor_under(points + SEARCH * body.hip_height * rot.Z) - points[..., 2]

    swings = np.flatnonzero(steps.land[1:] - steps.lift[:-1] > 1)
    swings = swings[np.abs(excess(path(swings))).max(1, initial=0) > FLAT_TOLERANCE]
    needed, delays = np.zeros((len(prints.yaw), SAMPLES)), np.zeros((len(prints.yaw), 2))
    if not len(swings):
        return SwingClearance(needed, delays, np.zeros(len(needed)))
    heel, tip = body.sole_ends
    stations = np.linspace(heel - SHOE_MARGIN, tip + SHOE_MARGIN, STATIONS)
    around = sole_outline(body, stations, along(prints.yaw, swings))
    normal = along(prints.normal, swings)[:, :, None, None]
    around[..., 2] = -rot.dot(around, normal) / normal[..., 2]
    raised = np.outer(np.sin(pitches[swings]), np.maximum(body.ball[:, 0].min() - stations, 0))
    around[..., 2] += raised[:, None, :, None]
    over = excess(path(swings)[:, :, None, None] + around).max((2, 3), initial=0.0)
    over[:, 1:-1] = np.maximum(over[:, 1:-1], np.maximum(over[:, :-2], over[:, 2:]))
    over[:, [0, -1]] = 0

    needed[swings] = over
    length = rot.norm((prints.place[swings + 1] - prints.place[swings])[:, :2])[:, None]
    for end, distance in enumerate((grid * length, (1 - grid) * length)):
        steepness = (over / (distance + SLOPE_RUN_UP * body.leg_length)).max(1, initial=0.0)
        delays[swings, end] = MAX_DELAYS[end] * curves.ramp(steepness, *DELAY_SLOPES)
    return SwingClearance(needed, delays, curves.ramp(needed.max(1) / body.leg_length, *EDGE_HEIGHTS))


_CLAMPED_BASIS = np.eye(SAMPLES + 2)[:, 2:-2]
_STRAIN = np.concatenate([np.diff(_CLAMPED_BASIS, 2, axis=0), TENSION * np.diff(_CLAMPED_BASIS, axis=0)])


def _arch(floor: Floats) -> Floats:
    """(SAMPLES,), the least-bent curve above `floor` with both ends at 0, by non-negative least squares."""
    from scipy.optimize import nnls

    above, _ = nnls(_STRAIN, -_STRAIN @ floor[1:-1], maxiter=MAX_ITERATIONS)
    return np.pad(floor[1:-1] + above, 1)
