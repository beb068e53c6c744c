"""What the emulator sends to the emulated camera: one greeting, then frames.

Each message is a header and a body. The greeting's body is JSON; a frame's is raw RGB.
"""

import json
import socket
import struct
from typing import Literal, NamedTuple, Self, TypeAlias, get_args

import attrs
import numpy as np

from peg_sdk import Image, Intrinsics

LOOPBACK = "127.0.0.1"
MAGIC = b"PRS1"
GREETING_HEADER = struct.Struct("<4sH")
FRAME_HEADER = struct.Struct("<4sIdBq")

Domain: TypeAlias = Literal["global_time", "hardware_clock", "system_time"]
DOMAINS: tuple[Domain, ...] = get_args(Domain)


@attrs.frozen(kw_only=True)
class Description:
    """A camera as librealsense lists it.

    Attributes:
        intrinsics: Of its one image size.
        rates: At which that size is on offer, in hertz.
        usb: The USB type, such as "3.2".
        exposure_priority: Whether it has the option `auto_exposure_priority`.
    """

    intrinsics: Intrinsics
    rates: tuple[int, ...] = (5, 15, 30, 60)
    serial: str = "000000000455"
    usb: str = "3.2"
    exposure_priority: bool = True

    def send(self, link: socket.socket) -> None:
        """Send it as the greeting."""
        body = json.dumps(attrs.asdict(self)).encode()
        link.sendall(GREETING_HEADER.pack(MAGIC, len(body)) + body)

    @classmethod
    def receive(cls, link: socket.socket) -> Self:
        """Wait for the greeting."""
        (size,) = _receive_header(link, GREETING_HEADER)
        body = bytearray(size)
        _fill(link, memoryview(body))
        fields = json.loads(body)
        return cls(**fields | {"intrinsics": Intrinsics(**fields["intrinsics"])})


class RawFrame(NamedTuple):
    """A frame as a camera hands it to librealsense.

    Attributes:
        stamp_ms: The start of readout, in `domain`.
        readout_us: How long before that the exposure had its middle; -1 for no metadata.
    """

    image: Image
    number: int
    stamp_ms: float
    domain: Domain = "global_time"
    readout_us: int = -1

    def send(self, link: socket.socket) -> None:
        """Send it."""
        domain = DOMAINS.index(self.domain)
        link.sendall(FRAME_HEADER.pack(MAGIC, self.number, self.stamp_ms, domain, self.readout_us))
        link.sendall(np.ascontiguousarray(self.image).data)

    @classmethod
    def receive(cls, link: socket.socket, image: Image) -> Self:
        """Wait for a frame, and put its pixels into `image`."""
        number, stamp_ms, domain, readout_us = _receive_header(link, FRAME_HEADER)
        _fill(link, image.data.cast("B"))
        return cls(image, number, stamp_ms, DOMAINS[domain], readout_us)


def _receive_header(link: socket.socket, layout: struct.Struct) -> list[int]:
    header = bytearray(layout.size)
    _fill(link, memoryview(header))
    magic, *fields = layout.unpack(header)
    if magic != MAGIC:
        raise ConnectionError("what answers there is not a realsense emulator")
    return fields


def _fill(link: socket.socket, buffer: memoryview) -> None:
    while buffer:
        count = link.recv_into(buffer, 0, socket.MSG_WAITALL)  # Takes the GIL back once a frame.
        if not count:
            raise ConnectionError("the emulator hung up; it serves one program at a time")
        buffer = buffer[count:]
