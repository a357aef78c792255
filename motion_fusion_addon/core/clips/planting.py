"""Clean a motion's feet: no sliding while planted, no floating and no sinking."""

from dataclasses import replace

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from ..math.curves import ease, envelope, fair, runs, smooth, soft_max
from ..model.clip import Clip
from ..skeleton import limbs
from ..skeleton.body import Body
from ..skeleton.edits import moved, sampled, size_of
from ..skeleton.joints import ANKLES, BALLS, HIPS, KNEES
from ..skeleton.motion import Motion
from .analysis.contacts import find_contacts
from .analysis.space import TERRAIN_STEP

TOE_BEND = np.radians(45)
TOE_RELEASE = 0.08
"""Seconds over which the toes straighten in the air."""
PIVOT_DEPTH = 0.004
"""Metres: points of the sole within about this of its lowest share the weight."""
STRAIGHTEST = np.radians(6)
"""The pelvis comes down before a planted leg's knee gets straighter than this."""
KEPT_BEND = 0.7
"""The share of its captured bend that a knee keeps at least."""
KNEE_RESPONSE = 0.025
"""Seconds over which a knee's bend is smoothed in the air."""
SWING_CLEARANCE = 0.015
"""Metres for an adult, between a swinging sole and the floor."""
ANKLE_TOLERANCE = 0.001
"""Metres for an adult. An ankle this near to its place is left alone."""


def retargeted(clip: Clip, body: Body, fps: float) -> Motion:
    """A clip on another body, at another rate, with its travel scaled to the legs and its feet planted."""
    source = clip.motion
    frames = np.arange(0, len(source) - 1 + 1e-6, source.fps / fps)
    scale = body.leg_length / source.body.leg_length
    motion = sampled(source, frames)
    root = (motion.root - source.body.offsets[0]) * scale + body.offsets[0]
    contacts = clip.contacts[np.round(frames).astype(int)]
    return plant_feet(replace(motion, body=body, fps=fps, root=root), contacts)


def plant_feet(motion: Motion, contacts: Bools | None = None) -> Motion:
    """The motion with each planted foot held still, by the least change to its legs and pelvis.

    It is in metres, with Z up. Footprints near z = 0 go onto it; others, as on stairs, keep their height.
    """
    contacts = find_contacts(motion) if contacts is None else contacts
    motion = _with_toes_flat(motion, contacts)
    joints = motion.positions()
    soles = motion.soles(joints)
    shifts = [_foot_shift(soles[:, side], contacts[:, side], size_of(motion)) for side in range(2)]
    targets = joints[:, ANKLES] + np.stack(shifts, 1)
    thigh, shin = motion.body.leg_bones

    line = targets - joints[:, HIPS]
    own = limbs.bend_for(thigh, shin, rot.norm(joints[:, ANKLES] - joints[:, HIPS]))
    longest = limbs.span(thigh, shin, STRAIGHTEST + KEPT_BEND * np.maximum(own - STRAIGHTEST, 0))
    too_high = -line[..., 2] - np.sqrt(
        np.maximum(longest**2 - (line[..., :2] ** 2).sum(-1), 0.25 * longest**2)
    )
    drop = envelope(np.maximum(too_high * contacts, 0).max(1), 0.06 * motion.fps)
    line += drop[:, None, None] * rot.Z
    # A leg in the air stops short of its target before its knee would snap straight.
    bend = limbs.bend_for(thigh, shin, np.minimum(rot.norm(line), longest))
    if len(motion) > 2:
        trust = np.where(contacts, 1e4, np.sin(bend / 2) ** 2 * 4 + 0.1)
        bend = np.stack([fair(bend[:, s], trust[:, s], KNEE_RESPONSE * motion.fps) for s in range(2)], 1)
    line = rot.unit(line) * limbs.span(thigh, shin, bend)[..., None]
    return _with_legs_along(motion, line, drop)


