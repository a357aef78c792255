"""The head of one who talks: whom it looks at, and its nods. Times are seconds from the shot's start."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....math.wandering import wander
from ....model.conversation import Conversation, Turn

REACTION = (0.05, 0.3)
"""Seconds after another begins to speak until a listener turns."""
QUICKEST_TURN, TURN_SECONDS = 0.4, 0.22
"""Seconds that the least turn of the head takes, and that each radian adds."""
ON_A_LISTENER, AWAY, LAST_LOOK = (1.2, 2.4), (0.7, 1.1), 1.0
"""Seconds for which a speaker looks at one listener, and away; and at the next speaker, before it stops."""
LOOKS_AWAY = 0.45
"""The share of a speaker's looks at a listener that come after one away."""
AWAY_TURN, AWAY_PITCH = np.radians([14, 26]), np.radians([-14, 5])
"""Radians to either side and upwards, of a look away."""
LISTENS_FOR, GLANCE = (4.5, 8.0), 0.8
"""Seconds after which a listener glances away, and for how long."""
NEWCOMER_SEEN = (-1.1, -0.1)
"""Seconds from when one joins, between which the others look at it."""
LEFT_TO_THE_EYES, MOST_LEFT = 0.1, np.radians(5)
"""The share of a turn that the head leaves out, and the most radians."""
DRIFT, TILT, DRIFT_PERIOD = np.radians(1.4), np.radians(3.0), 1.5
"""Radians by which the aim wanders, and the head tilts; and the seconds in which they change."""
NOD_GAPS, NOD_SECONDS, NOD_DEPTHS = (1.3, 3.2), 0.42, np.radians([5, 9])
"""Seconds between a listener's nods and that one takes, and its range in radians."""
SECOND_NOD = 0.6
"""How often a second nod follows, and its share of the first."""


@dataclass(frozen=True)
class Focus:
    """From a time on, the head is aimed at someone, and so many radians to the left and up from there."""

    time: float
    at: str
    aside: tuple[float, float] = (0.0, 0.0)


def gaze_target(
    name: str, talk: Conversation, facing: Floats, random: np.random.Generator, fps: float
) -> Floats:
    """(frames, 3) over a conversation, for one with a `facing` on those frames: the point to look at."""
    eyes, times = {each.name: each.eyes for each in talk.talkers}, np.arange(talk.start, talk.end) / fps
    sights = {}
    for other, line in ((other, path - eyes[name]) for other, path in eyes.items() if other != name):
        turn = rot.wrapped(np.arctan2(line[:, 1], line[:, 0]) - facing)
        sights[other] = np.column_stack([turn, np.arcsin(rot.unit(line)[:, 2]), rot.norm(line)])
    first, *others = _focuses(name, talk, random, fps)
    aim = sights[first.at] + np.append(first.aside, 0)
    for focus in others:
        row = min(int(np.searchsorted(times, focus.time)), len(times) - 1)
        wanted = sights[focus.at][row:] + np.append(focus.aside, 0)
        seconds = QUICKEST_TURN + TURN_SECONDS * float(rot.norm((wanted[0] - aim[row])[:2]))
        aim[row:] = curves.mix(aim[row:], wanted, curves.ramp(times[row:] - focus.time, 0, seconds))
    turn, pitch = aim[:, :2].T
    return eyes[name] + rot.direction(facing + turn, pitch) * aim[:, 2:]


def nods(name: str, talk: Conversation, turned: Floats, random: np.random.Generator, fps: float) -> Floats:
    """(frames, 3) over a conversation: rotation vectors in the axes of a head whose aim is `turned` so far.

    It nods to another's words, drifts, and leaves a little of its turn to the eyes.
    """
    times = np.arange(talk.start, talk.end) / fps
    down = np.zeros(len(times))
    for turn in (turn for turn in talk.turns if turn.speaker != name):
        time = turn.start / fps + random.uniform(*NOD_GAPS) / 2 + NOD_SECONDS
        while time < turn.end / fps:
            depth, twice = random.uniform(*NOD_DEPTHS), random.random() < SECOND_NOD
            for count, share in enumerate((1.0, SECOND_NOD * twice)):
                middle = time + count * NOD_SECONDS
                down += depth * share * curves.window(times, middle, middle, NOD_SECONDS / 2)
            time += random.uniform(*NOD_GAPS)
    short = np.clip(LEFT_TO_THE_EYES * turned, -MOST_LEFT, MOST_LEFT)
    drift = wander(random, times - times[0], DRIFT_PERIOD, 3) * (TILT, DRIFT, DRIFT)
    return drift + np.outer(down, rot.Y) - np.outer(short, rot.Z)


def _focuses(name: str, talk: Conversation, random: np.random.Generator, fps: float) -> list[Focus]:
    """In order of time. Before any turn it looks at the first who speaks, or at its first listener."""
    others = [each for each in talk.talkers if each.name != name]
    there = [each.name for each in others if each.joins == talk.start]
    speakers = [turn.speaker for turn in talk.turns if turn.speaker in there]
    found = [Focus(-np.inf, (*speakers, *there)[0])]
    for index, turn in enumerate(talk.turns):
        if turn.speaker == name:
            listeners = [each.name for each in others if each.joins <= turn.start]
            following = (each.speaker for each in talk.turns[index + 1 :] if each.speaker in listeners)
            found += _speaking(turn, listeners, found[-1].at, next(following, None), random, fps)
        else:
            found += _listening(turn, random, fps)
    for newcomer in (each for each in others if each.joins > talk.start):
        start, end = newcomer.joins / fps + np.array(NEWCOMER_SEEN) + random.uniform(*REACTION)
        before = [each for each in found if each.time < end]
        found = [
            *(each for each in before if each.time < start),
            Focus(start, newcomer.name),
            Focus(end, before[-1].at),
            *found[len(before) :],
        ]
    return found


def _speaking(
    turn: Turn, listeners: list[str], at: str, following: str | None, random: np.random.Generator, fps: float
) -> Iterator[Focus]:
    """Round the listeners from the one it looks `at`, now and then away, and at last to the next speaker."""
    time, last = turn.start / fps, turn.end / fps - LAST_LOOK
    while time < last:
        if random.random() < LOOKS_AWAY and time + AWAY[1] < last:
            yield Focus(time, at, _away(random))
            time += random.uniform(*AWAY)
        yield Focus(time, at)
        time += random.uniform(*ON_A_LISTENER)
        if time + ON_A_LISTENER[0] / 2 > last:
            break
        at = str(random.choice([each for each in listeners if each != at] or listeners))
    yield Focus(max(last, turn.start / fps), following or at)


def _listening(turn: Turn, random: np.random.Generator, fps: float) -> Iterator[Focus]:
    time, end = turn.start / fps + random.uniform(*REACTION), turn.end / fps
    yield Focus(min(time, end), turn.speaker)
    while (time := time + random.uniform(*LISTENS_FOR)) < end - 2 * GLANCE:
        yield Focus(time, turn.speaker, _away(random))
        yield Focus(time + GLANCE, turn.speaker)


def _away(random: np.random.Generator) -> tuple[float, float]:
    return random.choice([-1, 1]) * random.uniform(*AWAY_TURN), random.uniform(*AWAY_PITCH)
