"""On stairs, a hand slides along a rail that is within reach. The rail is found from bare geometry."""

from collections.abc import Iterator

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.polylines import distances_along
from ...model.modes import Mode
from ...model.track import Track
from ...skeleton.joints import SHOULDERS, SIDES
from ..pose import Pose
from .hands import Grasp, palm_down

HEIGHTS = (0.38, 0.72)
"""In body heights above the stairs: the lowest and the highest top that is taken for a rail."""
FURTHEST = 0.38
"""In body heights from the middle of the body."""
ACROSS, ALONG = 0.012, 0.14
"""Metres between the probes, across the stairs and along them."""
EVEN = 0.035
"""Metres by which a rail's course may stray from a smooth line; posts and steps stray further."""
SHORTEST = 0.8
"""Metres of rail that are worth taking."""
THICKEST = 0.09
"""Metres. The fingers close on a rail up to this wide, and lie flat on a wider one."""
AHEAD = 0.55, 0.2
"""In arms: how far before the body the hand is, on the way up and on the way down."""
MOST_REACH = 1.12
"""In arms with the hand: a rail that is further from the shoulder is left alone."""
TAKING = 0.5
"""Seconds in which the hand comes and goes."""
ABOVE, LIFT = 0.015, 0.14
"""Metres between palm and rail while it is held, and that the hand passes higher as it comes and goes."""
TURNED_OUT = (0.8, 0.0, -0.3)
"""Radians by which the fingers point across the rail, away from the body, in the order tried."""
GRIPS = 0.1, -0.8
"""As in a `Motion`: round a thin rail, and flat on one."""


def rail_grasps(pose: Pose, track: Track, free: Bools, surface: Surface, fps: float) -> Iterator[Grasp]:
    """For each flight that is taken on `free` frames, the hand that has a rail beside it for longest."""
    on_stairs = track.in_modes([Mode.STAIRS]) & free
    for start, end in curves.runs(on_stairs):
        found = (_grasp(pose, track, slice(start, end), side, surface, fps) for side in (1, 0))
        if grasps := [grasp for grasp in found if grasp]:
            yield max(grasps, key=lambda grasp: round(grasp.weight.sum() / fps))


def _grasp(pose: Pose, track: Track, frames: slice, side: int, surface: Surface, fps: float) -> Grasp | None:
    body, along = pose.body, distances_along(track.position[frames] * (1, 1, 0))
    if along[-1] < SHORTEST:
        return None
    marks = np.arange(0, along[-1], ALONG)
    at = frames.start + np.interp(marks, along, np.arange(len(along)))
    tops, widths = _tops(
        curves.sample(track.position, at), curves.sample(track.facing, at), side, pose, surface
    )
    bends = np.pad(rot.norm(np.diff(tops, 2, axis=0)), 1, "edge")
    first, last = curves.longest(bends < 2 * EVEN)
    if (last - first - 1) * ALONG < SHORTEST:
        return None
    marks, tops = marks[first:last], tops[first:last]
    tops[:, :2] = _evened(tops[:, :2])
    along = along + AHEAD[bool(tops[-1, 2] < tops[0, 2])] * body.arm_length
    held = np.flatnonzero((along >= marks[0]) & (along <= marks[-1]))
    if len(held) < 3 * TAKING * fps:
        return None
    frames = slice(frames.start + held[0], frames.start + held[-1] + 1)
    rows = (along[held] - marks[0]) / ALONG
    palm = curves.sample(tops, rows)
    if np.median(rot.norm(palm - pose.joint(SHOULDERS[side], frames))) > MOST_REACH * (
        body.arm_length - body.palm[side, 2]
    ):
        return None
    weight = curves.fades(len(held), TAKING * fps, TAKING * fps)
    palm[:, 2] += ABOVE + LIFT * (1 - weight**2)
    thin = np.median(widths[first:last]) < THICKEST
    slopes = curves.smooth(
        np.arcsin(curves.sample(rot.unit(np.gradient(tops, axis=0)), rows)[:, 2]), TAKING * fps
    )
    # Beside a wall the fingers have no room to lie across the rail.
    edges = body.hand_length * np.array([(-0.3, 0, 0), (0.3, 0, 0), (-0.2, 0, -0.6), (0.2, 0, -0.6)])
    for outward in TURNED_OUT:
        rotation, above = (
            palm_down(track.facing[frames], slopes, outward, side),
            palm[:, None] + 2 * ABOVE * rot.Z,
        )
        if np.isinf(surface.hits(above, above + rot.rotate(rotation[:, None], edges))).all():
            return Grasp(side, frames, palm, weight, rotation, GRIPS[not thin or outward < TURNED_OUT[0]])
    return None


def _tops(places: Floats, facing: Floats, side: int, pose: Pose, surface: Surface) -> tuple[Floats, Floats]:
    """Beside each of some places, the nearest top at a rail's height (n, 3), or NaN; and its width (n,)."""
    height = pose.body.height
    offsets = np.arange(pose.body.shoulder_radius, FURTHEST * height, ACROSS)
    probes = places[:, None] + offsets[:, None] * rot.ahead(facing + SIDES[side] * np.pi / 2)[:, None]
    lowest = probes[..., 2] + HEIGHTS[0] * height
    probes[..., 2] = surface.floor_under(probes + HEIGHTS[1] * height * rot.Z, lowest)
    found = np.isfinite(probes[..., 2])
    nearest = found.argmax(1)[:, None]
    on_top = found & (np.arange(len(offsets)) < nearest + THICKEST / ACROSS + 1)
    counts = on_top.sum(1)
    middle = np.where(on_top[..., None], probes, 0).sum(1) / np.where(counts, counts, np.nan)[:, None]
    middle[:, 2] = np.where(counts, np.where(on_top, probes[..., 2], -np.inf).max(1), np.nan)
    return middle, counts * ACROSS


def _evened(points: Floats) -> Floats:
    """Points (n, 2) without the steps that the probes' spacing leaves in them."""
    return np.column_stack([curves.fair(column, np.ones(len(column)), 2.0) for column in points.T])
