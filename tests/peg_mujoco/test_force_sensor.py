import math

import numpy as np
import pytest
from attrs import evolve

from peg_mujoco.options import PERIOD_S, ForceSensorOptions
from peg_sdk import ForceSensorMount, Pose
from tests.peg_mujoco.rig import EXACT, MOUNTS, STIFFNESS, Rig

WEIGHT = 0.3 * 9.81


def read(rig):
    return np.concatenate(rig.sensor.read().wrench)


def test_the_first_sample_is_the_tools_weight_pulling_away_from_the_flange():
    rig = Rig()
    assert read(rig) == pytest.approx((0, 0, WEIGHT, 0, 0, 0), abs=1e-4)
    rig.world.release()
    assert read(rig) == pytest.approx((0, 0, WEIGHT, 0, 0, 0), abs=1e-4)


def test_a_level_tools_weight_has_its_lever_about_the_sensor():
    rig = Rig()
    rig.place((0, 0, 0.3), (math.pi / 2, 0, 0))  # The flange's y now points down.
    assert read(rig) == pytest.approx((0, WEIGHT, 0, -0.045 * WEIGHT, 0, 0), abs=1e-4)


def test_pressing_down_adds_an_upward_force():
    rig = Rig(hole_depth=0)
    rig.place((0, 0, 0))
    rig.move((0, 0, -10 / STIFFNESS))
    rig.wait(10)
    assert read(rig)[2] == pytest.approx(WEIGHT - 10, abs=0.1)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("tilt", [0, -0.9])
def test_each_axis_reads_a_load_on_the_tool_in_its_own_slot(sign, tilt):
    mount = ForceSensorMount(position=(0.01, 0, 0.03), rpy=(0.2, 0, 2.0), sign=sign)
    rig = Rig(mounts=evolve(MOUNTS, force_sensor=mount), stiffness=1e6)
    for load in np.diag((5, 5, 5, 0.2, 0.2, 0.2)):
        rig.place((0, 0, 0.3), (0, tilt, 0))
        unloaded = read(rig)
        sensor = rig.arm.read().flange_in_base @ mount.pose_in_flange
        tool = rig.world.data.body("tool")
        force = sensor.rotation @ load[:3]
        torque = sensor.rotation @ load[3:] + np.cross(sensor.position - tool.xipos, force)
        tool.xfrc_applied = (*force, *torque)
        rig.wait(20)
        assert read(rig) - unloaded == pytest.approx(sign * load, abs=0.02)


def test_accelerating_upward_adds_to_the_weight():
    rig = Rig()
    rig.place((0, 0, 0.1))
    for period in range(1, 16):
        rig.step_to((0, 0, 0.1 + (period * PERIOD_S) ** 2))
    assert read(rig)[2] == pytest.approx(WEIGHT + 0.3 * 2, abs=0.01)


def test_the_noise_is_as_stated_and_new_in_each_period():
    rig, samples = Rig(sensor=ForceSensorOptions(drift=0)), []
    for _ in range(600):
        rig.wait()
        samples.append(read(rig))
    assert np.std(samples, axis=0) == pytest.approx([0.06] * 3 + [0.002] * 3, rel=0.1)
    assert len(np.unique(samples, axis=0)) == len(samples)
    assert (read(rig) == samples[-1]).all()


def test_the_bias_is_drawn_and_drifts_slowly():
    exact = read(Rig())
    rig = Rig(sensor=evolve(EXACT, bias=5, drift=0.3))
    first = read(rig)
    rig.wait(round(10 / PERIOD_S))
    assert 0.5 < np.abs(first - exact)[:3].max() <= 5
    assert 0.005 < np.abs(read(rig) - first)[:3].max() <= 0.3 / 6


