"""The driver against the emulator, and the emulator against clients that others wrote."""

import time
from contextlib import ExitStack, closing

import pytest
from pyrobotiqgripper import RobotiqGripper as OutsideModbusClient
from pyrobotiqur import RobotiqGripper as OutsideTextClient

from peg_robotiq.emulator import RobotiqEmulator
from peg_robotiq.emulator.server import FAULTS
from peg_robotiq.gripper import RobotiqGripper
from peg_robotiq.options import RobotiqOptions, Switches
from peg_robotiq.registers import Command, Status
from peg_sdk import DeviceError, Gripper, GripperState, SettingError
from peg_sdk.testing import check_gripper

both_links = pytest.mark.parametrize("link", ["modbus", "text"])


class Fingers(Gripper):
    def __init__(self, *, holds=False, finds_part=False):
        self.is_closed, self.finds_part, self._stops_s = holds, holds or finds_part, 0.0

    def open(self):
        pass

    def close(self):
        pass

    def read(self):
        is_moving = time.monotonic() < self._stops_s
        is_holding = self.is_closed and self.finds_part and not is_moving
        opening = 0.02 * self.finds_part if self.is_closed else 0.085
        return GripperState(time.monotonic(), opening, is_moving, is_holding)

    def grasp(self):
        self.is_closed, self._stops_s = True, time.monotonic() + 0.05

    def release(self):
        self.is_closed, self._stops_s = False, time.monotonic() + 0.05


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(fingers, **switches):
            emulator = stack.enter_context(closing(RobotiqEmulator(Switches(**switches))))
            section = emulator.serve(fingers)
            del section["type"]
            return emulator, RobotiqOptions(**section, timeout=0.6)

        yield serve


def settled(gripper):
    while (state := gripper.read()).is_moving:
        time.sleep(0.005)
    return state


def test_the_registers_are_laid_out_as_the_maker_has_them():
    assert Command(activate=1).words() == [0x0100, 0, 0]
    assert Command(1, 1, 255, 255, 255).words() == [0x0900, 0x00FF, 0xFFFF]
    assert Status.of([0xB900, 0x00FF, 0xBD00]) == (1, 3, 2, 0, 255, 189)


@pytest.mark.parametrize(
    "switches",
    [{"activated": False}, {"link": "text"}, {"link": "text", "ack_newline": True}],
    ids=str,
)
def test_it_keeps_the_contract(serve, switches):
    _, options = serve(Fingers(), **switches)
    assert check_gripper(RobotiqGripper(options), allow_motion=True)["opening_mm"] == 85


@both_links
def test_connecting_and_starting_keep_a_held_part(serve, link):
    emulator, options = serve(Fingers(holds=True), link=link)
    for _ in range(2):
        with RobotiqGripper(options) as gripper:
            gripper.start()
            assert gripper.read().is_holding
    assert emulator.report() == {"strokes": 0}


@both_links
def test_a_grasp_is_judged_only_once_it_is_echoed_and_a_lost_part_shows(serve, link):
    _, options = serve(fingers := Fingers(finds_part=True), link=link, echo_delay=0.15)
    with RobotiqGripper(options) as gripper:
        gripper.grasp()
        assert settled(gripper)[1:] == (pytest.approx(0.02, abs=4e-4), False, True)
        fingers.finds_part = False
        deadline_s = time.monotonic() + 2
        while gripper.read().is_holding:
            assert time.monotonic() < deadline_s
            time.sleep(0.005)


@both_links
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_names_the_gripper(serve, link, fault):
    emulator, options = serve(Fingers(), link=link)

    def grasp():
        gripper.grasp()
        settled(gripper)

    with RobotiqGripper(options) as gripper:
        emulator.inject(fault)
        with pytest.raises(DeviceError, match=r"^gripper: "):
            grasp()


def test_an_outside_modbus_client_activates_it_and_grips(serve):
    _, options = serve(Fingers(finds_part=True), activated=False, echo_delay=0)
    client = OutsideModbusClient(com_port=options.port)
    client.connect()
    client.activate()
    client.close()
    assert client.status()["gOBJ"] == 2
    client.disconnect()


def test_an_outside_text_client_activates_it_and_grips(serve):
    _, options = serve(Fingers(finds_part=True), link="text", activated=False)
    with OutsideTextClient(options.host, options.text_port) as client:
        client.activate()
        assert client.move(255)[1].value == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either"),
        ({"port": "a", "host": "b"}, "either"),
        ({"port": "a", "opening": 0.09}, "85"),
    ],
)
def test_options_that_cannot_be_right_are_refused(options, words):
    with pytest.raises(SettingError, match=words):
        RobotiqOptions(model="2f85", **options)


def test_a_missing_adapter_is_named(tmp_path):
    with pytest.raises(DeviceError, match="cannot open"):
        RobotiqGripper(RobotiqOptions(model="2f85", port=str(tmp_path / "none"))).open()
