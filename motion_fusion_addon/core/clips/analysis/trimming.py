"""Trimming: finding the calibration poses and glitches at either end of a recording."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools
from ...math.curves import longest
from ...skeleton.edits import pose_change, size_of
from ...skeleton.joints import ELBOWS, SHOULDERS, WRISTS
from ...skeleton.motion import Motion

EDGE_SECONDS = 0.6
"""s from either end within which a jump in the pose means that the capture locked on, or lost hold."""
JUMP_ANGLE = np.radians(5)
"""rad. The least change of pose in one frame that is a jump."""
FASTEST_TURN = np.radians(600)
"""rad/s. The least rate of that change."""
JUMP_DISTANCE = 0.1
"""m on an adult. The least move of the root in one frame that is a jump."""
JUMP_RATIO = 5.0
"""A jump is also this many times the median change in the frames round it."""
LOWERING_SECONDS = 0.4
"""s that it takes to leave or to strike a T pose."""
MEDIAN_SECONDS, MEDIAN_FRAMES = 0.25, 9
"""The width of that median filter in seconds, and its least width in frames."""
FEWEST_FRAMES = 6
"""A shorter recording is not searched for jumps."""
MOST_TRIMMED = 0.25
"""The share of the recording, at each end, within which jumps are sought."""
T_POSE_ANGLE = np.radians(35)
"""rad. In a T pose, elbows and wrists lie within this of straight out from the shoulders."""
T_POSE_SHARE, T_POSE_SECONDS = 0.6, 0.2
"""An end is trimmed if more than this share of it is a T pose, and it lasts longer than this."""


def usable_range(motion: Motion) -> tuple[int, int]:
    """The start and end (exclusive) of an upright recording without its calibration poses and glitches."""
    start, end = _between_jumps(motion)
    held = _in_t_pose(motion)[start:end]
    margin = round(LOWERING_SECONDS * motion.fps)
    first, last = longest(~held)
    posed_before = held[:first].sum() > T_POSE_SHARE * first and first > T_POSE_SECONDS * motion.fps
    posed_after = (
        held[last:].sum() > T_POSE_SHARE * (len(held) - last)
        and len(held) - last > T_POSE_SECONDS * motion.fps
    )
    first = first + margin if posed_before else 0
    last = last - margin if posed_after else len(held)
    return (start + first, start + last) if last - first > motion.fps else (start, end)


def _between_jumps(motion: Motion) -> tuple[int, int]:
    """The start and end (exclusive) of the frames between any jumps near the two ends."""
    from scipy.ndimage import median_filter

    frames = len(motion)
    if frames < FEWEST_FRAMES:
        return 0, frames
    jumps, around = np.zeros(frames - 1, bool), max(MEDIAN_FRAMES, round(MEDIAN_SECONDS * motion.fps))
    for change, least in (
        (
            pose_change(motion.rotations[:-1], motion.rotations[1:]),
            max(JUMP_ANGLE, FASTEST_TURN / motion.fps),
        ),
        (rot.norm(np.diff(motion.root, axis=0)), JUMP_DISTANCE * size_of(motion)),
    ):
        jumps |= change > np.maximum(least, JUMP_RATIO * median_filter(change, around, mode="mirror"))
    after = np.flatnonzero(jumps) + 1
    edge = min(EDGE_SECONDS * motion.fps, MOST_TRIMMED * frames)
    return int(after[after <= edge].max(initial=0)), int(after[after >= frames - edge].min(initial=frames))


def _in_t_pose(motion: Motion) -> Bools:
    """(frames,), whether both arms are held out to the sides."""
    joints = motion.positions()
    across = rot.unit(joints[:, SHOULDERS[0]] - joints[:, SHOULDERS[1]])
    outward = np.stack([across, -across], 1)
    arms = rot.unit(joints[:, [ELBOWS, WRISTS]] - joints[:, None, SHOULDERS])
    return (rot.dot(arms, outward[:, None]) > np.cos(T_POSE_ANGLE)).all((1, 2))
