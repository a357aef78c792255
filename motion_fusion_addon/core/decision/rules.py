"""The query filter: which floors and links a character may use, and their costs in metres of walking."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..machine.conditions import Region, leaves
from ..machine.facts import Fact, Facts
from ..machine.model import Machine
from ..modes import GAITS, Mode
from ..world.crossings import KINDS, Crossings
from .gauge import Gauge

SLOPE_COST = 1.5
"""Times the square of the gradient, the share that a slope adds to the cost."""
KERB_COST = 2.0
"""Metres of walking, added per metre of floor that has a step."""
EFFORT = 0.4
"""As a share of its height, the way that is added to a leap's length for stopping and setting off."""
TOLERANCE = 0.005
"""Metres; an obstacle that is measured this much past a limit is still within it."""
LEAST_LEDGE = 0.8
"""Of the highest step that it takes in its stride; a lower ledge is not climbed or dropped from."""
JUMP_HEADROOM = 0.08
"""Of its height, the headroom that a jump needs beyond a walk's."""
APRON_STANDS = 1.9
"""Times a stand's distance from its edge, the free floor that a leap needs at each end."""
HANDS_MISS = 0.05
"""The share by which a climb with full hands counts as missing a limit."""
_NOTHING_AHEAD = {Fact.OBSTACLE_HEIGHT: 0.0, Fact.OBSTACLE_DEPTH: 0.0, Fact.GAP: 0.0, Fact.RISE: 0.0}


class Measure(Enum):
    """What about a crossing may be too much for a body."""

    HEIGHT = auto()
    DEPTH = auto()
    STEP = auto()
    CLIMB = auto()
    HANDS = auto()
    DROP = auto()
    GAP = auto()
    GAP_RISE = auto()
    HEADROOM = auto()
    WIDTH = auto()
    SIDE = auto()
    APRON = auto()


@dataclass(frozen=True, eq=False)
class Limit:
    """A measure of some crossings and its bound, each (n,) in metres, and the share by which it is missed."""

    value: Floats
    bound: Floats
    miss: Floats


