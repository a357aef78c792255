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
from ..looping import repeated
from .screening import STANDING_SPEED, is_grounded, is_unoccupied
from .tabulating import at_pack_rate, pose_table

MAX_PACK_MINUTES = 120
"""Of excerpts in one pack."""
SHORTEST_RECORDING, SHORTEST_EXCERPT, SHORTEST_STAND = 0.5, 1.0, 2.5
"""s: of a recording that is plain throughout, of a part of another, and of such a part that only stands."""
MARGIN = 0.4
"""s before and after anything else that go with it, as the body prepares and recovers."""
LOOP_SECONDS, LOOP_EDGE = 6.0, 0.8
"""A cycle is repeated for so long, and for so much more at each end, where the filters have not settled."""
LOOP_SEAM = 1.5
"""A longer recording is a cycle if its ends differ by under this many frames' change of pose."""
LOOP_PACE, LOOP_PACE_SECONDS = 0.7, 0.1
"""The slower end of a cycle has at least this share of the other's speed, each taken over so long."""
SHORTEST_WAIT = 10.0
"""s. An idle of this length is a wait, in which people fold their arms or put their hands on their hips."""
LEAST_TRAVEL = 2.0
"""s of travel with free arms. With less in a whole pack, a stoop or a stick is the performer's way."""


@dataclass(frozen=True, eq=False)
class Screened:
    """One recording's poses, and (frames,) each, what `is_grounded` and `is_unoccupied` say of them."""

    name: str
    poses: PoseTable
    grounded: Bools
    unoccupied: Bools
    looped: bool


def screened(analysis: Analysis) -> Screened | None:
    """Analyse a whole recording for a pack. None if it is too short to match."""
    clip = analysis.whole
    waits = analysis.used.mode is Mode.IDLE and len(clip.motion) > SHORTEST_WAIT * clip.motion.fps
    loop = _as_loop(clip)
    if not loop and len(clip.motion) < max(SHORTEST_RECORDING * clip.motion.fps, 4):
        return None
    clip = at_pack_rate(loop or clip)
    poses, edge = pose_table(clip), round(LOOP_EDGE * PACK_FPS)
    kept = slice(edge, -edge) if loop else slice(None)
    grounded, unoccupied = is_grounded(clip, poses)[kept], is_unoccupied(clip, poses, waits)[kept]
    is_gait = loop is not None and bool(strides.find_strides(clip.motion))
    return Screened(clip.name, poses[kept], grounded, unoccupied, is_gait)


def build_pack(name: str, recordings: Sequence[Screened]) -> Pack | None:
    """A pack of all that is plain in some recordings; None if nothing is."""
    found = [(each, frames) for each in recordings for frames in _excerpts(each, each.unoccupied)]
    if _travel(found) < LEAST_TRAVEL:
        styled = [(each, frames) for each in recordings for frames in _excerpts(each, each.grounded)]
        found = styled if _travel(styled) >= LEAST_TRAVEL else found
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


def _travel(excerpts: list[tuple[Screened, slice]]) -> float:
    """Their seconds under way."""
    return sum(int((each.poses.speed[frames] > STANDING_SPEED).sum()) for each, frames in excerpts) / PACK_FPS


def _excerpts(recording: Screened, plain: Bools) -> list[slice]:
    plain = plain & recording.grounded
    if plain.all():
        return [slice(0, len(plain))]
    travels = recording.poses.speed > STANDING_SPEED
    return [
        slice(start, end)
        for start, end in curves.runs(~curves.widened(~plain, MARGIN * PACK_FPS))
        if end - start >= PACK_FPS * (SHORTEST_EXCERPT if travels[start:end].any() else SHORTEST_STAND)
    ]


def _as_loop(clip: Clip) -> Clip | None:
    """A cycle of one stride or a few, in any direction, repeated; None for any other recording."""
    own, motion = clip.motion, strides.repeated(clip.motion)
    if len(own) < 4:
        return None
    edge = min(curves.frames_in(LOOP_PACE_SECONDS, own.fps), len(own) - 1)
    paces = rot.norm(own.root[[edge, -1], :2] - own.root[[0, -1 - edge], :2]) * own.fps / edge
    if paces.min() < max(STANDING_SPEED * np.sqrt(size_of(own)), LOOP_PACE * paces.max()):
        return None
    seam, step = pose_change(own.rotations[[-1, 1]], own.rotations[0])
    if motion is own and seam > LOOP_SEAM * step:
        return None
    frames = round((LOOP_SECONDS + 2 * LOOP_EDGE) * np.sqrt(size_of(motion)) * motion.fps)
    return repeated(replace(clip, motion=motion, contacts=find_contacts(motion)), frames)
