"""One run through the shot: everyone's stages in order of rank, held up only where two have to meet."""

import math
from dataclasses import dataclass, field, replace

from ..motion import rotations as rot
from ..progress import Job, Progress, part
from .itinerary import Itineraries, Stage
from .meetings import GESTURE_SECONDS, RAISING_SECONDS
from .moves import Move, Unhindered
from .pace import TURN_OVERLAP, turn_seconds
from .timing import Cue

FIRST_STAND, REACTION = 0.3, 0.25
"""s before anyone sets off, and the most that one without a delay takes longer, by the seed."""
LONG_WAIT = 0.8
"""s. One who would wait longer for its partner is paced again."""
_LOWERING_OVERLAP = 0.2
"""s before its arm is down at which a character starts to turn away."""


@dataclass
class Rehearsal:
    """Everyone's moves by name, and the first and the end frame of each meeting, by its index."""

    moves: dict[str, list[Move]]
    meetings: dict[int, tuple[int, int]] = field(default_factory=dict)

    def every_move(self) -> list[Move]:
        return [move for moves in self.moves.values() for move in moves]

    def wait_after(self, move: Move) -> float:
        """Seconds for which one who has come to a meeting waits for it to begin."""
        meeting, stretch = move.stage.call.meeting, move.stretch
        if meeting is None or not stretch.along[-1]:
            return 0.0
        return (self.meetings[meeting][0] - stretch.last) / stretch.fps


def rehearse(
    plans: Itineraries, order: list[str], mover: Unhindered, seed: int, forecast: Rehearsal | None = None
) -> Job[Rehearsal]:
    """Move the highest in `order` that is not waiting for a partner, until all are at their goals.

    Meetings without a time are aimed at when they began in `forecast`.
    """
    run = _Run(plans, mover, forecast, Rehearsal({name: [] for name in plans.stages}))
    cues = {name: _first_cue(stages[0], seed) for name, stages in plans.stages.items()}
    rank = {name: place for place, name in enumerate(order)}
    total = sum(len(stages) for stages in plans.stages.values())
    for done in range(total):
        name = min(cues, key=rank.__getitem__)
        yield Progress(f"Planning {name}", share := done / total)
        cues |= yield from part(run.step(name, cues.pop(name)), share, share)
    return run.result


def _first_cue(stage: Stage, seed: int) -> Cue:
    character = stage.character
    hesitation = character.random(seed, "reaction").uniform(0, REACTION)
    prompt = character.delay > 0 or stage.call.due is not None
    return Cue(max(character.delay, FIRST_STAND + (0.0 if prompt else hesitation)), character.heading)


@dataclass
class _Run:
    plans: Itineraries
    mover: Unhindered
    forecast: Rehearsal | None
    result: Rehearsal
    waiting: dict[int, Move] = field(default_factory=dict)

    def step(self, name: str, cue: Cue) -> Job[dict[str, Cue]]:
        """Walk a character's next stage, and return the cues of those who may go on after it."""
        stage = self.plans.stages[name][len(self.result.moves[name])]
        cue = replace(cue, ready=max(cue.ready, stage.not_before))
        if stage.call.meeting is not None:
            return (yield from self._meet(stage, cue, stage.call.meeting))
        cue = replace(cue, due=stage.call.due, strict=stage.call.due is not None)
        move = yield from self.mover.move(stage, cue, math.inf if stage.final else stage.call.wait)
        self._keep(move)
        return (
            {}
            if stage.final
            else self._leave(move, max(move.stretch.arrival, cue.due or 0) + stage.call.wait)
        )

    def _meet(self, stage: Stage, cue: Cue, index: int) -> Job[dict[str, Cue]]:
        meeting, fps = self.plans.venues[index].meeting, self.mover.fps
        seconds, partner = GESTURE_SECONDS[meeting.action], self.waiting.pop(index, None)
        begin = None if meeting.time is None else meeting.time - RAISING_SECONDS
        expected = begin
        if begin is None and partner:
            expected = partner.stretch.last / fps
        elif begin is None and self.forecast:
            expected = self.forecast.meetings[index][0] / fps
        move = yield from self.mover.move(stage, _in_time(stage, cue, expected, begin is not None), seconds)
        self._keep(move)
        if not partner:
            self.waiting[index] = move
            return {}
        if begin is None and move.stretch.last / fps > partner.stretch.last / fps + LONG_WAIT:
            later = _in_time(partner.stage, partner.cue, move.stretch.last / fps, strict=False)
            again = yield from self.mover.move(partner.stage, later, seconds)
            at_ease = again.stretch.stands_on_the_way <= partner.stretch.stands_on_the_way
            if at_ease and not again.blocked and again.stretch.last <= move.stretch.last + LONG_WAIT * fps:
                self._keep(partner := again)
        start = max(move.stretch.last, partner.stretch.last, round((begin or 0.0) * fps))
        self.result.meetings[index] = start, start + round(seconds * fps)
        free = start / fps + seconds - _LOWERING_OVERLAP
        return self._leave(move, free) | self._leave(partner, free)

    def _keep(self, move: Move) -> None:
        name, index = move.stage.key
        self.result.moves[name][index:] = [move]
        self.mover.keep(move)

    def _leave(self, move: Move, time: float) -> dict[str, Cue]:
        time = max(time, (move.stretch.last + 1) / self.mover.fps)
        self.mover.leave(move, time)
        return {
            move.stage.character.name: Cue(time, float(move.stretch.facing[-1]), after=move.stage.call.what)
        }


def _in_time(stage: Stage, cue: Cue, begin: float | None, strict: bool) -> Cue:
    """The cue of one who has to have arrived, and turned to its partner, when a gesture begins."""
    if begin is None:
        return cue
    moves = stage.course.along[-1] > 0
    angle = rot.wrapped((stage.end_facing or 0.0) - stage.course.heading[-1]) if moves else 0.0
    return replace(cue, due=begin - max(turn_seconds(angle) - 1.5 * TURN_OVERLAP, 0.0), strict=strict)
