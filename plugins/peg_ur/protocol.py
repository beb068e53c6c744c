"""The controller's ports, its RTDE packets and its modes."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from peg_sdk import Pose, rotation_from_vector

DASHBOARD_PORT, PRIMARY_PORT, SCRIPT_PORT, REALTIME_PORT, RTDE_PORT = 29999, *range(30001, 30005)
PROTOCOL_VERSION, E_SERIES = 2, 5

VERSION, CONTROLLER, OUTPUTS, INPUTS, START, PAUSE, DATA = b"VvOISPU"
"""The types of RTDE packets."""

HEADER = struct.Struct(">HB")
CODES = {
    "BOOL": "?",
    "UINT8": "B",
    "INT32": "i",
    "UINT32": "I",
    "UINT64": "Q",
    "DOUBLE": "d",
    "VECTOR3D": "3d",
    "VECTOR6D": "6d",
    "VECTOR6INT32": "6i",
    "VECTOR6UINT32": "6I",
}

POWER_OFF, IDLE, RUNNING = 3, 5, 7
"""Robot modes."""


class SafetyMode(IntEnum):
    """There are more, and each of those is a stop too."""

    NORMAL = 1
    REDUCED = 2
    PROTECTIVE_STOP = 3
    RECOVERY = 4
    SAFEGUARD_STOP = 5
    SYSTEM_EMERGENCY_STOP = 6
    ROBOT_EMERGENCY_STOP = 7
    VIOLATION = 8
    FAULT = 9


class Program(IntEnum):
    """The runtime state."""

    STOPPING = 0
    STOPPED = 1
    PLAYING = 2
    PAUSING = 3
    PAUSED = 4
    RESUMING = 5


class Recipe:
    """The fields of one kind of data packet."""

    def __init__(self, number: int, names: Sequence[str], types: Sequence[str]) -> None:
        self.number, self.names = number, names
        self._layouts = [struct.Struct(">" + CODES[name]) for name in types]

    def pack(self, values: dict[str, Any]) -> bytes:
        """Return the packet. What `values` lacks is zero."""
        fields = [bytes((self.number,))]
        for name, layout in zip(self.names, self._layouts, strict=True):
            if (value := values.get(name)) is None:
                fields.append(bytes(layout.size))
            else:
                fields.append(layout.pack(*value) if len(layout.format) > 2 else layout.pack(value))
        return packet(DATA, b"".join(fields))

    def unpack(self, payload: bytes) -> dict[str, Any]:
        """Invert `pack`, given the packet's payload."""
        values, offset = {}, 1
        for name, layout in zip(self.names, self._layouts, strict=True):
            numbers = layout.unpack_from(payload, offset)
            values[name], offset = numbers if len(numbers) > 1 else numbers[0], offset + layout.size
        return values


def packet(kind: int, payload: bytes = b"") -> bytes:
    """Return an RTDE packet."""
    return HEADER.pack(HEADER.size + len(payload), kind) + payload


def take_packets(received: bytearray) -> list[tuple[int, bytes]]:
    """Remove the whole packets from a buffer, and return each one's type and payload.

    Raises:
        ValueError: It holds something else.
    """
    packets = []
    while len(received) >= HEADER.size:
        size, kind = HEADER.unpack_from(received)
        if size < HEADER.size or not chr(kind).isalpha():
            raise ValueError("garbled data")
        if size > len(received):
            break
        packets.append((kind, bytes(received[HEADER.size : size])))
        del received[:size]
    return packets


def flange_of(state: dict[str, Any]) -> Pose:
    """Return the flange's pose as the controller has it."""
    tool, tool_in_flange = (
        Pose(pose[:3], rotation_from_vector(np.array(pose[3:])))
        for pose in (state["actual_TCP_pose"], state["tcp_offset"])
    )
    return tool @ tool_in_flange.inverse()
