import math

import numpy as np
import pytest
from attrs import evolve

from peg_mujoco.options import PERIOD_S, ForceSensorOptions
from peg_sdk import ForceSensorMount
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
