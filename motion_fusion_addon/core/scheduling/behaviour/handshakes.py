"""Unscripted handshakes and talks: inserted as tasks, and kept only if the new schedule is no worse."""

from dataclasses import replace

import numpy as np

from ...errors import MotionFusionError
from ...model.modes import Mode
from ...model.shot import Shot
from ...model.task import BodyState, Errand
from ...progress import Job
from ...tasks.compiling import Meeting, interrupted, meeting_tasks
from ...tasks.handshake import Handshake
from ...tasks.join import Join
from ...tasks.talk import USUAL_SECONDS, Talk
from ..draft import Draft, draft_of
from ..ranking import trouble_in, troubled_in
from ..staging.itinerary import world_for
from ..staging.legs import via_passed
from ..timing.solo_planner import Move, SoloPlanner, under_way
from .greetings import GreetingChance

TRIALS = 4
"""The most schedules that are tried, each with fewer handshakes than the last."""
TIME_NEEDED = {Mode.HANDSHAKE: Handshake.gesture_seconds + 3.0, Mode.TALK: USUAL_SECONDS + 3.0}
"""s that each adds to a walk, with stopping, stepping round each other and setting off again."""


def with_handshakes(shot: Shot, draft: Draft, chances: list[GreetingChance], solo: SoloPlanner) -> Job[Draft]:
    """The draft planned again with at most one unscripted handshake or talk each; unchanged if none fits."""
    wanted, taken = [], set[str]()
    for chance in chances:
        names = chance.meeting.characters
        willing = chance.meeting.action in TIME_NEEDED and taken.isdisjoint(names)
        willing = willing and all(_can_stop(draft.planning_pass.moves[name], chance, solo) for name in names)
        if willing and _has_room(chance, shot, solo):
            wanted.append(chance)
            taken.update(names)
    for _ in range(TRIALS):
        if not wanted:
            break
        try:
            trial = yield from draft_of(_with_meetings(shot, draft, wanted), solo)
        except MotionFusionError:
            troubled = set()
        else:
            if trouble_in(trial.planning_pass) <= trouble_in(draft.planning_pass):
                return trial
            troubled = troubled_in(trial.planning_pass)
        untroubled = [each for each in wanted if troubled.isdisjoint(each.meeting.characters)]
        wanted = untroubled if len(untroubled) < len(wanted) else wanted[: len(wanted) // 2]
    return draft


def _with_meetings(shot: Shot, draft: Draft, chances: list[GreetingChance]) -> Shot:
    """The shot with each meeting's tasks inserted into the walks on which the two come closest."""
    cast = {who.name: who for who in shot.characters}
    for count, chance in enumerate(chances):
        tasks = _tasks_for(chance.meeting, f"greeting {count}")
        for name, errand in zip(chance.meeting.characters, tasks, strict=True):
            move = under_way(draft.planning_pass.moves[name], chance.closest)
            leg, stretch = move.leg, move.stretch
            along = stretch.along[np.clip(chance.closest - stretch.first, 0, len(stretch.along) - 1)]
            earlier = [each.leg for each in draft.planning_pass.moves[name][: leg.index]]
            passed = via_passed(leg, along) + sum(
                len(each.request.via) for each in earlier if each.staged is leg.staged
            )
            task, own = leg.staged.task, errand
            if chance.meeting.action is Mode.TALK:
                own = replace(errand, load=task.load, busy_hands=task.busy_hands, balancing=task.balancing)
            cast[name] = replace(
                cast[name], tasks=interrupted(cast[name].tasks, leg.staged.key[1], passed, own)
            )
    return replace(shot, characters=tuple(cast.values()))


def _tasks_for(meeting: Meeting, key: str) -> tuple[Errand, Errand]:
    if meeting.action is not Mode.TALK:
        return meeting_tasks(meeting, key, improvised=True)
    label = f"\0{key}"  # No text of a user's holds this character.
    return Talk(at=meeting.at, label=label, improvised=True), Join(task=label, at=meeting.at, improvised=True)


def _can_stop(moves: list[Move], chance: GreetingChance, solo: SoloPlanner) -> bool:
    """Whether a character is on a walk of its own then, and could stop and still be where it is next due."""
    frame = chance.closest
    move = under_way(moves, frame)
    task = move.leg.staged.task
    if move.leg.fixed or not isinstance(task, Errand) or task.companions:
        return False
    if task.load and chance.meeting.action is not Mode.TALK:
        return False
    if task.number and not move.stretch.first <= frame <= move.stretch.last:
        return False
    due = next((move for move in moves if move.departure.strict and move.stretch.last > frame), None)
    if due is None or due.departure.due is None:
        return True
    lattice, _ = next(solo.lattices(due.leg, replace(due.departure, due=None, strict=False)))
    return lattice.soonest + TIME_NEEDED[chance.meeting.action] <= due.departure.due


def _has_room(chance: GreetingChance, shot: Shot, solo: SoloPlanner) -> bool:
    """Whether the two can stand face to face there at all."""
    pair = (who for who in shot.characters if who.name in chance.meeting.characters)
    world = world_for((BodyState(who, who.start, 0.0) for who in pair), shot, solo.routes)
    try:
        if chance.meeting.action is Mode.TALK:
            Talk(at=chance.meeting.at).approach(world.party[0], world)
        else:
            Handshake(at=chance.meeting.at).stands(world)
    except MotionFusionError:
        return False
    return True
