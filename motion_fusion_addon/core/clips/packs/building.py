"""Make a pack of recordings: repeat the gait cycles, and keep the excerpts that pass the screening."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import MotionFusionError
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools
from ...model.clip import Clip
from ...model.modes import Mode
from ...model.pack import PACK_FPS, Pack, PoseTable
from ...skeleton.edits import pose_change, size_of
from ..analysis import strides
from ..analysis.analyse import Analysis
from ..analysis.contacts import find_contacts
from ..analysis.words import names_load
from ..looping import repeated
from .screening import STANDING_SPEED, is_grounded, is_unoccupied
from .tabulating import FASTEST_WALK, at_pack_rate, pose_table

MAX_PACK_MINUTES = 120
"""Of excerpts in one pack."""
SHORTEST_RECORDING, SHORTEST_EXCERPT, SHORTEST_STAND = 0.5, 1.0, 2.5
"""s: of a recording that is plain throughout, of a part of another, and of such a part that only stands."""
ARMS_MARGIN, BODY_MARGIN = 0.4, 1.0
"""s before and after anything else in which the arms, or the whole body, prepare for it and recover."""
MAIN_SHARE, LONG_EXCERPT = 2 / 3, 6.0
"""A recording of which less is plain is about something else, and gives only excerpts of so many s."""
LOOP_SECONDS, LOOP_EDGE = 6.0, 0.8
"""A cycle is repeated for so long, and for so much more at each end, where the filters have not settled."""
LOOP_SEAM, EXACT_SEAM = 1.5, 0.1
"""A recording of several strides is a cycle if its ends differ by under so many frames' change of pose."""
LOOP_PACE, LOOP_PACE_SECONDS = 0.7, 0.1
"""Unless the seam is exact, its slower end has this share of the other's speed, each taken over so long."""
ORDINARY = frozenset({Mode.WALK, Mode.RUN, Mode.IDLE})
LONG_IDLE = 10.0
"""s. An idle of this length is a wait, in which people fold their arms or put their hands on their hips."""
LEAST_WALKING, WALKING_SHARE = 2.0, 0.1
"""In s, and of what the most lenient choice gives: with less walking in a pack, a choice is too strict."""


@dataclass(frozen=True, eq=False)
class Screened:
    """One recording's poses, and (frames,) each, what `is_grounded` and `is_unoccupied` say of them.

    It is `ordinary` if it was recognised as a walk, a run or an idle, and is not named for a load.
    """

    name: str
    poses: PoseTable
    grounded: Bools
    unoccupied: Bools
    looped: bool
    ordinary: bool


def screened(analysis: Analysis) -> Screened | None:
    """Analyse a whole recording for a pack. None if it is too short to match."""
    clip = analysis.whole
    waits = analysis.used.mode is Mode.IDLE and len(clip.motion) > LONG_IDLE * clip.motion.fps
    loop = _as_loop(clip)
    if not loop and len(clip.motion) < max(SHORTEST_RECORDING * clip.motion.fps, 4):
        return None
    clip = at_pack_rate(loop or clip)
    poses, edge = pose_table(clip), round(LOOP_EDGE * PACK_FPS)
    kept = slice(edge, -edge) if loop else slice(None)
    grounded, unoccupied = is_grounded(clip, poses)[kept], is_unoccupied(clip, poses, waits)[kept]
    is_gait = loop is not None and bool(strides.find_strides(clip.motion))
    ordinary = analysis.used.mode in ORDINARY and not names_load(clip.name)
    return Screened(clip.name, poses[kept], grounded, unoccupied, is_gait, ordinary)


def build_pack(name: str, recordings: Sequence[Screened]) -> Pack | None:
    """A pack of all that is plain in some recordings; None if nothing is.

    Where that leaves too little walking, the scraps of ordinary recordings are let in. Failing that, a
    bent back, a stick or a rifle in those is taken to be the performer's way.
    """
    choices = [
        [
            (each, frames)
            for each in recordings
            for frames in (choose if each.ordinary else _without_scraps)(each)
        ]
        for choose in (_without_scraps, _plain, _grounded)
    ]
    enough = max(LEAST_WALKING, WALKING_SHARE * _walking(choices[-1]))
    found = next((choice for choice in choices if _walking(choice) >= enough), choices[0])
    if not found:
        return None
    pack = Pack(
        name,
        tuple(each.name for each, _ in found),
        np.array([frames.stop - frames.start for _, frames in found]),
        np.array([each.looped for each, _ in found]),
        PoseTable.joined([each.poses[frames] for each, frames in found]),
    )
    if pack.seconds > 60 * MAX_PACK_MINUTES:
        raise MotionFusionError(
            f"{name} holds over {MAX_PACK_MINUTES} minutes of standing and travel. Use fewer of its files."
        )
    return pack


def _walking(excerpts: list[tuple[Screened, slice]]) -> float:
    """Their seconds at a walking speed."""
    speeds = (each.poses.speed[frames] for each, frames in excerpts)
    return sum(int(((speed > STANDING_SPEED) & (speed < FASTEST_WALK)).sum()) for speed in speeds) / PACK_FPS


def _plain(recording: Screened) -> list[slice]:
    return _excerpts(recording, recording.unoccupied)


def _grounded(recording: Screened) -> list[slice]:
    return _excerpts(recording, recording.grounded)


def _without_scraps(recording: Screened) -> list[slice]:
    """A walk that ends in a skip or on a chair is already unlike a plain one well before that."""
    excerpts = _plain(recording)
    if sum(each.stop - each.start for each in excerpts) >= MAIN_SHARE * len(recording.grounded):
        return excerpts
    return [each for each in excerpts if each.stop - each.start >= LONG_EXCERPT * PACK_FPS]


def _excerpts(recording: Screened, unoccupied: Bools) -> list[slice]:
    other = curves.widened(~unoccupied, ARMS_MARGIN * PACK_FPS)
    other |= curves.widened(~recording.grounded, BODY_MARGIN * PACK_FPS)
    if not other.any():
        return [slice(0, len(other))]
    travels = recording.poses.speed > STANDING_SPEED
    return [
        slice(start, end)
        for start, end in curves.runs(~other)
        if end - start >= PACK_FPS * (SHORTEST_EXCERPT if travels[start:end].any() else SHORTEST_STAND)
    ]


def _as_loop(clip: Clip) -> Clip | None:
    """A cycle of one stride or a few, in any direction, repeated; None for any other recording."""
    own, motion = clip.motion, strides.with_whole_stride(clip.motion)
    if len(own) < 4:
        return None
    edge = min(curves.frames_in(LOOP_PACE_SECONDS, own.fps), len(own) - 1)
    paces = rot.norm(own.root[[edge, -1], :2] - own.root[[0, -1 - edge], :2]) * own.fps / edge
    seam, step = pose_change(own.rotations[[-1, 1]], own.rotations[0])
    even = seam < EXACT_SEAM * step or paces.min() > LOOP_PACE * paces.max()
    if not even or paces.mean() < STANDING_SPEED * np.sqrt(size_of(own)):
        return None
    if motion is own and seam > LOOP_SEAM * step:
        return None
    frames = round((LOOP_SECONDS + 2 * LOOP_EDGE) * np.sqrt(size_of(motion)) * motion.fps)
    return repeated(replace(clip, motion=motion, contacts=find_contacts(motion)), frames)
