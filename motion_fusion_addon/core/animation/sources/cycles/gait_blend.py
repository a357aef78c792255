"""Gait blending: each gait's weight on each frame of a track, and the length of a step there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from ....clips.library import Library
from ....clips.starter import starter_clip
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.abilities import abilities_of
from ....model.clip import Clip
from ....model.modes import LEAPS, Mode
from ....model.route import Manner
from ....model.track import Track
from ....skeleton.body import Body
from ...style.traits import Trait
from .stooping import stoop_depth
from .stride import WALKING_DUTY, StrideProfile, on_legs_of, stride_of

GAIT_BLEND_TIME = 0.16
"""Seconds, the sigma over which one gait gives way to the next."""
RUN_SPEEDS = (0.3, 0.9)
"""In natural walking speeds: the range over which a run's clip takes over from the walk."""
REST_SPEED = 0.5
"""In natural walking speeds: below it the idle pose is mixed in."""
HURRIED_PACES = (1.0, 1.5)
"""Multiples of a walk's own speed, over which its legs give way to the starter's."""
MAX_AMPLITUDE_PACE, AMPLITUDE_EXPONENT = 1.3, 0.7
"""A stride's amplitude is a power of its pace, the speed over the clip's own, up to this pace."""

# Step length.
WALK_STEP_EXPONENT, RUN_STEP_EXPONENT = 0.5, 0.7
"""A step's length grows with these powers of the pace."""
MIN_STEP_SPEED = 0.25
"""In natural walking speeds. A slower walk lowers the cadence alone."""
MAX_WALKING_STEP = 1.0
"""In legs. A faster walk raises the cadence alone."""
SLOPE_SHORTENING = 0.7
"""A step is divided by 1 plus this for each unit of rise over run, up to 45 degrees."""
MIN_SLOPE_SPEED = 0.2
"""In natural walking speeds: the least speed that the rate of climb is divided by, to give the slope."""
BRAKING_STEP, BRAKING = 0.75, (0.8, 2.6)
"""The factor on the length of a braking step, and the m/s² of slowing over which steps become such."""
ACCELERATION_SMOOTHING = 0.2
"""Seconds, the sigma on the velocity."""

# Travel that is not straight ahead.
SIDE_STEPS, SIDE_STEP_SPEEDS = (0.3, 0.32), (0.3, 0.8)
"""The furthest that a step takes the body sideways, in legs, at each of these natural walking speeds."""
BACK_STEP = 0.7
"""The length of a step backwards, as a share of one forwards."""
FORWARD_SHARES = (0.2, 0.8)
"""Cosines of the bearing: the range over which the stride's swing sets in."""
SIDEWAYS_SHARES = (0.2, 0.38)
"""Sines of the bearing: the range over which steps become side steps."""
TURNING_SWING, TURNING_RATES = 0.35, (0.3, 2.0)
"""The share of their swing that the arms keep in a turn, however slow the walk; and the rad/s over which."""
BACKWARD_SWING, SIDEWAYS_SWING = -0.9, 0.35
"""The arms' swing at a natural walking speed in each of those directions, as a share of that forwards."""
MIN_TRAVEL_SPEED = 0.02
"""m/s under which a body has no direction of travel."""


@dataclass(frozen=True, eq=False)
class ClipSelector:
    """Picks from a library the clips that suit one body, and the names that its character prefers."""

    library: Library
    body: Body
    prefer: Collection[str] = ()

    def pick(self, manner: Manner, speed: float | None = None) -> Clip:
        """The state's own clip if it names one, else a preferred one, else the nearest in speed."""
        return self.library.pick(manner.mode, self.body, speed, [manner.clip] if manner.clip else self.prefer)


@dataclass(frozen=True, eq=False)
class GaitShare:
    """One stride in the blend: its weight (frames,), and the factor (frames,) on its swing."""

    stride: StrideProfile
    weight: Floats
    amplitude: Floats


