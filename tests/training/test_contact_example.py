"""The example that learns to find the hole by touch."""

import tomllib
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from peg_sdk import Cell, Observation, Registry
from peg_sdk.records import load_weights, save_weights
from peg_sdk.testing import check_policy
from tests.skill.twin import run

EXAMPLE = Path(__file__).parents[2] / "examples/peg-contact-policy"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return lambda name: import_module(f"peg_contact_policy.{name}")


def cell_of(*overrides):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    registry = Registry()
    registry.add("by_touch", project["entry-points"]["peg_sdk"]["by_touch"])
    for name in ("mujoco", "impedance"):
        registry.add(name, f"peg_{name}.plugin")
    quick = "world.start_tip_mm=[0,0,36]", "skill.retries=0"
    return Cell.from_file(EXAMPLE / "cell.yaml", [*quick, *overrides], registry=registry)


def test_it_seats_an_unseen_shape_and_fails_as_a_constant_or_with_no_wrench(example, tmp_path):
    check_policy(cell_of().policy)
    compare, path = example("compare"), tmp_path / "weights.safetensors"
    trained = load_weights(compare.SHIPPED_WEIGHTS)

    def seats(weights, offset):
        save_weights(path, weights)
        place = f"world.hole_offset_mm={offset}", "part.shape=hexagon"
        result, truth, _ = run(cell_of(f"policy.weights={path}", *place))
        assert result.success == truth.seated
        return truth.seated

    offsets = [-2, 2, 0], [2, -2, 0]
    assert all(seats(trained, offset) for offset in offsets)
    for spoil in compare.constant, compare.without_wrench:
        assert not all(seats(spoil(trained), offset) for offset in offsets)


def test_the_plugin_acts_as_the_actor_that_was_trained(example, tmp_path):
    model = example("train").train(path := tmp_path / "weights.safetensors", steps=40)
    wrench = np.array((0.5, -0.3, 4, 0.02, -0.01, 0))
    seen = Observation(np.full(3, 0.001), np.full(3, 0.004), np.zeros(3), None, wrench)
    seen = seen._replace(on_rim=True, goal_error=0.003, radius=0.02)
    features = example("features")
    action, _ = model.predict(features.Features()(seen), deterministic=True)
    answer = cell_of(f"policy.weights={path}").policy.act(seen)
    np.testing.assert_allclose(answer, features.displacement_of(action), atol=1e-8)
    assert abs(action).min() > 1e-3
