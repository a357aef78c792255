"""Training and test episodes: ten seconds of a random walk on the mannequin, with pushes on the prop."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from ..model.shot import Prop
from ..progress import Job, Progress
from ..skeleton.mannequin import mannequin_body
from .balance import OBSERVATIONS, Balance, Control, Senses, StepOutcome, action_size
from .physics import VELOCITY
from .references import References, starter_references
from .walks import RATE, random_walks

BALL = Prop("Ball", "sphere", (0.22, 0.22, 0.22), 1.0)
EPISODE_FRAMES = 10 * RATE
PUSH_SPEED, PUSH_FRAMES = 0.15, round(1.5 * RATE)
"""The m/s that a push adds to the prop, and the frames between pushes."""
WALKS = 512
"""Random walks in the pool that episodes are drawn from."""
TEST_EPISODES = 200
IN_PLACE = 0.08
"""m from its place within which the prop counts as in place."""


@dataclass(frozen=True, eq=False)
class CarryTask:
    """The learning problem: the prop, the reference poses, the action space and the observation space."""

    prop: Prop = BALL
    references: References = field(default_factory=starter_references)
    control: Control = "blend"
    senses: Senses = "full"

    @property
    def observations(self) -> int:
        """The length of an observation."""
        return OBSERVATIONS[self.senses]

    @property
    def actions(self) -> int:
        """The length of an action."""
        return action_size(self.control, len(self.references.pads))


class Episodes:
    """Carriers that each start a new walk as soon as they drop the prop or run out of time."""

    def __init__(self, task: CarryTask, count: int, rng: np.random.Generator) -> None:
        self._senses, self._rng = task.senses, rng
        walks = random_walks(WALKS, EPISODE_FRAMES + 1, rng)
        self.balance = Balance(mannequin_body(), task.prop, task.references, task.control, walks, count)

    def observe(self) -> Floats:
        """(carriers, observations)."""
        return self.balance.observe(self._senses)

    def step(self, actions: Floats) -> tuple[StepOutcome, Bools]:
        """Go on by one frame. Also gives which carriers have reached the end of their walk."""
        balance = self.balance
        pushed = np.flatnonzero(balance.frame % PUSH_FRAMES == PUSH_FRAMES // 3)
        bearing = self._rng.uniform(0, 2 * np.pi, len(pushed))
        balance.props[pushed, VELOCITY] += PUSH_SPEED * rot.ahead(bearing)
        outcome = balance.step(actions)
        finished = balance.frame == EPISODE_FRAMES
        over = np.flatnonzero(outcome.dropped | finished)
        if len(over):
            balance.restart(over, self._rng.integers(WALKS, size=len(over)))
        return outcome, finished & ~outcome.dropped


@dataclass(frozen=True)
class Score:
    """A policy's test results.

    Attributes:
        drop_rate: The share of the episodes with a drop.
        in_place: The share of the frames before any drop with the prop within `IN_PLACE` of its place.
        at_limit: The share of those frames in which the joints' speed limit held the arms back.
    """

    drop_rate: float
    in_place: float
    at_limit: float


def evaluate(
    task: CarryTask, act: Callable[[Floats], Floats], seed: int, count: int = TEST_EPISODES
) -> Job[Score]:
    """Score a policy function on walks and pushes that no training with any seed has seen."""
    episodes = Episodes(task, count, np.random.default_rng([seed % 2**32, *b"test"]))
    holding = np.ones(count, bool)
    frames = in_place = at_limit = 0
    for frame in range(EPISODE_FRAMES):
        yield Progress("Testing", frame / EPISODE_FRAMES)
        outcome, _ = episodes.step(act(episodes.observe()))
        frames += int(holding.sum())
        in_place += int((holding & (outcome.miss < IN_PLACE)).sum())
        at_limit += int((holding & outcome.limited).sum())
        holding &= ~outcome.dropped
        if not holding.any():
            break
    return Score(float((~holding).mean()), in_place / frames, at_limit / frames)
