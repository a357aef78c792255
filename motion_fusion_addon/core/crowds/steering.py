"""Those who walk, all at once: each picks the best of a few curves ahead, knowing the others' picks.

It is a sampled model-predictive control. A party is one disc. A third of the parties choose on each step, so
that two who meet do not both dodge the same way.
"""

from dataclasses import dataclass

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints
from ..math.curves import mix
from ..progress import Job, Progress
from .discs import STEP, Discs, nearest
from .entrances import SPOTS, UNREACHABLE, Entrances
from .floor import Floor

HORIZON, TURNS_TAKEN = 12, 3
"""The samples of a curve, and those after which a party chooses again."""
_TURNS = (0.0, 0.06, -0.06, 0.18, -0.18, 0.4, -0.4, 0.75, -0.75, 1.3, -1.3, 2.4, -2.4)
_SLOWER = [(turn, 0.65) for turn in _TURNS[:1] + _TURNS[5:]] + [
    (turn, 0.0) for turn in (0.0, 0.9, -0.9, 2.0, -2.0)
]
CHOICES = np.array([*((turn, 1.0) for turn in _TURNS), *_SLOWER], np.float32)
"""(choices, 2): radians to turn by, and the share of its own speed to go at. The steady ones come first."""
TURN_GAIN, TURN_EASE, ACCELERATION = 2.2, 0.55, 1.2
"""Radians a second for each radian that is left to turn; the share of a change of that which one step makes;
and m/s²."""
STANDING_TURN = 1.8
"""Radians a second, the fastest turn of one who stands."""
TURN_COST, LEFT_COST, SLOWING_COST = 0.14, 0.02, 0.15
"""Beside 1 for making no headway: a square radian of turning, a radian to the left, and a change of speed."""
IMPATIENCE = 0.6, 3.0
"""What standing costs beyond the lost headway: at first, and once a party's patience is used up."""
COMFORT, WALL_COMFORT, SAFETY = 0.55, 0.6, 0.08
"""Metres beyond touching: within which others and walls are felt, and which count as touching."""
NEAR_COST, TOUCH_COST = 0.15, 4.0
"""For each sample: at the edge of touching, and beyond it."""
URGENCY = np.linspace(1.3, 0.35, HORIZON, dtype=np.float32)
"""The weight of each sample. What is far ahead may yet change."""
LOOK_AHEAD = 0.4
"""Metres past a curve's end at which headway is measured, which makes turning on the spot worth while."""
ARRIVED, TURNS_OFF = 0.9, 2.5
"""Metres from its target: at which one who will stop there has arrived, and at which any other goes on."""
STOPS, STOP_SECONDS = 0.5, (2.5, 7.0)
"""The share of entrances at which one who is alone stops before it goes on, and for how long."""
PATIENCE, HEADWAY = 4.5, 1.0
"""A party that has not come so many metres nearer in so many seconds heads for another entrance."""
DRAWS = 64
"""The rows of random numbers that a party goes through, one for each entrance that it heads for."""


@dataclass(frozen=True, eq=False)
class Walkers:
    """The parties that walk, as they set off. Each array has a row for each.

    Attributes:
        places: (n, 2).
        entrances: Which each heads for first.
        radii, wall_radii: What each keeps clear of others, and of walls.
        turn_rates: The fastest turn, in radians a second.
        stop: Whether it may stop at an entrance.
        draws: (n, DRAWS, 4), from 0 to 1.
        turns: On which of the steps it chooses.
    """

    places: Floats
    entrances: Ints
    speeds: Floats
    radii: Floats
    wall_radii: Floats
    turn_rates: Floats
    stop: Bools
    draws: Floats
    turns: Ints


