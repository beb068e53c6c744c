"""A new process knows nothing of the last, and must lose nothing by that."""

import attrs
import numpy as np
import pytest

from peg_sdk import Hole, InsertionSkill, Outcome, Pose, StateError, Tick
from tests.skill.twin import AIMED, EXACT, cases, near, restarted, true_tip_mm

ELSEWHERE = cases(
    "hole",
    higher=Hole(position=(0.55, 0.04, 0.07)),
    above_its_own=Hole(position=(0.55, 0.1, 0.07)),
    leaning=Hole(position=(0.55, 0.04, 0.05), rpy=(0.3, 0, 0)),
)
START_HIGH = "world.start_tip_mm=[0,-30,70]"


def in_a_new_process(twin, call=InsertionSkill.run, *arguments):
    with restarted(twin) as cell:
        return call(InsertionSkill(cell), *arguments)


@ELSEWHERE
def test_a_peg_seated_in_another_hole_is_not_dragged_and_is_withdrawn(hole):
    with near(*AIMED, START_HIGH) as twin:
        assert InsertionSkill(twin).run(hole=hole).success
        seated_at = true_tip_mm(twin)
        for call in (InsertionSkill.run,), (InsertionSkill.move_to, Pose((0.5, 0, 0.2))):
            refused = in_a_new_process(twin, *call)
            assert refused.outcome == Outcome.SAFETY_STOP
            assert "retract" in refused.reason
        assert true_tip_mm(twin) == pytest.approx(seated_at, abs=2)
        assert in_a_new_process(twin, InsertionSkill.retract).success
        assert true_tip_mm(twin)[2] > 10
        assert twin.world.truth().peak_force_n < 25


def test_a_peg_seated_in_the_cells_own_hole_is_refused_before_anything_moves():
    with near() as twin:
        assert InsertionSkill(twin).run().success
        with pytest.raises(StateError, match="retract"):
            in_a_new_process(twin)


def test_a_tool_still_in_a_far_deeper_hole_is_not_called_clear():
    deep = ["tool.tip_mm=[0,0,220]", "part.depth_mm=100", "hole.position_mm=[550,100,140]"]
    with near(*EXACT, *deep, "world.start_tip_mm=[0,0,-90]") as twin:
        shallow = attrs.evolve(twin.settings.part, depth=0.02)
        with restarted(twin, hole=Hole(position=(0.4, 0.1, 0.04)), part=shallow) as cell:
            result = InsertionSkill(cell).retract()
        assert true_tip_mm(twin)[2] < 0
    assert not result.success
    assert "not free" in result.reason


def test_a_standing_force_does_not_grow_with_each_restart():
    with near("world.hole_offset_mm=[2,0,8]") as twin:
        first = InsertionSkill(twin).run()
        first_peak_n = twin.world.truth().peak_force_n
        assert first.outcome == Outcome.SAFETY_STOP
        for _ in range(5):
            assert not in_a_new_process(twin).success
        assert twin.world.truth().peak_force_n < first_peak_n + 3


def test_under_a_low_force_limit_unloading_is_not_taken_for_a_stuck_peg():
    with near(*AIMED, "safety.max_force_n=10", "part.depth_mm=8") as twin:
        assert InsertionSkill(twin).run().success
        result = in_a_new_process(twin, InsertionSkill.retract)
        assert result.success, result.reason
        assert true_tip_mm(twin)[2] > 25
        assert twin.world.truth().peak_force_n < 10


def test_a_process_that_dies_at_any_moment_is_followed_by_a_clean_run():
    def die_at(time_s):
        def listen(event):
            if isinstance(event, Tick) and event.time_s > time_s:
                raise KeyboardInterrupt

        return listen

    with near() as twin:
        whole = InsertionSkill(twin).run()
    for time_s in np.linspace(whole.check_s, whole.duration_s, 5)[1:-1]:
        with near() as twin:
            with pytest.raises(KeyboardInterrupt):
                InsertionSkill(twin, [die_at(time_s)]).run()
            withdrawn = in_a_new_process(twin, InsertionSkill.retract)
            assert withdrawn.success, (time_s, withdrawn.reason)
            assert true_tip_mm(twin)[2] > 25
            assert in_a_new_process(twin).success
            assert twin.world.truth().seated
            assert twin.world.truth().peak_force_n < 25
