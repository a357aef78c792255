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
from ..timing.solo_planner import Move, Unhindered
from .greetings import Sighting

TRIALS = 4
TIME_NEEDED = Handshake.gesture_seconds + 3.0
"""Seconds, with stopping, stepping round each other and setting off again."""


def with_handshakes(shot: Shot, draft: Draft, sightings: list[Sighting], alone: Unhindered) -> Job[Draft]:
    """The draft with at most one such handshake for each character."""
    wanted, taken = [], set[str]()
    for sighting in sightings:
        names = sighting.meeting.characters
        willing = sighting.meeting.action is Mode.HANDSHAKE and taken.isdisjoint(names)
        willing = willing and all(_can_stop(draft.run.moves[name], sighting.closest, alone) for name in names)
        if willing and _has_room(sighting, shot, alone):
            wanted.append(sighting)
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


def _with_meetings(shot: Shot, draft: Draft, sightings: list[Sighting]) -> Shot:
    """Each is made on the walk in which the two come closest."""
    cast = {who.name: who for who in shot.characters}
    for count, sighting in enumerate(sightings):
        tasks = meeting_tasks(sighting.meeting, f"greeting {count}", improvised=True)
        for name, errand in zip(sighting.meeting.characters, tasks, strict=True):
            move = _under_way(draft.run.moves[name], sighting.closest)
            stage, stretch = move.stage, move.stretch
            along = stretch.along[np.clip(sighting.closest - stretch.first, 0, len(stretch.along) - 1)]
            earlier = [each.stage for each in draft.run.moves[name][: stage.index]]
            passed = via_passed(stage, along) + sum(
                len(s.trip.via) for s in earlier if s.staged is stage.staged
            )
            cast[name] = replace(
                cast[name], tasks=interrupted(cast[name].tasks, stage.staged.key[1], passed, errand)
            )
    return replace(shot, characters=tuple(cast.values()))


def _under_way(moves: list[Move], frame: int) -> Move:
    return next((move for move in moves if move.stretch.last >= frame), moves[-1])


def _can_stop(moves: list[Move], frame: int, alone: Unhindered) -> bool:
    """Whether a character is on a walk on this frame, and could stop and still be where it is next due."""
    move = _under_way(moves, frame)
    task = move.stage.staged.task
    if move.stage.fixed or not isinstance(task, Errand):
        return False
    if task.number and not move.stretch.first <= frame <= move.stretch.last:
        return False
    due = next((move for move in moves if move.cue.strict and move.stretch.last > frame), None)
    if due is None or due.cue.due is None:
        return True
    pace, _ = next(alone.paces(due.stage, replace(due.cue, due=None, strict=False)))
    return pace.soonest + TIME_NEEDED <= due.cue.due


def _has_room(sighting: Sighting, shot: Shot, alone: Unhindered) -> bool:
    """Whether the two can stand face to face there at all."""
    pair = (who for who in shot.characters if who.name in sighting.meeting.characters)
    world = world_for((BodyState(who, who.start, 0.0) for who in pair), shot, alone.roads)
    try:
        Handshake(at=sighting.meeting.at).stands(world)
    except MotionFusionError:
        return False
    return True
