"""Bend the legs so that the feet are on their paths."""

from dataclasses import replace

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton import limbs
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, BALLS, HIPS, KNEES, UPPER, Joint
from ..feet.foot_roll import toe_pitch
from ..feet.paths import FootPaths
from ..pose import Pose

DORSIFLEXION = np.radians(30)
"""How far the shin may lean over the foot. Past that the heel comes up."""
HEEL_RISE, PUSHING_KNEE = np.radians(20), np.radians(15)
"""The most that a trailing heel rises beyond the clip's, to keep this much bend in its knee."""
MOST_RAISED = 0.03
"""In legs."""
GIVE = 0.008
"""In legs, the distance from full reach at which a swinging leg begins to fall short."""
MOST_LOWERED = 0.008
"""Metres by which filtering a knee may bring its foot nearer the ground."""
KNEE_RESPONSE = 0.028
"""Seconds over which a knee's bend is smoothed in the air, at a bend of 60 degrees."""


def leg_span(body: Body, bend: Floats) -> Floats:
    """From hip to ankle, with the knees bent by (..., 2) radians."""
    upper, lower = body.leg_bones
    return limbs.span(upper, lower, bend)


def raise_pelvis(pose: Pose, feet: FootPaths, weight: Floats, fps: float) -> None:
    """Raise the pelvis by the slack that a whole step leaves: longer feet than the clip's would crouch."""
    body = pose.body
    slack = leg_span(body, feet.min_bend) - rot.norm(pose.hips() - feet.ankles(body))
    slack = np.where(feet.swing_weight < 0.1, slack, np.inf).min(1).clip(0, MOST_RAISED * body.leg_length)
    pose.root[:, 2] -= weight * curves.envelope(-slack, 0.12 * fps)


def push_off(pose: Pose, feet: FootPaths, fps: float) -> None:
    """Raise the heel of a trailing foot that the leg would not reach, sooner than let the pelvis sink."""
    body = pose.body
    hips = pose.hips()
    line = hips - feet.ankles(body)
    trailing = curves.ramp(rot.dot(line, rot.rotate(feet.base, rot.X)) / body.leg_length, 0.1, 0.3)
    longest = leg_span(body, np.maximum(feet.min_bend, PUSHING_KNEE))
    gain = rot.norm(line) - rot.norm(hips - replace(feet, pitch=feet.pitch + HEEL_RISE).ankles(body))
    share = np.clip((rot.norm(line) - longest) / np.maximum(gain, 0.02 * body.leg_length), 0, 1)
    share *= trailing * (feet.swing_weight < 0.25)
    feet.pitch[:] += HEEL_RISE * curves.envelope(share, 0.045 * fps, hold=0.8) * (1 - feet.pinned)


def pose_legs(pose: Pose, feet: FootPaths, swivel: Floats, fps: float) -> Floats:
    """(frames, 22, 4), the whole body's world rotations. `swivel` (frames, 2) turns the knees to the left."""
    if swivel.any():
        feet = replace(feet, base=rot.multiply(rot.about(rot.Z, 0.4 * swivel * feet.swing_weight), feet.base))
    hips = pose.hips()
    for _ in range(2):
        _, shin = _reach(pose, hips, feet, swivel)
        lean = rot.rotate(rot.multiply(rot.inverse(feet.base), shin), rot.Z)
        strain = np.arctan2(lean[..., 0], lean[..., 2]) - feet.pitch - DORSIFLEXION
        if strain.max() < 0:
            break
        raised = curves.smooth(curves.soft_max(strain, 0.0, 0.15), 0.03 * fps)
        feet = replace(feet, pitch=feet.pitch + raised * (1 - feet.pinned))
    thigh, shin = _reach(pose, hips, feet, swivel, fps)
    world = np.empty((len(hips), len(Joint), 4))
    world[:, :UPPER], world[:, HIPS], world[:, KNEES] = pose.upper, thigh, shin
    for joints, pitch in (
        (ANKLES, feet.pitch),
        (BALLS, toe_pitch(pose.body, feet.pitch, feet.flex) + feet.toes),
    ):
        world[:, joints] = rot.multiply(feet.base, rot.about(rot.Y, pitch))
    return world


def knee_heading(feet: Floats, pelvis: Floats) -> Floats:
    """(frames, 2), where knees point unless told otherwise: between the toes and the front of the pelvis."""
    left = rot.rotate(feet, rot.Y) + 0.6 * rot.rotate(pelvis[:, None], rot.Y)
    return rot.heading_across(left)


def _reach(
    pose: Pose, hips: Floats, feet: FootPaths, swivel: Floats, fps: float | None = None
) -> tuple[Floats, Floats]:
    """Thighs and shins, with the knees over the toes. A leg in the air eases into full reach.

    With a frame rate, the knees are filtered too.
    """
    body = pose.body
    upper, lower = body.leg_bones
    line = feet.ankles(body) - hips
    loose = np.sqrt(feet.swing_weight)
    longest = limbs.span(upper, lower, feet.min_bend * np.minimum(0.3 + 2 * loose, 1))
    length = -curves.soft_max(-rot.norm(line), -longest, GIVE * body.leg_length * loose)
    if fps:
        filtered = limbs.span(upper, lower, _filtered(limbs.bend_for(upper, lower, length), loose, fps))
        excess = filtered - length
        length += np.minimum(excess, MOST_LOWERED * np.tanh(np.maximum(excess, 0) / MOST_LOWERED))
    heading = knee_heading(feet.base, pose.upper[:, Joint.PELVIS])
    guide = rot.about(rot.Z, heading + feet.swivel + swivel * (1 - 0.25 * feet.swing_weight))
    return limbs.reach(rot.unit(line) * length[..., None], upper, lower, guide, limbs.KNEE)


def _filtered(bend: Floats, loose: Floats, fps: float) -> Floats:
    """Smooth each knee in the air, most where it is straight and so moves the foot least."""
    trust = np.where(loose > 0, (2 * np.sin(bend / 2)) ** 2 + 0.1, 1e6)
    return np.stack([curves.fair(bend[:, s], trust[:, s], KNEE_RESPONSE * fps) for s in (0, 1)], 1)
