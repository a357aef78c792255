"""Where the targets of pins and looks are on each frame."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ..digest import content_digest
from ..math import rotations as rot
from ..math.arrays import Floats
from ..math.curves import on_every_frame
from ..model.shot import Character, Look, Pin
from ..model.target import BodyPoint, Target
from ..model.track import Track
from ..skeleton.motion import Motion

FOR_EVER = 1e9
"""Seconds: the end of a look whose task never ends."""


def with_task_looks(character: Character, track: Track, fps: float) -> Character:
    """The character with a look for each task that has one. Its own looks come last, and so prevail."""
    looks: list[Look] = []
    for timed in track.timeline:
        if (target := timed.task.look) is not None:
            start, end = timed.start / fps, FOR_EVER if timed.end is None else timed.end / fps
            if (
                looks
                and start <= looks[-1].end
                and content_digest(looks[-1].target) == content_digest(target)
            ):
                start, end = looks[-1].start, max(end, looks.pop().end)
            looks.append(Look(target, start, end, required=False))
    return replace(character, looks=(*looks, *character.looks)) if looks else character


def solving_order(cast: Mapping[str, Character]) -> list[str]:
    """Names in topological order: each after those on whose bodies its targets lie. A cycle is broken."""
    waiting, order = {name: _dependencies(character) for name, character in cast.items()}, list[str]()
    while waiting:
        ready = [name for name, needs in waiting.items() if waiting.keys().isdisjoint(needs)]
        for name in ready or [next(name for name in waiting if any(name in f for f in waiting.values()))]:
            order.append(name)
            del waiting[name]
    return order


def _dependencies(character: Character) -> set[str]:
    """The names of those on whose bodies a character's pins and looks lie."""
    targets = [pin.target for pin in character.pins] + [look.target for look in character.looks]
    return {target.character for target in targets if isinstance(target, BodyPoint)}


def with_paths(character: Character, motion_of: Callable[[str], Motion] | None) -> Character:
    """The character with each target on a body turned into its path; without `motion_of`, left out."""

    def resolved(aims: tuple[Pin, ...] | tuple[Look, ...]) -> tuple:
        return tuple(
            replace(aim, target=_path_on(motion_of(aim.target.character), aim.target))
            if motion_of and isinstance(aim.target, BodyPoint)
            else aim
            for aim in aims
            if motion_of or not isinstance(aim.target, BodyPoint)
        )

    return replace(character, pins=resolved(character.pins), looks=resolved(character.looks))


def path_of(target: Target, frames: int) -> Floats:
    """(frames, 3), the world position of a target that `with_paths` has resolved."""
    assert not isinstance(target, BodyPoint)
    return on_every_frame(target, frames)


def _path_on(motion: Motion, point: BodyPoint) -> Floats:
    """(frames, 3), the world position of a point that is fixed to a joint."""
    offset = rot.rotate(motion.rotations[:, point.joint], np.array(point.offset))
    return motion.positions()[:, point.joint] + offset
