"""Turn the poses of any humanoid's bones into a canonical motion."""

from dataclasses import replace

import numpy as np

from ..clips.formats.recording import UNKNOWN_FPS, Recording
from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Floats
from ..skeleton.body import Body
from ..skeleton.fingers import Fingers
from ..skeleton.joints import ANKLES, HIPS, PARENTS, SHOULDERS, WRISTS, Joint
from ..skeleton.motion import Motion
from .armature import Armature
from .humanoid import Humanoid, fit
from .mapping.anatomy import readings
from .mapping.bone_map import BoneMap, map_bones
from .mapping.joint_assignment import LIMBS
from .mapping.stumps import at_own_joints
from .measuring.alignment import AlignmentHints, trunk_direction

STUDIED_FRAMES = 400  # about the most that are used to map and align a skeleton
SEEN_BEND = 0.33  # the mean sine of a limb's bend above which a motion shows its hinge
STEEPEST_FOOT_ERROR = np.radians(35)  # between a sole's normal, as the motion shows it, and the shin
POSED_FINGER = np.radians(2)  # a hand whose finger joints all stay this near to rest was not animated
SHORTEST_AIMED = 0.01  # of the height: a shorter segment has no direction to aim by
STRAIGHT_COSINE, PARALLEL_COSINE = 0.8, 0.95  # in a standing rest pose: limbs to trunk; hips to shoulders
LEVEL_SINE = 0.2  # the most that its hips tilt
TRIED_FRAMES = 5  # poses that are tried in turn as the one to map
UPRIGHT_SHARE = 0.97  # of the tallest pose's stature: a frame this tall is upright
FLAT_PERCENTILE = 30  # of an ankle's heights: below it, the foot is flat
_AIMED = np.array([Joint.SPINE, Joint.CHEST, Joint.NECK, *LIMBS[:, :2].flat])


