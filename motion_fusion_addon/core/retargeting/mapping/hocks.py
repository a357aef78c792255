"""Legs of three segments, such as a faun's. They bend at the knee, and the hock keeps its angle."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ..armature import Armature

SHORTEST_CANNON = 0.6  # of the shin's length; a foot is shorter, or flatter
STEEP, VERY_STEEP = np.cos(np.radians([42, 20]))  # from straight down, after a bent and a straight hock
CORNER = np.radians(20)  # a leg that bends this far has a joint there
SHORTEST_THIGH = 0.5  # of the shin's length


def past_hocks(armature: Armature, legs: Ints, up: Floats) -> Ints:
    """The hip, knee and ankle (2, 3) of each leg, where the search has taken a hock for one of them."""
    fork = armature.common_ancestor(*legs[:, 0])
    return np.array([_past_hock(armature, leg, fork, up) for leg in legs])


def is_cannon(shin: Floats, below: Floats, up: Floats) -> bool:
    """Whether the segment after a shin is one more of the leg, and not its foot. Both point down it."""
    steep = STEEP if rot.unit(shin) @ rot.unit(below) < np.cos(CORNER) else VERY_STEEP
    return bool(rot.norm(below) > SHORTEST_CANNON * rot.norm(shin) and -rot.unit(below) @ up > steep)


def _past_hock(armature: Armature, leg: Ints, fork: int, up: Floats) -> list[int]:
    hip, knee, ankle = leg.tolist()
    heads, foot = armature.heads, armature.main_chain(ankle)[1:2]
    has_foot = foot and armature.skinned[foot[0]] and armature.reach[foot[0]] > 0
    if has_foot and is_cannon(heads[ankle] - heads[knee], heads[foot[0]] - heads[ankle], up):
        return [hip, knee, foot[0]]
    above = int(armature.parents[hip])
    options = [(hip, bone) for bone in armature.chain(hip, knee)[1:-1]] + [(above, hip)] * (above != fork)
    for top, middle in options:
        thigh, shin, cannon = np.diff(heads[[top, middle, knee, ankle]], axis=0)
        first, second = np.cross(rot.unit(np.array([thigh, shin])), rot.unit(np.array([shin, cannon])))
        is_thigh = rot.norm(thigh) > SHORTEST_THIGH * rot.norm(shin) and -rot.unit(thigh) @ up > STEEP
        if is_thigh and first @ second < -(np.sin(CORNER) ** 2):
            return [top, middle, ankle]
    return [hip, knee, ankle]
