"""A staged crowd, solved: what is written to the scene and to the report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..geometry.surface import Surface
from ..math import curves
from ..math.arrays import point_of
from ..memo import Memo
from ..model.report import Problem
from ..model.schedule import Schedule
from ..model.shot import Shot
from ..model.take import CrowdTake, ExtraTake, Take
from ..progress import Job
from ..scheduling.avoidance.body_collisions import find_body_collisions
from ..skeleton.body import Body
from ..skeleton.edits import cut
from ..wording import listed
from .casting import members_of
from .discs import STEP
from .performing import performances_of
from .staging import StagedCrowd
from .tracks import paths_at


def crowd_take(
    staged: StagedCrowd, bodies: Mapping[int, Body], shot: Shot, frames: int, surface: Surface, memo: Memo
) -> Job[CrowdTake]:
    """Solve those at full detail, whose `bodies` are given by number, and sample everyone's path."""
    crowd, floor, step = staged.crowd, staged.plan.venue.floor, curves.frames_in(STEP, shot.fps)
    solved = yield from performances_of(
        staged, bodies, replace(shot, seconds=frames / shot.fps), surface, memo
    )
    times = np.arange(0, frames + step, step) / shot.fps
    shown = [member for member in members_of(staged.plan) if member[0].number not in crowd.removed]
    paths = np.reshape(
        [paths_at(blocking, times)[:, index] for _, blocking, index in shown], (-1, len(times), 3)
    )
    places = floor.exactly_under(paths[..., :2], surface)
    extras = []
    for (extra, blocking, _), place, path in zip(shown, places, paths, strict=True):
        party, seat = blocking.party, blocking.seat
        if seat:
            place[:, 2] = seat.rim[2] - seat.height
        track, performance = solved.get(extra.number, (None, None))
        extras.append(
            ExtraTake(
                number=extra.number,
                name=crowd.name_of(extra.number),
                activity=party.activity,
                party=tuple(each.number for each in party.extras),
                speed=party.speed,
                path=np.column_stack([place, path[:, 2]]),
                seat=point_of(seat.rim) if seat else None,
                track=track,
                performance=performance,
            )
        )
    problems = [problem for _, performance in solved.values() for problem in performance.problems]
    if left_out := [crowd.name_of(number) for number in staged.plan.left_out if number not in crowd.removed]:
        advice = "lower the count, enlarge the area, or try another seed"
        problems.append(
            Problem(f"There is no room for {listed(left_out, 5)}, so they are left out: {advice}.")
        )
    return CrowdTake(crowd.name, step, tuple(extras), tuple(problems))


def with_crowds(take: Take, crowds: Sequence[CrowdTake], frames: int, memo: Memo) -> Take:
    """The cast's take with its crowds, their problems, and one for each extra whose body touches another."""
    extras = {each.name: each for crowd in crowds for each in crowd.extras}
    tracks = {name: each.track for name, each in extras.items() if each.track} | take.schedule.tracks
    motions = {name: each.performance.motion for name, each in extras.items() if each.performance}
    for name, performance in take.performances.items() if motions else ():
        motions[name] = cut(performance.motion, np.minimum(np.arange(frames), len(performance.motion) - 1))
    touches = [
        Problem(
            f"{each.characters[0]} touches {each.characters[1]}: draw it again.",
            each.characters[0],
            each.frame,
        )
        for each in find_body_collisions(Schedule(tracks), motions, memo)
        if each.characters[0] in extras
    ]
    problems = (*take.problems, *(problem for crowd in crowds for problem in crowd.problems), *touches)
    return replace(take, crowds=tuple(crowds), frames=frames, problems=problems)
