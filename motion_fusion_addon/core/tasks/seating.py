"""Who sits where: a place for each `sit`, a wait where all are taken, and standing up where it is implied."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..animation.sources.acts.gripping import mass_of
from ..animation.sources.acts.perching import Perch, Sitter, perch_at
from ..animation.sources.acts.seat_entry import best_entry, entries_of, walkable_entries
from ..errors import MotionFusionError
from ..geometry.outlines import axis_of
from ..geometry.seats import SeatEdge, edges_at, edges_of_thing
from ..math import rotations as rot
from ..math.arrays import Floats, point_of
from ..model.shot import Character, Prop, Shot
from ..model.style import is_childlike
from ..model.task import Errand, Task, WorldState
from ..model.things import Thing
from ..navigation.query.refusal import NoRoute
from ..wording import listed
from .cues import TaskKey
from .give import Give
from .go import Go
from .outlook import Prospect, outlook_of
from .pick_up import PickUp
from .put_down import PutDown
from .sit import STANDING_UP, Sit, StandUp
from .talk import Talk
from .wait import Wait

ELBOW_ROOM = 0.02
"""In heights between the room that two who sit side by side need for their arms."""
MOST_TRIED = 12
"""The places on one seat that are tried for one character, the nearest first."""
FACING_A_TABLE = 2.5
"""Metres of walking that it is worth to face a table from a seat with no backrest."""
BY_A_WALL = 6.0
"""The same for a place with room for both arms."""
LONG_GONE = 12.0
"""Seconds. One who comes so long after a place is free does not stop to wait for it."""
BY_A_PROP = np.array([0.7, 1.1])
"""In legs from a prop: where the floor beside it is sought."""
QUEUE = np.array([2.0, 2.6, 3.4])
"""In legs from the stand: where one waits for a place."""


@dataclass(frozen=True, eq=False)
class _Place:
    """A place on a seat, as one character takes it. Its `walker` carries what that then holds."""

    key: TaskKey
    walker: Character
    perch: Perch
    entries: Floats
    left: float
    """When it is free again, in seconds; infinite if it never is."""

    def touches(self, perch: Perch, radius: float) -> bool:
        ends = ((each.stand, each.world(each.hip * (1, 0))) for each in (self.perch, perch))
        return min(map(math.dist, *ends)) < 0.9 * (self.walker.body.radius + radius)


def with_seats(shot: Shot, world: WorldState) -> Shot:
    """Give out the places in the order in which they are come to. Those who stay for good are last."""
    cast, outlook = {who.name: who for who in shot.characters}, outlook_of(shot)
    rises = {
        (name, index): _rises_before(shot, who, index)
        for name, who in cast.items()
        for index, task in enumerate(who.tasks)
        if isinstance(task, Sit)
    }
    places: dict[TaskKey, _Place] = {}
    awaited: dict[TaskKey, list[_Place]] = {}
    for key in sorted(rises, key=lambda key: (rises[key] is None, outlook[key].start)):
        rise = rises[key]
        left = math.inf if rise is None else outlook[key[0], rise - 1].end + STANDING_UP
        others = [each for each in places.values() if each.key[0] != key[0]]
        places[key], before = _place_for(key, cast, outlook[key], left, others, world)
        awaited[key] = [each for each in before if each.left + LONG_GONE > outlook[key].start]
    seated = (_with_places(who, places, rises, awaited, outlook, world) for who in shot.characters)
    return replace(shot, characters=tuple(seated))


def _rises_before(shot: Shot, who: Character, index: int) -> int | None:
    """The index of the task before which one who sits stands up again, or None if it never does."""
    tasks, sit = who.tasks, who.tasks[index]
    if sit.ends_with or getattr(sit, "seconds", None):
        return index + 1
    acts = {task.label: task for each in shot.characters for task in each.tasks if task.label}

    def needs_feet(task: Task) -> bool:
        act = acts[task.joins] if task.joins else task
        if isinstance(act, Talk) and isinstance(task, Errand) and sit.site:
            return bool(task.via) or not act.is_joined_from(sit.site, who.body.height)
        return bool(task.way) or act.needs_feet

    return next((at for at in range(index + 1, len(tasks)) if needs_feet(tasks[at])), None)


def _place_for(
    key: TaskKey,
    cast: dict[str, Character],
    prospect: Prospect,
    left: float,
    taken: list[_Place],
    world: WorldState,
) -> tuple[_Place, list[_Place]]:
    """The best place for a `sit`, and those who have it before."""
    who, sit = cast[key[0]], cast[key[0]].tasks[key[1]]
    assert isinstance(sit, Sit)

    def refusal(why: str) -> MotionFusionError:
        return MotionFusionError(f"{who.name} can't sit {'on' if sit.on else 'at'} {sit.seat_name}: {why}.")

    walker = _laden(key, cast)
    origin, found, faults = np.array((prospect.origin, *sit.via)[-1]), [], []
    if key[1] and isinstance(who.tasks[key[1] - 1], PickUp | PutDown) and not sit.via:
        origin = _floor_beside(origin, walker, world)
    for rim, edge in _spots(sit, who, origin, world):
        child = is_childlike(who.age, who.body.height)
        perch = perch_at(rim, edge.facing, Sitter(who.body), child, world.surface)
        if isinstance(perch, str):
            faults.append(f"{perch}. Choose another seat")
        elif not len(entries := entries_of(perch, who, world)):
            faults.insert(0, "there is no room to get to it. Move it, or what stands before it")
        else:
            before = [each for each in taken if each.touches(perch, who.body.radius)]
            wait = max([0.0, *(each.left + LONG_GONE - prospect.start for each in before)])
            cost = best_entry(entries, perch, origin)[1] - FACING_A_TABLE * _faces_a_table(perch, who, world)
            cost = math.dist(rim, sit.at) if sit.at else cost + BY_A_WALL * _is_by_a_wall(perch, who, world)
            found.append((wait, cost, _Place(key, walker, perch, entries, left), before))
    if not found:
        raise refusal(
            faults[0] if faults else "there is no surface to sit on, level and wide enough. Choose another"
        )
    for wait, _, place, before in sorted(found, key=lambda each: each[:2]):
        if math.isinf(wait):
            holders = dict.fromkeys(
                each.key[0] for *_, before in found for each in before if math.isinf(each.left)
            )
            raise refusal(
                f"it is taken for good by {listed(list(holders), 6)}. Have one get up, or choose another"
            )
        try:
            return replace(
                place, entries=walkable_entries(place.entries, place.perch, origin, walker, world)
            ), before
        except NoRoute as error:
            unreachable = error
    raise refusal(f"there is no way to it. {unreachable}".rstrip("."))


def _laden(key: TaskKey, cast: dict[str, Character]) -> Character:
    """A character with what it holds on the way to a task, as routes give that more room."""
    who, held = cast[key[0]], _held_before(key, cast)
    if who.carry or not held:
        return who
    x, y, z = np.ptp(
        rot.rotate(rot.about(rot.Z, -axis_of(held[-1].triangles)), held[-1].points), axis=0
    ).tolist()
    return replace(who, carry=Prop(held[-1].name, "box", (x, y, z), mass_of(held[-1])))


def _floor_beside(prop: Floats, who: Character, world: WorldState) -> Floats:
    """(3,), about where one stands who handles a prop, which may itself lie on a shelf."""
    leg, router = who.body.leg_length, world.router(who)
    around = (prop + leg * BY_A_PROP[:, None, None] * rot.ahead(np.arange(16) * np.pi / 8)).reshape(-1, 3)
    around = around[np.isinf(world.surface.hits(prop + 0.1 * leg * rot.Z, around + 0.1 * leg * rot.Z))]
    around[:, 2] = world.surface.floor_under(around + 0.1 * leg * rot.Z)
    around = around[around[:, 2] > prop[2] - who.body.height]
    around = around[router.probe(around).clearance >= router.query.agent.radius]
    return around[around[:, 2].round(2).argmin()] if len(around) else prop


def _held_before(key: TaskKey, cast: dict[str, Character]) -> list[Thing]:
    held: list[Thing] = []
    for task in cast[key[0]].tasks[: key[1]]:
        if isinstance(task, PickUp):
            held.append(task.object)
        elif isinstance(task, PutDown | Give):
            held = held[:-1]
        elif task.joins:
            tasks = (((name, at), each) for name, who in cast.items() for at, each in enumerate(who.tasks))
            for giver in (own for own, each in tasks if isinstance(each, Give) and each.label == task.joins):
                held += _held_before(giver, cast)[-1:]
    return held


def _spots(sit: Sit, who: Character, origin: Floats, world: WorldState) -> Iterator[tuple[Floats, SeatEdge]]:
    """The points of a seat's edges at which to try it: evenly spaced, or from a clicked point outwards."""
    body, spots = who.body, []
    half, pitch = Sitter(body).half_width, 2 * body.radius + ELBOW_ROOM * body.height
    if sit.on:
        edges = edges_of_thing(sit.on.triangles, world.surface, body.height)
    else:
        edges = edges_at(np.array(sit.at), world.surface, body.height)
    for edge in edges:
        count = max(int(edge.width / pitch), 1)
        along = (np.arange(count) + 0.5) * edge.width / count
        if sit.at and edge.width > 2 * body.radius:
            clicked = rot.dot(sit.at - edge.points[0], rot.ahead(edge.facing + np.pi / 2))
            along = np.unique(
                np.clip(clicked + pitch * np.arange(-2, 3), body.radius, edge.width - body.radius)
            )
        spots += [(edge.at(each, half), edge) for each in along]
    yield from sorted(spots, key=lambda spot: math.dist(spot[0], sit.at or origin))[:MOST_TRIED]


