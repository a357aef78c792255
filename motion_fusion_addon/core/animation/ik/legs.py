"""Leg IK: analytic two-bone IK from the hips to the foot paths, with the ankle's and the knee's limits."""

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

# Raising the pelvis.
MAX_PELVIS_RAISE = 0.03
"""In legs."""
SUPPORTING = 0.1
"""The swing weight under which a leg limits the raise."""
RAISE_ONSET = 0.12
"""Seconds, the sigma of the raise's envelope."""

# Pushing off.
MAX_HEEL_RISE, PUSHING_KNEE = np.radians(20), np.radians(15)
"""Radians: the most that a trailing heel rises beyond the clip's, to keep this much bend in its knee."""
TRAILING = (0.1, 0.3)
"""In legs behind the hip: the range over which a foot comes to count as trailing."""
PUSHING = 0.25
"""The swing weight under which a foot still pushes."""
MIN_HEEL_GAIN = 0.02
"""In legs: the least reach that a full rise of the heel is taken to add."""
PUSH_ONSET, PUSH_HOLD = 0.045, 0.8
"""The sigma of the rise's envelope, in seconds, and the sigmas for which it holds each peak."""

# The ankle's limit.
MAX_DORSIFLEXION, DORSIFLEXION_BLEND = np.radians(30), 0.15
"""Radians that the shin may lean over the foot before the heel comes up, and over which that sets in."""
HEEL_SMOOTHING = 0.03
"""Seconds, a Gaussian's sigma."""

# The knee.
PELVIS_AIM = 0.6
"""The weight of the pelvis's heading in the knee's, where the foot's is 1."""
FOOT_SWIVEL, SWIVEL_RELIEF = 0.4, 0.25
"""In mid-air: the share of a swivel that the foot follows, and the share that the knee then gives up."""
PLANTED_BEND, BEND_RECOVERY = 0.3, 2
"""The share of `min_bend` that a planted leg keeps, and what it regains for each unit of being airborne."""
SOFT_EXTENSION = 0.008
"""Soft IK, in legs: the distance from full reach at which a swinging leg begins to fall short."""
KNEE_RESPONSE = 0.028
"""Seconds over which a knee's bend is smoothed in the air, at a bend of 60 degrees."""
STRAIGHT_TRUST, PLANTED_TRUST = 0.1, 1e6
"""The filter's weight on keeping a straight knee in the air, and any knee on the ground."""
MAX_FILTER_DROP = 0.008
"""Metres by which filtering a knee may bring its foot nearer the ground."""


def leg_span(body: Body, bend: Floats) -> Floats:
    """Metres from hip to ankle, with the knees bent by (..., 2) radians."""
    upper, lower = body.leg_bones
    return limbs.span(upper, lower, bend)


def raise_pelvis(pose: Pose, feet: FootPaths, weight: Floats, fps: float) -> None:
    """Raise the pelvis by the slack that the supporting legs have all through a step, by `weight` (frames,).

    Without it, a body with longer feet than the clip's would walk in a crouch.
    """
    body = pose.body
    slack = leg_span(body, feet.min_bend) - rot.norm(pose.hips() - feet.ankles(body))
    slack = np.where(feet.swing_weight < SUPPORTING, slack, np.inf).min(1)
    slack = slack.clip(0, MAX_PELVIS_RAISE * body.leg_length)
    pose.root[:, 2] -= weight * curves.envelope(-slack, RAISE_ONSET * fps)


def push_off(pose: Pose, feet: FootPaths, fps: float) -> None:
    """Raise the heel of a trailing foot that the leg would not reach, sooner than let the pelvis sink."""
    body = pose.body
    hips = pose.hips()
    line = hips - feet.ankles(body)
    trailing = curves.ramp(rot.dot(line, rot.rotate(feet.base, rot.X)) / body.leg_length, *TRAILING)
    longest = leg_span(body, np.maximum(feet.min_bend, PUSHING_KNEE))
    gain = rot.norm(line) - rot.norm(hips - replace(feet, pitch=feet.pitch + MAX_HEEL_RISE).ankles(body))
    share = np.clip((rot.norm(line) - longest) / np.maximum(gain, MIN_HEEL_GAIN * body.leg_length), 0, 1)
    share *= trailing * (feet.swing_weight < PUSHING)
    feet.pitch[:] += (
        MAX_HEEL_RISE * curves.envelope(share, PUSH_ONSET * fps, hold=PUSH_HOLD) * (1 - feet.pinned)
    )


