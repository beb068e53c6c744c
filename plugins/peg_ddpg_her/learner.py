"""DDPG's update (Eqs. 1 to 3, and Eq. 12)."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from peg_ddpg_her.adam import Adam
from peg_ddpg_her.agent import Agent
from peg_ddpg_her.features import FIXED_UNIT, Features, features_of
from peg_ddpg_her.mlp import Trace
from peg_ddpg_her.networks import Actor, Critic
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.replay import Batch, Rows
from peg_ddpg_her.sights import Latents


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
        self._tuned = list(agent.encoder.parameters()) if agent.encoder and is_tuned else []
        self.actor_adam = Adam(agent.actor.parameters())
        self.critic_adam = Adam([*self.critic.parameters(), *self._tuned])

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
        options = self._options
        errors, gradients = self.critic_gradients(lesson, latents)
        with torch.no_grad():
            self.critic_adam.descend(gradients, options.critic_rate * rate_scale)
            gradients = self.actor_gradients(lesson.features, latents.clean)
            self.actor_adam.descend(gradients, options.actor_rate * rate_scale)
            torch._foreach_lerp_(self._targets, self._online, options.soft_update)
        return errors

    def critic_gradients(self, lesson: Lesson, latents: Latents) -> tuple[Tensor, list[Tensor]]:
        """Return the critic's errors, and the gradients of their mean square (Eqs. 2 and 12)."""
        layers = self.critic.layers
        inputs = self.critic.join(lesson.features.inputs, latents.augmented, lesson.actions)
        with torch.no_grad():
            trace = layers.trace(inputs)
            errors = trace[-1] - self.targets(lesson, latents.following)
            by_layers = layers.backward(trace, errors * (2 / len(errors)))
            gradients = layers.by_parameters(trace, by_layers)
            if self._tuned:
                gradients += torch.autograd.grad(inputs, self._tuned, layers.by_inputs(by_layers))
        return errors, gradients

    def actor_gradients(self, features: Features, latents: Tensor | None) -> list[Tensor]:
        """Return the gradients of the actor's penalty less its mean value (Eq. 1)."""
        actor = self.agent.actor
        trace, judged = _evaluate(actor, self.critic, features, latents)
        outputs, slope = trace[-1], self.critic.slope(judged)
        if not actor.architecture.knows_goal:  # Back from the features' axes to the actor's.
            slope = features.to_metres(slope) * (FIXED_UNIT / features.unit.square())
        # Unpenalised, the outputs run into the tanh's flat ends and stop learning.
        by_outputs = (2 / 3 * self._options.action_penalty) * outputs
        by_outputs -= slope / outputs.cosh().square()
        by_layers = actor.layers.backward(trace, by_outputs / len(outputs))
        return actor.layers.by_parameters(trace, by_layers)

    def targets(self, lesson: Lesson, next_latents: Tensor | None) -> Tensor:
        """Return Eq. 3, shape (n, 1), kept to what rewards of 0 and -1 can add up to."""
        networks = self.target_actor, self.target_critic
        values = _evaluate(*networks, lesson.next_features, next_latents)[1][-1]
        lowest = -1 / (1 - self._options.discount)
        return lesson.rewards.addcmul(lesson.carried, values).clamp_(lowest, 0)

    def _tensor(self, array: np.typing.ArrayLike) -> Tensor:
        return torch.as_tensor(np.asarray(array, np.float32), device=self._device)


def _evaluate(
    actor: Actor, critic: Critic, features: Features, latents: Tensor | None
) -> tuple[Trace, Trace]:
    """Run the actor, and the critic on its actions."""
    trace = actor.trace(features.inputs, latents)
    actions = trace[-1].tanh()
    if not actor.architecture.knows_goal:
        actions = features.to_actions(actor.displacement(actions, features))
    return trace, critic.layers.trace(critic.join(features.inputs, latents, actions))
