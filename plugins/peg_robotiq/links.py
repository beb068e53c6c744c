"""The two ways to the gripper's registers. Each failure is a `DeviceError`."""

import socket
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from pymodbus.client import ModbusSerialClient
from pymodbus.exceptions import ModbusException

from peg_robotiq import registers
from peg_robotiq.options import RobotiqOptions
from peg_robotiq.registers import Command, Status
from peg_sdk import DeviceError

BAUD = 115200


class Link(ABC):
    """An open connection, for one thread at a time."""

    @abstractmethod
    def status(self) -> Status:
        """Ask for it."""

    @abstractmethod
    def send(self, command: Command) -> None:
        """Have it acknowledged."""

    @abstractmethod
    def close(self) -> None:
        """Disconnect."""


class ModbusLink(Link):
    """Modbus RTU on a serial line."""

    def __init__(self, port: str, options: RobotiqOptions) -> None:
        self._slave = options.slave
        self._advice = f"on {port}; check its power, the cable, and gripper.slave"
        self._client = ModbusSerialClient(
            port, baudrate=BAUD, timeout=options.timeout / 2, retries=1
        )
        if not self._client.connect():
            raise DeviceError(
                "gripper",
                f"cannot open {port}; see `ls /dev/serial/by-id/*`, that no other program has it, "
                "and that your user is in the dialout group",
            )

    def status(self) -> Status:
        with _explained(self._advice):
            reply = self._client.read_holding_registers(
                registers.STATUS_REGISTER, count=registers.REGISTERS, device_id=self._slave
            )
            if len(reply.registers) != registers.REGISTERS:
                raise ValueError(reply)
            return Status.of(reply.registers)

    def send(self, command: Command) -> None:
        with _explained(self._advice):
            first, words = registers.COMMAND_REGISTER, command.words()
            if (
                reply := self._client.write_registers(first, words, device_id=self._slave)
            ).isError():
                raise ValueError(reply)

    def close(self) -> None:
        self._client.close()


class TextLink(Link):
    """The lines that Robotiq's URCap takes on a UR controller."""

    def __init__(self, host: str, options: RobotiqOptions) -> None:
        self._advice = (
            f"at {host}:{options.text_port}; check that Robotiq's URCap runs and finds it"
        )
        with _explained(self._advice):
            self._socket = socket.create_connection((host, options.text_port), options.timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def status(self) -> Status:
        # The echo goes first: what follows it is then of that position, or a later one.
        names = dict.fromkeys(("PRE", *registers.STATUS_NAMES))
        with _explained(self._advice):
            values = {name: int(self._ask(f"GET {name}", f"{name} ")) for name in names}
        return Status(*(values[name] for name in registers.STATUS_NAMES))

    def send(self, command: Command) -> None:
        activate, go, position, speed, force = zip(registers.COMMAND_NAMES, command, strict=True)
        with _explained(self._advice):
            for name, value in (activate, speed, force, position, go):
                self._ask(f"SET {name} {value}", "ack")

    def close(self) -> None:
        self._socket.close()

    def _ask(self, line: str, expected: str) -> str:
        """Return what follows the expected start of the reply. `ack` may have no newline."""
        self._socket.sendall(line.encode() + b"\n")
        reply = b""
        while reply != b"ack" and not reply.endswith(b"\n"):
            if not (more := self._socket.recv(64)) or len(reply) > 64:
                raise ConnectionError("it hung up")
            reply = (reply + more).lstrip()
        if not (text := reply.decode()).startswith(expected):
            raise ValueError(f"{line!r} was answered {text!r}")
        return text.removeprefix(expected)


@contextmanager
def _explained(advice: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, ModbusException) as error:
        raise DeviceError("gripper", f"no proper answer ({error}) {advice}") from None
