"""One connection to each of the controller's ports."""

import socket
import struct
import time

from peg_ur import dashboard, protocol
from peg_ur.emulator.controller import Controller
from peg_ur.emulator.fields import type_of
from peg_ur.emulator.programs import program_in
from peg_ur.options import Switches
from peg_ur.protocol import Recipe, SafetyMode, packet, take_packets

_FASTEST_HZ = 500


class Client:
    """Takes scripts, as the primary, secondary and real-time ports do."""

    def __init__(self, link: socket.socket, controller: Controller, switches: Switches) -> None:
        self.link, self._controller, self._switches = link, controller, switches
        self._received, self._has_played = bytearray(), False
        self.greet()

    def greet(self) -> None:
        """Send what comes unasked."""

    def take(self, data: bytes) -> None:
        """Act on what has come."""
        self._received += data
        if not self._has_played and (
            program := program_in(self._received.decode(errors="replace"))
        ):
            self._has_played = True
            self._controller.play(program)


class PrimaryClient(Client):
    """Gets a version message, and then a robot state in which the calibration comes second."""

    def greet(self) -> None:
        d, a, alpha, theta = self._controller.dh_rows.T
        calibration = dashboard.KINEMATICS.pack(*[0] * 6, *theta, *a, *d, *alpha, 1)
        state = _message(0, bytes(42)) + _message(dashboard.KINEMATICS_INFO, calibration)
        self.link.sendall(_message(20, bytes(50)) + _message(dashboard.ROBOT_STATE, state))


class DashboardClient(Client):
    """Gets a line for each line."""

    def greet(self) -> None:
        self.link.sendall(b"Connected: Universal Robots Dashboard Server\n")

    def take(self, data: bytes) -> None:
        *lines, self._received = (self._received + data).split(b"\n")
        for line in lines:
            self.link.sendall(self._answer(line.decode(errors="replace").strip()).encode() + b"\n")

    def _answer(self, command: str) -> str:
        controller, switches = self._controller, self._switches
        match command:
            case "power on":
                controller.robot_mode = max(controller.robot_mode, protocol.IDLE)
                return "Powering on"
            case "brake release":
                controller.robot_mode = protocol.RUNNING
                return "Brake releasing"
            case "stop":
                controller.stop()
                return "Stopped"
            case "unlock protective stop":
                controller.counts["unlocks"] += 1
                controller.stop()
                controller.safety_mode = SafetyMode.NORMAL
                return "Protective stop releasing"
        return {
            "PolyscopeVersion": f"URSoftware {switches.version}.15.0.0 (Jan 01 2024)",
            "get robot model": switches.model.removesuffix("e").upper(),
            "get serial number": "20245500001",
            "is in remote control": str(controller.is_remote).lower(),
        }.get(command, f"could not understand: '{command}'")


class RtdeClient(Client):
    """Sets up recipes, writes registers, and gets states at its own rate."""

    def greet(self) -> None:
        self.outputs: Recipe | None = None
        self._inputs: list[Recipe] = []
        self._period_s = self._due_s = float("inf")

    def take(self, data: bytes) -> None:
        self._received += data
        for kind, payload in take_packets(self._received):
            if kind == protocol.DATA:
                self._controller.hear(self._inputs[payload[0] - 1].unpack(payload))
            else:
                self.link.sendall(packet(kind, self._answer(kind, payload)))

    def is_due(self) -> bool:
        """Whether to send a state now."""
        if (now_s := time.monotonic()) < self._due_s:
            return False
        self._due_s = max(self._due_s + self._period_s, now_s - self._period_s)
        return True

    def _answer(self, kind: int, payload: bytes) -> bytes:
        if kind == protocol.CONTROLLER:
            return struct.pack(">4I", self._switches.version, 15, 0, 0)
        if kind in (protocol.START, protocol.PAUSE):
            self._due_s = time.monotonic() if kind == protocol.START else float("inf")
        if kind not in (protocol.OUTPUTS, protocol.INPUTS):
            return b"\x01"
        is_output = kind == protocol.OUTPUTS
        names = payload[8 * is_output :].decode().rstrip(",").split(",")
        types, number = list(map(type_of, names)), 1 if is_output else len(self._inputs) + 1
        if "NOT_FOUND" in types:
            number = 0
        elif is_output:
            self.outputs = Recipe(number, names, types)
            self._period_s = 1 / min(max(struct.unpack_from(">d", payload)[0], 1), _FASTEST_HZ)
        else:
            self._inputs.append(Recipe(number, names, types))
        return bytes((number,)) + ",".join(types).encode()


def _message(kind: int, body: bytes) -> bytes:
    return dashboard.MESSAGE_HEADER.pack(dashboard.MESSAGE_HEADER.size + len(body), kind) + body
