"""Procedural gait: from tables of joint angles to a cycle whose stance foot stays exactly still.

On the ground the foot rolls about its heel, its ball and its tip, and the leg follows from where
the pelvis is. In the air the leg follows the tables, corrected to leave and land without a kink.
"""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.clip import Clip, Cycle
from ...model.modes import Mode
from ...skeleton import limbs
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, BALLS, HIPS, KNEES, Joint
from ...skeleton.motion import Motion
from .posing import Table, hang_arms, leg_angles, leg_rotations, periodic, trunk, turn, wave

SAMPLES = 100
"""Poses in one cycle."""
TOE_BEND = 42.0
"""Degrees that the toes bend before the foot rolls onto their tip."""
TOE_RELAXING = 0.4
"""The share of the swing over which the toes straighten again."""
SWING_ROLL = 0.6
"""The share of the leg's roll at lift-off and landing that remains in mid-swing."""
PELVIS_NOD, CHEST_NOD, HEAD_NOD = 0.7, 0.8, 0.6
"""Degrees by which each pitches to and fro with every step."""
NOD_PHASE, HEAD_NOD_PHASE = 0.1, 0.2
"""The phases, in cycles, at which the trunk's nod and the head's are greatest."""
HEAD_LIST, HEAD_LEAN, HEAD_TWIST = 0.3, 0.2, 0.15
"""The shares of the chest's roll, pitch and yaw that reach the head."""
HEAD_PITCH, SHRUG = 2, 0.6
"""Degrees: the head's own forward pitch, and the clavicles' rise and fall with every step."""
WRIST_SHARE, WRIST_LAG = 0.3, 0.14
"""The share of the arm's swing that the hand adds, and the cycles by which it lags."""


@dataclass(frozen=True)
class GaitParameters:
    """One gait, for the left side from its landing. Lengths are in hip heights, angles in degrees.

    Attributes:
        speed: As a share of the `pendulum_speed`.
        stride, duty: The length of two steps, and the share of the cycle for which a foot is down.
        landing: How far ahead of the pelvis the ankle's footprint lies when the foot lands.
        track: Half the distance between the left and right footprints.
        straightest: The knee's least flexion on the ground, which sets the height of the pelvis.
        thigh, knee: The thigh forward from the vertical, and the knee's flexion, for the swing.
        foot: The foot's pitch, toes down.
        surge, sway, bob: The pelvis forward, to the left and up, from its steady path.
        pelvis_list, pelvis_twist: Its left side up, and its turn to the left.
        chest_list, chest_twist: The same for the chest.
        pelvis_tilt, lean: The forward pitch of the pelvis and of the chest.
        arm, spread, elbow: The upper arm forward and outward, and the elbow's flexion.
        inward: How far the forearms are turned across the body.
    """

    speed: float
    stride: float
    duty: float
    landing: float
    track: float
    toe_out: float
    straightest: float
    thigh: Table
    knee: Table
    foot: Table
    surge: Table
    sway: Table
    bob: Table
    pelvis_list: Table
    pelvis_twist: Table
    chest_list: Table
    chest_twist: Table
    pelvis_tilt: float
    lean: float
    arm: Table
    spread: Table
    elbow: Table
    inward: float


def each_step(half: Table) -> Table:
    """A curve that is the same in both steps, from its first 50 percent."""
    return {**half, **{percent + 50: value for percent, value in half.items()}}


def alternating(half: Table) -> Table:
    """A curve that changes its sign with the step, from its first 50 percent."""
    return {**half, **{percent + 50: -value for percent, value in half.items()}}


