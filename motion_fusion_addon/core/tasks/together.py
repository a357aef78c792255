"""A `go` that others join, as the tasks that it stands for: all muster, and then keep up with its owner."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Point, point_of
from ..model.settings import declared
from ..model.shot import Shot
from ..model.style import Styled
from ..model.task import Anchor, BodyState, Task, WorldState
from ..wording import listed
from .cues import TaskKey, cues_of
from .follow import Escorting
from .go import Go
from .wait import Wait

NEAR_ENOUGH = 2.0
"""Metres. One who is so near to where it would come to stays where it is."""
APART = 2.8
"""In body radii between two who muster."""
TURNS = np.radians([0, 35, -35, 70, -70, 105, -105, 140, -140, 180])
"""Round the owner, from the side that one comes from: the places that are tried, in order."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Muster(Task):
    """Come together where the owner of this task stands."""

    do = "muster"
    most_guests = Go.most_guests

    @property
    def needs_feet(self) -> bool:
        return True

    def meeting_point(self, world: WorldState) -> Point | None:
        return world.party[0].position

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        owner, *others = world.party
        coming = [each for each in others if math.dist(each.position, each.coming_from or ()) > NEAR_ENOUGH]
        taken = [each.position for each in world.party if each not in coming]
        for each in coming[: coming.index(body) + 1] if body in coming else ():
            taken.append(self._free_place(each, owner, taken, world))
        return Anchor(taken[-1] if body in coming else None)

    def _free_place(self, body: BodyState, owner: BodyState, taken: list[Point], world: WorldState) -> Point:
        who, line = body.character, np.subtract(body.coming_from or body.position, owner.position)
        turned = rot.rotate(rot.about(rot.Z, TURNS), line)
        places = owner.position + np.concatenate([turned, 1.7 * turned])
        probe, eyes = world.router(who).probe(places), who.body.eye_height * rot.Z
        places[:, 2] = probe.floor
        places = places[probe.clearance >= who.body.radius]
        places = places[np.isinf(world.surface.hits(places + eyes, owner.position + eyes))]
        places = places[rot.norm(places[:, None] - taken).min(1) > APART * who.body.radius]
        if not len(places):
            names = listed([each.character.name for each in world.party], 6)
            raise MotionFusionError(
                f"{names} have no room to come together where {owner.character.name} stands: "
                "have them meet at a wider place first."
            )
        return point_of(places[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Accompany(Escorting):
    """Walk beside the owner of the `go` that is labelled `walk`, and ends at `goal`."""

    do = "join"
    starts_with_it = True

    walk: str
    goal: Point

    @property
    def site(self) -> Point | None:
        return self.goal

    @property
    def ends_with(self) -> str:
        return self.walk


def with_groups(shot: Shot) -> Shot:
    """The shot with no `go` that is joined."""
    cast = {who.name: who for who in shot.characters}
    parts: dict[TaskKey, list[Task]] = {}
    for party in cues_of({name: who.tasks for name, who in cast.items()}).parties:
        go, *joins = (cast[name].tasks[index] for name, index in party)
        if not (joins and isinstance(go, Go)):
            continue
        assert go.label is not None
        names = [name for name, _ in party]
        cued = any(task.after or task.time or task.delay for task in (go, *joins))
        under_way = not cued and all(cast[name].moving and not index for name, index in party)
        # No text of a user's holds the first character of these.
        ready, muster = f"\0ready for {go.label}", f"\0muster for {go.label}"
        what = f"the walk of {listed(names, 6)}"
        cue: dict[str, Any] = {"after": go.after, "delay": go.delay * (go.time is None)}
        before = [Wait(label=ready, what=what, **cue), Muster(label=muster, what=what, **_manner(go))]
        go = replace(go, after=None, delay=go.delay - cue["delay"], companions=tuple(names[1:]))
        parts[party[0]] = [*([] if under_way else before), go]
        for (name, index), join in zip(party[1:], joins, strict=True):
            # One who sits stays so until the owner is ready. Any other comes as soon as it can.
            sits = any(task.do == "sit" for task in cast[name].tasks[:index][-1:])
            before = [Wait(after=ready, what=what)] * sits
            before.append(replace(join, task=muster, at=None, label=None, number=0))  # type: ignore[call-arg]
            others = tuple(each for each in names if each != name)
            walk = Accompany(
                walk=go.label or "",
                goal=go.to,
                label=join.label,
                number=join.number,
                companions=others,
                **_manner(join),
            )
            parts[name, index] = [*([] if under_way else before), walk]
    tasks = {
        name: tuple(part for at, task in enumerate(who.tasks) for part in parts.get((name, at), [task]))
        for name, who in cast.items()
    }
    return replace(shot, characters=tuple(replace(who, tasks=tasks[name]) for name, who in cast.items()))


def _manner(task: Task) -> dict[str, Any]:
    return {name: getattr(task, name) for name in ("look", *declared(Styled))}
