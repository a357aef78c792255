"""Measure a laid-out route: its real floor, its headroom, and the room to each side."""

import math

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import grey_closing, grey_opening, minimum_filter1d

from ....math.arrays import Floats
from ....math.polylines import distances_along, lefts, marks, points_at
from ....model.report import Problem
from ....model.route import Route
from ...build.clearance import FARTHEST
from ...build.heightfield import BUMP
from ...build.links import ROOM
from ..nav_query import NavQuery
from ..refusal import place
from .link_traversal import LinkTraversal
from .mode_spans import spans_of

SPACING = 0.5
"""Cells between the samples of a route."""
FITTED = 40
"""Samples at the end of each part whose spacing makes up its length."""
BESIDE = 2.0
"""Cells; how far ahead of or behind the body a wall counts as beside it."""
BRUSH = 0.3
"""Cells; by how much a wall may be measured too near before that is a problem."""
FLOOR_LIFT = 0.2
"""Cells; how far over the grid's floor the search for the real one starts."""
SHORTEST_MARCH = 1.2
"""Cells; the least step of a sideways sample."""
UNSEEN_MARGIN, UNSEEN_SETBACK = 0.5, 0.8
"""Cells; a sample that is off the floor this far before any known wall puts one this far behind it."""


def survey(query: NavQuery, parts: list[Floats | LinkTraversal], who: str) -> Route:
    """Sample the parts, measure along them, and give each stretch its mode."""
    pieces = [_sampled(query, part) for part in parts]
    points = np.vstack([pieces[0][:1], *(piece[1:] for piece in pieces)])
    if len(points) == 1:
        points = points.repeat(2, axis=0)
    ends = np.cumsum([0] + [len(piece) - 1 for piece in pieces])
    traversals = [
        (part, ends[i], ends[i + 1]) for i, part in enumerate(parts) if isinstance(part, LinkTraversal)
    ]
    probe = query.probe(points)
    walked = np.ones(len(points), bool)
    for _, first, last in traversals:
        walked[first + 1 : last] = False
    points[walked, 2] = _real_floor(query, points, probe.floor)[walked]

    left = lefts(points)
    room = _room(query, points, left)
    headroom = _headroom(query, points, left, room)
    for traversal, first, last in traversals:
        points[first : last + 1, 2] = np.linspace(points[first, 2], points[last, 2], last - first + 1)
        inside, link = slice(first + 1, last), traversal.link
        room[inside] = np.minimum(link.room[0], room[[first, last]].min(0))
        ceiling = link.headroom[0] + max(link.entry[0, 2], link.exit[0, 2])
        headroom[inside] = ceiling - points[inside, 2]
    along = distances_along(points)
    spans = spans_of(query, points, along, headroom, traversals)
    cramped = walked & (probe.clearance < query.agent.min_radius - BRUSH * query.cell)
    for _, first, last in traversals:  # a stand is meant to be close to its edge
        cramped[max(first - 3, 0) : last + 4] = False
    problems = [
        Problem(f"{who} brushes the set at {place(point)}; make more room there", who)
        for point in points[cramped][:1]
    ]
    return Route(points, along, headroom, room, spans, tuple(problems))


def _sampled(query: NavQuery, part: Floats | LinkTraversal) -> Floats:
    line = np.array([part.start, part.end]) if isinstance(part, LinkTraversal) else part
    along = distances_along(line)
    if along[-1] < 1e-3:
        return line[:1]
    spacing = SPACING * query.cell
    wanted = marks(along[-1], spacing, math.ceil(along[-1] / spacing), FITTED)
    points = points_at(line, along, wanted)
    if len(line) > 2:
        points[:, :2] = CubicSpline(along, line[:, :2])(wanted)
    return points


def _real_floor(query: NavQuery, points: Floats, cells: Floats) -> Floats:
    """The height of the triangles under the floors of the cells, carried across cracks."""
    rough = np.where(np.isnan(cells), points[:, 2], cells)
    floor = query.world.surface.floor_under(np.column_stack([points[:, :2], rough + FLOOR_LIFT * query.cell]))
    floor = np.where(floor < rough - query.agent.can.kerb - query.cell, rough, floor)
    bridged = grey_closing(floor, 3, mode="nearest")
    return np.where(bridged - floor > BUMP * query.cell, bridged, floor)


def _room(query: NavQuery, points: Floats, left: Floats) -> Floats:
    """Feel sideways from every other sample, and take the nearest wall that is abreast on each side."""
    cell, chosen = query.cell, np.unique(np.append(np.arange(0, len(points), 2), len(points) - 1))
    room = np.full((len(chosen), 2), ROOM * cell)
    each, sides = np.divmod(np.arange(room.size), 2)
    origins, ways = points[chosen][each], left[chosen][each] * (1 - 2 * sides)[:, None]
    samples, going = origins.copy(), np.arange(room.size)
    reached, nearest = np.zeros(room.size), room.reshape(-1)
    known_free = np.zeros(room.size)
    while len(going):
        probe = query.probe(samples[going])
        offsets, way = (probe.wall - origins[going, :2]).clip(-1e3, 1e3), ways[going]
        aside = offsets[:, 0] * way[:, 0] + offsets[:, 1] * way[:, 1]
        ahead = offsets[:, 0] * way[:, 1] - offsets[:, 1] * way[:, 0]
        abreast = (np.abs(ahead) < BESIDE * cell) & (aside > np.abs(ahead))
        nearest[going] = np.minimum(nearest[going], np.where(abreast, aside, np.inf))
        stands = ~np.isnan(probe.floor)
        unseen = going[~stands & (nearest[going] > reached[going] + UNSEEN_MARGIN * cell)]
        guess = np.maximum(reached[unseen] - UNSEEN_SETBACK * cell, known_free[unseen])
        nearest[unseen] = np.minimum(nearest[unseen], guess)
        known_free[going] = reached[going] + probe.clearance
        reached[going] += np.clip(probe.clearance - cell, SHORTEST_MARCH * cell, FARTHEST * cell)
        samples[going] = origins[going] + reached[going, None] * way
        samples[going, 2] = probe.floor
        going = going[stands & (reached[going] < nearest[going] - cell)]
    room = grey_opening(room, (3, 1), mode="nearest")  # one sample alone may overshoot
    return np.column_stack([np.interp(np.arange(len(points)), chosen, side) for side in room.T])


def _headroom(query: NavQuery, points: Floats, left: Floats, room: Floats) -> Floats:
    """Under the lowest ceiling across the shoulders, and within the body's radius ahead and behind."""
    half = np.minimum(query.agent.min_radius - query.cell / 2, room - query.cell).clip(min=0)
    across = np.vstack([points, points + left * half[:, :1], points - left * half[:, 1:]])
    probe = query.probe(across)
    ceiling = np.where(np.isnan(probe.floor), np.inf, probe.floor + probe.headroom).reshape(3, -1).min(0)
    reach = round(query.agent.min_radius / (SPACING * query.cell))
    return minimum_filter1d(ceiling, 2 * reach + 1, mode="nearest") - points[:, 2]
