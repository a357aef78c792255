"""Who plays each extra: a model of its own, or one of the figures that instances share. Neighbours differ."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ..math import rotations as rot
from ..model.crowd import Activity, Crowd
from ..skeleton.mannequin.appearance import OLD_AGE, Appearance, alike, draw_appearance
from .blocking import Blocking, discs_of
from .discs import BEFORE, STEP
from .parties import RIG_SCALES, Extra
from .replanning import CrowdPlan

NEIGHBOURLY, COMPARED_FOR = 3.0, 12.0
"""Metres within which two are seen together, and the seconds from the start for which that is looked at."""
AT_FIRST = 20.0
"""How many later seconds side by side weigh as much as the first frame."""
MOST_DRAWN = 40
"""Appearances that are tried for one extra."""
VARIANTS = {"walk": 4, "group": 6, "child": 2, "stand": 5, "talk": 7, "sit": 3}
"""The figures for each speed of those who walk alone, for each height of seat, and for each other part."""
SEAT_HEIGHTS = 0.02
"""Metres to which the heights of seats are rounded, for figures."""
BRISK = 1.2
"""m/s. No old person's figure walks faster."""


@dataclass(frozen=True)
class Model:
    """What to build: a mannequin with an `appearance`, or else a copy of the crowd's `rig` of that index."""

    height: float
    appearance: Appearance | None = None
    rig: int | None = None


@dataclass(frozen=True)
class Figure:
    """A looping character that instances share. `speed` is in m/s, and `seat` a height in metres."""

    model: Model
    activity: Activity
    speed: float | None
    seat: float
    number: int


def members_of(plan: CrowdPlan) -> Iterator[tuple[Extra, Blocking, int]]:
    """Each extra, by its number, with its party's blocking and its index in that."""
    members = ((extra, each, at) for each in plan.blockings for at, extra in enumerate(each.party.extras))
    return iter(sorted(members, key=lambda member: member[0].number))


def neighbours_in(plan: CrowdPlan) -> dict[int, dict[int, float]]:
    """By number, the others that each extra is seen with, and how much."""
    numbers = np.array([extra.number for each in plan.blockings for extra in each.party.extras], int)
    samples = BEFORE + round(COMPARED_FOR / STEP)
    weights: dict[int, dict[int, float]] = defaultdict(partial(defaultdict, float))  # type: ignore[arg-type]
    for second, places in enumerate(discs_of(plan.blockings, samples).centres[BEFORE :: round(1 / STEP)]):
        pairs = cKDTree(places).query_pairs(NEIGHBOURLY, output_type="ndarray")
        near = (1.0 if second else AT_FIRST) / (0.5 + rot.norm(places[pairs[:, 0]] - places[pairs[:, 1]]))
        for (one, other), weight in zip(numbers[pairs].tolist(), near.tolist(), strict=True):
            weights[one][other] = weights[other][one] = weights[one][other] + weight
    return weights


def models_of(first: CrowdPlan, plan: CrowdPlan, wanted: set[int]) -> dict[int, Model]:
    """By number, for the extras `wanted`. They go by the `first` plan, so that none changes with another."""
    crowd, extras = plan.venue.crowd, {extra.number: extra for extra, _, _ in members_of(plan)}
    if crowd.rigs or not wanted:
        return {number: Model(extras[number].height, rig=extras[number].rig) for number in wanted}
    neighbours, looks = neighbours_in(first), dict[int, Appearance]()
    for extra, _, _ in members_of(first):
        if extra.number in wanted or extra.number in crowd.removed:
            looks[extra.number] = _unlike(crowd, extra, 0, neighbours[extra.number], looks)
    neighbours = neighbours_in(plan) if crowd.redrawn else neighbours
    for index, number in enumerate(crowd.redrawn):
        if number in wanted:
            beside, draw = neighbours[number] | {number: AT_FIRST}, crowd.redrawn[: index + 1].count(number)
            looks[number] = _unlike(crowd, extras[number], draw, beside, looks)
    return {number: Model(looks[number].height, looks[number]) for number in wanted}


def _unlike(
    crowd: Crowd, extra: Extra, draw: int, beside: Mapping[int, float], looks: Mapping[int, Appearance]
) -> Appearance:
    """The first appearance that suits an extra and is like no neighbour's; failing that, the least alike."""
    random, tried = np.random.default_rng(crowd.stream("look", extra.number, draw)), []
    for _ in range(MOST_DRAWN):
        look = draw_appearance(random, child=extra.is_child, height=extra.height)
        cost = sum(weight for other, weight in beside.items() if other in looks and alike(look, looks[other]))
        tried.append((cost + ((look.age >= OLD_AGE) != ((extra.age or 0) >= OLD_AGE)) / 2, look))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda each: each[0])[1]


def figures_of(first: CrowdPlan, plan: CrowdPlan, wanted: set[int]) -> dict[int, Figure]:
    """By number, for the extras `wanted`: of the figures for its part, one that its neighbours lack."""
    if not wanted:
        return {}
    crowd, neighbours = plan.venue.crowd, neighbours_in(first)
    shifts = np.random.default_rng(crowd.stream("variants")).integers(2**30, size=crowd.count + 1).tolist()
    counts = {part: max(count // max(len(crowd.rigs), 1), 1) for part, count in VARIANTS.items()}
    chosen: dict[int, tuple[tuple, int]] = {}
    for extra, blocking, _ in members_of(first):
        role, costs = _role_of(extra, blocking), defaultdict[int, float](float)
        for other, weight in neighbours[extra.number].items():
            if other in chosen and chosen[other][0] == role:
                costs[chosen[other][1]] += weight
        variants = [(shifts[extra.number] + at) % counts[role[0]] for at in range(counts[role[0]])]
        chosen[extra.number] = role, min(variants, key=costs.__getitem__)
    made, figures = dict[tuple, Figure](), {}
    for extra, blocking, _ in members_of(plan):
        if extra.number in wanted:
            role = _role_of(extra, blocking)
            key = (*role, (chosen[extra.number][1] + crowd.redrawn.count(extra.number)) % counts[role[0]])
            figures[extra.number] = made[key] = made.get(key) or _figure(crowd, blocking.party.activity, *key)
    return figures


def _role_of(extra: Extra, blocking: Blocking) -> tuple[str, float, float, int | None]:
    """Its key in `VARIANTS`, its speed, the height of its seat, and its rig."""
    party, seat = blocking.party, blocking.seat
    if party.activity != "walk":
        height = round(seat.height / SEAT_HEIGHTS) * SEAT_HEIGHTS if seat else 0.0
        return party.activity, 0.0, height, extra.rig
    return (
        "child" if extra.is_child else "group" if len(party.extras) > 1 else "walk",
        party.speed,
        0.0,
        extra.rig,
    )


def _figure(
    crowd: Crowd, activity: Activity, role: str, speed: float, seat: float, rig: int | None, variant: int
) -> Figure:
    number = list(VARIANTS).index(role) + len(VARIANTS) * (variant + 10 * round(1000 * (speed + seat)))
    random = np.random.default_rng(crowd.stream("figure", number))
    if rig is not None:
        height = round(crowd.rigs[rig].height * random.uniform(*RIG_SCALES), 3)
        return Figure(Model(height, rig=rig), activity, speed or None, seat, number)
    look = draw_appearance(random, child=role == "child")
    while look.age >= OLD_AGE and speed > BRISK:
        look = draw_appearance(random)
    return Figure(Model(look.height, look), activity, speed or None, seat, number)
