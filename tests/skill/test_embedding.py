import asyncio
import gc
import logging
import signal
import threading

import attrs
import numpy as np
import pytest

from peg_sdk import Cell, InputError, InsertionSkill, Outcome, Part, Phase, Pose, StateError, Tick
from peg_sdk.skill.station import claim
from tests.skill.twin import EXACT, blind, near, watch_arm

ABOVE = (0.5, 0.1, 0.2)


def tip_of(cell):
    return cell.arm.read().flange_in_base @ cell.settings.tool.tip_in_flange


def test_the_next_run_is_refused_until_the_peg_is_withdrawn():
    with blind(*EXACT) as cell:
        assert InsertionSkill(cell).run().success
        skill = InsertionSkill(cell)
        elsewhere = attrs.evolve(cell.settings.hole, position=(0.5, -0.1, 0.04))
        with pytest.raises(StateError, match="retract"):
            skill.run(hole=elsewhere)
        with pytest.raises(StateError, match="retract"):
            skill.move_to(Pose((0.5, 0, 0.2)))
        cell.world.release()
        assert skill.retract().outcome == Outcome.DONE
        circle = Part(shape="circle", size=0.02, clearance=0.001, depth=0.015)
        assert skill.run(hole=elsewhere, part=circle).success
        assert cell.world.truth().seated


def test_the_way_to_a_lower_hole_stays_over_the_last_one():
    events = []
    with blind(*EXACT, "hole.position_mm=[550,100,100]") as cell:
        InsertionSkill(cell).run()
        skill = InsertionSkill(cell, [events.append])
        skill.retract()
        events.clear()
        assert skill.run(hole=attrs.evolve(cell.settings.hole, position=(0.55, 0, 0.03))).success
    tips = np.array([e.tip_in_base.position for e in events if isinstance(e, Tick)])
    assert tips[tips[:, 1] > 0.005, 2].min() >= 0.13


def test_move_to_arrives_and_refuses_a_pose_out_of_reach():
    with blind() as cell:
        skill, target = InsertionSkill(cell), Pose.from_rpy((0.45, -0.1, 0.05), (0, 0, 0.3))
        assert skill.move_to(target).success
        assert np.allclose(tip_of(cell).position, target.position, atol=2e-5)
        calls = watch_arm(cell)
        refused = skill.move_to(Pose((1.4, 0, 0.2)))
        assert refused.outcome == Outcome.SAFETY_STOP
        assert "reach" in refused.reason
        assert "command" not in calls


@pytest.mark.parametrize("sign", [1, -1])
def test_move_to_turns_the_short_way_across_180_degrees(sign):
    events = []
    with blind("safety.max_turn_speed_deg_s=180", "world.start_tip_mm=[-50,0,160]") as cell:
        skill = InsertionSkill(cell, [events.append])
        for yaw_deg in (90, 175, -175):
            events.clear()
            result = skill.move_to(Pose.from_rpy(ABOVE, (0, 0, np.radians(sign * yaw_deg))))
            assert result.success, result.reason
    yaws = np.unwrap([event.tip_in_base.rpy[2] for event in events if isinstance(event, Tick)])
    assert np.degrees(np.abs(np.diff(yaws)).sum()) == pytest.approx(10, abs=0.1)


def test_move_to_stops_on_contact_under_the_force_limit():
    with blind(*EXACT, "world.hole_depth_mm=0") as cell:
        result = InsertionSkill(cell).move_to(Pose((0.55, 0.1, 0.02)))
        assert result.outcome == Outcome.SAFETY_STOP
        assert 0 < cell.world.truth().peak_force_n < 50


def test_move_to_comes_down_beside_the_hole_with_a_long_delay():
    with blind("world.delay_ms=200") as cell:
        assert InsertionSkill(cell).move_to(Pose((0.4, -0.2, 0.06))).success
        assert tip_of(cell).position[2] == pytest.approx(0.06, abs=2e-5)


def test_a_contact_is_not_tared_away_and_can_be_left():
    above, through_the_table = Pose((0.4, -0.2, 0.1)), Pose((0.4, -0.2, -0.01))
    with blind(*EXACT) as cell:
        skill = InsertionSkill(cell)
        stopped = skill.move_to(through_the_table)
        assert stopped.outcome == Outcome.SAFETY_STOP
        assert "still presses" in skill.run().reason
        assert skill.move_to(through_the_table).peak_force_n > stopped.peak_force_n
        assert skill.move_to(above).success
        assert skill.run().success


def test_a_cancel_outlives_a_refused_call_and_stops_just_the_next():
    with near() as cell:
        skill = InsertionSkill(cell)
        skill.cancel()
        with pytest.raises(InputError):
            skill.run(hole={})
        calls = watch_arm(cell)
        assert skill.move_to(Pose(ABOVE)).outcome == Outcome.CANCELLED
        assert "command" not in calls
        assert skill.move_to(Pose(ABOVE)).success


