"""The emulated sensor's Modbus side."""

import struct

import numpy as np

from peg_ati import mini45
from peg_ati.digital import calibration, protocol
from peg_ati.digital.protocol import Function
from peg_ati.options import SerialEmulatorOptions
from peg_ati.units import FORCE_UNITS, TORQUE_UNITS, code_of

_ILLEGAL_FUNCTION, _ILLEGAL_ADDRESS, _ILLEGAL_VALUE, _DEVICE_FAILURE = 1, 2, 3, 4
_BAUD_CODES = {1250000: 0, 19200: 1, 115200: 2}
_LONGEST_REQUEST = 256


def split_request(received: bytes) -> tuple[bytes | None, bytes]:
    """Return the first valid request, if there is a whole one, and the bytes to keep.

    A pseudo-terminal does not keep the silences that part Modbus frames, so go by length and CRC.
    """
    for start in range(len(received) - 4):
        head = received[start : start + 7]
        if head[0] != protocol.SLAVE:
            continue
        if head[1] == Function.WRITE:
            length = 9 + head[-1]
        else:
            length = 5 if head[1] in (Function.START, Function.STORAGE) else 8
        request = received[start : start + length]
        if len(request) == length and protocol.is_frame(request):
            return request, received[start + length :]
    return None, received[-_LONGEST_REQUEST:]


class Registers:
    """The sensor's memory, with calibration 1 filled in.

    Attributes:
        words: Every register.
        locked: Whether the active gains and offsets refuse writes.
    """

    def __init__(self, options: SerialEmulatorOptions, transducer: mini45.Mini45) -> None:
        self.words = np.zeros(calibration.first_register(17), ">u2")
        self.locked = True
        self._locked_write = options.locked_write
        self.words[protocol.BAUD_REGISTER] = _BAUD_CODES[options.baud]
        first = calibration.first_register(1)
        self.words[first : first + calibration.REGISTERS].view(calibration.LAYOUT)[0] = (
            mini45.SERIAL_NUMBER,
            options.calibration,
            "Net",
            "emulated",
            transducer.matrix,
            code_of(options.force_unit, FORCE_UNITS),
            code_of(options.torque_unit, TORQUE_UNITS),
            transducer.ranges,
            options.counts_per_force,
            options.counts_per_torque,
            mini45.GAINS,
            mini45.OFFSETS,
            b"",
        )

    @property
    def gains_are_set(self) -> bool:
        """Whether the active gains and offsets are the calibration's."""
        return tuple(self.words[:12].tolist()) == mini45.GAINS + mini45.OFFSETS

    def answer(self, request: bytes) -> bytes:
        """Act on a valid request and return the reply, which may be empty."""
        function, data = request[1], request[2:-2]
        if function == Function.READ:
            return self._read(*struct.unpack(">HH", data))
        if function == Function.WRITE:
            return self._write(data)
        if function == Function.STORAGE and data in (protocol.LOCK, protocol.UNLOCK):
            self.locked = data == protocol.LOCK
            return protocol.frame(function, protocol.DONE)
        if function == Function.START and data == protocol.START_KEY:
            return protocol.frame(function, protocol.DONE)
        return _refusal(function, _ILLEGAL_FUNCTION)

    def _read(self, first: int, count: int) -> bytes:
        if not 1 <= count <= protocol.MOST_REGISTERS:
            return _refusal(Function.READ, _ILLEGAL_VALUE)
        if first + count > len(self.words):
            return _refusal(Function.READ, _ILLEGAL_ADDRESS)
        values = self.words[first : first + count].tobytes()
        return protocol.frame(Function.READ, bytes((len(values),)) + values)

    def _write(self, data: bytes) -> bytes:
        first, count, size = struct.unpack_from(">HHB", data)
        if not count or size != 2 * count:
            return _refusal(Function.WRITE, _ILLEGAL_VALUE)
        if first + count > protocol.BAUD_REGISTER + 1:
            return _refusal(Function.WRITE, _ILLEGAL_ADDRESS)
        accepted = protocol.frame(Function.WRITE, data[:4])
        if self.locked and first < 12:
            refusal = _refusal(Function.WRITE, _DEVICE_FAILURE)
            return {"refused": refusal, "ignored": accepted, "silent": b""}[self._locked_write]
        self.words[first : first + count] = np.frombuffer(data[5:], ">u2")
        return accepted


def _refusal(function: int, code: int) -> bytes:
    return protocol.frame(function | protocol.EXCEPTION, bytes((code,)))
