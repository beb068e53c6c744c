import math

import numpy as np
import pytest
from attrs import evolve
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from peg_sdk import OffsetWristKinematics, Pose, UnreachableError

EC66 = OffsetWristKinematics.ec66()
TOOL_DOWN = tuple(np.radians((0, -90, 90, -90, 90, 0)))
JOINTS = st.tuples(*[st.floats(-6, 6)] * 6)
QUICK = settings(derandomize=True, deadline=None, max_examples=100)


def test_a_real_arms_recorded_pose_follows_from_its_joints():
    """An EC616's calibrated lengths, joints and flange pose, as its controller gave them."""
    g = np.array((182, 184.553, 478.359, 126.947, 361.183, 116.553, 116.439, 109.807)) / 1e3
    arm = evolve(EC66, d1=g[0], a2=g[2], a3=g[4], d4=g[1] - g[3] + g[5], d5=g[6], d6=g[7])
    joints = np.radians((182.428719, -99.039256, 102.540031, -88.000928, 95.947092, -2.697401))
    recorded = Pose.from_rpy(
        (-0.382575459, -0.201929689, 0.512490545), (3.05005150, 0.10773760, 1.65033455)
    )
    flange = arm.forward(joints)
    assert flange.position == pytest.approx(recorded.position, abs=1e-7)
    assert flange.rotation == pytest.approx(recorded.rotation, abs=1e-7)
    assert arm.inverse(recorded, near=joints + 0.1) == pytest.approx(joints, abs=1e-6)


def test_the_nominal_ec66_points_its_tool_down_at_the_known_pose():
    flange = EC66.forward(TOOL_DOWN)
    expected = Pose.from_rpy((0.496, 0.122, 0.425), (math.pi, 0, -math.pi / 2))
    assert flange.position == pytest.approx(expected.position)
    assert flange.rotation == pytest.approx(expected.rotation, abs=1e-12)


@QUICK
@given(JOINTS)
def test_the_closed_form_equals_the_product_of_the_dh_rows(joints):
    frame = Pose()
    for angle, (d, a, alpha) in zip(joints, EC66.dh_rows, strict=True):
        frame = frame @ Pose.from_rpy((0, 0, d), (0, 0, angle))
        frame = frame @ Pose.from_rpy((a, 0, 0), (alpha, 0, 0))
    flange = EC66.forward(joints)
    assert flange.position == pytest.approx(frame.position, abs=1e-12)
    assert flange.rotation == pytest.approx(frame.rotation, abs=1e-12)


@QUICK
@given(JOINTS)
def test_the_inverse_keeps_the_posture_and_the_turns_of_nearby_joints(joints):
    _, q2, q3, q4, q5, _ = joints
    reach = EC66.a2 * math.cos(q2) + EC66.a3 * math.cos(q2 + q3) - EC66.d5 * math.sin(q2 + q3 + q4)
    assume(min(abs(math.sin(q3)), abs(math.sin(q5)), abs(reach)) > 0.05)
    near = np.array(joints) + 0.01
    assert EC66.inverse(EC66.forward(joints), near) == pytest.approx(joints, abs=1e-8)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ((1.2, 0, 0.2), "out of the arm's reach"),
        ((0.05, 0, 0.4), "too near the arm's first axis"),
        ((math.nan, 0, 0.4), "arm's"),
    ],
)
def test_a_pose_without_joints_is_refused(position, message):
    with pytest.raises(UnreachableError, match=message):
        EC66.inverse(Pose.from_rpy(position, (math.pi, 0, 0)), TOOL_DOWN)
