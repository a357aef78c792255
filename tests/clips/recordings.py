"""Recordings with known answers, made from the starter clips, and written as BVH and Acclaim files."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import NAMES, PARENTS, Joint, to_local
from motion_fusion_addon.core.skeleton.motion import Motion

WALK = starter_clip(Mode.WALK).cycle
ENDS = {"head": (0, 0, 0.18), "wrist": (0, 0, -0.12), "ball": (0.07, 0, 0)}


def gait(mode=Mode.WALK, strides=3.0, fps=30.0, *, travels=True):
    """A starter cycle played for some strides along +X."""
    cycle = starter_clip(mode).cycle
    phase = np.arange(round(strides * cycle.period * fps) + 1) / fps / cycle.period
    root, turns = (
        curves.sample(table, phase * len(table), loop=True)
        for table in (cycle.motion.root, cycle.motion.rotations)
    )
    return Motion(
        cycle.motion.body, fps, root + travels * np.outer(phase * cycle.stride, rot.X), rot.unit(turns)
    )


def stand(frames=60):
    """The start of the starter idle."""
    idle = starter_clip(Mode.IDLE).motion
    return replace(idle, root=idle.root[:frames], rotations=idle.rotations[:frames])


def _angles(turns, order):
    return Rotation.from_quat(turns, scalar_first=True).as_euler(order, degrees=True)


def _words(values):
    return " ".join(f"{value:.6f}" for value in values)


def _end(joint):
    return np.array(ENDS[NAMES[joint].split("_")[-1]])


def bvh_text(motion, order="ZXY", per_metre=100.0):
    """A BVH file of a motion, in the motion's own axes."""
    local, columns = to_local(motion.rotations), [motion.root * per_metre]

    def block(joint):
        columns.append(_angles(local[:, joint], order))
        channels = [f"{axis}position" for axis in "XYZ" if not joint] + [f"{axis}rotation" for axis in order]
        lines = [
            f"OFFSET {_words(motion.body.offsets[joint] * per_metre * bool(joint))}",
            f"CHANNELS {len(channels)} {' '.join(channels)}",
        ]
        below = [line for child in np.flatnonzero(joint == PARENTS) for line in block(child)]
        lines += below or ["End Site", "{", f"\tOFFSET {_words(_end(joint) * per_metre)}", "}"]
        return [f"{'JOINT' if joint else 'ROOT'} {NAMES[joint]}", "{", *(f"\t{line}" for line in lines), "}"]

    head = ["HIERARCHY", *block(0), "MOTION", f"Frames: {len(motion)}", f"Frame Time: {1 / motion.fps:.7f}"]
    return "\n".join([*head, *map(_words, np.hstack(columns)), ""])


def acclaim_texts(motion, seed=0):
    """An ASF and an AMC file, in inches, with a random frame of axes for each bone."""
    offsets, local = motion.body.offsets / 0.0254, to_local(motion.rotations)
    frames = Rotation.random(len(Joint), np.random.default_rng(seed)).as_quat(scalar_first=True)
    bones, tree = [], []
    rows = {"root": np.hstack([motion.root / 0.0254, _angles(local[:, 0], "xyz")])}

    def add(name, parent, vector, joint=None):
        axis = np.zeros(3) if joint is None else _angles(frames[joint], "xyz")
        bones.append(f"begin\nname {name}\ndirection {_words(rot.unit(vector))}")
        bones.append(f"length {rot.norm(vector):.6f}\naxis {_words(axis)} XYZ")
        if joint is not None:
            bones.append("dof rx ry rz\nlimits (-180 180)\n(-180 180)\n(-180 180)")
            turns = rot.multiply(rot.inverse(frames[joint]), rot.multiply(local[:, joint], frames[joint]))
            rows[name] = _angles(turns, "xyz")
        bones.append("end")
        tree.append(f"{parent} {name}")

    # A bone starts at its parent's end, so a fork has no length, and a rigid bone leads to each branch.
    for joint in range(1, len(Joint)):
        parent, children = PARENTS[joint], np.flatnonzero(joint == PARENTS)
        above = NAMES[parent] if parent else "root"
        if (parent == PARENTS).sum() > 1:
            add(f"link{joint}", above, offsets[joint])
            above = f"link{joint}"
        vector = offsets[children[0]] * (len(children) == 1) if len(children) else _end(joint) / 0.0254
        add(NAMES[joint], above, vector, joint)
    root = ":root\norder TX TY TZ RX RY RZ\naxis XYZ\nposition 0 0 0\norientation 0 0 0"
    asf = [":units\nangle deg", root, ":bonedata", *bones, ":hierarchy\nbegin", *tree, "end", ""]
    amc = ["# a comment", ":FULLY-SPECIFIED", ":DEGREES"]
    for frame in range(len(motion)):
        amc += [str(frame + 1), *(f"{name} {_words(values[frame])}" for name, values in rows.items())]
    return "\n".join(asf), "\n".join([*amc, ""])


def write_bvh(path, motion):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(bvh_text(motion))
    return path
