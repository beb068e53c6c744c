"""The Digital F/T's wire format: Modbus RTU for setting up, then a raw stream."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from peg_ati.newest import named_bits

SLAVE = 10
EXCEPTION = 0x80
"""Set in the function code of a refusal."""

GAINS_REGISTER = 0x0000
OFFSETS_REGISTER = 0x0006
STATUS_REGISTER = 0x001D
BAUD_REGISTER = 0x001F
MOST_REGISTERS = 125

UNLOCK, LOCK, START_KEY, DONE = b"\xaa", b"\x18", b"\x55", b"\x01"
STOP_BYTES = 14

SAMPLE_BYTES = 13
_BITS_PER_BYTE = 11
_TOP_RATE_HZ = 7000.0
_WIRE_ORDER = (0, 2, 4, 1, 3, 5)
_GAUGE_ORDER = np.argsort(_WIRE_ORDER)
_SAMPLE = np.dtype([("gauges", ">i2", 6), ("check", "u1")])
_CHECK_WEIGHTS = np.array([1] * 12 + [255], np.uint8)

_STATUS_BITS = {
    0: "watchdog",
    1: "excitation high",
    2: "excitation low",
    3: "analogue ground",
    4: "supply high",
    5: "supply low",
    7: "EEPROM",
    8: "bad configuration",
    9: "bridge current high",
    10: "bridge current low",
    11: "thermistor high",
    12: "thermistor low",
    13: "DAC",
}


class Function(IntEnum):
    """Modbus function codes; the last two are ATI's own."""

    READ = 3
    WRITE = 16
    START = 70
    STORAGE = 106


class Samples(NamedTuple):
    """Whole samples from the stream.

    Attributes:
        newest: G0 to G5 of the last one.
        garbled: Whether any fails its checksum, after which the alignment is unknown.
        error: Whether any has its error bit set.
        saturated: For each, whether a gauge is at an end of its range; None if none is.
    """

    newest: NDArray[np.int16]
    garbled: bool
    error: bool
    saturated: NDArray[np.bool_] | None


def frame(function: int, data: bytes) -> bytes:
    """Return a request or reply with its address and CRC."""
    body = bytes((SLAVE, function)) + data
    crc = 0xFFFF
    for byte in body:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 if crc & 1 else crc >> 1
    return body + crc.to_bytes(2, "little")


def is_frame(message: bytes) -> bool:
    """Whether a message has the sensor's address and a correct CRC."""
    return len(message) >= 5 and message == frame(message[1], message[2:-2])


def encode_sample(gauges: Sequence[int], error: bool = False) -> bytes:
    """Return the 13 bytes for G0 to G5."""
    body = struct.pack(">6h", *(gauges[gauge] for gauge in _WIRE_ORDER))
    return body + bytes((sum(body) % 128 | error << 7,))


def decode_samples(data: bytes) -> Samples:
    """Check and decode one or more whole samples."""
    gauges = np.frombuffer(data, _SAMPLE)["gauges"]
    # The sum less the check byte, in arithmetic modulo 256.
    remainders = np.frombuffer(data, np.uint8).reshape(-1, SAMPLE_BYTES).dot(_CHECK_WEIGHTS)
    saturated = None
    if b"\x7f\xff" in data or b"\x80\x00" in data:
        ends = np.logical_or.reduce((gauges == 32767) | (gauges == -32768), axis=1)
        saturated = ends if ends.any() else None
    return Samples(
        newest=gauges[-1][_GAUGE_ORDER],
        garbled=bool(remainders.tobytes().strip(b"\x00\x80")),
        error=not data[SAMPLE_BYTES - 1 :: SAMPLE_BYTES].isascii(),
        saturated=saturated,
    )


def top_rate_hz(baud: int) -> float:
    """Return the most samples a second that the sensor sends at a baud rate."""
    return min(_TOP_RATE_HZ, baud / (_BITS_PER_BYTE * SAMPLE_BYTES))


def explain(status: int) -> str:
    """Say what an unhealthy status means and what to do."""
    return (
        f"the sensor reports status 0x{status:04X} ({named_bits(status, _STATUS_BITS)}); check "
        "its supply and the transducer's cable, then power it off and on"
    )
