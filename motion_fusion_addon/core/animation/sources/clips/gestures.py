"""Handshakes and waves, from one person's clip to two bodies of any height."""

from dataclasses import replace

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.clip import Clip
from ....model.modes import Mode
from ....model.segment import Gesture, TimedSegment
from ....skeleton.joints import SHOULDERS, WRISTS, Joint
from ...ik.gaze import FADE as LOOK_FADE
from ...ik.gaze import look_at
from ...ik.hands import Grasp
from ...layer import AnimationContext, Layer
from ...pose import TWIST_SHARES, Pose, upper_of

RAISE = 0.6
"""Seconds to raise the arm, and to lower it."""
RIGHT = 1
PALM_GAP = 0.002
"""Metres between each palm and the point where they meet."""
LARGEST_SHAKE = 0.035
"""Metres up or down."""
HAND_YAW, HAND_PITCH = np.radians(16), np.radians(-78)


def gesture_layer(timed: TimedSegment, context: AnimationContext) -> Layer:
    """The upper body of one who greets, and for a handshake its hand's target."""
    gesture, who, fps = timed.gesture, context.character, context.fps
    assert gesture is not None
    pose, clip = (
        context.below.pose.part(slice(None)),
        context.library.pick(gesture.mode, who.body, None, gesture.clips),
    )
    grasp = _gesture_with(gesture, pose, clip, context.track.facing, context.eyes[gesture.partner], fps)
    margin = round(LOOK_FADE * fps)
    layer = replace(context.below, pose=pose).part(slice(gesture.start - margin, gesture.end + margin))
    return replace(layer, grasps=(grasp,) if grasp else ())


def _gesture_with(
    gesture: Gesture, pose: Pose, clip: Clip, facing: Floats, partner_eyes: Floats, fps: float
) -> Grasp | None:
    """Lay a gesture over the pose, looking at the partner. A handshake returns its hand's target."""
    frames = slice(gesture.start, min(gesture.end, len(facing)))
    time = np.arange(frames.stop - frames.start) / fps
    fade = min(RAISE, time[-1] / 2.5)
    weight = curves.window(time, fade, time[-1] - fade, fade)
    side, at = _action(clip, time)
    if gesture.mode is Mode.WAVE:
        look_at(pose, partner_eyes, facing, gesture.start / fps + 0.3, gesture.end / fps - 0.2, fps)
        _raise_arm(pose, clip, side, at, weight, frames)
        pose.grip[frames, side] = -weight
        return None

    pose.turn(np.outer(np.radians(12) * weight, rot.Z), TWIST_SHARES, frames)
    left = rot.cross(rot.Z, rot.ahead(facing[frames]))
    pose.turn(np.radians(7) * weight[:, None] * left, TWIST_SHARES, frames)
    look_at(pose, partner_eyes, facing, gesture.start / fps + 0.2, gesture.end / fps - 0.1, fps)
    if side == RIGHT:
        _raise_arm(pose, clip, RIGHT, at, weight, frames)
    height = curves.sample(clip.motion.positions()[:, WRISTS[side], 2], at)
    joined = curves.window(time, fade + 0.2, time[-1] - fade - 0.2, 0.2)
    shake = LARGEST_SHAKE * np.tanh((height - curves.smooth(height, 0.25 * fps)) / LARGEST_SHAKE) * joined
    heading = rot.about(rot.Z, facing[(frames.start + frames.stop) // 2] + HAND_YAW)
    rotation = rot.multiply(heading, rot.about(rot.Y, HAND_PITCH))
    apart = PALM_GAP + 0.05 * curves.ramp(weight, 1.0, 0.8)
    palm = gesture.at + np.outer(shake, rot.Z) - np.outer(apart, rot.rotate(rotation, rot.Y))
    grip = curves.mix(-0.7, 1.0, curves.window(time, fade + 0.12, time[-1] - fade - 0.12, 0.2))
    return Grasp(RIGHT, frames, palm, weight, rotation, grip)


def _action(clip: Clip, time: Floats) -> tuple[int, Floats]:
    """The hand that a clip gestures with, and the clip's frames to play: those with that hand raised."""
    joints = clip.motion.positions()
    raised = rot.norm(joints[:, WRISTS] - joints[:, SHOULDERS] + clip.motion.body.arm_length * rot.Z)
    side = RIGHT if raised[:, RIGHT].max() > 0.8 * raised.max() else 1 - RIGHT
    first, last = curves.longest(raised[:, side] >= 0.7 * raised[:, side].max())
    half = max(last - 1 - first, 1) / 2
    played = (time - time[-1] / 2) * clip.motion.fps
    return side, first + half + np.abs((played - half) % (4 * half) - 2 * half) - half


def _raise_arm(pose: Pose, clip: Clip, side: int, at: Floats, weight: Floats, frames: slice) -> None:
    """Give one arm the clip's pose, relative to the chest, joint by joint."""
    chain = [int(Joint.UPPER_CHEST), *range(SHOULDERS[side] - 1, WRISTS[side] + 1)]

    def local(upper: Floats) -> Floats:
        return rot.multiply(rot.inverse(upper[:, chain[:-1]]), upper[:, chain[1:]])

    source = local(rot.unit(curves.sample(upper_of(clip), at)))
    turns = rot.slerp(local(pose.upper[frames]), source, weight[:, None])
    for index, joint in enumerate(chain[1:]):
        pose.upper[frames, joint] = rot.multiply(pose.upper[frames, chain[index]], turns[:, index])
