"""The starter idle: a loop that breathes, shifts its weight and looks about, on planted feet.

In `idle`, the coefficients of the curves are the pose's data: degrees for joints, hip heights for the root.
"""

import numpy as np

from ...math import rotations as rot
from ...model.abilities import STANCE_TOE_OUT, STANCE_WIDTH
from ...model.clip import Clip
from ...model.modes import Mode
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, BALLS, HIPS, KNEES, SIDES, Joint
from ...skeleton.motion import Motion
from .posing import Table, hang_arms, leg_angles, leg_rotations, periodic, trunk, turn, wave

SECONDS = 12
"""The length of the loop."""
FPS = 30
BREATHS = 3
"""Breaths in one loop."""
REACH = np.cos(np.radians(7 / 2))
"""The share of its length to which the straighter leg extends: a knee bent by 7 degrees."""

WEIGHT: Table = {0: 0.0, 12: 0.85, 24: 1.0, 36: 0.8, 50: -0.2, 62: -0.9, 76: -0.85, 88: -0.65}
"""From -1, on the right foot, to 1, on the left."""
GAZE: Table = {0: 0.0, 10: 0.5, 20: 9.0, 30: 9.8, 42: 1.5, 56: 0.0, 68: -7.0, 78: -7.5, 90: -1.0}
"""Degrees by which the head is turned to the left."""
CHEST_LAG = 0.025
"""The share of the loop by which the chest follows a shift of weight late."""
SOFTNESS = 0.0005
"""In hip heights: the width of the soft minimum over the heights that the two legs allow the pelvis."""


def idle(body: Body) -> Clip:
    """Twelve seconds of standing, over the origin."""
    phase = np.arange(SECONDS * FPS) / (SECONDS * FPS)
    weight, late = periodic(WEIGHT, phase), periodic(WEIGHT, phase - CHEST_LAG)
    breath = wave(phase, 0.08, BREATHS)
    gaze = periodic(GAZE, phase)
    world = trunk(
        turn(3.6 * weight, 1.0, 1.5 * weight),
        turn(-2.0 * late, 1.0 - 0.8 * breath, 0.25 * gaze),
        turn(-0.4 * late, 2.0 - 0.3 * breath + 0.8 * wave(phase, 0.3, 2), gaze),
    )
    drift = wave(phase[:, None] + [0.0, 0.17], 0.2, 2)
    hang_arms(
        world,
        swing=-3 + 0.9 * drift,
        spread=8 + 0.4 * breath[:, None] + 1.2 * SIDES * late[:, None],
        inward=12.0,
        elbow=np.array([18.0, 24.0]) + 1.2 * drift,
        shrug=0.8 * breath[:, None],
    )
    root = body.hip_height * np.stack([0.025 + 0.004 * wave(phase, 0.1, 2), 0.034 * weight, 0 * phase], -1)
    ankles = body.rest[ANKLES] * [1, STANCE_WIDTH, 1]
    reach = ankles - root[:, None] - rot.rotate(world[:, Joint.PELVIS, None], body.offsets[HIPS])
    highest = reach[..., 2] + np.sqrt((REACH * body.leg_length) ** 2 - (reach[..., :2] ** 2).sum(-1))
    softness = SOFTNESS * body.hip_height
    root[:, 2] = -softness * np.logaddexp.reduce(-highest / softness, axis=1)
    reach[..., 2] -= root[:, 2:]
    world[:, HIPS], world[:, KNEES] = leg_rotations(leg_angles(body, reach))
    world[:, ANKLES] = world[:, BALLS] = rot.about(rot.Z, STANCE_TOE_OUT * SIDES)
    return Clip("starter idle", Mode.IDLE, Motion(body, FPS, root, world), np.ones((len(phase), 2), bool))
