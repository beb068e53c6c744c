"""Parts that are seated by force, on the twin."""

import json
from pathlib import Path

import numpy as np
import pytest

from peg_sdk import Cell, InsertionSkill, Outcome, Phase, StateError, Tick, Verdict
from tests.skill.twin import AIMED, cases, near, run

EXAMPLES = Path(__file__).parents[2] / "examples" / "parts"
QUICK = [*AIMED, "hole.uncertainty.height_mm=0.3", "hole.approach_height_mm=4"]
QUICK += ["world.start_tip_mm=[0,0,7]", "part.depth_mm=5", "part.clearance_mm=0.5"]
SEAL = "{depth_mm: [2, 3], force_n: [3, 9]}"
CLICK = "{depth_mm: [3.2, 5], force_n: [12, 22], click_n: 5}"
PLUG = [
    f"part.seating={{force_n: 28, pull_n: 14, windows: [{SEAL}, {CLICK}]}}",
    "world.resistance={depths_mm: [1, 1.5], drag_n: [0, 6], click_n: 11, click_depth_mm: 4, "
    "latch_n: 30}",
]
FIT = [
    "part.seating={force_n: 38, windows: [{depth_mm: [2, 4.5], force_n: [20, 31]}]}",
    "world.resistance={depths_mm: [0.8, 1.8], drag_n: [0, 26]}",
]
GRIPPED = ["world.gripper=true", "world.obstruction_mm=1"]


def plug(*overrides):
    return near(*QUICK, *PLUG, *overrides)


def pushes(ticks):
    return np.array([tick.wrench.force[2] for tick in ticks if tick.phase != Phase.TARE])


def test_a_plug_is_pushed_through_its_seal_and_latch_and_holds_a_pull():
    result, truth, ticks = run(plug())
    assert (result.outcome, truth.seated) == (Outcome.SEATED, True), result.reason
    assert "held a pull of 14 N" in result.reason
    assert pushes(ticks).min() == pytest.approx(-14, abs=0.8)
    assert truth.peak_force_n == pytest.approx(28, abs=1.5)
    assert 0 < pushes(ticks)[-1] < 6
    curve = json.loads(json.dumps(result.to_json()))["curve"]
    assert (curve["verdict"], curve["failed_window"]) == ("good", None)
    assert curve["windows"][1] == {"depth_mm": [3.2, 5], "force_n": [12, 22], "click_n": 5}
    felt = np.interp([0.5, 2.5, 3.6], curve["depth_mm"], curve["force_n"])
    assert felt == pytest.approx([0, 6, 6 + 11 / 2], abs=1)


@cases(
    ("fault", "verdict", "window", "most_n"),
    oversize=("world.resistance.drag_n=[0,13]", Verdict.TOO_HIGH, 0, 16),
    undersize=("world.resistance.drag_n=[0,1]", Verdict.TOO_LOW, 0, 10),
    no_click=("world.resistance={depths_mm: [1], drag_n: [6]}", Verdict.NO_CLICK, 1, 30),
    half_latched=("world.obstruction_mm=1.3", Verdict.TOO_HIGH, 1, 29),
    broken_latch=("world.resistance.latch_n=0", Verdict.NOT_LATCHED, None, 30),
)
def test_a_faulty_plug_is_rejected_once_and_backed_out(fault, verdict, window, most_n):
    result, truth, _ = run(plug(fault))
    assert (result.outcome, result.attempts) == (Outcome.REJECTED, 1), result.reason
    assert (result.curve.verdict, result.curve.failed_window) == (verdict, window)
    assert truth.peak_force_n < most_n
    assert truth.tip_in_hole.position[2] > 0.003


def test_depth_under_a_press_fit_does_not_depend_on_how_the_tool_bends():
    result, truth, _ = run(near(*QUICK, *FIT, "world.stiffness_n_mm=26"))
    assert (result.success, truth.seated) == (True, True), result.reason
    assert result.depth_m == pytest.approx(0.005, abs=5e-5)


@cases(
    ("cell", "verdict"),
    soft=(["world.stiffness_n_mm=14", "world.obstruction_mm=1"], Verdict.SHORT),
    slides_in_the_fit=([*GRIPPED, "world.grip_force_n=23"], Verdict.NO_BOTTOM),
    creeps=([*GRIPPED, "world.grip_force_n=37.9"], Verdict.SHORT),
)
def test_with_no_windows_an_obstruction_or_a_slip_is_still_never_seated(cell, verdict):
    result, _, _ = run(near(*QUICK, *FIT, "part.seating.windows=[]", "part.depth_mm=3.5", *cell))
    assert (result.outcome, result.curve.verdict) == (Outcome.REJECTED, verdict), result.reason


def test_a_part_beside_its_hole_that_meets_no_resistance_must_feel_walls():
    result, _, _ = run(
        near(
            *QUICK, "part.seating={force_n: 20}", "world.clearance_mm=1.6", "part.clearance_mm=0.1"
        )
    )
    assert result.outcome == Outcome.NO_BOTTOM
    assert "felt no walls" in result.reason


def test_a_rejected_part_that_has_latched_is_left_unloaded_until_it_is_released():
    ticks = []
    with plug("part.seating.pull_n=null", "world.resistance.click_n=5.5") as cell:
        skill = InsertionSkill(
            cell, [lambda it: ticks.append(it) if isinstance(it, Tick) else None]
        )
        result = skill.run()
        assert (result.outcome, result.curve.verdict) == (Outcome.STUCK, Verdict.TOO_LOW)
        with pytest.raises(StateError, match="release the part"):
            skill.run()
        assert skill.retract().outcome == Outcome.STUCK
        assert pushes(ticks).min() > -9.5
        assert abs(pushes(ticks)[-1]) < 1
        cell.world.release()
        assert skill.retract().outcome == Outcome.DONE


def test_a_part_that_is_cancelled_in_its_fit_has_no_verdict_and_is_drawn_back_out():
    def cancel_once_pressed(event):
        if isinstance(event, Tick) and event.phase == Phase.INSERT and event.wrench.force[2] > 25:
            skill.cancel()

    with near(*QUICK, *FIT) as cell:
        skill = InsertionSkill(cell, [cancel_once_pressed])
        result = skill.run()
        assert (result.outcome, result.curve.verdict) == (Outcome.CANCELLED, Verdict.UNFINISHED)
        assert skill.retract().outcome == Outcome.DONE
        assert cell.world.truth().tip_in_hole.position[2] > 0.003


def test_the_twin_keeps_to_the_windows_unless_told_otherwise():
    result, _, _ = run(plug("world.resistance=null"))
    assert result.success, result.reason


def test_the_bearing_is_seated_and_a_wedge_is_not_held_against_it():
    crooked = ["world.peg_skew_deg=[-0.7,0.6,0]", "world.hole_tilt_deg=[0.2,0]"]
    aimed = [*AIMED, "tool.grip_axial_error_mm=0", "world.start_tip_mm=[0,0,34]"]
    result, truth, _ = run(Cell.from_file(EXAMPLES / "bearing.yaml", [*crooked, *aimed]))
    assert (result.success, truth.seated) == (True, True), result.reason
    assert np.diff(result.curve.depths_m).max() > 0.0004, "no wedge was left out"
