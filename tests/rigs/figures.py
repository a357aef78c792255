"""Rigs for tests: a humanoid of boxes as plain data, variations of it, and the same in Blender."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.curves import smooth
from motion_fusion_addon.core.retargeting.armature import Armature, Skin
from motion_fusion_addon.core.retargeting.humanoid import fit
from motion_fusion_addon.core.retargeting.mapping.anatomy import readings, subset
from motion_fusion_addon.core.retargeting.mapping.bone_map import map_bones
from motion_fusion_addon.core.skeleton import joints
from motion_fusion_addon.core.skeleton.motion import Motion

HEIGHT, ANKLE, HEEL, TIP = 1.8, 0.08, -0.06, 0.21
# Name, parent, head, tail, half-thickness. A T pose that faces -Y; the right side mirrors the left.
TRUNK = [
    ("Hips", None, (0, 0, 0.98), (0, 0, 1.08), 0.12),
    ("Spine", "Hips", (0, 0, 1.08), (0, 0, 1.2), 0.11),
    ("Spine1", "Spine", (0, 0, 1.2), (0, 0, 1.33), 0.11),
    ("Spine2", "Spine1", (0, 0, 1.33), (0, 0, 1.5), 0.12),
    ("Neck", "Spine2", (0, 0, 1.5), (0, 0, 1.6), 0.04),
    ("Head", "Neck", (0, 0, 1.6), (0, 0, HEIGHT), 0.08),
    ("HeadTop_End", "Head", (0, 0, HEIGHT), (0, 0, 1.9), 0),
]
LEFT = [
    ("LeftShoulder", "Spine2", (0.05, 0, 1.45), (0.19, 0, 1.45), 0.04),
    ("LeftArm", "LeftShoulder", (0.19, 0, 1.45), (0.48, 0, 1.45), 0.04),
    ("LeftForeArm", "LeftArm", (0.48, 0, 1.45), (0.74, 0, 1.45), 0.03),
    ("LeftHand", "LeftForeArm", (0.74, 0, 1.45), (0.83, 0, 1.45), (0.04, 0.015)),
    ("LeftUpLeg", "Hips", (0.1, 0, 0.94), (0.1, 0, 0.51), 0.06),
    ("LeftLeg", "LeftUpLeg", (0.1, 0, 0.51), (0.1, 0, ANKLE), 0.04),
    ("LeftFoot", "LeftLeg", (0.1, 0, ANKLE), (0.1, -0.14, 0.02), 0.045),
    ("LeftToeBase", "LeftFoot", (0.1, -0.14, 0.02), (0.1, -TIP, 0.02), (0.045, 0.02)),
]
for digit, start, step in [
    ("Thumb", (0.76, -0.03, 1.44), (0.022, -0.02, -0.005)),
    *(
        (name, (0.83, 0.02 * rank - 0.03, 1.45), (0.03, 0, 0))
        for rank, name in enumerate(["Index", "Middle", "Ring", "Pinky"])
    ),
]:
    for part in range(3):
        ends = (np.add(start, np.multiply(step, at)) for at in (part, part + 1))
        LEFT.append(
            (f"LeftHand{digit}{part + 1}", f"LeftHand{digit}{part}" if part else "LeftHand", *ends, 0.008)
        )
RIGHT = [
    (name.replace("Left", "Right"), parent.replace("Left", "Right"), *np.multiply(ends, (-1, 1, 1)), size)
    for name, parent, *ends, size in LEFT
]
ARM, LEG = ("Shoulder", "Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot", "ToeBase")
JOINT_BONES = [row[0] for row in TRUNK[:6]] + [
    s + b for limb in (ARM, LEG) for s in ("Left", "Right") for b in limb
]
ROWS = [*TRUNK, *LEFT, *RIGHT]
ROOT = ("root", None, (0, 0, 0), (0, 0.3, 0), 0)
ROOTED = [ROOT, *((name, parent or "root", *rest) for name, parent, *rest in ROWS)]
FEET_ON_ROOT = [(name, "root" if name.endswith("Foot") else parent, *rest) for name, parent, *rest in ROOTED]


def rehung(rows, **parents):
    """Rows in which the named bones have other parents."""
    return [(name, parents.get(name, parent), *rest) for name, parent, *rest in rows]


BIPED = rehung(ROWS, LeftUpLeg="Spine", RightUpLeg="Spine", LeftShoulder="Neck", RightShoulder="Neck")
"""Joined as 3ds Max joins its Biped."""


def with_legs(points, names=LEG):
    """Rooted rows whose legs run through other points, each (y, z)."""
    rows = [row for row in ROOTED if not row[0].endswith(LEG)]
    for side, x in (("Left", 0.1), ("Right", -0.1)):
        parents = ["Hips", *(side + name for name in names)]
        for name, parent, head, tail in zip(names, parents, points, points[1:], strict=False):
            rows.append((side + name, parent, (x, *head), (x, *tail), 0.04))
    return rows


def figure(rows=ROWS) -> Armature:
    """An armature with a box of skin round each bone. Every eight points of the skin are one box."""
    names = [row[0] for row in rows]
    heads, tails = (np.array([row[column] for row in rows], float) for column in (2, 3))
    rest = np.tile(np.eye(4), (len(rows), 1, 1))
    rest[:, :3, :3], rest[:, :3, 3] = rot.to_matrix(rot.between(rot.Y, tails - heads)), heads
    boxes = {bone: box(row[0], heads[bone], tails[bone], row[4]) for bone, row in enumerate(rows) if row[4]}
    bones = np.repeat(list(boxes), 8)[:, None]
    skin = Skin(np.vstack(list(boxes.values())), bones, np.ones(bones.shape), np.zeros(len(bones), bool))
    parents = np.array([names.index(row[1]) if row[1] else -1 for row in rows])
    return Armature("Figure", tuple(names), parents, rest, tails, skin)


def box(name, head, tail, size):
    """(8, 3) corners round a bone. A foot's box lies on the floor, from the heel to the ball."""
    if "foot" in name.lower():
        head, tail, size = (head[0], head[1] - HEEL, 0.04), (*tail[:2], 0.04), (0.045, 0.04)
    head, span = np.array(head), np.subtract(tail, head)
    across = rot.unit(rot.cross(span, rot.Z if abs(rot.unit(span)[2]) < 0.9 else rot.Y))
    axes = (
        np.array([span, across, rot.unit(rot.cross(span, across))])
        * np.r_[1, np.broadcast_to(size, 2)][:, None]
    )
    return head + np.array(list(product((0, 1), (-1, 1), (-1, 1)))) @ axes


