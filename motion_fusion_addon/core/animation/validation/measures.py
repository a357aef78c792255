"""Measurements of a solved motion: foot skate, lurch, spin, crossed legs, and arms inside the trunk."""

import numpy as np

from ...caches import memoised
from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, ELBOWS, PARENTS, REFERENCE, WRISTS, Joint
from ...skeleton.motion import Motion

ON_GROUND = 0.01
"""Metres within which a sole counts as planted."""
FLOOR_SEARCH = 0.08
"""Metres above a sole from which its floor is looked for, so that one that has sunk in is found out."""
ABREAST = 0.4
"""In legs. Ankles further apart than this from front to back may lie on one line, as in a turn."""
TRUNK = np.array([Joint.PELVIS, Joint.SPINE, Joint.CHEST, Joint.UPPER_CHEST, Joint.HEAD])
"""The parts that a forearm or a hand may not lie in."""
FINGER_SWEEP = np.radians(85)
"""Radians by which a fingertip turns at most for a unit of grip."""
SQUAT = 0.4
"""In heights. With its hips lower than this a body is a cartoon's, whose arms may not get round its trunk."""


def feet_on_ground(points: Floats, surface: Surface, fps: float) -> tuple[Floats, Floats]:
    """(frames,) each: the supporting sole's slip in m/s, infinite in the air, and the least height.

    `points` are from `Motion.soles`.
    """
    height = points[..., 2] - surface.floor_under(points + FLOOR_SEARCH * rot.Z)
    planted = height < ON_GROUND
    speed = rot.norm(np.diff(points[..., :2], axis=0)) * fps
    slip = np.where(planted[1:] & planted[:-1], speed, np.inf).min((1, 2))
    return np.append(np.inf, slip), height.min((1, 2))


def lurches(motion: Motion, joints: Floats | None = None) -> Floats:
    """(frames,), the horizontal acceleration of the body's middle in m/s². `joints` spares `positions`."""
    joints = motion.positions() if joints is None else joints
    middle = np.einsum("fjk,j->fk", joints[..., :2], _shares_of_skin(motion.body))
    return np.pad(rot.norm(np.diff(middle, 2, axis=0)), 1)[: len(motion)] * motion.fps**2


@memoised(64)
def _shares_of_skin(body: Body) -> Floats:
    """(22,), each joint's share of the skin's area. A bone's is that of a tube, and goes to its two ends."""
    tubes = rot.norm(body.offsets[1:]) * np.minimum(body.radii[PARENTS[1:]], 2 * body.radii[1:])
    areas = np.bincount(PARENTS[1:], tubes / 2, len(Joint)) + np.append(0, tubes / 2)
    areas[Joint.HEAD] += (body.height - body.rest[Joint.HEAD, 2]) * body.radii[Joint.HEAD]
    areas[WRISTS] += body.hand_length * body.radii[WRISTS]
    return areas / areas.sum()


def spins(motion: Motion) -> Floats:
    """(frames - 1, 22), degrees a second by which each part turns. A hand's is that of its fingertips."""
    turns = 2 * np.arccos(np.minimum(np.abs(rot.dot(motion.rotations[1:], motion.rotations[:-1])), 1))
    if motion.grip is not None:
        turns[:, WRISTS] += FINGER_SWEEP * np.abs(np.diff(motion.grip, axis=0))
    return np.degrees(turns) * motion.fps


def leg_crossing(joints: Floats, facing: Floats, body: Body) -> Floats:
    """(frames,), metres by which the left ankle is to the right of the other, while the two are abreast."""
    ahead, left, _ = rot.rotate(rot.about(rot.Z, -facing), joints[:, ANKLES[0]] - joints[:, ANKLES[1]]).T
    return np.maximum(-left, 0) * (np.abs(ahead) < ABREAST * body.leg_length)


def arms_in_body(body: Body, joints: Floats, rotations: Floats) -> Floats:
    """(frames, 2), metres by which each forearm or hand is deeper in the trunk or head than at rest."""
    if body.hip_height < SQUAT * body.height:
        return np.zeros((len(joints), 2))
    return np.maximum(_sunk(body, joints, rotations) - _sunk_at_rest(body), 0)


def _sunk(body: Body, joints: Floats, rotations: Floats) -> Floats:
    """(frames, 2). Each part of `TRUNK` is taken as an elliptic cylinder, and a hand's points as balls."""
    parts, middles, halves = _trunk_boxes(body)
    wrists = joints[:, WRISTS]
    palms = wrists + rot.rotate(rotations[:, WRISTS], body.palm)
    points = np.stack([(joints[:, ELBOWS] + wrists) / 2, wrists, palms], 2).reshape(len(joints), 1, 6, 3)
    seen = (points - joints[:, parts, None]) @ rot.to_matrix(rotations[:, parts]) - middles[:, None]
    x, y, z = np.moveaxis(seen / halves[:, None], -1, 0)
    inside = (1 - np.hypot(x, y)) * halves[:, :2].min(1)[:, None] + body.radii[WRISTS].mean()
    return (inside * (np.abs(z) < 1)).reshape(len(joints), -1, 2, 3).max((1, 3), initial=0.0)


@memoised(64)
def _sunk_at_rest(body: Body) -> Floats:
    return _sunk(body, body.rest[None], REFERENCE[None])


@memoised(64)
def _trunk_boxes(body: Body) -> tuple[Ints, Floats, Floats]:
    """Those of `TRUNK` that have a skin, with the middle and the half-sizes of the box round each."""
    skins = {joint: skin for joint in TRUNK if len(skin := body.skin[body.skin_joints == joint]) > 3}
    low, high = (np.reshape([end(skin, 0) for skin in skins.values()], (-1, 3)) for end in (np.min, np.max))
    return np.array(list(skins), int), (low + high) / 2, np.maximum((high - low) / 2, 1e-6)
