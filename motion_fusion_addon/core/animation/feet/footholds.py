"""Choose where to step on uneven ground: the cheapest chain through many candidate prints."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...model.abilities import abilities_of
from ...model.route import Obstacle
from ...skeleton.body import Body
from ...skeleton.joints import KNEES
from .footprints import UNFIT, Footprints

PER_STEP = 24
"""Candidates in one natural step."""
SHORTEST, LONGEST = 7, 60
"""The gaps between two prints that are tried, in candidates."""
BEFORE, BEHIND = 0.42, 0.38
"""Room for the shin between a shoe and an obstacle that is stepped over, as shares of its height."""
CALF = 1.3
"""How far the calf bulges behind the ankle, in radii of the shin."""


def obstacle_cost(obstacle: Obstacle, prints: Footprints, body: Body) -> Floats:
    """The cost for prints of lying on an obstacle, or so near it that the leg would strike it."""
    near, far = np.array(obstacle.near), np.array(obstacle.far)
    heading = rot.ahead(prints.yaw)
    depth = rot.norm((far - near)[:2])
    way = rot.unit((far - near) * [1, 1, 0]) if depth > 1e-3 else rot.unit(heading.mean(0))
    along = rot.dot(prints.place - near, way)
    heel, tip = body.sole_ends
    heel = min(heel, -CALF * body.radii[KNEES].max())
    height = max(near[2] - prints.place[:, 2].min(), 0.3 * body.hip_height)
    inside = np.minimum(along + tip + BEFORE * height, depth + BEHIND * height - along - heel)
    return UNFIT * np.clip(inside / (BEFORE * height), 0, 3)


def cheapest_chain(candidates: tuple[Footprints, Footprints], first: int, body: Body) -> Ints:
    """Indices of alternating prints after candidate 0 and up to the last, starting with foot `first`.

    Each step costs its squared departure from the natural length, its print's cost, and its rise,
    cubed, so that stairs are taken one at a time.
    """
    count = len(candidates[0].cost)
    costs = np.stack([prints.cost for prints in candidates])
    heights = np.stack([prints.place[:, 2] for prints in candidates])
    gaps = np.arange(min(SHORTEST, count - 1), LONGEST + 1)
    strain = np.maximum(gaps / PER_STEP - 1, -np.log(gaps / PER_STEP)) ** 2
    kerb = abilities_of(body).kerb
    total, previous = np.full((2, count), np.inf), np.zeros((2, count), int)
    total[1 - first, 0] = 0.0
    for start in range(gaps[0], count, gaps[0]):
        block = np.arange(start, min(start + gaps[0], count))
        origins = block[:, None] - gaps
        rise = np.abs(heights[:, block, None] - heights[::-1][:, np.maximum(origins, 0)]) / kerb
        ways = np.where(origins < 0, np.inf, total[::-1][:, np.maximum(origins, 0)] + strain + 2 * rise**3)
        total[:, block] = ways.min(2) + costs[:, block]
        previous[:, block] = block - gaps[ways.argmin(2)]
    side, chain = int(total[:, -1].argmin()), [count - 1]
    while previous[side, chain[-1]] > 0:
        chain.append(previous[side, chain[-1]])
        side = 1 - side
    return np.array(chain[::-1])
