"""Who speaks when: as the animator says, or else in turns of random length. Frames count from the start."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...math import curves
from ...math.arrays import Floats
from ...model.conversation import Turn
from ...model.speech import LEVEL_RATE, as_speech
from ...tasks.speaking import Speaking

FIRST_WORD, LAST_WORD = 0.25, 0.35
"""Seconds of a talk before its first turn, and after its last."""
TURNS, GAPS, SHORTEST_TURN = (2.4, 5.5), (0.2, 0.5), 1.6
"""Seconds: the range of a turn, that of the silence after it, and the least that one is cut to."""
MOST_OF_A_TALK = 0.55
"""The greatest share of a talk that one turn takes, so that a short one has an answer."""
ANSWERS_BACK = 0.3
"""How often the turn goes back to the one before, and not to whoever has been silent longest."""
ACCENT_GAPS = (0.45, 1.05)
"""Seconds between the stresses of speech."""
ACCENT_RISE = 0.15
"""The prominence in a voice's level from which a peak is a stress."""
LEVEL_SMOOTHING, FLOOR_SMOOTHING = 0.04, 0.2
"""Seconds, the sigmas on a level: for finding stresses, and for telling who is the louder."""
OVERHEARD = 0.5
"""A sound under this share of another's level is taken for that one's voice in the wrong microphone."""
SAID_LEVEL = 2.0
"""The level of one whose `speaks` says that it speaks, which is above that of any sound."""


def free_turns(
    joins: Mapping[str, int], frames: int, random: np.random.Generator, fps: float
) -> Iterator[Turn]:
    """Turns among those who have joined by then, each on some frame. The first named begins."""
    time, end = FIRST_WORD, frames / fps - LAST_WORD
    waiting, spoken = list(joins), list[str]()
    while end - time > SHORTEST_TURN / 2:
        length, gap, back = random.random(3)
        there = [name for name in waiting if joins[name] <= time * fps and [name] != spoken[-1:]]
        newcomers = [name for name in there if name not in spoken]
        answers = back < ANSWERS_BACK and len(spoken) > 1 and not newcomers
        speaker = spoken[-2] if answers else (newcomers or there)[0]
        stop = time + min(float(curves.mix(*TURNS, length)), max(MOST_OF_A_TALK * end - time / 2, TURNS[0]))
        stop = end if end - stop < SHORTEST_TURN + GAPS[1] else stop
        yield _spoken(speaker, round(time * fps), round(stop * fps), random, fps)
        waiting.append(waiting.pop(waiting.index(speaker)))
        spoken.append(speaker)
        time = stop + float(curves.mix(*GAPS, gap))


def given_turns(
    tasks: Mapping[str, Speaking], frames: int, random: np.random.Generator, fps: float
) -> Iterator[Turn]:
    """The turns that `speaks` and `sound` give. Where two sound at once, the louder has the turn."""
    from scipy.signal import find_peaks

    count, names = int(np.ceil(frames / fps * LEVEL_RATE)), list(tasks)
    levels, sounding = np.transpose([_level_of(task, count) for task in tasks.values()], (1, 2, 0))
    said = [bool(task.speaks) for task in tasks.values()]
    heard = curves.smooth(levels * np.logical_not(said), LEVEL_SMOOTHING * LEVEL_RATE)
    sounding *= said | (heard >= OVERHEARD * heard.max(1, keepdims=True))
    speaking = np.column_stack([as_speech(each > 0) for each in sounding.T])
    speaking[:, said] = sounding[:, said] > 0
    loudness = np.where(said, levels, curves.smooth(levels, FLOOR_SMOOTHING * LEVEL_RATE))
    floor = np.where(speaking.any(1), np.where(speaking, loudness, -1).argmax(1), -1)
    for first, last in curves.equal_runs(floor):
        start, end = (min(round(at / LEVEL_RATE * fps), frames) for at in (first, last))
        if (who := floor[first]) < 0 or start == end:
            continue
        if said[who]:
            yield _spoken(names[who], start, end, random, fps)
        elif as_speech(sounding[first:last, who] > 0).any():
            level = curves.smooth(np.pad(levels[first:last, who], 1), LEVEL_SMOOTHING * LEVEL_RATE)
            peaks = find_peaks(level, distance=ACCENT_GAPS[0] * LEVEL_RATE, prominence=ACCENT_RISE)[0]
            yield Turn(
                names[who],
                start,
                end,
                tuple(round((first + at - 1) / LEVEL_RATE * fps) for at in peaks.tolist()),
            )


def _level_of(task: Speaking, count: int) -> Floats:
    """(2, count) at `LEVEL_RATE`: how loud one is, and 1 where that is more than background."""
    rows = np.zeros((2, count))
    for start, end in task.speaks or ():
        rows[:, round(start * LEVEL_RATE) : round(end * LEVEL_RATE)] = [[SAID_LEVEL], [1]]
    if voice := task.sound:
        rows[:, : len(voice.level)] = voice.level[:count], voice.sounding[:count]
    return rows


def _spoken(speaker: str, start: int, end: int, random: np.random.Generator, fps: float) -> Turn:
    """A turn with stresses at random."""
    gaps = random.uniform(*ACCENT_GAPS, int((end - start) / fps / ACCENT_GAPS[0]) + 1)
    gaps[0] = ACCENT_GAPS[0]
    accents = start + np.round(np.cumsum(gaps) * fps).astype(int)
    return Turn(speaker, start, end, tuple(accents[accents < end].tolist()))
