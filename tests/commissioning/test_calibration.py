"""Calibration against the twin's true values."""

import math

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import (
    DeviceError,
    ForceReading,
    InputError,
    Outcome,
    StateError,
    Tick,
    Wrench,
    norm,
    rotation_from_rpy,
    rotation_from_vector,
    vector_from_rotation,
)
from peg_sdk.commissioning import Calibrator
from peg_sdk.commissioning.probing import tilted_setpoints
from peg_sdk.commissioning.weighing import fit_weight
from tests.commissioning.bench import twin

STATED = {"tip": (0, 0, 0.15), "sensor_position": (0, 0, 0.025)}
DOWN = np.array((0, 0, -9.81))


def degrees_between(one, other):
    return math.degrees(norm(vector_from_rotation(one.T @ other)))


def distort(cell, change):
    read = cell.force_sensor.read

    def distorted():
        time_s, wrench = read()
        return ForceReading(time_s, Wrench(*change(*wrench)))

    cell.force_sensor.read = distorted


@pytest.mark.parametrize(
    ("sign", "rpy", "mass", "center", "stiffness", "delay_ms"),
    [
        (1, [0, 0, 0], 0.3, [0, 0, 70], 20, 16),
        (-1, [0, 0, 180], 0.3, [10, -5, 60], 5, 200),
        (-1, [180, 20, -60], 2.0, [-20, 15, 90], 100, 200),
    ],
)
def test_it_measures_the_truth_without_being_told(sign, rpy, mass, center, stiffness, delay_ms):
    truth = (
        f"mounts.force_sensor={{position_mm: [0, 0, 25], rpy_deg: {rpy}, sign: {sign}}}",
        f"tool.mass_kg={mass}",
        f"tool.center_of_mass_mm={center}",
        f"world.stiffness_n_mm={stiffness}",
        f"world.delay_ms={delay_ms}",
    )
    with twin(*truth) as (true, unknown):
        start = true.arm.read().flange_in_base
        result, found = Calibrator(unknown, **STATED).run()
        assert result.success, result.reason
        assert true.world.truth().peak_force_n < 20
        assert not true.world.truth().stray_contact
        assert true.arm.read().flange_in_base.position == pytest.approx(start.position, abs=2e-5)
    true_axes = true.settings.mounts.force_sensor.pose_in_flange.rotation
    assert found.force_sensor.sign == sign
    assert degrees_between(found.force_sensor.pose_in_flange.rotation, true_axes) < 1
    assert found.tool.mass == pytest.approx(mass, rel=0.02)
    assert 1e3 * np.array(found.tool.center_of_mass) == pytest.approx(center, abs=1.5)
    assert 1e3 * found.delay_s == pytest.approx(delay_ms, abs=2)
    assert 1e-3 * found.stiffness == pytest.approx(stiffness, rel=0.1)
    assert found.tool.stiffness[0] < 1e3 * stiffness < found.tool.stiffness[1]


COMPENSATED = ("mounts.force_sensor.compensated=true", "tool.mass_kg=2")


def stating(true, **mount):
    mounts = true.settings.mounts
    mounts = evolve(mounts, force_sensor=evolve(mounts.force_sensor, **mount))
    return evolve(true, settings=evolve(true.settings, mounts=mounts))


def test_a_drifting_sensor_that_takes_off_the_weight_keeps_the_mass_and_shows_its_sign():
    drifting = ("force_sensor.drift_n=2", "mounts.force_sensor.drift_n=2")
    with twin(
        *COMPENSATED, *drifting, "mounts.force_sensor.sign=-1", "world.stiffness_n_mm=50"
    ) as (true, _):
        result, found = Calibrator(stating(true, sign=1)).run()
    assert result.success, result.reason
    assert (found.force_sensor.sign, found.force_sensor.compensated) == (-1, True)
    assert found.tool.mass == 2
    assert found.stiffness == pytest.approx(50e3, rel=0.1)


@pytest.mark.parametrize("is_so", [True, False])
def test_a_cell_that_is_wrong_about_compensation_is_told_the_key(is_so):
    with twin(f"mounts.force_sensor.compensated={is_so}") as (true, _):
        result, found = Calibrator(stating(true, compensated=not is_so), touch=False).run()
    assert found is None
    assert "mounts.force_sensor.compensated" in result.reason


def test_an_arm_slower_than_it_declares_is_measured_and_touches_gently(monkeypatch):
    with twin("world.delay_ms=200", height=0.002) as (true, unknown):
        claimed = true.arm.timing._replace(delay_s=0.1)
        monkeypatch.setattr(type(true.arm), "timing", claimed)
        _, found = Calibrator(unknown, **STATED).run()
        assert found.delay_s == pytest.approx(0.2, abs=0.002)
        assert true.world.truth().peak_force_n < 13


