"""Everyone's tracks: a planning pass's stretches joined, with the stands between them and the timeline."""

import math
from itertools import pairwise

import numpy as np

from ..math.arrays import Floats
from ..math.curves import equal_runs, mix, smooth, window
from ..model.modes import Mode
from ..model.route import Manner
from ..model.segment import TimedSegment
from ..model.shot import Shot
from ..model.track import Phase, Track
from .planning_pass import PlanningPass
from .timing.stretch import Stretch

LAST_STAND = 0.7
"""Seconds for which everyone stands at the end."""
JOIN_SMOOTHING = 0.1
"""Seconds, the sigma over which one trajectory passes into the next in mid-stride."""
OVERRUN = 5.0
"""Seconds by which tracks go on past a cut, so that a stride or a leap across it can be solved whole."""


def tracks_of(shot: Shot, run: PlanningPass) -> dict[str, Track]:
    """A track of the whole shot for each character, by name."""
    frames = shot_length(shot, run) + (0 if shot.seconds is None else round(OVERRUN * shot.fps))
    return {
        name: track_of([move.stretch for move in moves], frames, _timeline(name, run, shot.fps))
        for name, moves in run.moves.items()
    }


def shot_length(shot: Shot, run: PlanningPass) -> int:
    """In frames: up to its cut, or else until every task, pin and look is over."""
    if shot.frames is not None:
        return shot.frames
    ends = [end for _, end in run.spans.values()]
    for character in shot.characters:
        ends += [pin.end for pin in character.pins] + [look.end for look in character.looks]
    return math.ceil(round((max(ends) + LAST_STAND) * shot.fps, 6)) + 1


def track_of(stretches: list[Stretch], frames: int, timeline: tuple[TimedSegment, ...] = ()) -> Track:
    """Join stretches that follow each other, standing still before, between and after them."""
    stretches = [stretches[0], *(stretch for stretch in stretches[1:] if stretch.first < frames)]
    rows, numbers, manners = np.zeros(frames, int), [], list[Manner]()
    row = 0
    for stretch in stretches:
        count = len(stretch.position)
        # A trajectory is kept to its last frame, though the stretch after it starts a frame early.
        first = stretch.first + int(
            row > 0 and stretch.first > 0 and stretch.manners[stretch.manner[0]].script == 0
        )
        rows[first:] = row + np.minimum(np.arange(first, frames) - stretch.first, count - 1)
        row += count
        manners += [manner for manner in dict.fromkeys(stretch.manners) if manner not in manners]
        numbers.append(np.array([manners.index(manner) for manner in stretch.manners])[stretch.manner])
    manner = np.concatenate(numbers)[rows]
    if manners[manner[0]].script:
        manner[: stretches[0].first] = numbers[0][-1]
    position = np.concatenate([stretch.position for stretch in stretches])[rows]
    facing = np.unwrap(np.concatenate([stretch.facing for stretch in stretches]))[rows]
    for before, after in pairwise(stretches):
        if before.manners[0].script and before.manners[before.manner[-1]].mode is Mode.WALK:
            _ease_join(position, facing, after.first, after.fps)
    return Track(
        position=position,
        facing=facing,
        headroom=np.concatenate([stretch.headroom for stretch in stretches])[rows],
        room=np.concatenate([stretch.room for stretch in stretches])[rows],
        phases=tuple(Phase(manners[manner[start]], start, end) for start, end in equal_runs(manner)),
        timeline=timeline,
    )


def _ease_join(position: Floats, facing: Floats, frame: int, fps: float) -> None:
    """Round off the corner where a task's own steps pass into a route's, in mid-stride."""
    sigma = JOIN_SMOOTHING * fps
    near = np.arange(max(frame - round(6 * sigma), 0), min(frame + round(6 * sigma), len(facing)))
    if frame + 1 < len(facing) and (position[frame + 1] != position[frame]).any():
        for values in (position, facing):
            values[near] = mix(
                values[near], smooth(values[near], sigma), window(near, frame, frame, 4 * sigma)
            )


def _timeline(name: str, run: PlanningPass, fps: float) -> tuple[TimedSegment, ...]:
    timeline: list[TimedSegment] = []
    following: int | None = None
    for staged in dict.fromkeys(move.leg.staged for move in reversed(run.moves[name])):
        start, end = (round(time * fps) for time in run.spans[staged.key])
        party, segment = tuple(each for each, _ in staged.party), staged.segment
        lasts = following if segment.open_ended else end
        timeline.append(TimedSegment(staged.task, staged.act, party, segment, start, lasts))
        following = start if staged.task.holds else following
    return tuple(reversed(timeline))
