"""Where objects are, in metres; and in scene units, lines along a curve and where objects go over time."""

from collections.abc import Collection
from itertools import pairwise

import bpy
import numpy as np
from mathutils.geometry import interpolate_bezier

from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats, Point, point_of
from .meshes import transformed
from .scenes import playhead_kept
from .units import metres_per_unit

SAMPLES_PER_SEGMENT = 24


def place_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> Point:
    """An object's origin as it is now, in metres."""
    return point_of(np.array(obj.matrix_world.translation) * metres_per_unit(scene))


def curve_points(curve: bpy.types.Object) -> Floats:
    """(points, 3) along the middle of a curve, whatever its bevel."""
    splines = [s for s in curve.data.splines if max(len(s.bezier_points), len(s.points)) > 1]
    if len(splines) != 1:
        raise MotionFusionError(
            f"The curve '{curve.name}' has {len(splines)} strokes: a route needs exactly one."
        )
    local = _bezier(splines[0]) if splines[0].type == "BEZIER" else _b_spline(splines[0])
    return transformed(local, np.array(curve.matrix_world))


def origins_over(
    scene: bpy.types.Scene, objects: Collection[bpy.types.Object], frames: range
) -> dict[bpy.types.Object, Floats]:
    """Each object's origin: (frames, 3) if it may be animated, else (1, 3)."""
    origins = {obj: np.array([obj.matrix_world.translation]) for obj in objects}
    moving = [obj for obj in objects if may_move(obj)]
    if moving:
        rows = []
        with playhead_kept(scene):
            for frame in frames:
                scene.frame_set(frame)
                rows.append([obj.matrix_world.translation[:] for obj in moving])
        origins.update(zip(moving, np.array(rows).swapaxes(0, 1), strict=True))
    return origins


def is_keyed(obj: bpy.types.Object) -> bool:
    """An armature's keys move only what hangs from its bones."""
    return obj.animation_data is not None and obj.type != "ARMATURE"


def may_move(obj: bpy.types.Object | None) -> bool:
    """By keys, a constraint or a parent."""
    if obj is None:
        return False
    return bool(is_keyed(obj) or obj.constraints or obj.parent_type != "OBJECT" or may_move(obj.parent))


def _bezier(spline: bpy.types.Spline) -> Floats:
    knots = [*spline.bezier_points, *spline.bezier_points[: spline.use_cyclic_u]]
    pieces = (
        interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, SAMPLES_PER_SEGMENT + 1)[1:]
        for a, b in pairwise(knots)
    )
    return np.array([knots[0].co, *(point for piece in pieces for point in piece)])


def _b_spline(spline: bpy.types.Spline) -> Floats:
    """A NURBS curve, or a poly line as one of degree 1."""
    from scipy.interpolate import BSpline

    control = np.array([(*(point.co.xyz * point.co.w), point.co.w) for point in spline.points])
    if spline.type == "POLY":
        control = np.array([(*point.co.xyz, 1.0) for point in spline.points])
    degree = 1 if spline.type == "POLY" else min(spline.order_u, len(control)) - 1
    if spline.use_cyclic_u:
        control = np.concatenate([control, control[:degree]])
    segments = len(control) - degree
    knots = np.arange(-degree, segments + degree + 1.0)
    if spline.use_endpoint_u and not spline.use_cyclic_u:
        knots = knots.clip(0, segments)
    samples = segments * (SAMPLES_PER_SEGMENT if degree > 1 else 1) + 1
    weighted = BSpline(knots, control, degree)(np.linspace(0, segments, samples))
    return weighted[:, :3] / weighted[:, 3:]
