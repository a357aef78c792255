"""The demo's set: a walled garden with a low gate, a sill, and stairs up to a terrace. In metres."""

from collections.abc import Iterator
from contextlib import contextmanager

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.math.arrays import Point
from ..render.studio import add_sky, aim_sun, use_daylight_workbench
from ..scene.materials import plain_material

Box = tuple[float, float, float, float, float, float]
"""From and to, along X, then Y, then Z."""

SANDSTONE, PLASTER, TERRACOTTA = (0.66, 0.58, 0.46), (0.90, 0.85, 0.76), (0.62, 0.22, 0.11)
WOOD, LEAVES, LAWN = (0.30, 0.15, 0.07), (0.16, 0.36, 0.13), (0.30, 0.44, 0.20)

WEST, EAST, SOUTH, NORTH = -5, 6, -3, 3
WALL, WALL_TOP = 0.11, 1.28
GATE, GATE_TOP = (0.9, 1.9), 1.5
SILL, SILL_TOP = (-2.1, -0.9), 0.28
STAIRS_FOOT, TREAD, RISER, RISERS = 2.5, 0.3, 0.16, 4
TERRACE_EDGE, TERRACE_FRONT, TERRACE_TOP = STAIRS_FOOT + (RISERS - 1) * TREAD, 0.4, RISERS * RISER
TREES = [(-4.3, 3.9, 1.15), (-1.9, 4.3, 0.9), (2.0, 4.1, 1.2), (7.0, 2.6, 1.1), (7.1, -0.9, 0.85)]
"""Where each stands, and the radius of its crown."""

EYE, LOOK_AT, LENS = (-6.6, -11.4, 7.0), (0.35, 0.0, 0.55), 47.0


def build_set(scene: bpy.types.Scene) -> bpy.types.Object:
    """Fill an empty scene with the garden, its daylight and its camera. Returns the lawn round the paving."""
    garden = bpy.data.collections.new("Garden")
    scene.collection.children.link(garden)
    _add_paving(garden)
    for name, (colour, boxes) in _masonry().items():
        with _new_mesh(garden, name, colour) as mesh:
            for box in boxes:
                _add_box(mesh, box)
    with _new_mesh(garden, "Trees", LEAVES) as mesh:
        for x, y, radius in TREES:
            place = Matrix.Translation((x, y, 1.3 + radius)) @ Matrix.Rotation(x, 4, "Z")
            bmesh.ops.create_icosphere(mesh, subdivisions=2, radius=radius, matrix=place)
    _add_daylight_and_camera(scene)
    return next(obj for obj in garden.objects if obj.name.startswith("Lawn"))


def _masonry() -> dict[str, tuple[Point, list[Box]]]:
    walls = [(SOUTH, SILL[0]), (SILL[1], GATE[0] - 0.2), (GATE[1] + 0.2, NORTH)]
    posts = [(GATE[0] - 0.2, GATE[0]), (GATE[1], GATE[1] + 0.2)]
    steps = [
        (STAIRS_FOOT + n * TREAD, STAIRS_FOOT + (n + 1) * TREAD, TERRACE_FRONT, NORTH, 0, (n + 1) * RISER)
        for n in range(RISERS - 1)
    ]
    terrace = TERRACE_EDGE, EAST, TERRACE_FRONT, NORTH, 0, TERRACE_TOP
    bench = [(-3.9, -2.3, 2.55, 2.95, 0.38, 0.45), *((x, x + 0.1, 2.6, 2.9, 0, 0.38) for x in (-3.8, -2.5))]
    return {
        "Lawn": (LAWN, [(-14, 24, -9, 22, -0.3, -0.06)]),
        "Wall": (PLASTER, [(-WALL, WALL, *ends, 0, WALL_TOP) for ends in walls]),
        "Coping": (TERRACOTTA, [(-0.14, 0.14, *ends, WALL_TOP, WALL_TOP + 0.05) for ends in walls]),
        "Gate": (
            TERRACOTTA,
            [
                *((-0.14, 0.14, *ends, 0, GATE_TOP) for ends in posts),
                (-0.17, 0.17, GATE[0] - 0.32, GATE[1] + 0.32, GATE_TOP, GATE_TOP + 0.2),
            ],
        ),
        "Sill": (TERRACOTTA, [(-0.08, 0.08, *SILL, 0, SILL_TOP)]),
        "Terrace": (PLASTER, [*steps, terrace]),
        "Hedge": (LEAVES, [(WEST, EAST, NORTH, NORTH + 0.5, -0.06, 1.3)]),
        "Timber": (WOOD, [*bench, *((x - 0.1, x + 0.1, y - 0.1, y + 0.1, -0.06, 1.6) for x, y, _ in TREES)]),
    }


def _add_paving(garden: bpy.types.Collection) -> None:
    """Flags in two tones, against which a sliding foot would show."""
    with _new_mesh(garden, "Paving", SANDSTONE, tuple(0.88 * np.array(SANDSTONE))) as mesh:
        for x in range(WEST, EAST):
            for y in range(SOUTH, NORTH):
                corners = (x, y, 0), (x + 1, y, 0), (x + 1, y + 1, 0), (x, y + 1, 0)
                mesh.faces.new([mesh.verts.new(corner) for corner in corners]).material_index = (x + y) % 2
        bmesh.ops.remove_doubles(mesh, verts=mesh.verts, dist=1e-4)
        rim = bmesh.ops.extrude_edge_only(mesh, edges=[edge for edge in mesh.edges if edge.is_boundary])
        for vertex in rim["geom"]:
            if isinstance(vertex, bmesh.types.BMVert):
                vertex.co.z = -0.06


def _add_box(mesh: bmesh.types.BMesh, box: Box) -> None:
    low, high = Vector(box[::2]), Vector(box[1::2])
    bmesh.ops.create_cube(mesh, size=1.0, matrix=Matrix.LocRotScale((low + high) / 2, None, high - low))


@contextmanager
def _new_mesh(collection: bpy.types.Collection, name: str, *colours: Point) -> Iterator[bmesh.types.BMesh]:
    """Give a mesh to build in, and make an object of it afterwards."""
    built = bmesh.new()
    yield built
    mesh = bpy.data.meshes.new(name)
    built.to_mesh(mesh)
    built.free()
    for colour in colours:
        mesh.materials.append(plain_material(name, colour, roughness=0.9))
    collection.objects.link(bpy.data.objects.new(name, mesh))


def _add_daylight_and_camera(scene: bpy.types.Scene) -> None:
    use_daylight_workbench(scene)
    add_sky(scene, "Sky")
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.location = EAST + 3, 0, 6  # Off the set, as the viewport draws its ray.
    aim_sun(sun)
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.data.lens = EYE, LENS
    camera.rotation_euler = (Vector(EYE) - Vector(LOOK_AT)).to_track_quat("Z", "Y").to_euler()
    for obj in (sun, camera):
        scene.collection.objects.link(obj)
