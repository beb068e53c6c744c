"""The controller's dashboard server, and its primary port."""

import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from peg_sdk import DeviceError, Pose, dh_link
from peg_ur import protocol
from peg_ur.options import SensorOptions

ROBOT_STATE, KINEMATICS_INFO = 16, 5
"""A message of the primary port, and the part of it that has the calibration."""

MESSAGE_HEADER = struct.Struct(">IB")
KINEMATICS = struct.Struct(">6I24dI")
"""Checksums; then six each of theta, a, d and alpha; then a status."""

_LONGEST_MESSAGE, _MOST_MESSAGES = 2**20, 50


def ask(options: SensorOptions, *commands: str) -> list[str]:
    """Return the dashboard's reply to each command. A reply only acknowledges."""
    with _connected(options, protocol.DASHBOARD_PORT, "dashboard server") as (link, lines):
        lines.readline(1024)
        replies = []
        for command in commands:
            link.sendall(command.encode() + b"\n")
            replies.append(lines.readline(1024).decode().strip())
        return replies


def run_script(options: SensorOptions, script: str) -> None:
    """Send a program, on a new connection: one opened in local mode would stay read-only."""
    with _connected(options, protocol.SCRIPT_PORT, "secondary client interface") as (link, _):
        link.sendall(script.encode())


def calibrated_links(options: SensorOptions) -> list[Pose]:
    """Return this very arm's links, which the primary port sends soon after connecting."""
    with _connected(options, protocol.PRIMARY_PORT, "primary client interface") as (_link, stream):
        for _ in range(_MOST_MESSAGES):
            size, kind = MESSAGE_HEADER.unpack(stream.read(MESSAGE_HEADER.size))
            if not MESSAGE_HEADER.size <= size <= _LONGEST_MESSAGE:
                break
            body, offset = stream.read(size - MESSAGE_HEADER.size), 0
            while kind == ROBOT_STATE and offset < len(body):
                size, part = MESSAGE_HEADER.unpack_from(body, offset)
                if part == KINEMATICS_INFO:
                    values = KINEMATICS.unpack_from(body, offset + MESSAGE_HEADER.size)[6:30]
                    rows = (values[joint::6] for joint in range(6))
                    return [dh_link(d, a, alpha, theta) for theta, a, d, alpha in rows]
                offset += max(size, MESSAGE_HEADER.size)
        raise ValueError("it sent no calibration")


@contextmanager
def _connected(
    options: SensorOptions, port: int, service: str
) -> Iterator[tuple[socket.socket, BinaryIO]]:
    try:
        with (
            socket.create_connection((options.host, port), options.timeout) as link,
            link.makefile("rb") as stream,
        ):
            yield link, stream
    except (OSError, ValueError, struct.error) as error:
        raise DeviceError(
            "arm",
            f"no proper answer from {options.host}:{port} ({error}); check the cable, and that "
            f"the {service} is enabled under the pendant's Security, Services",
        ) from None
