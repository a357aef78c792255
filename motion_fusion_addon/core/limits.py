"""The largest shot that is accepted. Anything past these is refused before the work starts."""

import itertools
import math

from .errors import MotionFusionError
from .motion.abilities import abilities_of
from .shot import Character, Shot

MAX_CHARACTERS = 1_000
MAX_FRAMES = 54_000
MAX_CHARACTER_FRAMES = 1_000_000
"""Characters times frames. Blender's keys for as many take about 7 GB."""


def check_cast(characters: int) -> None:
    """Refuse too large a cast."""
    if characters > MAX_CHARACTERS:
        raise MotionFusionError(
            f"The cast has {characters:,} characters, and the limit is {MAX_CHARACTERS:,}: split the shot."
        )


def check_length(characters: int, frames: float, who: str = "The shot") -> None:
    """Refuse too many frames, or too many for a cast of this size."""
    if frames > MAX_FRAMES:
        raise MotionFusionError(
            f"{who} needs at least {frames:,.0f} frames, and the limit is {MAX_FRAMES:,}: "
            "check the speeds and times, or split the shot."
        )
    if characters * frames > MAX_CHARACTER_FRAMES:
        raise MotionFusionError(
            f"{characters:,} characters over at least {frames:,.0f} frames pass the limit of "
            f"{MAX_CHARACTER_FRAMES:,} character-frames: split the shot."
        )


def check_shot(shot: Shot) -> None:
    """Refuse a shot that would be too long even if everyone went straight to their goal."""
    needs = [(character.name, _least_seconds(character)) for character in shot.characters]
    needs += [(" meeting ".join(meeting.characters), meeting.time or 0.0) for meeting in shot.meetings]
    who, seconds = max(needs, key=lambda need: need[1])
    check_length(len(shot.characters), seconds * shot.fps, who)


def _least_seconds(character: Character) -> float:
    points = (character.start, *character.via, character.goal)
    line = points if character.curve is None else character.curve
    distance = sum(math.dist(a[:2], b[:2]) for a, b in itertools.pairwise(line))
    speed = character.speed or abilities_of(character.body).walk
    standing = character.delay + sum(stop.wait for stop in character.stops)
    stopping = [(stop.time or 0.0) + stop.wait for stop in character.stops]
    return max(character.arrive or standing + distance / speed, standing, *stopping)
