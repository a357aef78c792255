"""Who has which prop when: the grip and the stand for each task that handles one, and who holds what."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ..animation.sources.acts.gripping import Grip, mass_of
from ..animation.sources.acts.reaching import FAULTS, NO_ROOM, Reach, facings_to, reach_for
from ..errors import MotionFusionError
from ..geometry.outlines import axis_of, base_of
from ..math import rotations as rot
from ..math.arrays import Floats, Point, point_of
from ..model.abilities import abilities_of
from ..model.shot import Character, Shot
from ..model.task import Task, WorldState
from ..model.things import Thing
from ..navigation.query.refusal import NoRoute, place
from ..skeleton.joints import LEFT, RIGHT
from .cues import TaskKey, cues_of
from .give import Give
from .outlook import outlook_of
from .pick_up import PickUp
from .put_down import PutDown
from .wait import Wait

SIDES_OF: dict[str, list[tuple[int, ...]]] = {
    "auto": [(RIGHT,), (LEFT,), (LEFT, RIGHT)],
    "left": [(LEFT,)],
    "right": [(RIGHT,)],
    "both": [(LEFT, RIGHT)],
}
"""By `hands`, those to try, in order."""
METRES_A_STRAIN = 5.0
"""How far one walks to be spared a full bend."""
ADVICE = "Move it nearer to an edge with free floor before it, at a height that suits"
ROUTES_TRIED = 3
SUPPORT_WITHIN = 0.06
"""In heights above or below the given point: where the surface to put a prop on has to be."""
HANDLED_GAP = 0.75
"""The share of its radius that a body keeps from a prop on the floor that it is about to take, or has left.
"""


@dataclass
class _Whereabouts:
    """One prop: where its base lies and how it is turned, or who has it; and the task that left it so."""

    thing: Thing
    base: Floats
    turned: float = 0.0
    holder: str | None = None
    left_by: TaskKey | None = None


@dataclass
class _Custody:
    """The cast's tasks as they are filled in, one after the other."""

    cast: dict[str, Character]
    world: WorldState
    tasks: dict[TaskKey, Task]
    props: dict[str, _Whereabouts] = field(default_factory=dict)
    held: dict[str, list[Grip]] = field(default_factory=dict)
    waits: dict[TaskKey, TaskKey] = field(default_factory=dict)
    """For each pick-up, any put-down of another's that comes before it."""

    def hands_on_the_way(self, key: TaskKey) -> None:
        """Note on a task what its character holds on the way to it."""
        who, task = self.cast[key[0]], self.tasks[key]
        if not (held := self.held.setdefault(key[0], [])):
            return
        load = max((grip.load for grip in held), key=lambda each: max(each.size))
        sides = tuple(side for grip in held for side in grip.sides)
        load = replace(load, mass=sum(grip.mass for grip in held))
        self.tasks[key] = replace(
            task, load=load, busy_hands=sides, balancing=any(grip.balances for grip in held)
        )
        if fault := self.tasks[key].fault_with_load():
            raise MotionFusionError(f"{who.name} holds '{load.name}', and {fault}: put it down first.")

    def pick_up(self, key: TaskKey, task: PickUp, origin: Point) -> None:
        who, thing = self.cast[key[0]], task.object
        prop = self.props.setdefault(thing.name, _Whereabouts(thing, base_of(thing.triangles)))

        def refusal(why: str) -> MotionFusionError:
            return MotionFusionError(f"{who.name} can't pick up '{thing.name}': {why}.")

        if prop.holder:
            raise refusal(f"{prop.holder} still has it. Add a 'put_down' or a 'give' first")
        mass, tried = task.mass or mass_of(thing), SIDES_OF["both" if task.hold == "balance" else task.hands]
        balances = task.hold == "balance"

        def best_of(facings: Floats, hands: list[tuple[int, ...]]) -> tuple[Grip, Reach]:
            turns = prop.turned - facings
            grips = self._grips(
                who,
                lambda sides: [Grip(thing, who.body, sides, each, mass, balances) for each in turns],
                hands,
                refusal,
            )
            return self._best(
                who, [(each, prop.turned - each.turn) for each in grips], prop.base, origin, refusal
            )

        def from_a_slant() -> Iterator[tuple[Grip, Reach]]:
            """By a wall, one hand may still get at it so; and either hand, if the other can't."""
            for hands in (each for each in tried if len(each) == 1):
                with suppress(MotionFusionError):
                    yield best_of(square[0] + np.arange(16) * np.pi / 8, [hands])

        square, kerb = facings_to(thing.triangles, prop.turned), abilities_of(who.body).kerb
        try:
            grip, reach = best_of(square, tried)
        except MotionFusionError as error:
            if not (slanted := next(from_a_slant(), None)):
                raise error from None
            grip, reach = slanted
        if reach.stand[2] > max(origin[2], prop.base[2] - 2 * kerb) + kerb:  # on what it lies on, as a table
            lower = (each for each in from_a_slant() if each[1].stand[2] < reach.stand[2] - kerb)
            grip, reach = next(lower, (grip, reach))
        in_the_way = self._is_in_the_way(who, reach)
        shared = prop.left_by is not None and prop.left_by[0] != who.name
        self.tasks[key] = replace(task, grip=grip, reach=reach, in_the_way=in_the_way, alone=not shared)
        if prop.left_by:
            self.tasks[prop.left_by] = replace(self.tasks[prop.left_by], in_the_way=False)  # type: ignore[call-arg]
            self.waits |= {key: prop.left_by} if shared else {}
        if in_the_way:
            since = prop.left_by[1] + 1 if prop.left_by and not shared else 0
            self._keep_clear(who, range(since, key[1] + 1), grip, reach)
        prop.holder = who.name
        self.held[who.name].append(grip)

    def put_down(self, key: TaskKey, task: PutDown, origin: Point) -> None:
        who, grip = self.cast[key[0]], self._last_taken(key, "put down")

        def refusal(why: str) -> MotionFusionError:
            return MotionFusionError(
                f"{who.name} can't put '{grip.thing.name}' down at {place(np.array(task.at))}: {why}."
            )

        within = SUPPORT_WITHIN * who.body.height
        base = np.append(task.at[:2], self.world.surface.floor_under(task.at + within / 2 * rot.Z))
        if base[2] < task.at[2] - within:
            raise refusal("there is nothing under that place. Move it onto a surface")
        for other in (each for each in self.props.values() if not each.holder):
            if (
                math.dist(other.base, base)
                < np.abs(grip.box[:, :2]).min() + np.ptp(other.thing.points, axis=0)[:2].min() / 2
            ):
                raise refusal(f"'{other.thing.name}' lies there. Move the place")
        facings = self._square_to_the_set(base, who) + np.arange(16) * np.pi / 8
        _, reach = self._best(
            replace(who, carry=grip.load), [(grip, float(each)) for each in facings], base, origin, refusal
        )
        in_the_way = self._is_in_the_way(who, reach)
        self.tasks[key] = replace(task, grip=grip, reach=reach, in_the_way=in_the_way)
        if in_the_way:
            self._keep_clear(who, range(key[1] + 1, len(who.tasks)), grip, reach)
        self.props[grip.thing.name] = _Whereabouts(grip.thing, base, reach.facing + grip.turn, None, key)

    def give(self, key: TaskKey, task: Give, receiver: str) -> None:
        grip, who = self._last_taken(key, "give"), self.cast[receiver]

        def refusal(why: str) -> MotionFusionError:
            return MotionFusionError(f"{receiver} can't take '{grip.thing.name}' from {key[0]}: {why}.")

        tried = list(dict.fromkeys([grip.sides, *SIDES_OF["auto"]]))
        (taken,) = self._grips(
            who,
            lambda sides: [replace(grip, body=who.body, sides=sides, turn=grip.turn - np.pi, balances=False)],
            tried,
            refusal,
        )
        self.tasks[key] = replace(task, grips=(grip, taken))
        self.props[grip.thing.name].holder = receiver
        self.held[receiver].append(taken)

    def _last_taken(self, key: TaskKey, verb: str) -> Grip:
        if not self.held[key[0]]:
            number = self.tasks[key].number
            raise MotionFusionError(
                f"{key[0]} has nothing to {verb} in task {number}: add a 'pick_up' before it."
            )
        return self.held[key[0]].pop()

    def _grips(
        self,
        who: Character,
        grips_with: Callable[[tuple[int, ...]], list[Grip]],
        tried: list[tuple[int, ...]],
        refusal: Callable[[str], MotionFusionError],
    ) -> list[Grip]:
        """The grips that hold, with the first of some sets of hands that is free and has any."""
        busy = {side: grip.thing.name for grip in self.held[who.name] for side in grip.sides}
        busy |= dict.fromkeys((LEFT, RIGHT), who.carry.name) if who.carry else {}
        fault = None
        for sides in tried:
            grips = grips_with(sides)
            if not (sound := [grip for grip in grips if not grip.fault()]):
                fault = fault if fault and "full" in fault else grips[0].fault()
            elif full := busy.keys() & set(sides):
                fault = f"its hands are full with '{busy[min(full)]}'. Put that down first"
            else:
                return sound
        raise refusal(fault or "")

    def _best(
        self,
        who: Character,
        tried: list[tuple[Grip, float]],
        base: Floats,
        origin: Point,
        refusal: Callable[[str], MotionFusionError],
    ) -> tuple[Grip, Reach]:
        """Of some grips, each with its facing, the one that is least strain and least far to walk to."""
        walker = replace(who, carry=who.carry or tried[0][0].load)
        found = [(grip, reach_for(grip, base, facing, walker, self.world)) for grip, facing in tried]
        good = [(grip, *each) for grip, each in found if not isinstance(each, str)]
        good.sort(key=lambda each: METRES_A_STRAIN * each[2] + math.dist(origin, each[1].stand))
        routed, unreachable = [], []
        for grip, reach, strain in good:
            try:
                length = self.world.router(who).route(origin, reach.stand).along[-1]
            except NoRoute as error:
                unreachable.append(error)
                continue
            routed.append((METRES_A_STRAIN * strain + length, grip, reach))
            if len(routed) == ROUTES_TRIED or length < 1.1 * math.dist(origin, reach.stand):
                break
        faults = [each for _, each in found if isinstance(each, str)]
        if not routed and (not good or set(faults) - {NO_ROOM}):
            commonest = max(FAULTS, key=lambda each: faults.count(each) if each != NO_ROOM else 0.5)
            raise refusal(f"{commonest}. {ADVICE}")
        if not routed:
            raise refusal(f"there is no way to it. {unreachable[0]}".rstrip("."))
        return min(routed, key=lambda each: each[0])[1:]

    def _square_to_the_set(self, base: Floats, who: Character) -> float:
        """Radians from +X to the nearest edge of what a place is on, or to the nearest wall."""
        starts = base + np.array([[[-0.01]], [[0.05]]]) * rot.Z
        ways = who.body.leg_length * rot.ahead(np.linspace(0, 2 * np.pi, 16, endpoint=False))
        shares, struck = self.world.surface.first_hits(starts, starts + ways)
        return (
            axis_of(self.world.surface.triangles[[struck.flat[shares.argmin()]]])
            if (struck >= 0).any()
            else 0.0
        )

    def _is_in_the_way(self, who: Character, reach: Reach) -> bool:
        return bool(reach.base[2] - reach.stand[2] < abilities_of(who.body).kerb)

    def _keep_clear(self, who: Character, indices: Iterable[int], grip: Grip, reach: Reach) -> None:
        disc = point_of(reach.base), float(rot.norm(grip.box[1, :2])) + HANDLED_GAP * who.body.radius
        for key in ((who.name, index) for index in indices):
            self.tasks[key] = replace(self.tasks[key], keep_clear=(*self.tasks[key].keep_clear, disc))


