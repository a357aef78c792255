"""The demo's set: a walled garden by a lane, with a low gate, a sill, and stairs up to a house. In metres."""

from collections.abc import Iterator
from contextlib import contextmanager

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.math.arrays import Point
from ..render.studio import add_sky, aim_sun, use_daylight_workbench
from ..scene.materials import plain_material
from ..scene.units import clock_of

Box = tuple[float, float, float, float, float, float]
"""From and to, along X, then Y, then Z."""

SANDSTONE, PLASTER, TERRACOTTA = (0.66, 0.58, 0.46), (0.90, 0.85, 0.76), (0.62, 0.22, 0.11)
WOOD, LEAVES, LAWN = (0.30, 0.15, 0.07), (0.16, 0.36, 0.13), (0.30, 0.44, 0.20)
PAINT, PORCELAIN, GRAVEL = (0.1, 0.25, 0.4), (0.95, 0.75, 0.1), (0.5, 0.48, 0.45)

WEST, EAST, SOUTH, NORTH = -5, 6, -3, 3
WALL, WALL_TOP = 0.11, 1.28
GATE, GATE_TOP = (0.9, 1.9), 1.5
SILL, SILL_TOP = (-2.1, -0.9), 0.28
STAIRS_FOOT, TREAD, RISER, RISERS = 2.5, 0.3, 0.16, 4
TERRACE_EDGE, TERRACE_FRONT, TERRACE_TOP = STAIRS_FOOT + (RISERS - 1) * TREAD, 0.4, RISERS * RISER
DOOR, DOOR_TOP, HOUSE_BACK, HOUSE_TOP = (1.2, 2.15), 2.05, 8.6, 3.3
LANE = (-12, 12, 3.7, 6.3, -0.1, 0)
TABLE, CUP = (-4.95, -4.25, 0.5, 1.3), (-4.36, 0.9, 0.74)
TREES = [(-7.6, 7.4, 1.3), (-4.3, 7.3, 1.15), (-0.9, 7.6, 1.3), (3.0, 7.4, 1.2), (7.4, -0.9, 0.85)]
"""Where each stands, and the radius of its crown."""

CAMERAS = {
    "Terrace": (0.0, (1.3, -1.0, 2.2), (5.4, 1.7, 1.5), 36.0),
    "Wall": (4.8, (3.6, -6.2, 3.0), (0.7, 0.2, 0.75), 36.0),
    "Bench": (11.8, (-1.9, -4.5, 1.8), (-2.6, 1.0, 0.85), 38.0),
}
"""By name: the second of the cut to it, where it stands, what it looks at, and its lens in millimetres."""


def build_set(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Fill an empty scene with the garden, its daylight and its cameras. Returns its meshes by name."""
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
    with _new_mesh(garden, "Cup", PORCELAIN) as mesh:
        place = Matrix.Translation(Vector(CUP) + Vector((0, 0, 0.06)))
        bmesh.ops.create_cone(
            mesh, cap_ends=True, segments=16, radius1=0.03, radius2=0.038, depth=0.12, matrix=place
        )
    _add_daylight(scene)
    _add_cameras(scene)
    return {obj.name.partition(".")[0]: obj for obj in garden.objects}


def _masonry() -> dict[str, tuple[Point, list[Box]]]:
    walls = [(SOUTH, SILL[0]), (SILL[1], GATE[0] - 0.2), (GATE[1] + 0.2, NORTH)]
    posts = [(GATE[0] - 0.2, GATE[0]), (GATE[1], GATE[1] + 0.2)]
    steps = [
        (STAIRS_FOOT + n * TREAD, STAIRS_FOOT + (n + 1) * TREAD, TERRACE_FRONT, NORTH, 0, (n + 1) * RISER)
        for n in range(RISERS - 1)
    ]
    terrace = TERRACE_EDGE, EAST, TERRACE_FRONT, NORTH, 0, TERRACE_TOP
    bench = [(-4.3, -2.7, 2.55, 2.95, 0.38, 0.45), *((x, x + 0.1, 2.6, 2.9, 0, 0.38) for x in (-4.2, -2.9))]
    top, lintel = TERRACE_TOP, TERRACE_TOP + DOOR_TOP
    house: list[Box] = [
        (EAST, HOUSE_BACK, TERRACE_FRONT, NORTH, 0, top),
        (EAST, EAST + 0.12, TERRACE_FRONT, DOOR[0], top, HOUSE_TOP),
        (EAST, EAST + 0.12, DOOR[1], NORTH, top, HOUSE_TOP),
        (EAST, EAST + 0.12, *DOOR, lintel, HOUSE_TOP),
        *((EAST + 0.12, HOUSE_BACK, y, y + 0.12, top, HOUSE_TOP) for y in (TERRACE_FRONT, NORTH - 0.12)),
        (HOUSE_BACK, HOUSE_BACK + 0.12, TERRACE_FRONT, NORTH, 0, HOUSE_TOP),
    ]
    west, east, south, north = TABLE
    legs = (
        (x, x + 0.05, y, y + 0.05, 0, CUP[2] - 0.04)
        for x in (west, east - 0.05)
        for y in (south, north - 0.05)
    )
    return {
        "Lawn": (LAWN, [(-30, 30, -9, 40, -0.3, -0.06)]),
        "Lane": (GRAVEL, [LANE]),
        "House": (PLASTER, house),
        "Roof": (TERRACOTTA, [(EAST - 0.2, HOUSE_BACK + 0.3, 0.2, NORTH + 0.2, HOUSE_TOP, HOUSE_TOP + 0.15)]),
        "Door": (
            PAINT,
            [(EAST + 0.04, EAST + 0.08, DOOR[0] + 0.005, DOOR[1] - 0.005, top + 0.01, lintel - 0.005)],
        ),
        "Bench": (WOOD, bench),
        "Table": (WOOD, [(*TABLE, CUP[2] - 0.04, CUP[2]), *legs]),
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
        "Hedge": (LEAVES, [(WEST, EAST, NORTH, NORTH + 0.5, -0.06, 0.85)]),
        "Trunks": (WOOD, [(x - 0.1, x + 0.1, y - 0.1, y + 0.1, -0.06, 1.6) for x, y, _ in TREES]),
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


def _add_daylight(scene: bpy.types.Scene) -> None:
    use_daylight_workbench(scene)
    add_sky(scene, "Sky")
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.location = EAST + 3, 0, 8  # Off the set, as the viewport draws its ray.
    aim_sun(sun)
    scene.collection.objects.link(sun)


def _add_cameras(scene: bpy.types.Scene) -> None:
    for name, (second, eye, aim, lens) in CAMERAS.items():
        camera = bpy.data.objects.new(f"{name} camera", bpy.data.cameras.new(name))
        camera.location, camera.data.lens = eye, lens
        camera.rotation_euler = (Vector(eye) - Vector(aim)).to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(camera)
        scene.timeline_markers.new(name, frame=clock_of(scene).frames(second, moment=True)).camera = camera
        scene.camera = scene.camera or camera
