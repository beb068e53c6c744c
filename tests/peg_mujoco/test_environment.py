import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import DDPG, HerReplayBuffer

from peg_sdk import InputError, StateError, norm
from tests.needs import needs_opengl


def make(**options):
    return gymnasium.make("peg_mujoco.environment:PegReach-v0", **{"images": False, **options})


def servo(seen):
    return seen["desired_goal"] - seen["achieved_goal"]


@pytest.mark.parametrize("images", [False, pytest.param(True, marks=needs_opengl)])
def test_it_passes_gymnasium_s_checker(images):
    with make(images=images) as environment:
        check_env(environment.unwrapped, skip_render_check=True)


def test_stable_baselines3_trains_on_it():
    with make(max_steps=10) as environment:
        model = DDPG(
            "MultiInputPolicy",
            environment,
            replay_buffer_class=HerReplayBuffer,
            buffer_size=200,
            learning_starts=20,
            batch_size=64,
            policy_kwargs={"net_arch": [16]},
            seed=0,
        )
        before = next(model.actor.parameters()).clone()
        model.learn(60)
        assert not before.equal(next(model.actor.parameters()))
        assert set(model.replay_buffer.sample(200).rewards.ravel().tolist()) == {0, -1}


def test_heading_for_the_goal_keeps_the_arm_s_limits_and_ends_at_rest_there():
    with make(near_start_share=0, dynamics_noise=0) as environment:
        seen, _ = environment.reset(seed=1)
        assert 0.15 < norm(servo(seen)) < 0.45
        velocities, ended = [np.zeros(3)], False
        while not ended:
            seen, reward, ended, timed_out, _ = environment.step(servo(seen))
            assert not timed_out
            assert reward == (0 if abs(servo(seen)).sum() <= 0.001 else -1)
            velocities.append(seen["observation"][3:])
    assert max(map(norm, velocities)) == pytest.approx(0.25)
    assert max(map(norm, np.diff(velocities, axis=0))) <= 2.0 * 0.064 + 1e-9
    assert norm(velocities[-1]) < 0.016


def test_the_tolerance_is_on_the_sum_over_the_axes():
    errors = np.array([(0.009, 0.009, 0), (0.009, -0.009, 0.009)])
    rewards = make(tolerance=0.02).unwrapped.compute_reward(errors, np.zeros((2, 3)), {})
    assert rewards.tolist() == [0, -1]


@pytest.mark.parametrize("batch", [list, np.array, "stacked"])
def test_the_goal_functions_repeat_the_steps_in_batches_and_follow_a_new_goal(batch):
    steps = []
    with make(near_start_share=0, max_steps=40) as environment:
        for policy in (servo, lambda _: np.zeros(3)):
            seen, is_over = environment.reset(seed=1)[0], False
            while not is_over:
                seen, *results, info = environment.step(policy(seen))
                steps.append((seen["achieved_goal"], seen["desired_goal"], *results, info))
                is_over = any(results[1:])
        world = environment.unwrapped
    *columns, infos = zip(*steps, strict=True)
    achieved, desired, *expected = map(np.array, columns)
    stacked = {key: np.array([info[key] for info in infos]) for key in infos[0]}
    infos = stacked if batch == "stacked" else batch(infos)
    functions = (world.compute_reward, world.compute_terminated, world.compute_truncated)
    for function, values in zip(functions, expected, strict=True):
        assert len(set(values)) == 2
        assert function(achieved, desired, infos).tolist() == values.tolist()
    assert [function(achieved, achieved, infos)[-1] for function in functions] == [0, True, False]


def test_action_noise_moves_a_tip_that_was_told_to_stay_and_time_runs_out():
    for noise in (0, 0.01):
        with make(action_noise=noise, near_start_share=0, max_steps=5) as environment:
            start, _ = environment.reset(seed=0)
            for _ in range(5):
                seen, _, ended, timed_out, _ = environment.step(np.zeros(3))
        assert (ended, timed_out) == (False, True)
        assert (norm(seen["achieved_goal"] - start["achieved_goal"]) > 0.001) == (noise > 0)


@needs_opengl
def test_the_image_trails_the_commanded_position_by_the_delay():
    with make(images=True, delay=(0.2, 0.2), near_start_share=0) as environment:
        seen, _ = environment.reset(seed=2)
        first, changes = seen["image"].astype(float), []
        for _ in range(7):
            seen, *_ = environment.step(servo(seen))
            changes.append(abs(seen["image"] - first).mean())
    assert max(changes[:3]) < 2
    assert changes[-1] > 2 * changes[0]


def test_bad_calls_are_refused():
    environment = make().unwrapped
    with pytest.raises(StateError, match="call reset first"):
        environment.step(np.zeros(3))
    environment.reset(seed=0)
    with pytest.raises(InputError, match="three finite numbers"):
        environment.step(np.array((0, np.nan, 0)))
