"""What lies under the mouse, as the viewport shows it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Matrix, Vector

from ...blender.scene.units import metres_per_unit
from ..common.base import main_region

MOST_HITS = 200
"""Surfaces that a ray passes before it gives up."""
PAST_A_HIT = 0.002
"""Metres."""
OWN_STOREY = 2.0
"""Metres over a floor, up to which things are on its storey."""
LEVEL = 0.8
"""The least cosine of the slope of a surface that is stood on."""
CLIP_PLANES = 4
"""Of a viewport's six, those that its clipping region uses."""


@dataclass(frozen=True)
class Hit:
    """A point of a mesh, which has that `matrix` there: it may be an instance."""

    object: Any
    matrix: Matrix
    point: Vector
    is_level: bool


def surface_under(context: Any, event: Any, floor: float | None = None, *, bodies: bool = True) -> Hit | None:
    """The first surface in view: what is hidden, or cut away, is passed. So are `bodies`, if that is off.

    A view that sees through things shows all storeys at once. There, the one with this `floor` comes first.
    """
    shading, above = context.space_data.shading, None
    if floor is not None and (shading.type == "WIREFRAME" or (shading.type == "SOLID" and shading.show_xray)):
        above = floor + OWN_STOREY / metres_per_unit(context.scene)
    first = None
    for hit in _hits(context, event):
        if bodies or not hit.object.find_armature():
            first = first or hit
            if above is None or (hit.is_level and hit.point.z < above):
                return hit
    return first


def owner_of(context: Any, hit: Hit) -> Any:
    """The object of the scene that puts a mesh where it was hit."""
    for each in context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.object.original == hit.object and each.matrix_world == hit.matrix:
            return each.parent.original
    return hit.object


def _view_under(area: Any, event: Any) -> Any:
    """Quad View has four."""
    for each in area.regions:
        is_inside = 0 <= event.mouse_x - each.x < each.width and 0 <= event.mouse_y - each.y < each.height
        if each.type == "WINDOW" and is_inside:
            return each
    return main_region(area, "VIEW_3D")


def _hits(context: Any, event: Any) -> Iterator[Hit]:
    region, space = _view_under(context.area, event), context.space_data
    view, pixel = region.data, (event.mouse_x - region.x, event.mouse_y - region.y)
    start, way = region_2d_to_origin_3d(region, view, pixel), region_2d_to_vector_3d(region, view, pixel)
    if view.is_perspective:
        lens = space.camera.data if view.view_perspective == "CAMERA" else space
        start += way * getattr(lens, "clip_start", 0.0) / -(view.view_matrix.to_3x3() @ way).z
    is_clipped = view.use_clip_planes and space.shading.type in ("SOLID", "WIREFRAME")
    planes = [Vector(plane) for plane in view.clip_planes[: CLIP_PLANES * is_clipped]]
    graph, past = context.evaluated_depsgraph_get(), PAST_A_HIT / metres_per_unit(context.scene)
    for _ in range(MOST_HITS):
        is_hit, point, normal, _, obj, matrix = context.scene.ray_cast(graph, start, way)
        if not is_hit:
            return
        is_instance = matrix != obj.matrix_world
        is_drawn = is_instance or (
            obj.visible_get(viewport=space) and obj.display_type not in ("WIRE", "BOUNDS")
        )
        if is_drawn and all(plane.dot(point.to_4d()) >= 0 for plane in planes):
            yield Hit(obj.original, matrix, point, abs(normal.z) > LEVEL)
        start = point + past * way
