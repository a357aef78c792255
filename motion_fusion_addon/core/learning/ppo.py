"""Proximal policy optimisation (Schulman et al., 2017), for a Gaussian policy with a separate critic."""

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Bools, Columns, Floats
from .network import Adam, Layers, backward, forward, new_layers

CARRIERS, HORIZON = 128, 16
MINIBATCH, EPOCHS = 256, 5
LEARNING_RATE = 1e-3
GAMMA, LAMBDA = 0.97, 0.9
CLIP, VALUE_WEIGHT, MAX_GRADIENT = 0.2, 0.5, 0.5
FIRST_LOG_SPREAD = -0.7
REWARD_SCALE = 0.1
"""Brings returns to about the size of a new network's outputs."""


@dataclass(frozen=True, eq=False)
class Batch(Columns):
    """Experience to learn from, one row for each step. The observations are already normalised."""

    observations: Floats
    actions: Floats
    log_likelihoods: Floats
    advantages: Floats
    returns: Floats


def advantages_of(rewards: Floats, values: Floats, ended: Bools) -> Floats:
    """Generalised advantage estimates (steps, carriers). `values` has one more step than the others."""
    going = GAMMA * ~ended
    surprises = rewards + going * values[1:] - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        surprises[step] += LAMBDA * going[step] * surprises[step + 1]
    return surprises


def log_likelihood(noise: Floats, log_spread: Floats) -> Floats:
    """Of actions that lie `noise` (..., actions) standard deviations from the mean, less a constant."""
    return -0.5 * (noise**2).sum(axis=-1) - log_spread.sum()


class Learner:
    """An actor, a critic, and the means to improve both."""

    def __init__(self, observations: int, actions: int, rng: np.random.Generator) -> None:
        self.actor = new_layers(observations, actions, 0.01, rng)
        self.critic = new_layers(observations, 1, 1.0, rng)
        self.log_spread = np.full(actions, FIRST_LOG_SPREAD, np.float32)
        self._optimiser = Adam(self.arrays, MAX_GRADIENT)
        self._rng = rng

    @property
    def arrays(self) -> Layers:
        """All that is learned."""
        return [*self.actor, *self.critic, self.log_spread]

    def explore(self, observations: Floats) -> tuple[Floats, Floats]:
        """Actions drawn from the policy, and their log-likelihoods."""
        mean = forward(self.actor, observations)[-1]
        noise = self._rng.standard_normal(mean.shape, np.float32)
        return mean + np.exp(self.log_spread) * noise, log_likelihood(noise, self.log_spread)

    def value(self, observations: Floats) -> Floats:
        """The return that the critic expects."""
        return forward(self.critic, observations)[-1][..., 0]

    def learn(self, batch: Batch, rate: float) -> None:
        """Go over a batch several times, in shuffled parts."""
        for _ in range(EPOCHS):
            for chosen in self._rng.permutation(len(batch.returns)).reshape(-1, MINIBATCH):
                self._optimiser.descend(self.loss(batch[chosen])[1], rate)

    def loss(self, batch: Batch) -> tuple[float, Layers]:
        """The clipped surrogate plus the critic's error, and its gradient for each of `arrays`."""
        count = len(batch.returns)
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        acted, judged = forward(self.actor, batch.observations), forward(self.critic, batch.observations)
        spread = np.exp(self.log_spread)
        noise = (batch.actions - acted[-1]) / spread
        ratio = np.exp(log_likelihood(noise, self.log_spread) - batch.log_likelihoods)
        gain, capped = ratio * advantages, ratio.clip(1 - CLIP, 1 + CLIP) * advantages
        error = judged[-1] - batch.returns[:, None]

        pull = (-gain * (gain <= capped) / count)[:, None]
        gradients = [
            *backward(self.actor, acted, pull * noise / spread),
            *backward(self.critic, judged, 2 * VALUE_WEIGHT / count * error),
            (pull * (noise**2 - 1)).sum(axis=0),
        ]
        return float(VALUE_WEIGHT * (error**2).mean() - np.minimum(gain, capped).mean()), gradients