def gait_clip(mode: Mode, gait: GaitParameters, body: Body) -> Clip:
    """One stride of a gait on a body."""
    phase = np.arange(SAMPLES) / SAMPLES
    stride = gait.stride * body.hip_height
    period = stride / (gait.speed * body.pendulum_speed)
    world = _upper_body(gait, phase)
    travel = np.outer(stride * phase, rot.X)
    root = body.hip_height * np.stack([periodic(t, phase) for t in (gait.surge, gait.sway, gait.bob)], -1)
    hip = root + travel + rot.rotate(world[:, Joint.PELVIS], body.offsets[Joint.LEFT_HIP])
    foot, toes, ankle = _rolling_foot(gait, body, phase)
    stance = phase <= gait.duty
    height = _pelvis_height(body, (ankle - hip)[stance], gait.straightest)
    angles = _with_swing(gait, phase, leg_angles(body, ankle - hip - height * rot.Z))
    for joints, left in zip((HIPS, KNEES, ANKLES, BALLS), (*leg_rotations(angles), foot, toes), strict=True):
        right = np.roll(left, SAMPLES // 2, axis=0) * rot.MIRROR
        world[:, joints] = np.stack([left, right], 1)
    root += height * rot.Z
    fps = float(SAMPLES / period)
    contacts = np.stack([stance, np.roll(stance, SAMPLES // 2)], 1)
    cycle = Cycle(Motion(body, fps, root, world), stride, gait.duty)
    return Clip(f"starter {mode}", mode, Motion(body, fps, root + travel, world), contacts, cycle)


def _upper_body(gait: GaitParameters, phase: Floats) -> Floats:
    """World rotations of everything but the legs. The head keeps its gaze, and nods with each step."""
    nod = wave(phase, NOD_PHASE, 2)
    pelvis_list, pelvis_twist = periodic(gait.pelvis_list, phase), periodic(gait.pelvis_twist, phase)
    chest_list, chest_twist = periodic(gait.chest_list, phase), periodic(gait.chest_twist, phase)
    head_pitch = HEAD_PITCH + HEAD_LEAN * gait.lean + HEAD_NOD * wave(phase, HEAD_NOD_PHASE, 2)
    world = trunk(
        turn(pelvis_list, gait.pelvis_tilt - PELVIS_NOD * nod, pelvis_twist),
        turn(chest_list, gait.lean + CHEST_NOD * nod, chest_twist),
        turn(HEAD_LIST * chest_list, head_pitch, HEAD_TWIST * chest_twist),
    )
    sides = phase[:, None] + [0.0, 0.5]
    swing = periodic(gait.arm, sides)
    hang_arms(
        world,
        swing=swing,
        spread=periodic(gait.spread, sides),
        inward=gait.inward,
        elbow=periodic(gait.elbow, sides),
        wrist=WRIST_SHARE * (periodic(gait.arm, sides - WRIST_LAG) - swing.mean()),
        shrug=-SHRUG * wave(sides, NOD_PHASE, 2),
    )
    return world


def _rolling_foot(gait: GaitParameters, body: Body, phase: Floats) -> tuple[Floats, Floats, Floats]:
    """The left foot's and toes' rotations, and where they put the ankle while on the footprint."""
    pitch = periodic(gait.foot, phase)
    relaxing = np.clip((phase - gait.duty) / (TOE_RELAXING * (1 - gait.duty)), 0, 1)
    bend = TOE_BEND * np.tanh((np.maximum(pitch, 0) / TOE_BEND) ** 3) ** (1 / 3)
    bend *= (1 + np.cos(np.pi * relaxing)) / 2
    foot, toes = (turn(pitch=angle, yaw=gait.toe_out) for angle in (pitch, pitch - bend))
    flat = turn(yaw=gait.toe_out)
    heel, tip, ball = body.heel[0], body.tip[0], body.offsets[Joint.LEFT_BALL]
    on_heel = rot.rotate(flat, heel) - rot.rotate(foot, heel)
    on_toes = rot.rotate(flat, tip) - rot.rotate(toes, tip - ball) - rot.rotate(foot, ball)
    footprint = [gait.landing * body.hip_height, gait.track * body.hip_height, -heel[2]]
    return foot, toes, footprint + np.where(pitch[:, None] < 0, on_heel, on_toes)


def _pelvis_height(body: Body, reach: Floats, straightest: float) -> float:
    """The highest that the pelvis can ride with the knee never straighter than a given angle."""
    thigh, shin = body.leg_bones[:, 0]
    longest = limbs.span(thigh, shin, np.radians(straightest))
    return float(np.min(reach[:, 2] + np.sqrt(longest**2 - reach[:, 0] ** 2 - reach[:, 1] ** 2)))


def _with_swing(gait: GaitParameters, phase: Floats, planted: Floats) -> Floats:
    """Leg angles that follow `planted` on the ground and the gait's tables in the air."""
    from scipy.interpolate import CubicSpline

    tables = np.stack([0 * phase, periodic(gait.thigh, phase), periodic(gait.knee, phase)], -1)
    stance = phase <= gait.duty
    offset = (planted - tables)[stance]
    knots = [*phase[stance], (1 + gait.duty) / 2, 1.0]
    middle = offset[[0, -1]].mean(0) * [SWING_ROLL, 0, 0]
    return tables + CubicSpline(knots, [*offset, middle, offset[0]], bc_type="periodic")(phase)
