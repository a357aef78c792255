"""What the legs do to the arms: the path of the carrier's frame, from a solved motion or at random."""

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
FACING_WEIGHT = 0.6
"""m/s. Below about this speed, the way that the pelvis faces counts for more than the way it moves."""

SPEEDS = (0.6, 1.8)
MAX_TURN_RATE, MAX_SIDEWAYS = np.radians(130), 2.0
BOB, SWAY, SURGE = 0.022, 0.02, 0.006
"""Metres either way, in a brisk walk."""


@dataclass(frozen=True, eq=False)
class Walks:
    """The carrier's frame over time: positions (frames, walks, 3) and headings (frames, walks)."""

    position: Floats
    heading: Floats


def travel_heading(motion: Motion) -> Floats:
    """(frames,), the direction of travel, unwrapped and free of the pelvis's twist with each step."""
    facing = rot.rotate(motion.rotations[:, Joint.PELVIS], rot.X)
    velocity = np.diff(motion.root, axis=0, append=motion.root[-1:]) * motion.fps
    going = velocity * curves.ramp(rot.dot(rot.unit(velocity), facing), 0.0, 0.7)[:, None]
    x, y, _ = curves.smooth(going + FACING_WEIGHT * facing, STEADY_SECONDS * motion.fps).T
    return np.unwrap(np.arctan2(y, x))


def between_shoulders(motion: Motion) -> Floats:
    """(frames, 3), the origin of the carrier's frame."""
    return motion.positions()[:, SHOULDERS].mean(axis=1)


def random_walks(count: int, frames: int, rng: np.random.Generator) -> Walks:
    """Walks that start from a stand, then change pace, stop, bend and turn on the spot."""
    speed = _wander(frames, rng.uniform(*SPEEDS, (8, count)) * (rng.random((8, count)) > 0.2), 2.5, rng)
    turning = rng.uniform(-MAX_TURN_RATE, MAX_TURN_RATE, (16, count)) * (rng.random((16, count)) > 0.5)
    most = MAX_SIDEWAYS / np.maximum(speed, 0.1)
    heading = np.cumsum(np.clip(_wander(frames, turning, 1.6, rng), -most, most), axis=0) / RATE

    cadence = rng.uniform(0.9, 1.1, count) * (0.62 + 0.24 * speed)
    phase = 2 * np.pi * (rng.random(count) + np.cumsum(cadence, axis=0) / RATE)
    amplitude = rng.uniform(0.5, 1.3, (count, 3)) * np.tanh(speed / 0.8)[..., None]
    gait = amplitude * np.stack(
        [SURGE * np.sin(2 * phase), SWAY * np.sin(phase), -BOB * np.cos(2 * phase)], -1
    )
    turn = rot.about(rot.Z, heading)
    travel = np.cumsum(rot.rotate(turn, rot.X) * speed[..., None], axis=0) / RATE
    return Walks(travel + rot.rotate(turn, gait), heading)


def _wander(frames: int, levels: Floats, seconds: float, rng: np.random.Generator) -> Floats:
    """(frames, walks): from 0, eased through levels (changes, walks), each held for about `seconds`."""
    ease = 0.5 * seconds
    starts = np.cumsum(rng.uniform(0.7, 1.3, levels.shape) * seconds, axis=0) - 0.7 * seconds
    since = np.arange(frames)[:, None, None] / RATE - starts
    return (curves.ramp(since, 0.0, ease) * np.diff(levels, axis=0, prepend=0)).sum(axis=1)