def with_custody(shot: Shot, world: WorldState) -> Shot:
    """Follow each prop through the shot. One who is to take what another still has waits until it is left."""
    cast, outlook = {who.name: who for who in shot.characters}, outlook_of(shot)
    custody = _Custody(
        cast, world, {(name, at): task for name, who in cast.items() for at, task in enumerate(who.tasks)}
    )
    pending = sorted(
        cues_of({name: who.tasks for name, who in cast.items()}).parties,
        key=lambda party: outlook[party[0]].start,
    )
    while pending:
        party = next((each for each in pending if _is_due(each, pending, custody)), pending[0])
        pending.remove(party)
        for key in party:
            custody.hands_on_the_way(key)
        key, task = party[0], custody.tasks[party[0]]
        origin = (outlook[key].origin, *getattr(task, "via", ()))[-1]
        if key[1] and (before := custody.tasks[key[0], key[1] - 1].way) and not getattr(task, "via", ()):
            origin = before[-1]
        if isinstance(task, PickUp):
            custody.pick_up(key, task, _on_the_floor(origin, cast[key[0]], world))
        elif isinstance(task, PutDown):
            custody.put_down(key, task, _on_the_floor(origin, cast[key[0]], world))
        elif isinstance(task, Give):
            custody.give(key, task, party[1][0])
    return replace(shot, characters=tuple(_filled_in(who, custody) for who in shot.characters))


