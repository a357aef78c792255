"""A slow performer sets the pace: a limp that is hurried to a brisk walk becomes a lunge."""

from dataclasses import replace

from ....clips.packs.database import database_of
from ....clips.packs.styles import fastest_walk
from ....model.abilities import abilities_of
from ....model.shot import Character, Shot
from .query import Scale

MOST_HURRIED = 1.25
"""A character keeps its natural speed up to this factor on its performer's fastest walk."""
PACES = (1.0, 1.12)
"""Beyond that, its speed is the performer's times a factor of its own from this range."""


def at_performers_pace(shot: Shot) -> Shot:
    """The shot, with a speed for each who was given none, and whose packs walk far slower than it would."""
    return replace(shot, characters=tuple(_paced(character, shot) for character in shot.characters))


def _paced(character: Character, shot: Shot) -> Character:
    if character.speed or not character.packs:
        return character
    speed = (
        fastest_walk(database_of(character.packs), character.clips) * Scale.of(character.body, shot.fps).tempo
    )
    if not 0 < MOST_HURRIED * speed < abilities_of(character.body).walk:
        return character
    return replace(character, speed=speed * character.random(shot.seed, "pace").uniform(*PACES))
