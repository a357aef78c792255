"""Tying groups and followers to their leaders, from forecasts of where those go and when."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats, Point, point_of
from ...math.polylines import length_of
from ...model.company import Escort
from ...model.shot import Character, Shot
from ...progress import Job, part
from ...tasks.cues import TaskKey, labelled
from ...tasks.follow import Escorting, Follow
from ...tasks.go import Go
from ...tasks.together import APART, Accompany
from ...wording import listed
from ..planning_pass import PlanningPass, plan_pass
from ..staging.itinerary import itineraries_of
from ..timing.solo_planner import Move, SoloPlanner
from ..timing.time_lattice import SLIGHT_TURN, turn_overlap, turn_seconds
from .formation import Walker, formation_of, guideline_through
from .keeping_up import path_of
from .trail import trail_of

SLOWER_FOR_EACH = 0.04
"""m/s by which a group is slower for each who joins it."""
GETTING_GOING = 0.6
"""s that one who has to draw level with its leader takes to step out and to gather speed."""
BRAKING = 1.0
"""s before its time is up at which a follower lets its leader go."""
SHORTEST_WALK = 0.3
"""m. One who would go less far stays where it is."""


def with_ties(shot: Shot, planner: SoloPlanner) -> Job[Shot]:
    """The shot with the way of each who keeps up with another. A leader who is led takes one more round."""
    loose = {
        (who.name, index)
        for who in shot.characters
        for index, task in enumerate(who.tasks)
        if isinstance(task, Escorting)
    }
    while loose:
        standing = tuple(
            replace(who, moving=False) if (who.name, 0) in loose else who for who in shot.characters
        )
        itineraries = yield from part(
            itineraries_of(replace(shot, characters=standing), planner.routes), 0, 0
        )
        forecast = yield from part(plan_pass(itineraries, list(itineraries.legs), planner, shot.seed), 0, 0)
        cast, tied = {who.name: who for who in shot.characters}, set[TaskKey]()
        for party in _parties(cast, loose, itineraries.cues.labels):
            task = cast[party[0][0]].tasks[party[0][1]]
            if _is_settled(party, cast, loose, forecast):
                if isinstance(task, Follow):
                    yield from part(_tie_follower(party[0], task, cast, forecast, planner), 0, 0)
                else:
                    _tie_group(party, cast, forecast, planner)
                tied.update(party)
        if not tied:
            names = listed(sorted({name for name, _ in loose}), 6)
            raise MotionFusionError(f"{names} follow each other, so none of them leads: remove one 'follow'.")
        shot, loose = replace(shot, characters=tuple(cast.values())), loose - tied
    return shot


def _parties(
    cast: dict[str, Character], loose: set[TaskKey], labels: dict[str, TaskKey]
) -> Iterator[list[TaskKey]]:
    """Each follower by itself, the closest first; and each group, with its leader first."""
    groups: dict[str, list[TaskKey]] = {}
    for name, index in sorted(
        loose, key=lambda key: (getattr(cast[key[0]].tasks[key[1]], "distance", 0), cast[key[0]].id, key)
    ):
        if isinstance(task := cast[name].tasks[index], Accompany):
            groups.setdefault(task.walk, [labels[task.walk]]).append((name, index))
        else:
            yield [(name, index)]
    yield from groups.values()


def _is_settled(
    party: list[TaskKey], cast: dict[str, Character], loose: set[TaskKey], forecast: PlanningPass
) -> bool:
    """Whether nothing that is still loose decides where these start, or where their leader goes."""
    if any(name == own and index < at for name, index in loose for own, at in party):
        return False
    task, end = cast[party[0][0]].tasks[party[0][1]], forecast.spans[party[0]][1]
    if not isinstance(task, Follow):
        return True
    sooner = (key for key in loose if forecast.spans[key][0] < end)
    return not any(task.leader_name in (name, *cast[name].tasks[index].companions) for name, index in sooner)


def _move_of(key: TaskKey, forecast: PlanningPass) -> Move:
    return next(move for move in forecast.moves[key[0]] if move.leg.staged.key == key)


def _start_of(move: Move) -> Point:
    return point_of(move.stretch.position[0])


def _change(cast: dict[str, Character], key: TaskKey, **values: object) -> None:
    tasks = list(cast[key[0]].tasks)
    tasks[key[1]] = replace(tasks[key[1]], **values)  # type: ignore[arg-type]
    cast[key[0]] = replace(cast[key[0]], tasks=tuple(tasks))


def _label(cast: dict[str, Character], key: TaskKey) -> str:
    cast[key[0]], label = labelled(cast[key[0]], key[1])
    return label


def _tie(cast: dict[str, Character], key: TaskKey, escort: Escort) -> None:
    if length_of(escort.places) > SHORTEST_WALK:
        line = guideline_through(escort.places)
        _change(cast, key, to=point_of(line.points[-1]), guideline=line, escort=escort)


def _tie_group(
    party: list[TaskKey], cast: dict[str, Character], forecast: PlanningPass, planner: SoloPlanner
) -> None:
    moves, go = [_move_of(key, forecast) for key in party], cast[party[0][0]].tasks[party[0][1]]
    assert isinstance(go, Go)
    course = moves[0].leg.course
    if course.along[-1] < SHORTEST_WALK:
        return
    walkers = [Walker(move.leg.character, _start_of(move)) for move in moves]
    may_wait = go.time is None and bool(moves[0].leg.index)
    line, escorts, sooner = formation_of(course, walkers, go.hold_hands, may_wait, planner.routes.router)
    pace = min(move.leg.speed for move in moves) - SLOWER_FOR_EACH * len(escorts)
    turning = [_seconds_to_turn(move, float(course.heading[0])) for move in moves]
    ready = np.add(turning, [0.0, *(metres and metres / pace + GETTING_GOING for metres in sooner)])
    delay = go.delay + float(ready.max() - ready[0]) * (go.time is None)
    _change(cast, party[0], guideline=replace(line, speed=go.speed or pace), delay=delay)
    after, arrival = [go.label or ""], moves[0].stretch.last
    others = (own[-1].stretch for name, own in forecast.moves.items() if name not in dict(party))
    parked = np.reshape([each.position[-1] for each in others if each.last < arrival + planner.fps], (-1, 3))
    for key, escort in sorted(zip(party[1:], escorts, strict=True), key=lambda each: _mean_lead(each[1])):
        places = _to_a_free_end(escort.places, cast[key[0]], parked, planner)
        _tie(cast, key, replace(escort, after=tuple(after), places=places))
        after.append(_label(cast, key))


def _to_a_free_end(places: Floats, who: Character, parked: Floats, planner: SoloPlanner) -> Floats:
    """Places (n, 3) that stop at the last with room to stand, clear of those who are `parked` (m, 3)."""
    free = planner.routes.router(who).probe(places).clearance >= who.body.shoulder_radius
    free &= (rot.norm(places[:, None] - parked) > APART * who.body.radius).all(1)
    return places[np.minimum(np.arange(len(places)), np.flatnonzero(free).max(initial=0))]


def _mean_lead(escort: Escort) -> float:
    """Metres by which the leader is ahead."""
    ahead = rot.unit(np.gradient(escort.way, axis=0))
    return float(rot.dot(escort.way - escort.places, ahead).mean())


def _seconds_to_turn(move: Move, heading: float) -> float:
    """Before it can set off."""
    facing = move.departure.facing
    if facing is None or not move.leg.index:
        return 0.0
    angle = rot.wrapped(heading - facing)
    return 0.0 if abs(angle) < SLIGHT_TURN else turn_seconds(angle) - turn_overlap(angle)


def _tie_follower(
    key: TaskKey, task: Follow, cast: dict[str, Character], forecast: PlanningPass, planner: SoloPlanner
) -> Job[None]:
    own, (start, end), fps = _move_of(key, forecast), forecast.spans[key], planner.fps
    name, after, taken = task.leader_name, list[str](), list[Point]()
    if name is None:
        whole = _floor_under(np.reshape(task.leader, (-1, 3)), own, planner)  # type: ignore[arg-type]
        end = end if task.seconds or task.until else math.inf
    else:
        moves = forecast.moves[name]
        walks = [move for move in moves if move.stretch.along[-1] and move.stretch.sets_off < end]
        whole = path_of(moves[: walks[-1].leg.index + 1] if walks else moves[:1])
        after += [_label(cast, move.leg.staged.key) for move in walks[-1:]]
    for other in [each for each in forecast.spans if after and forecast.spans[each][0] < end]:
        ahead = cast[other[0]].tasks[other[1]]
        if other[0] != key[0] and ahead.escort and ahead.place and ahead.escort.after[:1] == (after[0],):
            after.append(_label(cast, other))
            taken.append(ahead.place)
    path = whole[: round(max(end - BRAKING, start) * fps) + 1] if end * fps < len(whole) - 1 else whole
    who, now = own.leg.character, min(round(start * fps), len(path) - 1)
    trail = yield from trail_of(
        path, now, _start_of(own), task.distance, taken, who, planner.routes.router(who)
    )
    _tie(cast, key, Escort(name if name and after else whole, tuple(after), *trail))
    _change(cast, key, companions=(name,) if name else ())


def _floor_under(path: Floats, own: Move, planner: SoloPlanner) -> Floats:
    """Where there is none, the follower's own."""
    floor = planner.routes.world.surface.floor_under(path + 0.1 * rot.Z)
    return np.column_stack([path[:, :2], np.where(np.isfinite(floor), floor, _start_of(own)[2])])
