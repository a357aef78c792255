"""Measure a body from its skin in the reference pose. A part with no skin gets a human's shape."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, BALLS, CLAVICLES, KNEES, SIDES, WRISTS, Joint, among, rest_positions
from ..mapping.bone_map import BoneMap

# An adult's measures, as shares of the height.
HEAD_JOINT_HEIGHT = 0.85  # along the bones from the ankle
ANKLE_HEIGHT, HEEL_BEHIND, BALL_AHEAD, TOE_LENGTH, FOOT_WIDTH = 0.045, 0.033, 0.078, 0.04, 0.055
HAND_LENGTH, HEAD_TOP = 0.105, 0.11
RADII = np.array(
    [
        0.095,
        0.085,
        0.088,
        0.092,
        0.032,
        0.048,
        *[0.032, 0.028, 0.022, 0.02] * 2,
        *[0.047, 0.033, 0.027, 0.02] * 2,
    ]
)
TRUNK_DEPTH = 0.7  # of its width

HEEL_RISE = 0.08  # of the foot's length: skin up to this far above the floor still counts as heel
BALL_SHARE = 0.72  # of the way from the heel to the tip, on a foot with no toe bone
BALL_HEIGHT = 0.012  # of the height: from the floor to the ball joint
SHORTEST_FOOT, LOWEST_ANKLE = 0.5, 0.6  # of an ordinary foot's, when one is fitted to a ball joint
# Shares of the hand's length.
PALM_MIDDLE, PALM_BAND = 0.4, 0.15  # from the wrist; and to either side of that, where the skin is measured
PALM_BACK = 0.25  # from the little finger's edge: the part of that band that is clear of the thumb
PALM_DEPTH, DEEPEST_PALM = 0.1, 0.15  # from the bone to the palm, where too little skin shows it
TRUNK_PERCENTILE, LIMB_PERCENTILE, HAND_PERCENTILE = 98, 85, 50  # of the skin's distances, for a radius
MIN_POINTS = 4
_NEXT = np.array([1, 2, 3, 4, 5, -1, 7, 8, 9, -1, 11, 12, 13, -1, 15, 16, 17, -1, 19, 20, 21, -1])
_FINE = (Joint.UPPER_CHEST, Joint.HEAD, *ANKLES, *BALLS)


def _directions(steps: tuple[int, ...]) -> Floats:
    return np.unique(
        rot.unit(np.array([d for d in product(steps, repeat=3) if any(d)], float)).round(6), axis=0
    )


_COARSE_DIRECTIONS, _FINE_DIRECTIONS = _directions((-1, 0, 1)), _directions((-3, -1, 0, 1, 3))


@dataclass(frozen=True, eq=False)
class Cloud:
    """Skin in the reference pose, from the pelvis, with the joint that moves each point most."""

    points: Floats
    joints: Ints
    is_prop: Bools

    def of(self, *joints: int) -> Floats:
        """The points of some joints, props aside."""
        return self.points[among(self.joints, joints) & ~self.is_prop]


def measure(offsets: Floats, cloud: Cloud, mapping: BoneMap) -> Body:
    """The body with these bone offsets (22, 3) and this skin."""
    offsets = offsets.copy()
    joints = rest_positions(offsets, np.zeros(3))
    size = float(rot.norm(offsets[[*range(1, 6), KNEES[0], ANKLES[0]]]).sum()) / HEAD_JOINT_HEIGHT
    has_ball = mapping.bones[BALLS] >= 0
    feet = [cloud.of(ANKLES[side], BALLS[side]) - joints[ANKLES[side]] for side in range(2)]
    feet = [
        foot if len(foot) >= MIN_POINTS else _plain_foot(offsets[ball] if has else None, size)
        for foot, ball, has in zip(feet, BALLS, has_ball, strict=True)
    ]
    heel, tip = np.array([_sole(foot) for foot in feet]).swapaxes(0, 1)
    offsets[BALLS] = np.where(has_ball[:, None], offsets[BALLS], heel + BALL_SHARE * (tip - heel))
    joints[BALLS] = joints[ANKLES] + offsets[BALLS]
    ball = np.column_stack([offsets[BALLS, :2], heel[:, 2]])
    offsets[Joint.PELVIS, 2] = -(joints[ANKLES, 2] + heel[:, 2]).mean()

    radii = _radii(cloud, joints, size)
    if not len(cloud.points):
        cloud = _plain_skin(joints, radii, feet, size)
    hands = [
        _hand(cloud.of(wrist) - joints[wrist], side, size) for wrist, side in zip(WRISTS, SIDES, strict=True)
    ]
    samples = _extremes(cloud)
    return Body(
        height=float(cloud.points[samples, 2].max() + offsets[Joint.PELVIS, 2]),
        offsets=offsets,
        heel=heel,
        ball=ball,
        tip=tip,
        foot_width=float(np.mean([np.ptp(foot[:, 1]) for foot in feet])),
        palm=np.array([palm for palm, _ in hands]),
        hand_length=float(np.mean([length for _, length in hands])),
        radii=radii,
        skin=cloud.points[samples] - joints[cloud.joints[samples]],
        skin_joints=cloud.joints[samples],
        has_toes=bool(has_ball.all()),
    )


def _sole(foot: Floats) -> Floats:
    """(2, 3): the heel and the tip of a foot's skin, on the floor."""
    floor, length = foot[:, 2].min(), np.ptp(foot[:, 0])
    low = foot[foot[:, 2] < floor + HEEL_RISE * length]
    middle = (low[:, 1].min() + low[:, 1].max()) / 2
    return np.array([[low[:, 0].min(), middle, floor], [foot[:, 0].max(), middle, floor]])


