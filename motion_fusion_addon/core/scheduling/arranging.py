"""Before a shot is planned: the tasks that things and company imply, and the set that is then walked."""

from dataclasses import dataclass, replace

from ..animation.sources.acts.doorway import Doorway
from ..math.arrays import Floats
from ..model.shot import Shot
from ..progress import Job, part
from ..tasks import kinds
from .company.ties import with_ties
from .doors.hanging import hung
from .doors.openers import crossings_in, with_openers
from .planning_pass import plan_pass
from .staging.itinerary import itineraries_of, world_for
from .staging.route_cache import RouteCache
from .timing.solo_planner import SoloPlanner

PASSING_ROOM = 2.4
"""In body radii: one leaf of a double door that is so wide is opened alone."""


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A shot with all its tasks, and a planner in whose set the `doorways` that it uses stand open.

    Attributes:
        still: The triangles of the leaves that nobody moves, by name.
    """

    shot: Shot
    planner: SoloPlanner
    doorways: list[Doorway]
    still: dict[str, Floats]


def arrangement_of(shot: Shot, planner: SoloPlanner) -> Job[Arrangement]:
    """`planner` has the set without any leaves, in which every door is a way."""
    bare = planner.routes.world

    def among(added: dict[str, Floats]) -> SoloPlanner:
        return replace(planner, routes=RouteCache(bare.including(added), shot.planner, planner.routes.memo))

    widest = max(who.body.radius for who in shot.characters)
    doors = hung(shot.doors, bare, PASSING_ROOM * widest)
    planner, used = (
        among(doors.ajar) if doors.ajar else planner,
        {type(task) for who in shot.characters for task in who.tasks},
    )
    for arranged in dict.fromkeys(kind.arranged for kind in kinds().values() if kind in used):
        shot = arranged(shot, world_for((), shot, planner.routes))
    shot = yield from with_ties(shot, planner)
    if not doors.doorways:
        return Arrangement(shot, planner, [], doors.ajar)
    itineraries = yield from part(itineraries_of(shot, planner.routes), 0.0, 0.8)
    # One who opens a door goes straight to it, however early that makes it for a meeting behind it.
    unhindered = plan_pass(itineraries, list(itineraries.legs), planner, shot.seed, dawdling=False)
    forecast = yield from part(unhindered, 0.8, 1.0)
    crossings = crossings_in(forecast, doors.doorways)
    doorways = list(dict.fromkeys(each.doorway for each in crossings))
    leaves = [(leaf, doorway in doorways) for doorway in doors.doorways for leaf in doorway.leaves]
    still = doors.ajar | {leaf.parts[0]: leaf.triangles for leaf, moves in leaves if not moves}
    wide = {leaf.parts[0]: leaf.world(leaf.own(leaf.triangles), 1.0) for leaf, moves in leaves if moves}
    return Arrangement(with_openers(shot, crossings, doors.faults), among(still | wide), doorways, still)
