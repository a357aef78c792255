"""On stairs, a hand slides along a rail that is within reach. The rail is found from bare geometry."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.polylines import distances_along
from ...model.modes import Mode
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.hand_skin import hand_skin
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
TAKING = 0.6
"""Seconds in which the hand comes and goes."""
BRIEFEST = 1.5
"""Seconds on a rail that are worth that."""
ABOVE, LIFT = 0.015, 0.07
"""Metres between palm and rail while it is held, and that the hand passes higher as it comes and goes."""
TURNING, RISING, CROSSING = (0.0, 0.65), (0.0, 0.75), (0.25, 1.0)
"""The shares of its coming in which the hand turns, rises and moves out: it comes onto a rail from above."""
FROM_THE_SHOULDER, ROUNDING = 0.62, 0.05
"""In arms: how far before the shoulder the palm passes on that way, or the elbow would whip round; and the
sigma of that detour, in seconds."""
HOLDS = ((1.1, 0.1), (0.8, -0.8), (0.0, -0.8), (-0.3, -0.8))
"""In the order preferred: the radians by which the fingers point across the rail, away from the body, and
their grip as in a `Motion`. They close only on a thin rail, and beside a wall they lie along it."""
RAISES = np.array([0.0, 0.01, 0.02, 0.03])
"""Metres by which the hand may ride higher, to clear a joint, a post or the rail's own edge."""
RAISE_SMOOTHING = 0.1
"""Seconds."""
FELT_EVERY = 0.02
"""Metres along the rail between the places at which the hand is tried."""
NEARLY_AS_GOOD = 0.8
"""A hold is preferred to a later one if it lasts for this share of that one's way."""


@dataclass(frozen=True, eq=False)
class Rail:
    """A rail beside one hand, from the frame `first` on.

    Attributes:
        palm, swinging: (n, 3), where the hand would lie on it, and where that is without it.
        shoulder: (n, 3).
        slopes, facing: (n,), the radians by which it rises ahead, and the body's heading.
    """

    side: int
    first: int
    palm: Floats
    swinging: Floats
    shoulder: Floats
    slopes: Floats
    facing: Floats
    thin: bool


def rail_grasps(pose: Pose, track: Track, free: Bools, surface: Surface, fps: float) -> Iterator[Grasp]:
    """For each flight that is taken on `free` frames, the hand that can stay on a rail for longest."""
    on_stairs = track.in_modes([Mode.STAIRS]) & free
    for start, end in curves.runs(on_stairs):
        rails = (_rail(pose, track, slice(start, end), side, surface, fps) for side in (1, 0))
        hands = (_grasps(rail, pose.body, surface, fps) for rail in rails if rail)
        yield from max(hands, key=lambda grasps: round(_frames_held(grasps) / fps), default=[])


def _rail(pose: Pose, track: Track, frames: slice, side: int, surface: Surface, fps: float) -> Rail | None:
    """The longest even top that runs within reach on one side."""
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
    if len(held) < BRIEFEST * fps:
        return None
    frames = slice(frames.start + held[0], frames.start + held[-1] + 1)
    rows = (along[held] - marks[0]) / ALONG
    palm, shoulder = curves.sample(tops, rows), pose.joint(SHOULDERS[side], frames)
    if np.median(rot.norm(palm - shoulder)) > MOST_REACH * body.arm_reach(side):
        return None
    slopes = curves.smooth(
        np.arcsin(curves.sample(rot.unit(np.gradient(tops, axis=0)), rows)[:, 2]), TAKING * fps
    )
    thin = bool(np.median(widths[first:last]) < THICKEST)
    swinging = pose.palm(side, frames)
    return Rail(
        side, frames.start, palm + ABOVE * rot.Z, swinging, shoulder, slopes, track.facing[frames], thin
    )


def _grasps(rail: Rail, body: Body, surface: Surface, fps: float) -> list[Grasp]:
    """The best of the holds, on each stretch where the hand has room. It lets go for a post or a corner."""
    tried = []
    for outward, grip in HOLDS[not rail.thin :]:
        rotation = palm_down(rail.facing, rail.slopes, outward, rail.side)
        raised = _least_raise(rail, rotation, grip, body, surface)
        runs = (slice(*run) for run in curves.runs(np.isfinite(raised)) if run[1] - run[0] >= BRIEFEST * fps)
        grasps = [_grasp(rail, rows, raised[rows], rotation[rows], grip, body, fps) for rows in runs]
        tried.append(grasps)
        if grasps and np.isfinite(raised).all():
            break
    enough = NEARLY_AS_GOOD * max(map(_frames_held, tried))
    return next(grasps for grasps in tried if _frames_held(grasps) >= enough)


def _grasp(
    rail: Rail, rows: slice, raised: Floats, rotation: Floats, grip: float, body: Body, fps: float
) -> Grasp:
    """The hand's way from its swing onto a stretch of rail, along that, and back."""
    count = np.arange(len(raised))
    share = np.minimum(np.minimum(count, count[::-1]) / (TAKING * fps), 1)
    above = curves.envelope(raised, RAISE_SMOOTHING * fps) + LIFT * curves.ramp(share, 1.0, RISING[1])
    way, left = (
        rail.palm[rows] + np.outer(above, rot.Z) - rail.swinging[rows],
        rot.ahead(rail.facing[rows] + np.pi / 2),
    )
    across = left * rot.dot(way, left)[:, None]
    palm = rail.swinging[rows] + (way - across) * curves.ramp(share, *RISING)[:, None]
    palm += across * curves.ramp(share, *CROSSING)[:, None]
    line, ahead = palm - rail.shoulder[rows], rot.ahead(rail.facing[rows])
    before = rot.dot(line, ahead)
    room = (FROM_THE_SHOULDER * body.arm_length) ** 2 - rot.dot(line, line) + before**2
    detour = curves.envelope((np.sqrt(room.clip(0)) - before).clip(0) * (room > 0), ROUNDING * fps, hold=1)
    palm += ahead * (detour * curves.ramp(share, 1.0, RISING[1]))[:, None]
    frames = slice(rail.first + rows.start, rail.first + rows.stop)
    return Grasp(rail.side, frames, palm, curves.ramp(share, *TURNING), rotation, grip, direct=True)


def _least_raise(rail: Rail, rotation: Floats, grip: float, body: Body, surface: Surface) -> Floats:
    """(n,), the first of `RAISES` at which rays from the wrist to the hand's skin are clear; else inf."""
    _, felt, nearest = np.unique(
        distances_along(rail.palm) // FELT_EVERY, return_index=True, return_inverse=True
    )
    skin = hand_skin(body, rail.side, grip)
    wrists = (rail.palm - rot.rotate(rotation, body.palm[rail.side]))[felt, None]
    rays, least = rot.rotate(rotation[felt, None], skin), np.full(len(felt), np.inf)
    for height in RAISES:
        left = np.flatnonzero(np.isinf(least))
        starts = wrists[left] + height * rot.Z
        least[left[np.isinf(surface.hits(starts, starts + rays[left])).all(1)]] = height
    return least[nearest]


def _frames_held(grasps: list[Grasp]) -> float:
    return float(sum(grasp.weight.sum() for grasp in grasps))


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
