"""Make a take last a given time: cut it short, or repeat it with each seam blended away."""

from dataclasses import replace

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from ..math.curves import ramp, velocity
from ..model.clip import Clip
from ..skeleton.edits import cut, facing, pose_change, size_of
from ..skeleton.joints import to_local, to_world

SEAM_SECONDS = 0.4
"""To either side of a seam: over this, each takes up half of the difference between the two poses."""
IN_PLACE = 0.35
"""Metres for an adult. A take that ends this near to its start repeats on the spot."""
SEARCHED = 0.35
"""The share of a take, at each end, in which a moving one's best loop is looked for."""
CANDIDATES = 60
"""The most frames tried at each end."""
SPEED_COST, LOSS_COST = 0.1, 0.05
"""Beside radians between two poses: per m/s between their joints, and for leaving out the whole take."""


def repeated(clip: Clip, frames: int) -> Clip:
    """A clip of at least so many frames. One that travels goes on from where each repeat ends."""
    motion = clip.motion
    if len(motion) >= frames or len(motion) < 3:
        return clip
    first, last = _loop(clip)
    period, seam = last - first, min(SEAM_SECONDS * motion.fps, (last - first) / 2)
    repeats, rows = np.divmod(np.arange(frames) - first, period)
    repeats, rows = repeats.clip(0), np.where(repeats < 0, np.arange(frames), rows + first)
    looped, local = cut(motion, rows), to_local(motion.rotations)

    step = (motion.root[last] - motion.root[first]) * (1, 1, 0)
    travels = rot.norm(step) > IN_PLACE * size_of(motion)
    turn = float(np.diff(facing(motion)[[first, last]])[0]) * travels
    headings = rot.about(rot.Z, turn * np.arange(repeats[-1] + 1))
    steps = rot.rotate(headings, step * travels)
    origins = motion.root[first] + np.cumsum(steps, axis=0) - steps

    onward = local[first].copy()
    onward[0] = rot.multiply(rot.about(rot.Z, turn), onward[0])
    gap = rot.to_rotvec(rot.multiply(rot.inverse(local[last]), onward))
    shift = motion.root[first] + step * travels - motion.root[last]
    before, after = ramp(last - rows, seam, 0) / 2, ramp(rows - first, seam, 0) / 2 * (repeats > 0)
    blended = rot.multiply(local[rows], rot.from_rotvec((before - after)[:, None, None] * gap))
    blended[:, 0] = rot.multiply(headings[repeats], blended[:, 0])
    root = looped.root - motion.root[first] + np.outer(before - after, shift)
    root = origins[repeats] + rot.rotate(headings[repeats], root)
    looped = replace(looped, root=root, rotations=rot.continuous(to_world(blended)))
    if motion.fingers and looped.fingers:
        bends = motion.fingers.bends
        looped = replace(looped, fingers=looped.fingers.bent_by(before - after, bends[first] - bends[last]))
    return replace(clip, motion=looped, contacts=clip.contacts[rows], cycle=None)


def _loop(clip: Clip) -> tuple[int, int]:
    """The frame that a repeat starts on, and the one that it replaces: the ends, if it stands at both."""
    motion = clip.motion
    if clip.contacts[[0, -1]].all():
        return 0, len(motion) - 1
    reach = max(int(SEARCHED * len(motion)), 1)
    firsts = np.arange(0, reach, -(-reach // CANDIDATES))
    lasts = len(motion) - 1 - firsts
    back = rot.about(rot.Z, -facing(motion))[:, None]
    speeds = rot.rotate(back, velocity(motion.positions(), motion.fps))
    poses = rot.multiply(back, motion.rotations)
    cost: Floats = pose_change(poses[firsts, None], poses[lasts])
    cost += SPEED_COST * rot.norm(speeds[firsts, None] - speeds[lasts]).mean(-1)
    cost += (clip.contacts[firsts, None] != clip.contacts[lasts]).sum(-1)
    cost += LOSS_COST * (firsts[:, None] + firsts) / len(motion)
    first, last = np.unravel_index(cost.argmin(), cost.shape)
    return int(firsts[first]), int(lasts[last])