def humanoid_of(armature, corrections=None):
    return fit(map_bones(readings(armature), corrections))


def mapped_names(armature, corrections=None):
    mapping = map_bones(readings(armature), corrections)
    return [mapping.name_of(joint) for joint in joints.Joint]


def nameless(armature, seed=0):
    numbers = np.random.default_rng(seed).permutation(len(armature))
    return replace(armature, names=tuple(f"骨{number}" for number in numbers))


def transformed(armature, matrix, moved=slice(None)):
    """The rig with some bones, and their skin, moved by a (4, 4) matrix."""
    chosen = np.zeros(len(armature), bool)
    chosen[moved] = True
    rest = np.where(chosen[:, None, None], matrix @ armature.rest, armature.rest)

    def carried(points, mask):
        return np.where(mask[:, None], points @ matrix[:3, :3].T + matrix[:3, 3], points)

    skin = armature.skin and replace(
        armature.skin, points=carried(armature.skin.points, chosen[armature.skin.bones[:, 0]])
    )
    return replace(armature, rest=rest, tails=carried(armature.tails, chosen), skin=skin)


def posed(armature, name, degrees):
    """The rig with a new rest pose, in which a bone is turned by a rotation vector."""
    bone, matrix = armature.names.index(name), np.eye(4)
    matrix[:3, :3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    matrix[:3, 3] = armature.heads[bone] - matrix[:3, :3] @ armature.heads[bone]
    return transformed(armature, matrix, armature.below[bone])


def rolled(armature, radians):
    rest = armature.rest.copy()
    rest[:, :3, :3] = rest[:, :3, :3] @ rot.to_matrix(rot.about(rot.Y, radians))
    return replace(armature, rest=rest)


def without(armature, *endings):
    """The rig less the bones whose names end so. Their children hang from their parents."""
    keep = np.array([not name.endswith(endings) for name in armature.names])
    parents = np.array(
        [np.flatnonzero(armature.below[:, b] & keep)[:-1].max(initial=-1) for b in range(len(keep))]
    )
    return subset(armature, keep, parents)


def split(rows, *endings):
    """Rows in which each bone whose name ends so is followed, half way along, by a second."""
    halved = {row[0] for row in rows if row[0].endswith(endings) and "Hand" not in row[0]}
    for name, parent, head, tail, size in rows:
        parent = f"{parent}_b" if parent in halved else parent
        middle = np.add(head, tail) / 2
        yield name, parent, head, middle if name in halved else tail, size
        if name in halved:
            yield f"{name}_b", name, middle, tail, size


def wander(body, frames=40, seed=0, turn=3.0):
    """A smooth, random motion over 6 m, in which knees and elbows bend as hinges."""
    angles = smooth(np.random.default_rng(seed).normal(size=(frames + 40, 22, 3)), 6)[20:-20]
    for hinges, sign in ((joints.KNEES, 1), (joints.ELBOWS, -1)):
        angles[:, hinges] = sign * (3 * angles[:, hinges, 1:2] ** 2 + 0.3) * rot.Y
    local = rot.from_rotvec(angles)
    local[:, 0] = rot.multiply(rot.about(rot.Z, np.linspace(0, turn, frames)), local[:, 0])
    root = np.linspace((1, 2, body.hip_height), (7, 2, body.hip_height), frames)
    return Motion(body, 30, root, joints.to_world(local))
