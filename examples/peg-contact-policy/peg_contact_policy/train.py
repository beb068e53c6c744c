"""Train the policy by Stable-Baselines3's SAC: `python -m peg_contact_policy.train FILE`.

The reward is shaped: it is the progress toward the true hole, with a bonus for going in. That
ground truth reaches only the reward. There is no warm start, and no hindsight.
"""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from stable_baselines3 import SAC

from peg_contact_policy.features import FEATURE_COUNT, STEP, Features, displacement_of
from peg_contact_policy.policy import KIND, SIZES
from peg_sdk import Array, norm
from peg_sdk.coordinates import LATERAL
from peg_sdk.records import Weights, save_weights

BONUS = 3.0
"""For going in, as many full steps toward the hole."""


class Shaped(gymnasium.Wrapper):
    """The contact environment with the policy's inputs and outputs, and a dense reward."""

    def __init__(self, flaws: float) -> None:
        super().__init__(gymnasium.make("peg_mujoco.environment:PegContact-v0", flaws=flaws))
        self.observation_space = gymnasium.spaces.Box(-5, 5, (FEATURE_COUNT,), np.float64)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float32)

    def reset(self, **arguments: Any) -> tuple[Array, dict[str, Any]]:
        seen, info = self.env.reset(**arguments)
        self._features, self._distance = Features(), norm(seen["achieved_goal"][LATERAL])
        return self._features(info["observation"]), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seen, _, is_in, gave_up, info = self.env.step(displacement_of(action))
        before, self._distance = self._distance, norm(seen["achieved_goal"][LATERAL])
        reward = (before - self._distance) / STEP + BONUS * is_in
        return self._features(info["observation"]), reward, is_in, gave_up, {"is_success": is_in}


def train(out: Path, steps: int = 9000, seed: int = 0, flaws: float = 0.0) -> SAC:
    """Train, and write the actor's weights to a file."""
    if out.exists() or not out.parent.is_dir():
        raise typer.BadParameter(f"{out} must be a new file in a folder that exists")
    torch.set_num_threads(1)  # More only slow a network this small.
    with Shaped(flaws) as environment:
        model = SAC(
            "MlpPolicy",
            environment,
            learning_rate=lambda left: 2e-3 * (0.1 + 0.9 * left),
            buffer_size=steps,
            learning_starts=steps // 40,
            gamma=0.8,
            tau=0.02,
            train_freq=2,
            ent_coef="auto_0.2",
            policy_kwargs={"net_arch": list(SIZES[1:-1])},
            seed=seed,
            device="cpu",
            verbose=1,
        ).learn(steps, log_interval=100)
    # Arrays, since Stable-Baselines3's own file is a pickle, and loading one can run any code.
    layers = [*model.actor.latent_pi[::2], model.actor.mu]
    arrays = {
        name: value.numpy() for name, value in torch.nn.ModuleList(layers).state_dict().items()
    }
    command = (
        f"python -m peg_contact_policy.train FILE --steps {steps} --seed {seed} --flaws {flaws:g}"
    )
    save_weights(out, Weights(kind=KIND, arrays=arrays, seed=seed, command=command))
    return model


if __name__ == "__main__":
    typer.run(train)
