"""Cut a loop out of a motion in place: find where it best repeats itself, and close it with the feet held."""

from dataclasses import replace

import numpy as np

from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats
from ..skeleton import limbs
from ..skeleton.edits import cut
from ..skeleton.joints import ANKLES, BALLS, HIPS, KNEES, WRISTS, Joint, blended
from ..skeleton.motion import Motion

COMPARED = [Joint.PELVIS, Joint.HEAD, *WRISTS, *ANKLES, *BALLS]
"""The joints by whose places two poses are compared."""
NOSE = 0.2
"""Metres before the head's joint: a further place, which tells where the head is turned."""
DIP_ONSET = 0.06
"""Seconds, the sigma over which the pelvis sinks to keep a foot in reach."""


def best_seam(motion: Motion, lengths: range, fade: int, latest: int | None = None) -> tuple[int, int]:
    """The start, up to `latest`, and the length after which `fade` frames come most nearly again."""
    joints = motion.positions()
    nose = joints[:, Joint.HEAD] + rot.rotate(motion.rotations[:, Joint.HEAD], NOSE * rot.X)
    poses = np.column_stack([joints[:, COMPARED].reshape(len(motion), -1), nose])
    found = []
    for length in (each for each in lengths or [lengths.start] if each + fade <= len(motion)):
        gaps = poses[length:] - poses[:-length]
        costs = np.convolve(rot.dot(gaps, gaps), np.ones(fade), "valid")
        start = int(costs[: None if latest is None else latest + 1].argmin())
        found.append((costs[start], start, length))
    return min(found)[1:]


def closed_at(motion: Motion, swinging: Floats, start: int, length: int, fade: int) -> Motion:
    """`length` frames from `start`, of which the first `fade` pass from what follows the last to their own.

    A foot that steps does so only while it is in the air on both sides, by `swinging` (frames, 2).
    """
    own = start + np.arange(length)
    later = np.where(own < start + fade, own + length, own)
    share = curves.ramp(own, start - 1, start + fade)
    aloft = np.cumsum(np.minimum(swinging[own], swinging[later]) * (later > own)[:, None], axis=0)
    of_feet = np.where(aloft[-1] > 0, aloft / np.maximum(aloft[-1], 1e-12), share[:, None])
    before, after = cut(motion, later), cut(motion, own)
    ankles = curves.mix(before.positions()[:, ANKLES], after.positions()[:, ANKLES], of_feet)
    mixed = _mixed(before, after, share)
    for joints in (ANKLES, BALLS):
        mixed.rotations[:, joints] = rot.slerp(
            before.rotations[:, joints], after.rotations[:, joints], of_feet
        )
    return _reaching(mixed, ankles, np.maximum(_spans(before), _spans(after)))


def _mixed(a: Motion, b: Motion, share: Floats) -> Motion:
    """Two parts of one motion, with each joint mixed relative to its parent."""
    rotations = blended(a.rotations, b.rotations, share[:, None])
    grip, eyes = (
        None if first is None or second is None else curves.mix(first, second, share)
        for first, second in ((a.grip, b.grip), (a.eyes, b.eyes))
    )
    fingers = a.fingers and b.fingers and a.fingers.mixed(b.fingers, np.column_stack([share, share]))
    return Motion(a.body, a.fps, curves.mix(a.root, b.root, share), rotations, grip, fingers, eyes)


def _spans(motion: Motion) -> Floats:
    """(frames, 2), from each hip to its ankle."""
    joints = motion.positions()
    return rot.norm(joints[:, ANKLES] - joints[:, HIPS])


def _reaching(loop: Motion, ankles: Floats, longest: Floats) -> Motion:
    """With the legs on `ankles` (frames, 2, 3). The pelvis sinks before a leg spans more than `longest`."""
    frames, (thigh, shin) = len(loop), loop.body.leg_bones
    lines = ankles - loop.positions()[:, HIPS]
    drops = np.sqrt(np.maximum(longest**2 - rot.dot(lines[..., :2], lines[..., :2]), 0))
    needed = np.maximum(-lines[..., 2] - drops, 0).max(1)
    dip = curves.envelope(np.tile(needed, 3), DIP_ONSET * loop.fps)[frames : 2 * frames, None] * rot.Z
    rotations = loop.rotations.copy()
    guide = limbs.guide_of(rotations[:, HIPS], rotations[:, KNEES], thigh, shin)
    rotations[:, HIPS], rotations[:, KNEES] = limbs.reach(
        lines + dip[:, None], thigh, shin, guide, limbs.KNEE
    )
    return replace(loop, root=loop.root - dip, rotations=rotations)
