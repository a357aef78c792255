"""What a match came to, for the report: which recording is on each frame, and what the packs lack."""

import numpy as np

from ....clips.packs.database import AT_REST, BLOCK, pace_of
from ....clips.packs.repertoire import lacking, lacking_wait, measures, repertoire_of
from ....clips.packs.styles import MIRRORED_LIMP_COST
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....model.modes import Mode
from ....model.pack import PACK_FPS
from ....model.shot import Character
from ....model.take import Fallback, Matching
from ...layer import Layer
from .query import STEP
from .source import SHORTEST_STRETCH, Match, Matcher


def account_of(character: Character, matcher: Matcher, match: Match, avoided: Bools) -> Matching:
    """`avoided` are the frames on which matched motion was tried, and was no good."""
    database, track, scale = matcher.database, matcher.track, matcher.scale
    travel, count = scale.travel(track), len(track)
    asked = measures(travel, track.in_modes([Mode.RUN]), np.full(count, count - 1), scale.fps * scale.tempo)
    in_style = np.repeat(matcher.preferences.costs < MIRRORED_LIMP_COST, BLOCK)
    held = repertoire_of(database)[in_style].max(0, initial=0)
    waited = np.diff(curves.longest(matcher.query.waiting))[0] * STEP / PACK_FPS
    other = ~matcher.matchable
    for start, end in curves.runs(~match.frames & matcher.matchable):
        if end - start < SHORTEST_STRETCH * scale.fps and other[max(start - 1, 0) : end + 1].any():
            other[start:end] = True  # only the way to a hand-over
    reasons = np.select(
        [match.frames, other, avoided],
        [Fallback.NONE, Fallback.OTHER, Fallback.FLAWED],
        Fallback.LACKING,
    )
    return Matching(
        packs=tuple(pack.name for pack in character.packs),
        recordings=np.array([*database.recordings, ""], object)[match.excerpts],
        fallbacks=reasons,
        travels=(pace_of(travel) > AT_REST / 2) & ~track.scripted,
        lacks=(*lacking(held, asked[matcher.matchable].max(0, initial=0)), *lacking_wait(database, waited)),
    )


def footprints_of(layer: Layer) -> Floats:
    """(steps, 4), the place and heading of each foot in the middle of each of its contacts."""
    assert layer.legs is not None
    feet = layer.legs.feet
    spans = [
        (start, end, side) for side in (0, 1) for start, end in curves.runs(feet.swing_weight[:, side] < 1e-9)
    ]
    start, end, side = np.array(spans, int).reshape(-1, 3).T
    middle = (start + end) // 2, side
    return np.column_stack([feet.place[middle], rot.heading_of(feet.base[middle])])
