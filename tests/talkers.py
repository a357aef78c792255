"""A cast that talks, made through the api, and measures of it that are taken from the baked mannequins."""

import wave

import bpy
import numpy as np
from mathutils import Vector

from motion_fusion_addon import api

NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")
HEIGHTS = (1.66, 1.84, 1.75, 1.58, 1.9, 1.7)
BONES = ("hips", "head", "upper_arm.L", "upper_arm.R", "hand.L", "hand.R")
EYES_ABOVE_HEAD = 0.045
"""In heights."""


def gather(starts, *own, before=None, **talk):
    """The first talks and the others join, each with its `own` keys, after what `before(name)` adds."""
    for count, (name, height, start) in enumerate(zip(NAMES, HEIGHTS, starts, strict=False)):
        api.add_character(name, start=(*start, 0), height=height)
        if before:
            before(name)
        keys = own[count] if count < len(own) else {}
        if count:
            api.add_task(name, "join", task="chat", **keys)
        else:
            api.add_task(name, "talk", label="chat", **talk, **keys)


def round_about(count, distance=1.8):
    angles = 0.4 + np.arange(count) * 2 * np.pi / count
    return (distance * np.column_stack([np.cos(angles), np.sin(angles)])).tolist()


def fused_talk():
    result = api.fuse()
    assert not result.problems
    (talk,) = result.report["talks"]
    return talk


class Watched:
    """Some characters on some frames. The arrays are (characters, frames, ...)."""

    def __init__(self, names, frames):
        self.names, self.frames, rows = list(names), np.array(frames), []
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            rows.append([_seen(bpy.data.objects[name]) for name in names])
        seen = np.swapaxes(rows, 0, 1)
        self.hips, self.shoulders, self.hands = seen[:, :, 0], seen[:, :, 2:4], seen[:, :, 4:6]
        self.facing, self.gaze = seen[:, :, 6], seen[:, :, 7]
        self.heights = np.array([HEIGHTS[NAMES.index(name)] for name in names])
        self.eyes = seen[:, :, 1] + np.outer(self.heights, (0, 0, EYES_ABOVE_HEAD))[:, None]

    def during(self, turn):
        return (self.frames >= turn["start"]) & (self.frames <= turn["end"])

    def watching(self, turn):
        """For each listener, the share of a turn for which its head is within 15 degrees of the speaker."""
        speaker = self.names.index(turn["speaker"])
        listeners = np.arange(len(self.names)) != speaker
        misses = degrees_between(self.gaze[listeners], self.eyes[speaker] - self.eyes[listeners])
        return (misses[:, self.during(turn)] < 15).mean(1)

    @property
    def raised(self):
        """(characters, frames, 2), whether each wrist is at least a quarter of the way up to its shoulder."""
        return (self.shoulders - self.hands)[..., 2] < 0.22 * self.heights[:, None, None]


def _seen(armature):
    bones, world = armature.pose.bones, armature.matrix_world
    left = armature.data.bones["upper_arm.L"].head_local - armature.data.bones["upper_arm.R"].head_local
    ahead = left.cross(Vector((0, 0, 1))).normalized()
    turns = (world @ bones[name].matrix @ bones[name].bone.matrix_local.inverted() for name in BONES[:2])
    return [*(world @ bones[name].head for name in BONES), *(turn.to_quaternion() @ ahead for turn in turns)]


def degrees_between(first, second):
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.degrees(np.arccos(((first * second).sum(-1) / lengths).clip(-1, 1)))


def speech(stretches, seconds, rate=8000):
    """Samples of syllables over faint noise."""
    times = np.arange(round(seconds * rate)) / rate
    loud = np.any([(times >= start) & (times < end) for start, end in stretches], axis=0)
    syllables = np.sin(2 * np.pi * 180 * times) * (0.65 + 0.35 * np.sin(2 * np.pi * 1.7 * times))
    return 0.6 * syllables * loud + np.random.default_rng(0).normal(0, 0.004, len(times))


def write_wave(path, samples, rate=8000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path
