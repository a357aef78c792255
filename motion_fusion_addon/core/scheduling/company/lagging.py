"""The problem of a follower who had its place, and then does not keep up."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...model.report import Problem
from ...model.track import Track
from ...tasks.follow import Follow

TOO_FAR, TOO_OFTEN = 1.3, 0.35
"""The factor on its distance from which it lags, and the share of their time under way for which it may."""
UNDER_WAY = 0.5
"""m/s."""


def lagging(tracks: Mapping[str, Track], fps: float) -> Iterator[Problem]:
    """One for each `follow` in which that happens, at its widest gap."""
    for name, track in tracks.items():
        for timed in track.timeline:
            if isinstance(task := timed.act, Follow) and task.leader_name and _is_alone(task):
                pair = np.stack([track.position, tracks[task.leader_name].position], 1)[
                    timed.start : timed.end
                ]
                if len(pair) < 2:
                    continue
                gaps = rot.norm(pair[:, 0] - pair[:, 1])
                counted = (rot.norm(curves.velocity(pair, fps)) > UNDER_WAY).all(1)
                counted &= np.logical_or.accumulate(gaps < TOO_FAR * task.distance)
                if (counted & (gaps > TOO_FAR * task.distance)).sum() > TOO_OFTEN * counted.sum():
                    row = int((gaps * counted).argmax())
                    what = f"{name} falls {gaps[row]:.1f} m behind {task.leader_name}"
                    advice = "start it behind its leader, or slow that one down"
                    yield Problem(f"{what}: {advice}.", name, timed.start + row)


def _is_alone(task: Follow) -> bool:
    """Whether nobody else keeps up with its leader further ahead, whom it would have to stay behind."""
    return task.escort is not None and len(task.escort.after) == 1
