"""How low a character must keep its head, and how much of the stoop clip that takes."""

import numpy as np

from ....caches import memoised
from ....clips.adapting import deepened
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....math.polylines import distances_along
from ....model.clip import Clip
from ....model.modes import Mode
from ....model.track import Track
from ....skeleton.body import Body
from ....skeleton.joints import Joint, joint_positions

GAP = 0.03
"""Metres between the head and what it ducks under."""
AMPLE_HEADROOM = 1.1
"""In heights: with this much everywhere, nothing needs looking ahead for."""
LEAN_REACH, LOOK_AHEAD_SAMPLES = 0.42, 5
"""How far a stooping head reaches past the body's outline, in hip heights, and the points tested."""
DUCK_ONSET, DUCK_HOLD = 0.24, 1.3
"""The sigma over which a body ducks and rises, in seconds, and the sigmas for which it stays down."""
OPEN_AIR_DEPTH = 0.7
"""The depth of a stoop that the node tree asks for where there is room to stand."""
DEPTHS = np.linspace(0, 1, 9)
"""The depths at which the body's height is tabulated, from upright to the whole stoop clip."""


def room_above(track: Track, body: Body) -> Floats:
    """(frames,), in metres: the least headroom from the pelvis to as far ahead as a stooping head reaches."""
    if track.headroom.min() > AMPLE_HEADROOM * body.height:
        return track.headroom
    along = distances_along(track.position)
    ahead = np.linspace(0, LEAN_REACH * body.hip_height, LOOK_AHEAD_SAMPLES + 1)[1:, None] + along
    frames = np.minimum(np.searchsorted(along, ahead), len(track) - 1)
    return np.minimum(track.headroom, track.headroom[frames].min(0))


def stoop_depth(track: Track, body: Body, clip: Clip, fps: float) -> tuple[Floats, Clip]:
    """The least weight (frames,) of the stoop clip that clears the ceiling, and the clip, deep enough."""
    room = room_above(track, body) - GAP
    needed = np.zeros(len(track))
    if room.min() < body.height:
        clip = deepened(clip, body, float(room.min()))
        needed = np.interp(-room, -_heights(clip, body), DEPTHS)
    for phase in track.phases:
        if phase.manner.mode is Mode.STOOP and room[phase.start : phase.end].min() > body.height + 2 * GAP:
            needed[phase.start : phase.end] = OPEN_AIR_DEPTH
    return curves.envelope(needed, DUCK_ONSET * fps, hold=DUCK_HOLD) if needed.any() else needed, clip


@memoised(64)
def _heights(clip: Clip, body: Body) -> Floats:
    """The body's height at each of `DEPTHS` of the way from standing to the clip's mean pose."""
    motion = clip.motion
    mean = rot.positive(motion.rotations).mean(0)
    poses = rot.unit(curves.mix(rot.IDENTITY, mean[None].repeat(len(DEPTHS), 0), DEPTHS))
    lowest = motion.root[:, 2].max() / motion.body.hip_height
    root = np.outer(body.hip_height * curves.mix(1.0, lowest, DEPTHS), rot.Z)
    joints = body.skin_joints[body.skin_joints <= Joint.HEAD]
    skin = rot.rotate(poses[:, joints], body.skin[body.skin_joints <= Joint.HEAD])
    tops = (joint_positions(body.offsets, root, poses)[:, joints] + skin)[..., 2].max(1)
    return np.minimum.accumulate(tops)
