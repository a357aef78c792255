"""Packs for the tests and the benchmarks: of real takes, and of a performer made from the starter motion."""

from dataclasses import replace
from functools import cache

import numpy as np
from staging import floor, fused, mannequin

from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.packs.building import build_pack, screened
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import Joint

TILT = np.radians(15)
"""How far the made performer holds the head to the left shoulder. The starter motion holds it level."""
FIELD = [floor(-30, 30, half_width=30)]


@cache
def takes_in(folder):
    """The analysis of each clip file in a folder, by name."""
    import bpy  # noqa: F401  (it makes mathutils importable)

    from motion_fusion_addon.blender.clips.sources import sources_in

    takes = {}
    for file in sorted(folder.glob("*.bvh")):
        with sources_in(file) as (source,):
            takes[file.stem] = analyse(source.read(), file.stem)
    return takes


def pack_of(takes, name="Takes"):
    return build_pack(name, list(filter(None, map(screened, takes))))


@cache
def pack_in(folder):
    return pack_of(takes_in(folder).values(), folder.name)


@cache
def made_motions():
    """A walk from a stand to a stand, one round a corner, and a wait, all with the head tilted."""
    ways = {
        "straight": {"goal": (7, 0, 0), "delay": 1.0},
        "corner": {"via": [(4, 0, 0)], "goal": (4, 4, 0), "delay": 1.0},
        "wait": {"goal": (2, 0, 0), "delay": 8.0},
    }
    motions = {}
    for name, way in ways.items():
        motion = fused(FIELD, mannequin(heading=0.0, **way)).performances["Ada"].motion
        rotations = motion.rotations.copy()
        rotations[:, Joint.HEAD] = rot.multiply(rotations[:, Joint.HEAD], rot.about(rot.X, -TILT))
        motions[name] = replace(motion, rotations=rotations)
    return motions


@cache
def made_pack():
    return pack_of([analyse(motion, name) for name, motion in made_motions().items()], "Made")


def head_tilt(motion):
    """(frames,), radians to the left."""
    return -np.arcsin(rot.rotate(motion.rotations[:, Joint.HEAD], rot.Y)[:, 2])
