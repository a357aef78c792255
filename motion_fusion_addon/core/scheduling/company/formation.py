"""A group's formation along its leader's course: abreast where there is room, and in file where there is not.

All is worked out on the *spine*: that course, sampled evenly. Each walker has an offset to the left of it,
and a *lead*, by which the leader is further along, as functions of its own place on it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import distance_transform_edt, maximum_filter1d, minimum_filter1d

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Point
from ...math.polylines import distances_along, points_at
from ...model.abilities import abilities_of
from ...model.company import Escort, Guideline
from ...model.modes import Mode, are_in
from ...model.shot import Character
from ...navigation.query.router import Router
from ..staging.course import Course

STEP = 0.1
"""m between the spine's samples."""
SHOULDER_GAP, HAND_IN_HAND_GAP = 0.13, 0.06
"""m between the room that two who walk abreast need for their arms."""
FILE_GAP = 0.66
"""In heights, from one in a file to the next."""
MOST_ABREAST = 4
"""A larger group walks in two rows."""
MERGE, SHIFT, SETTING_OUT = 1.9, 1.2, 2.2
"""m in which one moves into the file; by which the row moves over early; and in which it takes its place."""
DRAWING_LEVEL, NEARLY_LEVEL, LETTING_COME = 1.1, 0.3, 4.0
"""From a stand: the least m in which one takes its place; the m by which it is still behind when the leader
sets off; and what the leader gains on one ahead of it, for each metre that this one walks."""
FILED_WITHIN = 0.55
"""The share of a merge in which one is too near the file's line to have another beside it."""
SHORTEST_ABREAST = 2.0
"""m. Between two narrow places that are closer together, a group stays in file."""
ROOM_TO_PASS = 2.0
"""m that one who starts ahead needs before a narrow place, to drop behind the leader."""
DROPPING_BACK, CLOSING_UP = 0.7, 0.6
"""The most that a lead grows, and shrinks, for each metre that one walks."""
HURRY, SLOWEST_SHARE = 1.1, 0.4
"""Shares of the group's speed: the most that any walker needs, and the least that the leader slows to."""
_BEYOND = 5.0
"""m by which the spine goes straight on past both ends."""
_TIGHTEST = 0.5
"""The share of a bend's radius by which one may walk inside it."""
_TURNED_BACK = math.radians(115)
"""At a sharper corner each turns where it is, so that left and right change places."""


@dataclass(frozen=True, eq=False)
class Walker:
    """One of a group, and where it sets off from."""

    character: Character
    start: Point


@dataclass(frozen=True, eq=False)
class _Spine:
    """Points and unit normals (n, 3) at distances `along` (n,), which are 0 at the leader's start."""

    points: Floats
    left: Floats
    along: Floats
    stairs: Bools
    walked: Bools

    @property
    def own(self) -> slice:
        """The samples of the course itself."""
        return slice(round(_BEYOND / STEP), -round(_BEYOND / STEP))


@dataclass(frozen=True, eq=False)
class _SettingOut:
    """(walkers,) each, in metres: where it starts on the spine; how far it goes before the leader may gain on
    it; and how far before the leader sets off. The leader then `gains` so much for each metre.
    """

    first: Floats
    stepping_out: Floats
    head_starts: Floats
    gains: float