def _is_by_a_wall(perch: Perch, who: Character, world: WorldState) -> bool:
    """Whether an arm lacks room, on the seat or before it."""
    leg, left = who.body.leg_length, rot.ahead(perch.facing + np.pi / 2)
    chests = perch.world(np.array([perch.hip, (0, who.body.hip_height)]) + np.array([0, 0.4 * leg]))
    sides = np.outer((1, -1), (who.body.radius + 2 * ELBOW_ROOM * who.body.height) * left)[:, None]
    return bool(np.isfinite(world.surface.hits(chests, chests + sides)).any())


def _faces_a_table(perch: Perch, who: Character, world: WorldState) -> bool:
    leg = who.body.leg_length
    top = world.surface.floor_under(perch.world(np.array([0.6 * leg, perch.hip[1] + 0.5 * leg])))
    return bool(top > perch.stand[2] + perch.hip[1])


def _with_places(
    who: Character,
    places: dict[TaskKey, _Place],
    rises: dict[TaskKey, int | None],
    awaited: dict[TaskKey, list[_Place]],
    outlook: dict[TaskKey, Prospect],
    world: WorldState,
) -> Character:
    """A character with its seats settled, and with the tasks that they imply."""
    tasks: list[Task] = []
    seat: tuple[Sit, _Place] | None = None
    for index, task in enumerate([*who.tasks, None]):
        if seat and rises[seat[1].key] == index:
            task, rise = _standing_up(*seat, task, world)
            tasks.append(rise)
            waiting = [outlook[key].origin for key, before in awaited.items() if seat[1] in before]
            if task is None and waiting:
                tasks += _making_way(seat[1], np.array(waiting[0]), who, world)
            seat = None
        if isinstance(task, Sit):
            place = places[who.name, index]
            origin = np.array((outlook[place.key].origin, *task.via)[-1])
            if awaited[place.key]:
                origin = _queue_for(place, origin, who, world)
                tasks.append(
                    Go(
                        to=point_of(origin),
                        via=task.via,
                        speed=task.speed,
                        what=f"the wait for {task.seat_name}",
                    )
                )
                tasks += [
                    Wait(until=_label_of(each), face=place.perch.stand[None]) for each in awaited[place.key]
                ]
                task = replace(task, via=())
            entry = point_of(best_entry(place.entries, place.perch, origin)[0])
            tasks.append(task := replace(task, perch=place.perch, entry=entry))
            seat = task, place
        elif task:
            tasks.append(replace(task, seated=True) if seat else task)
    return replace(who, tasks=tuple(tasks))


