"""A mount's orientation, as hand-eye tools give it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from peg_sdk import InputError, load_cell
from peg_sdk.settings.mounts import Mount, Quaternion


@given(st.integers(0, 10**6))
def test_a_rounded_quaternion_is_the_rotation_that_scipy_takes_it_for(seed):
    turn = Rotation.random(rng=seed)
    parts = dict(zip("xyzw", turn.as_quat().round(4).tolist(), strict=True))
    mount = Mount(position=(0, 0, 0), quaternion=Quaternion(**parts))
    assert mount.pose_in_flange.rotation == pytest.approx(turn.as_matrix(), abs=5e-4)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"quaternion": [0, 0, 0, 1]}, "expected section of x, y, z, w"),
        ({"quaternion": {"x": 0.5, "y": 0, "z": 0, "w": 0.5}}, "length of 0.707"),
        (
            {
                "quaternion": {"x": 0, "y": 0, "z": 0, "w": 1},
                "rotation": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
            },
            "keep one of the two",
        ),
    ],
)
def test_an_ambiguous_orientation_is_refused(keys, message):
    overrides = [f"mounts.camera.{key}={json.dumps(value)}" for key, value in keys.items()]
    with pytest.raises(InputError, match=message):
        load_cell("demo", overrides)
