"""Raw Data Transfer, the Net F/T's UDP protocol."""

import struct
from enum import IntEnum

import numpy as np

from peg_ati.newest import SATURATED, named_bits

SAMPLE_RATE_HZ = 7000
"""Of the F/T counter, whatever the output rate."""

HEADER = 0x1234
REQUEST = struct.Struct(">HHI")
RECORD = np.dtype([("rdt", ">u4"), ("ft", ">u4"), ("status", ">u4"), ("counts", ">i4", 6)])

THRESHOLD_LATCHED = 0x80010000
"""The only healthy status besides zero."""

SATURATION = 0x80020000

_STATUS_BITS = {
    30: "CPU or RAM",
    29: "digital board",
    28: "analogue board",
    27: "serial link",
    26: "program memory",
    25: "halted by its configuration",
    24: "invalid settings",
    23: "configuration does not match the calibration",
    22: "network",
    21: "CAN",
    20: "RDT",
    19: "EtherNet/IP",
    18: "DeviceNet",
    17: "saturation or A/D",
    16: "threshold latched",
    14: "watchdog",
    13: "stack",
    12: "EEPROM",
    11: "flash",
    10: "analogue watchdog",
    9: "excitation high",
    8: "excitation low",
    7: "analogue ground",
    6: "supply high",
    5: "supply low",
    4: "no data on the serial link",
    3: "reference voltage",
    2: "temperature",
    1: "HTTP",
}


class Command(IntEnum):
    """What a request asks for."""

    STOP = 0x0000
    START = 0x0002
    START_BUFFERED = 0x0003
    CLEAR_THRESHOLD = 0x0041
    BIAS = 0x0042


def request(command: Command, count: int = 0) -> bytes:
    """Encode a request; a count of zero starts an endless stream."""
    return REQUEST.pack(HEADER, command, count)


def explain(status: int) -> str:
    """Say what an unhealthy status means and what to do."""
    reported = f"the Net F/T box reports 0x{status:08X}"
    if status & ~THRESHOLD_LATCHED == SATURATION & ~THRESHOLD_LATCHED:
        return f"{reported}: {SATURATED}, and power the box off and on if this stays"
    return (
        f"{reported} ({named_bits(status, _STATUS_BITS)}); check the transducer's cable and the "
        "box's status page, then power the box off and on"
    )


def ahead(counter: int, earlier: int) -> int:
    """Return how far one 32-bit counter is ahead of another, negative if behind."""
    return (counter - earlier + 2**31) % 2**32 - 2**31
