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
        self._statistics = _RunningStatistics(np.zeros(task.observations), np.ones(task.observations))
        self._episode_rewards = np.zeros(CARRIERS)
        self._finished_rewards: list[float] = []

    def policy(self) -> Policy:
        """A copy of the policy as it is now."""
        layers = [layer.copy() for layer in self._learner.actor]
        return Policy(
            self._task, layers, self._statistics.mean, self._statistics.spread, self.steps, self._seed
        )

    def run(self) -> Job[Policy]:
        """Train for the total number of steps, rounded up to whole rounds."""
        while self.steps < self._total:
            batch = yield from self._gather()
            self._learner.learn(batch, ppo.LEARNING_RATE * (1 - self.steps / self._total))
            self.steps += ROUND
            if self.steps % (CURVE_ROUNDS * ROUND) == 0 and self._finished_rewards:
                self.curve.append((self.steps, float(np.mean(self._finished_rewards))))
                self._finished_rewards.clear()
        return self.policy()

    def _gather(self) -> Generator[Progress, None, ppo.Batch]:
        """Roll the policy out for `HORIZON` steps on every carrier, and compute the advantages."""
        rows = []
        for step in range(HORIZON):
            if step % (HORIZON // 2) == 0:
                yield Progress("Training", self.steps / self._total)
            seen = self._observe()
            actions, likelihoods = self._learner.explore(seen)
            outcome, finished = self._episodes.step(actions)
            ended = outcome.dropped | finished
            self._episode_rewards += outcome.reward
            self._finished_rewards += self._episode_rewards[ended].tolist()
            self._episode_rewards[ended] = 0
            rows.append((seen, actions, likelihoods, outcome.reward, ended, finished))

        seen, actions, likelihoods, rewards, ended, finished = map(np.array, zip(*rows, strict=True))
        values = self._learner.value(np.concatenate([seen, self._observe()[None]]))
        # Bootstrap from the value where an episode was only cut off by its time limit.
        rewards = ppo.REWARD_SCALE * rewards + ppo.GAMMA * finished * values[:-1]
        advantages = ppo.advantages_of(rewards, values, ended)
        columns = seen, actions, likelihoods, advantages, advantages + values[:-1]
        return ppo.Batch(*(column.reshape(ROUND, *column.shape[2:]).astype(np.float32) for column in columns))

    def _observe(self) -> Floats:
        """Normalised observations (carriers, observations), after adding them to the running statistics."""
        observations = self._episodes.observe()
        self._statistics = self._statistics.including(observations)
        return normalised(observations, self._statistics.mean, self._statistics.spread)


@dataclass(frozen=True, eq=False)
class _RunningStatistics:
    """The running mean and variance of what has been observed."""

    mean: Floats
    variance: Floats
    count: float = 1e-4

    @property
    def spread(self) -> Floats:
        return np.sqrt(self.variance + 1e-8)

    def including(self, rows: Floats) -> "_RunningStatistics":
        share = len(rows) / (self.count + len(rows))
        shift = rows.mean(axis=0) - self.mean
        variance = (1 - share) * (self.variance + share * shift**2) + share * rows.var(axis=0)
        return _RunningStatistics(self.mean + share * shift, variance, self.count + len(rows))
