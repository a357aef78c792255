"""Made-up footage: a walk, videos as phones write them, and what a perfect tracker would see."""

import struct
from dataclasses import replace

import numpy as np
from footage_studio import Shoot, on_mannequin, place_cameras, pose_at

from motion_fusion_addon.core.capture.fitting.layout import ANATOMY, STANDARD
from motion_fusion_addon.core.capture.tracking.tracks import Tracks
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode

SMALL = Shoot(size=(640, 360), exposures=2, seed=5)


def walk(strides=2):
    """The starter walk, along +X."""
    cycle = starter_clip(Mode.WALK).cycle
    root, rotations = (
        np.concatenate([part] * strides) for part in (cycle.motion.root, cycle.motion.rotations)
    )
    root = root + np.outer(np.arange(len(root)) * cycle.stride / len(cycle.motion), rot.X)
    return on_mannequin(replace(cycle.motion, root=root, rotations=rotations))


def cameras_for(motion):
    return place_cameras(motion, Shoot())


def tracks_of(motion, camera, times, noise=1.0):
    """The `ANATOMY` at some times, with noise in pixels, on a clock that starts at the first."""
    poses, size = pose_at(motion, times), motion.body.height / STANDARD.height
    pixels = camera.project(ANATOMY.place(motion.body.offsets, size, poses.root, poses.rotations))
    pixels += np.random.default_rng(len(times)).normal(0, noise, pixels.shape)
    return Tracks(times - times[0], pixels, np.full(pixels.shape[:2], 1.5))


def errors_of(performer, motion):
    """(frames, 22), the metres by which each captured joint is off."""
    times = (performer.first_frame + np.arange(len(performer.joints))) / performer.motion.fps
    return rot.norm(performer.joints - pose_at(motion, times).positions())


def flag_quarter_turn(path):
    """Mark an MP4 to be shown turned clockwise, as a phone that was held upright does."""
    data = bytearray(path.read_bytes())
    struct.pack_into(">9i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    path.write_bytes(data)


def flag_colours(path, transfer):
    """Declare an MP4's colours as BT.2020 with a transfer function: 18 is HLG, as an iPhone writes it."""
    data, box = bytearray(path.read_bytes()), struct.pack(">I8s3HB", 19, b"colrnclx", 9, transfer, 9, 0)
    at = data.rindex(b"esds") - 4
    data[at:at] = box
    _grow(data, (b"stsd", b"mp4v"), len(box))
    path.write_bytes(data)


def retime(path, durations):
    """Give each frame of an MP4 its own duration, in seconds."""
    data = bytearray(path.read_bytes())
    (ticks,) = struct.unpack_from(">I", data, data.rindex(b"mdhd") + 16)
    table = np.array([0, len(durations), *(n for d in durations for n in (1, round(d * ticks)))], ">u4")
    start = data.rindex(b"stts") + 4
    grown = table.nbytes - (struct.unpack_from(">I", data, start - 8)[0] - 8)
    data[start : start + table.nbytes - grown] = table.tobytes()
    _grow(data, (b"stts",), grown)
    path.write_bytes(data)


def _grow(data, inner, grown):
    for box in (b"moov", b"trak", b"mdia", b"minf", b"stbl", *inner):
        at = data.rindex(box) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + grown)
