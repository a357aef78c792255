"""A rig's channels for a motion: with a key on every frame, or fitted within a tolerance."""

from collections.abc import Iterator, Set
from typing import NamedTuple

import numpy as np

from ....core.math import rotations as rot
from ....core.math.arrays import Floats, Ints
from ....core.retargeting.applying.allowances import allowances
from ....core.retargeting.applying.channels import CONSTANT, rotation_channels
from ....core.retargeting.applying.handover import ActedPose, eased_frames, retarget_after
from ....core.retargeting.applying.reduction import reduced
from ....core.retargeting.applying.retarget import retarget
from ....core.skeleton.motion import Motion
from ..rig import Rig
from .actions import Channel


class _Sampled(NamedTuple):
    """One property of a bone on some of a motion's frames: (rows,) and (rows, components)."""

    bone: int
    prop: str
    rows: Ints
    values: Floats


def channels_of(
    rig: Rig,
    motion: Motion,
    first_frame: int,
    tolerance: float,
    acted: ActedPose | None,
    skipped: Set[int] = frozenset(),
) -> list[Channel]:
    """The arguments are those of `prepare_keys`, with the pose that the motion eases out of.

    `skipped` bones get none, unless there is such a pose.
    """
    names, frames = rig.armature.names, np.arange(len(motion), dtype=np.float32) + first_frame
    is_fitted = tolerance > 0 and len(motion) > 2
    sampled = list(_sampled(rig, motion, acted, skipped, skips_holds=not is_fitted))
    moving = [each for each in sampled if is_fitted and len(each.values) > 1]
    fitted = {}
    if moving:
        kinds = [(each.bone, each.prop == "location") for each in moving]
        allowed = allowances(rig.humanoid, rig.controls, motion, rig.scale, tolerance, kinds)
        if acted:
            allowed[:, : eased_frames(motion.fps)] = 0  # The user's root may be any way off.
        found = reduced([(each.prop, each.values) for each in moving], allowed)
        fitted = {(each.bone, each.prop): curves for each, curves in zip(moving, found, strict=True)}
    channels = []
    for bone, prop, rows, values in sampled:
        if curves := fitted.get((bone, prop)):
            for index, curve in enumerate(curves):
                column = curve.values[:, None].astype(np.float32)
                channels.append(Channel(names[bone], prop, frames[curve.frames], column, curve.slopes, index))
        else:
            channels.append(Channel(names[bone], prop, frames[rows], values.astype(np.float32)))
    return channels


def _sampled(
    rig: Rig, motion: Motion, acted: ActedPose | None, skipped: Set[int], *, skips_holds: bool
) -> Iterator[_Sampled]:
    """With `skips_holds`, fingers and eyes are left out on the frames on which they hold still."""
    controls, rows = rig.controls, np.arange(len(motion))
    details = {*controls.fingers.values(), *controls.eyes.keys() - controls.keyed.keys()}
    unit = rig.scale * float(rot.norm(rig.shape).max())  # metres for a location of 1
    target = (rig.humanoid, controls, motion, rig.placement, rig.scale)
    poses = retarget_after(acted, *target) if acted else retarget(*target, skipped=skipped)
    for bone, pose in sorted(poses.items()):
        mode = rig.obj.pose.bones[rig.armature.names[bone]].rotation_mode
        if bone in details and skips_holds and len(pose.location) == len(pose.scale) == 1:
            kept = _outside_holds(pose.rotation)
            turning, turns = rotation_channels(pose.rotation[kept], mode)
            yield _Sampled(bone, turning, kept, _steadied(turns, CONSTANT))
            continue
        turning, turns = rotation_channels(pose.rotation, mode)
        for prop, values in {"location": pose.location, turning: turns, "scale": pose.scale}.items():
            if bone not in details or prop == turning or len(values) > 1:
                values = _steadied(values, CONSTANT / unit if prop == "location" else CONSTANT)
                yield _Sampled(bone, prop, rows[: len(values)], values)


def _steadied(values: Floats, least: float) -> Floats:
    """With each component that varies by less than `least` held at its first value. One row, if all do."""
    if len(values) == 1:
        return values
    components = values.T.copy()  # NumPy reduces far quicker along a contiguous axis.
    steady = components.max(1) - components.min(1) < least
    components[steady] = components[steady, :1]
    return values[:1] if steady.all() else components.T


def _outside_holds(values: Floats) -> Ints:
    """The rows that differ from a neighbour, and both ends. Blender's curve is flat between equal keys."""
    changes = np.concatenate([[True], rot.norm(values[1:] - values[:-1]) > 1e-12, [True]])
    return np.flatnonzero(changes[1:] | changes[:-1])
