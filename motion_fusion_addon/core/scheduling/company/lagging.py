"""The problem of a follower who is out of its place for much of the way."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...model.report import Problem
from ...model.segment import TimedSegment
from ...model.track import Track
from ...tasks.follow import Follow

TOO_FAR, TOO_OFTEN = 1.3, 0.35
"""The factor on its distance from which it lags, and the share of their time under way for which it may."""
UNDER_WAY = 0.5
"""m/s."""


def lagging(tracks: Mapping[str, Track], fps: float) -> Iterator[Problem]:
    """One for each `follow` in which it falls back once it has caught up, or walks ahead of its leader."""
    for name, track in tracks.items():
        for timed in track.timeline:
            if isinstance(task := timed.act, Follow) and task.leader_name and _is_alone(task):
                yield from _out_of_place(name, task, timed, track, tracks[task.leader_name], fps)


def _is_alone(task: Follow) -> bool:
    """Whether nobody else keeps up with its leader further ahead, whom it would have to stay behind."""
    return task.escort is not None and len(task.escort.after) == 1


def _out_of_place(
    name: str, task: Follow, timed: TimedSegment, own: Track, leader: Track, fps: float
) -> Iterator[Problem]:
    frames = slice(timed.start, timed.end)
    if len(pair := np.stack([own.position, leader.position], 1)[frames]) < 2:
        return
    lines, velocities = pair[:, 1] - pair[:, 0], curves.velocity(pair, fps)
    gaps, furthest = rot.norm(lines), TOO_FAR * task.distance
    counted = (rot.norm(velocities) > UNDER_WAY).all(1) & np.logical_or.accumulate(gaps < furthest)
    far, ahead = counted & (gaps > furthest), counted & (rot.dot(lines[:, None], velocities) < 0).all(1)
    if (far | ahead).sum() > TOO_OFTEN * counted.sum():
        row = int((gaps * (far | ahead)).argmax())
        what = f"walks {gaps[row]:.1f} m ahead of" if ahead[row] else f"falls {gaps[row]:.1f} m behind"
        advice = "start it behind its leader, or slow that one down"
        yield Problem(f"{name} {what} {task.leader_name}: {advice}.", name, timed.start + row)
