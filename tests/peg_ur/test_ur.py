"""The drivers against the emulator, and the emulator against `ur_rtde`."""

import subprocess
import sys
import time
from contextlib import ExitStack, closing

import numpy as np
import pytest

from peg_sdk import (
    Arm,
    ArmState,
    ArmTiming,
    ChainKinematics,
    DeviceError,
    ForceReading,
    ForceSensor,
    InputError,
    Pose,
    UniversalKinematics,
    Wrench,
    dh_link,
    load_cell,
    norm,
)
from peg_sdk.testing import check_arm, check_force_sensor
from peg_ur.arm import UrArm
from peg_ur.emulator import UrEmulator
from peg_ur.force_sensor import UrForceSensor
from peg_ur.options import ArmOptions, Switches

HOME = Pose.from_rpy((0.5, 0.1, 0.3), (np.pi, 0.2, 0.7))
LOAD = Wrench(np.array((3.0, -2.0, 12.0)), np.array((0.1, 0.2, -0.3)))


class Instant(Arm):
    timing, flange, is_started = ArmTiming(0.008, 0), HOME, False

    def open(self):
        pass

    def close(self):
        pass

    def read(self):
        return ArmState(time.monotonic(), self.flange)

    def start(self):
        self.is_started = True

    def command(self, flange_in_base):
        self.flange = flange_in_base

    def stop(self):
        self.is_started = False


class Pressed(ForceSensor):
    def open(self):
        pass

    def close(self):
        pass

    def read(self):
        return ForceReading(time.monotonic(), LOAD)


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(**switches):
            emulator, arm = (
                stack.enter_context(closing(UrEmulator(Switches(**switches)))),
                Instant(),
            )
            emulator.serve(arm)
            emulator.serve(Pressed())
            return emulator, arm, ArmOptions(host=emulator.host, timeout=2)

        yield serve


def hold(arm, seconds):
    here = arm.read().flange_in_base
    for _ in range(round(seconds / 0.008)):
        arm.command(here)
        if time.monotonic() - arm.read().time_s > 0.2:
            raise DeviceError("arm", "stale")
        time.sleep(0.008)


def test_a_real_ur10e_s_calibration_is_solved_though_its_links_lie_hundreds_of_metres_out():
    """The values are in the calibration notes of the maker's ROS 2 driver."""
    theta = (-2.4147806894359e-07, 1.60233952386695, -1.68607190752171, 0.0837331147700119, 0, 0)
    a = (2.122348655e-05, 0.0193171326277006, -0.569251663611088, -4.6140902e-05, -6.3928e-05, 0)
    d = (0.180539811714, 439.140974079901, -446.027059806332, 7.0603368964236, 0.1198113, 0.1156709)
    alpha = (1.57014608044, 0.0013941666682559, 0.00693818880325995, 1.5699846854, -1.570385206, 0)
    nominal, joints = UniversalKinematics.named("ur10e"), (0.3, -1.4, 1.5, -1.6, -1.5, 0.4)
    arm = ChainKinematics(
        links=list(map(dh_link, d, a, alpha, theta)),
        joint_ranges=nominal.joint_ranges,
        joint_speeds=nominal.joint_speeds,
        nominal=nominal,
    )
    flange = arm.forward(joints)
    assert 0.0003 < norm(flange.position - nominal.forward(joints).position) < 0.003
    assert arm.inverse(flange, np.add(joints, 0.05)) == pytest.approx(joints, abs=1e-6)


@pytest.mark.realtime
def test_the_arm_keeps_the_contract_from_a_cold_start(serve):
    emulator, _, options = serve(powered=False)
    assert check_arm(UrArm(options), allow_motion=True)["arrival_error_mm"] < 0.01
    assert (emulator.report()["programs"], emulator.report()["watchdog"]) == (2, 0)


def test_the_pose_is_the_calibrated_one_and_opening_starts_nothing(serve):
    emulator, _, options = serve()
    with UrArm(options) as arm:
        _, flange, joints = arm.read()
        assert arm.describe()["model"] == "UR5e"
    assert flange.position == pytest.approx(HOME.position, abs=1e-6)
    assert norm(UniversalKinematics.named("ur5e").forward(joints).position - HOME.position) > 2e-4
    assert emulator.report()["programs"] == 0