def test_a_future_cancels_its_own_run_and_no_later_call():
    began, halted = threading.Event(), threading.Event()
    with blind(*EXACT) as cell:
        skill = InsertionSkill(cell, on_phase=lambda _: (began.set(), halted.wait(30)))
        running = skill.start()
        assert began.wait(30)
        running.cancel()
        halted.set()
        assert running.result(30).outcome == Outcome.CANCELLED
        running = skill.start()
        assert running.result(30).success
        running.cancel()
        assert skill.retract().success


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda skill, _: skill.move_to((0.4, 0, 0.2)), "expected a peg_sdk.Pose, not tuple"),
        (lambda skill, _: skill.move_to(Pose((400, 0, 200))), "a Pose is in m"),
        (lambda skill, _: skill.move_to(Pose(ABOVE, np.zeros((3, 3)))), "rotation"),
        (lambda skill, _: skill.move_to(Pose(ABOVE, 2 * np.eye(3))), "rotation"),
        (lambda skill, _: skill.move_to(Pose(ABOVE, np.diag((1.0, 1, -1)))), "left-handed"),
        (lambda skill, _: skill.move_to(Pose(ABOVE, np.array((0, 0, 1.0)))), "Pose.from_rpy"),
        (lambda skill, _: skill.move_to(Pose(ABOVE, np.full((3, 3), np.nan))), "finite"),
        (lambda skill, _: skill.run(hole={}), "expected a peg_sdk.Hole, not dict"),
        (lambda _, world: world.arrange(obstruction_mm=3), "no option obstruction_mm"),
    ],
)
def test_a_wrong_argument_is_named_before_anything_moves(call, message):
    with blind() as cell:
        calls = watch_arm(cell)
        with pytest.raises(InputError, match=message):
            call(InsertionSkill(cell), cell.world)
        assert "start" not in calls


def test_another_thread_can_cancel_but_not_share_the_arm():
    descending, cancelled = threading.Event(), threading.Event()

    def wait_in_descent(phase):
        if phase == Phase.APPROACH:
            descending.set()
            cancelled.wait(30)

    with blind(*EXACT) as cell:
        skill = InsertionSkill(cell, on_phase=wait_in_descent)
        running = skill.start()
        assert descending.wait(30)
        with pytest.raises(StateError, match="in use"):
            InsertionSkill(cell).run()
        skill.cancel()
        cancelled.set()
        assert running.result().outcome == Outcome.CANCELLED
        assert skill.run().success


def test_cancelling_an_asyncio_task_stops_the_arm_first():
    async def cancel_midway(skill):
        task = asyncio.create_task(skill.run_async())
        await asyncio.to_thread(moving.wait, 30)
        task.cancel()
        asyncio.get_running_loop().call_later(0.05, go_on.set)
        with pytest.raises(asyncio.CancelledError):
            await task

    def wait_once(_):
        moving.set()
        go_on.wait(30)

    moving, go_on = threading.Event(), threading.Event()
    with blind(*EXACT) as cell:
        calls, skill = watch_arm(cell), InsertionSkill(cell, on_phase=wait_once)
        asyncio.run(cancel_midway(skill))
        assert calls[-1] == "stop"
        assert not cell.world.truth().seated
        assert asyncio.run(skill.run_async()).success


def test_devices_that_the_host_owns_are_left_open():
    with blind(*EXACT) as host:
        names = ("part", "hole", "tool", "mounts", "safety")
        settings = {name: getattr(host.settings, name) for name in names}
        devices = {"arm": host.arm, "force_sensor": host.force_sensor, "clock": host.clock}
        with Cell.from_devices(**devices, **settings) as cell:
            assert InsertionSkill(cell).run().success
        assert host.arm.read().joints


def test_a_closed_cell_is_refused():
    with pytest.raises(StateError, match="not open"):
        InsertionSkill(blind()).run()


def test_as_a_library_it_prints_nothing_and_changes_nothing_global(capfd):
    import torch

    def global_state():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        torch_state = torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().sum()
        return handlers, torch_state, logging.root.level, list(logging.root.handlers)

    before = global_state()
    with Cell.from_file("demo") as cell:
        assert InsertionSkill(cell).start().result().success
    assert global_state() == before
    assert capfd.readouterr() == ("", "")


def test_a_call_on_a_real_clock_puts_off_full_garbage_collections(monkeypatch):
    def full_collections_from_hoarding():
        before = gc.get_stats()[2]["collections"]
        hoard = [[] for _ in range(2 * len(gc.get_objects()) + 200_000)]
        del hoard
        return gc.get_stats()[2]["collections"] - before

    with blind() as cell:
        monkeypatch.setattr(cell.clock, "simulated", False)
        with claim(cell, lambda: None):
            assert full_collections_from_hoarding() == 0
        assert full_collections_from_hoarding() > 0
