"""Foothold selection on uneven ground: dynamic programming over candidate footprints along the track."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...model.abilities import abilities_of
from ...model.route import Obstacle
from ...skeleton.body import Body
from ...skeleton.joints import KNEES, SIDES
from .footprints import UNFIT, Footprints

PER_STEP = 24
"""Candidate footprints in one natural step."""
MIN_STEP, MAX_STEP = 7, 60
"""In candidates: the shortest and the longest step that is tried."""
RISE_COST = 2
"""The cost of a step that rises by the highest kerb."""
MIN_APART = 1.5
"""In foot widths: how far apart a side step leaves the feet, short of which it starts to cost."""
SHIN_ROOM_BEFORE, SHIN_ROOM_BEHIND = 0.42, 0.38
"""Room for the shin between a shoe and an obstacle that is stepped over, as shares of its height."""
MIN_OBSTACLE_HEIGHT = 0.3
"""In hip heights: a lower obstacle gets as much room as one of this height."""
MIN_OBSTACLE_DEPTH = 1e-3
"""Metres. A thinner obstacle has no direction of its own, and the walker's is used."""
MAX_OBSTACLE_COST = 3
"""In multiples of `UNFIT`: the cost of a print on the obstacle itself."""
CALF_BULGE = 1.3
"""In radii of the shin: how far the calf reaches behind the ankle."""


def obstacle_cost(obstacle: Obstacle, prints: Footprints, body: Body) -> Floats:
    """(prints,), the cost of standing on an obstacle, or so near it that the leg would strike it."""
    near, far = np.array(obstacle.near), np.array(obstacle.far)
    heading = rot.ahead(prints.yaw)
    depth = rot.norm((far - near)[:2])
    direction = (
        rot.unit((far - near) * [1, 1, 0]) if depth > MIN_OBSTACLE_DEPTH else rot.unit(heading.mean(0))
    )
    along = rot.dot(prints.place - near, direction)
    heel, tip = body.sole_ends
    heel = min(heel, -CALF_BULGE * body.radii[KNEES].max())
    height = max(near[2] - prints.place[:, 2].min(), MIN_OBSTACLE_HEIGHT * body.hip_height)
    inside = np.minimum(
        along + tip + SHIN_ROOM_BEFORE * height, depth + SHIN_ROOM_BEHIND * height - along - heel
    )
    return UNFIT * np.clip(inside / (SHIN_ROOM_BEFORE * height), 0, MAX_OBSTACLE_COST)


def _crossing_cost(candidates: tuple[Footprints, Footprints], to: Ints, origins: Ints, body: Body) -> Floats:
    """(2, n, steps), the cost of each foot's landing on `to` (n,) too near the other's `origins`, or past."""
    costs = []
    for own, other, sign in zip(candidates, candidates[::-1], SIDES, strict=True):
        outward = sign * rot.cross(rot.Z, rot.ahead(own.yaw[to]))
        apart = rot.dot(own.place[to, None] - other.place[origins], outward[:, None])
        costs.append(UNFIT * np.maximum(MIN_APART - apart / body.foot_width, 0))
    return np.stack(costs)


def cheapest_chain(
    candidates: tuple[Footprints, Footprints], first: int, last: int | None, sideways: Bools, body: Body
) -> Ints:
    """Indices of alternating prints after candidate 0 and up to the last, starting with foot `first`.

    Each step costs its squared departure from the natural length, its print's cost, and its rise, cubed, so
    that stairs are taken one at a time. Where `sideways` (candidates,) holds, crossing the feet costs too.
    Foot `last`, if given, takes the last step, unless the way is too short for that.
    """
    count = len(candidates[0].cost)
    costs = np.stack([prints.cost for prints in candidates])
    heights = np.stack([prints.place[:, 2] for prints in candidates])
    gaps = np.arange(min(MIN_STEP, count - 1), MAX_STEP + 1)
    length_cost = np.maximum(gaps / PER_STEP - 1, -np.log(gaps / PER_STEP)) ** 2
    kerb = abilities_of(body).kerb
    total, previous = np.full((2, count), np.inf), np.zeros((2, count), int)
    total[1 - first, 0] = 0.0
    for start in range(gaps[0], count, gaps[0]):
        block = np.arange(start, min(start + gaps[0], count))
        origins = block[:, None] - gaps
        rise = np.abs(heights[:, block, None] - heights[::-1][:, np.maximum(origins, 0)]) / kerb
        totals = total[::-1][:, np.maximum(origins, 0)] + length_cost + RISE_COST * rise**3
        totals[:, origins < 0] = np.inf
        if sideways[block].any():
            totals += _crossing_cost(candidates, block, np.maximum(origins, 0), body)
        total[:, block] = totals.min(2) + costs[:, block]
        previous[:, block] = block - gaps[totals.argmin(2)]
    side, chain = int(total[:, -1].argmin()), [count - 1]
    if last is not None and np.isfinite(total[last, -1]):
        side = last
    while previous[side, chain[-1]] > 0:
        chain.append(previous[side, chain[-1]])
        side = 1 - side
    return np.array(chain[::-1])