def formation_of(
    course: Course,
    walkers: Sequence[Walker],
    hand_in_hand: bool,
    may_wait: bool,
    router: Callable[[Character], Router],
) -> tuple[Guideline, list[Escort], list[float]]:
    """The line of the first walker, who leads; each other's tie to it; and the metres that each of those
    walks before it sets off, if it `may_wait` for them to draw level.
    """
    spine = _spine_of(course)
    first, offsets = np.array([_place_on(spine, each.start) for each in walkers]).T
    slots, rows = _slots(walkers, first, offsets, HAND_IN_HAND_GAP if hand_in_hand else SHOULDER_GAP)
    shift, narrow = _fitted(spine, walkers, slots, router)
    clear = distance_transform_edt(~narrow) * STEP if narrow.any() else np.full(len(narrow), np.inf)
    lines, taking_place = [], np.full(len(walkers), SETTING_OUT)
    if may_wait:
        taking_place[1:] = np.maximum(DRAWING_LEVEL, 1.5 * np.abs(offsets - slots)[1:]).clip(max=SETTING_OUT)
    for slot, begin, offset, length in zip(slots, first, offsets, taking_place, strict=True):
        in_file = curves.ramp(clear, MERGE * math.sqrt(max(abs(slot), 1.0)), 0)
        aside = curves.mix(
            offset, (1 - in_file) * (shift + slot), curves.ramp(spine.along - begin, 0, length)
        )
        lines.append(spine.points + spine.left * aside[:, None])
    gap = FILE_GAP * max(each.character.body.height for each in walkers)
    # Behind the leader, one comes as near as it can while it steps out; ahead, it steps out and lets it come.
    in_line = curves.ramp(np.abs(offsets), np.abs(slots) + 1e-6, 0.5 * np.abs(slots))
    stepping_out = taking_place * in_line / 2 if may_wait else taking_place / 2
    head_starts = (-first - NEARLY_LEVEL * in_line).clip(0) * may_wait
    order = np.lexsort((np.abs(slots), rows))
    setting_out = _SettingOut(first, stepping_out, head_starts, LETTING_COME if may_wait else DROPPING_BACK)
    leads = _leads(spine, clear < FILED_WITHIN * MERGE, setting_out, order, rows * gap, gap)
    progress = spine.along[spine.own]
    reached = [
        np.interp(progress, spine.along + lead, spine.along).clip(begin)
        for lead, begin in zip(leads, first, strict=True)
    ]
    places = [points_at(line, spine.along, own) for line, own in zip(lines, reached, strict=True)]
    places[0][0] = walkers[0].start
    shares = _leaders_shares(places, spine.stairs[spine.own], walkers)
    line = Guideline(places[0], shares, berth=float(np.abs(slots).max()))
    escorts, sooner = [], []
    for index in range(1, len(walkers)):
        before = np.arange(first[index], reached[index][0] - STEP / 2, STEP)
        own = np.vstack([points_at(lines[index], spine.along, before), places[index]])
        own[0], way = walkers[index].start, np.pad(places[0], ((len(before), 0), (0, 0)), "edge")
        escorts.append(Escort(walkers[0].character.name, (), way, own, float(slots[index])))
        far_out = abs(offsets[index] - slots[index]) > DRAWING_LEVEL / 2
        sooner.append(STEP * max(len(before), far_out) * may_wait)
    return line, escorts, sooner


def guideline_through(places: Floats) -> Guideline:
    """At full speed, through points (n, 3) at any spacing."""
    along = distances_along(places)
    points = points_at(places, along, np.linspace(0, along[-1], math.ceil(along[-1] / STEP) + 2))
    return Guideline(points, np.ones(len(points)))


def _spine_of(course: Course) -> _Spine:
    inner = np.linspace(0, course.along[-1], max(round(course.along[-1] / STEP), 1) + 1)
    travel, pad = course.heading - course.askew, round(_BEYOND / STEP)
    flips = np.cumsum(np.abs(rot.wrapped(np.diff(travel, prepend=travel[0]))) > _TURNED_BACK)
    left = course.at(np.pad(course.sideways, ((0, 0), (0, 1))) * (-1.0) ** flips[:, None], inner)
    left = np.pad(rot.unit(curves.smooth(left, 0.4 / STEP)), ((pad, pad), (0, 0)), "edge")
    points, beyond = course.at(course.points, inner), STEP * np.arange(1, pad + 1)
    ahead = rot.cross(left[[0, -1]], rot.Z) * [[1], [(-1.0) ** flips[-1]]]
    points = np.vstack(
        [points[0] - np.outer(beyond[::-1], ahead[0]), points, points[-1] + np.outer(beyond, ahead[1])]
    )
    manners, span = [each.manner for each in course.route.spans], course.span[course.sample_at(inner)]
    stairs, walked = (
        np.pad(are_in(manners, modes)[span], pad, "edge")
        for modes in ([Mode.STAIRS], [Mode.WALK, Mode.RUN, Mode.CARRY, Mode.IDLE, Mode.STOOP])
    )
    return _Spine(points, left, np.concatenate([-beyond[::-1], inner, inner[-1] + beyond]), stairs, walked)


def _place_on(spine: _Spine, point: Point) -> tuple[float, float]:
    """The distance along, and the offset to the left, of a point near the start."""
    near = spine.along < _BEYOND
    gaps = rot.norm((point - spine.points[near])[:, :2])
    index = int(np.argmax(gaps <= gaps.min() + 1e-3))
    return float(spine.along[index]), float(rot.dot(point - spine.points[index], spine.left[index]))


