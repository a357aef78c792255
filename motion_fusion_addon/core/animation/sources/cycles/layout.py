"""The pelvis and the upper body along a track, from blended gait cycles: the pose before any IK.

Cycles are sampled at the footsteps' phase, so that gaits always meet at matching phase.
"""

import numpy as np

from ....caches import memoised
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.abilities import STANCE_BACK, abilities_of
from ....model.clip import Clip
from ....model.track import Track
from ....skeleton.body import GRAVITY, Body
from ....skeleton.joints import ANKLES, HIPS
from ...feet.footsteps import Footsteps
from ...feet.paths import FootPaths
from ...pose import BEND_SHARES, Pose, upper_of
from ...style.carriage import carriage_of, swing_factors, with_swings
from ...style.traits import Trait
from .gait_blend import GaitBlend, GaitShare
from .stride import WALKING_DUTY

IDLE_TEMPOS = (0.9, 1.1)
"""The slowest and the fastest that a character plays its idle clip, as factors, so that none sway in time."""
RUNNING_GRIP = 0.6
"""How far a runner's hands close, where 1 is a fist."""

# The pelvis.
MIN_CADENCE = 0.5
"""Steps a second: the least that the speed is divided by, to give the step that is really taken."""
STEP_SMOOTHING = 0.15
"""Seconds, a Gaussian's sigma on that step."""
MAX_BOB_STEP = 1.3
"""In the clip's steps: a longer one dips the pelvis no further."""
WEIGHT_SHIFT, SHIFT_SMOOTHING = 0.55, 0.12
"""The share of the way to the supporting hip that the pelvis moves, and the sigma of that, in seconds."""

# The trunk.
ACCELERATION_LEAN, START_LEAN = 0.45, 0.4
"""Radians of lean for each g of acceleration, and the radians more when that is forwards."""
ANTICIPATION = 0.15
"""Seconds by which the lean comes before the acceleration, and the sway before a slow step."""
UPHILL_LEAN, CLIMB_SMOOTHING = 0.25, 0.3
"""Radians of lean for each unit of rise over run, and the sigma on the rate of climb, in seconds."""
MAX_LEAN_SLOPE, MIN_LEAN_SPEED = 0.5, 0.5
"""The steepest rise over run that adds lean, and the least speed that it is worked out for, in m/s."""

# Settling.
ARM_INERTIA, TRUNK_INERTIA = 45.0, 12.0
"""Degrees by which the arms, and the trunk, are left behind for each g of acceleration."""
PENDULUM, DAMPING, RINGING = 0.55, 0.22, 3.0
"""In arms, the length of the pendulum as which they swing on; its damping ratio; and the seconds it lasts."""

# Balance in quick turns and side steps.
FLARE, LOOKING_DOWN = 7.0, 5.0
"""Degrees by which the arms leave the body and the head is lowered."""
COUNTER_LIST, LIFTED_HIP = 4.0, 3.5
"""Degrees by which the trunk leans away from a leg that swings sideways, and by which that hip rises."""
FULL_SIDE_STEP, BALANCE_SMOOTHING = 0.25, 0.1
"""In legs, the side step that has all of this; and its sigma in seconds."""

# The head in a turn.
HEAD_LEAD, HEAD_SMOOTHING = 0.35, 0.1
"""Seconds by which the head leads a turn, and the sigma of its turning."""
MAX_HEAD_TURN, HEAD_TURN_SCALE = 0.6, 0.7
"""Radians: the most that it turns, and the coming turn at which that begins to saturate."""
HEAD_TURN_SHARES = np.array([0.0, 0.08, 0.16, 0.25, 0.6, 1.0, *[0.25] * 8])
"""(14,), how much of that each joint takes."""


