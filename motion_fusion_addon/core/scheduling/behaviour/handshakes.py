"""The handshakes that pairs decide on, put among their tasks wherever that causes no trouble."""

from dataclasses import replace

import numpy as np

from ...errors import MotionFusionError
from ...model.modes import Mode
from ...model.shot import Shot
from ...model.task import BodyState, Errand
from ...progress import Job
from ...tasks.compiling import interrupted, meeting_tasks
from ...tasks.handshake import Handshake
from ..draft import Draft, draft_of
from ..ranking import trouble_in, troubled_in
from ..staging.itinerary import world_for
from ..staging.legs import via_passed
from ..timing.solo_planner import Move, SoloPlanner
from .greetings import GreetingChance

TRIALS = 4
TIME_NEEDED = Handshake.gesture_seconds + 3.0
"""Seconds, with stopping, stepping round each other and setting off again."""


def with_handshakes(
    shot: Shot, draft: Draft, chances: list[GreetingChance], alone: SoloPlanner
) -> Job[Draft]:
    """The draft with at most one such handshake for each character."""
    wanted, taken = [], set[str]()
    for chance in chances:
        names = chance.meeting.characters
        willing = chance.meeting.action is Mode.HANDSHAKE and taken.isdisjoint(names)
        willing = willing and all(_can_stop(draft.run.moves[name], chance.closest, alone) for name in names)
        if willing and _has_room(chance, shot, alone):
            wanted.append(chance)
            taken.update(names)
    for _ in range(TRIALS):
        if not wanted:
            break
        try:
            trial = yield from draft_of(_with_meetings(shot, draft, wanted), alone)
        except MotionFusionError:
            troubled = set()
        else:
            if trouble_in(trial.run) <= trouble_in(draft.run):
                return trial
            troubled = troubled_in(trial.run)
        calm = [each for each in wanted if troubled.isdisjoint(each.meeting.characters)]
        wanted = calm if len(calm) < len(wanted) else wanted[: len(wanted) // 2]
    return draft


def _with_meetings(shot: Shot, draft: Draft, chances: list[GreetingChance]) -> Shot:
    """Each is made on the walk in which the two come closest."""
    cast = {who.name: who for who in shot.characters}
    for count, chance in enumerate(chances):
        tasks = meeting_tasks(chance.meeting, f"greeting {count}", improvised=True)
        for name, errand in zip(chance.meeting.characters, tasks, strict=True):
            move = _under_way(draft.run.moves[name], chance.closest)
            leg, stretch = move.leg, move.stretch
            along = stretch.along[np.clip(chance.closest - stretch.first, 0, len(stretch.along) - 1)]
            earlier = [each.leg for each in draft.run.moves[name][: leg.index]]
            passed = via_passed(leg, along) + sum(
                len(s.request.via) for s in earlier if s.staged is leg.staged
            )
            cast[name] = replace(
                cast[name], tasks=interrupted(cast[name].tasks, leg.staged.key[1], passed, errand)
            )
    return replace(shot, characters=tuple(cast.values()))


def _under_way(moves: list[Move], frame: int) -> Move:
    return next((move for move in moves if move.stretch.last >= frame), moves[-1])


def _can_stop(moves: list[Move], frame: int, alone: SoloPlanner) -> bool:
    """Whether a character is on a walk on this frame, and could stop and still be where it is next due."""
    move = _under_way(moves, frame)
    task = move.leg.staged.task
    if move.leg.fixed or not isinstance(task, Errand):
        return False
    if task.number and not move.stretch.first <= frame <= move.stretch.last:
        return False
    due = next((move for move in moves if move.departure.strict and move.stretch.last > frame), None)
    if due is None or due.departure.due is None:
        return True
    lattice, _ = next(alone.lattices(due.leg, replace(due.departure, due=None, strict=False)))
    return lattice.soonest + TIME_NEEDED <= due.departure.due


def _has_room(chance: GreetingChance, shot: Shot, alone: SoloPlanner) -> bool:
    """Whether the two can stand face to face there at all."""
    pair = (who for who in shot.characters if who.name in chance.meeting.characters)
    world = world_for((BodyState(who, who.start, 0.0) for who in pair), shot, alone.routes)
    try:
        Handshake(at=chance.meeting.at).stands(world)
    except MotionFusionError:
        return False
    return True
