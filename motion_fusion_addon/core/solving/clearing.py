"""Lift a swinging foot over whatever lies between two prints: nosings, sills, humps."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..motion import curves
from ..motion import rotations as rot
from ..motion.body import Body
from ..world.surface import Surface
from .footing import SEARCH, outline, sole_ends
from .footsteps import Steps

SAMPLES = 41
MARGIN = 0.018
"""Metres kept in front of the toes and behind the heel."""
LONGEST_DELAY = 0.2
"""The share of a swing spent on lifting the foot before it moves forward, or on lowering it after."""


@dataclass(frozen=True, eq=False)
class Swings:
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

    def extra_height(self, swing: Ints, share: Floats, progress: Floats) -> Floats:
        """On each frame, the smoothest lift that clears the ground."""
        extra = np.zeros(len(share))
        grid = np.linspace(0, 1, SAMPLES)
        for index in np.flatnonzero(self.needed.max(1) > 0):
            frames = slice(*np.searchsorted(swing, [index, index + 1]))
            flying = share[frames] > 0
            way = np.interp(grid, [0, *share[frames][flying], 1], [0, *progress[frames][flying], 1])
            extra[frames] = np.interp(share[frames], grid, _arch(np.interp(way, grid, self.needed[index])))
        return extra


def clear_ground(steps: Steps, body: Body, surface: Surface) -> Swings:
    """Feel the ground along each of one foot's swings."""
    prints = steps.prints
    grid = np.linspace(0, 1, SAMPLES)

    def along(values: Floats, swings: Ints) -> Floats:
        return values[swings, None] + np.einsum("k,s...->sk...", grid, values[swings + 1] - values[swings])

    def excess(points: Floats) -> Floats:
        return surface.floor_under(points + SEARCH * body.hip_height * rot.Z) - points[..., 2]

    swings = np.flatnonzero(steps.land[1:] - steps.lift[:-1] > 1)
    swings = swings[np.abs(excess(along(prints.place, swings))).max(1, initial=0) > 0.004]
    heel, tip = sole_ends(body)
    around = outline(body, np.linspace(heel - MARGIN, tip + MARGIN, 12), along(prints.yaw, swings))
    normal = along(prints.normal, swings)[:, :, None, None]
    around[..., 2] = -rot.dot(around, normal) / normal[..., 2]
    over = excess(along(prints.place, swings)[:, :, None, None] + around).max((2, 3), initial=0.0)
    over[:, 1:-1] = np.maximum(over[:, 1:-1], np.maximum(over[:, :-2], over[:, 2:]))
    over[:, [0, -1]] = 0

    needed, delays = np.zeros((len(prints.yaw), SAMPLES)), np.zeros((len(prints.yaw), 2))
    needed[swings] = over
    length = rot.norm((prints.place[swings + 1] - prints.place[swings])[:, :2])[:, None]
    for end, distance in enumerate((grid * length, (1 - grid) * length)):
        steepness = (over / (distance + 0.1 * body.leg_length)).max(1, initial=0.0)
        delays[swings, end] = LONGEST_DELAY * curves.ramp(steepness, 0.15, 1.5)
    return Swings(needed, delays, curves.ramp(needed.max(1) / body.leg_length, 0.04, 0.12))


_BENDING = np.diff(np.eye(SAMPLES + 2), 2, axis=0)[:, 2:-2]


def _arch(floor: Floats) -> Floats:
    """The curve of least bending that rests at 0 at both ends and stays above `floor` between them."""
    from scipy.optimize import nnls

    inner = floor[1:-1] * curves.window(np.linspace(0, 1, SAMPLES)[1:-1], 0.12, 0.88, 0.12)
    above, _ = nnls(_BENDING, -_BENDING @ inner, maxiter=50 * SAMPLES)
    return np.pad(inner + above, 1)
