"""Share a tolerance in metres out among a rig's channels.

An error in a channel moves the end of a limb by at most that error times a lever. The channels that move
an end share its tolerance, so their errors keep to it even where they all add up.
"""

from collections.abc import Sequence

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.body import Body
from ...skeleton.joints import BALLS, CHAINS, PARENTS, WRISTS, Joint
from ...skeleton.motion import Motion
from ..humanoid import Humanoid
from ..mapping.joint_assignment import LIMBS
from .controls import Controls

CONTACT_TOLERANCE = 0.002
"""Metres, for a planted sole or a held hand, whatever the tolerance."""
PLANTED_SPEED, HELD_SPEED = 0.1, 0.01
"""m/s, under which a point of a sole is planted, and a hand is held."""
SHORTEST_LEVER = 0.02
"""In heights."""
ENDS = np.array([Joint.HEAD, *WRISTS, *BALLS])
_ON_CHAIN = CHAINS[ENDS] > 0


def allowances(
    humanoid: Humanoid,
    controls: Controls,
    motion: Motion,
    scale: float,
    tolerance: float,
    channels: Sequence[tuple[int, bool]],
) -> Floats:
    """(channels, frames), how far each may be off. `scale` is metres for one unit of the rig.

    A channel is a bone, and whether it is the location. That is allowed a distance in the channel's own
    unit; any other an angle in radians, or a change of scale.
    """
    bones, is_location = (np.array(column) for column in zip(*channels, strict=True))
    joints = _joints_of(humanoid, controls)
    moves = _moved_ends(controls, joints)[bones]
    followed = [joints.get(bone, Joint.PELVIS) for bone in bones.tolist()]
    is_root, levers = bones == controls.root, _levers(motion.body)
    pivots = np.where(is_root[:, None], humanoid.stance, humanoid.joints[followed])
    reach = levers[followed] + scale * rot.norm(controls.mechanism.armature.heads[bones] - pivots)[:, None]
    reach[is_root] += levers[Joint.PELVIS, -2:].max()  # It lies at the feet.
    for row in np.flatnonzero(is_location):
        reach[row] = scale * np.linalg.norm(controls.mechanism.axes_of_location(bones[row]), 2)

    shares = _limits(humanoid, controls, motion, tolerance) / _in_series(controls, bones, moves)[:, None]
    return (np.where(moves, 1 / reach, np.inf)[:, :, None] * shares).min(1)


def _joints_of(humanoid: Humanoid, controls: Controls) -> dict[int, int]:
    """The joint that each posed bone moves with."""
    joints = dict.fromkeys(controls.eyes, int(Joint.HEAD)) | controls.adjusters
    joints |= {control: int(humanoid.owners[bone]) for bone, control in controls.fingers.items()}
    return joints | {bone: follow.joint for bone, follow in controls.keyed.items()}


def _moved_ends(controls: Controls, joints: dict[int, int]) -> Bools:
    """(bones, ends), which ends each bone moves: by its joint, or by what it carries in the rig."""
    spaces = controls.mechanism.spaces.tolist()
    moved = np.zeros((len(spaces), len(ENDS)), bool)
    for end, on_chain in enumerate(_ON_CHAIN.tolist()):
        found = {-1}
        for bone in (bone for bone, joint in joints.items() if on_chain[joint]):
            while bone not in found:
                found.add(bone)
                bone = spaces[bone]
        moved[list(found - {-1}), end] = True
    moved[~moved.any(1)] = True
    return moved


def _in_series(controls: Controls, bones: Ints, moves: Bools) -> Floats:
    """(ends,), how many channels' errors can add up at each. Fingers lie side by side."""
    is_finger = np.isin(bones, list(controls.fingers.values()))
    counts = moves[~is_finger].sum(0)
    if is_finger.any():
        fingers = bones[is_finger].tolist()
        above = [{bone, *controls.mechanism.carriers(bone)} for bone in fingers]
        depths = np.array([sum(other in chain for other in fingers) for chain in above])
        counts += (moves[is_finger] * depths[:, None]).max(0)
    return np.maximum(counts, 1)


def _levers(body: Body) -> Floats:
    """(22, ends), the furthest from each joint, in any pose, that the skin on the way to an end can be."""
    skin, lengths = np.full(len(Joint), SHORTEST_LEVER * body.height), rot.norm(body.offsets)
    np.maximum.at(skin, body.skin_joints, rot.norm(body.skin))
    skin[WRISTS] = np.maximum(skin[WRISTS], body.hand_length)
    skin[BALLS] = np.maximum(skin[BALLS], rot.norm(body.tip - body.offsets[BALLS]))
    levers = np.where(_ON_CHAIN.T, skin[:, None], -np.inf)
    for joint in range(len(Joint) - 1, 0, -1):
        levers[PARENTS[joint]] = np.maximum(levers[PARENTS[joint]], levers[joint] + lengths[joint])
    for joint in range(1, len(Joint)):
        levers[joint] = np.where(_ON_CHAIN[:, joint], levers[joint], levers[PARENTS[joint]] + lengths[joint])
    return levers


def _limits(humanoid: Humanoid, controls: Controls, motion: Motion, tolerance: float) -> Floats:
    """(ends, frames), in metres: the tolerance, and less in a contact or for a limb that the rig solves."""
    points, limits = motion.positions(), np.full((len(ENDS), len(motion)), tolerance)
    held = _still(points[:, WRISTS, None], HELD_SPEED / motion.fps)
    if motion.grip is not None:
        held |= motion.grip != 0
    planted = _still(motion.soles(points), PLANTED_SPEED / motion.fps)
    limits[1:][np.hstack([held, planted]).T] = min(tolerance, CONTACT_TOLERANCE)

    own = set(humanoid.armature.indices_in(controls.mechanism.armature).tolist())
    targeted = {follow.joint for bone, follow in controls.keyed.items() if bone not in own}
    for limb in (limb for limb in LIMBS if targeted.intersection(limb[1:].tolist())):
        end = _ON_CHAIN[:, limb[-1]].argmax()
        limits[end] = np.minimum(limits[end], _for_ik(points[:, limb], tolerance))
    return limits


def _for_ik(limb: Floats, tolerance: float) -> Floats:
    """(frames,), the error in a limb's span that keeps its knee or elbow within a tolerance.

    `limb` is (frames, 3, 3). The straighter it is, the further its middle joint moves for the same error.
    """
    upper, lower = np.diff(limb, axis=1).swapaxes(0, 1)
    span = rot.norm(upper + lower)
    aside = rot.norm(rot.cross(upper, lower)) / np.maximum(span, 1e-9)
    bent = np.maximum(2 * aside - tolerance, tolerance / 2)
    return tolerance * bent / (bent + span / 2)


def _still(points: Floats, step: float) -> Bools:
    """(frames, 2), before and after a step in which one of a side's points (frames, 2, n, 3) barely moves."""
    still = (rot.norm(np.diff(points, axis=0)) < step).any(2)
    never = np.zeros((1, 2), bool)
    return np.vstack([never, still]) | np.vstack([still, never])
