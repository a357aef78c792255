"""Find the frames at either end of a take that are no part of the performance."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools
from ...math.curves import longest
from ...skeleton.edits import pose_change, size_of
from ...skeleton.joints import ELBOWS, SHOULDERS, WRISTS
from ...skeleton.motion import Motion

EDGE_SECONDS = 0.6
"""How far from an end a jump in the pose is taken for the capture locking on, or losing hold."""
JUMP_ANGLE = np.radians(5)
FASTEST_TURN = np.radians(600)
JUMP_DISTANCE = 0.1
JUMP_RATIO = 5.0
"""A jump is over that angle and rate, or that distance, and this many times the change round it."""
LOWERING_SECONDS = 0.4
"""What it takes to leave or to strike a T pose."""


def usable_range(motion: Motion) -> tuple[int, int]:
    """The start and end (exclusive) without calibration poses and glitches. The take is upright."""
    start, end = _between_jumps(motion)
    held = _in_t_pose(motion)[start:end]
    margin = round(LOWERING_SECONDS * motion.fps)
    first, last = longest(~held)
    posed_before = held[:first].sum() > 0.6 * first and first > 0.2 * motion.fps
    posed_after = held[last:].sum() > 0.6 * (len(held) - last) and len(held) - last > 0.2 * motion.fps
    first = first + margin if posed_before else 0
    last = last - margin if posed_after else len(held)
    return (start + first, start + last) if last - first > motion.fps else (start, end)


def _between_jumps(motion: Motion) -> tuple[int, int]:
    from scipy.ndimage import median_filter

    frames = len(motion)
    if frames < 6:
        return 0, frames
    jumps, around = np.zeros(frames - 1, bool), max(9, round(0.25 * motion.fps))
    for change, least in (
        (
            pose_change(motion.rotations[:-1], motion.rotations[1:]),
            max(JUMP_ANGLE, FASTEST_TURN / motion.fps),
        ),
        (rot.norm(np.diff(motion.root, axis=0)), JUMP_DISTANCE * size_of(motion)),
    ):
        jumps |= change > np.maximum(least, JUMP_RATIO * median_filter(change, around, mode="mirror"))
    after = np.flatnonzero(jumps) + 1
    edge = min(EDGE_SECONDS * motion.fps, frames / 4)
    return int(after[after <= edge].max(initial=0)), int(after[after >= frames - edge].min(initial=frames))


def _in_t_pose(motion: Motion) -> Bools:
    """(frames,), whether both arms are held out to the sides."""
    joints = motion.positions()
    across = rot.unit(joints[:, SHOULDERS[0]] - joints[:, SHOULDERS[1]])
    outward = np.stack([across, -across], 1)
    arms = rot.unit(joints[:, [ELBOWS, WRISTS]] - joints[:, None, SHOULDERS])
    return (rot.dot(arms, outward[:, None]) > np.cos(np.radians(35))).all((1, 2))
