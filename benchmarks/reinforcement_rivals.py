"""PPO and DQN for reinforcement.py: the only part that needs PyTorch and Stable-Baselines3."""

from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import DtypeObservation, FlattenObservation, TransformReward
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import nn

TEST_EVERY = 10_000  # steps between tests of the greedy policy
TEST_SEEDS = 1_000_000  # added to the run's seed, for rooms that it was not trained in


class GridNetwork(BaseFeaturesExtractor):
    """A small CNN. It is told which cells are neighbours, as our learner is not."""

    def __init__(self, space: gymnasium.Space, grid: tuple[int, int, int]) -> None:
        layers = nn.Sequential(
            *(nn.Conv2d(grid[2], 16, 4, stride=2, padding=2), nn.ReLU()),
            *(nn.Conv2d(16, 16, 3, stride=2, padding=1), nn.ReLU()),
            nn.Flatten(),
        )
        width = layers(torch.zeros(1, grid[2], *grid[:2])).shape[1]
        self.grid, self.others = grid, space.shape[0] - int(np.prod(grid))
        super().__init__(space, self.others + width)
        self.layers = layers

    def forward(self, flat: torch.Tensor) -> torch.Tensor:
        view = flat[:, self.others :].reshape(-1, *self.grid).permute(0, 3, 1, 2)
        return torch.cat([flat[:, : self.others], self.layers(view)], dim=1)


class Scorer(BaseCallback):
    """Keeps the valence of each step, and tests the greedy policy on steps that are not counted."""

    def __init__(self, test_env: gymnasium.Env, seed: int) -> None:
        super().__init__()
        self.valences: list[float] = []
        self.greedy: list[tuple[int, float]] = []
        self._env, body = test_env, test_env.unwrapped.body
        self._valence_of = dict(zip(body.names, body.valences, strict=True))
        test_env.reset(seed=TEST_SEEDS + seed)

    def _on_step(self) -> bool:
        self.valences += [self._valence_of[info["enacted"]] for info in self.locals["infos"]]
        if self.num_timesteps >= TEST_EVERY * (len(self.greedy) + 1):
            self.greedy.append((self.num_timesteps, self._test()))
        return True

    def _test(self) -> float:
        (observation, _), truncated, valences = self._env.reset(), False, []
        while not truncated:
            action, _ = self.model.predict(observation, deterministic=True)
            observation, valence, _, truncated, _ = self._env.step(action)
            valences.append(valence)
        return float(np.mean(valences))


def train(
    learner: str, settings: dict, make_env: Callable[[], gymnasium.Env], seed: int, steps: int
) -> tuple[list[float], list[tuple[int, float]]]:
    """The valence of every step of training, and the greedy policy's mean at some of them."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Adam's moments for unlit cells would slow everything down
    options = dict(settings)
    scale, copies = options.pop("reward_scale"), options.pop("n_envs")

    def flat_env() -> gymnasium.Env:
        return DtypeObservation(FlattenObservation(make_env()), np.int8)

    test_env = flat_env()
    policy = {
        "net_arch": options.pop("net_arch"),
        "activation_fn": nn.ReLU,
        "optimizer_kwargs": {"fused": True, "eps": 1e-5},
    }
    if options.pop("cnn"):
        plan = test_env.unwrapped.world.body_plan
        grid = plan.retina.rows, plan.retina.columns, plan.body.channels
        policy.update(
            features_extractor_class=GridNetwork, features_extractor_kwargs={"grid": grid}
        )
    if learner == "DQN":  # in steps, so that a short run is the start of a long one
        options["exploration_fraction"] = options.pop("exploration_steps") / steps
    # An episode is only ever truncated, and both algorithms then bootstrap from its last view.
    envs = DummyVecEnv([lambda: TransformReward(flat_env(), lambda value: scale * value)] * copies)
    algorithm = {"PPO": PPO, "DQN": DQN}[learner]
    model = algorithm("MlpPolicy", envs, policy_kwargs=policy, seed=seed, device="cpu", **options)
    scorer = Scorer(test_env, seed)
    model.learn(steps, scorer)
    return scorer.valences[:steps], scorer.greedy
