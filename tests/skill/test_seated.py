"""`seated` is said only of a peg that truly is."""

import numpy as np
import pytest

from peg_sdk import Arm, ArmState, InsertionSkill, Outcome, Phase, Pose
from tests.skill.twin import AIMED, EXACT, cases, near, restarted, run

SOFT = "tool.stiffness_n_mm=[1,3]"
TILTED = ["hole.uncertainty.tilt_deg=2", "world.hole_tilt_deg=[1.3,-1.3]"]
SLIPPERY = [*AIMED, "world.gripper=true", "world.obstruction_mm=3"]


@cases(
    "cell",
    well_aimed=["hole.uncertainty.lateral_mm=0.3", "world.hole_offset_mm=[0,0,1.5]"],
    high_rim=["hole.uncertainty.height_mm=8", "world.hole_offset_mm=[1,1,1]"],
    low_rim=["hole.uncertainty.height_mm=8", "world.hole_offset_mm=[0,0,-7]"],
    soft=[SOFT, "world.stiffness_n_mm=1"],
    tilted=[*TILTED, "part.size_mm=60"],
    chamfered=["part.hole_chamfer_mm=1.5", "part.chamfer_mm=0.5"],
)
def test_a_millimetre_of_swarf_is_never_taken_for_the_bottom(cell):
    result, truth, _ = run(near("world.obstruction_mm=1", "skill.retries=0", *cell))
    assert (result.outcome, truth.seated) == (Outcome.BLOCKED, False), result.reason
    assert result.depth_m == pytest.approx(0.019, abs=0.0005)


def test_a_wide_peg_in_a_tilted_hole_is_not_left_wedged():
    wide = ["part.size_mm=100", "part.clearance_mm=0.3", "hole.uncertainty.tilt_deg=2"]
    result, truth, _ = run(near(*wide, seed=2))
    assert (result.success, truth.seated) == (True, True), result.reason


@pytest.mark.parametrize("grip_n", [4, 10])
@pytest.mark.parametrize("goal", ["part.through=false", "part.stop_depth_mm=19"])
def test_a_slide_in_the_grip_does_not_count_as_depth(goal, grip_n):
    result, truth, _ = run(near(*SLIPPERY, f"world.grip_force_n={grip_n}", goal))
    assert (result.success, truth.seated) == (False, False), result.reason


@cases(
    "cell",
    low_rim=["world.hole_offset_mm=[0,0,-4]"],
    tilted=[*TILTED, "part.size_mm=80"],
    askew=["tool.grip_angle_deg=1.5", "world.peg_skew_deg=[1,-1,0]", "part.size_mm=60"],
    softest=[SOFT, "world.stiffness_n_mm=1"],
    stiffest=[SOFT, "world.stiffness_n_mm=3"],
    unstated_chamfer=[*EXACT, "world.hole_chamfer_mm=2", "world.friction=0.2"],
    rough_unstated_chamfer=[*EXACT, "world.hole_chamfer_mm=2", "world.friction=0.6"],
    aimed_rough_chamfer=[*AIMED, "world.hole_chamfer_mm=2", "world.friction=0.6"],
    standing_error=["world.standing_error_mm=[0,0,0.6]"],
)
def test_a_stop_depth_is_right_to_half_a_millimetre(cell):
    result, truth, _ = run(near("part.stop_depth_mm=10", *cell))
    assert result.success, result.reason
    assert truth.tip_in_hole.position[2] == pytest.approx(-0.01, abs=0.0005)


def test_a_chamfer_wider_than_the_peg_may_step_gives_no_wrong_stop_depth():
    wide = ["world.hole_chamfer_mm=4", "world.friction=0.3"]
    result, truth, _ = run(near(*AIMED, "part.stop_depth_mm=10", *wide))
    assert truth.seated or not result.success


@pytest.mark.parametrize("goal", ["part.stop_depth_mm=10", "part.through=true"])
def test_a_touch_of_the_rim_that_finds_nothing_is_a_failure(goal):
    result, _, _ = run(near(goal, "world.hole_offset_mm=[0,0,-7]"))
    assert result.outcome == Outcome.NO_BOTTOM
    assert "touched no rim" in result.reason


def test_a_raised_depth_tolerance_skips_the_rim():
    def rim_force(*overrides):
        result, truth, ticks = run(near(*AIMED, *overrides))
        assert (result.success, truth.seated) == (True, True), result.reason
        return result, max(
            (t.wrench.force[2] for t in ticks if t.phase == Phase.DESCEND), default=0
        )

    (proved, touch_n), (quick, no_touch_n) = rim_force(), rim_force("skill.depth_tolerance_mm=3")
    assert no_touch_n < 1 < touch_n
    assert quick.duration_s < proved.duration_s
    assert proved.depth_uncertainty_m < 0.0003 < 0.002 < quick.depth_uncertainty_m
    assert "stated height" in quick.reason


def test_a_rim_that_was_not_touched_at_first_is_touched_beside_the_hole_on_a_retry():
    stated = ["part.stop_depth_mm=10", "skill.depth_tolerance_mm=5", "skill.retries=1"]
    result, _, _ = run(near(*stated, "world.hole_depth_mm=0"))
    assert (result.outcome, result.attempts) == (Outcome.HOLE_NOT_FOUND, 2)


class StoppedSlide(Arm):
    """The twin's arm with a grip that yields above 7 N, until the peg meets a stop in it."""

    simulated = True

    def __init__(self, twin, travel):
        self._twin, self._travel, self.slid = twin, travel, [0.0] * 3
        self._unloaded = twin.force_sensor.read().wrench.force[2]

    @property
    def timing(self):
        return self._twin.arm.timing

    def open(self):
        pass

    def close(self):
        pass

    def start(self):
        self._twin.arm.start()

    def stop(self):
        self._twin.arm.stop()

    def read(self):
        state = self._twin.arm.read()
        flange = state.flange_in_base
        return ArmState(
            state.time_s, Pose(flange.position - (0, 0, self.slid[-3]), flange.rotation)
        )

    def command(self, flange_in_base):
        push = self._unloaded - self._twin.force_sensor.read().wrench.force[2]
        self.slid.append(min(self.slid[-1] + max(push - 7, 0) * 3e-5, self._travel))
        raised = flange_in_base.position + np.array((0, 0, self.slid[-1]))
        self._twin.arm.command(Pose(raised, flange_in_base.rotation))


@pytest.mark.parametrize("thickness_mm", [1.2, 2, 4])
def test_a_slide_to_a_stop_does_not_hide_an_obstruction_just_as_thick(thickness_mm):
    with near(*AIMED, f"world.obstruction_mm={thickness_mm}") as twin:
        arm = StoppedSlide(twin, thickness_mm / 1e3)
        with restarted(twin, arm=arm) as cell:
            result = InsertionSkill(cell).run()
        assert arm.slid[-1] == pytest.approx(thickness_mm / 1e3, abs=0.0001)
        assert (result.outcome, twin.world.truth().seated) == (Outcome.BLOCKED, False)
        assert result.depth_m == pytest.approx(0.02 - thickness_mm / 1e3, abs=0.0005)
