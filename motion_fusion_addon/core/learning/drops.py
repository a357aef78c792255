"""Why a balanced prop was dropped: what the carrier was doing just before."""

import numpy as np

from ..math import curves
from ..math import rotations as rot
from ..model.modes import LEAPS, Mode, mode_label
from ..model.track import Track

JUST_BEFORE = 0.8
"""Seconds before a drop in which its cause lies."""
AT_ONCE = 1.0
"""Seconds. A prop that falls so soon after it was given to the policy does not suit that."""
QUICK_TURN, FAST_WALK = np.radians(100), 1.6
"""rad/s and m/s."""
_ANOTHER_WAY = "give it a way without that, or have it grip the prop"


def drop_advice(track: Track, first: int, frame: int, fps: float) -> str:
    """For a prop that was balanced from frame `first`, and left the hands on `frame`."""
    before = slice(max(frame - round(JUST_BEFORE * fps), first), frame + 1)
    for mode in (*sorted(LEAPS), Mode.STEP_OVER, Mode.STOOP, Mode.STAIRS):
        if track.in_modes([mode])[before].any():
            return f"on the {mode_label(mode).lower()}: {_ANOTHER_WAY}"
    if (
        track.in_modes([Mode.RUN])[before].any()
        or rot.norm(curves.velocity(track.position, fps))[before].max() > FAST_WALK
    ):
        return "at speed: slow down"
    if (
        frame - first > AT_ONCE * fps
        and np.abs(curves.velocity(track.facing, fps))[before].max() > QUICK_TURN
    ):
        return "in a quick turn: ease the turn with a waypoint"
    return "at a plain walk or a stand: train a policy for its size and mass, or have it grip the prop"
