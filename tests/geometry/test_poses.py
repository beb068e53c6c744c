import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from peg_sdk import (
    InputError,
    Intrinsics,
    Pose,
    Wrench,
    rotation_from_rpy,
    rotation_from_vector,
    vector_from_rotation,
)

quick = settings(derandomize=True, deadline=None, max_examples=60)
angles = st.tuples(*[st.floats(-math.pi, math.pi)] * 3)
poses = st.builds(Pose.from_rpy, st.tuples(*[st.floats(-1, 1)] * 3), angles)


@quick
@given(angles)
def test_rotations_agree_with_scipy(triple):
    assert np.allclose(rotation_from_rpy(*triple), Rotation.from_euler("xyz", triple).as_matrix())
    assert np.allclose(
        rotation_from_vector(np.array(triple)), Rotation.from_rotvec(triple).as_matrix()
    )


@quick
@given(poses)
def test_rotation_vectors_and_rpy_round_trip_even_at_half_a_turn(pose):
    rotation = pose.rotation
    assert np.allclose(rotation_from_vector(vector_from_rotation(rotation)), rotation, atol=1e-5)
    assert np.allclose(rotation_from_rpy(*pose.rpy), rotation, atol=1e-6)


@quick
@given(poses, poses)
def test_poses_compose_and_invert(outer, inner):
    point = np.array((0.1, -0.2, 0.3))
    assert np.allclose((outer @ inner).apply(point), outer.apply(inner.apply(point)))
    assert np.allclose(outer.inverse().apply(outer.apply(point)), point)


def test_a_pose_copies_what_it_is_given():
    position = np.zeros(3)
    pose = Pose(position)
    position[0] = 1
    assert pose.position[0] == 0


def test_a_mirroring_matrix_is_refused():
    with pytest.raises(InputError, match="determinant is -1"):
        Pose.from_matrix((0, 0, 0), np.diag((-1.0, 1, 1)))


def test_a_sideways_force_at_the_tip_is_a_torque_at_the_sensor():
    at_tip = Wrench(np.array((10.0, 0, 0)), np.zeros(3))
    assert np.allclose(at_tip.moved(Pose((0, 0, 0.1))).torque, (0, 1, 0))


def test_projection_agrees_with_opencv():
    import cv2

    lens = Intrinsics(640, 480, 381.9, 381.4, 325.2, 239.3, (-0.057, 0.066, 2e-4, 7e-4, -0.021))
    points = np.random.default_rng(0).uniform((-0.1, -0.1, 0.15), (0.1, 0.1, 0.3), (20, 3))
    zero = np.zeros(3)
    expected, _ = cv2.projectPoints(points, zero, zero, lens.matrix, np.array(lens.distortion))
    assert np.allclose(lens.project(points), expected[:, 0])
