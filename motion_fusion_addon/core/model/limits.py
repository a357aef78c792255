"""The largest shot that is accepted. Anything past these is refused before the work starts."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from ..errors import MotionFusionError
from ..math.arrays import Point
from ..math.polylines import length_of
from .abilities import abilities_of
from .shot import Shot
from .task import Task

MAX_CHARACTERS = 1_000
MAX_FRAMES = 54_000
MAX_CHARACTER_FRAMES = 1_000_000
"""Characters times frames. Blender's keys for as many take about 7 GB."""
MAX_EXTRAS, MAX_EXTRA_SECONDS = 10_000, 1_000_000
"""In all of a scene's crowds; and their number times the seconds of the shot."""
HEIGHTS = (0.2, 20.0)
"""Metres: of the smallest character, and of the tallest."""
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


def check_crowds(extras: int, frames: int = 1, fps: float = 1.0) -> None:
    """Refuse too many extras, or too many for a shot of this length."""
    check_length(0, frames)
    if extras > (most := min(MAX_EXTRAS, int(MAX_EXTRA_SECONDS * fps / frames))):
        over = f" over {frames / fps:,.0f} s" * (most < MAX_EXTRAS)
        raise MotionFusionError(
            f"The crowds have {extras:,} people, and the limit{over} is {most:,}: lower a count."
        )


def check_full_detail(characters: int, frames: int) -> None:
    """Refuse more armatures, the cast's and the extras', than can be keyed."""
    if characters > (most := min(MAX_CHARACTERS, MAX_CHARACTER_FRAMES // frames)):
        raise MotionFusionError(
            f"{characters:,} people are at full detail, and the limit over {frames:,} frames is {most:,}: "
            "lower a crowd's count, or set its detail to 'instanced' or 'auto'."
        )


def check_shot(shot: Shot) -> None:
    """Refuse a shot that would be too long even if everyone went straight to each place."""
    if not shot.characters:
        return
    needs = {}
    for who in shot.characters:
        speed = who.speed or abilities_of(who.body).walk
        needs[who.name] = least_seconds(
            who.start, who.tasks, who.curve, speed, who.delay, shot.seconds is not None
        )
    longest = max(needs, key=needs.__getitem__)
    if shot.frames is None:
        check_length(len(shot.characters), needs[longest] * shot.fps, longest)
    else:
        check_length(len(shot.characters), shot.frames)
        check_length(1, needs[longest] * shot.fps, f"{longest}'s walk, which is planned whole,")


def least_seconds(
    start: Point, tasks: Sequence[Task], curve: ArrayLike | None, speed: float, delay: float, cut: bool
) -> float:
    """When a character is done at the earliest; in a shot that is `cut`, how long it walks at least."""
    clock = latest = 0.0 if cut else delay
    for task in tasks:
        way = (start, *task.way) if curve is None or task.number or task is not tasks[-1] else curve
        walking, start = length_of(way) / (task.own_speed or speed), (start, *task.way)[-1]
        begins = 0.0 if cut else task.time or 0.0
        clock = max(clock, task.due) if task.due else clock + walking * (task.time is None)
        end = max(clock, begins) + (0.0 if cut else task.delay + task.least_seconds)
        clock, latest = end if task.holds else clock, max(latest, end)
    return latest
