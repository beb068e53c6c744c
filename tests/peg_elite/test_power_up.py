import itertools
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_elite import power
from peg_elite.alarms import raised_between
from peg_elite.emulator import Fault
from peg_sdk import DeviceError
from tests.peg_elite.rig import PUT, RawClient, eventually

# From the EC66 service manual: three emergency stops, and a joint moved since shutdown.
GRAVE_ALARMS = ("0-1030-45", "0-1030-46", "0-1030-47", "0-1030-4F")
NOT_READY = "0-1800-c9"


def commands(rig):
    return [name for name in rig.emulator.requests if not name.startswith("get") and name != PUT]


@pytest.mark.usefixtures("real_waits")
@pytest.mark.parametrize("brakes_open_at", ["clear_alarm", "servo_on"])
def test_a_cold_arm_is_powered_up_in_order_and_does_not_move(make_rig, brakes_open_at):
    rig = make_rig(cold=True, brakes_open_at=brakes_open_at, brake_release=0.15, brake_test=0.9)
    rig.started()
    assert [name for name, _ in itertools.groupby(commands(rig))] == [
        "set_robot_power_status",
        "clearAlarm",
        "syncMotorStatus",
        "set_servo_status",
        "transparent_transmission_init",
    ]
    assert rig.stays_still(0.3)
    assert rig.height() == pytest.approx(0.425, abs=1e-7)


@pytest.mark.parametrize("refusal", ["error", "false"])
@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Fault.ESTOP, "emergency stop was pressed; release it"),
        (Fault.ESTOP_RELEASED, "emergency stop.*0-1030-45"),
        (Fault.COLLISION, "collision; free the tool"),
        (Fault.ALARM, "alarm; read it at the pendant"),
        (Fault.TEACH_MODE, "TEACH mode; turn the pendant's key to REMOTE"),
    ],
)
def test_only_the_operator_clears_a_fault(make_rig, fault, advice, refusal):
    rig = make_rig(refusal=refusal)
    rig.emulator.inject(fault)
    arm = rig.opened()
    with pytest.raises(DeviceError, match=advice):
        arm.start()
    assert commands(rig) == []
    rig.emulator.recover()
    arm.start()
    assert arm.describe()["servos"] == "on"


@pytest.mark.parametrize("cold", [True, False])
@pytest.mark.parametrize("code", [*GRAVE_ALARMS, NOT_READY])
def test_an_alarm_from_before_our_power_on_is_never_cleared(make_rig, code, cold):
    rig = make_rig(cold=cold, standing_alarm=code)
    with pytest.raises(DeviceError, match=f"at the pendant.*{code}"):
        rig.started()
    assert commands(rig) == []


@pytest.mark.parametrize("newest_alarm", ["first", "last"])
@pytest.mark.parametrize("code", GRAVE_ALARMS)
def test_another_alarm_that_comes_with_the_power_is_not_cleared(make_rig, code, newest_alarm):
    rig = make_rig(
        cold=True,
        old_alarms=(code, *["0-1030-48"] * 4),
        power_on_alarms=(code, NOT_READY),
        newest_alarm=newest_alarm,
    )
    with pytest.raises(DeviceError, match=f"has an alarm.*{code}"):
        rig.started()
    assert commands(rig) == ["set_robot_power_status"]


@pytest.mark.parametrize("newest_alarm", ["first", "last"])
@pytest.mark.parametrize("old_alarms", [GRAVE_ALARMS[:1], (NOT_READY, GRAVE_ALARMS[0]) * 3])
def test_an_old_emergency_stop_does_not_block_a_cold_start(make_rig, old_alarms, newest_alarm):
    arm = make_rig(cold=True, old_alarms=old_alarms, newest_alarm=newest_alarm).started()
    assert arm.describe()["servos"] == "on"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    old=st.lists(st.sampled_from([NOT_READY, *GRAVE_ALARMS[:2]]), max_size=7),
    new=st.lists(st.sampled_from([NOT_READY, GRAVE_ALARMS[3]]), min_size=1, max_size=5),
    order=st.sampled_from([1, -1]),
)
def test_a_new_code_in_the_history_is_never_passed_over(old, new, order):
    before, after = old[-5:][::order], (old + new)[-5:][::order]
    raised = raised_between(before, after)
    assert (GRAVE_ALARMS[3] in raised) == (GRAVE_ALARMS[3] in new)
    assert raised <= set(after)


@pytest.mark.parametrize("fault", [Fault.ESTOP, Fault.ESTOP_RELEASED])
def test_an_emergency_stop_during_power_up_ends_it(make_rig, fault):
    rig = make_rig(cold=True, brake_release=60)

    def press_at_the_brakes():
        eventually(lambda: "syncMotorStatus" in rig.emulator.requests)
        rig.emulator.inject(fault)

    operator = threading.Thread(target=press_at_the_brakes)
    operator.start()
    with pytest.raises(DeviceError, match=r"emergency stop|0-1030-45"):
        rig.started()
    operator.join()
    assert commands(rig).count("clearAlarm") == 1
    assert "set_servo_status" not in commands(rig)


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ({"precise": False}, "calibrate them at the pendant"),
        ({"speed_override": 10}, "speed is 10 %"),
        ({"speed_override": 10, "override_slows_stream": True}, "speed is 10 %"),
        ({"cold": True, "brake_release": 60}, "brakes did not release.*pendant"),
        ({"cold": True, "brake_release": 60, "brakes_open_at": "servo_on"}, "brakes did not"),
        ({"cold": True, "firmware": "V3.11.2"}, "refused clearAlarm"),
        ({"cold": True, "firmware": "V3.11.2", "refusal": "false"}, "refused clearAlarm"),
    ],
)
def test_an_unready_arm_gets_no_stream(make_rig, monkeypatch, switches, message):
    monkeypatch.setattr(power, "BRAKE_WAIT_S", 0.1)
    rig = make_rig(**switches)
    arm = rig.opened()
    for _ in range(2):
        with pytest.raises(DeviceError, match=message):
            arm.start()
    assert "transparent_transmission_init" not in commands(rig)


def test_a_stream_left_open_is_cleared_first(rig):
    with RawClient(rig) as client:
        assert client.ask("transparent_transmission_init", t=8, lookahead=200, smoothness=0.1)
    rig.started()
    assert commands(rig)[1:] == ["tt_clear_servo_joint_buf", "transparent_transmission_init"]


def test_another_job_is_left_alone(rig):
    with RawClient(rig) as client:
        assert client.ask("moveByJoint", targetPos=[90, -90, 90, -90, 90, 0], speed=0.01)
    with pytest.raises(DeviceError, match="running another job"):
        rig.started()
    assert commands(rig) == ["moveByJoint"]


def test_a_stop_ends_a_slow_power_up(make_rig):
    rig = make_rig(cold=True, brake_release=60)
    arm = rig.opened()

    def stop_at_the_brakes():
        eventually(lambda: "get_servo_brake_off_status" in rig.emulator.requests)
        arm.stop()

    stopper = threading.Thread(target=stop_at_the_brakes)
    stopper.start()
    with pytest.raises(DeviceError, match="stopped while powering up"):
        arm.start()
    stopper.join()
    assert "set_servo_status" not in commands(rig)
