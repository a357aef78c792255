"""Put fused crowds in the scene: all of them, or on a failure none."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ...core.math import rotations as rot
from ...core.model.take import ExtraTake
from ..mannequin import set_finish
from ..rigs import rig_objects
from ..rigs.structure.following import all_leaders_of
from ..scene.texts import unnumbered
from ..settings import CrowdSettings
from .building import appearance_text
from .fusing import FusedCrowd
from .records import forget, remove_objects

VIA_EVERY = 4.0
"""Metres between the places that a promoted extra's walk passes."""


@contextmanager
def crowds_written(scene: bpy.types.Scene, crowds: Sequence[FusedCrowd]) -> Iterator[None]:
    """The block has the new extras in the scene, to key them. The old ones go once it has succeeded."""
    with ExitStack() as undo:
        homes, parts = [_home_of(scene, crowd.settings, undo) for crowd in crowds], _parts_of(crowds)
        for crowd, home in zip(crowds, homes, strict=True):
            new = [obj for extra in crowd.extras.values() if extra.is_new for obj in parts[extra.rig.obj]]
            for obj in (*new, *({crowd.instancer} - {None, crowd.settings.instancer})):
                home.objects.link(obj)
        yield
        undo.pop_all()
    stale = set[bpy.types.Object]()
    for crowd, home in zip(crowds, homes, strict=True):
        crowd.settings.collection = home
        stale.update(_recorded(crowd, parts))
    remove_objects(stale)
    for crowd in crowds:
        _name_anew(crowd)


def _home_of(scene: bpy.types.Scene, settings: CrowdSettings, undo: ExitStack) -> bpy.types.Collection:
    if settings.collection in scene.collection.children_recursive:
        return settings.collection
    home = bpy.data.collections.new(settings.name)
    undo.callback(bpy.data.collections.remove, home)
    scene.collection.children.link(home)
    return home


def _parts_of(crowds: Sequence[FusedCrowd]) -> dict[bpy.types.Object, list[bpy.types.Object]]:
    """The objects of each new extra, by its armature."""
    new = [extra.rig.obj for crowd in crowds for extra in crowd.extras.values() if extra.is_new]
    parts: dict[bpy.types.Object, list[bpy.types.Object]] = {armature: [] for armature in new}
    for obj in rig_objects(*new) if new else ():
        parts[next(each for each in all_leaders_of(obj) if each in parts)].append(obj)
    return parts


def _recorded(
    crowd: FusedCrowd, parts: dict[bpy.types.Object, list[bpy.types.Object]]
) -> list[bpy.types.Object]:
    """Bring a crowd's records up to date, and return the objects that it no longer has."""
    settings, kept = crowd.settings, {number for number, extra in crowd.extras.items() if not extra.is_new}
    stale = forget(settings, {record.number for record in settings.extras} - kept)
    for number in sorted(crowd.removed - {each.number for each in settings.removed}):
        settings.removed.add().number = number
    for number in sorted(crowd.extras.keys() - kept):
        record, extra = settings.extras.add(), crowd.extras[number]
        record.number, record.armature, record.drawn_as = number, extra.rig.obj, extra.drawn_as
        record.name = extra.rig.obj.name
        for obj in parts[extra.rig.obj]:
            record.parts.add().object = obj
    takes = {extra.number: extra for extra in crowd.take.extras}
    for record in settings.extras:
        model = crowd.extras[record.number].model
        appearance = appearance_text(model, settings.finish)
        if model.appearance and record.appearance not in ("", appearance):
            set_finish(record.armature, model.appearance, settings.finish)
        record.appearance, record.blocking = appearance, json.dumps(_blocking(takes[record.number]))
    if settings.instancer != crowd.instancer:
        stale += filter(None, [settings.instancer])
        settings.instancer = crowd.instancer
    settings.instanced_from = crowd.instanced_from
    return stale


def _name_anew(crowd: FusedCrowd) -> None:
    """The old extras had the names until now. One that the user has renamed keeps that name."""
    names = {extra.number: extra.name for extra in crowd.take.extras}
    for record in crowd.settings.extras:
        if record.name == record.armature.name != names[record.number]:
            for obj in (part.object for part in record.parts if part.object):
                obj.name = names[record.number] + _after_its_name(obj.name, record.name)
            record.name = record.armature.name
    if crowd.instancer:
        crowd.instancer.name = crowd.settings.name


def _after_its_name(name: str, armature: str) -> str:
    return unnumbered(name).removeprefix(unnumbered(armature))


def _blocking(extra: ExtraTake) -> dict[str, object]:
    """In metres and radians: what a character of the cast would be given to do the same."""
    places = extra.path[:, :3].round(3)
    along = np.cumsum(rot.norm(np.diff(places, axis=0, prepend=places[:1])))
    rows = np.searchsorted(along, np.arange(VIA_EVERY, along[-1] - VIA_EVERY / 2, VIA_EVERY))
    start = extra.track.position[0].round(3) if extra.track else places[0]
    blocking: dict[str, object] = {"start": start.tolist(), "heading": round(float(extra.path[0, 3]), 3)}
    if extra.seat:
        return blocking | {"seat": extra.seat}
    return blocking | ({"way": places[[*rows, -1]].tolist(), "speed": extra.speed} if along[-1] else {})
