"""One DDPG update (Eqs. 1 to 3, and Eq. 12)."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from peg_ddpg_her.agent import Agent
from peg_ddpg_her.features import Features, features_of
from peg_ddpg_her.networks import Actor, Critic
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.replay import Batch
from peg_ddpg_her.sights import Latents
from peg_sdk import Array


class Learner(nn.Module):
    """An agent with its critic, their target networks and their optimizers."""

    def __init__(self, agent: Agent, options: DdpgOptions, device: torch.device) -> None:
        super().__init__()
        self._options, self._device = options, device
        self.agent, self.critic = agent.to(device), Critic(agent.architecture).to(device)
        self.target_actor, self.target_critic = deepcopy(agent.actor), deepcopy(self.critic)
        self._actor_parameters = list(agent.actor.parameters())
        self._online: list[Tensor] = [*self._actor_parameters, *self.critic.parameters()]
        self._targets: list[Tensor] = [
            *self.target_actor.parameters(),
            *self.target_critic.parameters(),
        ]
        by_critic = list(self.critic.parameters())
        if agent.encoder is not None and options.encoder == "fine_tuned":
            by_critic += agent.encoder.parameters()
        self.optimizers = {
            "actor": torch.optim.Adam(self._actor_parameters, fused=True),
            "critic": torch.optim.Adam(by_critic, fused=True),
        }

    def update(self, batch: Batch, latents: Latents, rate_scale: float = 1.0) -> Tensor:
        """Take one step on each network, and return the critic's loss."""
        options = self._options
        features = self._features(batch.states)
        targets = self.targets(batch, latents.following)
        actions = features.to_actions(self._tensor(batch.displacements))
        values = self.critic(features.inputs, latents.augmented, actions)
        critic_loss = nn.functional.mse_loss(values, targets)
        torch.autograd.backward(critic_loss)
        self._step("critic", options.critic_rate * rate_scale)

        outputs, values = _evaluate(self.agent.actor, self.critic, features, latents.clean)
        # Unpenalised, the outputs run into the tanh's flat ends and stop learning.
        actor_loss = options.action_penalty * outputs.square().mean() - values.mean()
        torch.autograd.backward(actor_loss, inputs=self._actor_parameters)
        self._step("actor", options.actor_rate * rate_scale)

        with torch.no_grad():
            torch._foreach_lerp_(self._targets, self._online, options.soft_update)
        return critic_loss.detach()

    @torch.no_grad()
    def targets(self, batch: Batch, next_latents: Tensor | None) -> Tensor:
        """Return Eq. 3, shape (n, 1), kept to what rewards of 0 and -1 can add up to."""
        discount = self._options.discount
        features = self._features(batch.next_states)
        _, values = _evaluate(self.target_actor, self.target_critic, features, next_latents)
        carried = self._tensor(discount * ~batch.terminals[:, None]) * values
        return (self._tensor(batch.rewards[:, None]) + carried).clamp(-1 / (1 - discount), 0)

    def _step(self, name: str, rate: float) -> None:
        optimizer = self.optimizers[name]
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
        optimizer.zero_grad()

    def _features(self, states: Array) -> Features:
        return features_of(states, self.agent.architecture.scaling, self._device)

    def _tensor(self, array: np.typing.ArrayLike) -> Tensor:
        return torch.as_tensor(np.asarray(array, np.float32), device=self._device)


def _evaluate(
    actor: Actor, critic: Critic, features: Features, latents: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Return the actor's outputs before the tanh, and the critic's value of its actions."""
    outputs = actor(features.inputs, latents)
    actions = outputs.tanh()
    if not actor.architecture.knows_goal:
        actions = features.to_actions(actor.displacement(actions, features))
    return outputs, critic(features.inputs, latents, actions)
