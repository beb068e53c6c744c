import math
import pickle
import socket

import numpy as np
import pytest

from peg_elite.emulator import Fault, IdealArm
from peg_elite.options import EliteOptions
from peg_elite.plugin import peg_components
from peg_elite.protocol import ArmError, calibrated_kinematics
from peg_sdk import DeviceError, InputError, Pose, SettingError, StateError
from peg_sdk.testing import check_arm
from tests.peg_elite.rig import (
    EC616_FLANGE,
    EC616_JOINTS_DEG,
    EC616_LENGTHS_MM,
    RawClient,
    descend,
    eventually,
)


def test_a_pose_recorded_from_a_real_arm_comes_through_both_ends(make_rig):
    lengths = tuple(length / 1e3 for length in EC616_LENGTHS_MM)
    served = IdealArm(
        tuple(map(math.radians, EC616_JOINTS_DEG)), calibrated_kinematics(lengths, 16)
    )
    served.open()
    rig = make_rig(served, lengths=lengths, subtype=16)
    with RawClient(rig) as client:
        assert [client.ask("getDH", index=i) for i in range(8)] == pytest.approx(EC616_LENGTHS_MM)
        assert client.ask("get_joint_pos") == pytest.approx(EC616_JOINTS_DEG)
        assert client.ask("get_base_flange_pose") == pytest.approx(EC616_FLANGE, abs=2e-5)
    arm = rig.opened()
    flange = arm.read().flange_in_base
    assert 1e3 * flange.position == pytest.approx(EC616_FLANGE[:3], abs=2e-5)
    assert flange.rpy == pytest.approx(EC616_FLANGE[3:], abs=1e-7)
    assert arm.describe()["model"] == "Elite EC616"


def test_the_nominal_ec66_points_down_at_its_published_place(rig):
    flange = rig.opened().read().flange_in_base
    assert flange.position == pytest.approx((0.496, 0.122, 0.425))
    down = Pose.from_rpy((0, 0, 0), (math.pi, 0, -math.pi / 2))
    np.testing.assert_allclose(flange.rotation, down.rotation, atol=1e-9)


def test_the_arms_own_lengths_are_used(make_rig):
    rig = make_rig(lengths=(0.095431, 0.15, 0.4183, 0.12, 0.3978, 0.0921, 0.0982, 0.0893))
    arm = rig.started()
    assert (arm.kinematics.d1, arm.kinematics.d4) == pytest.approx((0.095431, 0.1221))
    target = descend(arm, 10, then_hold=1)
    eventually(lambda: abs(rig.height() - target.position[2]) < 1e-7)


def test_opening_reading_and_closing_only_ask(make_rig):
    rig = make_rig(cold=True)
    with rig.driver(lookahead=None) as arm:
        arm.read()
        arm.stop()
        assert arm.describe()["servos"] == "off"
    assert all(method.startswith("get") for method in rig.emulator.requests)


@pytest.mark.parametrize("fault", [Fault.TEACH_MODE, Fault.ESTOP, Fault.ALARM])
def test_an_arm_that_cannot_move_can_still_be_read(rig, fault):
    rig.emulator.inject(fault)
    arm = rig.opened()
    assert arm.read().flange_in_base.position[2] == pytest.approx(0.425)
    identity = arm.describe()
    assert fault.removesuffix("_mode") in (identity["mode"], identity["state"])


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ({"lengths_reordered": True}, "from the pose that it reports"),
        ({"firmware": "V2.19.2"}, "V2.19.2 is too old"),
        ({"state_port_open": False}, "Modbus off"),
    ],
)
def test_an_unsuitable_controller_is_refused_and_let_go(make_rig, switches, message):
    rig = make_rig(**switches)
    with pytest.raises(DeviceError, match=message):
        rig.opened()
    with RawClient(rig) as client:
        assert client.ask("getRobotType") == 62


def test_a_second_client_is_told_why_it_was_dropped(rig):
    first = rig.opened()
    with pytest.raises(DeviceError, match="one client at a time"):
        rig.opened()
    assert first.describe()["firmware"] == "V3.19.2"


@pytest.mark.parametrize(
    ("fault", "message"),
    [(Fault.LINK_CUT, "no reply to getSoftVersion"), (Fault.FROZEN, "no state frame")],
)
def test_silence_fails_in_bounded_time_and_a_later_open_works(rig, fault, message):
    rig.emulator.inject(fault)
    with pytest.raises(DeviceError, match=message):
        rig.opened(timeout=0.4)
    rig.emulator.recover()
    assert rig.opened().read().joints


def test_a_closed_port_is_named(rig):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        with pytest.raises(DeviceError, match=f"arm: cannot connect to 127.0.0.1:{port}"):
            rig.opened(command_port=port)


def test_swapped_ports_are_named(rig):
    with pytest.raises(DeviceError, match="check command_port"):
        rig.opened(command_port=rig.section["state_port"])


def test_calls_out_of_order_are_refused(rig):
    arm = rig.driver()
    with pytest.raises(StateError, match="not open"):
        arm.read()
    for _ in range(2):
        with arm, pytest.raises(StateError, match="not started"):
            arm.command(arm.read().flange_in_base)
    arm.close()
    arm.stop()


def test_an_arm_with_no_stated_delay_does_not_start(make_rig):
    rig = make_rig(cold=True)
    with pytest.raises(InputError, match=r"arm\.lookahead_ms"):
        rig.started(lookahead=None)
    assert all(method.startswith("get") for method in rig.emulator.requests)


@pytest.mark.parametrize(
    ("lookahead", "measured", "delay"),
    [(None, 0.3, None), (0.2, None, 0.216), (0.2, 0.1, 0.216), (0.2, 0.26, 0.26)],
)
def test_a_measured_delay_only_raises_the_declared_one(lookahead, measured, delay):
    options = EliteOptions(host="127.0.0.1", lookahead=lookahead, measured_delay=measured)
    timing = peg_components()[0].timing(options, None)
    assert (timing and timing.delay_s) == pytest.approx(delay)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": ""}, "not an IPv4 address"),
        ({"host": "127.0.0.1:8055"}, "with no port"),
        ({"lookahead": 0.016}, "at least four periods"),
        ({"period": 0.0083}, "whole milliseconds"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(SettingError, match=message):
        EliteOptions(**{"host": "127.0.0.1", **options})


def test_errors_cross_processes():
    assert str(pickle.loads(pickle.dumps(ArmError("gone")))) == "arm: gone"


@pytest.mark.realtime
def test_the_driver_conforms_to_the_arm_interface(rig):
    assert check_arm(rig.driver(), allow_motion=True)["lag_ms"] > 150
