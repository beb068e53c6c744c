"""Any camera, served as a D455 on loopback."""

import math
import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from enum import StrEnum
from typing import Any

import cv2
import numpy as np

from peg_realsense.options import EmulatorOptions
from peg_realsense.stamps import wall_minus_clock
from peg_realsense.wire import LOOPBACK, Description, RawFrame
from peg_sdk import Camera, Context, DeviceError, Emulator, Frame, StateError

POLL_S = 0.005
SEND_TIMEOUT_S = 5.0
READOUT_US = 8000
"""From the middle of an exposure to the start of readout, which a frame's stamp marks."""
CLOCK_WRAP_MS = 2**32 / 1e3


class Fault(StrEnum):
    """What can be made to go wrong."""

    STALL = "stall"
    """No frames come; the camera is still listed."""
    FREEZE = "freeze"
    """The last frame comes again and again, under its old number."""
    STAMPS_BACKWARD = "stamps_backward"
    """Stamps fall back by one turn of the camera's clock, 71.6 minutes."""
    STAMPS_AHEAD = "stamps_ahead"
    """Stamps lie a second in the future."""
    STAMPS_UNFITTED = "stamps_unfitted"
    """Stamps change from global time to the camera's own clock."""
    GARBAGE = "garbage"
    """Bytes that are no frame come down the link."""
    CUT = "cut"
    """The link is closed, and new ones are turned away."""


class RealSenseEmulator(Emulator[Camera]):
    """Sends each new frame of a camera to one `realsense_emulated` camera at a time."""

    def __init__(self, options: EmulatorOptions, context: Context) -> None:
        """`context.clock` must be the clock on which the served camera stamps its frames."""
        self._options = options
        self._clock = context.clock
        self._fault: Fault | None = None
        self._closing = threading.Event()
        self._server: threading.Thread | None = None

    def serve(self, device: Camera) -> dict[str, Any]:
        if self._server is not None:
            raise StateError("this realsense emulator is already serving")
        options, lens = self._options, device.read().intrinsics
        fastest = options.usb2_max_rate if options.usb == 2 else math.inf
        description = Description(
            intrinsics=lens,
            rates=tuple(rate for rate in (5, 15, 30, 60) if rate <= fastest),
            usb={2: "2.1", 3: "3.2"}[options.usb],
            exposure_priority=options.exposure_priority,
        )
        try:
            listener = socket.create_server((LOOPBACK, options.port))
        except OSError as error:
            raise DeviceError(
                "realsense emulator", f"cannot listen on port {options.port} ({error.strerror})"
            ) from error
        port = listener.getsockname()[1]
        self._closing.clear()
        self._server = threading.Thread(
            target=self._accept,
            args=(listener, device, description),
            name="realsense-emulator",
            daemon=True,
        )
        self._server.start()
        size = {"width": lens.width, "height": lens.height}
        return {"type": "realsense_emulated", "port": port, **size}

    def inject(self, fault: Fault | str | None) -> None:
        """Start a fault, or with None end it. Safe from any thread."""
        self._fault = None if fault is None else Fault(fault)

    def close(self) -> None:
        self._closing.set()
        if self._server is not None:
            self._server.join()
        self._server = None

    def _accept(self, listener: socket.socket, device: Camera, description: Description) -> None:
        with listener:
            while not self._closing.is_set():
                if select.select([listener], [], [], 0.05)[0]:
                    # When the served camera or the link fails, the driver's stream just stops.
                    with suppress(OSError, DeviceError, StateError), listener.accept()[0] as link:
                        link.settimeout(SEND_TIMEOUT_S)
                        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        if self._fault is not Fault.CUT:
                            description.send(link)
                            self._stream(listener, link, device)

    def _stream(self, listener: socket.socket, link: socket.socket, device: Camera) -> None:
        in_flight: deque[Frame] = deque()
        newest_s = -math.inf
        sent: RawFrame | None = None
        while not self._closing.is_set() and self._fault is not Fault.CUT:
            readable = select.select([link, listener], [], [], POLL_S)[0]
            if link in readable:  # The other end never speaks, so it has hung up.
                return
            if listener in readable:  # Like a real camera, this one serves one program.
                listener.accept()[0].close()
            frame = device.read()
            if frame.time_s > newest_s:
                newest_s = frame.time_s
                in_flight.append(frame)
            while in_flight and self._clock.now() - in_flight[0].time_s >= self._options.latency:
                frame, fault = in_flight.popleft(), self._fault
                if fault is Fault.GARBAGE:
                    link.sendall(bytes(range(256)))
                elif fault is not Fault.STALL:
                    if fault is not Fault.FREEZE or sent is None:
                        sent = self._capture(frame, sent.number + 1 if sent else 1, fault)
                    sent.send(link)

    def _capture(self, frame: Frame, number: int, fault: Fault | None) -> RawFrame:
        """Return the frame as a D455 would have delivered it."""
        options, image = self._options, frame.image
        if options.blur:
            image = np.asarray(cv2.GaussianBlur(image, (0, 0), options.blur), np.uint8)
        if number <= options.dark_frames:
            image = (image >> 4).astype(np.uint8)
        readout_s = frame.time_s + 1e-6 * READOUT_US
        domain = "hardware_clock" if fault is Fault.STAMPS_UNFITTED else options.stamps
        stamp_ms = {
            "global_time": 1e3 * (readout_s + wall_minus_clock(self._clock)),
            "hardware_clock": 1e3 * readout_s % CLOCK_WRAP_MS,
            "system_time": 1e3 * time.time(),
        }[domain]
        if fault is Fault.STAMPS_BACKWARD:
            stamp_ms -= CLOCK_WRAP_MS
        elif fault is Fault.STAMPS_AHEAD:
            stamp_ms += 1e3
        return RawFrame(image, number, stamp_ms, domain, READOUT_US if options.metadata else -1)
