import json
import subprocess
import sys
import time

import pytest

from peg_elite.emulator import EliteEmulator, Fault
from peg_sdk import InputError, StateError
from tests.peg_elite.rig import PUT, RawClient, eventually

HOME_DEG = [0, -90, 90, -90, 90, 0]

MAKERS_CLIENT = """
import json, sys, time
from elite import EC

arm = EC(ip="127.0.0.1")
arm.logger.remove()
arm.connect_ETController("127.0.0.1", int(sys.argv[1]))
arm._PORT = int(sys.argv[2])
seen = {"version": arm.soft_version, "servos": arm.robot_servo_on(), "dh": arm.DH_parameters}
seen["home"] = arm.current_pose
arm.move_joint([10, -90, 90, -90, 90, 0], speed=100)
seen["moved"] = arm.current_joint
arm.TT_init(t=8, lookahead=100)
seen["points"] = [arm.TT_add_joint([10 + step / 10, -90, 90, -90, 90, 0]) for step in range(11)]
arm.monitor_thread_run()
while abs((arm.monitor_info.machinePos[0] or 0) - 11) > 1e-6:
    time.sleep(0.01)
arm.monitor_thread_stop()
seen["frame"] = vars(arm.monitor_info)
seen["pose"] = arm.current_pose
seen["cleared"] = [arm.TT_clear_buff(), arm.TT_state]
print(json.dumps(seen))
"""


def test_the_makers_own_client_powers_up_moves_and_streams(rig):
    rig.emulator.inject(Fault.ESTOP_RELEASED)
    ports = [str(rig.section[key]) for key in ("command_port", "state_port")]
    command = [sys.executable, "-c", MAKERS_CLIENT, *ports]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert (seen["version"], seen["servos"], seen["cleared"]) == ("V3.19.2", True, [True, 0])
    assert seen["dh"] == pytest.approx([96, 122, 418, 0, 398, 0, 98, 89, 0, 0, 0])
    assert seen["home"][:3] == pytest.approx([496, 122, 425])
    assert seen["moved"] == pytest.approx([10, *HOME_DEG[1:]])
    assert seen["points"] == [True] * 11
    frame = seen["frame"]
    assert frame["machinePos"] == pytest.approx([11, *HOME_DEG[1:], 0, 0])
    assert frame["machinePose"][:3] == pytest.approx(seen["pose"][:3])
    assert frame["machineFlangePose"][:3] == pytest.approx(seen["pose"][:3])
    assert (frame["robotState"], frame["robotMode"], frame["servoReady"]) == (3, 2, 1)
    assert (frame["collision"], frame["emergencyStopState"]) == (0, 0)


def test_replies_are_spelled_as_a_real_controller_spells_them(rig):
    with RawClient(rig) as client:
        assert client.line("getRobotState") == b'{"jsonrpc":"2.0","result":"0","id":7}\n'
        assert b'"result":"\\"V3.19.2\\""' in client.line("getSoftVersion")
        assert b'"result":"96"' in client.line("getDH", index=0)
        assert b'"result":"true"' in client.line("stop")
        assert json.loads(client.line("getrobotstate"))["error"]["code"] == -32601
        assert json.loads(client.line("getDH", index=12))["error"]["code"] == -32693
        assert client.ask("get_base_flange_pose", unit_type=0)[5] == pytest.approx(-90)
        for params in (b"", b'"params":[],'):
            client.socket.sendall(b'{"jsonrpc":"2.0","method":"getRobotMode",%s"id":1}\n' % params)
            assert b'"result":"2"' in client.lines.readline()


@pytest.mark.parametrize(("refusal", "sign"), [("error", b"-32693"), ("false", b'"false"')])
def test_even_a_stop_needs_remote_mode(make_rig, refusal, sign):
    rig = make_rig(refusal=refusal)
    rig.emulator.inject(Fault.TEACH_MODE)
    with RawClient(rig) as client:
        assert sign in client.line("stop")
        assert client.ask("getServoStatus") is False


@pytest.mark.parametrize(
    ("malformed", "start"),
    [
        ("error", b'{"jsonrpc":"2.0","error"'),
        ("ignore", b'{"jsonrpc":"2.0","result'),
        ("hang_up", b""),
    ],
)
def test_a_malformed_line(make_rig, malformed, start):
    with RawClient(make_rig(malformed=malformed)) as client:
        client.socket.sendall(b'{oops\n{"method":"getRobotMode","id":1}\n')
        assert client.lines.readline()[:24] == start


@pytest.mark.parametrize(("errors_when_quiet", "key"), [(True, "error"), (False, "result")])
def test_points_get_no_reply_when_replies_are_off(make_rig, errors_when_quiet, key):
    with RawClient(make_rig(errors_when_quiet=errors_when_quiet)) as client:
        stream = {"t": 8, "lookahead": 200, "smoothness": 0, "response_enable": 0}
        assert client.ask("transparent_transmission_init", **stream)
        client.send(PUT, targetPos=HOME_DEG)
        assert client.ask("getRobotMode") == 2
        client.send(PUT, targetPos=[])
        assert key in json.loads(client.line("getRobotMode"))


def test_an_empty_queue_can_raise_an_alarm(make_rig):
    with RawClient(make_rig(empty_queue="alarm")) as client:
        assert client.ask("transparent_transmission_init", t=8, lookahead=20, smoothness=0)
        assert client.ask(PUT, targetPos=HOME_DEG)
        eventually(lambda: client.ask("getRobotState") == 4)


def test_points_sent_at_once_still_run_one_a_period(rig):
    with RawClient(rig) as client:
        assert client.ask("transparent_transmission_init", t=20, lookahead=100, smoothness=0)
        began = time.monotonic()
        for step in range(11):
            assert client.ask(PUT, targetPos=[step / 10, *HOME_DEG[1:]])
        eventually(lambda: client.ask("get_joint_pos")[0] > 0.999)
        assert time.monotonic() - began >= 0.3


def test_a_fault_of_the_served_arm_becomes_an_alarm(rig):
    rig.emulator.arm.stop()
    with RawClient(rig) as client:
        eventually(lambda: client.ask("getRobotState") == 4)
        assert "not started" in client.ask("getAlarmNum")


def test_misuse_is_explained():
    with EliteEmulator() as emulator:
        with pytest.raises(StateError, match="not serving"):
            emulator.inject(Fault.ESTOP)
        assert emulator.serve()["host"] == "127.0.0.1"
        with pytest.raises(InputError, match="choose from link_cut"):
            emulator.inject("fire")
        with pytest.raises(StateError, match="already serving"):
            emulator.serve()
