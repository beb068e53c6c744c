import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from attrs import evolve

from peg_ddpg_her.options import PolicyOptions
from peg_ddpg_her.policy import SHIPPED_WEIGHTS, DdpgHerPolicy
from peg_mujoco.environment.motion import Motion
from peg_sdk import Cell, InputError, Observation, Safety, norm
from peg_sdk.records import load_weights, save_weights

SAMPLE = Path(__file__).parent / "policy-v1.safetensors"
IMAGES = {
    "black": np.zeros((480, 640, 3), np.uint8),
    "white": np.full((480, 640, 3), 255, np.uint8),
    "blocks": np.random.default_rng(0)
    .integers(256, size=(6, 8, 3), dtype=np.uint8)
    .repeat(80, axis=0)
    .repeat(80, axis=1),
}
SEEN = Observation(
    np.array((0.02, -0.01, 0.03)), np.array((-0.1, 0.02, -0.1)), np.zeros(3), IMAGES["blocks"]
)


@pytest.mark.parametrize("image", IMAGES)
def test_the_shipped_policy_comes_to_rest_on_its_goal_whatever_it_sees(image):
    policy, rng = DdpgHerPolicy(PolicyOptions()), np.random.default_rng(1)
    for _ in range(4):
        goal, start = rng.uniform(-0.01, 0.01, 3), rng.uniform((-0.25, -0.25, 0.1), 0.25)
        motion = Motion(start, Safety(max_speed=0.25), latency_s=0.016, lag_s=0)
        for _ in range(round(norm(start) / 0.25 / 0.064) + 9):
            seen = Observation(motion.position, motion.velocity, goal, IMAGES[image])
            motion.head_for(motion.position + policy.act(seen))
        assert norm(motion.position - goal) < 2e-5
        assert norm(motion.velocity) < 1e-3


def test_the_shipped_policy_is_multimodal_and_says_how_it_was_made():
    weights = load_weights(SHIPPED_WEIGHTS, "ddpg_her")
    assert set(weights.spec["observation"]) == {"image", "position", "velocity", "goal"}
    assert weights.recipe["data"]["frames"] == 150_000
    assert weights.command.startswith("peg-skill train default")
    assert "/" not in weights.command + str(weights.recipe)


def test_the_first_release_s_weights_give_the_same_action():
    action = DdpgHerPolicy(PolicyOptions(weights=SAMPLE)).act(SEEN)
    np.testing.assert_allclose(action, (0.01058207, -0.00232618, -0.01627102), rtol=1e-4)


def test_a_blanked_policy_needs_no_camera_and_sees_black():
    policy, blanked = (DdpgHerPolicy(PolicyOptions(blank_image=blank)) for blank in (False, True))
    assert (policy.uses_image, blanked.uses_image) == (True, False)
    assert (blanked.act(SEEN) == policy.act(SEEN._replace(image=IMAGES["black"]))).all()
    assert (blanked.act(SEEN) != policy.act(SEEN)).any()
    with pytest.raises(InputError, match="give the cell a camera"):
        policy.act(SEEN._replace(image=None))


def test_a_pickled_copy_acts_alike_and_torch_is_left_as_it_was(tmp_path):
    uncached = tmp_path / "copy.safetensors"
    uncached.write_bytes(SHIPPED_WEIGHTS.read_bytes())
    threads, generator = torch.get_num_threads(), torch.get_rng_state()
    policy = DdpgHerPolicy(PolicyOptions(weights=uncached))
    assert (pickle.loads(pickle.dumps(policy)).act(SEEN) == policy.act(SEEN)).all()
    assert torch.get_num_threads() == threads
    assert torch.get_rng_state().equal(generator)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hidden_size": 16}, "do not fit their network"),
        ({"modality": "touch"}, "no policy of the spec"),
        ({"rate_hz": 30}, "it should be"),
    ],
)
def test_weights_for_other_inputs_are_refused(tmp_path, change, message):
    weights, path = load_weights(SAMPLE), tmp_path / "other.safetensors"
    save_weights(path, evolve(weights, spec=weights.spec | change))
    with pytest.raises(InputError, match=message):
        DdpgHerPolicy(PolicyOptions(weights=path))


def test_a_cell_with_truncated_weights_cannot_even_be_built(tmp_path):
    path = tmp_path / "cut.safetensors"
    path.write_bytes(SAMPLE.read_bytes()[:-10])
    with pytest.raises(InputError, match="not a whole safetensors file"):
        Cell.from_file("paper", [f"policy.weights={path}"])
