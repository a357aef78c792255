"""Link traversals: an off-mesh link that a route takes, slid along its edge to suit the route."""

from dataclasses import dataclass, replace

import numpy as np

from ....math import rotations as rot
from ....math.arrays import Bools, Floats, point_of
from ....model.machine.reasons import reason
from ....model.modes import Mode
from ....model.route import Manner, Obstacle
from ...build.links import LANDING, OffMeshLinks
from ..nav_query import NavQuery

FURTHEST_SLIDE = 8.0
"""Cells; how far a link may be moved along its edge."""
SIBLING_SPACING = 4.5
"""Cells; like links further apart than this may have something between them."""
SAME_EDGE = 0.08
"""Cells; links whose edges are in line to within this cross the same obstacle."""
RUN_UP = 2.0
"""Times a stand's distance from its edge: the way that it takes to line up with a link."""
OVERSHOOT = 1.5
"""Cells; how far it may slide past the last of the like links."""


@dataclass(frozen=True, eq=False)
class LinkTraversal:
    """One off-mesh link as it is taken, with the places to stand before and behind it.

    Attributes:
        link: Holds just this one.
        start, end: (3,), the stands.
        slide: How far it may be moved to the left, from the least to the most.
    """

    link: OffMeshLinks
    manner: Manner
    start: Floats
    end: Floats
    slide: tuple[float, float]

    @property
    def way(self) -> Floats:
        """(3,), the direction in which it is taken."""
        return self.link.way[0]

    def in_line(self, before: Floats, after: Floats) -> "LinkTraversal":
        """Moved along its edge towards the line between the corners before and after it."""
        left, middle = np.cross(rot.Z, self.way), (self.start + self.end) / 2
        run_up = RUN_UP * np.hypot(*(self.start - self.link.near[0])[:2])
        gaps = np.abs(np.array([self.start - before, after - self.end]) @ self.way)
        back, ahead = (gaps - run_up).clip(min=1e-6)
        wanted = ((before - middle) @ left * ahead + (after - middle) @ left * back) / (ahead + back)
        slide = float(np.clip(wanted, *self.slide))
        near, far = self.link.near + slide * left, self.link.far + slide * left
        link = replace(self.link, near=near, far=far, room=self.link.room + np.array([-slide, slide]))
        obstacle = Obstacle(point_of(near[0]), point_of(far[0]))
        manner = replace(self.manner, obstacle=None if self.manner.mode is Mode.STAIRS else obstacle)
        return LinkTraversal(link, manner, self.start + slide * left, self.end + slide * left, (0.0, 0.0))


def traversal_of(query: NavQuery, links: OffMeshLinks, chosen: int, usable: Bools) -> LinkTraversal:
    """The traversal of the `chosen` link, given which of the links the character can take."""
    query_filter, link = query.filter, links[np.array([chosen])]
    state = query_filter.machine.states[query_filter.link_states(link)[0]]
    manner = Manner(
        state.mode, reason(query_filter.machine, state, query_filter.link_facts(link)), state.id, state.clip
    )
    stand_off = query.agent.can.stand_off * link.way[0]
    start, end = link.near[0] - stand_off, link.far[0] + stand_off
    start[2], end[2] = link.entry[0, 2], link.exit[0, 2]
    return LinkTraversal(link, manner, start, end, _slide(query, links, chosen, usable))


def _slide(query: NavQuery, links: OffMeshLinks, chosen: int, usable: Bools) -> tuple[float, float]:
    """How far a link may slide left: as far as like links with room run on, but in a door to its middle."""
    cell, wall_clearance = query.cell, query.agent.wall_clearance
    left = np.cross(rot.Z, links.way[chosen])
    aside = (links.near - links.near[chosen]) @ left
    same = (links.kinds == links.kinds[chosen]) & (np.abs(aside) < FURTHEST_SLIDE * cell)
    same &= usable
    for edges in (links.near, links.far):
        same &= np.abs(edges - edges[chosen] - aside[:, None] * left).max(1) < SAME_EDGE * cell
    siblings = np.flatnonzero(same)[np.argsort(aside[same])]
    runs = np.cumsum(np.diff(aside[siblings], prepend=-np.inf) > SIBLING_SPACING * cell)
    siblings = siblings[runs == runs[siblings == chosen]]
    back = LANDING * cell * links.way[chosen]
    landings = np.vstack([links.entry[siblings] - back, links.exit[siblings] + back])
    clearance = query.probe(landings).clearance.reshape(2, -1).min(0)
    onward = clearance.max() >= query.agent.min_radius  # else the next edge is there, all along
    spots = aside[
        siblings[clearance >= onward * min(wall_clearance, clearance.max() - cell) - SAME_EDGE * cell]
    ]
    on_left, on_right = links.room[chosen]
    keep = min(wall_clearance, (on_left + on_right) / 2)
    low, high = np.clip(spots[[0, -1]], keep - on_right, on_left - keep).clip(
        spots[0] - OVERSHOOT * cell, spots[-1] + OVERSHOOT * cell
    )
    return float(low), float(high)
