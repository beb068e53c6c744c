"""The true force stays under `safety.max_force_n`, whatever the sensor says."""

import numpy as np
import pytest

from peg_sdk import InputError, InsertionSkill, Outcome, Phase, Pose, load_cell
from tests.skill.twin import AIMED, EXACT, Relayed, cases, near, restarted, run

LIMIT_N = 50
ALL, AXIAL, FORCES = slice(6), slice(2, 3), slice(3)
SWARF = [*AIMED, "world.obstruction_mm=10", "world.stiffness_n_mm=26", "skill.retries=0"]


class Holding:
    """Passes values on, but once `begin` is called renews some only after `hold_s`."""

    def __init__(self, clock, channels, hold_s=np.inf):
        self._clock, self._channels, self._hold_s = clock, channels, hold_s
        self._held, self._held_at_s, self._has_begun = None, 0.0, False

    def begin(self):
        self._has_begun = True

    def __call__(self, values):
        is_due = self._clock.now() - self._held_at_s >= self._hold_s - 1e-6
        if self._held is None or is_due or not self._has_begun:
            self._held, self._held_at_s = values.copy(), self._clock.now()
        values[self._channels] = self._held[self._channels]
        return values


def run_holding(twin, channels, from_phase, hold_s=np.inf):
    with twin:
        holding = Holding(twin.clock, channels, hold_s)
        with restarted(twin, force_sensor=Relayed(twin, holding)) as cell:
            skill = InsertionSkill(cell, on_phase=lambda it: it == from_phase and holding.begin())
            return skill.run(), twin.world.truth()


@pytest.mark.parametrize("phase", [Phase.TARE, Phase.DESCEND, Phase.INSERT])
@cases("channels", all=ALL, forces=FORCES, axial=AXIAL)
def test_values_that_freeze_under_fresh_stamps_are_a_device_fault(channels, phase):
    result, truth = run_holding(near(*SWARF), channels, phase)
    assert truth.peak_force_n < LIMIT_N
    assert result.outcome == Outcome.DEVICE_FAULT, result.reason
    assert result.reason.startswith("force_sensor")


def test_forces_that_are_dead_on_a_compensated_sensor_are_a_device_fault():
    twin = near(*SWARF, "mounts.force_sensor.compensated=true")
    result, truth = run_holding(twin, FORCES, Phase.TARE)
    assert (result.outcome, truth.peak_force_n) == (Outcome.DEVICE_FAULT, 0)


@pytest.mark.parametrize("phase", [Phase.TARE, Phase.DESCEND])
def test_values_renewed_too_slowly_are_a_device_fault(phase):
    result, truth = run_holding(near(*SWARF), ALL, phase, hold_s=0.1)
    assert truth.peak_force_n < LIMIT_N
    assert result.outcome == Outcome.DEVICE_FAULT, result.reason
    assert "max_reading_age_ms" in result.reason


@pytest.mark.parametrize(("hold_s", "allowed_ms"), [(0.04, 50), (0.2, 250)])
def test_values_renewed_as_slowly_as_allowed_hold_the_limit(hold_s, allowed_ms):
    twin = near(*SWARF, f"safety.max_reading_age_ms={allowed_ms}")
    result, truth = run_holding(twin, ALL, Phase.TARE, hold_s)
    assert truth.peak_force_n < LIMIT_N
    assert result.outcome == Outcome.BLOCKED, result.reason


def test_a_twin_without_noise_is_not_taken_for_frozen():
    exact = "force_sensor={type: mujoco, force_noise_n: 0, torque_noise_nm: 0, drift_n: 0}"
    result, truth, _ = run(near(exact))
    assert (result.success, truth.seated) == (True, True), result.reason


@cases(
    "tool",
    soft_and_heavy=["tool.mass_kg=5", "tool.stiffness_n_mm=[2,4]"],
    very_soft=["tool.mass_kg=1", "tool.stiffness_n_mm=[0.8,0.8]"],
    stiff_and_heavy=["tool.mass_kg=15", "tool.stiffness_n_mm=[200,400]"],
)
def test_a_tools_momentum_is_allowed_for(tool):
    result, truth, _ = run(near(*AIMED, *tool, "world.obstruction_mm=15", "skill.retries=0"))
    assert result.outcome == Outcome.BLOCKED, result.reason
    assert 1 < truth.peak_force_n < LIMIT_N


@pytest.mark.parametrize("rim_mm", [4, 15])
def test_a_rim_higher_than_stated_is_met_under_the_limit(rim_mm):
    high = [f"world.hole_offset_mm=[1.5,0,{rim_mm}]", "world.stiffness_n_mm=26"]
    result, truth, _ = run(near(*high))
    assert result.success == truth.seated
    assert 1 < truth.peak_force_n < LIMIT_N


def test_a_retry_does_not_move_sideways_in_a_hole_whose_rim_is_high():
    result, truth, _ = run(near("world.hole_offset_mm=[0,0,4]", "world.obstruction_mm=14"))
    assert not result.success
    assert result.attempts > 1
    assert truth.peak_force_n < LIMIT_N


def test_a_cell_whose_limit_cannot_hold_is_refused_with_one_that_can():
    stiff = ["tool.stiffness_n_mm=[2000,2000]", "world.delay_ms=400"]
    with pytest.raises(InputError, match=r"safety\.max_force_n.* raise it to \d+") as refusal:
        load_cell("blind", stiff)
    needed = str(refusal.value).split("raise it to ")[1].split(",")[0]
    assert load_cell("blind", [*stiff, f"safety.max_force_n={needed}"]).safety.max_force > LIMIT_N


def test_a_tool_given_to_one_run_is_held_to_the_same_rule():
    with near("world.delay_ms=400") as cell:
        stiff = load_cell(
            "blind", ["tool.stiffness_n_mm=[2000,2000]", "safety.max_force_n=110"]
        ).tool
        with pytest.raises(InputError, match=r"safety\.max_force_n"):
            InsertionSkill(cell).run(tool=stiff)


def test_a_move_with_a_soft_heavy_tool_meets_the_part_under_the_limit():
    heavy = ["tool.mass_kg=5", "tool.stiffness_n_mm=[2,4]", "world.hole_depth_mm=0"]
    with near(*EXACT, *heavy) as cell:
        assert InsertionSkill(cell).move_to(Pose((0.55, 0.1, 0.02))).outcome == Outcome.SAFETY_STOP
        assert 1 < cell.world.truth().peak_force_n < LIMIT_N


def test_a_soft_tool_that_would_spring_into_the_hole_too_hard_is_refused():
    soft = ["tool.stiffness_n_mm=[0.8, 1.6]", "tool.mass_kg=13", "safety.max_force_n=28"]
    with pytest.raises(InputError, match=r"springs into the hole; raise it to 50,"):
        load_cell("blind", soft)
    assert load_cell("blind", [*soft, "skill.search=none"]).safety.max_force == 28


def test_a_stiff_tool_whose_arms_backlash_would_pass_the_limit_is_refused():
    stiff = ["tool.stiffness_n_mm=[200, 400]"]
    with pytest.raises(InputError, match=r"backlash moves the pressed tip .* raise it to 30,"):
        load_cell("blind", [*stiff, "safety.max_force_n=25"])
    assert load_cell("blind", [*stiff, "safety.max_force_n=30"]).safety.max_force == 30
