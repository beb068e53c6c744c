"""The written-out gradients and optimizer, against torch's own."""

import copy

import numpy as np
import pytest
import torch

from peg_ddpg_her.adam import Adam
from peg_ddpg_her.agent import Agent
from peg_ddpg_her.layers import seeded
from peg_ddpg_her.learner import Learner
from peg_ddpg_her.networks import Architecture
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.replay import Batch
from peg_ddpg_her.sights import Latents


def assert_all_close(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert other.abs().max() > 0
        torch.testing.assert_close(one, other, rtol=1e-3, atol=1e-4 * other.abs().max().item())


@pytest.mark.parametrize("scaling", ["relative", "raw"])
@pytest.mark.parametrize("modality", ["full", "vision", "position"])
def test_gradients_are_autograds(modality, scaling):
    rng, rows = np.random.default_rng(0), np.arange(8)
    options = DdpgOptions(encoder="fine_tuned", action_penalty=0.01)
    with seeded(0):
        agent = Agent(Architecture(modality=modality, scaling=scaling, hidden_size=16))
        learner = Learner(agent, options, torch.device("cpu"))
    states, steps = rng.normal(0, 0.02, (2, 8, 9)), rng.normal(0, 0.02, (8, 3))
    (lesson,) = learner.lessons(Batch(rows, rows, *states, steps, -np.ones(8), rows < 2), 1)
    images = rng.random((8, 3, 240, 320), np.float32)
    critic, features, encoder = learner.critic, lesson.features, agent.encoder
    clean = encoder and encoder.encode(images).detach()

    values = critic.layers(
        critic.join(features.inputs, encoder and encoder.encode(images), lesson.actions)
    )
    loss = torch.nn.functional.mse_loss(values, learner.targets(lesson, clean))
    trained = [*critic.parameters(), *(encoder.parameters() if encoder else ())]
    latents = Latents(encoder and encoder.encode(images), clean, clean)
    assert_all_close(
        learner.critic_gradients(lesson, latents)[1], torch.autograd.grad(loss, trained)
    )

    outputs = agent.actor(features.inputs, clean)
    actions = features.to_actions(agent.actor.displacement(outputs.tanh(), features))
    values = critic.layers(critic.join(features.inputs, clean, actions))
    loss = options.action_penalty * outputs.square().mean() - values.mean()
    expected = torch.autograd.grad(loss, list(agent.actor.parameters()))
    assert_all_close(learner.actor_gradients(features, clean), expected)


def test_adam_is_torchs_even_with_transposed_gradients():
    with seeded(0):
        ours, gradients = torch.nn.Linear(5, 4, bias=False), torch.randn(3, 5, 4)
    theirs = copy.deepcopy(ours)
    adam, reference = (
        Adam(ours.parameters(), 0.9),
        torch.optim.Adam([theirs.weight], 0.1, (0.9, 0.9)),
    )
    for gradient in gradients:
        adam.descend([gradient.T], 0.1)
        theirs.weight.grad = gradient.T
        reference.step()
    torch.testing.assert_close(ours.weight, theirs.weight)