def pose_legs(pose: Pose, feet: FootPaths, swivel: Floats, fps: float) -> Floats:
    """(frames, 22, 4), the whole body's world rotations. `swivel` (frames, 2) turns the knees to the left."""
    if swivel.any():
        turn = rot.about(rot.Z, FOOT_SWIVEL * swivel * feet.swing_weight)
        feet = replace(feet, base=rot.multiply(turn, feet.base))
    hips = pose.hips()
    for _ in range(2):
        _, shin = _solve_legs(pose, hips, feet, swivel)
        lean = rot.rotate(rot.multiply(rot.inverse(feet.base), shin), rot.Z)
        strain = np.arctan2(lean[..., 0], lean[..., 2]) - feet.pitch - MAX_DORSIFLEXION
        if strain.max() < 0:
            break
        raised = curves.smooth(curves.soft_max(strain, 0.0, DORSIFLEXION_BLEND), HEEL_SMOOTHING * fps)
        feet = replace(feet, pitch=feet.pitch + raised * (1 - feet.pinned))
    thigh, shin = _solve_legs(pose, hips, feet, swivel, fps)
    world = np.empty((len(hips), len(Joint), 4), order="F")
    world[:, :UPPER], world[:, HIPS], world[:, KNEES] = pose.upper, thigh, shin
    for joints, pitch in (
        (ANKLES, feet.pitch),
        (BALLS, toe_pitch(pose.body, feet.pitch, feet.flex) + feet.toes),
    ):
        world[:, joints] = rot.multiply(feet.base, rot.about(rot.Y, pitch))
    return world


def knee_heading(feet: Floats, pelvis: Floats) -> Floats:
    """(frames, 2), the yaw of each knee's pole vector: between the foot's and the pelvis's."""
    left = rot.rotate(feet, rot.Y) + PELVIS_AIM * rot.rotate(pelvis[:, None], rot.Y)
    return rot.heading_across(left)


def _solve_legs(
    pose: Pose, hips: Floats, feet: FootPaths, swivel: Floats, fps: float | None = None
) -> tuple[Floats, Floats]:
    """The world rotations (frames, 2, 4) of thighs and of shins. A leg in the air eases into full reach.

    With a frame rate, the knees are filtered too.
    """
    body = pose.body
    upper, lower = body.leg_bones
    line = feet.ankles(body) - hips
    airborne = np.sqrt(feet.swing_weight)
    longest = limbs.span(upper, lower, feet.min_bend * np.minimum(PLANTED_BEND + BEND_RECOVERY * airborne, 1))
    length = -curves.soft_max(-rot.norm(line), -longest, SOFT_EXTENSION * body.leg_length * airborne)
    if fps:
        filtered = limbs.span(upper, lower, _filtered(limbs.bend_for(upper, lower, length), airborne, fps))
        excess = filtered - length
        length += np.minimum(excess, MAX_FILTER_DROP * np.tanh(np.maximum(excess, 0) / MAX_FILTER_DROP))
    heading = knee_heading(feet.base, pose.upper[:, Joint.PELVIS])
    guide = rot.about(rot.Z, heading + feet.swivel + swivel * (1 - SWIVEL_RELIEF * feet.swing_weight))
    return limbs.reach(rot.unit(line) * length[..., None], upper, lower, guide, limbs.KNEE)


def _filtered(bend: Floats, airborne: Floats, fps: float) -> Floats:
    """(frames, 2), the bends smoothed in the air: most where straight, as that moves the foot least."""
    trust = np.where(airborne > 0, (2 * np.sin(bend / 2)) ** 2 + STRAIGHT_TRUST, PLANTED_TRUST)
    return np.stack([curves.fair(bend[:, s], trust[:, s], KNEE_RESPONSE * fps) for s in (0, 1)], 1)