@pytest.mark.realtime
def test_the_sensor_reads_in_the_flange_s_axes(serve):
    assert check_force_sensor(UrForceSensor(serve()[2]), load=LOAD)["seen_rate_hz"] > 100


@pytest.mark.realtime
@pytest.mark.parametrize("zeroes_after", [-0.03, 0, 0.03])
def test_a_program_s_start_does_not_hide_a_standing_force(serve, zeroes_after):
    _, _, options = serve(zeroes_after=zeroes_after)
    with UrArm(options) as arm, UrForceSensor(options) as sensor:
        for _ in range(2):
            arm.start()
            assert np.ravel(sensor.read().wrench) == pytest.approx(np.ravel(LOAD), abs=1e-6)
            arm.stop()
        with UrForceSensor(options) as newcomer:
            assert np.ravel(newcomer.read().wrench) == pytest.approx(0, abs=1e-6)


@pytest.mark.realtime
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("protective_stop", "protective stop"),
        ("estop", "emergency stop"),
        ("program_stopped", "program was stopped"),
        ("local_mode", "program was stopped"),
        ("slider", "slider is at 50%"),
        ("scaling", "slowed itself"),
        ("hang_up", "lost the connection"),
        ("garbage", "lost the connection"),
        ("frozen", "stale"),
        ("link_cut", "stale"),
    ],
)
def test_each_fault_stops_the_arm_and_nothing_is_unlocked(serve, monkeypatch, fault, words):
    monkeypatch.setattr("peg_ur.arm.STOP_S", 0.2)
    emulator, twin, options = serve()
    with UrArm(ArmOptions(host=options.host, timeout=0.3)) as arm:
        arm.start()
        emulator.inject(fault)
        with pytest.raises(DeviceError, match=f"^arm: .*{words}"):
            hold(arm, 1)
        if words in ("lost the connection", "stale"):
            with pytest.raises(DeviceError, match="did not confirm"):
                arm.stop()
    assert not twin.is_started
    assert (emulator.report()["program"], emulator.report()["unlocks"]) == ("stopped", 0)


@pytest.mark.parametrize(
    ("fault", "words"),
    [("protective_stop", "at the pendant"), ("local_mode", "Remote Control"), ("slider", "100%")],
)
def test_an_arm_that_is_not_ready_is_not_started(serve, fault, words):
    emulator, _, options = serve()
    emulator.inject(fault)
    with UrArm(options) as arm, pytest.raises(DeviceError, match=words):
        arm.start()
    assert emulator.report()["programs"] == emulator.report()["unlocks"] == 0


def test_another_generation_of_controller_is_refused(serve):
    with pytest.raises(DeviceError, match="version 3"):
        UrArm(serve(version=3)[2]).open()


@pytest.mark.realtime
def test_the_watchdog_stops_the_arm_when_the_host_dies(serve):
    emulator, twin, options = serve()
    code = f"""
import os
from peg_ur.arm import UrArm
from peg_ur.options import ArmOptions
arm = UrArm(ArmOptions(host={options.host!r}))
arm.open()
arm.start()
os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -9
    time.sleep(0.25)
    assert emulator.report()["watchdog"] == 1
    assert not twin.is_started


@pytest.mark.realtime
def test_ur_rtde_reads_it_servos_it_and_zeroes_its_sensor(serve):
    _, twin, options = serve()
    code = f"""
import time
import rtde_control, rtde_receive
receive = rtde_receive.RTDEReceiveInterface({options.host!r})
assert abs(receive.getActualTCPPose()[0] - 0.5) < 1e-6 and any(receive.getActualTCPForce())
control = rtde_control.RTDEControlInterface({options.host!r})
joints = receive.getActualQ()
for _ in range(20):
    joints[0] += 0.001
    assert control.servoJ(joints, 0, 0, 0.008, 0.03, 2000)
    time.sleep(0.008)
assert control.servoStop() and control.zeroFtSensor()
time.sleep(0.05)
assert abs(receive.getActualQ()[0] - joints[0]) < 1e-6
assert max(map(abs, receive.getActualTCPForce())) < 1e-6
control.stopScript()"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=30)
    assert norm(twin.flange.position - HOME.position) == pytest.approx(0.02 * 0.51, rel=0.02)


def test_a_mount_that_is_not_the_built_in_sensor_s_is_refused():
    with pytest.raises(InputError, match="compensated: true"):
        load_cell("blind", ["force_sensor={type: ur, host: arm.invalid}"])
