import asyncio

import numpy as np
import pytest

from peg_sdk import (
    Cell,
    InputError,
    InsertionSkill,
    Outcome,
    Phase,
    Pose,
    Running,
    StateError,
    Tick,
)
from peg_sdk.testing import check_gripper
from tests.skill.twin import blind, true_tip_mm

SURE = ["camera=null", "hole.uncertainty={lateral_mm: 0.1, height_mm: 1}", "tool.grip_error_mm=0.1"]
NEAR_FEEDER = "world.start_tip_mm=[20, -130, 50]"


def feeding(*overrides):
    return Cell.from_file("pallet", [*SURE, NEAR_FEEDER, "pallet=null", *overrides])


def test_the_twin_gripper_keeps_the_contract():
    cell = feeding()
    with cell.world:
        assert check_gripper(cell.gripper, clock=cell.clock)["closing_s"] == pytest.approx(0.304)


def test_a_part_is_picked_seated_let_go_and_pulled_out_again():
    with feeding() as cell:
        skill = InsertionSkill(cell)
        assert skill.pick().outcome == Outcome.DONE
        found = skill.run().hole_in_base
        assert found.position == pytest.approx(cell.world.scene.hole_in_base.position, abs=3e-4)
        assert skill.release().success
        assert skill.retract().duration_s < 0.7  # Open fingers need not creep.
        assert cell.world.truth().seated
        result = skill.extract()
        assert (result.outcome, result.call) == (Outcome.DONE, "extract")
        assert cell.gripper.read().is_holding
        assert true_tip_mm(cell)[2] > 35
        assert cell.world.truth().peak_force_n < 15
        assert not cell.world.truth().stray_contact
        assert skill.run().success
        assert skill.extract().success  # Still held.
        assert true_tip_mm(cell)[2] > 35


def test_a_miss_is_reported_and_the_next_pick_works():
    with feeding("gripper.misses=[1]") as cell:
        skill = InsertionSkill(cell)
        assert skill.pick().outcome == Outcome.MISSED
        empty_handed = skill.run()
        assert (empty_handed.outcome, empty_handed.attempts) == (Outcome.DROPPED, 0)
        assert skill.pick().success
        with pytest.raises(StateError, match="holds a part"):
            skill.pick()


def test_a_part_that_falls_out_on_the_way_is_reported():
    with feeding("gripper.drops=[1]") as cell:
        skill = InsertionSkill(cell)
        assert skill.pick().success
        result = skill.run()
    assert result.outcome == Outcome.DROPPED
    assert "lost the part" in result.reason


def test_fingers_that_meet_something_on_the_way_down_back_out():
    under_the_table = "feeder={position_mm: [525, -90, -30], contact_height_mm: 40}"
    with feeding(
        under_the_table,
        "hole.position_mm=[500, 50, 25]",
        "world={gripper: true, bare_length_mm: 20, start_tip_mm: [20, -130, 70]}",
    ) as cell:
        result = InsertionSkill(cell).pick()
    assert result.outcome == Outcome.MISSED
    assert "met something" in result.reason
    assert result.peak_force_n < 50


def test_calls_that_need_a_gripper_a_feeder_or_a_known_hole_say_so():
    with blind() as cell:
        for call in (InsertionSkill(cell).release, InsertionSkill(cell).extract):
            with pytest.raises(InputError, match="no gripper"):
                call()
        with pytest.raises(InputError, match="no feeder"):
            InsertionSkill(cell).pick()
    with (
        feeding("hole.uncertainty.lateral_mm=5") as cell,
        pytest.raises(InputError, match="cannot find"),
    ):
        InsertionSkill(cell).extract()


def test_any_call_can_be_awaited_and_cancelled_alone():
    async def pick(skill):
        return await Running(skill.pick)

    with feeding() as cell:
        calls = []
        skill = InsertionSkill(cell, on_phase=lambda _: calls and calls[0].cancel())
        assert asyncio.run(pick(skill)).success
        far = cell.settings.hole.pose_in_base @ Pose((0, 0, 0.2))
        with cell.world.lock:
            calls.append(Running(skill.move_to, far))
        assert calls[0].result().outcome == Outcome.CANCELLED
        assert skill.move_to(far).success


def move(*overrides):
    """From under the approach height to another such place, 200 mm from the hole."""
    ticks = []
    with blind("world.start_tip_mm=[0, 0, 10]", *overrides) as cell:
        hole = cell.settings.hole.pose_in_base
        skill = InsertionSkill(cell, [lambda it: isinstance(it, Tick) and ticks.append(it)])
        assert skill.move_to(hole @ Pose((0, -0.2, 0))).success
    moving = [it.setpoint_in_base.position for it in ticks if it.phase == Phase.MOVE]
    return hole.inverse().apply(np.array(moving))


def derivative(path, order):
    return np.linalg.norm(np.diff(path, order, axis=0), axis=1) / 0.008**order


def test_with_no_fixtures_stated_it_creeps_under_the_approach_height():
    path = move()
    is_low = (path[1:, 2] < 0.029) & (path[1:, 1] < -0.1)
    assert derivative(path, 1)[is_low].max() < 0.04


def test_outside_the_fixtures_it_goes_at_full_speed_through_its_corners_with_limited_jerk():
    path = move("safety.fixtures_mm=[[[450, -40, 0], [650, 60, 62]]]")
    assert path[-1] == pytest.approx((0, -0.2, 0), abs=1e-5)
    assert path[(path[:, 1] < -0.04) & (path[:, 1] > -0.14), 2].min() > 0.022
    assert len(path) * 0.008 < 1.6
    assert derivative(path, 1).max() == pytest.approx(0.25, rel=0.02)
    assert derivative(path, 1)[10:-15].min() > 0.03
    assert derivative(path, 3).max() < 2 * 2 / 0.04


def test_a_place_inside_a_fixture_is_come_to_slowly():
    path = move("safety.fixtures_mm=[[[450, -150, 0], [650, -50, 55]]]")
    is_inside = (path[1:, 2] < 0.0145) & (path[1:, 1] < -0.15)
    assert derivative(path, 1)[is_inside].max() < 0.04
