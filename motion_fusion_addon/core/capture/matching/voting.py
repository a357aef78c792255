"""Outvoting, frame by frame, a view that follows something else than the other views do."""

from collections.abc import Sequence

import numpy as np

from ...math.arrays import Floats
from ...math.curves import smooth
from ..camera import Cameras
from ..fitting.layout import ANATOMY
from ..fitting.triangulation import Rays
from ..tracking.sides import repair_sides
from ..tracking.tracks import Tracks, nearest

_PAIRS = np.array([ANATOMY.pair(name) for name in ("ear", "shoulder", "elbow", "hip", "knee", "ankle")])
_OUTVOTED = 10.0  # standard deviations by which a view's usual ray misses where the others meet
_STEADYING = 0.03  # seconds: the sigma of the filter on the votes


def reconciled(cameras: Cameras, tracks: Sequence[Tracks]) -> tuple[Tracks, ...]:
    """Tracks of the `ANATOMY` on one clock, without what is outvoted, and with left and right repaired."""
    return repair_sides(cameras, _without_outvoted(cameras, tracks), ANATOMY)


def _without_outvoted(cameras: Cameras, tracks: Sequence[Tracks]) -> list[Tracks]:
    """The tracks, less each frame in which two other views agree and this one does not.

    Only the middles of left and right are compared, as a tracker may have exchanged them.
    """
    if len(tracks) < 3:
        return list(tracks)
    times = tracks[0].times
    middles = [Tracks(view.times, _middles(view.pixels), _middles(view.sigma)).at(times) for view in tracks]
    rays = Rays.through(cameras, middles)
    misses = np.ma.median(np.ma.masked_invalid(rays.misses(rays.crossings())), 2).filled(np.nan)
    is_out = (misses > _OUTVOTED) & ((misses < _OUTVOTED).sum(0) > 1)
    is_out = smooth(is_out.T, _STEADYING / tracks[0].period).T > 1 / 3
    return [
        view.only(~out[nearest(times, view.times), None]) for view, out in zip(tracks, is_out, strict=True)
    ]


def _middles(values: Floats) -> Floats:
    return values[:, _PAIRS].mean(2)
