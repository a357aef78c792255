"""The largest shot that is accepted. Anything past these is refused before the work starts."""

from collections.abc import Sequence

from .errors import MotionFusionError
from .lines import length_of
from .motion.abilities import abilities_of
from .shot import Shot, Stop

MAX_CHARACTERS = 1_000
MAX_FRAMES = 54_000
MAX_CHARACTER_FRAMES = 1_000_000
"""Characters times frames. Blender's keys for as many take about 7 GB."""
PROP_SIZES, PROP_MASSES = (0.02, 2.0), (0.01, 100.0)
"""The least and the most, in metres and in kilograms."""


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
    needs = {" meeting ".join(meeting.characters): meeting.time or 0.0 for meeting in shot.meetings}
    for who in shot.characters:
        line = (who.start, *who.via, who.goal) if who.curve is None else who.curve
        walking = length_of(line) / (who.speed or abilities_of(who.body).walk)
        needs[who.name] = least_seconds(walking, who.delay, who.arrive, who.stops)
    longest = max(needs, key=needs.__getitem__)
    check_length(len(shot.characters), needs[longest] * shot.fps, longest)


def least_seconds(walking: float, delay: float, arrive: float | None, stops: Sequence[Stop]) -> float:
    """When a character is done at the earliest, if it needs `walking` seconds at its own pace."""
    standing = delay + sum(stop.wait for stop in stops)
    return max(arrive or standing + walking, standing, *((stop.time or 0.0) + stop.wait for stop in stops))
