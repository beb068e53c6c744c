"""The skill's use of a locator, with scripted ones."""

import os

import numpy as np
import pytest

from peg_sdk import (
    Cell,
    Estimate,
    Frame,
    InsertionSkill,
    Intrinsics,
    Locator,
    Observation,
    Outcome,
    PegError,
    Phase,
    PhaseChanged,
    Policy,
    Pose,
    Sighting,
    Unseen,
)
from peg_sdk.skill.inference import WorkerInference
from tests.skill.twin import run

HOLE = Pose((0.55, 0.1, 0.04))
FRAME = Frame(0.0, np.zeros((48, 64, 3), np.uint8), Intrinsics(64, 48, 38, 38, 32, 24))


class Says(Locator):
    def __init__(self, finding):
        self.finding = finding

    def reset(self, task, mount):
        pass

    def update(self, frame, flange_in_base):
        return self.finding


def sure_of(offset_mm):
    return Estimate(HOLE @ Pose(np.array(offset_mm) / 1e3), np.diag((1e-9, 1e-9, 1e-9, 1e-7)))


def cell_with(finding, *overrides, frame_time=None):
    settings = ["policy={type: servo}", "locator=null", "world.peg_offset_mm=[0,0,0]"]
    truth = ["world.hole_offset_mm=[5,-4,1]", "world.hole_yaw_deg=0", "world.stiffness_n_mm=26"]
    cell = Cell.from_file("demo", [*settings, *truth, *overrides])
    cell.locator = Says(finding)
    cell.camera.read = lambda: FRAME._replace(time_s=frame_time or cell.clock.now())
    return cell


def test_a_rim_seen_too_low_is_felt_before_the_bottom_is_called_an_obstruction():
    result, truth, _ = run(cell_with(sure_of((5, -4, -1.9))))
    assert result.success
    assert truth.seated
    assert result.depth_m == pytest.approx(0.02, abs=0.0005)


def test_the_rebound_of_a_hard_pressed_peg_is_not_taken_for_a_reversed_sensor():
    result, truth, _ = run(cell_with(sure_of((5, -4.6, -0.9)), "world.delay_ms=200"))
    assert result.success
    assert 30 < truth.peak_force_n < 50


def test_an_obstruction_within_the_stated_heights_is_still_one():
    result, _, _ = run(cell_with(sure_of((5, -4, 1)), "world.obstruction_mm=1.5"))
    assert result.outcome == Outcome.BLOCKED
    assert result.depth_m == pytest.approx(0.0185, abs=0.0005)


@pytest.mark.parametrize("error_ms", [-25, 25])
def test_frames_stamped_early_or_late_still_place_the_rim(error_ms):
    cell = Cell.from_file("demo", [f"camera.stamp_error_ms={error_ms}"], seed=1)
    events = []
    with cell:
        assert InsertionSkill(cell, [events.append]).run().success
        scene = cell.world.scene
    *_, last = (e.finding for e in events if isinstance(e, Sighting) and e.finding)
    peg = scene.hole_in_base.inverse() @ last.hole_in_base @ Pose(scene.peg_offset)
    assert abs(peg.position[2]) < 3 * last.covariance[2, 2] ** 0.5 < 0.0015


def test_a_good_estimate_takes_the_peg_straight_in():
    result, truth, ticks = run(cell_with(sure_of((5, -4, 1))))
    assert truth.seated
    assert Phase.SEARCH not in {tick.phase for tick in ticks}
    assert result.depth_uncertainty_m < 0.0003
    assert "camera" not in result.reason


@pytest.mark.parametrize("delay_ms", [16, 200])
def test_a_confidently_wrong_height_cannot_take_the_force_past_its_limit(delay_ms):
    wrong = cell_with(sure_of((3, -4, -2)), f"world.delay_ms={delay_ms}", "safety.time_limit_s=4")
    assert 15 < run(wrong)[1].peak_force_n < 50


def test_a_confidently_wrong_place_is_given_up_for_touch():
    result, truth, _ = run(cell_with(sure_of((-5, 4, 1))))
    assert result.success
    assert truth.seated


def test_an_estimate_outside_the_stated_uncertainty_is_not_followed():
    result, _, _ = run(cell_with(sure_of((40, 0, 0)), "skill.when_unseen=stop"))
    assert result.outcome == Outcome.HOLE_NOT_SEEN
    assert "outside hole.uncertainty" in result.reason


def test_an_unseen_hole_is_searched_for_by_touch_or_reported_with_the_reason():
    result, truth, _ = run(cell_with(Unseen("the image is dark")))
    assert (result.success, truth.seated) == (True, True)
    assert "the camera did not see the hole: the image is dark" in result.reason
    result, truth, _ = run(cell_with(Unseen("the image is dark"), "skill.when_unseen=stop"))
    assert result.outcome == Outcome.HOLE_NOT_SEEN
    assert "the image is dark" in result.reason
    assert truth.peak_force_n == 0


def test_an_estimate_withdrawn_on_the_way_down_no_longer_vouches_for_the_hole():
    def withdraw(event):
        if isinstance(event, PhaseChanged) and event.phase == Phase.DESCEND:
            cell.locator.finding = Unseen("it was a shadow")

    bare_floor = ["world.hole_depth_mm=0", "world.hole_offset_mm=[0,0,-20]"]
    cell = cell_with(sure_of((0, 0, -2)), *bare_floor, "safety.max_speed_mm_s=100")
    result, _, _ = run(cell, withdraw)
    assert result.outcome == Outcome.NO_BOTTOM
    assert "felt no walls" in result.reason


def test_a_frozen_camera_stops_the_arm():
    result, _, _ = run(cell_with(sure_of((5, -4, 1)), frame_time=0.1))
    assert result.outcome == Outcome.DEVICE_FAULT
    assert result.reason.startswith("camera")


def test_the_worker_answers_from_another_process_and_reports_its_failures():
    class Pid(Policy):
        def act(self, observation):
            print("a plugin may print")
            return np.full(3, os.getpid() / float(observation.goal[0].item()))

    def ask(goal):
        asked = Observation(np.zeros(3), np.zeros(3), np.full(3, goal))
        return worker.submit("look", FRAME, None, asked).result(60)

    worker = WorkerInference(None, Pid())
    try:
        pid = int(ask(1.0).target[0])
        assert pid != os.getpid()
        with pytest.raises(PegError, match="ZeroDivisionError"):
            ask(0.0)
        os.kill(pid, 9)
        with pytest.raises(PegError, match="has died"):
            ask(1.0)
    finally:
        worker.close()
