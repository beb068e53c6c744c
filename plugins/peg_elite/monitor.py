"""The reader of the state port."""

import contextlib
import socket
import threading

from peg_elite.frames import FrameParser, Status
from peg_elite.options import EliteOptions
from peg_elite.protocol import ArmError
from peg_elite.rpc import connect
from peg_sdk import Clock

_ADVICE = "at the pendant, turn the remote setting on and Modbus off"


class Monitor:
    """Reads all the time, because unread frames pile up, and keeps only the newest."""

    def __init__(self, options: EliteOptions, clock: Clock) -> None:
        """Connect and wait for the first frame."""
        self._clock = clock
        self._newest: tuple[float, Status] | None = None
        self._problem = f"no state frame came within {options.timeout:g} s; {_ADVICE}"
        self._heard = threading.Event()
        self._socket = connect(options.host, options.state_port, options.timeout, _ADVICE)
        self._socket.settimeout(None)
        self._thread = threading.Thread(target=self._read, name="elite-state", daemon=True)
        self._thread.start()
        try:
            self._heard.wait(options.timeout)
            self.newest()
        except BaseException:
            self.close()
            raise

    def newest(self) -> tuple[float, Status]:
        """Return the newest frame and when it arrived; the controller's clock can be wrong."""
        newest = self._newest
        if newest is None:
            raise ArmError(self._problem)
        return newest

    def close(self) -> None:
        """Hang up and end the thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._socket.close()

    def _read(self) -> None:
        parser = FrameParser()
        try:
            while data := self._socket.recv(65536):
                if status := parser.feed(data):
                    self._newest = (self._clock.now(), status)
                    self._heard.set()
            raise ConnectionError("the controller hung up")
        except OSError as error:
            self._problem = f"lost the state connection ({error}); check the cable"
        except ArmError as error:
            self._problem = error.problem
        self._newest = None
        self._heard.set()
