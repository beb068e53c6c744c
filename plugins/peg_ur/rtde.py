"""One connection to the controller's real-time data exchange."""

import socket
import struct
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from peg_sdk import Clock, DeviceError
from peg_ur import protocol
from peg_ur.options import SensorOptions
from peg_ur.protocol import Recipe, packet, take_packets

State: TypeAlias = dict[str, Any]

RATE_HZ = 250.0
_ADVICE = "check the cable, and that RTDE is enabled under the pendant's Security, Services"


class Rtde:
    """A thread takes in every state, as the controller hangs up on a client that falls behind."""

    def __init__(
        self,
        device: str,
        options: SensorOptions,
        clock: Clock,
        outputs: Sequence[str],
        inputs: Sequence[str] = (),
        on_state: Callable[[float, State], None] = lambda _, __: None,
    ) -> None:
        """Connect, and wait for the first state.

        Args:
            device: The section that errors name.
            options: Where the controller is.
            clock: For stamps.
            outputs: The fields to receive.
            inputs: Those to send.
            on_state: Called on the thread with each state and its stamp.
        """
        self._device, self._clock, self._on_state = device, clock, on_state
        self._received, self._heard = bytearray(), threading.Event()
        self._newest: tuple[float, State] | None = None
        self._problem = f"no state came from {options.host}; {_ADVICE}"
        self._thread = threading.Thread(target=self._read, name=f"ur-{device}", daemon=True)
        try:
            self._socket = socket.create_connection(
                (options.host, protocol.RTDE_PORT), options.timeout
            )
        except OSError as error:
            raise DeviceError(device, f"cannot reach {options.host} ({error}); {_ADVICE}") from None
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._negotiate(outputs, inputs)
            self._thread.start()
            self._heard.wait(options.timeout)
            self.newest()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError | ValueError | struct.error):
                raise DeviceError(device, f"no proper answer ({error}); {_ADVICE}") from None
            raise

    def newest(self) -> tuple[float, State]:
        """Return when the newest state came, and that state."""
        if (newest := self._newest) is None:
            raise DeviceError(self._device, self._problem)
        return newest

    def send(self, values: State) -> None:
        """Write the input registers, without waiting."""
        try:
            self._socket.send(self._inputs.pack(values))
        except OSError as error:
            raise DeviceError(self._device, f"lost the connection ({error}); {_ADVICE}") from None

    def close(self) -> None:
        """Hang up and end the thread."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        if self._thread.is_alive():
            self._thread.join()
        self._socket.close()

    def _negotiate(self, outputs: Sequence[str], inputs: Sequence[str]) -> None:
        is_spoken = self._ask(protocol.VERSION, struct.pack(">H", protocol.PROTOCOL_VERSION))
        self.version = struct.unpack(">4I", self._ask(protocol.CONTROLLER))
        if is_spoken != b"\x01" or self.version[0] != protocol.E_SERIES:
            raise DeviceError(
                self._device,
                f"its software is version {self.version[0]}, and this driver is for an e-Series "
                "with PolyScope 5",
            )
        self._outputs = self._recipe(protocol.OUTPUTS, outputs, struct.pack(">d", RATE_HZ))
        if inputs:
            self._inputs = self._recipe(protocol.INPUTS, inputs)
        if self._ask(protocol.START) != b"\x01":
            raise ValueError("it would not start")

    def _recipe(self, kind: int, names: Sequence[str], head: bytes = b"") -> Recipe:
        reply = self._ask(kind, head + ",".join(names).encode())
        types = reply[1:].decode().split(",")
        for name, found in zip(names, types, strict=True):
            if found not in protocol.CODES:
                mend = "close the other client, or the fieldbus, that has it"
                mend = mend if found == "IN_USE" else "update its software"
                raise DeviceError(self._device, f"the controller's {name} is {found}; {mend}")
        return Recipe(reply[0], names, types)

    def _ask(self, kind: int, payload: bytes = b"") -> bytes:
        self._socket.sendall(packet(kind, payload))
        while True:
            for answered, reply in self._receive():
                if answered == kind:
                    return reply

    def _receive(self) -> list[tuple[int, bytes]]:
        if not (more := self._socket.recv(65536)):
            raise ConnectionError("the controller hung up")
        self._received += more
        return take_packets(self._received)

    def _read(self) -> None:
        controller_s = None
        try:
            while True:
                for kind, payload in self._receive():
                    state = self._outputs.unpack(payload) if kind == protocol.DATA else None
                    if state and state["timestamp"] != controller_s:  # Or it has frozen.
                        controller_s, now_s = state["timestamp"], self._clock.now()
                        self._on_state(now_s, state)
                        self._newest = now_s, state
                        self._heard.set()
        except (OSError, ValueError, struct.error, DeviceError) as error:
            self._problem = f"lost the connection ({error}); {_ADVICE}"
        self._newest = None
        self._heard.set()
