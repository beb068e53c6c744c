import threading

import pytest

from peg_elite import power
from peg_elite.emulator import Fault
from peg_sdk import DeviceError
from tests.peg_elite.rig import PUT, RawClient, eventually


def commands(rig):
    return [name for name in rig.emulator.requests if not name.startswith("get") and name != PUT]


def test_a_cold_arm_is_powered_up_in_order_and_does_not_move(make_rig):
    rig = make_rig(cold=True, brake_release=0.15)
    rig.started()
    assert commands(rig) == [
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


def test_an_emergency_stop_that_cut_the_power_is_not_cleared_as_a_power_on_alarm(make_rig):
    rig = make_rig(cold=True)
    rig.emulator.inject(Fault.ESTOP_RELEASED)
    with pytest.raises(DeviceError, match="emergency stop"):
        rig.started()
    assert commands(rig) == []


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ({"precise": False}, "calibrate them at the pendant"),
        ({"speed_override": 10}, "speed is 10 %"),
        ({"speed_override": 10, "override_slows_stream": True}, "speed is 10 %"),
        ({"cold": True, "brake_release": 60}, "brakes did not release.*pendant"),
        ({"cold": True, "firmware": "V3.11.2"}, "refused clearAlarm"),
        ({"cold": True, "firmware": "V3.11.2", "refusal": "false"}, "refused clearAlarm"),
    ],
)
def test_an_unready_arm_gets_no_stream(make_rig, monkeypatch, switches, message):
    monkeypatch.setattr(power, "BRAKE_WAIT_S", 0.1)
    rig = make_rig(**switches)
    with pytest.raises(DeviceError, match=message):
        rig.started()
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
