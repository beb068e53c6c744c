"""The actor and the critic."""

import torch
from attrs import frozen
from torch import Tensor, nn

from peg_ddpg_her.autoencoder import LATENT_SIZE
from peg_ddpg_her.features import FEATURE_COUNT, FIXED_UNIT, Features
from peg_ddpg_her.layers import mlp
from peg_ddpg_her.options import Modality, Scaling

_ACTION_GAIN = 4.0


@frozen(kw_only=True)
class Architecture:
    """What is needed, beside the arrays, to rebuild a policy."""

    modality: Modality
    scaling: Scaling
    hidden_size: int

    @property
    def uses_image(self) -> bool:
        return self.modality != "position"

    @property
    def knows_goal(self) -> bool:
        return self.modality != "vision"


class Actor(nn.Module):
    """From state features and an image's latents to an action."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        inputs = FEATURE_COUNT[architecture.scaling] * architecture.knows_goal
        inputs += LATENT_SIZE * architecture.uses_image
        self.layers = mlp(inputs, architecture.hidden_size, architecture.hidden_size, 3)

    def forward(self, inputs: Tensor, latents: Tensor | None) -> Tensor:
        """Return the action before its tanh."""
        if latents is not None:
            inputs = _fuse(inputs, latents) if self.architecture.knows_goal else latents
        outputs: Tensor = self.layers(inputs)
        return outputs

    def displacement(self, actions: Tensor, features: Features) -> Tensor:
        """Turn actions from -1 to 1 into metres. The features' axes would give the goal away."""
        return features.to_metres(actions) if self.architecture.knows_goal else actions * FIXED_UNIT


class Critic(nn.Module):
    """The value of a displacement. It is told the goal even if the actor is not."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        inputs = FEATURE_COUNT[architecture.scaling] + 3 + LATENT_SIZE * architecture.uses_image
        self.layers = mlp(inputs, architecture.hidden_size, architecture.hidden_size, 1)

    def forward(self, inputs: Tensor, latents: Tensor | None, actions: Tensor) -> Tensor:
        """Return the values, shape (n, 1), of actions in the features' axes and unit."""
        # Fine differences matter among small actions, and a blind actor's can be very large.
        inputs = torch.cat((inputs, torch.asinh(_ACTION_GAIN * actions)), dim=1)
        values: Tensor = self.layers(inputs if latents is None else _fuse(inputs, latents))
        return values


def _fuse(inputs: Tensor, latents: Tensor) -> Tensor:
    """Join the two, scaled so that 256 latents do not drown a dozen state features."""
    return torch.cat((inputs, latents / LATENT_SIZE), dim=1)