@dataclass(frozen=True, eq=False)
class GaitBlend:
    """The blend of gaits along a track. Arrays start with (frames,), in metres and seconds.

    Attributes:
        velocity: (frames, 3), of its steps: 0 in a leap and on a task's own trajectory.
        speed: Its horizontal size.
        step: The length that a step would have there.
        drift: How far to the left each step takes it, where it does not face the way it goes.
        backward: From 0 to 1, how far its steps are steps backwards.
        shares: The strides that are blended. Their weights add up to 1.
        resting: From 0 to 1, how much of the pose comes from the idle clip instead.
        stooping: From 0 to 1, how much of it comes from the stoop clip.
        swing: The factor on the upper body's swing, which turning adds to and steps backwards reverse.
        turning: From 0 to 1, how fast it turns.
        acceleration: (frames, 3), level and smoothed.
        traits: (frames, traits), how it departs from its clips.
    """

    velocity: Floats
    speed: Floats
    step: Floats
    drift: Floats
    backward: Floats
    shares: tuple[GaitShare, ...]
    resting: Floats
    stooping: Floats
    swing: Floats
    turning: Floats
    acceleration: Floats
    traits: Floats

    def figure(self, name: str, at: ArrayLike) -> Floats:
        """A `StrideProfile` figure at fractional frames, mixed by the weights there."""
        return curves.sample(self.mixed(lambda share: getattr(share.stride, name)), at)

    def lead(self, at: ArrayLike) -> Floats:
        """How far from the pelvis a foot lands, in steps along the travel, at fractional frames.

        A step backwards is one forwards in reverse: it lands as far off as that one lifts.
        """
        lead = self.figure("lead", at)
        return curves.mix(lead, 2 * self.figure("duty", at) - lead, curves.sample(self.backward, at))

    def mixed(self, value: Callable[[GaitShare], Floats]) -> Floats:
        """The weighted sum of a value for each share: one number, or an array over the frames."""
        return reduce(np.add, ((np.transpose(value(share)) * share.weight).T for share in self.shares))


def blend_gaits(
    track: Track, selector: ClipSelector, fps: float, stretch: Floats, traits: Floats
) -> GaitBlend:
    """The blend for a track's modes, speeds and headroom. `stretch` (frames,) scales the step length."""
    body = selector.body
    leg, natural = body.leg_length, abilities_of(body).walk
    carried = track.in_modes(LEAPS) | track.scripted
    velocity = np.gradient(track.position, axis=0) * fps * ~carried[:, None]
    speed = rot.norm(velocity[:, :2])
    smoothed = curves.smooth(speed, GAIT_BLEND_TIME * fps)
    climb = np.abs(curves.smooth(velocity[:, 2], 2 * GAIT_BLEND_TIME * fps))
    slope = climb / np.maximum(smoothed, MIN_SLOPE_SPEED * natural)
    ahead, left = _bearing(velocity, track.facing, fps)
    forward = curves.ramp(ahead, *FORWARD_SHARES)
    depth, stoop = stoop_depth(track, body, selector.pick(first_manner(track, Mode.STOOP)), fps)
    weights = {
        clip: weight * (1 - depth) for clip, weight in _weights(track, selector, smoothed, fps).items()
    }
    weights[stoop] = weights.get(stoop, 0.0) + depth

    shares, step = [], np.zeros(len(track))
    for clip, weight in weights.items():
        if not weight.any():
            continue
        own = stride_of(clip).froude * np.sqrt(leg)
        amplitude = np.minimum(forward * smoothed / own, MAX_AMPLITUDE_PACE) ** AMPLITUDE_EXPONENT
        for stride, part in _strides(clip, smoothed / own):
            length = _step_length(stride, np.maximum(speed, MIN_STEP_SPEED * natural) / np.sqrt(leg))
            if clip.mode is not Mode.STAIRS:
                length = length / (1 + SLOPE_SHORTENING * np.minimum(slope, 1.0))
            step += weight * part * length * leg * stretch
            shares.append(GaitShare(stride, weight * part, amplitude))
    resting = (1 - depth) * curves.ramp(forward * smoothed, REST_SPEED * natural, 0.0)
    sideways = curves.ramp(np.abs(left), *SIDEWAYS_SHARES)
    backward = curves.ramp(-ahead, 0.0, FORWARD_SHARES[1])
    acceleration = curves.velocity(curves.smooth(velocity * (1, 1, 0), ACCELERATION_SMOOTHING * fps), fps)
    braking = curves.ramp(-rot.dot(acceleration, rot.ahead(track.facing)), *BRAKING)
    traits = traits * (1 - depth)[:, None]
    step *= (
        curves.mix(1.0, BACK_STEP, backward)
        * curves.mix(1.0, BRAKING_STEP, braking)
        * np.exp(traits[:, Trait.STEP])
    )
    widest = leg * np.interp(np.abs(left) * speed / natural, SIDE_STEP_SPEEDS, SIDE_STEPS)
    step = curves.mix(step, np.minimum(step, widest / np.maximum(np.abs(left), 1e-6)), sideways)
    turning = curves.smooth(np.abs(curves.velocity(track.facing, fps)) * ~carried, GAIT_BLEND_TIME * fps)
    turning = curves.ramp(turning, *TURNING_RATES)
    swing = (1 - resting) * np.sum([share.weight * share.amplitude for share in shares], axis=0)
    swing = np.maximum(swing, curves.mix(swing, TURNING_SWING, turning))
    swing += (
        (1 - forward)
        * smoothed
        / natural
        * curves.mix(SIDEWAYS_SWING * np.abs(left), BACKWARD_SWING, backward)
    )
    drift = sideways * left * step
    return GaitBlend(
        velocity,
        speed,
        step,
        drift,
        backward,
        tuple(shares),
        resting,
        depth,
        swing,
        turning,
        acceleration,
        traits,
    )


