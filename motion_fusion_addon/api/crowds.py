"""Adding and removing crowds. A Fuse makes their people."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import bpy

from ..blender import markers
from ..blender.crowds import records
from ..blender.markers import Place
from ..blender.scene.changes import new_data_removed_on_failure, object_mode
from ..blender.scene.scenes import in_context
from ..blender.settings import FORMAT, CrowdSettings, in_scene, settings_of
from ..blender.settings.crowd import MAX_NAME_BYTES
from ..blender.settings.declared import store_values
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, readable
from ..core.io.shotfile.patterns import matching
from ..core.io.shotfile.schema import CrowdEntry, default_id
from ..core.io.shotfile.values import KeyPath, read_values
from ..core.model.crowd import CrowdOptions
from ..core.model.limits import check_crowds
from ..core.model.settings import declared
from ..core.wording import listed
from .cast import check_place
from .tasks import checked_item

ObjectOrName: TypeAlias = bpy.types.Object | str
"""An object, or its name."""


def add_crowd(
    name: str = "People",
    *,
    area: ObjectOrName | None = None,
    seats: Iterable[ObjectOrName] | ObjectOrName = (),
    entrances: Iterable[Place | str] = (),
    rigs: Iterable[AnyPath | bpy.types.Object] = (),
    scene: bpy.types.Scene | None = None,
    **options: Any,
) -> CrowdSettings:
    """Add a crowd, and return its settings. The next Fuse makes its people.

    Args:
        area: The object whose floor they use. By default, all that can be reached.
        seats: Objects, names or patterns such as "Bench*".
        entrances: Points or objects that those who walk head for. By default they are found.
        rigs: Files, or armatures of the scene, that the people are copies of. By default, varied mannequins.
        options: The other keys of a shot file's crowd, such as `count`, `seed` and `detail`.
    """
    scene = scene or bpy.context.scene
    settings, where = settings_of(scene), KeyPath(Path(), (f"crowd {name!r:.70}",))
    if unknown := options.keys() - declared(CrowdOptions).keys():
        raise TypeError(f"add_crowd() got an unexpected keyword argument {min(unknown)!r}")
    options = read_values(CrowdEntry, {"name": name, **options}, where)
    if len(name.encode()) > MAX_NAME_BYTES:
        raise where.error(f"a crowd's name holds up to {MAX_NAME_BYTES} bytes: shorten it.")
    if name in settings.crowds:
        raise MotionFusionError(f"There is a crowd named '{name}' already: give another name.")
    if (count := options.get("count", CrowdOptions.count)) < 1:
        raise where.error(f"'count' must be 1 or more, not {count}.")
    check_crowds(count + sum(each.count for each in settings.crowds))
    area, seats = area and checked_item(scene, area), _seats(scene, _several(seats))
    places = [checked_item(scene, each) if isinstance(each, str) else each for each in _several(entrances)]
    for place in places:
        check_place(place)
    with new_data_removed_on_failure():
        sources, characters = _sources(scene, name, _several(rigs))
    crowd = settings.crowds.add()
    crowd.name, crowd.uid, crowd.area, crowd.sources = name, default_id(name), area, sources
    store_values(crowd, CrowdOptions, options)
    for seat in seats:
        crowd.seats.add().object = seat
    for place in places:
        add_entrance(crowd, place)
    for armature, file in characters:
        choice = crowd.rigs.add()
        choice.object, choice.file = armature, file
    settings.format, settings.active_crowd = FORMAT, len(settings.crowds) - 1
    return crowd


def add_entrance(crowd: CrowdSettings, place: Place) -> bpy.types.Object:
    """Mark a place that those who walk head for, and return its marker."""
    marker = markers.marker_at(crowd.id_data, place, "entrance", f"{crowd.name} entrance")
    crowd.entrances.add().object, crowd.active_entrance = marker, len(crowd.entrances) - 1
    return marker


def remove_crowd(crowd: CrowdSettings | str, *, scene: bpy.types.Scene | None = None) -> None:
    """Remove a crowd with its people and its markers. Those who were promoted stay."""
    crowd = _find_crowd(crowd, scene)
    scene, entrances = crowd.id_data, [each.object for each in crowd.entrances]
    settings = settings_of(scene)
    records.remove_all(crowd)
    settings.crowds.remove(list(settings.crowds).index(crowd))
    settings.active_crowd = max(0, min(settings.active_crowd, len(settings.crowds) - 1))
    markers.discard(scene, entrances)


def _find_crowd(crowd: CrowdSettings | str, scene: bpy.types.Scene | None) -> CrowdSettings:
    if isinstance(crowd, CrowdSettings):
        return crowd
    crowds = settings_of(scene or bpy.context.scene).crowds
    if crowd not in crowds:
        raise MotionFusionError(
            f"There is no crowd named '{crowd}'. There are: {listed(crowds.keys(), 10) or 'none'}."
        )
    return crowds[crowd]


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike | bpy.types.Object) else list(given)


def _seats(scene: bpy.types.Scene, given: list[ObjectOrName]) -> list[bpy.types.Object]:
    """A part of a seat that is listed itself is left out."""
    names = matching([each for each in given if isinstance(each, str)], scene.objects.keys())
    seats = dict.fromkeys(
        checked_item(scene, each) for each in (*names, *(e for e in given if not isinstance(e, str)))
    )
    return [seat for seat in seats if seat.parent not in seats]


def _sources(
    scene: bpy.types.Scene, name: str, given: list[AnyPath | bpy.types.Object]
) -> tuple[bpy.types.Collection | None, list[tuple[bpy.types.Object, str]]]:
    """A collection outside the scene for the rigs from files; and each armature with its file, if any."""
    from ..blender.rigs import import_rig, read_rig, rig_objects

    found, imported = list[tuple[bpy.types.Object, str]](), []
    with object_mode(), in_context(scene):
        for each in given:
            if not isinstance(each, bpy.types.Object):
                path = readable(each, "rig")
                imported.append(import_rig(path, f"{name} rig {len(found) + 1}"))
                found.append((imported[-1], str(path)))
            elif in_scene(scene, each):
                found.append((read_rig(each).obj, ""))
            else:
                raise MotionFusionError(
                    f"'{each.name}' is no armature of this scene: pick a character's rig."
                )
    sources = bpy.data.collections.new(f"{name} rigs") if imported else None
    for obj in rig_objects(*imported) if sources else ():
        homes = obj.users_collection
        sources.objects.link(obj)  # type: ignore[union-attr]
        for home in homes:
            home.objects.unlink(obj)
    return sources, found