def _is_due(party: tuple[TaskKey, ...], pending: list[tuple[TaskKey, ...]], custody: _Custody) -> bool:
    """Whether a task is the next of all who take part, and has no prop to wait for."""
    earlier = (key for each in pending for key in each)
    if any(name == own and at < index for name, at in earlier for own, index in party):
        return False
    task = custody.tasks[party[0]]
    prop = custody.props.get(task.object.name) if isinstance(task, PickUp) else None
    return not (prop and prop.holder)


def _on_the_floor(point: Point, who: Character, world: WorldState) -> Point:
    try:
        return point_of(world.router(who).snap(np.array(point)))
    except MotionFusionError:
        return who.start


def _filled_in(who: Character, custody: _Custody) -> Character:
    """A character with its tasks as they were filled in, and with a wait for each prop of another's."""
    tasks: list[Task] = []
    for key in ((who.name, index) for index in range(len(who.tasks))):
        task = custody.tasks[key]
        if key in custody.waits.values():
            task = replace(task, label=task.label or _label_of(key))
        if left := custody.waits.get(key):
            until = custody.tasks[left].label or _label_of(left)
            tasks.append(
                Wait(until=until, load=task.load, busy_hands=task.busy_hands, balancing=task.balancing)
            )
        tasks.append(task)
    return replace(who, tasks=tuple(tasks))


def _label_of(key: TaskKey) -> str:
    return "\0put down {} {}".format(*key)  # No text of a user's holds this character.
