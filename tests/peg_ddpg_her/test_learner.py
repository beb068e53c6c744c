"""DDPG's update, on lessons whose right answer is known."""

import numpy as np
import pytest
import torch

from peg_ddpg_her.agent import Agent
from peg_ddpg_her.layers import seeded
from peg_ddpg_her.learner import Learner
from peg_ddpg_her.networks import Architecture
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.replay import Batch
from peg_ddpg_her.sights import Latents

SIZE = 64
ROWS = np.arange(SIZE)
STATES = np.tile((0.0, 0, 0, 0, 0, 0, 0.01, -0.02, 0.005), (SIZE, 1))
BEST_STEP = np.array((0.01, 0.008, -0.009))


def learner_of(modality="position", scaling="relative", seed=0):
    options = DdpgOptions(actor_rate=0.005, critic_rate=0.01, action_penalty=0.001)
    with seeded(seed):
        agent = Agent(Architecture(modality=modality, scaling=scaling, hidden_size=32))
        return Learner(agent, options, torch.device("cpu"))


def one_step_lessons(learner, count):
    """Episodes of one step, whose reward falls with the distance from `BEST_STEP`."""
    steps = np.random.default_rng(0).uniform(-0.025, 0.025, (count * SIZE, 3))
    rewards = -30 * np.linalg.norm(steps - BEST_STEP, axis=1)
    rows, states = np.tile(ROWS, count), np.tile(STATES, (count, 1))
    return learner.lessons(Batch(rows, rows, states, states, steps, rewards, rows >= 0), count)


@pytest.mark.parametrize(
    ("modality", "scaling"), [("position", "raw"), ("full", "relative"), ("vision", "relative")]
)
def test_the_actor_heads_for_the_best_rewarded_step(modality, scaling):
    learner = learner_of(modality, scaling)
    seen = None if modality == "position" else torch.zeros(SIZE, 256)
    for lesson in one_step_lessons(learner, 250):
        learner.update(lesson, Latents(seen, seen, seen))
    actor = learner.agent.actor
    step = actor.displacement(actor(lesson.features.inputs, seen).tanh(), lesson.features)
    shares = step[0].detach().numpy() / BEST_STEP
    assert ((shares > 0.3) & (shares < 1.3)).all()


@pytest.mark.parametrize("updates", [0, 3])
def test_a_restored_learner_takes_the_same_next_step(updates):
    first, second = learner_of(), learner_of(seed=1)
    *earlier, last = one_step_lessons(first, updates + 1)
    for lesson in earlier:
        first.update(lesson, Latents())
    second.restore(first.state())
    for learner in first, second:
        learner.update(last, Latents())
    np.testing.assert_equal(second.state(), first.state())
