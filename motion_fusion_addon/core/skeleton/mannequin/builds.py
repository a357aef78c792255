"""Builds: each reshapes the mannequin's bones and any skin on them, and stays 175 cm tall."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

import numpy as np

from ...math.arrays import Floats
from . import bones
from .bones import ARM_Y, BONES, HIP_Y, STATURE, Bone
from .loft import beyond

LEVELS = (10, 36, 50, 74, 90, 108, 128, bones.SHOULDER_Z, 146, 151)
"""Ankle, calf, knee, thigh, hip, waist, chest, shoulder, collar and neck."""


class Region(Enum):
    """A part that is reshaped by one rule. The trunk includes the legs and the neck."""

    TRUNK = auto()
    ARM = auto()
    FOOT = auto()
    HEAD = auto()


@dataclass(frozen=True, kw_only=True)
class Build:
    """How a body departs from the mannequin's. Lengths are in centimetres, and the rest are factors.

    Attributes:
        widths: At each of `LEVELS`, as are `depths`.
        stance: On the distance between the legs.
        arms: On their girth; `reach` is on their length.
        belly: How far it stands out, as do `bust`, `seat` and the `hump` of the upper back.
    """

    widths: tuple[float, ...]
    depths: tuple[float, ...]
    stance: float = 1.0
    arms: float = 1.0
    reach: float = 1.0
    hands: float = 1.0
    feet: float = 1.0
    head: float = 1.04
    hip_z: float = bones.HIP_Z
    shoulder_z: float = bones.SHOULDER_Z - 0.5
    belly: float = 0.0
    bust: float = 0.0
    seat: float = 0.0
    hump: float = 0.0


_WOMAN = Build(
    widths=(0.88, 0.95, 0.95, 1.05, 1.07, 0.88, 0.92, 0.93, 0.89, 0.86),
    depths=(0.88, 0.95, 0.95, 1.03, 1.0, 0.9, 0.88, 0.9, 0.9, 0.86),
    stance=1.02,
    arms=0.86,
    reach=0.98,
    hands=0.93,
    feet=0.94,
    bust=3.6,
    seat=1.2,
)
_CHILD = Build(
    widths=(1.0, 0.97, 1.0, 0.95, 0.96, 1.02, 0.95, 0.92, 0.92, 0.95),
    depths=(1.0, 0.97, 1.0, 0.95, 0.98, 1.04, 0.94, 0.95, 0.95, 0.95),
    arms=0.9,
    reach=0.96,
    hands=0.98,
    head=1.2,
    hip_z=89.0,
    shoulder_z=137.5,
)
BUILDS = {
    "slim_woman": replace(
        _WOMAN,
        widths=(0.84, 0.87, 0.88, 0.92, 0.97, 0.8, 0.85, 0.89, 0.86, 0.82),
        depths=(0.84, 0.87, 0.88, 0.92, 0.92, 0.8, 0.82, 0.85, 0.85, 0.82),
        stance=0.97,
        arms=0.78,
        bust=2.8,
    ),
    "woman": _WOMAN,
    "heavy_woman": replace(
        _WOMAN,
        widths=(1.0, 1.14, 1.14, 1.25, 1.24, 1.16, 1.12, 1.1, 1.03, 1.0),
        depths=(1.0, 1.14, 1.14, 1.24, 1.2, 1.2, 1.08, 1.05, 1.03, 1.0),
        stance=1.18,
        arms=1.1,
        belly=2.5,
        bust=4.6,
        seat=1.6,
    ),
    "old_woman": replace(
        _WOMAN,
        widths=(0.92, 0.97, 1.0, 1.06, 1.11, 1.05, 1.0, 0.98, 0.94, 0.9),
        depths=(0.92, 0.97, 1.0, 1.05, 1.08, 1.1, 0.98, 1.0, 1.0, 0.9),
        stance=1.07,
        arms=0.92,
        head=1.07,
        shoulder_z=140.5,
        belly=1.8,
        bust=3.0,
        hump=2.0,
    ),
    "slim_man": Build(
        widths=(0.94, 0.9, 0.92, 0.88, 0.92, 0.92, 0.93, 0.95, 0.95, 0.96),
        depths=(0.94, 0.9, 0.92, 0.88, 0.9, 0.88, 0.88, 0.92, 0.94, 0.96),
        stance=0.96,
        arms=0.88,
        head=1.02,
    ),
    "man": Build(
        widths=(1.0, 1.0, 1.0, 1.0, 1.0, 1.06, 1.06, 1.03, 1.03, 1.08),
        depths=(1.0, 1.0, 1.0, 1.0, 1.0, 1.04, 1.02, 1.03, 1.03, 1.06),
        arms=1.03,
    ),
    "heavy_man": Build(
        widths=(1.06, 1.14, 1.13, 1.17, 1.17, 1.29, 1.2, 1.19, 1.13, 1.25),
        depths=(1.06, 1.14, 1.13, 1.17, 1.18, 1.28, 1.18, 1.15, 1.15, 1.2),
        stance=1.15,
        arms=1.15,
        hands=1.03,
        head=1.06,
        belly=4.5,
    ),
    "old_man": Build(
        widths=(0.98, 0.94, 0.98, 0.95, 1.02, 1.14, 1.02, 0.98, 0.98, 1.0),
        depths=(0.98, 0.94, 0.98, 0.95, 1.02, 1.12, 1.0, 1.05, 1.05, 1.0),
        arms=0.94,
        belly=2.8,
        hump=2.2,
    ),
    "child": _CHILD,
    "small_child": replace(
        _CHILD,
        widths=(1.08, 1.04, 1.08, 1.02, 1.02, 1.12, 1.02, 0.96, 0.96, 1.02),
        depths=(1.08, 1.04, 1.08, 1.02, 1.06, 1.16, 1.02, 1.02, 1.02, 1.02),
        stance=1.04,
        arms=0.98,
        reach=0.93,
        head=1.36,
        hip_z=85.0,
        shoulder_z=134.5,
        belly=1.0,
    ),
}


def reshaped(build: Build, region: Region, points: Floats) -> Floats:
    """Points (n, 3) of a region of the mannequin, on another build."""
    x, y, z = points.T
    side = np.sign(y)
    if region is Region.HEAD:
        crown = np.array([0.0, 0.0, STATURE])
        return crown + build.head * (points - crown)
    if region is Region.FOOT:
        across = side * HIP_Y * (build.stance - build.feet) + y * build.feet
        return np.column_stack([x * build.feet, across, _heights(build, z)])
    if region is Region.ARM:
        girth = np.interp(z, (bones.WRIST_Z, bones.ELBOW_Z - 8), (build.hands, build.arms))
        across = side * ARM_Y * (np.interp(bones.SHOULDER_Z, LEVELS, build.widths) - girth) + y * girth
        drop = (z - bones.SHOULDER_Z) * build.reach
        drop += np.minimum(z - bones.WRIST_Z, 0) * (build.hands - build.reach)
        return np.column_stack([x * girth, across, build.shoulder_z + drop])
    width, depth = np.interp(z, LEVELS, build.widths), np.interp(z, LEVELS, build.depths)
    # The inner half of a leg goes by the stance, so that the thighs of no build meet.
    across = y * width + y.clip(-HIP_Y, HIP_Y) * (build.stance - width) * (1 - beyond(z, 88, 12))
    front = build.belly * _bump(z, 107, 13) + build.bust * _bump(z, 127, 8)
    back = build.seat * _bump(z, 89, 9) + build.hump * _bump(z, 139, 9)
    ahead = x * depth + front * beyond(x, 6, 5) - back * beyond(-x, 6, 5)
    return np.column_stack([ahead, across, _heights(build, z)])


@cache
def bones_of(name: str) -> tuple[Bone, ...]:
    """The bones of a build, in the order of `BONES`."""
    ends = np.array([(bone.head, bone.tail) for bone in BONES])
    spine = np.abs(ends[..., 1]) < HIP_Y / 2
    arm = np.abs(ends[..., 1]) > (HIP_Y + ARM_Y) / 2
    for region, chosen in ((Region.TRUNK, spine), (Region.ARM, arm), (Region.FOOT, ~spine & ~arm)):
        ends[chosen] = reshaped(BUILDS[name], region, ends[chosen])
    return tuple(replace(bone, head=head, tail=tail) for bone, (head, tail) in zip(BONES, ends, strict=True))


def _heights(build: Build, z: Floats) -> Floats:
    ankle, head = bones.ANKLE_Z * build.feet, STATURE - (STATURE - bones.HEAD_Z) * build.head
    return np.interp(
        z,
        (0, bones.ANKLE_Z, bones.HIP_Z, bones.SHOULDER_Z, bones.HEAD_Z, STATURE),
        (0, ankle, build.hip_z, build.shoulder_z, head, STATURE),
    )


def _bump(values: Floats, middle: float, reach: float) -> Floats:
    return np.exp(-(((values - middle) / reach) ** 2))
