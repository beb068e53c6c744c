"""A force sensor that sends lines of "fx,fy,fz,tx,ty,tz", in N and N·m, over TCP."""

import socket
import threading
from contextlib import suppress

import numpy as np
from attrs import frozen

import peg_sdk as peg


@frozen(kw_only=True)
class Options:
    """The keys beside `type: line_sensor`."""

    host: str = peg.setting(help="The sensor's address.")
    port: int = peg.setting(between=(1, 65535), help="Its TCP port.")
    timeout: float = peg.setting(2.0, unit="ms", between=(10, 60000), help="Longest silence.")


class LineSensor(peg.ForceSensor):
    """A thread drains the socket, so that `read` has the newest sample and never waits."""

    def __init__(self, options: Options, context: peg.Context) -> None:
        self._options, self._clock = options, context.clock
        self._socket: socket.socket | None = None
        self._newest: peg.ForceReading | str = "sent nothing"

    def open(self) -> None:
        host, port = self._options.host, self._options.port
        try:
            self._socket = socket.create_connection((host, port), self._options.timeout)
        except OSError as error:
            raise peg.DeviceError("force_sensor", f"cannot reach {host}:{port}: {error}") from None
        self._newest, heard = "sent nothing", threading.Event()
        self._thread = threading.Thread(target=self._listen, args=(self._socket, heard))
        self._thread.daemon = True
        self._thread.start()
        heard.wait(self._options.timeout)
        try:
            self.read()
        except peg.DeviceError:
            self.close()
            raise

    def read(self) -> peg.ForceReading:
        if self._socket is None:
            raise peg.StateError("the force sensor is not open")
        newest = self._newest
        if isinstance(newest, str):
            raise peg.DeviceError("force_sensor", newest)
        return peg.ForceReading(newest.time_s, peg.Wrench(*map(np.copy, newest.wrench)))

    def close(self) -> None:
        if self._socket is not None:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._thread.join()
            self._socket.close()
            self._socket = None

    def _listen(self, connection: socket.socket, heard: threading.Event) -> None:
        try:
            with connection.makefile(encoding="ascii") as lines:
                while (line := lines.readline(256)).endswith("\n"):
                    force, torque = np.array(line.split(","), dtype=float).reshape(2, 3)
                    self._newest = peg.ForceReading(self._clock.now(), peg.Wrench(force, torque))
                    heard.set()
            self._newest = "hung up, or sent too long a line"
        except (OSError, ValueError) as error:
            self._newest = f"stopped sending lines of six numbers: {error}"
        heard.set()


@peg.hookimpl
def peg_components() -> list[peg.Component]:
    """Offer the driver as `force_sensor: {type: line_sensor}`."""
    return [
        peg.Component(
            kind="force_sensor",
            name="line_sensor",
            factory="peg_line_sensor:LineSensor",
            summary="Six comma-separated numbers a line, over TCP.",
            options=Options,
        )
    ]
