import math

import numpy as np
import pytest

from peg_sdk import DeviceError, ForceSensorMount, Mounts, Pose, Tool
from peg_sdk.skill.estimators.wrench_meter import WrenchMeter

UPRIGHT, AT_REST = np.eye(3), np.zeros(3)


def meter(center_of_mass=(0, 0, 0.05), **mount):
    tool = Tool(tip=(0, 0, 0.1), mass=1.0, center_of_mass=center_of_mass, stiffness=(1e4, 2e4))
    return WrenchMeter(tool, Mounts(force_sensor=ForceSensorMount(position=(0, 0, 0), **mount)))


def wrench(force, torque=(0, 0, 0)):
    return np.array((*force, *torque), float)


def test_a_hanging_kilogram_is_compensated_to_zero_not_doubled():
    # The sensor's z points down with the flange's, so the weight reads as +z.
    assert np.allclose(meter().load(wrench((0, 0, 9.81)), UPRIGHT, AT_REST), 0)


def test_a_sideways_force_at_the_tip_has_no_torque_there():
    load = meter().load(wrench((10, 0, 9.81), (0, 1, 0)), UPRIGHT, AT_REST)
    assert np.allclose(load, (10, 0, 0, 0, 0, 0))


def test_pressing_down_reads_as_a_push_up_the_peg():
    assert np.allclose(meter().load(wrench((0, 0, 4.81)), UPRIGHT, AT_REST)[:3], (0, 0, 5))


def test_the_mount_undoes_a_turned_sensor_of_the_other_sign():
    turned = meter(rpy=(0, 0, math.pi / 2), sign=-1)
    assert np.allclose(
        turned.load(wrench((0, 10, -9.81), (-1, 0, 0)), UPRIGHT, AT_REST)[:3], (10, 0, 0)
    )


@pytest.mark.parametrize("rpy", [(0.5, 0, 0), (0, -1.5, 0), (2, 1, 3)])
def test_an_off_centre_payload_is_compensated_in_any_pose(rpy):
    center = np.array((0.02, -0.01, 0.06))
    flange = Pose.from_rpy((0, 0, 0), rpy).rotation
    weight = flange.T @ (0, 0, -9.81)
    tip = flange @ np.diag((1, -1, -1))
    assert np.allclose(
        meter(center).load(wrench(weight, np.cross(center, weight)), tip, AT_REST), 0
    )


def test_a_kilogram_that_is_lifted_at_2_m_s2_weighs_2_n_more():
    assert np.allclose(meter().load(wrench((0, 0, 11.81)), UPRIGHT, np.array((0, 0, 2.0))), 0)


def test_a_compensated_sensor_leaves_only_the_inertia_to_take_off():
    lifted = np.array((0, 0, 2.0))
    assert np.allclose(meter(compensated=True).load(wrench((0, 0, 2)), UPRIGHT, lifted), 0)


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e17])
def test_an_impossible_reading_names_the_sensor(value):
    with pytest.raises(DeviceError, match="force_sensor: it gave an impossible reading"):
        meter().load(wrench((0, 0, value)), UPRIGHT, AT_REST)
