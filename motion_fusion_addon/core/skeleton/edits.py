"""Small, exact changes to a motion, and the measures of one that several stages share."""

from dataclasses import replace

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats, Ints
from ..math.curves import sample
from .body import ADULT_LEG
from .joints import Joint, to_local, to_world
from .motion import Motion


def size_of(motion: Motion) -> float:
    """The body's size, with an adult's as 1. Thresholds are given for an adult, and scale by this."""
    return motion.body.leg_length / ADULT_LEG


def cut(motion: Motion, frames: slice | Ints) -> Motion:
    """Some of the frames."""
    grip, eyes = (None if each is None else each[frames] for each in (motion.grip, motion.eyes))
    fingers = motion.fingers and motion.fingers[frames]
    return Motion(motion.body, motion.fps, motion.root[frames], motion.rotations[frames], grip, fingers, eyes)


def sampled(motion: Motion, at: Floats) -> Motion:
    """The poses at fractional frames."""
    grip, eyes = (None if each is None else sample(each, at) for each in (motion.grip, motion.eyes))
    rotations = rot.unit(sample(rot.continuous(motion.rotations), at))
    fingers = motion.fingers and motion.fingers.sampled(at)
    return Motion(motion.body, motion.fps, sample(motion.root, at), rotations, grip, fingers, eyes)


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
    return np.unwrap(rot.heading_of(motion.rotations[:, Joint.PELVIS]))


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
    if fingers := motion.fingers:
        fingers = fingers.bent_by(share[:, 0], fingers.bends[0] - fingers.bends[-1])
    return cut(replace(motion, root=root, rotations=rotations, fingers=fingers), slice(-1))
