"""Cameras that frame the action. A view is a 3x3 matrix whose columns are right, up and back."""

import math
from collections.abc import Callable

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math import rotations as rot
from ...core.math.arrays import Floats
from ...core.math.curves import smooth
from .action import Action, watch_action

LENS, SENSOR = 40.0, 36.0
MARGIN = 1.15
MOMENTS = 40
"""How many times the action is sampled, over the scene's whole range."""
STEADINESS = 0.1
"""The camera takes in this share of the shot before and after each moment, so that it glides."""
ELEVATIONS = tuple(math.radians(degrees) for degrees in (25, 42, 62))
SIGHT_LINES = 60
LEAST_SEEN = 0.6


def view_from(azimuth: float, elevation: float) -> Floats:
    """The view of a level camera that stands in the given direction from its subject."""
    right = np.array([-math.sin(azimuth), math.cos(azimuth), 0.0])
    back = math.cos(elevation) * rot.cross(right, rot.Z) + math.sin(elevation) * rot.Z
    return np.column_stack([right, rot.cross(back, right), back])


def broadside(points: Floats) -> float:
    """The azimuth from which points (..., 3) spread most from left to right; from -Y if it can be."""
    plan = points.reshape(-1, 3)[:, :2]
    plan = plan - plan.mean(axis=0)
    x, y = np.linalg.eigh(plan.T @ plan)[1][:, 1]
    return math.atan2(y * math.copysign(1, x), abs(x)) - math.pi / 2


def fit(points: Floats, view: Floats, aspect: float) -> Floats:
    """The nearest place from which our lens sees all of the points (..., 3); `aspect` is width / height."""
    local = points.reshape(-1, 3) @ view
    slopes = SENSOR / 2 / LENS / MARGIN * np.array([1, 1 / aspect])
    high = (local[:, :2] + slopes * local[:, 2:]).max(axis=0)
    low = (local[:, :2] - slopes * local[:, 2:]).min(axis=0)
    return view @ np.append((high + low) / 2, ((high - low) / (2 * slopes)).max())


def place(camera: bpy.types.Object, view: Floats, position: Floats, near: float, far: float) -> None:
    """Move a camera. It sees nothing nearer than `near`, which is how walls and roofs are cut away."""
    camera.location, camera.rotation_euler = position.tolist(), Matrix(view.tolist()).to_euler()
    camera.data.clip_start, camera.data.clip_end = near, far


def follow(scene: bpy.types.Scene, camera: bpy.types.Object) -> Callable[[int], None]:
    """Plan a glide that keeps the whole cast in view; the result moves the camera to a frame's place.

    The plan covers the scene's whole range, so that parts rendered apart join up.
    """
    from scipy.interpolate import make_interp_spline

    first, last = scene.frame_start, max(scene.frame_end, scene.frame_start + 1)
    action = watch_action(scene, np.unique(np.linspace(first, last, MOMENTS).round().astype(int)))
    aspect = scene.render.resolution_x / scene.render.resolution_y
    view, seen = _best_view(scene, action, aspect)
    indoors = seen < LEAST_SEEN
    if indoors:
        view = view_from(broadside(action.centres), math.pi / 2)

    reach = max(1, round(STEADINESS * len(action.frames)))
    corners = action.corners
    places = [fit(corners[max(0, at - reach) : at + reach + 1], view, aspect) for at in range(len(corners))]
    glide = smooth(np.array(places), reach / 2)
    path = make_interp_spline(action.frames, glide, k=min(3, len(glide) - 1))
    camera.data.lens, camera.data.sensor_width, camera.data.sensor_fit = LENS, SENSOR, "HORIZONTAL"

    def move(frame: int) -> None:
        position = path(np.clip(frame, first, last))
        heads = np.interp(frame, action.frames, action.high[..., 2].max(axis=1)) + 0.1 * action.stature
        distance = float(rot.norm(position - action.centres).max())
        near = position[2] - heads if indoors else 0.0
        place(camera, view, position, max(near, 0.02 * distance), 50 * distance)

    return move


def _best_view(scene: bpy.types.Scene, action: Action, aspect: float) -> tuple[Floats, float]:
    """The view that the set blocks least, a low and broad one if it can be, and the share that it sees."""
    centres = action.centres.reshape(-1, 3)
    targets = centres[np.linspace(0, len(centres) - 1, SIGHT_LINES).astype(int)]
    graph = scene.view_layers[0].depsgraph
    side = broadside(centres)

    def is_seen(target: Floats, eye: Floats) -> bool:
        line = target - eye
        hit, *_, obj, _ = scene.ray_cast(graph, eye, rot.unit(line), distance=rot.norm(line))
        return not hit or obj.hide_render or obj.find_armature() is not None

    options = []
    for elevation in ELEVATIONS:
        for turn in np.radians(np.arange(15, 360, 30)):
            view = view_from(side + turn, elevation)
            eye = fit(action.corners, view, aspect)
            seen = float(np.mean([is_seen(target, eye) for target in targets]))
            score = seen - 0.25 * elevation + 0.1 * math.cos(2 * turn) + 0.02 * math.cos(turn)
            options.append((score, view, seen))
    return max(options, key=lambda option: option[0])[1:]
