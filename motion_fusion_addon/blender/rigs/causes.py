"""What keeps a rig from playing its keys, and what to do about it."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from ...core.math.arrays import Floats
from .keying import stack
from .keying.actions import fcurves_of
from .rig import Rig
from .sampling import evaluated
from .structure.bones import active_constraints

TRANSFORMS = ("location", "rotation_", "scale", "delta_")
MOVED = 1e-4  # of a matrix's largest entry


def silencer(obj: bpy.types.Object) -> str | None:
    """The NLA setting under which a rig's fused action is not played at all."""
    data, playing = obj.animation_data, stack.player(obj)
    own = next((track for track in data.nla_tracks if playing in track.strips.values()), None)
    solo = next((track for track in data.nla_tracks if track.is_solo), None)
    if solo and solo != own and data.use_nla:
        return f"the NLA track '{solo.name}' is soloed, so switch off its star"
    if own and not data.use_nla:
        return "its NLA is switched off, so switch it on"
    if own and ((own.mute and not solo) or playing.mute):
        return f"they are muted in the NLA track '{own.name}', so unmute them"
    return None


def other_strips(obj: bpy.types.Object) -> Iterator[tuple[bpy.types.NlaTrack, bpy.types.NlaStrip]]:
    """The strips that play beside the fused action, from the bottom up."""
    data = obj.animation_data
    if data.use_nla and not any(track.is_solo for track in data.nla_tracks):
        for track in (track for track in data.nla_tracks if not track.mute):
            playing = stack.player(obj)
            yield from ((track, strip) for strip in track.strips if not strip.mute and strip != playing)


def may_be_disturbed(rig: Rig) -> bool:
    """Whether anything but its keys has a say in a rig's pose."""
    obj, playing = rig.obj, stack.player(rig.obj)
    is_faded = playing != obj.animation_data and playing and playing.use_animated_influence
    return bool(
        any(parent.animation_data or parent.constraints for parent in _parents(obj))
        or obj.constraints
        or obj.animation_data.drivers
        or is_faded
        or rig.proportions
        or next(other_strips(obj), None)
        or next(active_constraints(obj), None)
        or _tied_bone(rig)
    )


def causes_of(faults: Sequence[tuple[Rig, int]]) -> list[str]:
    """Why each rig plays wrong on a frame. It is looked at there, to see what has really moved."""
    if not faults:
        return []
    causes = {}
    with evaluated([rig.obj for rig, _ in faults]):
        parents = {rig.obj: _matrices(_parents(rig.obj)) for rig, _ in faults}
        for frame in sorted({frame for _, frame in faults}):
            bpy.context.scene.frame_set(frame)
            for rig in (rig for rig, at in faults if at == frame):
                causes[rig.obj] = _mover(rig, frame, parents[rig.obj]) or _poser(rig, frame)
    return [causes[rig.obj] for rig, _ in faults]


def _mover(rig: Rig, frame: int, parents: list[Floats]) -> str | None:
    """What has taken the object from where it was read, if anything has."""
    obj = rig.obj
    if not _differ(np.array(obj.matrix_world), rig.matrix):
        return None
    moved = [
        p for p, was in zip(_parents(obj), parents, strict=True) if _differ(np.array(p.matrix_world), was)
    ]
    if moved:
        return f"its parent '{moved[-1].name}' moves, so clear the parent"
    for track, strip, paths in _heard(obj, frame):
        if any(path.startswith(TRANSFORMS) for path in paths):
            return f"the strip '{strip.name}' in the NLA track '{track.name}' moves the object, so mute it"
    if any(curve.data_path.startswith(TRANSFORMS) for curve in obj.animation_data.drivers):
        return "a driver moves the object, so remove it"
    if any(constraint.enabled and constraint.influence for constraint in obj.constraints):
        return "switch off the armature's constraints"
    return f"its parent '{obj.parent.name}' moves, so clear the parent" if obj.parent else None


def _poser(rig: Rig, frame: int) -> str:
    """What has a say in the pose of the bones."""
    obj, playing = rig.obj, stack.player(rig.obj)
    ours = {curve.data_path for curve in fcurves_of(playing.action)}
    for track, strip, paths in _heard(obj, frame):
        if paths & ours:
            return f"the strip '{strip.name}' poses its bones too, so mute the NLA track '{track.name}'"
    if playing != obj.animation_data and playing.influence < 1 and playing.use_animated_influence:
        return f"give the strip '{playing.name}' its full influence"
    if bone := _tied_bone(rig):
        return f"the bone '{bone}' is connected to a parent that it has to leave, so disconnect it"
    if obj.animation_data.drivers or next(active_constraints(obj), None):
        return "switch off the constraints or drivers of those bones"
    return "apply its bones' scale with Pose > Apply" if rig.proportions else "check its Bone Mapping"


def _heard(
    obj: bpy.types.Object, frame: int
) -> Iterator[tuple[bpy.types.NlaTrack, bpy.types.NlaStrip, set[str]]]:
    """The other strips that play on a frame, from the top, with what they key and our keys do not cover."""
    playing, tracks = stack.player(obj), list(obj.animation_data.nla_tracks)
    level = next((at for at, track in enumerate(tracks) if playing in track.strips.values()), len(tracks))
    ours = {curve.data_path for curve in fcurves_of(playing.action)}
    for track, strip in reversed(list(other_strips(obj))):
        if _plays(track, strip, frame):
            yield track, strip, _paths(strip) if tracks.index(track) > level else _paths(strip) - ours


def _tied_bone(rig: Rig) -> str:
    """A bone that can take no location keys, though it hangs from another than the body has it hang from."""
    body, mechanism = rig.humanoid.armature, rig.controls.mechanism
    index = body.indices_in(rig.armature)
    is_rehung = (body.parents >= 0) & ~body.is_stand_in & (rig.armature.parents[index] != index[body.parents])
    tied = [bone for bone in index[is_rehung & mechanism.connected[index]] if bone in rig.controls.keyed]
    return next((rig.armature.names[bone] for bone in tied if mechanism.spaces[bone] in index), "")


def _plays(track: bpy.types.NlaTrack, strip: bpy.types.NlaStrip, frame: int) -> bool:
    if strip.use_animated_influence and not strip.influence:
        return False
    if frame < strip.frame_start:
        return strip.extrapolation == "HOLD" and strip == track.strips[0]
    is_last = not any(strip.frame_start < other.frame_start <= frame for other in track.strips)
    return frame <= strip.frame_end or (strip.extrapolation != "NOTHING" and is_last)


def _paths(strip: bpy.types.NlaStrip) -> set[str]:
    """The properties that a strip animates, or those inside it if it is a meta strip."""
    curves = fcurves_of(strip.action) if strip.action else []
    return {curve.data_path for curve in curves if not curve.mute}.union(*map(_paths, strip.strips))


def _parents(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj.parent, *_parents(obj.parent)] if obj.parent else []


def _matrices(objects: list[bpy.types.Object]) -> list[Floats]:
    return [np.array(obj.matrix_world) for obj in objects]


def _differ(matrix: Floats, other: Floats) -> bool:
    return bool(np.abs(matrix - other).max() > MOVED * np.abs(other[:3]).max())
