"""The shipped weights, on flat-shaded drawings that are like nothing they were trained on."""

import math
import pickle

import numpy as np
import pytest
import torch
from attrs import evolve

from peg_sdk import Cell, InputError, StateError, Trajectory
from peg_sdk.records import Weights, save_weights
from peg_seam.locator import SeamLocator
from peg_seam.network import SHIPPED_WEIGHTS
from peg_seam.options import SeamOptions
from tests.peg_seam.drawn import L_SHAPE, SQUARE, Approach, make_task


def assert_locates(locator, part):
    approach = Approach(make_task(part), seed=4)
    x, y, z, yaw = approach.error(approach.run(locator, approach.frames())[-1])
    assert math.hypot(x, y) < 2.5e-4
    assert abs(z) < 3e-4 + part.hole_chamfer / 5
    assert abs(yaw) < math.radians(0.3)


@pytest.mark.parametrize(
    "part",
    [SQUARE, L_SHAPE, evolve(SQUARE, hole_chamfer=0.001, chamfer=0.0005)],
    ids=["square", "L", "chamfered"],
)
def test_the_shipped_weights_locate_a_drawn_hole(part):
    assert_locates(SeamLocator(), part)


def test_weights_that_mark_no_throat_still_locate_a_sharp_rim(throatless_weights):
    assert_locates(SeamLocator(SeamOptions(weights=throatless_weights)), SQUARE)


def test_a_copy_made_by_pickle_carries_on_alike_and_reset_forgets_all():
    approach, locator = Approach(), SeamLocator()
    frames = list(approach.frames())[:4]
    first = approach.run(locator, frames[:3])[0]
    copy = pickle.loads(pickle.dumps(locator))
    frame, flange = frames[3]
    ours, theirs = (each.update(frame, Trajectory([0], [flange])) for each in (locator, copy))
    assert np.array_equal(ours.hole_in_base.position, theirs.hole_in_base.position)
    assert np.array_equal(approach.run(locator, frames[:1])[0].covariance, first.covariance)


def test_torch_is_left_as_it_was():
    before = torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()
    approach = Approach()
    approach.run(SeamLocator(), [next(approach.frames())])
    assert before == (
        torch.get_num_threads(),
        torch.is_grad_enabled(),
        torch.get_rng_state().tolist(),
    )


def test_update_before_reset_says_what_to_call():
    with pytest.raises(StateError, match="call reset"):
        SeamLocator().update(*next(Approach().frames()))


@pytest.mark.parametrize(
    ("kind", "message"),
    [(None, "no weights file"), ("ddpg_her", "seam weights are needed"), ("seam", "do not fit")],
)
def test_wrong_weights_are_refused_when_the_cell_is_built(tmp_path, kind, message):
    path = tmp_path / "weights.safetensors"
    if kind:
        save_weights(path, Weights(kind=kind, arrays={"stem.bias": np.zeros(3, np.float32)}))
    with pytest.raises(InputError, match=message):
        Cell.from_file("demo", ["policy={type: servo}", f"locator.weights={path}"])


def test_weights_that_are_written_again_are_read_again(tmp_path):
    path = tmp_path / "weights.safetensors"
    path.write_bytes(SHIPPED_WEIGHTS.read_bytes())
    SeamLocator(SeamOptions(weights=path))
    path.write_bytes(b"cut short")
    with pytest.raises(InputError, match="not a whole"):
        SeamLocator(SeamOptions(weights=path))
