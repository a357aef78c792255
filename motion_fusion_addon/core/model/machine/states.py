"""The state machine that decides how a character moves, as plain data that can be hashed and compared."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...digest import DigestedOnce
from ...math.arrays import Bools, Ints
from ..modes import Mode
from .conditions import Compare, Condition, leaves
from .facts import Fact, Facts


@dataclass(frozen=True)
class State:
    """A state: a mode, with its clip, its range of speeds and its cost in routing.

    Attributes:
        id: Stable through renaming.
        clip: The name of a clip to prefer; empty for the mode's own.
        min_speed, max_speed: In m/s. The character's speed is held within them while it is in this state.
        cost: How many metres of walking one metre in this state is worth, when routes compete.
        latched: It lasts until one of its own transitions fires, not just while the hub would choose it.
    """

    id: str
    mode: Mode
    clip: str = ""
    min_speed: float = 0.0
    max_speed: float = float("inf")
    cost: float = 1.0
    latched: bool = False

    def limit(self, speed: float) -> float:
        """The nearest speed within this state's range."""
        return min(max(speed, self.min_speed), self.max_speed)


@dataclass(frozen=True)
class Transition:
    """From one state to another, by their ids, when a condition holds."""

    source: str
    target: str
    condition: Condition


@dataclass(frozen=True)
class Machine(DigestedOnce):
    """States, the first of which is the hub, and transitions in the order in which they are tried.

    From a state, the first transition that holds is taken, and so on from its target, until none holds
    that leads to a state not yet passed. Results are indices into `states`. Where a call takes `among`,
    transitions into other modes than those are passed over; the hub is the answer if none is left.
    """

    states: tuple[State, ...]
    transitions: tuple[Transition, ...] = ()

    @property
    def hub(self) -> State:
        """The state that every decision starts from."""
        return self.states[0]

    @property
    def least_cost(self) -> float:
        """The cost of a metre in the cheapest state."""
        return min(state.cost for state in self.states)

    def state(self, state_id: str) -> State:
        """The state with this id."""
        return next(state for state in self.states if state.id == state_id)

    def state_of(self, mode: Mode) -> State | None:
        """The first state in a mode, or None if the machine has none."""
        return next((state for state in self.states if state.mode is mode), None)

    def conditions_into(self, modes: Collection[Mode]) -> list[Condition]:
        """The conditions of the transitions into some modes."""
        return [each.condition for each in self.transitions if self.state(each.target).mode in modes]

    def facts_tested(self, modes: Collection[Mode]) -> set[Fact]:
        """The facts that the transitions into some modes depend on."""
        terms = (leaf for condition in self.conditions_into(modes) for leaf in leaves(condition))
        return {term.fact for term in terms if isinstance(term, Compare)}

    def choose(self, facts: Facts, among: Collection[Mode] | None = None) -> Ints:
        """The state reached from the hub at each place, each by itself: (places,)."""
        return self._settle(0, self._firing(facts, among), len(facts))

    def run(self, facts: Facts, among: Collection[Mode] | None = None) -> Ints:
        """The states along places that are passed in order, where latched states carry on: (places,)."""
        firing, count = self._firing(facts, among), len(facts)
        chosen = self._settle(0, firing, count)
        onward = {i: self._settle(i, firing, count) for i, state in enumerate(self.states) if state.latched}
        if onward:
            for place in range(1, count):
                if chosen[place - 1] in onward:
                    chosen[place] = onward[chosen[place - 1]][place]
        return chosen

    def _firing(self, facts: Facts, among: Collection[Mode] | None) -> list[tuple[int, int, Bools]]:
        """Source, target and where it holds, for each transition that holds anywhere."""
        index = {state.id: i for i, state in enumerate(self.states)}
        firing = [
            (index[transition.source], index[transition.target], transition.condition.truth(facts) == 1)
            for transition in self.transitions
            if among is None or self.states[index[transition.target]].mode in among
        ]
        return [entry for entry in firing if entry[2].any()]

    def _settle(self, start: int, firing: list[tuple[int, int, Bools]], count: int) -> Ints:
        """(count,), the state at each place after following transitions from `start` until none fires."""
        current = np.full(count, start)
        passed = np.zeros((len(self.states), count), dtype=bool)
        while True:
            passed[current, np.arange(count)] = True
            following = current.copy()
            for source, target, holds in reversed(firing):
                following[holds & (current == source) & ~passed[target]] = target
            if np.array_equal(following, current):
                return current
            current = following
