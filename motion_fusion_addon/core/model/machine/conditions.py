"""The conditions on transitions, in Kleene's three-valued logic.

Each gives a truth value (places,): 1, 0, or one half where it rests on an unknown fact. Only a 1 fires a
transition, so "not after 3 s" does not hold where the time is unknown.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

import numpy as np

from ...math.arrays import Floats, Point
from .facts import Fact, Facts

UNKNOWN = 0.5


class Unit(StrEnum):
    """How a limit on a length is given."""

    PLAIN = "plain"
    SHARE = "share"
    """As a share of the character's height."""
    OVERHEAD = "overhead"
    """In metres more than the character's height."""


@dataclass(frozen=True)
class Compare:
    """A fact is below or above a limit; equal to it is neither."""

    fact: Fact
    relation: Literal["below", "above"]
    limit: float
    unit: Unit = Unit.PLAIN

    def truth(self, facts: Facts) -> Floats:
        value = facts[self.fact]
        limit = {
            Unit.PLAIN: self.limit,
            Unit.SHARE: self.limit * facts.height,
            Unit.OVERHEAD: self.limit + facts.height,
        }[self.unit]
        return np.where(
            np.isnan(value), UNKNOWN, value < limit if self.relation == "below" else value > limit
        )


@dataclass(frozen=True)
class Region:
    """The floor under the character is inside a box, given by its centre and three half edges."""

    name: str
    centre: Point
    half_edges: tuple[Point, Point, Point]

    def truth(self, facts: Facts) -> Floats:
        if facts.position is None:
            return np.full(len(facts), UNKNOWN)
        local = (facts.position - self.centre) @ np.linalg.inv(self.half_edges)
        return (np.abs(local) <= 1).all(axis=1).astype(float)


@dataclass(frozen=True)
class And:
    """All of its terms hold; with none, it always does."""

    terms: tuple["Condition", ...] = ()

    def truth(self, facts: Facts) -> Floats:
        return np.min([np.ones(len(facts)), *(term.truth(facts) for term in self.terms)], axis=0)


@dataclass(frozen=True)
class Or:
    """At least one of its terms holds."""

    terms: tuple["Condition", ...]

    def truth(self, facts: Facts) -> Floats:
        return np.max([np.zeros(len(facts)), *(term.truth(facts) for term in self.terms)], axis=0)


@dataclass(frozen=True)
class Not:
    """Its term is known not to hold."""

    term: "Condition"

    def truth(self, facts: Facts) -> Floats:
        return 1 - self.term.truth(facts)


Condition: TypeAlias = Compare | Region | And | Or | Not


def leaves(condition: Condition) -> Iterator[Compare | Region]:
    """The comparisons and regions that a condition is made of."""
    if isinstance(condition, And | Or):
        for term in condition.terms:
            yield from leaves(term)
    elif isinstance(condition, Not):
        yield from leaves(condition.term)
    else:
        yield condition
