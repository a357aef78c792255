"""Solve a whole cast, and reuse the motion of those for whom nothing has changed."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from ..digest import content_digest
from ..motion.curves import on_every_frame
from ..motion.edits import cut
from ..motion.library import Library
from ..plan import Schedule, Track
from ..progress import Job, Progress
from ..shot import Shot
from ..take import Performance
from ..world.surface import Surface
from .perform import Setting, perform

TAIL = 1.5
"""Seconds of standing solved past the shot's end, so that no key depends on where the shot ends."""
BLOCK = 32
"""Frames. Tracks are solved to a whole number of these, so that a small change of length reuses them."""


@dataclass(eq=False)
class Poses:
    """The last performance of each character, under a key of everything that it was solved from."""

    kept: dict[int, tuple[Hashable, Performance]] = field(default_factory=dict)


def perform_all(shot: Shot, plan: Schedule, surface: Surface, poses: Poses) -> Job[dict[str, Performance]]:
    """Every character's performance, by name."""
    frames = len(next(iter(plan.tracks.values())))
    length = BLOCK * -(-(frames + round(TAIL * shot.fps)) // BLOCK)
    library, cast = Library(shot.clips), {character.name: character for character in shot.characters}
    poses.kept = {one.id: poses.kept[one.id] for one in shot.characters if one.id in poses.kept}
    solved = {}
    for index, (name, character) in enumerate(cast.items()):
        yield Progress(f"Posing {name}", index / len(cast))
        track = _lengthened(plan.tracks[name], length)
        eyes = {
            partner: on_every_frame(plan.tracks[partner].position, length)
            + np.array([0, 0, cast[partner].body.eye_height])
            for partner in (gesture.partner for gesture in track.gestures)
        }
        asked = (name, character.body, character.clips, character.pins, character.looks, character.fidelity)
        key = (surface, shot.clips, shot.fps, shot.seed, content_digest((asked, track, tuple(eyes.values()))))
        if poses.kept.get(character.id, (None,))[0] != key:
            setting = Setting(surface, library, shot.fps, shot.seed, eyes)
            poses.kept[character.id] = key, perform(character, track, setting)
        solved[name] = _cut(poses.kept[character.id][1], frames)
    return solved


def _lengthened(track: Track, length: int) -> Track:
    arrays = (
        on_every_frame(values, length)
        for values in (track.position, track.facing, track.headroom, track.room)
    )
    position, facing, headroom, room = arrays
    phases = (*track.phases[:-1], replace(track.phases[-1], end=length))
    return replace(track, position=position, facing=facing, headroom=headroom, room=room, phases=phases)


def _cut(whole: Performance, frames: int) -> Performance:
    motion = cut(whole.motion, slice(frames))
    problems = tuple(replace(one, frame=min(one.frame or 0, frames - 1)) for one in whole.problems)
    return replace(whole, motion=motion, contacts=whole.contacts[:frames], problems=problems)
