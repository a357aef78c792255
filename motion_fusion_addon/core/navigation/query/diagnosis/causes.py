"""What stands in the way, in words: the object, its measure, and the body's limit."""

import math
from dataclasses import dataclass

import numpy as np

from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.abilities import MAX_SLOPE
from ....model.modes import Mode
from ...build.heightfield import BUMP, RIDGE
from ...build.links import LANDING, LINK_MODES, SIDE_HEIGHTS, OffMeshLinks
from ..nav_query import NavQuery
from ..query_filter import LinkMeasure, link_measures
from ..refusal import named
from .measuring import GRAIN, cross_section, ground_under, measure_passage, overhead, slope_of

SHORTEST_TREAD = 2.0
"""Cells; a shorter tread may hold no cell that is clear of both its risers."""
LOW_CEILING = 0.5
"""Of the least headroom that a body needs; what hangs lower than this is spoken of as a wall."""
_VERBS = {Mode.STEP_OVER: "step over", Mode.CLIMB: "climb", Mode.DROP: "drop", Mode.JUMP: "jump"}
_REMEDY = "Change the set there, or move the goal"


@dataclass(frozen=True, eq=False)
class Cause:
    """Why a way ends at a point.

    Attributes:
        blocker: The object without which it might go on.
        is_wall: Whether that shuts the way altogether, rather than by some measure.
        may_be_aside: Whether it may only be at the side of a way that is too narrow.
    """

    at: Floats
    why: str
    blocker: str | None = None
    is_wall: bool = False
    may_be_aside: bool = False


def low_ceiling(query: NavQuery, at: Floats, name: str | None, headroom: float) -> Cause:
    """Something is too low to stoop under."""
    has, needs = _metres(headroom, query.agent.can.stoop)
    return Cause(at, f"{named(name)} leaves {has} of headroom; it needs {needs}. {_REMEDY}", name)


def narrow_passage(query: NavQuery, spots: Floats, half_width: float) -> Cause:
    """The grid has only `half_width` at one of (n, 3) spots: beside rails and edges, less than there is."""
    least = 2 * query.agent.min_radius
    found = [(passage, at) for at in spots if (passage := measure_passage(query, at))]
    if not found:
        return Cause(spots[0], f"the way is narrower than the {least:.2f} m that it needs; widen it")
    passage, at = min(found, key=lambda each: each[0].width)
    first, second = passage.sides
    between = f"(each side is {first})" if first == second else f"between {first} and {second}"
    if passage.width < least:
        has, needs = _metres(passage.width, least)
    else:
        has, needs = _metres(passage.width, passage.width + max(least - 2 * half_width, query.cell / 2))
        needs = f"about {needs} there"
    return Cause(at, f"it is {has} wide {between}; it needs {needs}. Widen it", passage.obstacle)


def narrow_strip(query: NavQuery, at: Floats) -> Cause:
    """A point is on a raised strip that the grid takes for an obstacle rather than a floor."""
    name, least = named(query.world.name_of(int(ground_under(query, at)))), (RIDGE + 1) * query.cell
    return Cause(
        at,
        f"the top of {name} is narrower than the {least:.2f} m that it needs to walk on; widen it",
        may_be_aside=True,
    )


def steep_ground(query: NavQuery, at: Floats, triangle: int) -> Cause:
    """A slope is past the limit."""
    name, degrees = query.world.name_of(triangle), math.degrees(slope_of(query, np.array([triangle]))[0])
    most = math.degrees(MAX_SLOPE)
    slope = f"{degrees:.{int(degrees < most + 1)}f}°"
    return Cause(
        at, f"{named(name)} is too steep, at {slope}; it walks on {most:.0f}° at most. Add a ramp or stairs"
    )


