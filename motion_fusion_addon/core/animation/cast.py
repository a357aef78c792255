"""Solve a whole cast, and reuse the motion of those for whom nothing has changed."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..clips.library import Library
from ..digest import content_digest
from ..geometry.surface import Surface
from ..math.curves import on_every_frame
from ..memo import Memo
from ..model.glance import Glance
from ..model.modes import LEAPS
from ..model.schedule import Schedule
from ..model.settings import Affects, cache_key
from ..model.shot import Character, Shot
from ..model.take import Performance
from ..model.track import Track
from ..progress import Job, Progress
from ..skeleton.edits import cut
from ..skeleton.motion import Motion
from .feet.footsteps import LEAP_MARGIN
from .solver import SolverInputs, solve_character
from .style.free_head import has_free_head, with_glances
from .targets import solving_order, with_paths, with_task_looks

TAIL = 1.5
"""Seconds of standing solved past the shot's end, so that no key depends on where the shot ends."""
SPARE = 2.0
"""The step in the square root of the frames that are solved: at 1,000 frames, 126 of them."""
LARGE_CAST, SPARE_IN_LARGE = 50, 0.5
"""A larger cast pays less towards the next Fuse: it has that step, and keeps no motion uncut, or without its
glances.
"""
GOLDEN_RATIO = (1 + 5**0.5) / 2
OUT_OF_STEP, MOST_OUT_OF_STEP = 0.06, 0.14
"""The share by which the step lengths of two who walk together differ, and those of a whole group."""


def solve_cast(
    shot: Shot,
    plan: Schedule,
    surface: Surface,
    poses: Memo,
    touches: Mapping[str, tuple[int, ...]] | None = None,
    glances: Mapping[str, tuple[Glance, ...]] | None = None,
) -> Job[dict[str, Performance]]:
    """Every character's performance, by name. One who is looked at is solved before those who look.

    Where that goes round in a circle, one of them is first solved without its targets on bodies.
    `touches` are the frames, by name, on which a body touches another or would, and
    `glances` are what each looks at by itself.
    """
    frames = shot.frames or len(next(iter(plan.tracks.values())))
    library, shot_key = Library(shot.clips, shot.recordings), cache_key(shot, Affects.POSES)
    cast = {who.name: with_task_looks(who, plan.tracks[who.name], shot.fps) for who in shot.characters}
    solved: dict[str, Performance] = {}
    is_large = len(cast) > LARGE_CAST
    spare = 0.0 if shot.frames else SPARE_IN_LARGE if is_large else SPARE

    def solve(character: Character) -> Performance:
        track = _to_solve(plan.tracks[character.name], frames, shot.fps, spare, character.id)
        eyes = {
            partner: on_every_frame(plan.tracks[partner].position, len(track))
            + np.array([0, 0, cast[partner].body.eye_height])
            for partner in (gesture.partner for gesture in track.gestures)
        }
        touched = (touches or {}).get(character.name, ())
        own = tuple(each for each in (glances or {}).get(character.name, ()) if each.start < len(track))
        stretch = _stretch_in_company(character, track, cast)
        last = has_free_head(character, track, own, shot.fps)
        body, early = (replace(character, gazes=False), ()) if last else (character, own)
        given = content_digest((track, eyes, early, stretch))
        key = (surface, shot_key, cache_key(body, Affects.POSES), given, touched)
        inputs = SolverInputs(
            surface, library, shot.fps, shot.seed, eyes, shot.frames, touched, early, stretch
        )
        posed = partial(solve_character, body, track, inputs)
        if not last:
            return poses.recall(key, posed)
        if is_large:
            return poses.recall(
                (key, content_digest(own)), lambda: with_glances(posed(), character, track, own)
            )
        whole = poses.recall(key, posed)
        return poses.recall((whole, content_digest(own)), partial(with_glances, whole, character, track, own))

    def motion_of(name: str) -> Motion:
        return (solved.get(name) or solve(with_paths(cast[name], None))).motion

    for name in solving_order(cast):
        yield Progress(f"Posing {name}", len(solved) / len(cast))
        solved[name] = solve(with_paths(cast[name], motion_of))
    shown = partial(_cut, frames=frames, keeps_uncut=not is_large)
    return {
        name: poses.recall((solved[name], frames, is_large), partial(shown, solved[name])) for name in cast
    }


def _stretch_in_company(character: Character, track: Track, cast: Mapping[str, Character]) -> float | None:
    """At one speed, like steps would keep time. So in a group the taller take longer ones still."""
    names = {name for timed in track.timeline for name in timed.task.companions if name in cast}
    group = sorted((cast[name].body.leg_length, name) for name in names | {character.name})
    if len(group) == 1:
        return None
    rank = [name for _, name in group].index(character.name) - (len(group) - 1) / 2
    return 1 + rank * min(OUT_OF_STEP, MOST_OUT_OF_STEP / (len(group) - 1))


def _to_solve(track: Track, frames: int, fps: float, spare: float, turn: int) -> Track:
    """A track with its tail, and with the whole of any leap that the tail ends in.

    Where the shot's length follows its cast, there are frames to spare, so that most changes reuse the
    motion. They run out at another length for each `turn`, so no small change has everyone solved again.
    """
    length = frames + round(TAIL * fps)
    if spare:
        stagger = turn * GOLDEN_RATIO % 1
        length = math.ceil((spare * (math.ceil(math.sqrt(length) / spare - stagger) + stagger)) ** 2)
    leaps = (phase for phase in track.phases if phase.manner.mode in LEAPS)
    for phase in (phase for phase in leaps if phase.start < length <= phase.end):
        length = phase.end + 1 if phase.start < frames + LEAP_MARGIN * fps else phase.start
    return track.resized(length)


def _cut(whole: Performance, frames: int, keeps_uncut: bool) -> Performance:
    motion = cut(whole.motion, slice(frames))
    problems = tuple(replace(one, frame=min(one.frame or 0, frames - 1)) for one in whole.problems)
    matching = whole.matching and whole.matching.cut(frames)
    return replace(
        whole,
        motion=motion,
        contacts=whole.contacts[:frames],
        problems=problems,
        matching=matching,
        uncut=whole.motion if keeps_uncut else None,
    )
