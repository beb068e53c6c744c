"""Whatever goes wrong, the arm gets a stop and no later command."""

import math

import attrs
import numpy as np
import pytest

from peg_sdk import (
    DeviceError,
    InsertionSkill,
    Mounts,
    Outcome,
    Phase,
    Policy,
    Pose,
    Tick,
    Wrench,
    norm,
)
from tests.skill.twin import EXACT, Relayed, blind, near, restarted, run, watch_arm


def spoil(device, after_s, change):
    """From `after_s` on, pass the device's readings through `change(reading, last good one)`."""
    read, good = device.read, None

    def spoilt():
        nonlocal good
        reading = read()
        if reading.time_s < after_s:
            good = reading
            return reading
        return change(reading, good)

    device.read = spoilt


def with_force(value):
    return lambda reading, _: reading._replace(wrench=Wrench(np.full(3, value), np.zeros(3)))


def frozen(_, good):
    return good


def stopped_for_good(calls):
    return "stop" in calls and "command" not in calls[calls.index("stop") :]


class Scripted(Policy):
    def __init__(self, answer):
        self.answer = answer

    def act(self, observation):
        return self.answer()


@pytest.mark.parametrize(
    ("device", "change", "words"),
    [
        ("force_sensor", with_force(math.nan), "impossible reading"),
        ("force_sensor", with_force(1e17), "impossible reading"),
        ("force_sensor", frozen, "ms old"),
        ("arm", frozen, "ms old"),
        ("arm", lambda state, _: state._replace(flange_in_base=Pose([math.nan] * 3)), "finite"),
    ],
)
def test_a_bad_reading_in_mid_move_stops_the_arm_and_names_the_device(device, change, words):
    cell = blind()
    calls = watch_arm(cell)
    spoil(getattr(cell, device), 0.5, change)
    result, _, _ = run(cell)
    assert result.outcome == Outcome.DEVICE_FAULT
    assert result.reason.startswith(device)
    assert words in result.reason
    assert result.duration_s < 0.6
    assert stopped_for_good(calls)


def test_a_sensor_that_freezes_just_before_a_jam_keeps_the_force_under_the_limit():
    jam = [*EXACT, "world.obstruction_mm=14", "world.stiffness_n_mm=26"]
    inserting = [tick for tick in run(blind(*jam))[2] if tick.phase == Phase.INSERT]
    contact_s = next(tick.time_s for tick in inserting if tick.wrench.force[2] > 3)
    cell = blind(*jam)
    spoil(cell.force_sensor, contact_s - 0.012, frozen)
    result, truth, _ = run(cell)
    assert result.outcome == Outcome.DEVICE_FAULT
    assert 20 < truth.peak_force_n < 50


@pytest.mark.parametrize(
    ("answer", "outcome", "words"),
    [
        (lambda: np.full(3, math.nan), Outcome.SAFETY_STOP, "three finite numbers"),
        (lambda: 1 / 0, Outcome.PLUGIN_FAULT, "ZeroDivisionError"),
    ],
)
def test_a_broken_policy_stops_the_arm(answer, outcome, words):
    cell = blind()
    calls, cell.policy = watch_arm(cell), Scripted(answer)
    result, _, _ = run(cell)
    assert result.outcome == outcome
    assert words in result.reason
    assert stopped_for_good(calls)


def test_a_policy_that_dives_touches_nothing():
    cell = blind("safety.time_limit_s=3")
    cell.policy = Scripted(lambda: np.array((0, 0, -1e9)))
    result, truth, _ = run(cell)
    assert result.outcome == Outcome.TIMEOUT
    assert truth.peak_force_n == 0


def test_an_interrupt_stops_the_arm_and_is_passed_on():
    def interrupt(event):
        if isinstance(event, Tick) and event.time_s > 0.5:
            raise KeyboardInterrupt

    with blind() as cell:
        calls = watch_arm(cell)
        with pytest.raises(KeyboardInterrupt):
            InsertionSkill(cell, [interrupt]).run()
        assert stopped_for_good(calls)


def test_a_stop_that_fails_is_reported_as_failed():
    def refuse():
        raise DeviceError("arm", "no reply")

    with blind(*EXACT) as cell, pytest.MonkeyPatch.context() as patch:
        patch.setattr(cell.arm, "stop", refuse)
        result = InsertionSkill(cell).run()
    assert (result.outcome, result.success) == (Outcome.STOP_FAILED, False)
    assert "no reply" in result.reason


def test_unsteady_readings_are_not_tared():
    result, _, ticks = run(blind("force_sensor.force_noise_n=4"))
    assert result.outcome == Outcome.SAFETY_STOP
    assert "cannot be tared" in result.reason
    assert {tick.phase for tick in ticks} == {Phase.TARE}


def test_a_moving_arm_is_not_tared():
    def creep(state, _):
        return state._replace(
            flange_in_base=Pose((0.002 * state.time_s, 0, 0)) @ state.flange_in_base
        )

    cell = blind()
    spoil(cell.arm, 0, creep)
    assert "moving, so the force sensor cannot be tared" in run(cell)[0].reason


def test_a_tare_before_each_insertion_removes_drift():
    with blind(*EXACT, "force_sensor.drift_n=4") as cell:
        cell.clock.sleep_until(120)
        assert InsertionSkill(cell).run().success


@pytest.mark.parametrize("is_so", [True, False])
def test_a_cell_that_is_wrong_about_compensation_is_refused_with_the_key(is_so):
    with near(f"mounts.force_sensor.compensated={is_so}") as twin:
        mount = attrs.evolve(twin.settings.mounts.force_sensor, compensated=not is_so)
        with restarted(twin, mounts=Mounts(force_sensor=mount)) as cell:
            result = InsertionSkill(cell).run()
        assert (result.outcome, twin.world.truth().peak_force_n) == (Outcome.SAFETY_STOP, 0)
    assert "mounts.force_sensor.compensated" in result.reason


def test_a_compensated_sensor_of_the_wrong_sign_is_found_out_by_the_first_touch():
    with near("mounts.force_sensor.compensated=true") as twin:
        with restarted(twin, force_sensor=Relayed(twin, np.negative)) as cell:
            result = InsertionSkill(cell).run()
        assert twin.world.truth().peak_force_n < 50
    assert result.outcome == Outcome.SAFETY_STOP
    assert "check mounts.force_sensor" in result.reason


def test_tilting_in_free_space_reads_no_contact():
    ticks = []
    with blind("tool.center_of_mass_mm=[20,-10,80]") as cell:
        tip = cell.arm.read().flange_in_base @ cell.settings.tool.tip_in_flange
        skill = InsertionSkill(cell, [ticks.append])
        assert skill.move_to(tip @ Pose.from_rpy((0, 0, 0), (math.radians(30), 0, 0))).success
    force = np.mean([tick.wrench.force for tick in ticks[-4:-1]], axis=0)
    assert norm(force) < 0.2


@pytest.mark.parametrize(
    ("axes", "agrees"),
    [
        (np.eye(3), True),
        (-np.eye(3), False),
        (Pose.from_rpy((0, 0, 0), (0, 0, 1.57)).rotation, False),
    ],
)
def test_a_sensor_that_disagrees_with_its_mounting_is_refused_before_contact(axes, agrees):
    cell = blind(*EXACT)
    spoil(
        cell.force_sensor, 0, lambda r, _: r._replace(wrench=Wrench(*(axes @ v for v in r.wrench)))
    )
    result, truth, _ = run(cell)
    assert result.success == agrees
    if not agrees:
        assert "disagrees with mounts.force_sensor" in result.reason
        assert truth.peak_force_n == 0
