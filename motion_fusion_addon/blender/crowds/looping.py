"""Key a rig with a loop that repeats for ever."""

import math
from dataclasses import replace

import bpy
import numpy as np

from ...core.retargeting.applying.retarget import ROOT_SMOOTHING
from ...core.skeleton.edits import cut
from ...core.skeleton.motion import Motion
from ..rigs import Rig
from ..rigs.keying.actions import Channel, assign, fcurves_of, new_action
from ..rigs.keying.channels import channels_of
from ..rigs.keying.stack import drop_tracks

OVERLAP = 5 * ROOT_SMOOTHING
"""Seconds retargeted beyond each end of a loop, so that what is filtered is alike at both."""


def loop_action(rig: Rig, motion: Motion, first_frame: int) -> bpy.types.Action:
    """Make a rig play a loop, in world metres, on all frames. Its action and NLA tracks are taken off it."""
    frames, overlap = len(motion), math.ceil(OVERLAP * motion.fps)
    longer = cut(motion, np.arange(-overlap, frames + overlap + 1) % frames)
    channels = channels_of(rig, longer, first_frame - overlap, 0.0, None)
    cycle = (_between(channel, first_frame, first_frame + frames) for channel in channels)
    action = new_action(f"{rig.obj.name} loop", rig.obj, cycle)
    for curve in fcurves_of(action):
        if len(curve.keyframe_points) > 1:
            curve.modifiers.new("CYCLES")  # which also turns the handles at both ends to meet
    data = rig.obj.animation_data or rig.obj.animation_data_create()
    drop_tracks(data)
    assign(data, action)
    return action


def _between(channel: Channel, first: int, last: int) -> Channel:
    """The keys from one frame to another, with one on each. Any frame without a key lies in a hold."""
    if len(channel.frames) == 1:
        return replace(channel, frames=np.array([first], np.float32))
    inner = channel.frames[(channel.frames > first) & (channel.frames < last)]
    frames = np.concatenate([[first], inner, [last]])
    rows = np.searchsorted(channel.frames, frames, "right") - 1
    return replace(channel, frames=frames, values=channel.values[rows])
