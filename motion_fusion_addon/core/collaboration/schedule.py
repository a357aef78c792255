"""The collaboration layer: from what is asked of each character to tracks that fit together."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import MotionFusionError
from ..modes import Mode
from ..plan import Encounter, Schedule
from ..progress import Job, part
from ..report import Problem
from ..shot import Shot
from ..world.world import World
from .draft import Draft, draft_of
from .goals import with_room_at_goals
from .greetings import Greeting, greetings_in, waves_for
from .meetings import GESTURE_SECONDS, has_room, in_order
from .memory import Memory
from .moves import Move, Unhindered
from .passages import bottlenecks_of
from .ranking import trouble_in, troubled_in
from .roads import Roads

_TRIALS = 4
_TIME_FOR_A_HANDSHAKE = GESTURE_SECONDS[Mode.HANDSHAKE] + 3.0
"""s, with stopping, stepping round each other and setting off again."""


def schedule(
    shot: Shot, world: World, memory: Memory | None = None, margins: Mapping[str, float] | None = None
) -> Job[Schedule]:
    """Route and time the whole cast.

    Args:
        memory: Keeps what was worked out, so that after a small change only what it affects is redone.
        margins: Extra room round some characters, in metres by name; see `clashes.widened`.
    """
    memory = memory or Memory()
    memory.begin(world)
    alone = Unhindered(Roads(world, shot.planner, memory), shot.fps, dict(margins or {}))
    meetings = in_order(shot.meetings, {character.name: character for character in shot.characters})
    shot, crowded = with_room_at_goals(shot, alone.roads)
    draft = yield from part(draft_of(shot, meetings, alone), 0.0, 0.9)
    draft = yield from part(_with_handshakes(shot, draft, alone), 0.9, 0.9)
    tracks, encounters = dict(draft.tracks), _encounters(draft, shot)
    for greeting, gestures in waves_for(_greetings(shot, draft, world), shot, draft.tracks):
        meeting = greeting.meeting
        for name, gesture in zip(meeting.characters, gestures, strict=True):
            in_turn = sorted((*tracks[name].gestures, gesture), key=lambda each: each.start)
            tracks[name] = replace(tracks[name], gestures=tuple(in_turn))
        encounters.append(
            Encounter(meeting.characters, Mode.WAVE, meeting.at, gesture.start, gesture.end, False)
        )
    moves = draft.run.every_move()
    return Schedule(
        tracks=tracks,
        conflicts=tuple(
            sorted((each for move in moves for each in move.conflicts), key=lambda each: each.frame)
        ),
        passages=tuple(place.passage() for place in bottlenecks_of(draft.run, shot.resources)),
        encounters=tuple(sorted(encounters, key=lambda each: each.start)),
        problems=tuple(dict.fromkeys([*crowded, *draft.problems, *(p for m in moves for p in _problems(m))])),
    )


def _greetings(shot: Shot, draft: Draft, world: World) -> list[Greeting]:
    met = {frozenset(venue.meeting.characters) for venue in draft.venues}
    return greetings_in(shot, draft.tracks, met, world.surface)


def _with_handshakes(shot: Shot, draft: Draft, alone: Unhindered) -> Job[Draft]:
    """The draft with the handshakes that pairs decide on, one for each, less those that cause trouble."""
    cast = {character.name: character for character in shot.characters}
    wanted, taken = [], set[str]()
    for greeting in _greetings(shot, draft, alone.roads.world):
        names = greeting.meeting.characters
        willing = greeting.meeting.action is Mode.HANDSHAKE and taken.isdisjoint(names)
        willing = willing and all(_has_time(draft.run.moves[name], greeting.closest, alone) for name in names)
        if willing and has_room(greeting.meeting, [cast[name] for name in names], alone.roads):
            wanted.append(greeting)
            taken.update(names)
    scripted = [(draft.run.meetings[index][0], venue.meeting) for index, venue in enumerate(draft.venues)]
    for _ in range(_TRIALS):
        if not wanted:
            break
        timed = sorted(
            [*scripted, *((each.closest, each.meeting) for each in wanted)], key=lambda each: each[0]
        )
        try:
            trial = yield from draft_of(shot, [meeting for _, meeting in timed], alone)
        except MotionFusionError:
            troubled = set()
        else:
            if trouble_in(trial.run) <= trouble_in(draft.run):
                return trial
            troubled = troubled_in(trial.run)
        calm = [each for each in wanted if troubled.isdisjoint(each.meeting.characters)]
        wanted = calm if len(calm) < len(wanted) else wanted[: len(wanted) // 2]
    return draft


def _has_time(moves: list[Move], frame: int, alone: Unhindered) -> bool:
    """Whether a character could stop on this frame and still, at its own speed, be where it is next due."""
    due = next((move for move in moves if move.cue.strict and move.stretch.last > frame), None)
    if due is None or due.cue.due is None:
        return True
    pace, _ = next(alone.paces(due.stage, replace(due.cue, due=None, strict=False)))
    return pace.soonest + _TIME_FOR_A_HANDSHAKE <= due.cue.due


def _encounters(draft: Draft, shot: Shot) -> list[Encounter]:
    meetings = enumerate(venue.meeting for venue in draft.venues)
    return [
        Encounter(each.characters, each.action, each.at, *draft.run.meetings[index], each in shot.meetings)
        for index, each in meetings
    ]


def _problems(move: Move) -> list[Problem]:
    name, stretch = move.stage.character.name, move.stretch
    problems = list(move.stage.course.route.problems)
    for touch in (touch for touch in move.blocked if touch.deep):
        x, y, _ = touch.at
        message = (
            f"{name} finds no way past {touch.other} at ({x:.1f}, {y:.1f}): make room, or change a delay."
            if touch.frame
            else f"{name} and {touch.other} start too close together: move one of them."
        )
        problems.append(Problem(message, name, touch.frame))
    if move.off_time:
        why = (
            "late, held up by others: allow more time"
            if move.late > 0
            else "early, to make way: change a delay"
        )
        message = f"{name} reaches {move.stage.call.what} {abs(move.late):.1f} s {why}."
        problems.append(Problem(message, name, stretch.last))
    return problems
