"""How far each door is open on every frame, from the final tracks; and whose hand is on it when."""

from dataclasses import replace

import numpy as np

from ...animation.sources.acts.doorway import Doorway
from ...geometry.hinges import Leaf
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.segment import Segment, TimedSegment
from ...model.shot import Character, Shot
from ...model.things import Movement
from ...model.track import Track
from ...skeleton.joints import LEFT, RIGHT
from ...tasks.open_door import DoorSegment, HoldDoor, OpenDoor

SHUTTING = 1.9
"""Seconds that a door takes to fall shut."""
SHUT_BEFORE = 0.8
"""Seconds before the next one reaches for it by which it has to have, or else it stays open."""
HAND_BEFORE, HAND_AFTER = 1.5, 2.0
"""Seconds before an opening or a passing, and after the passing, within which a hand may be on the door."""
TRIMMED_BY = 0.005
"""How far a leaf that would bind is open when it has shrunk to fit, which is before it scrapes."""
STRIDE_ROOM = 1.5
"""In body radii: how far a closing leaf keeps from anyone's middle."""


def with_swings(
    shot: Shot, tracks: dict[str, Track], doorways: list[Doorway]
) -> tuple[dict[str, Track], list[Movement]]:
    """The tracks with a hand on each door that is passed, and the movement of every part of their leaves."""
    tracks, movements = dict(tracks), []
    for doorway in doorways:
        passes = {name: doorway.crossings(track.position)[0] for name, track in tracks.items()}
        openings, opened = _openings(doorway, shot, tracks, np.concatenate(list(passes.values())))
        for who in shot.characters:
            holds = (
                _hold(doorway, openings, opened, who, tracks[who.name], int(frame), shot.fps)
                for frame in passes[who.name]
            )
            tracks[who.name] = replace(
                tracks[who.name], timeline=(*tracks[who.name].timeline, *filter(None, holds))
            )
        by = tuple(name for name, frames in passes.items() if len(frames))
        movements += [_swing(leaf, part, openings, by) for leaf in doorway.leaves for part in leaf.parts]
    return tracks, movements


def _swing(leaf: Leaf, part: str, openings: Floats, by: tuple[str, ...]) -> Movement:
    """A leaf that would bind is shrunk about a point of its hinge while it is open, by its `trim`."""
    rotation, shift = leaf.motion(openings)
    if not (trim := sum(leaf.trim)):
        return Movement(part, 0, rotation, shift, by)
    shrunk = trim / leaf.height * (openings / TRIMMED_BY).clip(max=1)
    fixed = leaf.hinge + leaf.height * leaf.trim[0] / trim * rot.Z
    return Movement(part, 0, rotation, shift + shrunk[:, None] * rot.rotate(rotation, fixed), by, 1 - shrunk)


def _openings(
    doorway: Doorway, shot: Shot, tracks: dict[str, Track], passes: np.ndarray
) -> tuple[Floats, list[TimedSegment]]:
    """(frames,), and the tasks that find the door shut and so really open it."""
    count, shutting = len(next(iter(tracks.values()))), round(SHUTTING * shot.fps)
    timelines = (timed for track in tracks.values() for timed in track.timeline)
    tasks = sorted(
        (
            each
            for each in timelines
            if isinstance(each.act, OpenDoor) and each.act.doorway is doorway and each.start < count
        ),
        key=lambda each: each.start,
    )
    taken = np.any(
        [
            doorway.in_the_way(tracks[who.name].position, STRIDE_ROOM * who.body.radius)
            for who in shot.characters
        ],
        axis=0,
    )
    openings, opened = np.zeros(count), []
    for timed, until in zip(
        tasks,
        [*(each.start - round(SHUT_BEFORE * shot.fps) for each in tasks[1:]), count + shutting],
        strict=False,
    ):
        assert isinstance(timed.segment, DoorSegment)
        if not openings[timed.start]:
            openings[timed.start :] = curves.on_every_frame(timed.segment.openings, count - timed.start)
            opened.append(timed)
        wide = max(timed.start + len(timed.segment.openings), passes[passes < until].max(initial=0))
        free = np.append(~taken, np.full(shutting, not taken[-1]))[:until]
        starts = (wide + start for start, end in curves.runs(free[wide:]) if end - start >= shutting)
        if doorway.shuts and (start := next(starts, None)) is not None:
            openings[start:] = curves.ramp(np.arange(start, count), start + shutting, start)
    return openings, opened


def _hold(
    doorway: Doorway,
    openings: Floats,
    opened: list[TimedSegment],
    who: Character,
    track: Track,
    passes: int,
    fps: float,
) -> TimedSegment | None:
    """For the frame on which a character passes. One who finds open a door that stays so lets it be."""
    under_way = next(
        (each for each in track.timeline if each.task.holds and (each.end is None or each.end > passes)),
        track.timeline[-1],
    )
    opens = under_way in opened
    if not (opens or doorway.shuts):
        return None
    start = max((under_way.start if opens else passes) - round(HAND_BEFORE * fps), 0)
    end = min(passes + round(HAND_AFTER * fps), len(track))
    task = HoldDoor(
        doorway=doorway,
        openings=openings[start:end],
        opens=under_way.start - start if opens else None,
        pushes=isinstance(under_way.act, OpenDoor)
        and under_way.act.way_through > 0
        and not doorway.leaf.slides,
        busy_hands=(LEFT, RIGHT) if who.carry else under_way.task.busy_hands,
    )
    return TimedSegment(task, task, (who.name,), Segment((end - start) / fps), start, end)