def read_motion(armature: Armature, matrices: Floats, fps: float) -> Motion:
    """The motion of a clip's skeleton, in the space and unit of `matrices`: (frames, bones, 4, 4).

    The rest pose may be any heap of bones: if it is no standing figure, the motion's own mean
    upright pose takes its place. The motion also shows how the limbs hinge and the soles lie.
    """
    studied = matrices[:: len(matrices) // STUDIED_FRAMES + 1]
    mapping = _standing_rest(armature)
    is_own_rest = mapping is not None
    mapping = mapping or _mean_pose(armature, studied)
    humanoid = fit(
        mapping, _alignment_hints(mapping, _poses_of(mapping.armature, armature, studied), is_own_rest)
    )
    joints = mapping.armature.indices_in(armature)[mapping.bones]
    motion = motion_of(humanoid, matrices[:, joints], fps, humanoid.body)
    return replace(motion, fingers=fingers_of(humanoid, armature, matrices))


def read_recording(held: Recording, name: str) -> Motion:
    """The motion in a text clip file."""
    armature = Armature(name, held.names, held.parents, held.rest, held.tails)
    return read_motion(armature, held.matrices, held.fps or UNKNOWN_FPS)


def motion_of(humanoid: Humanoid, matrices: Floats, fps: float, body: Body) -> Motion:
    """The motion of a fitted armature, from the matrices (frames, 22, 4, 4) of its mapped bones.

    `body` is the humanoid's, in the unit of those matrices. A stand-in is given its parent's matrix.
    """
    bones = humanoid.mapping.bones
    matrices = at_own_joints(humanoid.armature, bones, matrices)
    points = matrices[..., :3, 3].astype(float)
    turns = rot.multiply(_turns(matrices, humanoid.armature.rest[bones]), rot.inverse(humanoid.alignment))
    if bones[Joint.PELVIS] < 0:
        turns[:, Joint.PELVIS] = rot.slerp(turns[:, HIPS[0]], turns[:, HIPS[1]], 0.5)
    for joint in np.flatnonzero(bones[1:] < 0) + 1:
        turns[:, joint] = turns[:, PARENTS[joint]]
        if joint in (Joint.SPINE, Joint.CHEST, Joint.NECK):
            above = Joint.HEAD if joint == Joint.NECK else Joint.UPPER_CHEST
            if bones[above] >= 0:
                turns[:, joint] = rot.slerp(turns[:, joint], turns[:, above], 0.5)
    # Bones between two joints, such as twist bones, may bend too: aim each segment at its far end.
    aimed = _AIMED[(bones[_AIMED] >= 0) & (bones[_AIMED + 1] >= 0)]
    aimed = aimed[rot.norm(body.offsets[aimed + 1]) > SHORTEST_AIMED * body.height]
    segments = rot.rotate(turns[:, aimed], body.offsets[aimed + 1])
    turns[:, aimed] = rot.multiply(
        rot.between(segments, points[:, aimed + 1] - points[:, aimed]), turns[:, aimed]
    )
    return Motion(body, fps, points[:, HIPS].mean(1), rot.continuous(turns))


def fingers_of(humanoid: Humanoid, whole: Armature, matrices: Floats) -> Fingers | None:
    """The fingers in the poses (frames, bones, 4, 4) of the armature that a humanoid was found in.

    A hand that never leaves that armature's rest pose is left out, and so is one with only the stubs of
    digits that optical captures carry. None if both are.
    """
    body, fingers = humanoid.armature, Fingers.unposed(len(matrices))
    columns = body.indices_in(whole)
    for side, (hand, wrist) in enumerate(zip(humanoid.hands, humanoid.mapping.bones[WRISTS], strict=True)):
        digits = [digit for digit in humanoid.digits if digit.side == side]
        chains = [[wrist, *digit.bones] for digit in digits]
        poses = [(matrices[:, columns[chain]], whole.rest[columns[chain]]) for chain in chains]
        if len(hand.fingers) < 2 and len(hand.thumb) < 2:
            continue
        try:
            from_rest = [_turns(*pose) for pose in poses]
        except MotionFusionError:  # A finger that is scaled away is no reason to refuse the body.
            continue
        if max(_furthest_turn(turns) for turns in from_rest) < POSED_FINGER:
            continue
        for digit, chain, (posed, _) in zip(digits, chains, poses, strict=True):
            fingers.bends[:, side, digit.stands_for] = digit.bends_of(_turns(posed, body.rest[chain]))[
                :, None
            ]
            fingers.weight[:, side, digit.stands_for] = 1
    return fingers if fingers.weight.any() else None


def _furthest_turn(turns: Floats) -> float:
    """The largest angle between the first of some bones and any other, in their turns (frames, bones, 4)."""
    return float(rot.angle_of(rot.multiply(rot.inverse(turns[:, :1]), turns)).max())


def _poses_of(body: Armature, whole: Armature, matrices: Floats) -> Floats:
    """The matrices of a body's bones, from those (frames, bones, 4, 4) of the armature it was cut from."""
    return at_own_joints(body, np.arange(len(body)), matrices[:, body.indices_in(whole)])


def _turns(matrices: Floats, rest: Floats) -> Floats:
    """Rotations from rest matrices to posed ones, whatever their scale."""
    posed, resting = (rot.unit(m[..., :3, :3].swapaxes(-1, -2).astype(float)) for m in (matrices, rest))
    turns = posed.swapaxes(-1, -2) @ resting
    if not (np.linalg.det(turns) > 0).all():
        raise MotionFusionError(
            "A bone is scaled to nothing or mirrored in the motion. Remove its scale keys."
        )
    return rot.from_matrix(turns)


def _standing_rest(armature: Armature) -> BoneMap | None:
    """The mapping of the rest pose, if that is a figure which stands straight and square."""
    try:
        mapping = map_bones(readings(armature))
    except MotionFusionError:
        return None
    points = mapping.armature.heads[mapping.bones]
    up = trunk_direction(mapping, mapping.armature.heads)
    hips, shoulders = (rot.unit(points[pair[0]] - points[pair[1]]) for pair in (HIPS, SHOULDERS))
    legs = rot.unit(points[HIPS] - points[ANKLES]) @ up
    chest = rot.unit(points[SHOULDERS].mean(0) - points[HIPS].mean(0)) @ up
    is_square = hips @ shoulders > PARALLEL_COSINE and abs(hips @ up) < LEVEL_SINE
    return mapping if min(*legs, chest) > STRAIGHT_COSINE and is_square else None


def _mean_pose(armature: Armature, matrices: Floats) -> BoneMap:
    """The mapping of an armature whose rest pose is the mean of its more upright frames."""
    for frame in np.linspace(0, len(matrices) - 1, TRIED_FRAMES).astype(int):
        try:
            mapping = map_bones(readings(_reposed(armature, matrices[frame])))
            break
        except MotionFusionError:
            if frame == len(matrices) - 1:
                raise
    points = _poses_of(mapping.armature, armature, matrices)[..., :3, 3][:, mapping.bones]
    stature = rot.norm(points[:, SHOULDERS].mean(1) - points[:, ANKLES].mean(1))
    upright = matrices[stature >= min(np.median(stature), UPRIGHT_SHARE * stature.max())]

    local = np.linalg.solve(upright[:, armature.parents], upright).mean(0)
    u, _, vt = np.linalg.svd(local[:, :3, :3])
    local[:, :3, :3] = u @ vt
    mean = upright[0].astype(float)
    for bone in np.flatnonzero(armature.parents >= 0):
        mean[bone] = mean[armature.parents[bone]] @ local[bone]
    posed = _reposed(mapping.armature, _poses_of(mapping.armature, armature, mean[None])[0])
    return replace(mapping, armature=posed)


def _reposed(armature: Armature, matrices: Floats) -> Armature:
    """The same bones with another rest pose, and no skin."""
    tails = armature.tails
    if tails is not None:
        moves = matrices @ np.linalg.inv(armature.rest)
        tails = np.einsum("bij,bj->bi", moves[:, :3, :3], tails) + moves[:, :3, 3]
    return replace(armature, rest=matrices, tails=tails, skin=None)


def _alignment_hints(mapping: BoneMap, matrices: Floats, is_own_rest: bool) -> AlignmentHints:
    """Estimate the trunk's up, the limbs' hinges and the soles' normals from a motion."""
    heads = matrices[..., :3, 3]
    points = heads[:, mapping.bones]
    to_rest = rot.inverse(_turns(matrices[:, mapping.bones], mapping.armature.rest[mapping.bones]))
    standing = rot.unit(points[:, SHOULDERS].mean(1) - points[:, ANKLES].mean(1)).mean(0)
    up = rot.AXES[(rot.AXES @ standing).argmax()]

    first, second = np.moveaxis(rot.unit(np.diff(points[:, LIMBS], axis=2)), 2, 0)
    bends = rot.rotate(to_rest[:, LIMBS[:, 0]], rot.cross(first, second))
    hinges = (bends * rot.norm(bends)[..., None]).mean(0)
    hinges = rot.unit(hinges) * (rot.norm(hinges) > SEEN_BEND**2)[:, None]

    # A foot is flat when its ankle is at its lowest.
    heights = points[:, ANKLES] @ up
    lowest = heights <= np.percentile(heights, FLAT_PERCENTILE, axis=0)
    normals = rot.rotate(to_rest[:, ANKLES], up)
    soles = rot.unit(np.array([np.median(normals[lowest[:, side], side], axis=0) for side in range(2)]))
    shins = rot.unit(np.diff(mapping.armature.heads[mapping.bones[LIMBS[:2, :0:-1]]], axis=1)[:, 0])
    soles *= (rot.dot(soles, shins) > np.cos(STEEPEST_FOOT_ERROR))[:, None]

    upright = trunk_direction(mapping, heads) @ up
    trunk_up = rot.rotate(to_rest[upright >= np.median(upright), Joint.PELVIS], up).mean(0)
    return AlignmentHints(np.zeros(3) if is_own_rest else rot.unit(trunk_up), hinges, soles)