def wall(query: NavQuery, start: Floats, end: Floats, triangle: int) -> Cause:
    """An object stands or hangs across a line on the floor."""
    world, can = query.world, query.agent.can
    name = world.name_of(triangle)
    heights, struck = cross_section(query, start, end, can.climb + can.stoop)
    own = heights[[world.name_of(each) == name and each >= 0 for each in struck]]
    if len(own) and LOW_CEILING * can.stoop < own[0] < can.stoop:
        return low_ceiling(query, start, *overhead(query, start, end, can.stoop)[::-1])
    if len(own) and can.step_over_height < own[-1] < can.climb and not world.in_doors[triangle]:
        has, most = _metres(own[-1] + GRAIN * query.cell / 2, can.step_over_height)
        why = f"{named(name)} is in the way: it is {has} high, and it steps over {most} at most"
        return Cause(start, f"{why}. Move it, or have it ignored", name)
    return Cause(
        start, f"{named(name)} is in the way; open or move it, or have it ignored", name, is_wall=True
    )


def rough_ground(query: NavQuery, line: Floats) -> Cause | None:
    """What is wrong with the ground under (n, 3) close points on the grid's floors, if anything is."""
    world, cell, kerb = query.world, query.cell, query.agent.can.kerb
    floors = world.surface.floor_under(line + cell / 2 * rot.Z)
    line = np.column_stack([line[:, :2], floors])[np.isfinite(floors)]
    triangles, runs = ground_under(query, line), np.hypot(*np.diff(line[:, :2], axis=0).T)
    if len(marked := np.flatnonzero(world.no_floor[triangles] & (triangles >= 0))):
        floor = named(world.name_of(triangles[marked[0]]))
        return Cause(line[marked[0]], f"{floor} is marked as no floor; remove the mark, or move the goal")
    slopes, rises = slope_of(query, triangles), np.diff(line[:, 2])
    steep = np.flatnonzero(slopes > MAX_SLOPE)
    if len(steep) and np.ptp(line[steep, 2]) > cell and runs[steep[:-1]].sum() > cell:
        return steep_ground(query, line[steep[0]], triangles[steep[slopes[steep].argsort()[len(steep) // 2]]])
    risers = np.flatnonzero(np.abs(rises) > BUMP * cell)
    tops = triangles[risers + (rises[risers] > 0)]
    if len(high := np.flatnonzero(np.abs(rises[risers]) > kerb)):
        riser, name = risers[high[0]], world.name_of(tops[high[0]])
        return Cause(line[riser], f"{_high_step(query, name, rises[riser])}. {_REMEDY}")
    treads = np.diff(np.cumsum(runs)[risers])
    onward = rises[risers[1:]] * rises[risers[:-1]] > 0
    for tread in np.flatnonzero(onward & (treads < SHORTEST_TREAD * cell))[:1]:
        has, needs = _metres(treads[tread], SHORTEST_TREAD * cell)
        why = f"a tread of {named(world.name_of(tops[tread]))} is {has} deep; it needs {needs}. {_REMEDY}"
        return Cause(line[risers[tread]], why, may_be_aside=True)
    return None


def failed_link(query: NavQuery, link: OffMeshLinks) -> Cause | None:
    """The first limit that one link is past, if there is one."""
    missed = [(measure, limit) for measure, limit in query.filter.limits(link).items() if limit.miss[0] > 0]
    if not missed:
        return None
    (measure, limit), world, mode = missed[0], query.world, LINK_MODES[link.kinds[0]]
    inset = query.cell / 2 * link.way[0]
    edges = np.array([link.near[0] - inset, link.far[0] + inset])
    if mode is Mode.STEP_OVER:
        before = behind = _obstacle(query, link)
    else:
        before, behind = (world.name_of(triangle) for triangle in ground_under(query, edges))
    here, there = named(before), named(behind)
    gap = f"a gap in {here}" if before == behind else f"a gap between {here} and {there}"
    has, most = _metres(limit.value[0], limit.bound[0])
    why = {
        LinkMeasure.HEIGHT: f"{here} is {has} high; it steps over {most} at most",
        LinkMeasure.DEPTH: f"{here} is {has} deep; it steps over {most} at most",
        LinkMeasure.STEP: f"the floors beside {here} differ by {has}; it steps over with {most} at most",
        LinkMeasure.CLIMB: f"a ledge of {there} is {has} high; it climbs {most} at most",
        LinkMeasure.HANDS: f"it has to climb {has} onto {there}, which it can't while it carries something",
        LinkMeasure.DROP: f"the floor falls {has} from {here}; it drops {most} at most",
        LinkMeasure.GAP: f"{gap} is {has} wide; it jumps {most} at most",
        LinkMeasure.GAP_RISE: f"the sides of {gap} differ by {has} in height; it jumps with {most} at most",
    }.get(measure)
    if why:
        return Cause(link.entry[0], f"{why}. {_REMEDY}", before if mode is Mode.STEP_OVER else None)
    what = {Mode.CLIMB: f"onto {there}", Mode.DROP: f"from {here}", Mode.JUMP: gap}.get(mode, here)
    lack, blocker = _lack_of_room(query, link, measure, float(limit.value[0]), float(limit.bound[0]))
    why, rise = f"it has too little room to {_VERBS[mode]} {what}", link_measures(link)[2][0]
    if measure is LinkMeasure.STANDING_ROOM and abs(rise) > query.agent.can.kerb and mode is not Mode.JUMP:
        why = _high_step(query, behind if rise > 0 else before, rise)
    return Cause(link.entry[0], f"{why}: {lack}. {_REMEDY}", None if blocker in (before, behind) else blocker)


def _obstacle(query: NavQuery, link: OffMeshLinks) -> str | None:
    """What is stepped over; for a slot, the floor before it."""
    middle = (link.near[0] + link.far[0]) / 2
    struck = ground_under(query, np.array([middle, link.entry[0]]))
    return query.world.name_of(struck[int(struck[0] < 0)])


def _lack_of_room(
    query: NavQuery, link: OffMeshLinks, measure: LinkMeasure, value: float, bound: float
) -> tuple[str, str | None]:
    """What leaves too little room over, beside or behind a link, and that object's name."""
    world, cell, way = query.world, query.cell, link.way[0]
    ends = np.array([link.entry[0], link.exit[0]])
    top = max(link.near[0, 2], link.far[0, 2])
    if measure is LinkMeasure.HEADROOM:
        over = top - ends[:, 2].max()
        start, end = ends * (1, 1, 0) + top * rot.Z
        headroom, name = overhead(query, start, end, bound - over + LANDING * cell)
        has, needs = _metres(headroom + over if headroom + over < bound else value, bound)
        return f"{named(name)} leaves {has} of headroom, and it needs {needs}", name
    has, needs = _metres(value, bound)
    if measure is LinkMeasure.STANDING_ROOM:
        shins = ends + query.agent.can.kerb / 2 * rot.Z + cell * rot.Z
        shares, struck = world.surface.first_hits(shins, shins + 2 * LANDING * cell * np.array([-way, way]))
        name = world.name_of(struck[shares.argmin()])
        return f"{named(name)} leaves {has} of floor to stand on, and it needs {needs}", name
    line = np.linspace(link.near[0] - cell / 2 * way, link.far[0] + cell / 2 * way, 4) * (1, 1, 0)
    eyes = (line[:, None] + (top + SIDE_HEIGHTS[:, None] * cell) * rot.Z).reshape(-1, 3)
    shares, struck = world.surface.first_hits(
        eyes, eyes + np.outer([1, -1], np.cross(rot.Z, way))[:, None] * bound
    )
    names = [world.name_of(each[share.argmin()]) for each, share in zip(struck, shares, strict=True)]
    sides = " and ".join(dict.fromkeys(named(name) for name in names if name)) or named(None)
    return f"it is {has} wide beside {sides}, and it needs {needs}", next(filter(None, names), None)


def _high_step(query: NavQuery, name: str | None, rise: float) -> str:
    has, most = _metres(abs(rise), query.agent.can.kerb)
    lack = f"has too little room to {'climb' if rise > 0 else 'drop'}"
    return f"a step of {named(name)} is {has} high; it takes {most} at most in its stride, and {lack}"


def _metres(value: float, limit: float) -> tuple[str, str]:
    """A length and its limit, to the centimetre unless they would then look the same."""
    digits = 2 + (f"{value:.2f}" == f"{limit:.2f}")
    return f"{value:.{digits}f} m", f"{limit:.{digits}f} m"
