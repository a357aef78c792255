"""A route prepared for timing: resampled, smoothed, and cut wherever the character has to stop."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...math.arrays import Floats, Ints
from ...math.polylines import marks, points_at
from ...model.modes import LEAPS
from ...model.route import Route, Span

SPACING = 0.02
"""m between samples: fine enough that linear interpolation shows no jitter."""
_FITTED = 150
"""Samples at the end of a piece whose spacing makes up its length."""
SHORTEST_WALK = 0.06
"""m. Anything shorter becomes part of the leap beside it."""
HAIRPIN = math.radians(80)
"""rad. At a sharper corner the character stops and turns on the spot."""
HAIRPIN_REACH = 0.16
"""m. A corner's angle is measured between chords of this length before and after it."""
_BLUR_POINTS, _BLUR_HEADING, _BLUR_SIDEWAYS = 0.10, 0.26, 1.6
"""m. Widths of the filters that smooth a course's `points`, `heading` and `sideways`."""


@dataclass(frozen=True)
class Piece:
    """Samples `first` to `last` of a course, inclusive: a walk, or a leap if `leap` holds its span."""

    first: int
    last: int
    leap: Span | None = None

    @property
    def samples(self) -> slice:
        return slice(self.first, self.last + 1)


@dataclass(frozen=True, eq=False)
class Course:
    """A route resampled every `SPACING` metres, in pieces. Adjoining pieces each have their own end sample.

    Attributes:
        points: (samples, 3), in metres.
        along: (samples,), the arc length in the ground plan, in metres.
        heading: (samples,), the way that the body faces, in radians, unwrapped. It jumps between pieces, by
            the turn on the spot there.
        askew: (samples,), the radians by which that is to the left of the way it goes.
        sideways: (samples, 2), the unit normal to the left, along which lanes are offset. It is smoothed more
            than the heading, so that an offset path has no kinks.
        span: (samples,), indices into the route's spans.
    """

    route: Route
    points: Floats
    along: Floats
    heading: Floats
    askew: Floats
    sideways: Floats
    span: Ints
    pieces: tuple[Piece, ...]

    def at(self, values: Floats, along: Floats) -> Floats:
        """Values (samples,) or (samples, columns), interpolated at distances along the course."""
        if values.ndim == 1:
            return np.interp(along, self.along, values)
        return points_at(values, self.along, along)

    def sample_at(self, along: Floats) -> Ints:
        """The last sample at or before each distance."""
        return np.maximum(np.searchsorted(self.along, along, "right") - 1, 0)


def course_of(route: Route) -> Course:
    """Cut a route at its leaps and hairpins, and resample each piece."""
    ranges = _piece_ranges(route) or [(0.0, 0.0, None)]
    parts = [
        _resampled(route, start, end, i > 0, i < len(ranges) - 1, leap)
        for i, (start, end, leap) in enumerate(ranges)
    ]
    along, points, heading, sideways = (np.concatenate(column) for column in zip(*parts, strict=True))
    bounds = np.cumsum([0, *(len(part[0]) for part in parts)]).tolist()
    pieces = tuple(
        Piece(first, end - 1, leap)
        for (first, end), (_, _, leap) in zip(pairwise(bounds), ranges, strict=True)
    )
    span = route.span_at(along)
    left = np.column_stack([-np.sin(sideways), np.cos(sideways)])
    return Course(route, points, along, np.unwrap(heading), np.zeros(len(along)), left, span, pieces)


def blurred(values: Floats, width: float) -> Floats:
    """Values (samples, ...) smoothed by two passes of a box filter that is `width` metres wide."""
    size = int(width / SPACING) | 1
    once = uniform_filter1d(values, size, axis=0, mode="nearest")
    return uniform_filter1d(once, size, axis=0, mode="nearest")


def _piece_ranges(route: Route) -> list[tuple[float, float, Span | None]]:
    """Where each piece starts and ends along the route, and its span if it is a leap."""
    length, reached = float(route.along[-1]), 0.0
    ranges: list[tuple[float, float, Span | None]] = []
    for span in (span for span in route.spans if span.manner.mode in LEAPS):
        if span.start - reached >= SHORTEST_WALK:
            ranges += _walks(route, reached, span.start)
            reached = span.start
        end = span.end if length - span.end >= SHORTEST_WALK else length
        ranges.append((reached, end, span))
        reached = end
    if length - reached > 1e-6:
        ranges += _walks(route, reached, length)
    return ranges


def _walks(route: Route, start: float, end: float) -> list[tuple[float, float, Span | None]]:
    """The walks between two distances along a route, cut at each hairpin, the sharpest first."""
    along = np.arange(start, end, SPACING)
    reach = round(HAIRPIN_REACH / SPACING)
    plan = np.interp(along, route.along, route.points[:, 0] + 1j * route.points[:, 1])
    chords = plan[reach:] - plan[:-reach]
    turn = np.abs(np.angle(chords[reach:] * chords[:-reach].conj()))
    across = np.abs(chords[reach:] + chords[:-reach])
    cuts = []
    while len(turn) and turn.max() > HAIRPIN:
        sharpest = int(np.where(turn > HAIRPIN, across, np.inf).argmin())
        cuts.append(float(along[sharpest + reach]))
        turn[max(sharpest - 2 * reach, 0) : sharpest + 2 * reach] = 0.0
    return [(a, b, None) for a, b in pairwise([start, *sorted(cuts), end])]


def _resampled(
    route: Route, start: float, end: float, follows: bool, precedes: bool, leap: Span | None
) -> tuple[Floats, Floats, Floats, Floats]:
    """One piece's distances, points, headings, and the smoother headings that give `Course.sideways`."""
    along = start + marks(end - start, SPACING, max(round((end - start) / SPACING), 1), _FITTED)
    points = points_at(route.points, route.along, along)
    if leap:
        heading = np.full(len(along), math.atan2(*(points[-1] - points[0])[1::-1]))
        return along, points, heading, heading
    # Mirroring through the ends keeps them in place, and the direction there.
    pad = round(_BLUR_POINTS / SPACING)
    mirrored = np.pad(points[:, :2] - points[0, :2], ((pad, pad), (0, 0)), "reflect", reflect_type="odd")
    points[:, :2] = points[0, :2] + blurred(mirrored, _BLUR_POINTS)[pad:-pad]
    tangent = np.gradient(points[:, :2], axis=0)
    heading = np.unwrap(np.arctan2(tangent[:, 1], tangent[:, 0]))
    # The last bit of bend before a hairpin belongs to the turn on the spot.
    trim = min(round(HAIRPIN_REACH / SPACING), (len(along) - 1) // 2)
    heading = heading[np.clip(np.arange(len(along)), trim * follows, len(along) - 1 - trim * precedes)]
    return along, points, blurred(heading, _BLUR_HEADING), blurred(heading, _BLUR_SIDEWAYS)
