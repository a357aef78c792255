"""Unscripted greetings: finding the pairs whose state machines greet, and adding waves in passing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints, point_of
from ...math.curves import frames_in, runs
from ...model.machine.facts import Fact, Facts
from ...model.modes import Mode
from ...model.segment import RAISING_SECONDS, TimedSegment
from ...model.shot import Character, Shot
from ...model.track import Track
from ...tasks.compiling import Meeting
from ...tasks.talk import Talk
from ...tasks.wave import Wave
from ..planning_pass import FIRST_STAND
from .sight import FURTHEST_SIGHT, eyes_of, in_sight, pairs_within

FIELD_OF_VIEW = np.radians(100)
"""rad either side of straight ahead, with a turn of the head."""
_GREETINGS = (Mode.HANDSHAKE, Mode.WAVE, Mode.TALK)
_WAVING_MODES = (Mode.IDLE, Mode.WALK, Mode.RUN)
_HAND_OUT, _HAND_ROOM = 0.28, 0.45
"""In body heights: the waving hand's distance from the body, and the clearance that it needs from others."""
_SAMPLE_SECONDS = 0.1
"""s between samples of the tracks."""
_PASSING_SECONDS = 2.0
"""s. After two have not seen each other for this long, their first encounter is over."""
_HAND_BEARING = np.pi / 4
"""rad to the right of straight ahead at which the hand waves."""
_RANGE_SAMPLES = 121
"""Distances up to `FURTHEST_SIGHT` at which a state machine is tested for a greeting."""


@dataclass(frozen=True)
class GreetingChance:
    """Two characters see each other on frame `seen`, and are closest on frame `closest`."""

    meeting: Meeting
    seen: int
    closest: int


def greetings_in(
    shot: Shot, tracks: dict[str, Track], met: set[frozenset[str]], surface: Surface
) -> list[GreetingChance]:
    """The first chance to greet for each pair that greets and is not in `met` or in a talk, in time order."""
    talks = (timed for track in tracks.values() for timed in track.timeline if isinstance(timed.act, Talk))
    met = met | {frozenset(pair) for timed in talks for pair in combinations(timed.party, 2)}
    greeters = [character for character in shot.characters if character.greets and not character.carry]
    pairs = (pair for pair in _near(greeters, tracks, shot.fps) if frozenset(c.name for c in pair) not in met)
    found = (_greeting(pair, tracks, surface, shot.fps) for pair in pairs)
    return sorted((greeting for greeting in found if greeting), key=lambda greeting: greeting.seen)


