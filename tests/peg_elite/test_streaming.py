import math
import statistics
import time

import pytest

from peg_elite.emulator import Fault
from peg_sdk import DeviceError, Pose
from tests.peg_elite.rig import PUT, descend, eventually


@pytest.mark.parametrize(
    "switches",
    [
        {},
        {"firmware": "V3.11.2", "joint_count": 8, "frame_size": 365, "replies": "split"},
        {"cold": True, "servo_ready_means": "brakes", "frame_size": 607, "replies": "merged"},
        {"refusal": "false", "malformed": "hang_up", "errors_when_quiet": False, "queue_size": 60},
        {"reply_delay": 0.002, "running_delay": 0.3, "empty_queue": "wait_again"},
        {"wait_from": "init", "running_while_streaming": False, "empty_queue": "alarm"},
        {"disconnect": "clear", "override_slows_stream": True, "smoothing": 0.02},
    ],
    ids=str,
)
def test_every_kind_of_controller_follows_and_stops(make_rig, switches):
    rig = make_rig(**switches)
    arm = rig.started()
    target = descend(arm, 10, then_hold=45)
    assert arm.read().flange_in_base.position == pytest.approx(target.position, abs=2e-5)
    arm.stop()
    assert arm.describe()["state"] == "stopped"
    assert rig.emulator.underruns == 0


@pytest.mark.realtime
@pytest.mark.parametrize("wait_from", ["first_point", "init"])
def test_the_true_delay_is_just_under_the_declared_one(make_rig, wait_from):
    rig = make_rig(wait_from=wait_from)
    arm, lags = rig.started(), []
    descend(arm, 70, each=lambda index: lags.append(index * 0.008 - (0.425 - rig.height()) / 0.02))
    assert 0.19 <= statistics.median(lags[40:]) <= arm.timing.delay_s + 1e-6


@pytest.mark.parametrize("empty_queue", ["wait_again", "alarm"])
def test_an_overrun_neither_empties_nor_lengthens_the_queue(make_rig, empty_queue):
    rig = make_rig(empty_queue=empty_queue)
    arm = rig.started(lookahead=0.4)
    descend(arm, 130, each=lambda index: time.sleep(0.12 * (index == 60)))
    depths = rig.emulator.queue_depths
    assert rig.emulator.underruns == 0
    assert min(depths) <= 40
    assert 45 <= max(depths[-30:]) <= 54


@pytest.mark.parametrize("wait_from", ["first_point", "init"])
def test_the_queue_is_fed_until_the_first_command(make_rig, wait_from):
    rig = make_rig(empty_queue="alarm", wait_from=wait_from)
    arm = rig.started(lookahead=0.3)
    time.sleep(0.45)
    target = descend(arm, 5, then_hold=50)
    assert rig.height() == pytest.approx(target.position[2], abs=1e-7)


@pytest.mark.parametrize(
    "switches", [{"frame_period": 0.00825}, {"reopen_delay": 0.3, "wait_from": "init"}], ids=str
)
def test_an_arm_held_still_builds_no_queue_and_then_follows(make_rig, switches):
    rig = make_rig(queue_drift=20, empty_queue="alarm", **switches)
    arm = rig.started()
    descend(arm, 1, then_hold=190)
    assert rig.emulator.requests.count("transparent_transmission_init") == 2
    assert rig.emulator.queue_depths[-1] <= 38  # One stream would have 52 by now.
    target = descend(arm, 3, then_hold=45)
    assert rig.height() == pytest.approx(target.position[2], abs=1e-7)


@pytest.mark.parametrize("empty_queue", ["hold", "wait_again", "alarm"])
def test_a_stall_beyond_the_lookahead_ends_the_stream_and_its_backlog(make_rig, empty_queue):
    rig = make_rig(empty_queue=empty_queue)
    arm = rig.started()
    with pytest.raises(DeviceError, match=r"queue ran dry|alarm"):
        descend(arm, 200, each=lambda index: time.sleep(0.3 * (index == 10)))
    assert rig.emulator.requests.count(PUT) <= 12
    arm.stop()
    arm_is_usable_again(rig, arm)


def arm_is_usable_again(rig, arm):
    rig.emulator.recover()
    arm.start()
    target = descend(arm, 3, then_hold=35)
    assert rig.height() == pytest.approx(target.position[2], abs=1e-7)


def test_points_sent_too_fast_do_not_pile_up(rig):
    arm = rig.started()
    top = arm.read().flange_in_base

    def flood():
        for index in range(1, 2000):
            arm.command(Pose(top.position - (0, 0, 1e-5 * index), top.rotation))
            time.sleep(0.0005)

    with pytest.raises(DeviceError, match="faster than one in 8 ms"):
        flood()
    eventually(lambda: rig.emulator.queue_depths)
    assert max(rig.emulator.queue_depths) <= 30


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ({"reply_delay": 0.016}, "queue ran dry"),
        ({"queue_size": 10}, "refused tt_put|alarm"),
        ({"queue_size": 10, "refusal": "false"}, "refused tt_put|alarm"),
        ({"extra_delay": 0.3}, "trails its set-points.*measured_delay_ms"),
    ],
)
def test_a_controller_that_cannot_keep_up_is_a_fault(make_rig, switches, message):
    arm = make_rig(**switches).started()
    with pytest.raises(DeviceError, match=message):
        descend(arm, 400)


@pytest.mark.parametrize(
    ("offset", "message"),
    [((0, 0, 0.05), "in one period"), ((2, 0, 0), "reach"), ((math.nan, 0, 0), "nan")],
)
def test_an_impossible_point_is_never_sent(rig, offset, message):
    arm = rig.started()
    here = arm.read().flange_in_base
    with pytest.raises(DeviceError, match=message):
        arm.command(Pose(here.position + offset, here.rotation))
    assert rig.stays_still()


def test_commands_and_reads_do_not_wait_for_a_dead_link(rig):
    arm = rig.started(lookahead=1.0)
    rig.emulator.inject(Fault.LINK_CUT)
    time.sleep(0.05)
    began = time.monotonic()
    descend(arm, 5)
    assert time.monotonic() - began < 0.5
    assert arm.read().time_s < began + 0.02
