"""Read a scene's still meshes into a `World`, and keep it until they change."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ...core import caches
from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats, Ints
from ...core.navigation.build.world import MOST_TRIANGLES, World
from ..scene.meshes import transformed, triangles_of, vertices_of
from ..scene.scenes import layer_of
from ..scene.units import metres_per_unit
from ..settings import marked
from .doors import doors_in, lineage

FURTHEST = 1e7
"""Metres from the origin; a triangle with a corner beyond it, or at no number, is left out."""

_worlds = caches.shared("set", size=1)


@dataclass(frozen=True, eq=False)
class _Mesh:
    """Vertices (n, 3), the three of each triangle (m, 3), and a checksum of both."""

    vertices: Floats
    triangles: Ints
    checksum: int


@dataclass(frozen=True, eq=False)
class _Placed:
    owner: bpy.types.Object
    mesh: _Mesh
    matrix: Floats
    no_floor: bool

    @property
    def key(self) -> tuple[object, ...]:
        """Changes with all that the world takes from it. A door may go by the name of a parent."""
        names = (obj.name for obj in lineage(self.owner))
        return *names, self.mesh.checksum, self.matrix.tobytes(), self.no_floor


def read_world(scene: bpy.types.Scene, leave_out: Collection[bpy.types.Object] = ()) -> World:
    """The set as it renders on the current frame, in metres, without `leave_out` and what is ignored.

    While the triangles stay the same, so does the `World`, with all the grid that it has built.
    """
    placed = list(_read(scene, {*leave_out, *marked(scene, "IGNORE")}, marked(scene, "NO_FLOOR")))
    if not placed:
        raise MotionFusionError("The scene has no set: add a mesh to walk on, or stop ignoring or hiding it")
    scale = metres_per_unit(scene)
    key = (scale, *(each.key for each in placed))
    if _worlds.get(key) is None:
        _worlds.clear()  # a set may be too large to hold twice
    return _worlds.recall(key, lambda: _assemble(scene, placed, scale))


def _read(
    scene: bpy.types.Scene, left_out: set[bpy.types.Object], no_floor: set[bpy.types.Object]
) -> Iterator[_Placed]:
    """An instance goes by the object that places it, and by its own for as long as that is in the scene."""
    meshes: dict[int, _Mesh] = {}
    total, sizes = 0, dict[str, int]()
    for obj, owner, matrix in rendered_meshes(scene):
        if owner in left_out or obj.original in left_out:
            continue
        mesh = obj.to_mesh() if obj.data.is_editmode else obj.data  # which looks empty in Edit Mode
        address, count = obj.data.as_pointer(), len(mesh.loops) - 2 * len(mesh.polygons)
        total, sizes[owner.name] = total + count, sizes.get(owner.name, 0) + count
        if total > MOST_TRIANGLES:
            raise MotionFusionError(
                f"The set has more than {MOST_TRIANGLES:,} triangles, the most of them so far in "
                f"'{max(sizes, key=sizes.__getitem__)}'; have details ignored, or use a simpler stand-in"
            )
        if count and address not in meshes:
            meshes[address] = _copy(mesh)
        obj.to_mesh_clear()
        if count:
            yield _Placed(owner, meshes[address], matrix, owner in no_floor or obj.original in no_floor)


def _is_hidden_part(owner: bpy.types.Object, source: bpy.types.Object) -> bool:
    """A collection's hidden members stay hidden in its instances; a hidden source of nodes does not."""
    return owner.instance_type == "COLLECTION" and source.hide_render


def rendered_meshes(scene: bpy.types.Scene) -> Iterator[tuple[bpy.types.Object, bpy.types.Object, Floats]]:
    """Each evaluated mesh, the object that places it, and its matrix. One hidden to see past it counts."""
    layer = layer_of(scene)
    with bpy.context.temp_override(scene=scene, view_layer=layer):
        depsgraph = bpy.context.evaluated_depsgraph_get()
    rendered = dict.fromkeys(_rendered_in(layer.layer_collection))
    unrendered = set(layer.objects) - rendered.keys()
    for instance in depsgraph.object_instances:
        obj = instance.object
        owner = instance.parent.original if instance.is_instance else obj.original
        is_shown = instance.show_self and owner not in unrendered and not _is_hidden_part(owner, obj.original)
        if obj.type == "MESH" and is_shown:
            yield obj, owner, np.array(instance.matrix_world, np.float64)
    for owner in rendered:
        if owner.type == "MESH" and not owner.hide_viewport and not owner.visible_get(view_layer=layer):
            obj = owner.evaluated_get(depsgraph)
            if obj.is_evaluated:
                yield obj, owner, np.array(obj.matrix_world, np.float64)


def _rendered_in(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
    if not layer.collection.hide_render:
        if not layer.exclude:
            yield from (obj for obj in layer.collection.objects if not obj.hide_render)
        for child in layer.children:
            yield from _rendered_in(child)


def _copy(mesh: bpy.types.Mesh) -> _Mesh:
    vertices, triangles = vertices_of(mesh), triangles_of(mesh)
    return _Mesh(vertices, triangles, zlib.crc32(triangles.data, zlib.crc32(vertices.data)))


def _assemble(scene: bpy.types.Scene, placed: list[_Placed], scale: float) -> World:
    """All the parts of a door go by one name."""
    doors = {part: door.roots[0].name for part, door in doors_in(scene).items()}
    called = [doors.get(each.owner, each.owner.name) for each in placed]
    names = {name: index for index, name in enumerate(dict.fromkeys(called))}
    counts = [len(each.mesh.triangles) for each in placed]
    triangles = np.empty((sum(counts), 3, 3))
    for each, end in zip(placed, np.cumsum(counts), strict=True):
        vertices = transformed(each.mesh.vertices, each.matrix) * scale
        triangles[end - len(each.mesh.triangles) : end] = vertices.take(each.mesh.triangles, axis=0)
    owners = np.repeat([names[name] for name in called], counts)
    no_floor = np.repeat([each.no_floor for each in placed], counts)
    if not np.abs([triangles.min(), triangles.max()]).max() < FURTHEST:
        sound = (np.abs(triangles) < FURTHEST).all(axis=(1, 2))
        triangles, owners, no_floor = triangles[sound], owners[sound], no_floor[sound]
    return World(triangles, tuple(names), owners, no_floor, doors.values())