def waves_for(
    greetings: list[GreetingChance], shot: Shot, tracks: dict[str, Track]
) -> Iterator[tuple[str, TimedSegment]]:
    """Each character's name and wave, for the greetings at which both have a free hand and room for it."""
    cast = {character.name: character for character in shot.characters}
    free = {
        name: _free_to_wave(cast[name], tracks[name], shot.fps)
        for g in greetings
        for name in g.meeting.characters
    }
    length = round(Wave.gesture_seconds * shot.fps)
    for greeting in greetings:
        a, b = greeting.meeting.characters
        earliest = max(greeting.seen - round(RAISING_SECONDS * shot.fps), round(FIRST_STAND * shot.fps))
        window = slice(earliest, max(greeting.closest - length // 3, earliest + 1) + length - 1)
        both = free[a][window] & free[b][window]
        both &= _arm_room(cast[a], tracks, window) & _arm_room(cast[b], tracks, window)
        starts = earliest + np.array([first for first, end in runs(both) if end - first >= length], int)
        if len(starts) and all(cast[name].machine.state_of(Mode.WAVE) for name in (a, b)):
            start, end = int(starts[0]), int(starts[0]) + length
            free[a][start:end] = free[b][start:end] = False
            wave = Wave(at=greeting.meeting.at, improvised=True)
            for name, partner in ((a, b), (b, a)):
                head = point_of(eyes_of(cast[partner], tracks[partner].position[(start + end) // 2]))
                yield (
                    name,
                    TimedSegment(
                        wave,
                        wave,
                        (a, b),
                        wave.segment(cast[name], cast[partner], head, shot.fps),
                        start,
                        end,
                    ),
                )


def _near(
    greeters: list[Character], tracks: dict[str, Track], fps: float
) -> list[tuple[Character, Character]]:
    """The broad phase: the pairs that ever come within the longest greeting range of any character."""
    if len(greeters) < 2:
        return []
    step, reach = frames_in(_SAMPLE_SECONDS, fps), max(map(_greeting_range, greeters))
    places = np.stack([tracks[character.name].position[::step] for character in greeters], axis=1)
    return [(greeters[first], greeters[second]) for first, second in pairs_within(places, reach)]


def _greeting_range(character: Character) -> float:
    """The distance beyond which no transition into a greeting can hold, whatever the time and the place."""
    machine, distances = character.machine, np.linspace(0, FURTHEST_SIGHT, _RANGE_SAMPLES)
    facts = Facts(character.body.height, {Fact.NEAR: distances})
    rules = machine.conditions_into(_GREETINGS)
    furthest = (distances[rule.truth(facts) > 0].max(initial=0.0) for rule in rules)
    return float(max(furthest, default=0.0) + distances[1])


def _greeting(
    pair: tuple[Character, Character], tracks: dict[str, Track], surface: Surface, fps: float
) -> GreetingChance | None:
    """A pair's first greeting: both state machines choose one, within field of view and line of sight."""
    step = frames_in(_SAMPLE_SECONDS, fps)
    first, second = (tracks[character.name] for character in pair)
    frames = np.arange(0, len(first), step)
    apart = second.position[frames] - first.position[frames]
    distance, bearing = np.linalg.norm(apart, axis=1), np.arctan2(apart[:, 1], apart[:, 0])
    facing = np.minimum(np.cos(bearing - first.facing[frames]), -np.cos(bearing - second.facing[frames]))
    looks = np.flatnonzero((facing > np.cos(FIELD_OF_VIEW)) & (distance < FURTHEST_SIGHT))
    if not len(looks):
        return None
    modes = np.array([_chosen_modes(each, tracks, distance[looks], frames[looks], fps) for each in pair])
    looks = looks[np.isin(modes, _GREETINGS).all(axis=0)]
    eyes = [eyes_of(character, tracks[character.name].position[frames[looks]]) for character in pair]
    if not len(looks) or not len(looks := looks[in_sight(surface, *eyes)]):
        return None
    gaps = np.flatnonzero(np.diff(looks) * step > _PASSING_SECONDS * fps)
    last = looks[gaps[0] if len(gaps) else -1]
    closest = looks[0] + int(distance[looks[0] : last + 1].argmin())
    modes = np.array(
        [_chosen_modes(each, tracks, distance[[closest]], frames[[closest]], fps) for each in pair]
    )
    action = next((mode for mode in (Mode.HANDSHAKE, Mode.TALK) if (modes == mode).all()), Mode.WAVE)
    at = point_of((first.position[frames[closest]] + second.position[frames[closest]]) / 2)
    return GreetingChance(
        Meeting((pair[0].name, pair[1].name), at, action), int(frames[looks[0]]), int(frames[closest])
    )


def _chosen_modes(
    character: Character, tracks: dict[str, Track], distance: Floats, frames: Ints, fps: float
) -> np.ndarray:
    """The mode that a character's machine chooses with another at each distance."""
    machine, position = character.machine, tracks[character.name].position[frames]
    facts = Facts(character.body.height, {Fact.NEAR: distance, Fact.TIME: frames / fps}, position)
    return np.array([state.mode for state in machine.states])[machine.choose(facts, _GREETINGS)]


def _arm_room(character: Character, tracks: dict[str, Track], frames: slice) -> Bools:
    """Over a slice of frames, whether nobody else is near where the character's right hand would wave."""
    track, height = tracks[character.name], character.body.height
    hand = track.position[frames] + _HAND_OUT * height * rot.ahead(track.facing[frames] - _HAND_BEARING)
    others = np.array([each.position[frames] for each in tracks.values() if each is not track])
    return np.linalg.norm(others - hand, axis=2).min(axis=0) > _HAND_ROOM * height


def _free_to_wave(character: Character, track: Track, fps: float) -> Bools:
    """(frames,), whether the character is in a mode that can wave, with no prop, and its right hand free."""
    free = track.in_modes(_WAVING_MODES) & ~track.scripted & ~track.loaded
    for timed in track.timeline:
        free[timed.start : timed.end] &= timed.task.holds and not isinstance(timed.act, Talk)
    for gesture in track.gestures:
        free[gesture.start : gesture.end] = False
    for pin in character.pins:
        free[round(pin.start * fps) : round(pin.end * fps) + 1] &= pin.limb != "right_hand"
    return free
