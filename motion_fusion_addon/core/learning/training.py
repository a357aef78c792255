"""Training a policy, as a job that yields several times a second."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ..math.arrays import Floats
from ..progress import Job, Progress
from . import ppo
from .episodes import CarryTask, Episodes
from .policy import Policy, normalised
from .ppo import CARRIERS, HORIZON

ROUND = CARRIERS * HORIZON
"""Steps gathered between two updates."""
CURVE_ROUNDS = 5
"""Rounds to a point of the reward curve: about 10,000 steps."""


class Trainer:
    """One run of PPO on a task.

    Attributes:
        steps: Frames simulated so far, over all carriers.
        curve: (steps, the mean reward of the episodes that ended since the point before).
    """

    def __init__(
        self, task: CarryTask, total: int, seed: int, curve: list[tuple[int, float]] | None = None
    ) -> None:
        self.steps = 0
        self.curve = [] if curve is None else curve
        self._task, self._total, self._seed = task, total, seed
        rng = np.random.default_rng([seed % 2**32, *b"train"])
        self._episodes = Episodes(task, CARRIERS, rng)
        self._learner = ppo.Learner(task.observations, task.actions, rng)
        self._seen = _Moments(np.zeros(task.observations), np.ones(task.observations))
        self._earned = np.zeros(CARRIERS)
        self._ended: list[float] = []

    def policy(self) -> Policy:
        """A copy of the policy as it is now."""
        layers = [layer.copy() for layer in self._learner.actor]
        return Policy(self._task, layers, self._seen.mean, self._seen.spread, self.steps, self._seed)

    def run(self) -> Job[Policy]:
        """Train for the total number of steps, rounded up to whole rounds."""
        while self.steps < self._total:
            batch = yield from self._gather()
            self._learner.learn(batch, ppo.LEARNING_RATE * (1 - self.steps / self._total))
            self.steps += ROUND
            if self.steps % (CURVE_ROUNDS * ROUND) == 0 and self._ended:
                self.curve.append((self.steps, float(np.mean(self._ended))))
                self._ended.clear()
        return self.policy()

    def _gather(self) -> Generator[Progress, None, ppo.Batch]:
        rows = []
        for step in range(HORIZON):
            if step % (HORIZON // 2) == 0:
                yield Progress("Training", self.steps / self._total)
            seen = self._look()
            actions, likelihoods = self._learner.explore(seen)
            outcome, finished = self._episodes.step(actions)
            ended = outcome.dropped | finished
            self._earned += outcome.reward
            self._ended += self._earned[ended].tolist()
            self._earned[ended] = 0
            rows.append((seen, actions, likelihoods, outcome.reward, ended, finished))

        seen, actions, likelihoods, rewards, ended, finished = map(np.array, zip(*rows, strict=True))
        values = self._learner.value(np.concatenate([seen, self._look()[None]]))
        # A walk that merely ran out of time would have gone on earning.
        rewards = ppo.REWARD_SCALE * rewards + ppo.GAMMA * finished * values[:-1]
        advantages = ppo.advantages_of(rewards, values, ended)
        columns = seen, actions, likelihoods, advantages, advantages + values[:-1]
        return ppo.Batch(*(column.reshape(ROUND, *column.shape[2:]).astype(np.float32) for column in columns))

    def _look(self) -> Floats:
        observations = self._episodes.observe()
        self._seen = self._seen.including(observations)
        return normalised(observations, self._seen.mean, self._seen.spread)


@dataclass(frozen=True, eq=False)
class _Moments:
    """The running mean and variance of what has been observed."""

    mean: Floats
    variance: Floats
    count: float = 1e-4

    @property
    def spread(self) -> Floats:
        return np.sqrt(self.variance + 1e-8)

    def including(self, rows: Floats) -> "_Moments":
        share = len(rows) / (self.count + len(rows))
        shift = rows.mean(axis=0) - self.mean
        variance = (1 - share) * (self.variance + share * shift**2) + share * rows.var(axis=0)
        return _Moments(self.mean + share * shift, variance, self.count + len(rows))