def steered(
    walkers: Walkers, others: Discs, floor: Floor, entrances: Entrances, *, steady: bool, singly: bool
) -> Job[Floats]:
    """(samples, n, 3): x, y and the heading of each party, for as many samples as `others` has.

    Args:
        steady: Nobody changes its speed.
        singly: They do not heed each other, as they are alternatives.
    """
    samples, count = len(others.centres), len(walkers.speeds)
    aims, choices = _Aims(walkers, entrances, steady), CHOICES[: len(_TURNS) if steady else None]
    state = np.column_stack([walkers.places, aims.first_headings(), np.zeros(count), walkers.speeds])
    # Each party's curve from now on: x, y, heading, rate of turn and speed.
    curves = _rolled_out(state, choices[:1], walkers, np.arange(count))[:, 0].astype(float)
    curves[..., :2] += walkers.places[:, None]
    paths = np.empty((samples, count, 3))
    radii = np.concatenate([others.radii, walkers.radii[: 0 if singly else None]])
    for sample in range(samples):
        if sample % 10 == 0:
            yield Progress("Planning the crowd", sample / samples)
        paths[sample] = state[:, :3]
        if len(who := np.flatnonzero(walkers.turns == sample % TURNS_TAKEN)):
            here, offered = state[who, :2], _rolled_out(state[who], choices, walkers, who)
            aims.update(who, state[who], sample * STEP)
            costs = aims.costs(who, here, offered, choices, sample * STEP) + SLOWING_COST * np.abs(
                choices[:, 1] - (state[who, 4] / walkers.speeds[who])[:, None]
            )
            room = floor.room_at(offered[..., :2] + here[:, None, None]) - walkers.wall_radii[who, None, None]
            costs += _discomfort(room, WALL_COMFORT) @ URGENCY
            if len(radii):
                ahead = others.centres[np.minimum(sample + 1 + np.arange(HORIZON), samples - 1)]
                ahead = ahead if singly else np.concatenate([ahead, curves[..., :2].swapaxes(0, 1)], axis=1)
                middle = HORIZON // 3
                near = nearest(curves[who, middle, :2], ahead[middle], radii)
                reach = np.where(
                    near == (len(others) + who)[:, None], -np.inf, radii[near] + walkers.radii[who, None]
                )
                costs += _crowding(offered, ahead[:, near] - here[:, None], reach, aims.resting[who])
            curves[who] = offered[np.arange(len(who)), costs.argmin(1)]
            curves[who, :, :2] += here[:, None]
        state = curves[:, 0].copy()
        curves[:, :-1] = curves[:, 1:]
        curves[:, -1, :2] += STEP * curves[:, -1, 4:] * rot.ahead(curves[:, -1, 2])[:, :2]
    return paths


def _rolled_out(state: Floats, choices: Floats, walkers: Walkers, who: Ints) -> Floats:
    """(n, choices, HORIZON, 5), the states along each curve, with x and y from where the party is."""
    heading, rate, speed = (
        np.repeat(state[:, at, None], len(choices), 1).astype(np.float32) for at in (2, 3, 4)
    )
    slowness = 1 - state[:, 4] / walkers.speeds[who]
    fastest = mix(walkers.turn_rates[who], STANDING_TURN, slowness**2).astype(np.float32)[:, None]
    aim, pace = heading + choices[:, 0], (walkers.speeds[who, None] * choices[:, 1]).astype(np.float32)
    rows = np.empty((5, HORIZON + 1, *heading.shape), np.float32)
    rows[2:, 0] = heading, rate, speed
    for step in range(1, HORIZON + 1):
        rate = rate + TURN_EASE * (
            np.maximum(np.minimum(TURN_GAIN * (aim - heading), fastest), -fastest) - rate
        )
        rows[2, step] = heading = heading + STEP * rate
        rows[3, step] = rate
    most = (ACCELERATION * STEP * np.arange(1, HORIZON + 1, dtype=np.float32))[:, None, None]
    rows[4, 1:] = np.clip(pace, speed - most, speed + most)
    way, metres = (rows[2, 1:] + rows[2, :-1]) / 2, (rows[4, 1:] + rows[4, :-1]) * (STEP / 2)
    rows[0, 1:], rows[1, 1:] = np.cumsum(metres * np.cos(way), 0), np.cumsum(metres * np.sin(way), 0)
    return rows[:, 1:].transpose(2, 3, 1, 0)


def _discomfort(gaps: Floats, comfort: float, near_cost: Floats | float = NEAR_COST) -> Floats:
    """The cost of each of some gaps, in metres."""
    near, inside = np.maximum(1 - gaps / comfort, 0), np.maximum(SAFETY - gaps, 0)
    return near_cost * near * near + inside * (TOUCH_COST / SAFETY)


def _crowding(offered: Floats, others: Floats, reach: Floats, resting: Bools) -> Floats:
    """(n, choices), for curves from `_rolled_out`, beside others (HORIZON, n, k, 2) and `reach` (n, k).

    One who has stopped for a while gives way only to those who would touch it.
    """
    x, y = offered.transpose(3, 2, 0, 1)[:2]
    others, reach = others.astype(np.float32), reach.astype(np.float32)
    span = np.hypot(x, y).max(2, keepdims=True)
    step, party, other = np.nonzero(rot.norm(others) < span + reach + COMFORT)
    their = others[step, party, other]
    dx, dy = x[step, party] - their[:, :1], y[step, party] - their[:, 1:]
    gaps = np.sqrt(dx * dx + dy * dy) - reach[party, other, None]
    felt = (
        _discomfort(gaps, COMFORT, (NEAR_COST * ~resting).astype(np.float32)[party, None])
        * URGENCY[step, None]
    )
    cells = party[:, None] * x.shape[2] + np.arange(x.shape[2])
    return np.bincount(cells.ravel(), felt.ravel(), x[0].size).reshape(x.shape[1:]).astype(float)


