"""The query filter: which floors and links a character may use, and their costs in metres of walking."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ...math.arrays import Bools, Floats, Ints
from ...model.machine.conditions import Region, leaves
from ...model.machine.facts import Fact, Facts
from ...model.machine.states import Machine
from ...model.modes import GAITS, Mode
from ..build.links import LINK_MODES, OffMeshLinks
from .agent import AgentParams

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
STANDING_ROOM = 1.9
"""Times a stand's distance from its edge, the free floor that a leap needs at each end."""
HANDS_MISS = 0.05
"""The share by which a climb with full hands counts as missing a limit."""
_NOTHING_AHEAD = {Fact.OBSTACLE_HEIGHT: 0.0, Fact.OBSTACLE_DEPTH: 0.0, Fact.GAP: 0.0, Fact.RISE: 0.0}


class LinkMeasure(Enum):
    """What about a link may be too much for a body."""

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
    STANDING_ROOM = auto()


@dataclass(frozen=True, eq=False)
class LinkLimit:
    """A measure of some links and its bound, each (n,) in metres, and the share by which it is missed."""

    value: Floats
    bound: Floats
    miss: Floats


@dataclass(frozen=True)
class QueryFilter:
    """Costs floors and off-mesh links by an agent's limits and the choices of its state machine."""

    agent: AgentParams
    machine: Machine

    @cached_property
    def has_regions(self) -> bool:
        """Whether the same sort of floor may be judged differently in different places."""
        conditions = (transition.condition for transition in self.machine.transitions)
        return any(isinstance(leaf, Region) for condition in conditions for leaf in leaves(condition))

    def ground_facts(self, headroom: Floats, step: Floats, slope: Floats, position: Floats | None) -> Facts:
        """What the machine is told about places on the floor."""
        values = {Fact.HEADROOM: headroom, Fact.STEP: step, Fact.SLOPE: slope}
        return Facts(self.agent.height, {**_NOTHING_AHEAD, **values}, position)

    def ground_costs(self, headroom: Floats, step: Floats, slope: Floats, position: Floats | None) -> Floats:
        """Per metre; infinite where it does not fit, or its machine does not choose the needed mode."""
        can, facts = self.agent.can, self.ground_facts(headroom, step, slope, position)
        costs = self._costs[self.machine.choose(facts, GAITS)] * (1 + SLOPE_COST * np.tan(slope) ** 2)
        costs[headroom < can.stoop] = np.inf
        for mode, needed in ((Mode.STOOP, headroom < can.upright), (Mode.STAIRS, step > 0)):
            if (needed & np.isfinite(costs)).any():
                chosen = self.machine.choose(facts, {mode, Mode.WALK, Mode.RUN})
                costs[needed & ~self._is(mode)[chosen]] = np.inf
        return costs

    def link_facts(self, links: OffMeshLinks) -> Facts:
        """What the machine is told about links."""
        over, jump = (links.kinds == LINK_MODES.index(mode) for mode in (Mode.STEP_OVER, Mode.JUMP))
        height, length, rise = link_measures(links)
        values: dict[Fact, Floats | float] = {
            Fact.HEADROOM: links.headroom,
            Fact.OBSTACLE_HEIGHT: height * over,
            Fact.OBSTACLE_DEPTH: length * over,
            Fact.GAP: length * jump,
            Fact.RISE: rise * ~(over | jump),
            Fact.STEP: height * self._stepped_on(links),
            Fact.SLOPE: 0.0,
        }
        return Facts(self.agent.height, values, links.entry)

    def link_states(self, links: OffMeshLinks) -> Ints:
        """The state in which each link is taken, as an index into the machine's; -1 where it is not."""
        states, able = np.full(len(links), -1), self.able(links)
        if not able.any():
            return states
        facts, stepped_on = self.link_facts(links), self._stepped_on(links)
        needs = {mode: (links.kinds == kind) & ~stepped_on for kind, mode in enumerate(LINK_MODES)}
        for mode, needed in {**needs, Mode.STAIRS: stepped_on}.items():
            if (needed & able).any():
                chosen = self.machine.choose(facts, {mode, Mode.WALK, Mode.RUN})
                states = np.where(needed & able & self._is(mode)[chosen], chosen, states)
        return states

    def link_costs(self, links: OffMeshLinks) -> Floats:
        """The cost of each link from entry to exit; infinite for those that are not taken."""
        lengths = np.hypot(*(links.exit - links.entry)[:, :2].T)
        lengths += EFFORT * self.agent.height * (links.kinds != LINK_MODES.index(Mode.STEP_OVER))
        return np.append(self._costs, np.inf)[self.link_states(links)] * lengths

    def able(self, links: OffMeshLinks) -> Bools:
        """Whether the body can take each link, whatever its machine says."""
        missed = np.any([limit.miss > 0 for limit in self.limits(links).values()], axis=0)
        return ~missed & ~self.too_slight(links)

    def too_slight(self, links: OffMeshLinks) -> Bools:
        """The climbs and drops that are no more than a step."""
        is_ledge = (links.kinds == LINK_MODES.index(Mode.CLIMB)) | (
            links.kinds == LINK_MODES.index(Mode.DROP)
        )
        return is_ledge & (np.abs(link_measures(links)[2]) <= LEAST_LEDGE * self.agent.can.kerb)

    def limits(self, links: OffMeshLinks) -> dict[LinkMeasure, LinkLimit]:
        """Each measure of the links beside the body's limit: their own, then the room round them."""
        agent, can, (height, length, rise) = self.agent, self.agent.can, link_measures(links)
        over, climb, drop, jump = (links.kinds == kind for kind in range(len(LINK_MODES)))
        ducked = (can.stoop + can.upright) / 2 if self.machine.state_of(Mode.STOOP) else can.upright
        headroom = np.where(over, ducked, can.upright + JUMP_HEADROOM * agent.height * jump)
        room = links.room

        def at_most(value: Floats, bound: float, applies: Bools, slack: float = TOLERANCE) -> LinkLimit:
            miss = np.where(applies & (value > bound + slack), value / bound - 1, 0.0)
            return LinkLimit(value, np.full(len(value), bound), miss)

        def at_least(value: Floats, bound: Floats | float, applies: Bools | bool = True) -> LinkLimit:
            return LinkLimit(value, bound + np.zeros(len(value)), (1 - value / bound).clip(min=0) * applies)

        return {
            LinkMeasure.HEIGHT: at_most(height, can.step_over_height, over),
            LinkMeasure.DEPTH: at_most(length, can.step_over_depth, over & ~self._stepped_on(links)),
            LinkMeasure.STEP: at_most(np.abs(rise), can.kerb, over, slack=0.0),
            LinkMeasure.CLIMB: at_most(rise, can.climb, climb),
            LinkMeasure.HANDS: LinkLimit(
                rise, 0 * rise, np.where(climb & (not agent.hands_free), HANDS_MISS, 0.0)
            ),
            LinkMeasure.DROP: at_most(-rise, can.drop, drop),
            LinkMeasure.GAP: at_most(length, can.jump, jump),
            LinkMeasure.GAP_RISE: at_most(np.abs(rise), can.jump_rise, jump),
            LinkMeasure.HEADROOM: at_least(links.headroom, headroom),
            LinkMeasure.WIDTH: at_least(room.sum(1), 2 * agent.min_radius),
            LinkMeasure.SIDE: at_least(room.min(1), agent.min_radius / 2),
            LinkMeasure.STANDING_ROOM: at_least(links.standing_room, STANDING_ROOM * can.stand_off, ~over),
        }

    def _stepped_on(self, links: OffMeshLinks) -> Bools:
        """Obstacles too deep to step over, but low enough to put a foot on."""
        height, length, _ = link_measures(links)
        deep = (length > self.agent.can.step_over_depth + TOLERANCE) & (height <= self.agent.can.kerb)
        return deep & (links.kinds == LINK_MODES.index(Mode.STEP_OVER))

    @property
    def _costs(self) -> Floats:
        return np.array([max(state.cost, 1e-3) for state in self.machine.states])

    def _is(self, mode: Mode) -> Bools:
        return np.array([state.mode is mode for state in self.machine.states])


def link_measures(links: OffMeshLinks) -> tuple[Floats, Floats, Floats]:
    """The near edge's height over the lower floor, the way from edge to edge, and the rise in all."""
    before, behind = links.entry[:, 2], links.exit[:, 2]
    over = links.kinds == LINK_MODES.index(Mode.STEP_OVER)
    return (
        links.near[:, 2] - np.minimum(before, behind),
        np.hypot(*(links.far - links.near)[:, :2].T),
        np.where(over, behind - before, links.far[:, 2] - links.near[:, 2]),
    )
