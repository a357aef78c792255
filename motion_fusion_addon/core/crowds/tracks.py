"""A party's blocking as tracks, with the tasks that the cast would have for the same."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..animation.sources.acts.lowering import generated_lowering
from ..animation.sources.acts.perching import Perch, Sitter, perch_at
from ..caches import memoised
from ..geometry.surface import Surface
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats, point_of
from ..model.modes import Mode
from ..model.segment import Segment, TimedSegment
from ..model.shot import Character, Shot
from ..model.task import Task
from ..model.track import Phase, Track
from ..scheduling.behaviour.conversations import with_conversations
from ..scheduling.timing.stretch import SHORTEST_STAND, plain_manner
from ..skeleton.body import Body
from ..tasks.go import Go
from ..tasks.join import Join
from ..tasks.sit import SITTING_DOWN, SeatSegment, Sit
from ..tasks.talk import Talk
from ..tasks.wait import Wait
from .blocking import Blocking, Seat
from .discs import BEFORE, STEP
from .floor import Floor

ROUNDING, OVER_BUMPS = 0.12, 0.15
"""Seconds: the sigmas over which the samples of a path, and the heights under it, are smoothed."""
STILL = 1e-6
"""Metres a frame."""


def paths_at(blocking: Blocking, times: Floats) -> Floats:
    """(times, extras, 3), the blocking's paths at some seconds from the first frame."""
    return curves.sample(blocking.paths, times / STEP + BEFORE)


def tracks_of(
    blocking: Blocking, cast: Sequence[Character], frames: range, shot: Shot, floor: Floor, surface: Surface
) -> list[Track]:
    """One for each of a party, over some frames. Tasks start on the first, even before the shot does."""
    fps, margin = shot.fps, int(4 * ROUNDING * shot.fps) + 1
    if walks := blocking.party.activity == "walk":
        paths = paths_at(blocking, np.arange(frames.start - margin, frames.stop + margin) / fps)
        paths = curves.smooth(paths, ROUNDING * fps)[margin:-margin]
    else:
        paths = blocking.paths.copy()
    names, tracks = tuple(who.name for who in cast), []
    for index, who in enumerate(cast):
        path, timed = paths[:, index], _timed(blocking, index, names, len(frames))
        if blocking.seat:
            timed, path = _seated(blocking, who, timed, -frames.start, surface, fps)
        position = floor.exactly_under(path[:, :2], surface)
        position[:, 2] = curves.smooth(position[:, 2], OVER_BUMPS * fps)
        position, facing = (curves.on_every_frame(each, len(frames)) for each in (position, path[:, 2]))
        still = (
            rot.norm(np.diff(position[:, :2], axis=0, append=2 * position[-1:, :2] - position[-2:-1, :2]))
            < STILL
        )
        still = curves.without_short(still, SHORTEST_STAND * fps) | (not walks)
        phases = tuple(
            Phase(plain_manner(who, Mode.IDLE if still[start] else Mode.WALK), start, end)
            for start, end in curves.equal_runs(still)
        )
        # With less room than its radius, as beside a seat, a body would turn sideways to squeeze through.
        room = np.outer(np.maximum(floor.room_at(position), who.body.radius), (1.0, 1.0))
        tracks.append(Track(position, facing, np.full(len(frames), np.inf), room, phases, (timed,)))
    if blocking.party.activity == "talk" and frames.start:
        party = replace(shot, characters=tuple(cast), movers=())
        return list(with_conversations(party, dict(zip(names, tracks, strict=True)))[0].values())
    return tracks


def _timed(blocking: Blocking, index: int, names: tuple[str, ...], frames: int) -> TimedSegment:
    """One extra's task. The first of a party has it, and the others join that."""
    activity, label = blocking.party.activity, f"\0{names[0]}"  # No text of a user's holds this character.
    others = tuple(name for name in names if name != names[index]) if activity == "walk" else ()
    act: Task = Wait(number=1)
    if activity == "walk":
        act = Go(to=point_of(blocking.paths[-1, index] * (1, 1, 0)), number=1, companions=others)
    elif activity == "talk":
        act = Talk(label=label, number=1)
    task = Join(task=label, number=1, companions=others) if index else act
    party = names if activity == "talk" else (names[index],)
    return TimedSegment(task, act, party, Segment(), 0, frames)


def _seated(
    blocking: Blocking, who: Character, timed: TimedSegment, unseen: int, surface: Surface, fps: float
) -> tuple[TimedSegment, Floats]:
    """The task of one who sits down in the frames that are `unseen`, and its path (1, 3) before the seat."""
    assert blocking.seat is not None
    seat = blocking.seat
    perch = _perch_on(seat, who.body, surface)
    task = Sit(at=point_of(seat.rim), perch=perch, number=1)
    segment = SeatSegment(
        given=unseen, seated=True, lowering=generated_lowering(SITTING_DOWN, fps, True), moves_from=0
    )
    return replace(timed, task=task, act=task, segment=segment), np.array([[*perch.stand[:2], seat.facing]])


@memoised(1)
def _perch_on(seat: Seat, body: Body, surface: Surface) -> Perch:
    """A body's own place on a seat, if it has one. It is asked for with the unseen frames, and without."""
    perch = perch_at(seat.rim, seat.facing, Sitter(body), False, surface)
    return seat.perch if isinstance(perch, str) else perch