class _Aims:
    """Where each party is heading, and whether it has stopped for a while."""

    def __init__(self, walkers: Walkers, entrances: Entrances, steady: bool) -> None:
        count = len(walkers.speeds)
        self.walkers, self.entrances, self.may_stop = walkers, entrances, walkers.stop & (not steady)
        self.which, self.leg = walkers.entrances.copy(), np.zeros(count, int)
        self.targets = entrances.spots[self.which, (walkers.draws[:, 0, 1] * SPOTS).astype(int)]
        self.resting, self.rests_until = np.zeros(count, bool), np.zeros(count)
        self.nearest, self.nearest_at = np.full(count, np.inf), np.zeros(count)

    def first_headings(self) -> Floats:
        """(n,), the way that leads each soonest to its target."""
        ways = np.linspace(-np.pi, np.pi, 48, endpoint=False)
        points = self.walkers.places[:, None] + LOOK_AHEAD * rot.ahead(ways)[:, :2]
        return ways[self.entrances.distance(self.which[:, None], self.targets[:, None], points).argmin(1)]

    def update(self, who: Ints, state: Floats, time: float) -> None:
        """Give another target to those who have arrived, or who get no nearer."""
        left = self.entrances.distance(self.which[who], self.targets[who], state[:, :2])
        nearer = (left < self.nearest[who] - HEADWAY) | self.resting[who]
        self.nearest[who[nearer]], self.nearest_at[who[nearer]] = left[nearer], time
        draws = self.walkers.draws[who, self.leg[who] % DRAWS]
        stops = self.may_stop[who] & (draws[:, 2] < STOPS)
        straight = rot.norm(state[:, :2] - self.targets[who])
        arrived = (straight < np.where(stops, ARRIVED, TURNS_OFF)) & (left < straight + TURNS_OFF)
        stops &= arrived
        self.rests_until[who[stops]] = time + np.interp(draws[stops, 3], (0, 1), STOP_SECONDS)
        self.resting[who] = self.rests_until[who] > time
        done = (arrived & (stops | ~self.resting[who])) | (time - self.nearest_at[who] > PATIENCE)
        if done.any():
            self._go_on(who[done], state[done], time)

    def _go_on(self, who: Ints, state: Floats, time: float) -> None:
        """Far entrances are likelier, and for one who does not stop, those that need no about-turn."""
        entrances, every = self.entrances, np.arange(len(self.entrances.places))
        self.leg[who] += 1
        draws, lines = self.walkers.draws[who, self.leg[who] % DRAWS], entrances.places - state[:, None, :2]
        far = entrances.distance(every, entrances.places, state[:, None, :2])
        onward = (1.05 + rot.dot(rot.unit(lines), rot.ahead(state[:, None, 2])[..., :2])) ** 2
        odds = entrances.weights * far * np.where(self.resting[who, None], 1, onward)
        odds = np.cumsum((odds * (every != self.which[who, None]) + 1e-9) * (far < UNREACHABLE / 2), axis=1)
        self.which[who] = (odds < draws[:, :1] * odds[:, -1:]).sum(1)
        self.targets[who] = entrances.spots[self.which[who], (draws[:, 1] * SPOTS).astype(int)]
        self.nearest[who], self.nearest_at[who] = np.inf, time

    def costs(self, who: Ints, here: Floats, offered: Floats, choices: Floats, time: float) -> Floats:
        """(n, choices), for the headway that each curve fails to make, and for its turn."""
        last = offered[:, :, -1]
        ends = np.add(here[:, None], last[..., :2] + LOOK_AHEAD * rot.ahead(last[..., 2])[..., :2])
        left = self.entrances.distance(self.which[who, None], self.targets[who, None], ends)
        headway = left / (self.walkers.speeds[who, None] * STEP * HORIZON + LOOK_AHEAD)
        turn, pace = choices.T
        impatience = np.interp(time - self.nearest_at[who, None], (1.0, PATIENCE), IMPATIENCE)
        effort = (TURN_COST * turn**2 + LEFT_COST * np.maximum(turn, 0)) * np.interp(pace, (0, 1), (0.3, 1))
        return np.where(self.resting[who, None], 2 * pace, headway + impatience * (1 - pace)) + effort
