"""Proximal policy optimisation (Schulman et al., 2017), for a Gaussian policy with a separate critic."""

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Bools, Columns, Floats
from .network import Adam, Layers, backward, forward, new_layers

CARRIERS, HORIZON = 128, 16
"""Parallel environments, and the steps that each takes between two updates."""
MINIBATCH, EPOCHS = 256, 5
"""Steps in one gradient step, and passes over each batch."""
LEARNING_RATE = 1e-3
"""Adam's first step size, which is annealed linearly to 0."""
GAMMA, LAMBDA = 0.97, 0.9
"""The discount per step, and the decay of generalised advantage estimation."""
CLIP, VALUE_WEIGHT, MAX_GRADIENT = 0.2, 0.5, 0.5
"""The probability ratio's clip range, the weight of the critic's loss, and the cap on the gradient's norm."""
FIRST_LOG_SPREAD = -0.7
"""The logarithm of the actions' standard deviation at the start."""
REWARD_SCALE = 0.1
"""Brings returns to about the size of a new network's outputs."""
ACTOR_GAIN, CRITIC_GAIN = 0.01, 1.0
"""The scale of each network's last layer at the start. The actor's is small, so that actions start near 0."""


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
    discount = GAMMA * ~ended
    advantages = rewards + discount * values[1:] - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += LAMBDA * discount[step] * advantages[step + 1]
    return advantages


def log_likelihood(noise: Floats, log_spread: Floats) -> Floats:
    """The Gaussian log-density, less a constant, at `noise` (..., actions) standard deviations."""
    return -0.5 * (noise**2).sum(axis=-1) - log_spread.sum()


class Learner:
    """The actor and critic networks, with their optimiser."""

    def __init__(self, observations: int, actions: int, rng: np.random.Generator) -> None:
        self.actor = new_layers(observations, actions, ACTOR_GAIN, rng)
        self.critic = new_layers(observations, 1, CRITIC_GAIN, rng)
        self.log_spread = np.full(actions, FIRST_LOG_SPREAD, np.float32)
        self._optimiser = Adam(self.arrays, MAX_GRADIENT)
        self._rng = rng

    @property
    def arrays(self) -> Layers:
        """All the trainable parameters."""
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
        """Update the networks over `EPOCHS` passes of shuffled minibatches, at a learning rate."""
        for _ in range(EPOCHS):
            for chosen in self._rng.permutation(len(batch.returns)).reshape(-1, MINIBATCH):
                self._optimiser.descend(self.loss(batch[chosen])[1], rate)

    def loss(self, batch: Batch) -> tuple[float, Layers]:
        """The clipped surrogate plus the critic's error, and its gradient for each of `arrays`."""
        count = len(batch.returns)
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        actor_values, critic_values = (
            forward(self.actor, batch.observations),
            forward(self.critic, batch.observations),
        )
        spread = np.exp(self.log_spread)
        noise = (batch.actions - actor_values[-1]) / spread
        ratio = np.exp(log_likelihood(noise, self.log_spread) - batch.log_likelihoods)
        gain, capped = ratio * advantages, ratio.clip(1 - CLIP, 1 + CLIP) * advantages
        error = critic_values[-1] - batch.returns[:, None]

        pull = (-gain * (gain <= capped) / count)[:, None]
        gradients = [
            *backward(self.actor, actor_values, pull * noise / spread),
            *backward(self.critic, critic_values, 2 * VALUE_WEIGHT / count * error),
            (pull * (noise**2 - 1)).sum(axis=0),
        ]
        return float(VALUE_WEIGHT * (error**2).mean() - np.minimum(gain, capped).mean()), gradients
