"""Small, exact changes to a motion, and the measures that several stages of analysis share."""

from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from .. import rotations as rot
from ..clip import Motion
from ..curves import runs
from ..skeleton import Joint, to_local, to_world

ADULT_LEG = 0.85
"""Metres from hip to ankle. Thresholds are given for this leg, and scale with the body's."""


def size_of(motion: Motion) -> float:
    """The body's size, with an adult's as 1."""
    return motion.body.leg_length / ADULT_LEG


def cut(motion: Motion, frames: slice | Ints) -> Motion:
    """Some of the frames."""
    grip = None if motion.grip is None else motion.grip[frames]
    return replace(motion, root=motion.root[frames], rotations=motion.rotations[frames], grip=grip)


def turned(motion: Motion, rotation: Floats) -> Motion:
    """The motion turned about the origin."""
    return replace(
        motion, root=rot.rotate(rotation, motion.root), rotations=rot.multiply(rotation, motion.rotations)
    )


def moved(motion: Motion, shift: Floats) -> Motion:
    """The motion shifted by (3,) or (frames, 3)."""
    return replace(motion, root=motion.root + shift)


def facing(motion: Motion) -> Floats:
    """(frames,), the unwrapped heading of the pelvis, taken from the line of the hips."""
    left = rot.rotate(motion.rotations[:, Joint.PELVIS], rot.Y)
    return np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))


def velocity(values: Floats, fps: float) -> Floats:
    """Change per second along the frames."""
    return np.gradient(values, axis=0) * fps if len(values) > 1 else np.zeros_like(values)


def longest(mask: Bools) -> tuple[int, int]:
    """The longest run of true values; (0, 0) if there is none."""
    return max(runs(mask), key=lambda run: run[1] - run[0], default=(0, 0))


def without_short(mask: Bools, frames: float) -> Bools:
    """The mask without the runs shorter than a number of frames, unless they touch an end."""
    kept = mask.copy()
    for start, end in runs(mask):
        if end - start < frames and start > 0 and end < len(mask):
            kept[start:end] = False
    return kept


def pose_change(a: Floats, b: Floats) -> Floats:
    """The root-mean-square angle between the joints of two sets of poses, (..., 22, 4)."""
    return np.sqrt(np.mean(rot.angle_of(rot.multiply(rot.inverse(a), b)) ** 2, axis=-1))


def closed(motion: Motion) -> Motion:
    """A loop: the gap between the last pose and the first is spread over all, and the last dropped."""
    share = np.linspace(0, 1, len(motion))[:, None]
    local = to_local(motion.rotations)
    gap = rot.to_rotvec(rot.multiply(rot.inverse(local[-1]), local[0]))
    rotations = to_world(rot.multiply(local, rot.from_rotvec(share[..., None] * gap)))
    root = motion.root + share * (motion.root[0] - motion.root[-1])
    return cut(replace(motion, root=root, rotations=rotations), slice(-1))
