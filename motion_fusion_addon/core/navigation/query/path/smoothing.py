"""Path smoothing with an elastic band, which is pushed off walls and held square to stairs.

Each round moves the samples sideways by the amounts that minimise one banded least-squares sum. The
weights are per metre of path for a body 1.75 m tall, against a weight of 1 on its length.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import minimum_filter1d

from ....math.arrays import Floats
from ....math.polylines import distances_along, lefts, marks, points_at, turn_between
from ....skeleton.mannequin.bones import MANNEQUIN_HEIGHT
from ..keep_out import STOREY, KeepOutDiscs
from ..nav_query import NavQuery
from .risers import Crossings, Risers

SPACING = 0.15
"""Metres between samples, for a body 1.75 m tall."""
FITTED = 20
"""Samples at the end whose spacing makes up the length. A change further on moves none before them."""
SIDE_SAMPLE = 1.0
"""Cells; how far to each side walls are also looked for, since a cell knows only its nearest."""
ROUNDS = 12
"""The most iterations."""
TIGHT_REACH = 2.0, 4.0
"""In free bends from a sharp turn: how far the band is more supple for it in full, and how far at all."""
SETTLED = 0.01
"""Metres; it stops when no sample moves further."""
LONGEST_MOVE = 0.25
"""Metres, in one iteration."""
FURTHEST_INWARD = 0.9
"""As a share of a bend's radius; samples that moved past its centre would cross and leave a loop."""
INERTIA = 0.15
"""The weight against moving at all, which damps the iteration."""
CLEARANCE_WEIGHT = 60.0
"""The weight on keeping the wall clearance."""
WALL_WEIGHT = 2500.0
"""The weight on keeping the body's radius from walls."""
DISC_WEIGHT = 600.0
"""The weight on keeping out of discs."""
VIA_WEIGHT = 2000.0
"""The weight on passing each waypoint."""
STAIRS_WEIGHT = 40.0
"""The weight on taking stairs square."""
TREAD_WEIGHT = 300.0
"""The weight on keeping to where a winding stair's treads hold a foot."""
HEADING_WEIGHT = 300.0
"""The weight on the directions at the two ends."""
PLAIN_REACH = 1.5
"""Times the wall clearance; this far from steps that it takes, it keeps clear of all others."""
CLEARING_RATE = 0.3
"""The clearance that it gains, per metre of path, from an end that is near a wall."""
DISC_MARGIN = 1.04
"""Times a disc's radius, the distance that it aims for."""


@dataclass(frozen=True, eq=False)
class PathSection:
    """A stretch that is walked without a link or a turn on the spot.

    Attributes:
        points: (n, 3), on the floor. Its ends stay where they are.
        via: (m,), the distances along it of points that it has to keep passing.
        turns: (m,), the radians by which it turns at each, to either side.
        leaves, arrives: (3,), the way that it has to point at each end, or None.
    """

    points: Floats
    via: Floats
    turns: Floats
    leaves: Floats | None = None
    arrives: Floats | None = None


@dataclass(frozen=True)
class SmoothingParams:
    """How round a path is, and how far from walls.

    Attributes:
        bend: Metres, about the radius of a free bend.
        wall_clearance: Metres, where there is room.
        sharp_turn: Radians. A greater turn at a waypoint is made more tightly, and swings out no further.
    """

    bend: float
    wall_clearance: float
    sharp_turn: float


def smooth(query: NavQuery, section: PathSection, style: SmoothingParams, discs: KeepOutDiscs) -> Floats:
    """The section's new points, about evenly spaced."""
    scale = query.agent.height / MANNEQUIN_HEIGHT
    along = distances_along(section.points)
    if along[-1] < SPACING * scale:
        return section.points[[0, -1]]
    points = _respaced(section.points, SPACING * scale)
    via, shares = points_at(section.points, along, section.via), section.via / along[-1]
    risers = Risers(query, points)
    for _ in range(ROUNDS):
        band = _ElasticBand(points, scale)
        shares = band.pass_through(via, shares)
        band.stiffen(_bends(band, shares, section.turns, style))
        crossings = risers.crossings(points)
        band.aim(*_headings(crossings, section))
        moves = band.solve(*_bounds(query, points, band.left, style, discs, crossings))
        longest = np.abs(moves).max()
        inward = (moves[1:-1] * band.turns).max() / band.step
        excess = max(1, longest / (LONGEST_MOVE * scale), inward / FURTHEST_INWARD)
        points = points + band.left * (moves / excess)[:, None]
        if longest < SETTLED * scale:
            break
        points = _respaced(points, SPACING * scale)
    return points


