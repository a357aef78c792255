"""Foot contact detection, by a threshold on the speed of the soles."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.curves import runs, smooth, velocity, without_short
from ...skeleton.body import GRAVITY
from ...skeleton.edits import size_of
from ...skeleton.motion import Motion

STILL = 0.22
"""m/s, under which a point of an adult's sole is planted."""
STILL_SHARE = 0.3
"""The same as a share of the pelvis's speed, where that is more: fast recordings slide more."""
JITTER = 0.012
"""s. The sigma of the Gaussian filter on the soles' positions."""
SHORTEST_CONTACT = 0.06
"""s. A shorter contact is dropped."""
SHORTEST_LIFT = 0.09
"""s. A shorter gap between two contacts is closed."""
LONGEST_APEX = 0.25
"""Seconds. At the top of a jump the feet are slow too, for less than this."""
HEIGHT_SMOOTHING, SPEED_SMOOTHING = 0.03, 0.2
"""s. The sigmas of the filters on the pelvis's height, and on its speed."""
FALLING = 0.4
"""The share of gravity from which the pelvis's downward acceleration counts as a free fall."""


def sole_speeds(motion: Motion) -> Floats:
    """(frames, 2), the m/s of each sole's slowest point: the lesser of its two one-sided differences."""
    points = smooth(motion.soles(), JITTER * motion.fps)
    if len(points) < 2:
        return np.zeros((len(points), 2))
    steps = rot.norm(np.diff(points, axis=0)).min(-1) * motion.fps
    steps = np.concatenate([steps[:1], steps, steps[-1:]])
    return np.minimum(steps[:-1], steps[1:])


def is_falling(motion: Motion) -> Bools:
    """(frames,), whether the pelvis accelerates downwards nearly as it would in the air."""
    height = smooth(motion.root[:, 2], HEIGHT_SMOOTHING * motion.fps)
    return velocity(velocity(height, motion.fps), motion.fps) < -FALLING * GRAVITY


def find_contacts(motion: Motion, still: float | None = None) -> Bools:
    """(frames, 2), whether each foot is planted: some point of its sole is slower than `still` m/s.

    Height plays no part, so this holds on stairs and before the floor is known.
    """
    if still is None:
        pace = smooth(rot.norm(velocity(motion.root[:, :2], motion.fps)), SPEED_SMOOTHING * motion.fps)
        slow = sole_speeds(motion) < np.maximum(STILL * np.sqrt(size_of(motion)), STILL_SHARE * pace)[:, None]
    else:
        slow = sole_speeds(motion) < still
    falling = is_falling(motion)
    for foot in slow.T:
        for start, end in runs(foot):
            foot[start:end] = end - start > LONGEST_APEX * motion.fps or not falling[start:end].all()
    return without_flicker(slow, SHORTEST_LIFT, motion.fps)


def without_flicker(contacts: Bools, shortest_lift: float, fps: float) -> Bools:
    """Contacts (frames, 2) without lifts of under so many seconds, or touches too short to bear weight."""
    joined = (~without_short(~foot, shortest_lift * fps) for foot in contacts.T)
    return np.stack([without_short(foot, SHORTEST_CONTACT * fps) for foot in joined], 1)
