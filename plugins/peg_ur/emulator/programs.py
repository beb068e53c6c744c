"""What the two known programs do. No URScript is interpreted: each is told by its first lines."""

import re
from abc import ABC, abstractmethod

from peg_sdk import Joints
from peg_ur import script
from peg_ur.options import SLOTS
from peg_ur.rtde import State


class Playing(ABC):
    """A program under way.

    Attributes:
        outputs: The registers that it has written.
        watchdog_s: How long the inputs may go unwritten before it is stopped.
        zeroes_sensor: Whether it has asked for that; the controller takes this back.
    """

    def __init__(self) -> None:
        self.outputs: State = {}
        self.watchdog_s = float("inf")
        self.has_ended = self.zeroes_sensor = False

    @abstractmethod
    def hear(self, inputs: State) -> None:
        """Take in the input registers, each time that they are written."""

    @abstractmethod
    def target(self, *, is_on_time: bool) -> Joints | None:
        """Run one period, and return the joints to go to, if any."""


class PegSdk(Playing):
    """As `script_for` has it. Set-points that the emulator is itself too late for are not lost."""

    def __init__(self, key: int) -> None:
        super().__init__()
        self._key, self._taken, self._newest = key, 0, 0
        self._points: dict[int, Joints] = {}
        self.outputs[script.ECHO], self.watchdog_s = key, 1 / script.WATCHDOG_HZ

    def hear(self, inputs: State) -> None:
        self.has_ended = self.has_ended or inputs.get(script.KEY) != self._key
        self._newest = inputs.get(script.NEWEST, 0)
        for number in range(max(self._taken + 1, self._newest - SLOTS + 1), self._newest + 1):
            slot = script.RING[6 * (number % SLOTS) :][:6]
            self._points[number] = tuple(inputs[name] for name in slot)

    def target(self, *, is_on_time: bool) -> Joints | None:
        oldest = self._newest - SLOTS if is_on_time else 0
        self._taken = min(max(self._taken, oldest) + 1, self._newest)
        point = self._points.get(self._taken)
        self._points = {number: it for number, it in self._points.items() if number > self._taken}
        return point


class UrRtde(Playing):
    """The control script of the `ur_rtde` library, as far as `servoJ` needs it."""

    _READY, _DONE = 1, 2
    _NOTHING, _ZERO_SENSOR, _SERVO_J, _WATCHDOG, _END = 0, 8, 11, 35, 255

    def __init__(self) -> None:
        super().__init__()
        self._target: Joints | None = None
        self.outputs["output_int_register_0"] = self._READY

    def hear(self, inputs: State) -> None:
        command = inputs.get("input_int_register_0", self._NOTHING)
        numbers = tuple(inputs.get(f"input_double_register_{index}", 0.0) for index in range(6))
        self.has_ended, self.zeroes_sensor = command == self._END, command == self._ZERO_SENSOR
        if command == self._SERVO_J:
            self._target = numbers
        elif command == self._WATCHDOG and numbers[0] > 0:
            self.watchdog_s = 1 / numbers[0]
        is_answered = command not in (self._NOTHING, self._SERVO_J)
        self.outputs["output_int_register_0"] = self._DONE if is_answered else self._READY

    def target(self, *, is_on_time: bool) -> Joints | None:
        return self._target


def program_in(text: str) -> Playing | None:
    """Return the program that a text is, once enough of it has come."""
    found = re.search(r"write_output_integer_register\(\d+, (\d+)\)", text)
    if found and text == script.script_for(int(found[1])):
        return PegSdk(int(found[1]))
    return UrRtde() if "def rtde_control():" in text else None
