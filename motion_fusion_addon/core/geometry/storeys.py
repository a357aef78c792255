"""The storeys of a set: the heights at which it has much level floor with room to stand."""

from typing import NamedTuple

import numpy as np

from ..math import rotations as rot
from .surface import Surface

LEVEL = 0.98
"""The least cosine of a floor's slope."""
STANDING_ROOM = 1.9
"""Metres over a floor. Floors that are nearer than this to each other are one storey."""
LEAST_AREA, LEAST_SHARE = 3.0, 0.02
"""Of a storey: square metres, and the share of the largest one's floor under a roof."""
HEIGHT_STEP = 0.1
"""Metres within which floors count as one height."""
MOST_FLOORS = 20_000
"""The largest level triangles, which are all that is looked at."""


class Storey(NamedTuple):
    """Metres: the height of its floor, and the usual room over that, which is infinite under the sky."""

    floor: float
    headroom: float


def storeys_of(surface: Surface) -> list[Storey]:
    """From the lowest up. A flat roof is one too."""
    first, second, third = surface.triangles.swapaxes(0, 1)
    normals = rot.cross(second - first, third - first)
    areas = rot.norm(normals) / 2 * (np.abs(normals[:, 2]) > LEVEL * rot.norm(normals))
    level = np.argsort(-areas)[: min(np.count_nonzero(areas), MOST_FLOORS)]
    middles = surface.triangles[level].mean(1)
    rooms = surface.ceiling_over(middles) - middles[:, 2]
    free = rooms > STANDING_ROOM
    heights, rooms, areas = middles[free, 2], rooms[free], areas[level[free]]
    _, bands = np.unique(np.round(heights / HEIGHT_STEP), return_inverse=True)
    totals, roofed = np.bincount(bands, areas), np.bincount(bands, areas * np.isfinite(rooms))
    found: list[Storey] = []
    for band in np.argsort(-totals):
        own = np.flatnonzero(bands == band)
        floor = float(np.average(heights[own], weights=areas[own]))
        is_apart = all(abs(floor - each.floor) > STANDING_ROOM for each in found)
        if is_apart and totals[band] > max(LEAST_AREA, LEAST_SHARE * roofed.max()):
            own = own[np.argsort(rooms[own])]
            found.append(
                Storey(floor, float(rooms[own[np.searchsorted(areas[own].cumsum(), totals[band] / 4)]]))
            )
    return sorted(found)
