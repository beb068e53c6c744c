"""The skill on this cell, under its guard. The hole is empty, and the peg in the tool or feeder."""

import numpy as np
import pytest

from peg_sdk import InsertionSkill, Outcome, Phase, Pose, Tick, norm

pytestmark = pytest.mark.moves_arm

LIFT_M = 0.01


def tip_of(cell):
    return cell.arm.read().flange_in_base @ cell.settings.tool.tip_in_flange


def lifted(cell, tip_in_base):
    """Return the pose 10 mm further out along the hole's axis."""
    way_out = cell.settings.hole.pose_in_base.rotation[:, 2]
    return Pose(tip_in_base.position + LIFT_M * way_out, tip_in_base.rotation)


def test_a_move_arrives_and_comes_back(cell, measure):
    skill, home = InsertionSkill(cell), tip_of(cell)
    for name, goal in (("out", lifted(cell, home)), ("back", home)):
        result = skill.move_to(goal)
        assert result.outcome is Outcome.DONE, result.reason
        error_m = norm(tip_of(cell).position - goal.position)
        measure({f"error_{name}_mm": 1e3 * error_m})
        assert error_m < 0.0003


def test_a_cancelled_move_stops_short_and_stays_there(cell, measure):
    def cancel_once_under_way(event):
        is_moving = isinstance(event, Tick) and event.phase is Phase.MOVE
        if is_moving and norm(event.setpoint_in_base.position - home.position) > LIFT_M / 5:
            skill.cancel()

    skill, home = InsertionSkill(cell, [cancel_once_under_way]), tip_of(cell)
    result = skill.move_to(lifted(cell, home))
    assert result.outcome is Outcome.CANCELLED, result.reason
    travels_m = []
    for _ in range(2):
        cell.clock.sleep_until(cell.clock.now() + cell.arm.timing.delay_s + 0.2)
        travels_m.append(norm(tip_of(cell).position - home.position))
    measure({"travel_mm": 1e3 * travels_m[-1]})
    assert travels_m[-1] < LIFT_M / 2
    assert travels_m[-1] == pytest.approx(travels_m[0], abs=5e-5)
    way_back = InsertionSkill(cell).move_to(home)
    assert way_back.success, way_back.reason


@pytest.mark.timeout(600)
def test_the_peg_is_seated_and_withdrawn(cell, measure):
    events = []
    skill = InsertionSkill(cell, [lambda event: isinstance(event, Tick) and events.append(event)])
    if cell.settings.feeder and not cell.gripper.read().is_holding:
        picked = skill.pick()
        assert picked.outcome is Outcome.DONE, picked.reason
    result = skill.run()
    measure(result.to_json())
    assert result.outcome is Outcome.SEATED, result.reason
    measure({"step_p99_ms": 1e3 * float(np.percentile([tick.late_s for tick in events], 99))})
    is_truly_seated = cell.world is None or cell.world.truth().seated
    if cell.gripper:
        released = skill.release()
        assert released.outcome is Outcome.DONE, released.reason
    withdrawal = skill.extract() if cell.gripper else skill.retract()
    assert withdrawal.outcome is Outcome.DONE, withdrawal.reason
    assert is_truly_seated