def sample_gaits(
    track: Track,
    gait: GaitBlend,
    steps: Footsteps,
    feet: FootPaths,
    idle: Clip,
    body: Body,
    fps: float,
    offset: float,
) -> Pose:
    """Sample and blend the gaits and the idle clip on every frame, and add lean and head turns.

    `offset` is the share of the idle clip at which this character starts.
    """
    still_upper, still_root = _idle_cycle(idle)
    tempo = idle.motion.fps / fps * curves.mix(*IDLE_TEMPOS, offset)
    at = offset * len(still_root) + np.arange(len(track)) * tempo
    mean = gait.mixed(lambda share: share.stride.upper.mean(0)[None])
    swing = gait.mixed(lambda share: _on_cycle(share.stride.upper, steps.phase)) - mean
    upper = mean + swing * (gait.swing[:, None] * swing_factors(gait.traits))[..., None]
    for rest in (slice(*run) for run in curves.runs(gait.resting > 0)):
        still = curves.sample(still_upper, at[rest], loop=True)
        upper[rest] += (still - mean[rest]) * gait.resting[rest, None, None]
    cadence = 2 * np.gradient(steps.phase) * fps
    step = (
        curves.smooth(gait.speed / np.maximum(cadence, MIN_CADENCE), STEP_SMOOTHING * fps) / body.leg_length
    )
    bounce = np.exp(gait.traits[:, Trait.BOUNCE])
    root = gait.mixed(lambda share: _pelvis(share, steps.phase, step, bounce))
    root = body.leg_length * curves.mix(root, curves.sample(still_root, at, loop=True), gait.resting)
    root[:, 1] += _weight_shift(gait, feet, body, fps)

    heading = rot.about(rot.Z, track.facing)
    ground = np.column_stack([track.position[:, :2], steps.level - body.heel[:, 2].mean()])
    traits = with_swings(gait.traits, steps.phase, gait.swing)
    _settle(traits, track, gait, body, fps)
    _balance(traits, gait, feet, body, fps)
    upper = rot.multiply(rot.from_rotvec(carriage_of(traits)), rot.unit(upper))
    grip = gait.mixed(lambda share: RUNNING_GRIP * (share.stride.duty < WALKING_DUTY) * share.amplitude)
    pose = Pose(body, ground + rot.rotate(heading, root), upper, np.column_stack([grip, grip]).clip(0, 1))
    pose.turn(rot.rotate(rot.inverse(heading), _lean(track, gait, steps.level, fps)), BEND_SHARES)
    headings = track.facing + np.outer(HEAD_TURN_SHARES, _head_turn(track.facing, fps))
    pose.upper = rot.yawed(pose.upper, headings.T)
    return pose


def _on_cycle(table: Floats, phase: Floats) -> Floats:
    return curves.sample(table, phase * len(table), loop=True)


def _sample_cycle(table: Floats, phase: Floats, amplitude: Floats) -> Floats:
    """A cycle's table at each frame's phase, with its swing about the mean scaled by `amplitude`."""
    return curves.mix(table.mean(0), _on_cycle(table, phase), amplitude)


def _pelvis(share: GaitShare, phase: Floats, step: Floats, bounce: Floats) -> Floats:
    """(frames, 3), in legs: one stride's pelvis off the track, for steps of `step` (frames,) legs.

    A walk is an inverted pendulum: the top of the bob stays, and the dip grows with the step's square.
    """
    stride = share.stride
    root = _sample_cycle(stride.root, phase, share.amplitude)
    if stride.duty > WALKING_DUTY:
        height = _on_cycle(stride.root[:, 2], phase)
        dip = np.minimum(step / stride.step, MAX_BOB_STEP) ** 2 * bounce
        root[:, 2] = curves.mix(stride.root[:, 2].max(), height, dip)
    return root


@memoised(16)
def _idle_cycle(idle: Clip) -> tuple[Floats, Floats]:
    """An idle clip's upper body (frames, 14, 4), and pelvis (frames, 3), in legs from between the ankles."""
    motion = idle.motion
    leg = motion.body.leg_length
    root = (motion.root - motion.positions()[:, ANKLES].mean((0, 1))) / leg
    root[:, :2] += np.array([STANCE_BACK, 0]) - root[:, :2].mean(0)
    return upper_of(idle), root