@dataclass(frozen=True)
class Rules:
    """Costs floors and off-mesh links by an agent's limits and the choices of its state machine."""

    gauge: Gauge
    machine: Machine

    @property
    def has_regions(self) -> bool:
        """Whether the same sort of floor may be judged differently in different places."""
        conditions = (transition.condition for transition in self.machine.transitions)
        return any(isinstance(leaf, Region) for condition in conditions for leaf in leaves(condition))

    def ground_facts(self, headroom: Floats, step: Floats, slope: Floats, position: Floats | None) -> Facts:
        """What the machine is told about places on the floor."""
        values = {Fact.HEADROOM: headroom, Fact.STEP: step, Fact.SLOPE: slope}
        return Facts(self.gauge.height, {**_NOTHING_AHEAD, **values}, position)

    def ground_costs(self, headroom: Floats, step: Floats, slope: Floats, position: Floats | None) -> Floats:
        """Per metre; infinite where it does not fit, or its machine does not choose the needed mode."""
        can, facts = self.gauge.can, self.ground_facts(headroom, step, slope, position)
        costs = self._costs[self.machine.choose(facts, GAITS)] * (1 + SLOPE_COST * np.tan(slope) ** 2)
        costs[headroom < can.stoop] = np.inf
        for mode, needed in ((Mode.STOOP, headroom < can.upright), (Mode.STAIRS, step > 0)):
            if (needed & np.isfinite(costs)).any():
                chosen = self.machine.choose(facts, {mode, Mode.WALK, Mode.RUN})
                costs[needed & ~self._is(mode)[chosen]] = np.inf
        return costs

    def crossing_facts(self, crossings: Crossings) -> Facts:
        """What the machine is told about crossings."""
        over, jump = (crossings.kinds == KINDS.index(mode) for mode in (Mode.STEP_OVER, Mode.JUMP))
        height, length, rise = measures(crossings)
        values: dict[Fact, Floats | float] = {
            Fact.HEADROOM: crossings.headroom,
            Fact.OBSTACLE_HEIGHT: height * over,
            Fact.OBSTACLE_DEPTH: length * over,
            Fact.GAP: length * jump,
            Fact.RISE: rise * ~(over | jump),
            Fact.STEP: height * self._stepped_on(crossings),
            Fact.SLOPE: 0.0,
        }
        return Facts(self.gauge.height, values, crossings.entry)

    def crossing_states(self, crossings: Crossings) -> Ints:
        """The state in which each link is taken, as an index into the machine's; -1 where it is not."""
        states, able = np.full(len(crossings), -1), self.able(crossings)
        if not able.any():
            return states
        facts, stepped_on = self.crossing_facts(crossings), self._stepped_on(crossings)
        needs = {mode: (crossings.kinds == kind) & ~stepped_on for kind, mode in enumerate(KINDS)}
        for mode, needed in {**needs, Mode.STAIRS: stepped_on}.items():
            if (needed & able).any():
                chosen = self.machine.choose(facts, {mode, Mode.WALK, Mode.RUN})
                states = np.where(needed & able & self._is(mode)[chosen], chosen, states)
        return states

    def crossing_costs(self, crossings: Crossings) -> Floats:
        """The cost of each link from entry to exit; infinite for those that are not taken."""
        lengths = np.hypot(*(crossings.exit - crossings.entry)[:, :2].T)
        lengths += EFFORT * self.gauge.height * (crossings.kinds != KINDS.index(Mode.STEP_OVER))
        return np.append(self._costs, np.inf)[self.crossing_states(crossings)] * lengths

    def able(self, crossings: Crossings) -> Bools:
        """Whether the body can take each link, whatever its machine says."""
        missed = np.any([limit.miss > 0 for limit in self.limits(crossings).values()], axis=0)
        return ~missed & ~self.too_slight(crossings)

    def too_slight(self, crossings: Crossings) -> Bools:
        """The climbs and drops that are no more than a step."""
        is_ledge = (crossings.kinds == KINDS.index(Mode.CLIMB)) | (crossings.kinds == KINDS.index(Mode.DROP))
        return is_ledge & (np.abs(measures(crossings)[2]) <= LEAST_LEDGE * self.gauge.can.kerb)

    def limits(self, crossings: Crossings) -> dict[Measure, Limit]:
        """Each measure of the crossings beside the body's limit: their own, then the room round them."""
        gauge, can, (height, length, rise) = self.gauge, self.gauge.can, measures(crossings)
        over, climb, drop, jump = (crossings.kinds == kind for kind in range(len(KINDS)))
        ducked = (can.stoop + can.upright) / 2 if self.machine.state_of(Mode.STOOP) else can.upright
        headroom = np.where(over, ducked, can.upright + JUMP_HEADROOM * gauge.height * jump)
        room = crossings.room

        def at_most(value: Floats, bound: float, applies: Bools, slack: float = TOLERANCE) -> Limit:
            miss = np.where(applies & (value > bound + slack), value / bound - 1, 0.0)
            return Limit(value, np.full(len(value), bound), miss)

        def at_least(value: Floats, bound: Floats | float, applies: Bools | bool = True) -> Limit:
            return Limit(value, bound + np.zeros(len(value)), (1 - value / bound).clip(min=0) * applies)

        return {
            Measure.HEIGHT: at_most(height, can.step_over_height, over),
            Measure.DEPTH: at_most(length, can.step_over_depth, over & ~self._stepped_on(crossings)),
            Measure.STEP: at_most(np.abs(rise), can.kerb, over, slack=0.0),
            Measure.CLIMB: at_most(rise, can.climb, climb),
            Measure.HANDS: Limit(rise, 0 * rise, np.where(climb & (not gauge.hands_free), HANDS_MISS, 0.0)),
            Measure.DROP: at_most(-rise, can.drop, drop),
            Measure.GAP: at_most(length, can.jump, jump),
            Measure.GAP_RISE: at_most(np.abs(rise), can.jump_rise, jump),
            Measure.HEADROOM: at_least(crossings.headroom, headroom),
            Measure.WIDTH: at_least(room.sum(1), 2 * gauge.squeeze),
            Measure.SIDE: at_least(room.min(1), gauge.squeeze / 2),
            Measure.APRON: at_least(crossings.apron, APRON_STANDS * can.stand_off, ~over),
        }

    def _stepped_on(self, crossings: Crossings) -> Bools:
        """Obstacles too deep to step over, but low enough to put a foot on."""
        height, length, _ = measures(crossings)
        deep = (length > self.gauge.can.step_over_depth + TOLERANCE) & (height <= self.gauge.can.kerb)
        return deep & (crossings.kinds == KINDS.index(Mode.STEP_OVER))

    @property
    def _costs(self) -> Floats:
        return np.array([max(state.cost, 1e-3) for state in self.machine.states])

    def _is(self, mode: Mode) -> Bools:
        return np.array([state.mode is mode for state in self.machine.states])


def measures(crossings: Crossings) -> tuple[Floats, Floats, Floats]:
    """The near edge's height over the lower floor, the way from edge to edge, and the rise in all."""
    before, behind = crossings.entry[:, 2], crossings.exit[:, 2]
    over = crossings.kinds == KINDS.index(Mode.STEP_OVER)
    return (
        crossings.near[:, 2] - np.minimum(before, behind),
        np.hypot(*(crossings.far - crossings.near)[:, :2].T),
        np.where(over, behind - before, crossings.far[:, 2] - crossings.near[:, 2]),
    )
