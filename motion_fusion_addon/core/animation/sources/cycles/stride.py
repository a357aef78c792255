"""Read a gait's cycle as figures that hold for any body: lengths in legs, speeds by Froude number."""

from dataclasses import dataclass, replace

import numpy as np

from ....caches import memoised
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.clip import Clip
from ....skeleton import limbs
from ....skeleton.joints import ANKLES, HIPS, SIDES, UPPER
from ...feet.foot_roll import rolled_ankle, toe_pitch

SAMPLES = 40
"""Of the stance, and again of the swing."""
WALKING_DUTY = 0.5
"""The duty factor above which a gait is a walk: one foot is always down."""
FLAT = 0.3
"""The share of the stance at which the sole lies flat."""
MAX_TOE_OUT = 0.25
"""Radians."""
KNEE_SMOOTHING = 0.09
"""The sigma of a Gaussian on the knee's bend, as a share of the stance or the swing."""
CLEARANCE = 0.024
"""In legs: the least height of a swinging sole."""
CLEARANCE_GAIN, CLEARANCE_EXPONENT = 7, 1.5
"""The shape of that floor over a swing, tanh(gain * sine ** exponent): flat, with steep ends."""
CLEARANCE_BLEND = 0.5
"""The share of the floor over which a clip's own height eases onto it."""

# Windows: a start, an end, and the fade outside each.
TOES_RELAXED = (1.4, 1.7, 0.3)
"""In a step's age: where the toes are in line with the foot."""
PITCH_AS_RECORDED = (1.3, 1.7, 0.5)
"""In a step's age: where the pitch is not corrected for a sole that does not lie level in the clip."""
ADVANCING = (0.08, 0.92, 0.08)
"""In shares of the swing: where the foot moves forward."""


@dataclass(frozen=True, eq=False)
class StrideProfile:
    """A cycle in lengths of the leg, with both feet averaged.

    Attributes:
        upper: (samples, 14, 4), the upper body over the cycle.
        root: (samples, 3), the pelvis off its steady path; its height is above a flat foot's ankle.
        step: The length of one step.
        froude: The speed in m/s over the square root of the leg's length in metres.
        duty: The duty factor: the share of the cycle for which a foot is down.
        lead: How far ahead of the pelvis a print lies when the foot lands, in steps.
        width, toe_out: A print's distance from the middle line, and its outward turn.
        foot: (2 * SAMPLES, 4) over the stance and then the swing: the foot's pitch, the knee's bend,
            the share of the way to the next print, and the sole's height.
    """

    upper: Floats
    root: Floats
    step: float
    froude: float
    duty: float
    lead: float
    width: float
    toe_out: float
    foot: Floats


def toe_flex(age: Floats) -> Floats:
    """The toes' share of their bend. A step's `age` runs from 0 to 1 in stance, and on to 2 in swing."""
    return 1 - curves.window(age, *TOES_RELAXED)


@memoised(64)
def stride_of(clip: Clip) -> StrideProfile:
    """Measure a gait clip's cycle. Each foot is resampled from its own landing, and the two are averaged."""
    assert clip.cycle is not None
    cycle, motion = clip.cycle, clip.cycle.motion
    body, leg = motion.body, motion.body.leg_length
    age = np.arange(2 * SAMPLES) / SAMPLES
    phase = np.interp(age, [0, 1, 2], [0, cycle.duty, 1])

    def from_landing(values: Floats) -> Floats:
        at = (phase[:, None] + [0.0, 0.5]) * len(motion)
        return np.stack([curves.sample(values[:, side], at[:, side], loop=True) for side in (0, 1)], 1)

    joints = motion.positions()
    forward, left = (from_landing(rot.rotate(motion.rotations[:, ANKLES], axis)) for axis in (rot.X, rot.Y))
    pitch = np.arctan2(-forward[..., 2], rot.cross(forward, left)[..., 2])
    flat = round(FLAT * SAMPLES)
    pitch -= pitch[flat] * (1 - curves.window(age, *PITCH_AS_RECORDED))[:, None]
    place = from_landing(joints[:, ANKLES]) + np.outer(phase * cycle.stride, rot.X)[:, None]
    place -= rolled_ankle(body, pitch, toe_pitch(body, pitch, toe_flex(age)[:, None]))
    x, width, z = (place * np.stack([[1, 1], SIDES, [1, 1]], -1)).mean(1).T
    line = from_landing(joints[:, ANKLES] - joints[:, HIPS])
    thigh, shin = body.leg_bones
    knee = limbs.bend_for(thigh, shin, rot.norm(line)).mean(1)
    knee = curves.smooth(knee, KNEE_SMOOTHING * SAMPLES, loop=True)
    swing = _swing(x, z / leg, cycle.stride)
    root = motion.root - [0, motion.root[:, 1].mean(), z[flat] - body.heel[:, 2].mean()]
    upper = motion.rotations[:, :UPPER]
    return StrideProfile(
        upper=rot.positive(upper),
        root=root / leg,
        step=cycle.stride / 2 / leg,
        froude=cycle.speed / np.sqrt(leg),
        duty=cycle.duty,
        lead=float(x[flat] / (cycle.stride / 2)),
        width=float(width[flat] / leg),
        toe_out=float(np.clip((rot.heading_across(left[flat]) * SIDES).mean(), 0, MAX_TOE_OUT)),
        foot=np.column_stack([pitch.mean(1), knee, *swing]),
    )


def on_legs_of(stride: StrideProfile, legs: StrideProfile) -> StrideProfile:
    """A stride with another's step length, foot roll and bob.

    It keeps its own upper body, sway, track and foot lift, and any crouch.
    """
    root, foot = legs.root.copy(), legs.foot.copy()
    root[:, 1] = curves.sample(
        stride.root[:, 1], np.arange(len(root)) * len(stride.root) / len(root), loop=True
    )
    root[:, 2] += min(stride.root[:, 2].max() - legs.root[:, 2].max(), 0)
    foot[:, 3] = stride.foot[:, 3]
    return replace(legs, upper=stride.upper, root=root, width=stride.width, toe_out=stride.toe_out, foot=foot)


def _swing(x: Floats, z: Floats, stride: float) -> tuple[Floats, Floats]:
    """(2 * SAMPLES,) each: a foot's share of the way to its next print, and its height in legs.

    Both are 0 in stance. They are the clip's `x` and `z`, corrected so that the foot moves only while clear.
    """
    share = np.linspace(0, 1, SAMPLES + 1)
    x, z = np.append(x[SAMPLES:], x[0] + stride), np.append(z[SAMPLES:], z[0])
    middle = (share[1:] + share[:-1]) / 2
    advance = np.maximum(np.diff(x), 0) * curves.window(middle, *ADVANCING)
    progress = np.append(0, np.cumsum(advance)) / advance.sum()
    least = CLEARANCE * np.tanh(CLEARANCE_GAIN * np.sin(np.pi * share) ** CLEARANCE_EXPONENT)
    lift = curves.soft_max(z - curves.mix(z[0], z[-1], share), least, CLEARANCE_BLEND * least)
    return np.pad(progress[:-1], (SAMPLES, 0)), np.pad(lift[:-1], (SAMPLES, 0))