def _weight_shift(gait: GaitBlend, feet: FootPaths, body: Body, fps: float) -> Floats:
    """(frames,), metres to the left: the sway onto the supporting foot that slow steps need."""
    slow = np.clip(1 - gait.mixed(lambda share: share.amplitude), 0, 1)
    onto_left = curves.smooth(feet.swing_weight[:, 1] - feet.swing_weight[:, 0], SHIFT_SMOOTHING * fps)
    return WEIGHT_SHIFT * abs(body.offsets[HIPS[0], 1]) * slow * _early(onto_left, fps)


def _early(values: Floats, fps: float) -> Floats:
    return curves.sample(values, np.arange(len(values)) + ANTICIPATION * fps)


def _settle(traits: Floats, track: Track, gait: GaitBlend, body: Body, fps: float) -> None:
    """Let the arms and the trunk lag behind a start, swing on past a stop, and come to rest."""
    rate, times = np.sqrt(GRAVITY / (PENDULUM * body.arm_length)), np.arange(RINGING * fps) / fps
    response = np.exp(-DAMPING * rate * times) * np.sin(rate * times)
    forward = rot.dot(gait.acceleration, rot.ahead(track.facing)) / GRAVITY
    lag = np.convolve(forward, response / response.sum())[: len(track)]
    traits[:, [Trait.LEFT_ARM, Trait.RIGHT_ARM, Trait.LEAN]] -= np.outer(
        lag, [ARM_INERTIA, ARM_INERTIA, TRUNK_INERTIA]
    )


def _balance(traits: Floats, gait: GaitBlend, feet: FootPaths, body: Body, fps: float) -> None:
    """In a quick turn or a side step: arms out, eyes down, and a tip against the swinging leg."""
    sigma = BALANCE_SMOOTHING * fps
    aside = curves.smooth(curves.ramp(np.abs(gait.drift), 0, FULL_SIDE_STEP * body.leg_length), 2 * sigma)
    swept = (
        gait.turning**2
        * np.minimum(curves.smooth(gait.speed, 5 * sigma) / abilities_of(body).walk * 2, 1) ** 2
    )
    wary = np.maximum(swept, aside / 2) * (1 - gait.stooping)
    traits[:, [Trait.SPREAD, Trait.HEAD_PITCH]] += np.outer(wary, [FLARE, LOOKING_DOWN])
    on_left = aside * curves.smooth(feet.swing_weight[:, 1] - feet.swing_weight[:, 0], sigma)
    traits[:, [Trait.LIST, Trait.HIP_HIKE]] += np.outer(on_left, [COUNTER_LIST, -LIFTED_HIP])


def _lean(track: Track, gait: GaitBlend, level: Floats, fps: float) -> Floats:
    """(frames, 3), the rotation vector of the lean into a start, a stop, a bend and a climb."""
    ahead = rot.ahead(track.facing)
    acceleration = _early(gait.acceleration, fps) / GRAVITY
    onward = START_LEAN * np.maximum(rot.dot(acceleration, ahead), 0)
    climbing = curves.smooth(np.gradient(level) * fps * (gait.speed > 0), CLIMB_SMOOTHING * fps)
    uphill = np.clip(climbing / np.maximum(gait.speed, MIN_LEAN_SPEED), 0, MAX_LEAN_SLOPE)
    lean = ACCELERATION_LEAN * acceleration + (onward + UPHILL_LEAN * uphill)[:, None] * ahead
    return rot.cross(rot.Z, lean)


def _head_turn(facing: Floats, fps: float) -> Floats:
    """(frames,), radians towards where the body is about to face."""
    coming = curves.sample(facing, np.arange(len(facing)) + HEAD_LEAD * fps) - facing
    return MAX_HEAD_TURN * np.tanh(curves.smooth(coming, HEAD_SMOOTHING * fps) / HEAD_TURN_SCALE)
