"""Seamless loops of walking, standing, talking and sitting, for the people who are shown as instances."""

import numpy as np

from ..math.curves import frames_in
from ..model.crowd import Activity
from ..model.shot import Character, Shot
from ..skeleton.edits import cut
from ..skeleton.motion import Motion
from . import solos
from .seams import best_seam, closed_at

STRIDES, STRIDES_SOLVED = (1.75, 3.25), 5
"""The range of a walk's length, which holds two strides and three; and how many it is chosen from."""
IDLE_SECONDS, IDLE_SOLVED = (5.0, 8.0), 14.0
"""The range of the length of a stand or a sit, and the seconds that it is chosen from."""
TALK_SECONDS = (7.5, 9.0)
"""The range of a talk's length. The character has one turn in it."""
LISTENING_FIRST = 2.8
"""Seconds solved before it speaks. The seam lies in them."""
HANDS_RISE = 0.7
"""Seconds before it speaks that the seam keeps clear of."""
FADE = 1.2
"""Seconds in which the end of a loop passes into its start. A walk takes a stride."""


def loop_of(who: Character, activity: Activity, shot: Shot, seat_height: float = 0.45) -> Motion:
    """A loop in place, facing +X on a floor at z = 0. The frame after its last is its first.

    A walk's feet are planted once it is carried along +X at `who.speed`. One who sits has the middle of the
    seat's front edge over the origin. Each starts at a phase of its own. Nothing is matched from packs, and
    the character's tasks, pins, looks and prop are left out.
    """
    fps, phase = shot.fps, who.random(shot.seed, "loop").random()
    fade, latest = frames_in(FADE, fps), None
    if activity == "walk":
        solo, stride = solos.walking(who, shot, STRIDES_SOLVED)
        lengths, fade = np.multiply(STRIDES, stride), round(stride)
    elif activity == "talk":
        solo = solos.talking(who, shot, LISTENING_FIRST, TALK_SECONDS[1])
        lengths = np.multiply(TALK_SECONDS, fps)
        latest = max(frames_in(LISTENING_FIRST - HANDS_RISE, fps) - fade, 0)
    elif activity == "sit":
        solo, lengths = solos.sitting(who, shot, IDLE_SOLVED, seat_height), np.multiply(IDLE_SECONDS, fps)
    else:
        solo, lengths = solos.standing(who, shot, IDLE_SOLVED), np.multiply(IDLE_SECONDS, fps)
    start, length = best_seam(solo.motion, range(*np.ceil(lengths).astype(int)), fade, latest)
    loop = closed_at(solo.motion, solo.swinging, start, length, fade)
    return cut(loop, np.roll(np.arange(length), -int(phase * length)))
