"""The conversation with a Digital F/T over its serial port."""

import errno
import select
import struct
import termios
import time
from contextlib import suppress

import serial

from peg_ati.digital import calibration, protocol
from peg_ati.digital.calibration import Calibration
from peg_ati.digital.protocol import Function
from peg_ati.newest import DEVICE
from peg_ati.options import SerialOptions
from peg_sdk import DeviceError

PORT_BUFFER_BYTES = 4095
"""What Linux holds for a terminal. Beyond it, bytes may be lost."""

_SILENCE_S = 0.025  # Longer than the 16 ms for which an FTDI adapter may hold bytes back.
_JAM = b"\xff" * (protocol.STOP_BYTES + 6)
_TRIES = 3


class _BadReplyError(Exception):
    """A reply is missing or damaged, which another try may cure."""


class Link:
    """An exclusively opened port. Every failure is a `DeviceError`."""

    def __init__(self, options: SerialOptions) -> None:
        self._options = options
        self._echoes = False
        try:
            # Nothing is changed after opening, which some adapters refuse.
            self._port = serial.Serial(
                options.port,
                options.baud,
                parity=serial.PARITY_EVEN,
                timeout=0,
                write_timeout=options.reply_timeout,
                exclusive=True,
            )
        except (OSError, ValueError, termios.error) as error:
            mend = {
                errno.EAGAIN: "another program has it open; close that one",
                errno.EBUSY: "another program has it open; close that one",
                errno.ENOENT: "plug the adapter in, and see `ls /dev/serial/by-id/*` for its name",
                errno.EACCES: "add your user to the dialout group and log in again",
            }.get(error.args[0], "it must be an RS-485 adapter that supports these settings")
            raise DeviceError(
                DEVICE,
                f"cannot open {options.port} at {options.baud} baud, 8 data bits, even parity "
                f"({error}); {mend}",
            ) from error
        with suppress(ValueError):  # Only some adapters have a latency timer to shorten.
            self._port.set_low_latency_mode(True)

    def close(self) -> None:
        """Stop the stream if the sensor can still be reached, and free the port."""
        with suppress(DeviceError, _BadReplyError):
            self._stop()
        self._port.close()

    def start(self) -> Calibration:
        """Bring the sensor from any state to streaming. The next byte begins a sample."""
        for _ in range(_TRIES):
            try:
                return self._start()
            except _BadReplyError as error:
                problem = error
        raise DeviceError(
            DEVICE,
            f"{problem} on {self._options.port} at {self._options.baud} baud; check the sensor's "
            "power, the RS-485 wiring and the cell's baud",
        )

    def take(self, most: int = PORT_BUFFER_BYTES) -> bytes:
        """Return the bytes that are waiting."""
        try:
            return self._port.read(most)
        except OSError as error:
            raise self._disconnected() from error

    def wait(self, timeout_s: float) -> bool:
        """Return whether there is something to take, as soon as there is."""
        return bool(select.select([self._port], [], [], max(timeout_s, 0.0))[0])

    def _start(self) -> Calibration:
        self._stop()
        if status := int.from_bytes(self._read_registers(protocol.STATUS_REGISTER, 1)):
            raise DeviceError(DEVICE, protocol.explain(status))
        stored = self._read_calibration()
        self._command(Function.STORAGE, protocol.UNLOCK)
        self._write_registers(protocol.GAINS_REGISTER, stored.gains)
        self._write_registers(protocol.OFFSETS_REGISTER, stored.offsets)
        self._command(Function.STORAGE, protocol.LOCK)
        if self._read_registers(protocol.GAINS_REGISTER, 12) != stored.gains + stored.offsets:
            raise DeviceError(
                DEVICE, "the sensor did not take its gains and offsets; power it off and on"
            )
        self._command(Function.START, protocol.START_KEY)
        return stored

    def _stop(self) -> None:
        self._send(_JAM)
        deadline_s = time.monotonic() + self._options.reply_timeout
        while self.wait(_SILENCE_S):
            self.take()
            if time.monotonic() > deadline_s:
                raise _BadReplyError("data that does not stop")

    def _read_calibration(self) -> Calibration:
        number, most = self._options.calibration, protocol.MOST_REGISTERS
        first = calibration.first_register(number)
        registers = self._read_registers(first, most)
        registers += self._read_registers(first + most, calibration.REGISTERS - most)
        try:
            return calibration.parse_calibration(registers)
        except ValueError as error:
            raise DeviceError(
                DEVICE,
                f"calibration {number} cannot be used: {error}; set the cell's calibration to "
                "one that the sensor was supplied with",
            ) from error

    def _read_registers(self, first: int, count: int) -> bytes:
        return self._ask(Function.READ, struct.pack(">HH", first, count), 1 + 2 * count)[1:]

    def _write_registers(self, first: int, values: bytes) -> None:
        self._ask(
            Function.WRITE, struct.pack(">HHB", first, len(values) // 2, len(values)) + values, 4
        )

    def _command(self, function: Function, key: bytes) -> None:
        if self._ask(function, key, 1) != protocol.DONE:
            raise DeviceError(
                DEVICE, f"the sensor refused function {function}; power it off and on"
            )

    def _ask(self, function: Function, data: bytes, reply_length: int) -> bytes:
        """Return the data of the reply, leaving whatever follows it in the port."""
        request = protocol.frame(function, data)
        self._send(request)
        reply = self._receive(3)
        # Some adapters hand back what is sent. The status, asked first, tells: its reply differs
        # from its request by the third byte.
        if function == Function.READ and data.startswith(protocol.STATUS_REGISTER.to_bytes(2)):
            self._echoes = reply == request[:3]
        if self._echoes:
            reply = self._receive(len(request))[-3:]
        refused = reply[1] == function | protocol.EXCEPTION
        reply += self._receive(2 if refused else reply_length + 1)
        if not protocol.is_frame(reply) or reply[1] & ~protocol.EXCEPTION != function:
            raise _BadReplyError("garbled replies")
        if refused:
            raise DeviceError(
                DEVICE,
                f"the sensor refused function {function} with Modbus exception {reply[2]}; "
                "check that it is a Digital F/T, and power it off and on",
            )
        return reply[2:-2]

    def _send(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            raise self._disconnected() from error

    def _receive(self, count: int) -> bytes:
        deadline_s = time.monotonic() + self._options.reply_timeout
        data = b""
        while len(data) < count:
            if not self.wait(deadline_s - time.monotonic()):
                raise _BadReplyError("no reply")
            data += self.take(count - len(data))
        return data

    def _disconnected(self) -> DeviceError:
        return DeviceError(
            DEVICE,
            f"{self._options.port} was disconnected, or another program reads it; check the "
            "adapter's cable, then connect again",
        )