def _bends(band: "_ElasticBand", shares: Floats, turns: Floats, style: SmoothingParams) -> Floats:
    """(n - 2,), the bend at each inner sample: less than the free one round a sharp turn at a waypoint."""
    last, sharp = len(band.points) - 1, turns > style.sharp_turn
    away = np.abs(np.arange(1, last) - last * shares[sharp, None]) * band.step / style.bend
    nearness = np.interp(away, TIGHT_REACH, (1, 0))
    tight = style.sharp_turn / turns[sharp, None]
    return style.bend * (1 - nearness * (1 - tight)).min(0, initial=1)


def _respaced(points: Floats, spacing: float) -> Floats:
    along = distances_along(points)
    return points_at(points, along, marks(along[-1], spacing, max(math.ceil(along[-1] / spacing), 6), FITTED))


class _ElasticBand:
    """The normal equations for the sideways moves, as the three upper bands of their matrix."""

    def __init__(self, points: Floats, scale: float) -> None:
        self.points, self.scale = points, scale
        self.left = lefts(points)
        self.ways = np.diff(points[:, :2], axis=0)
        self.step = float(np.hypot(*self.ways.T).mean())
        self.turns = turn_between(self.ways[:-1], self.ways[1:])
        self.bands, self.pull = np.zeros((3, len(points))), np.zeros(len(points))
        self.bands[2] = INERTIA * self.step / scale**2
        self.bands[2, [0, -1]] = 1e12

    def add(self, stencil: tuple[float, ...], errors: Floats, weights: Floats | float) -> None:
        """Ask that `errors[i] + stencil · moves[i:]` be zero."""
        count = len(errors)
        for i, first in enumerate(stencil):
            self.pull[i : i + count] -= first * weights * errors
            for j in range(i, len(stencil)):
                self.bands[2 - (j - i), j : j + count] += first * stencil[j] * weights

    def stiffen(self, bend: Floats) -> None:
        """Keep it short, and its curvature low, by the bend (n - 2,) at each inner sample."""
        self.add((-1, 1), np.zeros(len(self.ways)), 1 / self.step)
        self.pull[1:-1] += self.turns
        self.add((1, -2, 1), self.turns * self.step, bend**2 / self.step**3)

    def aim(self, headings: Floats, weights: Floats) -> None:
        """Turn each segment towards a heading."""
        if weights.any():
            self.add((-1, 1), turn_between(headings, self.ways) * self.step, weights / self.step)

    def pass_through(self, via: Floats, shares: Floats) -> Floats:
        """Hold it on points that lie near some shares of its length. Returns where they lie now."""
        last = len(self.points) - 1
        near = (np.round(shares * last).astype(np.int64)[:, None] + np.arange(-4, 5)).clip(0, last)
        gaps = np.linalg.norm((self.points[near] - via[:, None])[..., :2], axis=2)
        held = near[np.arange(len(via)), gaps.argmin(1)].clip(1, last - 1)
        # On the parabola through three samples. Held by the nearest alone, it would hop from one to the next.
        (x, y), (left_x, left_y) = (via - self.points[held])[:, :2].T, self.left[held, :2].T
        on = ((x * left_y - y * left_x) / self.step).clip(-1, 1)
        rows, stencil = (
            held + np.arange(-1, 2)[:, None],
            np.array([on * (on - 1) / 2, 1 - on**2, on * (on + 1) / 2]),
        )
        place, left = ((stencil[..., None] * each[rows]).sum(0) for each in (self.points, self.left))
        pulls = VIA_WEIGHT / self.scale * stencil
        np.add.at(self.pull, rows, pulls * ((via - place) * left).sum(1))
        for apart in range(3):
            np.add.at(self.bands[2 - apart], rows[apart:], pulls[apart:] * stencil[: 3 - apart])
        return held / last

    def solve(self, lacking: Floats, gains: Floats, weights: Floats) -> Floats:
        """Moves that also make up, where it is positive, `lacking - gains * move`; each is (bounds, n)."""
        weights = weights * self.step / self.scale**2
        moves, active = np.zeros(len(self.points)), lacking > 0
        for _ in range(6):
            bands, held = self.bands.copy(), weights * active * gains
            bands[2] += (held * gains).sum(0)
            moves = solveh_banded(bands, self.pull + (held * lacking).sum(0), check_finite=False)
            active, before = lacking > gains * moves, active
            if np.array_equal(active, before):
                break
        moves[[0, -1]] = 0
        return moves


