"""The skill through the real drivers, against the twin behind their protocols."""

import json
import subprocess
import threading
import time

import pytest

from peg_sdk import Cell, InsertionSkill, Outcome, Phase, Tick
from peg_sdk.testing import check_arm
from tests.needs import needs_realsense
from tests.system.emulated import PATIENT, PEG_SKILL, emulated

pytestmark = pytest.mark.realtime

FORCE_LIMIT_N = 50
SERIAL = ["force_sensor.type=ati_serial"]
# The peg meets the stiffest stated contact 8 mm down, where the skill goes at its fastest.
OBSTRUCTED = [
    "world.hole_offset_mm=[0, 0, 0]",
    "world.peg_offset_mm=[0, 0, 0]",
    "world.obstruction_mm=12",
    "world.stiffness_n_mm=26",
]


def tip(twin):
    return twin.tell()["truth"]["tip_in_hole_mm"]


def assert_holding(twin):
    time.sleep(0.3)  # The tool rings after a hard stop.
    before = twin.tell()
    time.sleep(0.4)
    after = twin.tell()
    where = before["truth"]["tip_in_hole_mm"]
    assert after["truth"]["tip_in_hole_mm"] == pytest.approx(where, abs=0.1)
    assert after["arm"]["points"] == before["arm"]["points"]
    assert after["arm"]["points_after_stop"] == 0
    assert after["truth"]["peak_force_n"] < FORCE_LIMIT_N
    return after


def wait_until_about_to_hit(twin, is_running):
    while tip(twin)[2] > -7.7:
        assert is_running(), "the run ended before the peg came to the obstruction"
        time.sleep(0.004)


def run_with_faults(twin, *faults):
    """Run the skill, and inject the faults once the arm is well under way."""
    moving, first = threading.Event(), []

    def watch(event):
        if isinstance(event, Tick):
            first[:] = first or [event.tip_in_base.position]
            if (
                event.phase != Phase.TARE
                and abs(event.tip_in_base.position - first[0]).max() > 0.02
            ):
                moving.set()

    with Cell.from_file(twin.cell) as cell:
        running = InsertionSkill(cell, [watch]).start()
        while not moving.wait(0.05):
            assert not running.done(), running.result()
        for fault in faults:
            twin.tell(f"fault {fault}")
        return running.result(20)


@pytest.mark.parametrize(
    ("cell", "switches", "drivers"),
    [
        pytest.param("demo", [], ["elite", "ati_net", "realsense_emulated"], marks=needs_realsense),
        ("blind", SERIAL, ["elite", "ati_serial"]),
    ],
    ids=["network", "serial"],
)
def test_a_peg_is_truly_seated_through_the_real_drivers(tmp_path, cell, switches, drivers):
    with emulated(tmp_path, cell, PATIENT, switches) as twin:
        assert all(f"type: {driver}\n" in twin.cell.read_text() for driver in drivers)
        command = [*PEG_SKILL, "run", twin.cell, "--json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        assert json.loads(done.stdout)["outcome"] == "seated"
        report = assert_holding(twin)
    assert report["truth"]["seated"]
    assert not report["truth"]["stray_contact"]
    assert report["arm"]["underruns"] == 0
    assert report["arm"]["queue_depth"][2] <= 30


@pytest.mark.parametrize(
    ("fault", "switches", "cause"),
    [
        ("arm estop", [], "emergency stop"),
        ("arm alarm", [], "alarm"),
        ("arm garbage_frames", [], "garbage"),
        ("arm hang_up", [], "connection"),
        ("force_sensor cut", [], ""),
        ("force_sensor frozen", [], ""),
        ("force_sensor saturated", [], "saturat"),
        ("force_sensor garbage", SERIAL, ""),
        pytest.param("camera stall", [], "", marks=needs_realsense),
    ],
    ids=lambda value: value.replace(" ", "-") if isinstance(value, str) else "",
)
def test_a_fault_in_motion_stops_the_arm_and_names_the_device(tmp_path, fault, switches, cause):
    device = fault.split()[0]
    with emulated(tmp_path, "demo" if device == "camera" else "blind", PATIENT, switches) as twin:
        result = run_with_faults(twin, fault)
        report = assert_holding(twin)
    assert result.outcome == Outcome.DEVICE_FAULT, result
    assert result.reason.startswith(f"{device}: ")
    assert cause in result.reason
    assert report["arm"]["stops"] > 0


def test_under_a_low_force_limit_a_second_command_withdraws_the_seated_peg(tmp_path):
    gentle = ["safety.max_force_n=10", "skill.touch_overshoot_n=5", "tool.stiffness_n_mm=[4,6]"]
    aimed = ["hole.uncertainty={lateral_mm: 0.1, height_mm: 0.3}", "tool.grip_error_mm=0.1"]
    close = ["part.depth_mm=6", "hole.approach_height_mm=4", "world.start_tip_mm=[0, 0, 6]"]
    with emulated(tmp_path, "blind", PATIENT + gentle + aimed + close) as twin:
        for verb in ("run", "retract"):
            command = [*PEG_SKILL, verb, twin.cell]
            done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
            assert done.returncode == 0, done.stdout + done.stderr
        truth = twin.tell()["truth"]
    assert truth["tip_in_hole_mm"][2] > 3
    assert truth["peak_force_n"] < 10


def test_the_twins_own_delay_does_not_add_to_the_lookahead(tmp_path):
    with emulated(tmp_path, "blind") as twin:
        measured = check_arm(Cell.from_file(twin.cell).arm, allow_motion=True)
    assert 180 < measured["lag_ms"] < 250


def test_a_stop_that_failed_is_reported_as_failed(tmp_path):
    with emulated(tmp_path, "blind", PATIENT) as twin:
        result = run_with_faults(twin, "arm ignore_stop", "force_sensor saturated")
        assert_holding(twin)
    assert result.outcome == Outcome.STOP_FAILED
    assert "press the emergency stop" in result.reason
    assert "before that, force_sensor: " in result.reason


def test_with_the_link_cut_just_before_contact_the_arm_holds_under_the_limit(tmp_path):
    with emulated(tmp_path, "blind", PATIENT + OBSTRUCTED) as twin:
        with Cell.from_file(twin.cell) as cell:
            running = InsertionSkill(cell).start()
            wait_until_about_to_hit(twin, lambda: not running.done())
            twin.tell("fault arm link_cut")
            result = running.result(20)
        report = assert_holding(twin)
    assert result.outcome == Outcome.STOP_FAILED
    assert "before that, arm: " in result.reason
    assert report["truth"]["peak_force_n"] > 5


def test_with_the_runner_killed_just_before_contact_the_arm_holds_under_the_limit(tmp_path):
    with emulated(tmp_path, "blind", PATIENT + OBSTRUCTED) as twin:
        with subprocess.Popen([*PEG_SKILL, "run", twin.cell], cwd=tmp_path) as runner:
            try:
                wait_until_about_to_hit(twin, lambda: runner.poll() is None)
            finally:
                runner.kill()
        report = assert_holding(twin)
    assert report["arm"]["stops"] == 0
    assert report["truth"]["peak_force_n"] > 5
