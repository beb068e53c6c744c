"""DDPG's update (Eqs. 1 to 3, and Eq. 12)."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Adam

from peg_ddpg_her.agent import Agent
from peg_ddpg_her.descent import descend, moments_of, restore_moments
from peg_ddpg_her.features import Features, features_of
from peg_ddpg_her.layers import arrays_of, restore
from peg_ddpg_her.networks import Actor, Critic
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.replay import Batch, Rows
from peg_ddpg_her.sights import Latents
from peg_sdk import Arrays


class Lesson(NamedTuple):
    """The transitions of one update, as the networks take them.

    Attributes:
        carried: The share of the next state's value that counts: the discount, or 0 at an end.
    """

    rows: Rows
    next_rows: Rows
    features: Features
    next_features: Features
    actions: Tensor
    rewards: Tensor
    carried: Tensor


class Learner(nn.Module):
    """An agent with its critic, their target networks and their optimizers."""

    def __init__(self, agent: Agent, options: DdpgOptions, device: torch.device) -> None:
        super().__init__()
        self._options, self._device = options, device
        self.agent, self.critic = agent.to(device), Critic(agent.architecture).to(device)
        self.target_actor, self.target_critic = deepcopy(agent.actor), deepcopy(self.critic)
        self.target_actor.requires_grad_(False)
        self.target_critic.requires_grad_(False)
        self._online: list[Tensor] = [*agent.actor.parameters(), *self.critic.parameters()]
        self._targets: list[Tensor] = [
            *self.target_actor.parameters(),
            *self.target_critic.parameters(),
        ]
        is_tuned = options.encoder == "fine_tuned"
        tuned = list(agent.encoder.parameters()) if agent.encoder and is_tuned else []
        self._actor_adam = Adam(agent.actor.parameters(), fused=True)
        self._critic_adam = Adam([*self.critic.parameters(), *tuned], fused=True)

    def lessons(self, batch: Batch, count: int) -> list[Lesson]:
        """Prepare the transitions of `count` updates together, and share them out equally."""
        scaling = self.agent.architecture.scaling
        features = features_of(batch.states, scaling, self._device)
        next_features = features_of(batch.next_states, scaling, self._device)
        parts = zip(
            np.split(batch.rows, count),
            np.split(batch.next_rows, count),
            features.split(count),
            next_features.split(count),
            features.to_actions(self._tensor(batch.displacements)).chunk(count),
            self._tensor(batch.rewards[:, None]).chunk(count),
            self._tensor(self._options.discount * ~batch.terminals[:, None]).chunk(count),
            strict=True,
        )
        return [Lesson(*part) for part in parts]

    def update(self, lesson: Lesson, latents: Latents, rate_scale: float = 1.0) -> Tensor:
        """Take one step on each network, and return the critic's errors."""
        options, features = self._options, lesson.features
        values: Tensor = self.critic(features.inputs, latents.augmented, lesson.actions)
        errors = values - self.targets(lesson, latents.following)  # Eqs. 2 and 12.
        descend(self._critic_adam, errors.square().mean(), options.critic_rate * rate_scale)

        outputs, values = _evaluate(self.agent.actor, self.critic, features, latents.clean)
        # Eq. 1. Unpenalised, the outputs run into the tanh's flat ends and stop learning.
        loss = options.action_penalty * outputs.square().mean() - values.mean()
        descend(self._actor_adam, loss, options.actor_rate * rate_scale)

        with torch.no_grad():
            for target, online in zip(self._targets, self._online, strict=True):
                target.lerp_(online, options.soft_update)
        return errors.detach()

    @torch.no_grad()
    def targets(self, lesson: Lesson, next_latents: Tensor | None) -> Tensor:
        """Return Eq. 3, shape (n, 1), kept to what rewards of 0 and -1 can add up to."""
        networks = self.target_actor, self.target_critic
        _, values = _evaluate(*networks, lesson.next_features, next_latents)
        lowest = -1 / (1 - self._options.discount)
        return lesson.rewards.addcmul(lesson.carried, values).clamp_(lowest, 0)

    def state(self) -> Arrays:
        """Return the networks and their optimizers' moments, for a checkpoint."""
        return {
            **arrays_of(self),
            **moments_of(self._actor_adam, "actor_adam"),
            **moments_of(self._critic_adam, "critic_adam"),
        }

    def restore(self, arrays: Arrays) -> None:
        """Undo `state`."""
        restore(self, arrays)
        restore_moments(self._actor_adam, "actor_adam", arrays)
        restore_moments(self._critic_adam, "critic_adam", arrays)

    def _tensor(self, array: np.typing.ArrayLike) -> Tensor:
        return torch.as_tensor(np.asarray(array, np.float32), device=self._device)


def _evaluate(
    actor: Actor, critic: Critic, features: Features, latents: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Return the actor's outputs before their tanh, and the critic's values of those actions."""
    outputs = actor(features.inputs, latents)
    actions = outputs.tanh()
    if not actor.architecture.knows_goal:
        actions = features.to_actions(actor.displacement(actions, features))
    return outputs, critic(features.inputs, latents, actions)
