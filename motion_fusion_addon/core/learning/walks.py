"""The carrier's root trajectory, which disturbs the arms: from a solved motion, or random for training."""

from dataclasses import dataclass

import numpy as np

from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats
from ..skeleton.joints import SHOULDERS, Joint
from ..skeleton.motion import Motion

RATE = 30
"""Frames per second of the simulation, whatever the shot's."""
STEADY_SECONDS = 0.3
"""s. The sigma of the filter on the direction of travel."""
FACING_WEIGHT = 0.6
"""m/s. Below about this speed, the pelvis's facing counts for more than its velocity."""

SPEEDS = (0.6, 1.8)
"""m/s. The range of a random walk's speeds."""
MAX_TURN_RATE, MAX_SIDEWAYS = np.radians(130), 2.0
"""Its highest turning rate in rad/s, and its highest lateral acceleration in m/s²."""
BOB, SWAY, SURGE = 0.022, 0.02, 0.006
"""Metres either way, in a brisk walk."""
FORWARD_COSINE = 0.7
"""The cosine between velocity and facing from which the velocity counts in full."""
SPEED_CHANGES, SPEED_SECONDS, STOP_CHANCE = 8, 2.5, 0.2
"""How many speeds a random walk draws, about how long it holds each, and the chance that one is a stop."""
TURN_CHANGES, TURN_SECONDS, STRAIGHT_CHANCE = 16, 1.6, 0.5
"""The same for its turning rates, and the chance that one is zero."""
HOLD_RANGE, EASING_SHARE = (0.7, 1.3), 0.5
"""As shares of those seconds: how long a value is really held, and the time in which it is eased in."""
CREEP = 0.1
"""m/s. The least speed by which the lateral acceleration is divided."""
BASE_CADENCE, CADENCE_GAIN = 0.62, 0.24
"""Strides a second at no speed, and how many more for each m/s."""
CADENCE_RANGE, AMPLITUDE_RANGE = (0.9, 1.1), (0.5, 1.3)
"""The ranges of each walk's random factors on its cadence, and on its bob, sway and surge."""
FULL_AMPLITUDE_SPEED = 0.8
"""m/s. The scale of the tanh by which those three grow with the speed."""


@dataclass(frozen=True, eq=False)
class Walks:
    """The carrier's frame over time: positions (frames, walks, 3) and headings (frames, walks)."""

    position: Floats
    heading: Floats


def travel_heading(motion: Motion) -> Floats:
    """(frames,), the direction of travel, unwrapped and free of the pelvis's twist with each step."""
    facing = rot.rotate(motion.rotations[:, Joint.PELVIS], rot.X)
    velocity = np.diff(motion.root, axis=0, append=motion.root[-1:]) * motion.fps
    going = velocity * curves.ramp(rot.dot(rot.unit(velocity), facing), 0.0, FORWARD_COSINE)[:, None]
    x, y, _ = curves.smooth(going + FACING_WEIGHT * facing, STEADY_SECONDS * motion.fps).T
    return np.unwrap(np.arctan2(y, x))


def between_shoulders(motion: Motion) -> Floats:
    """(frames, 3), the origin of the carrier's frame."""
    return motion.positions()[:, SHOULDERS].mean(axis=1)


def random_walks(count: int, frames: int, rng: np.random.Generator) -> Walks:
    """Random root trajectories that start from a stand, then change speed, stop, and turn."""
    speeds = rng.uniform(*SPEEDS, (SPEED_CHANGES, count)) * (rng.random((SPEED_CHANGES, count)) > STOP_CHANCE)
    speed = _wander(frames, speeds, SPEED_SECONDS, rng)
    turning = rng.uniform(-MAX_TURN_RATE, MAX_TURN_RATE, (TURN_CHANGES, count))
    turning *= rng.random((TURN_CHANGES, count)) > STRAIGHT_CHANCE
    most = MAX_SIDEWAYS / np.maximum(speed, CREEP)
    heading = np.cumsum(np.clip(_wander(frames, turning, TURN_SECONDS, rng), -most, most), axis=0) / RATE

    cadence = rng.uniform(*CADENCE_RANGE, count) * (BASE_CADENCE + CADENCE_GAIN * speed)
    phase = 2 * np.pi * (rng.random(count) + np.cumsum(cadence, axis=0) / RATE)
    amplitude = rng.uniform(*AMPLITUDE_RANGE, (count, 3)) * np.tanh(speed / FULL_AMPLITUDE_SPEED)[..., None]
    oscillation = amplitude * np.stack(
        [SURGE * np.sin(2 * phase), SWAY * np.sin(phase), -BOB * np.cos(2 * phase)], -1
    )
    turn = rot.about(rot.Z, heading)
    travel = np.cumsum(rot.rotate(turn, rot.X) * speed[..., None], axis=0) / RATE
    return Walks(travel + rot.rotate(turn, oscillation), heading)


def _wander(frames: int, levels: Floats, seconds: float, rng: np.random.Generator) -> Floats:
    """(frames, walks): from 0, eased through levels (changes, walks), each held for about `seconds`."""
    ease = EASING_SHARE * seconds
    starts = np.cumsum(rng.uniform(*HOLD_RANGE, levels.shape) * seconds, axis=0) - HOLD_RANGE[0] * seconds
    since = np.arange(frames)[:, None, None] / RATE - starts
    return (curves.ramp(since, 0.0, ease) * np.diff(levels, axis=0, prepend=0)).sum(axis=1)
