import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import Pose, norm, rotation_from_vector
from peg_sdk.coordinates import (
    center_of_pressure,
    coordinates_of,
    offset_between,
    pose_at,
    rise_of,
    tilt_lowering,
)
from tests.skill.by_hand import six

quick = settings(derandomize=True, deadline=None, max_examples=50, database=None)
triples = st.tuples(*[st.floats(-math.pi, math.pi)] * 3)
poses = st.builds(Pose.from_rpy, triples, triples)


@quick
@given(poses, poses)
def test_the_offset_leads_from_one_pose_to_the_other_by_at_most_half_a_turn(start, end):
    offset = offset_between(coordinates_of(start), coordinates_of(end))
    arrived = rotation_from_vector(offset[3:]) @ pose_at(coordinates_of(start)).rotation
    assert start.position + offset[:3] == pytest.approx(end.position)
    assert arrived == pytest.approx(end.rotation, abs=1e-6)
    assert norm(offset[3:]) <= math.pi + 1e-9


def test_from_175_to_minus_175_degrees_is_ten():
    offset = offset_between(six(yaw=math.radians(175)), six(yaw=math.radians(-175)))
    assert offset == pytest.approx(six(yaw=math.radians(10)))


def test_a_small_tilt_lifts_a_point_as_the_full_rotation_does():
    tilt, point = np.array((0.002, -0.003)), np.array((0.03, 0.02))
    turned = rotation_from_vector(np.append(tilt, 0)) @ np.append(point, 0)
    assert rise_of(tilt, point) == pytest.approx(turned[2], rel=1e-4)


def test_the_tilt_that_lowers_a_side_leaves_the_line_across_it_level():
    tilt = tilt_lowering(0.01 * np.array((0.6, 0.8)))
    assert rise_of(tilt, np.array((0.6, 0.8))) == pytest.approx(-0.01)
    assert rise_of(tilt, np.array((-0.8, 0.6))) == pytest.approx(0)


def test_the_centre_of_pressure_is_where_the_push_acts():
    force, point = np.array((0, 0, 5.0)), (0.012, -0.007, 0)
    assert center_of_pressure(np.append(force, np.cross(point, force))) == pytest.approx(point[:2])