def _plain_foot(ball: Floats | None, size: float) -> Floats:
    """The corners of an ordinary sole, from the ankle, fitted to the ball joint if there is one."""
    ahead, floor = BALL_AHEAD * size, -ANKLE_HEIGHT * size
    if ball is not None:
        ahead, floor = (
            max(ball[0], SHORTEST_FOOT * ahead),
            min(ball[2] - BALL_HEIGHT * size, LOWEST_ANKLE * floor),
        )
    ends, sides = (-HEEL_BEHIND * size, ahead + TOE_LENGTH * size), SIDES * FOOT_WIDTH * size / 2
    return np.array([(x, y, floor) for x in ends for y in sides])


def _hand(skin: Floats, side: float, size: float) -> tuple[Floats, float]:
    """The middle of the palm's surface, from the wrist, and the length of the hand."""
    length = float(-skin[:, 2].min()) if len(skin) >= MIN_POINTS else HAND_LENGTH * size
    band = skin[np.abs(skin[:, 2] + PALM_MIDDLE * length) < PALM_BAND * length]
    if len(band) < 2 * MIN_POINTS:
        thickness = np.abs(skin[:, 1]).max() if len(skin) >= MIN_POINTS else PALM_DEPTH * length
        return np.array([0, -side * min(thickness, DEEPEST_PALM * length), -PALM_MIDDLE * length]), length
    # The thumb lies in front, so the palm is measured on the back half.
    back = band[band[:, 0] <= band[:, 0].min() + PALM_BACK * length]
    return np.array([0, -side * np.max(-side * back[:, 1]), -PALM_MIDDLE * length]), length


def _radii(cloud: Cloud, joints: Floats, size: float) -> Floats:
    radii = RADII * size
    trunk = cloud.of(*range(Joint.NECK))
    for joint in Joint:
        points = cloud.of(joint)
        if joint < Joint.NECK and len(points) < MIN_POINTS and len(trunk):
            points = trunk[np.argsort(np.abs(trunk[:, 2] - joints[joint, 2]))[: len(trunk) // 4 + 1]]
        if len(points) < MIN_POINTS:
            continue
        points = points - joints[joint]
        if joint <= Joint.HEAD:
            radii[joint] = np.percentile(np.abs(points[:, 1]), TRUNK_PERCENTILE)
        elif joint in (*ANKLES, *BALLS):
            radii[joint] = np.ptp(points[:, 1]) / 2
        else:
            axis = rot.unit(joints[joint + 1] - joints[joint]) if joint in CLAVICLES else rot.Z
            radii[joint] = np.percentile(
                rot.norm(rot.cross(points, axis)), HAND_PERCENTILE if joint in WRISTS else LIMB_PERCENTILE
            )
    return radii


def _plain_skin(joints: Floats, radii: Floats, feet: list[Floats], size: float) -> Cloud:
    """Stand-in skin: a ring at each end of every segment, and the corners of the soles."""
    ends = joints[_NEXT]
    ends[Joint.HEAD] = joints[Joint.HEAD] + HEAD_TOP * size * rot.Z
    ends[WRISTS] = joints[WRISTS] - HAND_LENGTH * size * rot.Z
    ring = rot.rotate(rot.about(rot.Z, np.arange(8) * np.pi / 4), rot.X)
    parts = {}
    for joint in set(Joint) - {*ANKLES, *BALLS, *CLAVICLES}:
        shape = radii[joint] * ring * ((TRUNK_DEPTH, 1, 1) if joint < Joint.NECK else 1)
        parts[int(joint)] = np.vstack([joints[joint] + shape, ends[joint] + shape])
    for ankle, foot in zip(ANKLES, feet, strict=True):
        parts[ankle], parts[ankle + 1] = np.split(joints[ankle] + foot, 2)
    owners = np.repeat(list(parts), [len(points) for points in parts.values()])
    return Cloud(np.vstack(list(parts.values())), owners, np.zeros(len(owners), bool))


def _extremes(cloud: Cloud) -> Ints:
    """The points that stand out furthest from each part. What the hands hold is no part of the body."""
    chosen = []
    for joint in np.unique(cloud.joints):
        members = np.flatnonzero((cloud.joints == joint) & ~(cloud.is_prop & (joint > Joint.HEAD)))
        if len(members):
            points = cloud.points[members]
            directions = _FINE_DIRECTIONS if joint in _FINE else _COARSE_DIRECTIONS
            evened = points / np.maximum(np.ptp(points, axis=0), 1e-9)
            chosen.append(members[np.unique((directions @ evened.T).argmax(1))])
    return np.concatenate(chosen)
