"""Lay the clips along a track: the source pose that the constraints then correct.

Cycles are sampled at the footsteps' phase, so that gaits always meet at matching phase.
"""

from functools import lru_cache

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.abilities import STANCE_BACK
from ....model.clip import Clip
from ....model.track import Track
from ....skeleton.body import GRAVITY, Body
from ....skeleton.joints import ANKLES, HIPS, Joint
from ...feet.footsteps import Footsteps
from ...feet.paths import FootPaths
from ...pose import BEND_SHARES, Pose, upper_of
from .gait_blend import GaitBlend, GaitShare

LEAN = 0.45
"""How much of the angle of its acceleration a body leans by."""
FISTS = 0.6
"""How far a runner's hands close."""
GLANCE = 0.35
"""Seconds by which the head leads a turn."""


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
    """The pose on every frame. `offset` is the share of the idle clip at which this character starts."""
    still_upper, still_root = _stand(idle)
    tempo = idle.motion.fps / fps * (0.9 + 0.2 * offset)
    at = offset * len(still_root) + np.arange(len(track)) * tempo
    upper = gait.mixed(lambda share: _swung(share.stride.upper, steps.phase, share.amplitude))
    upper = curves.mix(upper, curves.sample(still_upper, at, loop=True), gait.resting)
    cadence = 2 * np.gradient(steps.phase) * fps
    step = curves.smooth(gait.speed / np.maximum(cadence, 0.5), 0.15 * fps) / body.leg_length
    root = gait.mixed(lambda share: _pelvis(share, steps.phase, step))
    root = body.leg_length * curves.mix(root, curves.sample(still_root, at, loop=True), gait.resting)
    root[:, 1] += _weight_shift(gait, feet, body, fps)

    heading = rot.about(rot.Z, track.facing)
    ground = np.column_stack([track.position[:, :2], steps.level - body.heel[:, 2].mean()])
    upper = rot.multiply(heading[:, None], rot.unit(upper))
    grip = gait.mixed(lambda share: FISTS * (share.stride.duty < 0.5) * share.amplitude)
    pose = Pose(body, ground + rot.rotate(heading, root), upper, np.column_stack([grip, grip]).clip(0, 1))
    _lean(pose, track, gait, steps.level, fps)
    _glance(pose, track.facing, fps)
    return pose


def _swung(table: Floats, phase: Floats, amplitude: Floats) -> Floats:
    """A cycle's table on every frame, with its swing about the mean scaled."""
    return curves.mix(table.mean(0), curves.sample(table, phase * len(table), loop=True), amplitude)


def _pelvis(share: GaitShare, phase: Floats, step: Floats) -> Floats:
    """A walker vaults over the leg: the top of the bob stays, and the dip grows with the step's square."""
    stride = share.stride
    root = _swung(stride.root, phase, share.amplitude)
    if stride.duty > 0.5:
        height = curves.sample(stride.root[:, 2], phase * len(stride.root), loop=True)
        root[:, 2] = curves.mix(stride.root[:, 2].max(), height, np.minimum(step / stride.step, 1.3) ** 2)
    return root


@lru_cache(maxsize=16)
def _stand(idle: Clip) -> tuple[Floats, Floats]:
    """An idle clip's upper body, and its pelvis in legs from between the ankles, as on our own stance."""
    motion = idle.motion
    leg = motion.body.leg_length
    root = (motion.root - motion.positions()[:, ANKLES].mean((0, 1))) / leg
    root[:, :2] += np.array([STANCE_BACK, 0]) - root[:, :2].mean(0)
    return upper_of(idle), root


def _weight_shift(gait: GaitBlend, feet: FootPaths, body: Body, fps: float) -> Floats:
    """Slow steps need the pelvis over the standing foot, which a clip made at speed does not show."""
    slow = np.clip(1 - gait.mixed(lambda share: share.amplitude), 0, 1)
    onto_left = curves.smooth(feet.swing_weight[:, 1] - feet.swing_weight[:, 0], 0.12 * fps)
    return 0.55 * abs(body.offsets[HIPS[0], 1]) * slow * onto_left


def _lean(pose: Pose, track: Track, gait: GaitBlend, level: Floats, fps: float) -> None:
    """Lean into a start, a stop, a bend and a climb."""
    ahead = rot.ahead(track.facing)
    push = np.gradient(curves.smooth(gait.velocity * (1, 1, 0), 0.2 * fps), axis=0) * fps / GRAVITY
    climbing = curves.smooth(np.gradient(level) * fps * (gait.speed > 0), 0.3 * fps)
    uphill = np.clip(climbing / np.maximum(gait.speed, 0.5), 0, 0.5)
    pose.turn(rot.cross(rot.Z, LEAN * push + 0.25 * uphill[:, None] * ahead), BEND_SHARES)


def _glance(pose: Pose, facing: Floats, fps: float) -> None:
    """The head turns first, and the shoulders follow it."""
    coming = curves.sample(facing, np.arange(len(facing)) + GLANCE * fps) - facing
    turn = 0.6 * np.tanh(curves.smooth(coming, 0.1 * fps) / 0.7)
    shares = np.full(len(BEND_SHARES), 0.25)
    shares[: Joint.LEFT_CLAVICLE] = 0.0, 0.08, 0.16, 0.25, 0.6, 1.0
    pose.turn(np.outer(turn, rot.Z), shares)
