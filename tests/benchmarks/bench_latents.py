"""How well do the shipped encoder's latents place the hole? A policy can do no better.

python -m tests.benchmarks.bench_latents

It fits a network to the true offsets of views from 2 to 150 mm away, and tests it on other scenes.
"""

from contextlib import closing

import numpy as np
import torch
from torch import nn

from peg_ddpg_her.agent import Agent
from peg_ddpg_her.autoencoder import as_batch
from peg_ddpg_her.policy import SHIPPED_WEIGHTS
from peg_mujoco.environment.staging import Stage
from peg_mujoco.environment_options import EnvironmentOptions
from peg_sdk.records import load_weights

SCENES, TEST_SCENES, VIEWS = 2000, 300, 6
NEAR_MM, UNIT_MM = 20, 5


@torch.no_grad()
def views():
    """Return latents, and the tip's offsets from the opening in millimetres."""
    encoder, latents, offsets = Agent.from_weights(load_weights(SHIPPED_WEIGHTS)).encoder, [], []
    for seed in range(SCENES):
        rng = np.random.default_rng(seed)
        with closing(Stage(EnvironmentOptions(goal_noise=0), rng)) as stage:
            for number in range(VIEWS):
                way = rng.normal(size=3)
                way *= np.sign(way[2]) * 0.002 * 75 ** rng.random() / np.linalg.norm(way)
                offsets.append(way + np.array((0, 0, 0.002)))
                latents.append(encoder.encode(as_batch([stage.image(offsets[-1], number)])))
    return torch.cat(latents), 1e3 * torch.tensor(np.array(offsets), dtype=torch.float32)


def main():
    torch.manual_seed(0)
    latents, offsets = views()
    split, targets = (SCENES - TEST_SCENES) * VIEWS, torch.asinh(offsets / UNIT_MM)
    hidden = nn.Linear(256, 256), nn.ReLU(), nn.Dropout(0.2), nn.Linear(256, 256), nn.ReLU()
    network = nn.Sequential(*hidden, nn.Linear(256, 3))
    adam = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    for rows in torch.randint(split, (6000, 128)):
        adam.zero_grad()
        (network(latents[rows]) - targets[rows]).abs().mean().backward()
        adam.step()
    true = offsets[split:]
    found = UNIT_MM * network.eval()(latents[split:]).detach().sinh()
    is_near = true.norm(dim=1) < NEAR_MM
    for name, rows in (f"within {NEAR_MM} mm", is_near), ("farther", ~is_near):
        fitted, guessed = (each[rows, :2].norm(dim=1).median() for each in (found - true, true))
        print(f"{name}: {fitted:.1f} mm off sideways; {guessed:.1f} mm by guessing the middle")


if __name__ == "__main__":
    main()
