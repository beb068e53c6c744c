"""A dowel with a few microns of clearance, on an arm that sags and has backlash."""

from pathlib import Path

from peg_sdk import Cell, InsertionSkill

DOWEL = Path(__file__).parents[2] / "examples/parts/dowel.yaml"
OVER_THE_HOLE = (
    "camera=null",
    "locator=null",
    "hole.uncertainty.lateral_mm=0.1",
    "tool.grip_error_mm=0.1",
    "world.start_tip_mm=[0, 0, 30]",
)


def test_a_dowel_that_locks_in_the_mouth_is_rocked_in():
    with Cell.from_file(DOWEL, OVER_THE_HOLE, seed=10) as cell:
        result = InsertionSkill(cell).run()
        assert (result.success, cell.world.truth().seated) == (True, True)
    assert result.peak_force_n < 40


def test_rocking_does_not_pass_off_a_hole_that_is_too_small():
    fault = "world.clearance_mm=-0.05"
    with Cell.from_file(DOWEL, [*OVER_THE_HOLE, fault, "safety.time_limit_s=8"]) as cell:
        result = InsertionSkill(cell).run()
    assert not result.success
    assert result.peak_force_n < 40
