"""A route, cut into walks that are walked from a stand to a stand, and the halts between them."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...math.arrays import Floats, Ints
from ...model.modes import LEAPS
from ...model.route import Route, Span

SPACING = 0.02
"""m between samples: so fine that straight lines between them show no jitter."""
SHORTEST_WALK = 0.06
"""m. Anything shorter becomes part of the leap beside it."""
HAIRPIN = math.radians(80)
HAIRPIN_REACH = 0.16
"""A route that turns by more than `HAIRPIN` between this far behind and ahead is turned on the spot."""
_BLUR_POINTS, _BLUR_HEADING, _BLUR_SIDEWAYS = 0.10, 0.26, 1.6  # m


@dataclass(frozen=True)
class Piece:
    """Samples `first` to `last` of a course: a walk, or a leap if it has that span."""

    first: int
    last: int
    leap: Span | None = None

    @property
    def samples(self) -> slice:
        return slice(self.first, self.last + 1)


@dataclass(frozen=True, eq=False)
class Course:
    """A route resampled piece by piece. Where two pieces meet, each has a sample of its own.

    Attributes:
        points: (samples, 3).
        along: (samples,), as in the route.
        heading: (samples,), unwrapped. It jumps between pieces, by the turn on the spot there.
        sideways: (samples, 2), the unit vector to the left along which the character gives way. It turns
            more gently than the route, so that a path beside the route has no kinks.
        span: (samples,), indices into the route's spans.
    """

    route: Route
    points: Floats
    along: Floats
    heading: Floats
    sideways: Floats
    span: Ints
    pieces: tuple[Piece, ...]

    def at(self, values: Floats, along: Floats) -> Floats:
        """Values (samples,) or (samples, columns), interpolated at distances along the course."""
        if values.ndim == 1:
            return np.interp(along, self.along, values)
        return np.column_stack([np.interp(along, self.along, column) for column in values.T])

    def sample_at(self, along: Floats) -> Ints:
        """The last sample at or before each distance."""
        return np.maximum(np.searchsorted(self.along, along, "right") - 1, 0)


def course_of(route: Route) -> Course:
    """Cut a route at its leaps and hairpins."""
    stretches = _stretches(route) or [(0.0, 0.0, None)]
    parts = [
        _resampled(route, start, end, i > 0, i < len(stretches) - 1, leap)
        for i, (start, end, leap) in enumerate(stretches)
    ]
    along, points, heading, sideways = (np.concatenate(column) for column in zip(*parts, strict=True))
    bounds = np.cumsum([0, *(len(part[0]) for part in parts)]).tolist()
    pieces = tuple(
        Piece(first, end - 1, leap)
        for (first, end), (_, _, leap) in zip(pairwise(bounds), stretches, strict=True)
    )
    span = route.span_at(along)
    left = np.column_stack([-np.sin(sideways), np.cos(sideways)])
    return Course(route, points, along, np.unwrap(heading), left, span, pieces)


def blurred(values: Floats, width: float) -> Floats:
    """Values along a course's samples, averaged over about `width` metres."""
    size = int(width / SPACING) | 1
    once = uniform_filter1d(values, size, axis=0, mode="nearest")
    return uniform_filter1d(once, size, axis=0, mode="nearest")


def _stretches(route: Route) -> list[tuple[float, float, Span | None]]:
    """Where each piece starts and ends along the route, and its span if it is a leap."""
    length, reached = float(route.along[-1]), 0.0
    stretches: list[tuple[float, float, Span | None]] = []
    for span in (span for span in route.spans if span.manner.mode in LEAPS):
        if span.start - reached >= SHORTEST_WALK:
            stretches += _walks(route, reached, span.start)
            reached = span.start
        end = span.end if length - span.end >= SHORTEST_WALK else length
        stretches.append((reached, end, span))
        reached = end
    if length - reached > 1e-6:
        stretches += _walks(route, reached, length)
    return stretches


def _walks(route: Route, start: float, end: float) -> list[tuple[float, float, Span | None]]:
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
    route: Route, start: float, end: float, follows: bool, goes_on: bool, leap: Span | None
) -> tuple[Floats, Floats, Floats, Floats]:
    """Distances, points, headings and gentler headings of one piece."""
    along = np.linspace(start, end, max(round((end - start) / SPACING), 1) + 1)
    points = np.column_stack([np.interp(along, route.along, column) for column in route.points.T])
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
    heading = heading[np.clip(np.arange(len(along)), trim * follows, len(along) - 1 - trim * goes_on)]
    return along, points, blurred(heading, _BLUR_HEADING), blurred(heading, _BLUR_SIDEWAYS)