def _with_legs_along(motion: Motion, line: Floats, drop: Floats) -> Motion:
    """With each ankle at `line` (frames, 2, 3) from its hip, and the pelvis lower by `drop` (frames,)."""
    rotations, (thigh, shin) = motion.rotations.copy(), motion.body.leg_bones
    guide = limbs.guide_of(rotations[:, HIPS], rotations[:, KNEES], thigh, shin)
    rotations[:, HIPS], rotations[:, KNEES] = limbs.reach(line, thigh, shin, guide, limbs.KNEE)
    return moved(replace(motion, rotations=rot.continuous(rotations)), -np.outer(drop, rot.Z))


def with_ankles_at(motion: Motion, ankles: Floats) -> Motion:
    """The motion with its legs bent to reach ankles (frames, 2, 3), and its pelvis lowered if they can't."""
    joints, (thigh, shin) = motion.positions(), motion.body.leg_bones
    if rot.norm(ankles - joints[:, ANKLES]).max() < ANKLE_TOLERANCE * size_of(motion):
        return motion
    line = ankles - joints[:, HIPS]
    upright = np.sqrt(np.maximum((thigh + shin) ** 2 - (line[..., :2] ** 2).sum(-1), line[..., 2] ** 2 / 4))
    drop = np.maximum(-line[..., 2] - upright, 0).max(1)
    return _with_legs_along(motion, line + drop[:, None, None] * rot.Z, drop)


def _with_toes_flat(motion: Motion, contacts: Bools) -> Motion:
    """Toes that lie on the ground while the heel rises, as few captures record."""
    rotations = motion.rotations.copy()
    if not motion.body.has_toes:
        rotations[:, BALLS] = rotations[:, ANKLES]
        return replace(motion, rotations=rotations)
    foot, toes = (-np.arcsin(rot.rotate(rotations[:, j], rot.X)[..., 2].clip(-1, 1)) for j in (ANKLES, BALLS))
    excess = np.maximum(toes - np.maximum(foot - TOE_BEND, 0), 0)
    excess *= np.minimum(2 * smooth(contacts.astype(float), TOE_RELEASE * motion.fps), 1)
    rotations[:, BALLS] = rot.multiply(rotations[:, BALLS], rot.about(rot.Y, -excess))
    return replace(motion, rotations=rotations)


def _foot_shift(sole: Floats, planted: Bools, size: float) -> Floats:
    """(frames, 3), what to add to a foot whose sole is (frames, 3, 3). It eases over each swing."""
    shift, floor = np.zeros((len(sole), 3)), np.zeros(len(sole))
    lowest = sole[..., 2].min(1)
    weights = np.exp((lowest[:, None] - sole[..., 2]) / (PIVOT_DEPTH * size))
    weights = weights[1:] + weights[:-1]
    slips = (np.diff(sole, axis=0) * weights[..., None]).sum(1) / weights.sum(1)[:, None]
    slid = np.concatenate([np.zeros((1, 3)), np.cumsum(slips, axis=0)])
    for start, end in runs(planted):
        height = np.median(lowest[start:end])
        floor[start:end] = height if abs(height) > TERRAIN_STEP * size else 0.0
        shift[start:end] = slid[start:end].mean(0) - slid[start:end]
        shift[start:end, 2] = floor[start:end] - lowest[start:end]
    for start, end in runs(~planted):
        before, after = start - 1 if start else min(end, len(sole) - 1), end if end < len(sole) else start - 1
        share = np.linspace(0, 1, end - start + 2)[1:-1]
        shift[start:end] = shift[before] + np.outer(ease(share), shift[after] - shift[before])
        clear = SWING_CLEARANCE * size * np.minimum(14 * np.minimum(share, 1 - share), 1)
        least = min(floor[before], floor[after]) + clear - lowest[start:end]
        shift[start:end, 2] = soft_max(shift[start:end, 2], least, clear)
    return shift