def load_tool(rig, force=(0, 0, 0), torque=(0, 0, 0)):
    """Load the tool at the sensor's origin, along the sensor's axes."""
    sensor = rig.arm.read().flange_in_base @ MOUNTS.force_sensor.pose_in_flange
    tool, force = rig.world.data.body("tool"), sensor.rotation @ force
    torque = sensor.rotation @ torque + np.cross(sensor.position - tool.xipos, force)
    tool.xfrc_applied = (*force, *torque)


def test_each_axis_leaks_up_to_its_share_into_each_other_at_a_lever_of_40_mm():
    rig, gains = Rig(sensor=evolve(EXACT, cross_talk=0.01), stiffness=1e6), []
    levers, unloaded = np.repeat((1, 0.04), 3), read(rig)
    for load in np.diag(5 * levers):
        load_tool(rig, load[:3], load[3:])
        rig.wait(20)
        gains.append((read(rig) - unloaded) / levers / 5)
    leaks = abs(np.array(gains) - np.eye(6))
    assert leaks.diagonal().max() < 1e-3
    for block in (leaks[:3, 3:], leaks[3:, :3], leaks[:3, :3], leaks[3:, 3:]):
        assert 0.005 < block.max() < 0.0105


def test_the_filter_closes_on_a_step_with_its_time_constant():
    rig = Rig(sensor=evolve(EXACT, filter=0.016), stiffness=2e6)
    load_tool(rig, (0, 0, 10))
    rig.wait(3)
    assert read(rig)[2] - WEIGHT == pytest.approx(10 * (1 - math.exp(-24 / 16)), abs=0.03)


def test_the_cables_pull_grows_evenly_to_its_full_size_at_the_hole():
    rig = Rig(sensor=evolve(EXACT, cable_pull=3))
    start, weight = rig.arm.read().flange_in_base.position, (0, 0, WEIGHT)
    assert read(rig)[:3] == pytest.approx(weight, abs=1e-4)
    task = rig.world.scene.task
    hole = task.hole.pose_in_base @ task.tool.tip_in_flange.inverse()
    halfway = Pose((start + hole.position) / 2, hole.rotation)
    rig.world.arrange(hole_offset=(0, 0, -0.005))
    rig.world.stage(task)
    for flange, pull in ((halfway, 1.5), (hole, 3)):
        rig.world.place(rig.arm.kinematics.inverse(flange, rig.world.joints()))
        force, torque = np.split(read(rig) - (*weight, 0, 0, 0), 2)
        assert np.linalg.norm(force) == pytest.approx(pull, abs=1e-3)
        assert torque == pytest.approx(np.cross((0.03, 0, 0.04), force), abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_compensated_sensor_reads_contact_but_no_weight_in_any_attitude(sign):
    mount = ForceSensorMount(position=(0.01, 0, 0.03), rpy=(0, 0, 2), sign=sign, compensated=True)
    rig = Rig(mounts=evolve(MOUNTS, force_sensor=mount), hole_depth=0)
    rig.place((0, 0, 0.3), (1.0, 0.3, 0))
    assert read(rig) == pytest.approx(np.zeros(6), abs=1e-4)
    rig.place((0, 0, 0))
    rig.move((0, 0, -10 / STIFFNESS))
    rig.wait(10)
    assert read(rig)[2] == pytest.approx(-10 * sign, abs=0.1)


@pytest.mark.parametrize("when", [{"freeze_after": 9.5 * PERIOD_S}, {"freeze_below": 0.0991}])
def test_a_frozen_sensor_repeats_one_value_under_fresh_stamps(when):
    rig, readings = Rig(sensor=ForceSensorOptions(**when)), []
    rig.place((0, 0, 0.1))
    for height in (*np.linspace(0.0999, 0.0985, 15), 0.1, 0.1):
        rig.step_to((0, 0, height))
        readings.append((rig.sensor.read().time_s, read(rig)[0]))
    stamps, values = np.diff(readings, axis=0).T
    assert stamps == pytest.approx(PERIOD_S)
    assert (values != 0).tolist() == [True] * 9 + [False] * 7
