from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_ddpg_her.agent import Agent
from peg_ddpg_her.learner import Learner
from peg_ddpg_her.networks import Architecture
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.replay import HindsightBuffer
from peg_ddpg_her.trainer import judge
from peg_mujoco.environment.reach import ReachEnvironment
from peg_sdk import InputError, StateError

JUDGE = partial(judge, ReachEnvironment(images=False))
FAR_GOAL = (-1, -1, -1)


def numbered_episode(number, steps, goal=FAR_GOAL):
    """States at rest whose x is their step and whose y is their episode."""
    states = np.array([(step, number, 0, 0, 0, 0, *goal) for step in range(steps + 1)], float)
    return states, np.diff(states[:, :3], axis=0)


def sample(buffer, size=2000):
    return buffer.sample(size, np.random.default_rng(0))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(1, 7), min_size=1, max_size=12))
def test_goals_come_from_later_in_the_same_episode_however_the_buffer_wraps(lengths):
    buffer = HindsightBuffer(11, JUDGE, relabel=1)
    for number, steps in enumerate(lengths):
        buffer.add(*numbered_episode(number, steps))
    batch = sample(buffer)
    drawn = {(s[1], s[0], s[6]) for s in batch.states}
    kept = [(n, step) for n, steps in enumerate(lengths) for step in range(steps + 1)][-11:]
    possible = {(n, step, later) for n, step in kept for later in range(step + 1, lengths[n] + 1)}
    assert drawn == possible
    np.testing.assert_array_equal(batch.states[:, 7], batch.states[:, 1])
    np.testing.assert_array_equal(batch.next_states[:, 6:], batch.states[:, 6:])
    np.testing.assert_array_equal(batch.next_states[:, :3], batch.states[:, :3] + (1, 0, 0))


def test_reward_and_end_flag_follow_the_new_goal():
    buffer = HindsightBuffer(20, JUDGE, relabel=1)
    buffer.add(*numbered_episode(0, 4, goal=(4, 0, 0)))
    batch = sample(buffer)
    arrives = batch.next_states[:, 0] == batch.states[:, 6]
    assert arrives[batch.states[:, 0] == 0].any()
    np.testing.assert_array_equal(batch.rewards, np.where(arrives, 0, -1))
    np.testing.assert_array_equal(batch.terminals, arrives)


def test_a_timeout_is_not_an_end():
    buffer = HindsightBuffer(20, JUDGE, relabel=0)
    buffer.add(*numbered_episode(0, 3))
    batch = sample(buffer)
    assert (batch.next_states[:, 0] == 3).any()
    assert not batch.terminals.any()


def test_passing_through_the_goal_is_rewarded_but_is_not_an_end():
    states, displacements = numbered_episode(0, 1, goal=(1, 0, 0))
    states[1, 3] = 0.2
    buffer = HindsightBuffer(20, JUDGE, relabel=0)
    buffer.add(states, displacements)
    batch = sample(buffer, 1)
    assert (batch.rewards[0], batch.terminals[0]) == (0, False)


def test_a_goal_that_the_actor_could_not_have_stepped_past_so_far_is_turned_down():
    states, displacements = numbered_episode(0, 4)
    buffer = HindsightBuffer(20, JUDGE, relabel=1, longest_step=2)
    buffer.add(states, 5 * displacements)
    batch = sample(buffer)
    relabelled = batch.states[batch.states[:, 6] >= 0]
    assert set(relabelled[:, 6] - relabelled[:, 0]) == {3, 4}


@pytest.mark.parametrize(("bias", "going_on"), [(1e4, 0), (-1e4, -100), (-10, -10.9)])
def test_targets_stay_within_the_possible_returns(bias, going_on):
    buffer = HindsightBuffer(20, JUDGE, relabel=1)
    buffer.add(*numbered_episode(0, 4))
    batch = sample(buffer, 50)
    agent = Agent(Architecture(modality="position", scaling="relative", hidden_size=8))
    learner = Learner(agent, DdpgOptions(discount=0.99), torch.device("cpu"))
    learner.target_critic.layers[-1].weight.data.zero_()
    learner.target_critic.layers[-1].bias.data.fill_(bias)
    targets = learner.targets(*learner.lessons(batch, 1), None).numpy().ravel()
    np.testing.assert_allclose(targets, np.where(batch.terminals, 0, going_on), rtol=1e-5)


def test_an_empty_or_too_small_buffer_says_so():
    buffer = HindsightBuffer(3, JUDGE, relabel=1)
    with pytest.raises(StateError, match="until an episode has ended"):
        sample(buffer)
    with pytest.raises(InputError, match=r"raise trainer\.buffer_size"):
        buffer.add(*numbered_episode(0, 3))