def _standing_up(
    sit: Sit, place: _Place, following: Task | None, world: WorldState
) -> tuple[Task | None, StandUp]:
    """The task that follows, and the standing up before it. That takes over the cue which it sits through."""
    onward = (*following.way, following.site)[0] if following else None
    front = place.perch.stand + rot.ahead(place.perch.facing)
    towards = np.array(onward or front)
    with suppress(MotionFusionError):
        entries = walkable_entries(place.entries, place.perch, towards, place.walker, world)
        place = replace(place, entries=entries)
    exit_ = point_of(best_entry(place.entries, place.perch, towards)[0])
    rise = StandUp(perch=place.perch, exit=exit_, onward=onward, clip=sit.clip, label=_label_of(place))
    if following is None or sit.seconds or sit.until or following.joins or following.guests:
        return following, rise
    if following.includes_walk or following.time is None:
        rise = replace(rise, after=following.after, time=following.time, delay=following.delay)
        return replace(following, after=None, time=None, delay=0.0), rise
    return following, rise


def _label_of(place: _Place) -> str:
    return "\0stood up {} {}".format(*place.key)  # No text of a user's holds this character.


def _queue_for(place: _Place, origin: Floats, who: Character, world: WorldState) -> Floats:
    """(3,), where to wait for a place: in sight of it, and on the way there. Failing that, where one is."""
    stand, leg = place.perch.stand, who.body.leg_length
    spots = np.vstack([_spots_round(stand, who, world), origin])
    return spots[(rot.norm(spots - origin) + 1.5 * np.abs(rot.norm(spots - stand) - QUEUE[0] * leg)).argmin()]


def _making_way(place: _Place, theirs: Floats, who: Character, world: WorldState) -> list[Task]:
    """The walk of one who has nowhere to go, away from a place that another comes to from somewhere."""
    stand = place.perch.stand
    spots = _spots_round(stand, who, world)
    costs = 2 * rot.norm(spots - stand) - rot.norm(spots - _queue_for(place, theirs, who, world))
    return [Go(to=point_of(spots[costs.argmin()]), what="its way from the seat")] if len(spots) else []


def _spots_round(stand: Floats, who: Character, world: WorldState) -> Floats:
    """(n, 3), free floor in sight of the stand before a seat, and out of its way."""
    leg = who.body.leg_length
    spots = (stand + leg * QUEUE[:, None, None] * rot.ahead(np.linspace(0, 2 * np.pi, 16))).reshape(-1, 3)
    probe, eyes = world.router(who).probe(spots), who.body.eye_height * rot.Z
    spots[:, 2] = probe.floor
    spots = spots[(probe.clearance > 2 * who.body.radius) & probe.plain]
    return spots[np.isinf(world.surface.hits(spots + eyes, stand + eyes))]
