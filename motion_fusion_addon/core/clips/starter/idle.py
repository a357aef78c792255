"""The starter idle: a loop that breathes, on planted feet. `animation.style.waiting` adds all else.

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
from .posing import hang_arms, leg_angles, leg_rotations, trunk, turn, wave

SECONDS = 12
"""The length of the loop."""
FPS = 30
BREATHS = 3
"""Breaths in one loop."""
REACH = np.cos(np.radians(7 / 2))
"""The share of its length to which the straighter leg extends: a knee bent by 7 degrees."""


def idle(body: Body) -> Clip:
    """Twelve seconds of standing, over the origin."""
    phase = np.arange(SECONDS * FPS) / (SECONDS * FPS)
    breath = wave(phase, 0.08, BREATHS)
    world = trunk(
        turn(pitch=np.ones(len(phase))), turn(pitch=1.0 - 0.8 * breath), turn(pitch=2.0 - 0.3 * breath)
    )
    hang_arms(
        world,
        swing=np.full((len(phase), 2), -3.0),
        spread=8 + 0.4 * breath[:, None],
        inward=12.0,
        elbow=np.array([18.0, 24.0]),
        shrug=0.8 * breath[:, None],
    )
    root = body.hip_height * np.outer(0.025 + 0.004 * wave(phase, 0.1, 2), rot.X)
    ankles = body.rest[ANKLES] * [1, STANCE_WIDTH, 1]
    reach = ankles - root[:, None] - rot.rotate(world[:, Joint.PELVIS, None], body.offsets[HIPS])
    highest = reach[..., 2] + np.sqrt((REACH * body.leg_length) ** 2 - (reach[..., :2] ** 2).sum(-1))
    root[:, 2] = highest.min(1)
    reach[..., 2] -= root[:, 2:]
    world[:, HIPS], world[:, KNEES] = leg_rotations(leg_angles(body, reach))
    world[:, ANKLES] = world[:, BALLS] = rot.about(rot.Z, STANCE_TOE_OUT * SIDES)
    return Clip("starter idle", Mode.IDLE, Motion(body, FPS, root, world), np.ones((len(phase), 2), bool))
