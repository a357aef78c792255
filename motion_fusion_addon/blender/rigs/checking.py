"""See that rigs really follow their keys. Only those that something may disturb are played to find out."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from ...core.model.report import Problem
from ...core.retargeting.applying.validation import playback_fault, stray_skin, sunk_skin
from ...core.skeleton.motion import Motion
from ..scene.changes import change
from . import causes
from .keying import stack
from .rig import Rig
from .sampling import sample_poses

CHECKED_FRAMES = 8
MOST_STRIPS = 16  # in the middle of which a frame is checked as well


class KeyedMotion(NamedTuple):
    """A motion that a rig is to play from the scene frame `start`, in a shot that begins at `shot_start`."""

    rig: Rig
    motion: Motion
    start: int
    shot_start: int


def check_playback(cast: Sequence[KeyedMotion]) -> list[Problem]:
    """A problem for each rig that plays its motion visibly wrong."""
    problems, suspects = [], []
    for keyed in cast:
        rig, name = keyed.rig, keyed.rig.obj.name
        if flaw := _flaw(rig):
            problems.append(Problem(f"{name} {flaw}.", name))
            continue
        if side := sunk_skin(rig.humanoid):
            sinks = f"{side} foot sinks by about {rig.humanoid.sinking.max() * rig.scale:.2f} m in each step"
            advice = "check its ankle and ball under Bone Mapping, and weight the sole to their bones"
            problems.append(Problem(f"{name}'s {sinks}: {advice}.", name))
        if causes.may_be_disturbed(rig):
            suspects.append(keyed)
    return problems + (_disturbed(suspects) if suspects else [])


def check_proportions(rigs: Sequence[Rig]) -> list[Problem]:
    """A problem for each rig whose proportions could not be kept as they were made."""
    return [
        Problem(
            f"{rig.obj.name}'s bone '{rig.proportions.evened[0]}' is scaled unevenly, which would shear "
            "the bones below it, so it gets its lengthwise scale on all axes: Clear Keys, then set their "
            "Inherit Scale to None or apply the pose.",
            rig.obj.name,
        )
        for rig in rigs
        if rig.proportions and rig.proportions.evened
    ]


def _flaw(rig: Rig) -> str | None:
    """Why no keys could play right on a rig, and what to do about it."""
    if rig.is_stretched:
        return (
            "is scaled unevenly, so its limbs change length as they turn and its feet slide: "
            "select it with its meshes, and use Object > Apply > Scale"
        )
    if rig.obj.data.pose_position == "REST":
        return "shows its rest pose and not its keys: choose Pose Position in the armature's properties"
    if silenced := causes.silencer(rig.obj):
        return f"does not play its keys: {silenced}"
    if bone := stray_skin(rig.humanoid, rig.controls):
        return (
            f"tears, since the bone '{bone}' holds part of its skin and does not move with the body: "
            "remove that bone's weights, or parent it to the body"
        )
    return None


def _disturbed(cast: Sequence[KeyedMotion]) -> list[Problem]:
    first, last = min(each.start for each in cast), max(each.start + len(each.motion) - 1 for each in cast)
    strips = [strip for rig, *_ in cast for _, strip in causes.other_strips(rig.obj)]
    middles = sorted({(max(s.frame_start, first) + min(s.frame_end, last)) / 2 for s in strips})
    frames = np.r_[np.linspace(first, last, CHECKED_FRAMES), middles[:MOST_STRIPS]]
    frames = np.unique(frames.clip(first, last).round().astype(int))
    with ExitStack() as undo:
        for rig, *_ in cast:
            if stack.has_polish_layer(rig.obj):
                change(rig.obj.animation_data, undo, action_influence=0.0)
        sampled = sample_poses([rig.obj for rig, *_ in cast], frames.tolist())
        faults = []
        for (rig, motion, start, shot_start), poses in zip(cast, sampled, strict=True):
            rows, body = np.clip(frames - start, 0, len(motion) - 1), rig.humanoid.armature
            own = poses[:, body.indices_in(rig.armature)]
            if fault := playback_fault(rig.humanoid, rig.controls, motion, rows, own):
                faults.append((rig, fault, int(frames[rows == fault.row][-1]), start - shot_start))
        found = causes.causes_of([(rig, frame) for rig, _, frame, _ in faults])
    return [
        Problem(f"{rig.obj.name}{fault.what}: {cause}.", rig.obj.name, offset + fault.row)
        for (rig, fault, _, offset), cause in zip(faults, found, strict=True)
    ]
