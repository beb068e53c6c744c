import gc
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import DDPG, HerReplayBuffer

from peg_mujoco.environment.rim_cells import RimCells
from peg_mujoco.environment_options import ContactOptions
from peg_sdk import Cell, InputError, InsertionSkill, StateError
from peg_sdk.skill.station import Station
from peg_sdk.training.stepping import SteppedInsertion
from tests.needs import needs_opengl
from tests.skill.test_contact_policies import OnRim

DIAGONAL = np.array((3e-4, 3e-4, 0))


def make(**options):
    return gymnasium.make("peg_mujoco.environment:PegContact-v0", **options)


def informed(seen, info):
    return (seen["desired_goal"] - seen["achieved_goal"])[:3]


def to_the_told_goal(seen, info):
    return info["observation"].goal - info["observation"].position


def constant(seen, info):
    return DIAGONAL


def play(environment, actor, seed):
    """Return each step's observation, reward, two end flags and info."""
    seen, info = environment.reset(seed=seed)
    steps = []
    while not (steps and any(steps[-1][2:4])):
        steps.append(environment.step(actor(seen, info)))
        seen, *_, info = steps[-1]
    return steps


def test_only_an_actor_that_knows_more_than_it_is_told_gets_in():
    with make() as environment:
        for actor, gets_in in (informed, True), (to_the_told_goal, False), (constant, False):
            for seed in range(2):
                *earlier, (seen, reward, ended, gave_up, info) = play(environment, actor, seed)
                assert (ended, gave_up, info["is_success"]) == (gets_in, not gets_in, gets_in)
                assert (seen["achieved_goal"][2] < -0.002) == gets_in
                assert seen["achieved_goal"][2] < 0.0005  # It ends before the skill backs out.
                assert reward == gets_in - 1
                assert {step[1] for step in earlier} == {-1}


def test_in_the_workshop_it_takes_a_turn_as_well():
    def turning(seen, info):
        turn = -seen["achieved_goal"][3] / info["observation"].radius
        return np.append(informed(seen, info), turn / 2)

    with make(flaws=1.0, yaw_error=0.1, turns_peg=True) as environment:
        steps = play(environment, turning, seed=1)
    assert abs(steps[0][0]["achieved_goal"][3]) > 0.0005
    assert steps[-1][2]


def test_the_motion_that_is_trained_is_the_motion_that_a_policy_makes_in_the_cell():
    with make() as environment:
        _, info = environment.reset(seed=5)
        trained = [info["observation"].vector()]
        trained += [environment.step(DIAGONAL)[0]["observation"] for _ in range(5)]
    with RimCells(ContactOptions()).draw(np.random.default_rng(5)) as cell:
        memory, skill = cell.attached(Station).memory, InsertionSkill(cell)
        memory.was_free = memory.is_mounting_checked = True
        cell.policy = OnRim(lambda _: (len(cell.policy.seen) > 5 and skill.cancel(), DIAGONAL)[1])
        skill.run()
    np.testing.assert_array_equal([seen.vector() for seen in cell.policy.seen], trained)


def test_stable_baselines3_relabels_it_with_offsets_that_were_reached():
    with make() as environment:
        model = DDPG(
            "MultiInputPolicy",
            environment,
            replay_buffer_class=HerReplayBuffer,
            buffer_size=100,
            learning_starts=100,
            policy_kwargs={"net_arch": [4]},
            seed=0,
        ).learn(70)
        batch = model.replay_buffer.sample(300)
    reached = batch.rewards.ravel() == 0
    assert 0 < reached.sum() < 300
    offsets = batch.next_observations["achieved_goal"] - batch.observations["desired_goal"]
    assert offsets[reached].norm(dim=1).max() < 0.0013


def test_it_passes_gymnasium_s_checker():
    with make(turns_peg=True) as environment:
        check_env(environment.unwrapped, skip_render_check=True)


@needs_opengl
def test_the_image_is_the_camera_s_and_a_seed_repeats_it():
    with make(images=True) as environment:
        first, again = (environment.reset(seed=0)[0]["image"] for _ in range(2))
        later = environment.step(DIAGONAL)[0]["image"]
    assert first.shape == (480, 640, 3)
    assert first.std() > 10
    assert (first == again).all()
    assert (first != later).any()


def test_a_closed_or_forgotten_environment_leaves_no_thread():
    def stepped_threads():
        return sum(thread.name == "peg-stepped" for thread in threading.enumerate())

    closed, forgotten = make(), make()
    closed.reset(seed=0), forgotten.reset(seed=0)
    assert stepped_threads() == 2
    closed.close()
    del forgotten
    gc.collect()
    assert stepped_threads() == 0


def test_bad_calls_are_refused(monkeypatch):
    with make().unwrapped as environment:
        with pytest.raises(StateError, match="call reset first"):
            environment.step(np.zeros(3))
        environment.reset(seed=0)
        with pytest.raises(InputError, match="3 finite numbers"):
            environment.step(np.zeros(4))
        play(environment, informed, seed=0)
        with pytest.raises(StateError, match="the insertion is over"):
            environment.step(np.zeros(3))
    with pytest.raises(InputError, match="goal_error"):
        make(goal_error=3)
    monkeypatch.setattr("peg_mujoco.environment.contact._MOST_DRAWS", 1)
    with make(goal_error=0, clearance=0.003) as easy, pytest.raises(InputError, match="unsought"):
        easy.reset(seed=0)
    with pytest.raises(InputError, match="only a twin on the simulated clock"):
        SteppedInsertion(Cell.from_file("blind", ["world.real_time=true"]))
