import subprocess
import sys
import threading
import time

import pytest

from peg_elite import power
from peg_elite.emulator import Fault
from peg_sdk import DeviceError, StateError
from tests.peg_elite.rig import PUT, descend, eventually

QUEUED_TRAVEL = 0.02 * 0.216


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(power, "STOP_WAIT_S", 0.1)
    monkeypatch.setattr(power, "STOP_REPLY_S", 0.1)


def no_point_follows_the_stop(rig):
    requests = rig.emulator.requests
    return PUT not in requests[requests.index("stop") :]


@pytest.mark.parametrize(
    "switches",
    [{}, {"running_while_streaming": False, "smoothing": 0.03}, {"running_delay": 5}],
    ids=str,
)
def test_a_stop_from_another_thread_drops_the_queue(make_rig, switches):
    rig = make_rig(**switches)
    arm, sent = rig.started(), []
    stopper = threading.Thread(target=arm.stop)

    def each(index):
        sent.append(index)
        if index == 35:
            stopper.start()

    with pytest.raises(StateError, match="not started"):
        descend(arm, 500, each=each)
    stopper.join()
    arm.stop()
    at_stop = rig.height()
    time.sleep(0.25)
    assert rig.height() == pytest.approx(at_stop, abs=3e-5)
    assert 0 < 0.425 - at_stop < 0.02 * 0.008 * (sent[-1] - 5)
    assert no_point_follows_the_stop(rig)


def test_a_stop_while_the_stream_is_being_renewed_opens_no_new_one(make_rig):
    rig = make_rig(reopen_delay=0.4)
    arm = rig.started()
    eventually(lambda: "tt_clear_servo_joint_buf" in rig.emulator.requests)
    arm.stop()
    assert rig.emulator.requests.count("transparent_transmission_init") == 1
    assert no_point_follows_the_stop(rig)


def test_closing_stops_the_arm(rig):
    arm = rig.started()
    descend(arm, 30)
    arm.close()
    assert rig.stays_still()
    assert no_point_follows_the_stop(rig)


@pytest.mark.parametrize(
    ("fault", "switches", "message"),
    [
        (Fault.ESTOP, {}, "emergency stop"),
        (Fault.ESTOP, {"frame_size": 365, "refusal": "false"}, "pendant"),
        (Fault.ALARM, {}, "alarm"),
        (Fault.COLLISION, {}, "collision"),
        (Fault.TEACH_MODE, {}, "REMOTE"),
        (Fault.TEACH_MODE, {"refusal": "false"}, "REMOTE"),
        (Fault.HANG_UP, {}, "lost the .* connection"),
        (Fault.GARBAGE_FRAMES, {}, "state port sent garbage"),
        (Fault.GARBAGE_REPLIES, {}, "command port sent garbage"),
        (Fault.STRAY_ERROR, {}, "stray error"),
    ],
    ids=str,
)
def test_a_fault_in_motion_is_named_and_the_stop_is_confirmed(make_rig, fault, switches, message):
    rig = make_rig(**switches)
    arm = rig.started()
    with pytest.raises(DeviceError, match=message) as raised:
        descend(arm, 500, each=lambda index: index == 30 and rig.emulator.inject(fault))
    assert raised.value.device == "arm"
    arm.stop()
    assert rig.stays_still(0.1)
    assert no_point_follows_the_stop(rig)
    assert not {"clearAlarm", "resetCollisionState"} & set(rig.emulator.requests)


def test_frozen_frames_keep_their_old_stamp(rig):
    arm = rig.started()
    rig.emulator.inject(Fault.FROZEN)
    eventually(lambda: time.monotonic() - arm.read().time_s > 0.15)
    arm.stop()
    with pytest.raises(DeviceError, match="frames have stopped"):
        arm.start()


@pytest.mark.usefixtures("impatient")
def test_an_acknowledged_stop_that_did_nothing_is_reported_until_one_works(rig):
    arm = rig.started()
    rig.emulator.inject(Fault.IGNORE_STOP)
    for _ in range(2):
        with pytest.raises(DeviceError, match=r"not confirmed.*press the emergency stop"):
            arm.stop()
    rig.emulator.recover()
    eventually(lambda: stops(arm))
    assert arm.describe()["state"] == "stopped"


def stops(arm):
    try:
        arm.stop()
    except DeviceError:
        return False
    return True


@pytest.mark.usefixtures("impatient")
def test_closing_reports_a_failed_stop_and_still_lets_go(rig):
    arm = rig.started()
    rig.emulator.inject(Fault.IGNORE_STOP)
    with pytest.raises(DeviceError, match="not confirmed"):
        arm.close()
    with pytest.raises(StateError, match="not open"):
        arm.read()


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("empty_queue", ["hold", "alarm"])
def test_with_the_link_cut_the_arm_runs_out_its_queue_and_holds(make_rig, empty_queue):
    rig = make_rig(empty_queue=empty_queue)
    arm, at_cut = rig.started(), []

    def cut(index):
        if index == 35:
            rig.emulator.inject(Fault.LINK_CUT)
            at_cut.append(rig.height())

    with pytest.raises(DeviceError, match="no reply"):
        descend(arm, 500, each=cut)
    with pytest.raises(DeviceError, match="not confirmed"):
        arm.stop()
    assert rig.stays_still(0.1)
    assert 0 < at_cut[0] - rig.height() <= 1.1 * QUEUED_TRAVEL
    arm.close()


RUNNER = """
import sys
from peg_elite.arm import EliteArm
from peg_elite.options import EliteOptions
from tests.peg_elite.rig import descend
command, state = map(int, sys.argv[1:])
options = EliteOptions(host="127.0.0.1", command_port=command, state_port=state, lookahead=0.2)
with EliteArm(options) as arm:
    arm.start()
    descend(arm, 1000)
"""


@pytest.mark.parametrize("disconnect", ["run_out", "clear"])
def test_with_the_runner_killed_the_arm_goes_no_further_than_its_queue(
    make_rig, pytestconfig, disconnect
):
    rig = make_rig(disconnect=disconnect)
    ports = [str(rig.section[key]) for key in ("command_port", "state_port")]
    command = [sys.executable, "-c", RUNNER, *ports]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath) as runner:
        try:
            eventually(lambda: rig.height() < 0.424, seconds=60)
        finally:
            runner.kill()
        at_kill = rig.height()
    time.sleep(0.3)
    assert rig.stays_still()
    assert at_kill - rig.height() <= 1.1 * QUEUED_TRAVEL
    assert "stop" not in rig.emulator.requests
