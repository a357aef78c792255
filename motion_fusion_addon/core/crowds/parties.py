"""Who is in a crowd: its extras, in the parties in which they walk, talk, stand or sit."""

import math
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean

import numpy as np

from ..errors import MotionFusionError
from ..math.arrays import Floats
from ..model.crowd import Activity, Crowd
from ..model.style import OLD_AGE_SPEED, ages_of
from ..skeleton.body import Body
from ..skeleton.mannequin.appearance import draw_appearance

SORTS: dict[str, tuple[Activity, tuple[int, ...]]] = {
    "walking": ("walk", (1,)),
    "in_groups": ("walk", (2, 2, 2, 3)),
    "talking": ("talk", (2, 2, 3, 3, 4)),
    "standing": ("stand", (1,)),
    "sitting": ("sit", (1,)),
}
"""For each share: what its parties do, and the sizes that they are drawn from."""
WITH_A_CHILD = 0.3
"""The share of those who walk in groups whose last member is a child."""
RIG_SCALES = 0.95, 1.05
"""The range of the factors on the size of a user's character."""
NATURAL_SPEED, SPEED_SPREAD, IN_COMPANY = 0.985, 0.1, 0.92
"""m/s at a height of a metre, which grows with its root; the share by which people differ either way; and the
factor on the slowest of a group."""
STEADY_SPEEDS, STEADY_IN_COMPANY = (0.84, 0.93, 1.0, 1.08), 0.86
"""The factors on the natural speed at which loops walk: alone, and in groups."""
USUAL_HEIGHT, CHILD_AGE = 1.72, 16.0
USUAL_RADIUS = 0.2
"""In heights, with the arms swinging."""
WALKER_RADIUS, STANDER_RADIUS, LEAST_RADIUS = 0.26, 0.24, 0.36
"""In heights, round one who walks, with its stride, and round one who stays; and the least in metres."""


@dataclass(frozen=True)
class Extra:
    """One of a crowd, as planning knows it.

    Attributes:
        size: The height that its room is worked out from, which for a broad character is more than its own.
        rig: An index into the crowd's, if it has any.
    """

    number: int
    height: float
    size: float
    age: float | None
    rig: int | None = None

    @property
    def is_child(self) -> bool:
        return self.age is not None and self.age < CHILD_AGE


@dataclass(frozen=True)
class Party:
    """Extras who do one thing together, or one who is alone. `speed` is in m/s, should they walk."""

    activity: Activity
    extras: tuple[Extra, ...]
    speed: float

    @property
    def number(self) -> int:
        """That of its first extra."""
        return self.extras[0].number

    @property
    def radii(self) -> Floats:
        """(extras,), the metres round each that others keep out of."""
        share = WALKER_RADIUS if self.activity == "walk" else STANDER_RADIUS
        return np.array([max(share * extra.size, LEAST_RADIUS) for extra in self.extras])

    def singly(self, activity: Activity) -> list["Party"]:
        """Each of its extras alone, and doing something else."""
        return [replace(self, activity=activity, extras=(extra,)) for extra in self.extras]


def parties_of(crowd: Crowd, seats: int) -> list[Party]:
    """Each next party is of the sort furthest short of its share, so a larger count only adds more."""
    shares = {sort: share for sort in SORTS if (share := getattr(crowd, sort)) > 0}
    if not shares:
        raise MotionFusionError(f"All the shares of {crowd.name} are 0: raise one, such as 'walking'.")
    parties, given, number = list[Party](), dict.fromkeys(SORTS, 0), 1
    while number <= crowd.count:
        offered = [sort for sort in shares if sort != "sitting" or given[sort] < seats] or ["standing"]
        sort = min(offered, key=lambda sort: (given[sort] + fmean(SORTS[sort][1]) / 2) / shares.get(sort, 1))
        random, (activity, sizes) = np.random.default_rng(crowd.stream("party", number)), SORTS[sort]
        size = min(sizes[random.integers(len(sizes))], crowd.count + 1 - number)
        child = size - 1 if activity == "walk" and size > 1 and random.random() < WITH_A_CHILD else None
        extras = tuple(draw_extra(crowd, number + at, random, at == child) for at in range(size))
        activity = "stand" if activity == "talk" and size == 1 else activity
        parties.append(Party(activity, extras, speed_of(crowd, extras, random)))
        given[sort], number = given[sort] + size, number + size
    return parties


def draw_extra(crowd: Crowd, number: int, random: np.random.Generator, child: bool = False) -> Extra:
    """A mannequin of some height and age, or one of the crowd's rigs at about its own size."""
    if crowd.rigs:
        rig = int(random.integers(len(crowd.rigs)))
        body, scale = crowd.rigs[rig], random.uniform(*RIG_SCALES)
        return Extra(number, round(scale * body.height, 3), round(scale * room_height_of(body), 3), None, rig)
    appearance = draw_appearance(random, child=child)
    return Extra(number, appearance.height, appearance.height, appearance.age)


@cache
def _aged(age: float | None) -> float:
    """The factor on the speed of someone so old."""
    return 1 + OLD_AGE_SPEED * ages_of(age, USUAL_HEIGHT)[1]


def room_height_of(body: Body) -> float:
    """The height of a usual person who needs as much room."""
    return max(body.height, body.radius / USUAL_RADIUS)


def speed_of(crowd: Crowd, extras: tuple[Extra, ...], random: np.random.Generator) -> float:
    """The speed of some who walk together. A steady crowd has only a few, as each needs its own loops."""
    own = min(NATURAL_SPEED * math.sqrt(each.height) * _aged(each.age) for each in extras)
    own *= IN_COMPANY if len(extras) > 1 else random.uniform(1 - SPEED_SPREAD, 1 + SPEED_SPREAD)
    if not crowd.steady:
        return round(own, 3)
    usual = NATURAL_SPEED * math.sqrt(fmean([body.height for body in crowd.rigs] or [USUAL_HEIGHT]))
    factors = STEADY_SPEEDS if len(extras) == 1 else (STEADY_IN_COMPANY,)
    return round(usual * min(factors, key=lambda factor: abs(usual * factor - own)), 3)