def _headings(crossings: Crossings, section: PathSection) -> tuple[Floats, Floats]:
    """The way that each segment should point, and how much that matters."""
    headings, weights = crossings.headings.copy(), STAIRS_WEIGHT * crossings.flight
    for end, heading in ((0, section.leaves), (-1, section.arrives)):
        if heading is not None:
            headings[end], weights[end] = heading, HEADING_WEIGHT
    return headings, weights


def _bounds(
    query: NavQuery,
    points: Floats,
    left: Floats,
    style: SmoothingParams,
    discs: KeepOutDiscs,
    crossings: Crossings,
) -> tuple[Floats, Floats, Floats]:
    """The inequality constraints of walls, treads and discs on each sample. Also puts them on the floor."""
    agent, count = query.agent, len(points)
    samples = (points + np.array([0, 1, -1])[:, None, None] * SIDE_SAMPLE * query.cell * left).reshape(-1, 3)
    probe = query.probe(samples)
    points[:, 2] = np.where(np.isnan(probe.floor[:count]), points[:, 2], probe.floor[:count])
    walls = probe.wall.reshape(3, count, 2)
    gaps, gains = _each_side(points, left, walls)

    soft_gaps, soft_gains = gaps, gains
    if not query.is_plain(points):
        # Well away from the steps and low ceilings that it takes, it keeps clear of others as of walls.
        reach = round(PLAIN_REACH * style.wall_clearance / max(np.hypot(*(points[1] - points[0])[:2]), 1e-3))
        plain = minimum_filter1d(probe.plain[:count].view(np.uint8), 2 * reach + 1) > 0
        soft = np.where(plain[:, None], query.probe(points, plain_only=True).wall, np.inf)
        soft_gaps, soft_gains = _each_side(points, left, np.concatenate([walls, soft[None]]))

    # Its ends may be nearer to a wall than it likes: it takes its time to get clear.
    along = distances_along(points)
    ends = soft_gaps.min(0)[[0, -1], None] + CLEARING_RATE * np.array([along, along[-1] - along])
    wall_clearance = np.minimum(style.wall_clearance, ends.min(0))
    rows = [
        (wall_clearance - soft_gaps, soft_gains, CLEARANCE_WEIGHT),
        (np.minimum(agent.radius, wall_clearance) - gaps, gains, WALL_WEIGHT),
    ]
    if crossings.outward.any():
        outward = np.append(crossings.outward, 0)[None]
        rows.append((np.abs(outward), np.sign(outward), TREAD_WEIGHT))
    if len(discs.radii):
        offsets = points - discs.centres[:, None]
        apart = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), 1e-6)
        lacking = np.where(
            np.abs(offsets[..., 2]) < STOREY, DISC_MARGIN * discs.radii[:, None] - apart, -STOREY
        )
        near = lacking.max(1) > -STOREY
        rows.append((lacking[near], ((offsets * left).sum(2) / apart)[near], DISC_WEIGHT))
    weights = np.concatenate([np.full(len(lacking), weight) for lacking, _, weight in rows])
    return np.vstack([row[0] for row in rows]), np.vstack([row[1] for row in rows]), weights[:, None]


def _each_side(points: Floats, left: Floats, walls: Floats) -> tuple[Floats, Floats]:
    """Of (k, n, 2) wall points, the nearest on each side: its distance, and what a move to the left adds."""
    offsets = (points[:, :2] - walls).clip(-1e3, 1e3)
    gaps = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), 1e-6)
    gains = (offsets[..., 0] * left[:, 0] + offsets[..., 1] * left[:, 1]) / gaps
    sided = np.array([np.where(gains < 0, gaps, 1e3), np.where(gains < 0, 1e3, gaps)])
    return sided.min(1), gains[sided.argmin(1), np.arange(len(points))]
