"""Playback: the poses along a path on a shot's frames, with the jump at each cut faded away on both sides."""

from dataclasses import dataclass

import numpy as np

from ....clips.packs.database import MotionDatabase
from ....clips.packs.tabulating import whole_contacts
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats, Ints
from ....model.pack import PACK_FPS, PoseTable
from .query import STEP, Scale
from .search import Path

CUT_FADE, STANDING_CUT_FADE = 0.25, 0.7
"""s to either side of a cut over which its jump is faded, under way and in a stand."""
RATE_FADE, RATE_JUMP = 0.15, 0.04
"""The same for the jump in velocity; and the change of the playback rate that is faded as a cut is."""
STANDING_PACES = (0.1, 0.5)
"""m/s, from a stand to being under way."""
_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_CHANNELS = ("travel", "pelvis", "upper", "ankles", "feet", "knees")


@dataclass(frozen=True, eq=False)
class Playback:
    """Poses on some of a shot's frames, whose travel is that at the rate played, and the excerpt of each."""

    poses: PoseTable
    excerpts: Ints


def play(database: MotionDatabase, path: Path, frames: slice, scale: Scale) -> Playback:
    """Play some frames of a shot, on all of which the path is in the database."""
    times = np.arange(frames.start, frames.stop) / scale.step
    steps, rates = times.astype(int), (path.end - path.start) / STEP
    at = path.start[steps] + STEP * rates[steps] * (times - steps)
    nearest, values = np.rint(at).astype(int), _sampled(database, at, rates[steps])

    cuts = np.arange(steps[0] + 1, steps[-1] + 1)
    cuts = cuts[
        (path.start[cuts] != path.end[cuts - 1]) | (np.abs(rates[cuts] - rates[cuts - 1]) > RATE_JUMP)
    ]
    old, new, old_rate, new_rate = path.end[cuts - 1], path.start[cuts], rates[cuts - 1], rates[cuts]
    last, first = _sampled(database, old, old_rate), _sampled(database, new, new_rate)
    kinks = _sampled(database, new + new_rate, new_rate) - first
    kinks -= last - _sampled(database, old - old_rate, old_rate)
    still = curves.ramp(database.pace[new.astype(int)], *STANDING_PACES[::-1])
    fades = curves.mix(CUT_FADE, STANDING_CUT_FADE, still) * PACK_FPS
    for cut, jump, kink, fade in zip(cuts, first - last, kinks, fades, strict=True):
        near = slice(*np.searchsorted(times, [cut - fade / STEP, cut + fade / STEP]))
        since = STEP * (times[near] - cut)
        by_jump = np.where(since < 0, 0.5, -0.5) * curves.ramp(np.abs(since), fade, 0)
        by_kink = -0.5 * np.abs(since) * np.maximum(1 - np.abs(since) / (RATE_FADE * PACK_FPS), 0) ** 2
        values[near] += np.outer(by_jump, jump) + np.outer(by_kink, kink)

    contacts = whole_contacts(database.poses.contacts[nearest], scale.fps * scale.tempo)
    return Playback(_table(values, contacts, database.poses), database.excerpt[nearest])


def _sampled(database: MotionDatabase, at: Floats, rates: Floats) -> Floats:
    """(n, channels), the poses at fractional frames, on a Catmull-Rom spline inside each one's excerpt."""
    excerpt = database.excerpt[np.rint(at).astype(int)]
    whole, share = np.divmod(at, 1)
    first, end = database.starts[excerpt, None], database.starts[excerpt + 1, None]
    rows = np.clip(whole.astype(int)[:, None] + np.arange(-1, 3), first, end - 1)
    tables = [getattr(database.poses, name) for name in _CHANNELS]
    around = np.concatenate([table.reshape(len(table), -1)[rows] for table in tables], -1)
    values = np.einsum("nk,nkc->nc", share[:, None] ** np.arange(4) @ _CATMULL_ROM, around)
    values[:, :3] *= rates[:, None]
    return values


def _table(values: Floats, contacts: Bools, like: PoseTable) -> PoseTable:
    """The inverse of the flattening in `_sampled`."""
    shapes = [getattr(like, name).shape[1:] for name in _CHANNELS]
    columns = np.split(values, np.cumsum([np.prod(shape) for shape in shapes])[:-1], axis=1)
    travel, pelvis, upper, ankles, feet, knees = (
        column.reshape(-1, *shape) for column, shape in zip(columns, shapes, strict=True)
    )
    return PoseTable(travel, pelvis, rot.unit(upper), ankles, feet, knees, contacts)
