"""Stable-Baselines3's PPO on our episodes, with our network and our settings, on one thread."""

import time

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from motion_fusion_addon.core.learning import ppo
from motion_fusion_addon.core.learning.episodes import CarryTask, Episodes, evaluate
from motion_fusion_addon.core.learning.network import HIDDEN
from motion_fusion_addon.core.progress import drain


class Carriers(VecEnv):
    """`Episodes` as a vectorised environment."""

    def __init__(self, task: CarryTask, seed: int) -> None:
        self.episodes = Episodes(task, ppo.CARRIERS, np.random.default_rng(seed))
        super().__init__(
            ppo.CARRIERS, Box(-np.inf, np.inf, (task.observations,)), Box(-1, 1, (task.actions,))
        )

    def reset(self):
        self.seen = self.episodes.observe()
        return self.seen

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        outcome, finished = self.episodes.step(self.actions)
        notes = [
            {"TimeLimit.truncated": True, "terminal_observation": last} if over else {}
            for over, last in zip(finished, self.seen, strict=True)
        ]
        return self.reset(), ppo.REWARD_SCALE * outcome.reward, outcome.dropped | finished, notes

    def get_attr(self, *_arguments, **_options):
        return [None] * self.num_envs

    set_attr = env_method = env_is_wrapped = close = get_attr


def train_peer(task: CarryTask, steps: int, seed: int) -> tuple[float, float]:
    """The CPU seconds that training takes, and the drop rate on the episodes that ours is tested on."""
    torch.set_num_threads(1)
    started = time.process_time()
    carriers = VecNormalize(Carriers(task, seed), norm_reward=False)
    model = PPO(
        "MlpPolicy",
        carriers,
        learning_rate=lambda left: ppo.LEARNING_RATE * max(left, 0.0),
        n_steps=ppo.HORIZON,
        batch_size=ppo.MINIBATCH,
        n_epochs=ppo.EPOCHS,
        gamma=ppo.GAMMA,
        gae_lambda=ppo.LAMBDA,
        policy_kwargs={"net_arch": list(HIDDEN), "log_std_init": ppo.FIRST_LOG_SPREAD},
        seed=seed,
        device="cpu",
    ).learn(steps)
    seconds = time.process_time() - started

    def act(seen: np.ndarray) -> np.ndarray:
        return model.predict(carriers.normalize_obs(seen), deterministic=True)[0]

    return seconds, drain(evaluate(task, act, seed)).drop_rate
