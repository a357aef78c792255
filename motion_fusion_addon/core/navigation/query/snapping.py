"""Snapping: move a start, a waypoint or a goal to the nearest place to stand, or say why there is none."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.abilities import MAX_SLOPE
from .diagnosis.causes import narrow_passage, steep_ground
from .diagnosis.measuring import ground_under, measure_passage, slope_of
from .nav_query import REACH, NavQuery
from .refusal import NoRoute, named, place

ASIDE = 0.28
"""As a share of its height, the furthest that a point is moved in the ground plan."""
UNNOTICED = 0.2
"""Metres; it gives up elbow room rather than move a point further than this."""
FURTHEST_OUT = 1e7
"""Metres from the origin; a point beyond this is refused."""
WAIST = 0.41
"""As a share of its height; what stands lower than this is not a wall to a point."""
COMPASS = np.array([(np.cos(turn), np.sin(turn), 0) for turn in np.arange(8) * np.pi / 4 + 0.1])
LEAST_CLEARANCE = 1.4
"""Cells; with less, a point may be in no patch."""
LACK_COST, NOTICED_COST = 1.5, 5
"""Per metre of clearance that is lacking, and of a move beyond `UNNOTICED`; any move costs 1."""


def snap(query: NavQuery, point: Floats, who: str, what: str) -> Floats:
    """The nearest place to stand that is not behind a wall. `what` names the point in a refusal."""
    if not (np.abs(point) < FURTHEST_OUT).all():
        raise NoRoute(f"{who}'s {what} is not a place in the scene; move it onto the floor", who, np.zeros(3))
    found = standing_place(query, point)
    if found is None:
        why, blocker = _why_not(query, point)
        raise NoRoute(f"{who}'s {what} at {place(point)} {why}", who, point, blocker)
    return found


def standing_place(query: NavQuery, point: Floats) -> Floats | None:
    """As `snap`, but None where there is no place."""
    agent, surface = query.agent, query.world.surface
    spots = point[None].copy()
    probe = query.probe(spots)
    if probe.clearance[0] < agent.radius:
        steps = np.linspace(-1, 1, 25) * ASIDE * agent.height
        spots = point + np.stack(np.meshgrid(steps, steps, [0.0]), axis=-1).reshape(-1, 3)
        probe = query.probe(spots)
    moved = np.hypot(*(spots - point)[:, :2].T)
    fits = np.flatnonzero(
        (probe.clearance >= max(agent.min_radius, LEAST_CLEARANCE * query.cell))
        & (moved <= ASIDE * agent.height)
    )
    spots[:, 2] = probe.floor
    if len(spots) > 1:
        waists = spots[fits] + WAIST * agent.height * rot.Z
        fits = fits[np.isinf(surface.hits(waists, waists * rot.Z + point * (1, 1, 0)))]
    if not len(fits):
        return None
    lack = (agent.radius - probe.clearance).clip(min=0)
    trouble = (
        moved
        + LACK_COST * lack
        + NOTICED_COST * (moved - UNNOTICED).clip(min=0)
        + np.abs(probe.floor - point[2])
    )
    return spots[fits[trouble[fits].argmin()]]


def enclosure(query: NavQuery, point: Floats) -> str | None:
    """The object that is over a point and on most sides of it, if there is one."""
    world, height = query.world, query.agent.height
    waist = point + WAIST * height * rot.Z
    _, struck = world.surface.first_hits(
        waist, waist + np.vstack([2 * height * COMPASS, 20 * height * rot.Z])
    )
    *around, above = (world.name_of(triangle) for triangle in struck)
    return above if 2 * around.count(above) >= len(around) else None


def _why_not(query: NavQuery, point: Floats) -> tuple[str, str | None]:
    """Why a point is no place to stand, and the object to blame."""
    world, agent, reach = query.world, query.agent, REACH * query.cell
    surface = world.surface
    floor = float(surface.floor_under(point + 0.5 * query.cell * rot.Z))
    if floor < point[2] - reach and surface.ceiling_over(point) > point[2] + reach:
        if np.isfinite(floor):
            return f"is in mid-air, {point[2] - floor:.2f} m above the floor; move it down", None
        if np.isfinite(above := surface.ceiling_over(point)):
            return f"is {above - point[2]:.2f} m under the floor; move it up", None
        return "is in mid-air, with no floor under it; move it onto the set", None
    if inside := enclosure(query, point):
        return f"is inside {named(inside)}; move it out", inside
    feet = point + query.cell * rot.Z
    share, triangle = surface.first_hits(feet, point + agent.can.upright * rot.Z)
    if np.isfinite(share):
        headroom, name = (
            query.cell + share * (agent.can.upright - query.cell),
            world.name_of(int(triangle)),
        )
        remedy = "move it, or give its tree a stoop state"
        remedy = f"it needs {agent.can.stoop:.2f} m, so move it" if headroom < agent.can.stoop else remedy
        return f"is in or under {named(name)}, with {headroom:.2f} m of headroom; {remedy}", name
    ground = ground_under(query, point[None])
    if ground[0] >= 0 and world.no_floor[ground[0]]:
        return f"is on {named(world.name_of(ground[0]))}, which is marked as no floor; move it", None
    if slope_of(query, ground)[0] > MAX_SLOPE:
        return f"is where {steep_ground(query, point, ground[0]).why}", None
    probe = query.probe(point[None])
    if probe.clearance[0] and measure_passage(query, at := np.append(point[:2], probe.floor)):
        cause = narrow_passage(query, at[None], agent.min_radius)
        return f"is where {cause.why}", cause.blocker
    waist = point + WAIST * agent.height * rot.Z
    shares, struck = surface.first_hits(waist, waist + agent.radius * COMPASS)
    if np.isfinite(shares.min()):
        name = world.name_of(struck[shares.argmin()])
        return f"is inside {named(name)}, or has no room beside it; move it clear", name
    return (
        "is on ground that is too steep or narrow, marked as no floor, or barred by its tree; move it",
        None,
    )
