"""The networks that act: an actor, and an encoder if it uses images."""

import numpy as np
import torch
from attrs import asdict
from cattrs import BaseValidationError, structure
from torch import nn

from peg_ddpg_her.autoencoder import HEIGHT, WIDTH, Encoder, as_batch
from peg_ddpg_her.features import RATE_HZ, features_of
from peg_ddpg_her.layers import load_into, seeded
from peg_ddpg_her.networks import Actor, Architecture
from peg_sdk import Array, Image, InputError
from peg_sdk.records import Weights

POLICY_KIND = "ddpg_her"


class Agent(nn.Module):
    """What training produces and a cell runs."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.actor = Actor(architecture)
        self.encoder = Encoder() if architecture.uses_image else None

    @classmethod
    def from_weights(cls, weights: Weights) -> "Agent":
        """Rebuild an agent, or raise `InputError` if the weights were made for other inputs."""
        try:
            architecture = structure(weights.spec, Architecture)
        except BaseValidationError:
            raise InputError(f"this release has no policy of the spec {weights.spec}") from None
        with seeded(0):
            agent = cls(architecture)
        if weights.spec != agent.spec:
            raise InputError(f"the weights have the spec {weights.spec}; it should be {agent.spec}")
        load_into(agent, weights)
        return agent

    @property
    def spec(self) -> dict[str, object]:
        """The architecture and the observation spec, as stored with the weights."""
        observation = {"image": [HEIGHT, WIDTH, 3]} if self.architecture.uses_image else {}
        if self.architecture.knows_goal:
            observation |= {"position": [3], "velocity": [3], "goal": [3]}
        return {**asdict(self.architecture), "observation": observation, "rate_hz": RATE_HZ}

    @torch.inference_mode()
    def act(self, state: Array, image: Image | None, noise: Array | None = None) -> Array:
        """Return a displacement in metres.

        Args:
            state: Position, velocity and goal, shape (9,).
            image: RGB, at any size.
            noise: For exploring; added to the action, which is kept from -1 to 1.
        """
        device = next(self.actor.parameters()).device
        features = features_of(state[None], self.architecture.scaling, device)
        latents = None
        if self.encoder is not None:
            if image is None:
                raise InputError("this policy uses images; give the cell a camera")
            latents = self.encoder.encode(as_batch([image]))
        action = self.actor(features.inputs, latents).tanh()
        if noise is not None:
            action = (action + action.new_tensor(noise)).clamp(-1, 1)
        return np.asarray(self.actor.displacement(action, features)[0].cpu(), dtype=float)
