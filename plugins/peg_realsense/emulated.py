"""The real driver, fed by the emulator."""

import socket
import threading
from contextlib import ExitStack, suppress

import attrs
import numpy as np

from peg_realsense.camera import RealSenseCamera
from peg_realsense.library import NAME
from peg_realsense.options import EmulatedOptions, RealSenseOptions
from peg_realsense.software_device import SoftwareCamera
from peg_realsense.wire import LOOPBACK, Description, RawFrame
from peg_sdk import Camera, Context, DeviceError, Frame, StateError


class EmulatedCamera(Camera):
    """Takes frames from the emulator and passes them through librealsense to `RealSenseCamera`.

    A software device lives in one process only, so this end of the link has to make it.
    """

    emulated = True

    def __init__(self, options: EmulatedOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._driver: RealSenseCamera | None = None
        self._opened = ExitStack()

    def open(self) -> None:
        if self._driver is not None:
            raise StateError(f"the {NAME} is already open")
        shared = attrs.asdict(self._options, filter=attrs.filters.exclude("port"))
        with ExitStack() as opened:
            link, description = self._connect(opened)
            software = SoftwareCamera(description)
            feeder = threading.Thread(
                target=_feed, args=(link, description, software), name="realsense-feed", daemon=True
            )
            feeder.start()
            opened.callback(feeder.join)
            opened.callback(_hang_up, link)
            driver = RealSenseCamera(RealSenseOptions(**shared), self._context, software.context)
            self._driver = opened.enter_context(driver)
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._driver = None
        self._opened.close()

    def read(self) -> Frame:
        if self._driver is None:
            raise StateError(f"the {NAME} is not open")
        return self._driver.read()

    def describe(self) -> dict[str, str]:
        return {} if self._driver is None else self._driver.describe()

    def _connect(self, opened: ExitStack) -> tuple[socket.socket, Description]:
        address = (LOOPBACK, self._options.port)
        try:
            link = opened.enter_context(socket.create_connection(address, self._options.timeout))
            description = Description.receive(link)
        except OSError as error:
            raise DeviceError(
                NAME,
                f"no emulator serves port {self._options.port} ({error}); start one with "
                "`peg-skill emulate` and use the cell file that it writes",
            ) from error
        link.settimeout(None)
        return link, description


def _feed(link: socket.socket, description: Description, software: SoftwareCamera) -> None:
    image = np.empty((description.intrinsics.height, description.intrinsics.width, 3), np.uint8)
    with suppress(OSError):  # To the driver, a broken link is a camera that has gone quiet.
        while True:
            software.push(RawFrame.receive(link, image))


def _hang_up(link: socket.socket) -> None:
    with suppress(OSError):  # The emulator may have hung up first.
        link.shutdown(socket.SHUT_RDWR)
