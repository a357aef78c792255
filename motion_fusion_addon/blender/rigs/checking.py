"""See that rigs with moving parts of their own really follow their keys."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy
import numpy as np

from ...core.execution.placing import LIMBS
from ...core.motion import rotations as rot
from ...core.motion.clip import Motion
from ...core.motion.skeleton import joint_label
from ...core.report import Problem
from ..changes import change
from . import stack
from .bones import active_constraints
from .rig import Rig
from .sampling import joint_columns, sample_poses

CHECKED_FRAMES = 5
ALLOWED_MISS = 0.03  # of the body's height
_JOINTS = LIMBS[:, [0, 2]].ravel()


def check_playback(cast: Sequence[tuple[Rig, Motion, int]]) -> list[Problem]:
    """A problem for each rig that plays its motion, keyed from a given frame, visibly wrong."""
    flaws = {rig.obj: _flaw(rig) for rig, *_ in cast}
    problems = [Problem(f"{obj.name} {flaw}.", obj.name) for obj, flaw in flaws.items() if flaw]
    return problems + _disturbed([entry for entry in cast if not flaws[entry[0].obj]])


def _flaw(rig: Rig) -> str | None:
    """Why no keys could play right on a rig, and what to do about it."""
    if rig.is_stretched:
        return (
            "is scaled unevenly, so its limbs change length as they turn and its feet slide: "
            "select it with its meshes, and use Object > Apply > Scale"
        )
    if rig.obj.data.pose_position == "REST":
        return "shows its rest pose and not its keys: choose Pose Position in the armature's properties"
    return None


def _disturbed(cast: Sequence[tuple[Rig, Motion, int]]) -> list[Problem]:
    suspects = [(*entry, cause) for entry in cast if (cause := _interference(entry[0].obj))]
    if not suspects:
        return []
    first, last = min(s[2] for s in suspects), max(s[2] + len(s[1]) - 1 for s in suspects)
    frames = np.linspace(first, last, CHECKED_FRAMES).round().astype(int)
    with ExitStack() as undo:
        for rig, *_ in suspects:
            if stack.has_polish_layer(rig.obj):
                change(rig.obj.animation_data, undo, action_influence=0.0)
        sampled = sample_poses([rig.obj for rig, *_ in suspects], frames.tolist())
    problems = []
    for (rig, motion, start, cause), poses in zip(suspects, sampled, strict=True):
        rows = np.clip(frames - start, 0, len(motion) - 1)
        misses = rot.norm(poses[..., :3, 3][:, joint_columns(rig)] - motion.positions()[rows])[:, _JOINTS]
        row, joint = np.unravel_index(misses.argmax(), misses.shape)
        if misses.max() > ALLOWED_MISS * rig.body.height:
            part = joint_label(_JOINTS[joint])
            message = f"{rig.obj.name}'s {part} plays {misses.max():.2f} m from where it was solved: {cause}."
            problems.append(Problem(message, rig.obj.name, int(rows[row])))
    return problems


def _interference(obj: bpy.types.Object) -> str | None:
    """What else may move a rig, and what to do about it."""
    parent = obj.parent
    while parent:
        if parent.animation_data or parent.constraints:
            return f"its parent '{parent.name}' moves, so clear the parent"
        parent = parent.parent
    if obj.constraints:
        return "switch off the armature's constraints"
    tracks = [track for track in obj.animation_data.nla_tracks if track.name != stack.FUSED_TRACK]
    if any(track.is_solo or not track.mute for track in tracks):
        return "mute its other NLA tracks"
    if obj.animation_data.drivers or next(active_constraints(obj), None):
        return "switch off the constraints or drivers of those bones"
    return None
