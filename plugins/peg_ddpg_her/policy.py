"""The trained agent as a cell's policy."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from peg_ddpg_her.agent import POLICY_KIND, Agent
from peg_ddpg_her.autoencoder import HEIGHT, WIDTH
from peg_ddpg_her.features import RATE_HZ
from peg_ddpg_her.options import PolicyOptions
from peg_sdk import Array, Context, Observation, Policy
from peg_sdk.records import load_weights

SHIPPED_WEIGHTS = Path(__file__).with_name("policy.safetensors")


class DdpgHerPolicy(Policy):
    """Runs `peg-skill train`'s weights. A bad file is refused here, before anything moves."""

    rate_hz = RATE_HZ

    def __init__(self, options: PolicyOptions, context: Context | None = None) -> None:
        path = Path(options.weights or SHIPPED_WEIGHTS).resolve()
        self._agent = _load(path, path.stat().st_mtime_ns if path.exists() else 0)
        self._blank = np.zeros((HEIGHT, WIDTH, 3), np.uint8) if options.blank_image else None
        self.uses_image = self._agent.architecture.uses_image and not options.blank_image

    def act(self, observation: Observation) -> Array:
        state = np.concatenate((observation.position, observation.velocity, observation.goal))
        image = observation.image if self._blank is None else self._blank
        # Waking other threads takes longer than the whole network does.
        with _openmp().limit(limits=1):
            return self._agent.act(state, image)


@lru_cache(maxsize=4)
def _load(path: Path, modified_ns: int) -> Agent:
    """Read each version of a file once a process: a benchmark builds a cell for every episode."""
    return Agent.from_weights(load_weights(path, POLICY_KIND))


@cache
def _openmp() -> ThreadpoolController:
    torch.get_num_threads()  # Has torch choose its count now, and not while it is limited.
    return ThreadpoolController().select(user_api="openmp")
