"""Who goes hand in hand when, and where the hands meet, from the final tracks."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.modes import Mode
from ...model.segment import Segment, TimedSegment
from ...model.shot import Character, Shot
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.joints import LEFT, RIGHT, SHOULDERS
from ...tasks.go import Go
from ...tasks.hand_in_hand import HandInHand

WALKING_LOWER = 0.018
"""In heights: how much lower the shoulders are at a walk."""
REACH = 0.97
"""The share of an arm's full reach to the palm that is used."""
FURTHEST, MOST_AHEAD = 1.4, 0.55
"""In the two's summed radii: how far apart, and how far one before the other, they keep hold."""
MOST_ASKEW = np.radians(35)
"""Between their facings."""
SHORTEST, TAKING = 2.2, 1.0
"""Seconds: a shorter hold is not made; and the hands take so long to come and to go."""
SWING, SWING_SECONDS = 0.05, 1.15
"""In the shorter arm, how far the hands swing to and fro at 1 m/s; and the period."""
REACHING_ACROSS = 0.5
"""Times the log of their heights' ratio: the share of the gap by which the hands are nearer the taller."""
_MODES = (Mode.IDLE, Mode.WALK, Mode.STAIRS)


def with_joined_hands(shot: Shot, tracks: dict[str, Track]) -> dict[str, Track]:
    """The tracks with a task for each stretch in which two neighbours of such a group are abreast."""
    tracks, cast = dict(tracks), {who.name: who for who in shot.characters}
    walks = (
        (who.name, task)
        for who in shot.characters
        for task in who.tasks
        if isinstance(task, Go) and task.hold_hands
    )
    for leader, go in walks:
        spans = {name: _on_the_walk(go, tracks[name]) for name in (leader, *go.companions)}
        for pair in combinations(spans, 2):
            for right, left in (pair, pair[::-1]):
                free = spans[right] & _free(cast[right], tracks[right], LEFT, shot.fps)
                free &= spans[left] & _free(cast[left], tracks[left], RIGHT, shot.fps)
                two = cast[right], cast[left]
                for start, end in curves.runs(free & _abreast(two, tracks)):
                    if end - start >= SHORTEST * shot.fps:
                        tracks |= _holding(two, tracks, slice(start, end), shot.fps)
    return tracks


def _on_the_walk(go: Go, track: Track) -> Bools:
    """(frames,), from when one of a group sets off until it has something else to do."""
    timeline = [timed for timed in track.timeline if timed.task.holds]
    last = next(
        index
        for index, timed in enumerate(timeline)
        if go.label == timed.task.label or (timed.task.companions and timed.task.ends_with == go.label)
    )
    first = last
    while first and go.guideline and timeline[first - 1].task.guideline is go.guideline:
        first -= 1
    frames = np.arange(len(track))
    end = len(track) if last + 1 == len(timeline) else timeline[last].end or len(track)
    return (frames >= timeline[first].start) & (frames < end)


def _free(who: Character, track: Track, side: int, fps: float) -> Bools:
    """(frames,), whether a hand has nothing else to do."""
    free = track.in_modes(_MODES) & ~track.scripted & (who.carry is None)
    for timed in track.timeline:
        task = timed.task
        if isinstance(task, HandInHand):
            free[timed.start : timed.end] &= task.side != side
        else:
            free[timed.start : timed.end] &= task.holds and side not in task.busy_hands
    for pin in (pin for pin in who.pins if pin.limb == ("left_hand", "right_hand")[side]):
        free[round(pin.start * fps) : round(pin.end * fps) + 1] = False
    return free


def _abreast(two: tuple[Character, Character], tracks: dict[str, Track]) -> Bools:
    """(frames,), whether the second is close by on the left of the first."""
    right, left = (tracks[who.name] for who in two)
    turn, size = rot.wrapped(left.facing - right.facing), sum(who.body.radius for who in two)
    ahead, aside, up = rot.rotate(
        rot.about(rot.Z, -right.facing - turn / 2), left.position - right.position
    ).T
    near = (aside > 0) & (aside < FURTHEST * size) & (np.hypot(ahead, up) < MOST_AHEAD * size)
    return near & (np.abs(turn) < MOST_ASKEW)


def _holding(
    two: tuple[Character, Character], tracks: dict[str, Track], frames: slice, fps: float
) -> dict[str, Track]:
    """Their tracks, hand in hand over some frames. The taller one's hand is in front."""
    bodies, own = [who.body for who in two], [tracks[who.name] for who in two]
    shoulders = np.array(
        [
            track.position[frames]
            + rot.rotate(rot.about(rot.Z, track.facing[frames]), body.rest[SHOULDERS[side]])
            for track, body, side in zip(own, bodies, (LEFT, RIGHT), strict=True)
        ]
    )
    facing = own[0].facing[frames] + rot.wrapped(own[1].facing[frames] - own[0].facing[frames]) / 2
    speed = rot.norm(curves.velocity(own[0].position, fps))[frames]
    shoulders[..., 2] -= WALKING_LOWER * np.outer([body.height for body in bodies], np.minimum(speed, 1.0))
    phase = 2 * np.pi * np.arange(len(facing)) / (SWING_SECONDS * fps)
    swing = SWING * min(body.arm_length for body in bodies) * speed * np.sin(phase)
    at = curves.smooth(_meeting(shoulders, bodies) - shoulders.mean(0), 0.15 * fps) + shoulders.mean(0)
    at += rot.ahead(facing) * swing[:, None]
    weight = curves.fades(
        len(at), TAKING * fps * (frames.start > 0), TAKING * fps * (frames.stop < len(own[0]))
    )
    names, taller, changed = tuple(who.name for who in two), int(bodies[1].height > bodies[0].height), {}
    end = frames.stop if frames.stop < len(own[0]) else None
    for index, side in enumerate((LEFT, RIGHT)):
        task = HandInHand(side=side, at=at, facing=facing, weight=weight, in_front=index == taller)
        timed = TimedSegment(task, task, names, Segment(len(at) / fps), frames.start, end)
        changed[names[index]] = replace(own[index], timeline=(*own[index].timeline, timed))
    return changed


def _meeting(shoulders: Floats, bodies: list[Body]) -> Floats:
    """(frames, 3), the lowest point between two shoulders (2, frames, 3) that both reach."""
    reach = np.array([REACH * body.arm_reach(0) for body in bodies])[:, None]
    share = 0.5 + np.clip(REACHING_ACROSS * np.log(bodies[1].height / bodies[0].height), -0.22, 0.22)
    apart = np.outer([share, 1 - share], rot.norm((shoulders[1] - shoulders[0])[:, :2]))
    lowest = (shoulders[..., 2] - np.sqrt(np.maximum(reach**2 - apart**2, 0))).max(0)
    return np.column_stack([curves.mix(shoulders[0], shoulders[1], share)[:, :2], lowest])