def _slots(walkers: Sequence[Walker], first: Floats, offsets: Floats, gap: float) -> tuple[Floats, Floats]:
    """Each one's offset from the leader when abreast, on the side where it starts; and its row, from 0."""
    count, radii = len(walkers), np.array([each.character.body.radius for each in walkers])
    rows, slots = np.zeros(count), np.zeros(count)
    if count > MOST_ABREAST:
        rows[1 + np.argsort(first[1:], kind="stable")[: count // 2]] = 1
    for row in np.unique(rows):
        members = np.flatnonzero(rows == row)
        members = members[np.argsort(offsets[members].round(3), kind="stable")]
        across = np.cumsum(2 * radii[members] + gap) - radii[members]
        slots[members] = across - across.mean()
    return slots - slots[0], rows


def _fitted(
    spine: _Spine, walkers: Sequence[Walker], slots: Floats, router: Callable[[Character], Router]
) -> tuple[Floats, Bools]:
    """(n,) each: how far the row moves to the left to keep clear of the set, and where it can't."""
    count = math.ceil((np.ptp(slots) + STEP) / STEP)
    offsets, own = STEP * np.arange(-count, count + 1), spine.own
    points = spine.points[own] + offsets[:, None, None] * spine.left[own]
    widest = max((each.character for each in walkers), key=lambda who: who.body.radius)
    probe = router(widest).probe(points.reshape(-1, 3))
    floor, clearance, headroom, plain = (
        each.reshape(points.shape[:2]) for each in (probe.floor, probe.clearance, probe.headroom, probe.plain)
    )
    free = (clearance >= widest.body.radius + STEP / 2) & (plain == plain[count])
    free &= np.insert(np.abs(np.diff(floor, axis=0)) <= 0.6 * STEP, count, True, axis=0)
    free &= headroom >= np.minimum(headroom[count], abilities_of(widest.body).upright)
    bend = np.gradient(np.unwrap(np.arctan2(spine.left[:, 1], spine.left[:, 0])))[own] / STEP
    bend *= np.sign(rot.dot(rot.cross(np.gradient(spine.points, axis=0), spine.left), rot.Z))[own]
    free &= offsets[:, None] * bend <= _TIGHTEST
    left, right = (
        STEP * np.logical_and.accumulate(side).sum(0) for side in (free[count + 1 :], free[count - 1 :: -1])
    )
    low, high = -right - slots.min(), left - slots.max()
    low[-1], high[-1] = max(low[-1], 0.0), min(high[-1], 0.0)  # The leader ends where it was sent.
    narrow = (low > high) | ~spine.walked[own]
    narrow = ~curves.without_short(~narrow, (SHORTEST_ABREAST + 2 * MERGE) / STEP)
    size = 2 * round(SHIFT / STEP) + 1
    merging = curves.widened(narrow, MERGE / 3 / STEP)
    low = maximum_filter1d(np.where(merging, -np.inf, low), size, mode="nearest")
    high = minimum_filter1d(np.where(merging, np.inf, high), size, mode="nearest")
    crossed = low > high
    shift = np.clip(0.0, low, high)
    shift[crossed] = (low[crossed] + high[crossed]) / 2
    shift = curves.smooth(shift, SHIFT / 2 / STEP) * curves.fades(len(shift), 0, MERGE / STEP)
    return np.pad(shift, own.start, "edge"), np.pad(narrow, own.start, "edge")


def _leads(
    spine: _Spine, filed: Bools, out: _SettingOut, order: np.ndarray, abreast: Floats, gap: float
) -> list[Floats]:
    """Each one's lead (n,). In file each keeps `gap` behind the one before it in `order`."""
    along, first, leads = spine.along, out.first, [np.zeros(len(spine.along)) for _ in order]
    filed = filed | (np.interp(along + gap / 3, along, filed) > 0)
    # Those who start ahead of the leader, with no room to let it pass, stay ahead through that place.
    start, end = next(iter(curves.runs(filed & (along >= 0))), (-1, 0))
    early = [each for each in np.argsort(first) if max(along[start] - ROOM_TO_PASS, 0.0) < first[each] - STEP]
    early = early if end else []
    for before, index in pairwise([each for each in order if each not in early] + early):
        behind = gap + np.interp(along + gap, along, leads[before])
        wanted = np.where(filed & ((index not in early) | (along > along[end - 1])), behind, abreast[index])
        rising = np.maximum.accumulate((wanted - DROPPING_BACK * along)[::-1])[::-1] + DROPPING_BACK * along
        lead = np.maximum(rising, np.maximum.accumulate(wanted + CLOSING_UP * along) - CLOSING_UP * along)
        if index in early:
            passed = (along - along[end - 1]).clip(0)
            lead = np.minimum(lead, DROPPING_BACK * passed - gap * (1 + early.index(index)))
        walked = (along - first[index]).clip(0)
        latest = out.gains * (walked - out.stepping_out[index]).clip(0) - first[index]
        lead = np.minimum(lead, np.where(filed & (index not in early), np.inf, latest))
        sooner = out.head_starts[index]
        lead = np.maximum(lead, -first[index] - sooner - CLOSING_UP * (walked - sooner).clip(0))
        leads[index] = np.maximum.accumulate(curves.smooth(lead, 0.3 / STEP) + along) - along
    return leads


def _leaders_shares(places: list[Floats], stairs: Bools, walkers: Sequence[Walker]) -> Floats:
    """The leader slows for one who has further to go, and on stairs for the slowest climber."""
    steps = [curves.smooth(np.gradient(distances_along(own)), 0.2 / STEP) for own in places]
    shares = np.clip(HURRY * steps[0] / np.maximum(np.max(steps, axis=0), 1e-9), SLOWEST_SHARE, 1.0)
    ascents = [abilities_of(each.character.body).ascent for each in walkers]
    return np.where(stairs, min(ascents) / ascents[0], curves.smooth(shares, 0.15 / STEP))