def _bearing(velocity: Floats, facing: Floats, fps: float) -> tuple[Floats, Floats]:
    """(frames,) each, the cosine and sine of the angle from facing to travel. A stand counts as ahead."""
    own = curves.smooth(rot.rotate(rot.about(rot.Z, -facing), velocity)[:, :2], 2 * GAIT_BLEND_TIME * fps)
    ahead, left = rot.unit(own + np.array([MIN_TRAVEL_SPEED, 0.0])).T
    return ahead, left


def first_manner(track: Track, mode: Mode) -> Manner:
    """That of the track's first phase in a mode, or else the mode's default."""
    return next((phase.manner for phase in track.phases if phase.manner.mode is mode), Manner(mode))


def _strides(clip: Clip, pace: Floats) -> list[tuple[StrideProfile, Floats]]:
    """A clip's strides at multiples of its own speed, each with its part of the clip's weight.

    A slow walker hardly pushes off, so longer steps of the same kind would be lunges. A walk that is
    hurried passes to the starter's legs, which take quicker steps and roll off the toes.
    """
    stride, starter = stride_of(clip), starter_clip(Mode.WALK)
    hurry = curves.ramp(pace, *HURRIED_PACES)
    if clip.mode is not Mode.WALK or clip is starter or not hurry.any():
        return [(stride, np.ones(len(pace)))]
    return [(stride, 1 - hurry), (on_legs_of(stride, stride_of(starter)), hurry)]


def _step_length(stride: StrideProfile, froude: Floats) -> Floats:
    """A step's length in legs, at speeds (frames,) given as `StrideProfile.froude` is."""
    pace = froude / stride.froude
    if stride.duty > WALKING_DUTY:
        return np.minimum(stride.step * pace**WALK_STEP_EXPONENT, max(MAX_WALKING_STEP, stride.step))
    return stride.step * pace**RUN_STEP_EXPONENT


def _weights(track: Track, selector: ClipSelector, speed: Floats, fps: float) -> dict[Clip, Floats]:
    """Each clip's weight (frames,), cross-faded between phases. The walk takes what the others leave."""
    natural = abilities_of(selector.body).walk
    flags: dict[Clip, Floats] = {}
    for phase in track.phases:
        if phase.manner.mode in (Mode.WALK, Mode.RUN, Mode.STAIRS, Mode.STEP_OVER):
            clip = selector.pick(phase.manner, float(np.median(speed[phase.start : phase.end])))
            if clip.cycle is not None:
                flags.setdefault(clip, np.zeros(len(track)))[phase.start : phase.end] = 1
    weights = {clip: curves.smooth(flag, GAIT_BLEND_TIME * fps) for clip, flag in flags.items()}
    for clip in weights:
        if clip.mode is Mode.RUN:
            weights[clip] *= curves.ramp(speed / natural, *RUN_SPEEDS)
    walks = [clip for clip in weights if clip.mode is Mode.WALK]
    walk = walks[0] if walks else selector.pick(Manner(Mode.WALK), natural)
    weights[walk] = np.ones(len(track)) - sum(weight for clip, weight in weights.items() if clip is not walk)
    return weights