def test_with_no_surface_it_says_so_and_goes_back():
    with twin(height=0.05) as (true, unknown):
        start = true.arm.read().flange_in_base.position
        result, found = Calibrator(unknown, **STATED).run()
        assert true.arm.read().flange_in_base.position == pytest.approx(start, abs=2e-5)
    assert (found, result.success) == (None, False)
    assert "met nothing firm within 10 mm" in result.reason


def test_an_arm_on_the_ceiling_that_the_cell_calls_upright_is_caught_by_the_touch():
    with twin() as (true, _):
        hanging = evolve(true.settings.mounts, base_rpy=(math.pi, 0, 0))
        result, found = Calibrator(
            evolve(true, settings=evolve(true.settings, mounts=hanging))
        ).run()
        assert true.world.truth().peak_force_n < 15
    assert found is None
    assert "mounts.base_rpy_deg" in result.reason


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda force, torque: (force * (1, 0, 1), torque), "have not changed"),
        (lambda force, torque: (force * (1, 0.01, 1), torque), "do not follow the tool's weight"),
        (lambda force, torque: (force, 30 * torque), "implausible center_of_mass"),
    ],
)
def test_readings_that_are_not_a_weights_give_no_calibration(change, words):
    with twin() as (true, unknown):
        distort(true, change)
        result, found = Calibrator(unknown, **STATED).run()
        assert true.world.truth().peak_force_n == 0
    assert (found, result.outcome) == (None, Outcome.DEVICE_FAULT)
    assert words in result.reason


def test_a_bump_while_tilting_stops_the_arm():
    with twin() as (true, unknown):
        bump_s = true.clock.now() + 10
        distort(true, lambda force, torque: (force + 4 * (true.clock.now() > bump_s), torque))
        result, found = Calibrator(unknown, **STATED).run()
    assert (found, result.outcome) == (None, Outcome.SAFETY_STOP)
    assert "the force jumped" in result.reason
    assert result.duration_s < 10.05


def test_it_keeps_to_its_own_slow_speed_and_can_be_cancelled():
    heights = []

    def listen(event):
        if isinstance(event, Tick):
            heights.append(event.setpoint_in_base.position[2])
            if len(heights) == 400:
                calibrator.cancel()

    with twin() as (_, unknown):
        calibrator = Calibrator(unknown, [listen], **STATED)
        result, found = calibrator.run()
    assert (found, result.outcome, len(heights)) == (None, Outcome.CANCELLED, 400)
    assert np.diff(heights).max() / 0.008 == pytest.approx(0.01)


def test_what_cannot_be_measured_must_be_stated_before_anything_moves():
    with twin(height=-0.01, at=(0, 0)) as (_, unknown):
        with pytest.raises(InputError, match="--tip-mm"):
            Calibrator(unknown, sensor_position=(0, 0, 0.025))
        with pytest.raises(InputError, match="--sensor-mm"):
            Calibrator(unknown, tip=(0, 0, 0.15))
        with pytest.raises(InputError, match="must touch a surface"):
            Calibrator(unknown, touch=False, **STATED)
        with pytest.raises(StateError, match="the peg is in the hole"):
            Calibrator(unknown, **STATED).run()


def test_a_real_arm_does_not_move_on_a_twins_sensor():
    with twin() as (true, unknown):
        true.arm.simulated = False
        with pytest.raises(InputError, match="its force sensor is simulated"):
            Calibrator(unknown, **STATED)


angles = st.tuples(*[st.floats(-math.pi, math.pi)] * 3)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(angles, angles, st.sampled_from([1, -1]), st.floats(0.05, 5))
def test_the_fit_sees_through_bias_and_drift_at_any_attitude(tool_rpy, sensor_rpy, sign, mass):
    gravity, axes = DOWN @ rotation_from_rpy(*tool_rpy), rotation_from_rpy(*sensor_rpy)
    stops = tilted_setpoints(0.04, gravity)
    felt = np.array([gravity @ rotation_from_vector(stop[3:]) for stop in stops])
    times_s, center = 1000 + np.array((0, 6, 17, 23, 29, 40, 46.0)), (0.01, -0.02, 0.05)
    force = sign * mass * felt @ axes
    readings = np.hstack((force, np.cross(center, force))) + 7 + 0.01 * times_s[:, None]
    weight = fit_weight(times_s, felt, readings)
    assert (weight.sign, weight.mass) == (sign, pytest.approx(mass))
    assert weight.sensor_rotation == pytest.approx(axes, abs=1e-6)
    assert weight.center_in_sensor == pytest.approx(center, abs=1e-6)


def test_noise_alone_is_never_taken_for_a_weight():
    felt = np.array([DOWN @ rotation_from_vector(stop[3:]) for stop in tilted_setpoints(0, DOWN)])
    for noise in np.random.default_rng(0).normal(size=(200, 7, 6)):
        with pytest.raises(DeviceError, match="do not follow"):
            fit_weight(np.arange(7.0), felt, noise)
