"""The emulator's public face and its thread."""

import math
import secrets
import select
import socket
import struct
import threading
import time
from contextlib import ExitStack
from typing import Any

from peg_sdk import Arm, Context, Emulator, ForceSensor, InputError, StateError
from peg_ur import protocol
from peg_ur.emulator.clients import Client, DashboardClient, PrimaryClient, RtdeClient
from peg_ur.emulator.controller import Controller
from peg_ur.options import PERIOD_S, SLOTS, Switches
from peg_ur.protocol import SafetyMode

FAULTS = (
    *("link_cut", "hang_up", "frozen", "garbage", "protective_stop", "estop"),
    *("program_stopped", "local_mode", "slider", "scaling"),
)

_CLIENTS = {
    protocol.DASHBOARD_PORT: DashboardClient,
    protocol.PRIMARY_PORT: PrimaryClient,
    protocol.SCRIPT_PORT: Client,
    protocol.REALTIME_PORT: Client,
    protocol.RTDE_PORT: RtdeClient,
}
_TICKS_IN_PERIOD = 2


class UrEmulator(Emulator[Arm | ForceSensor]):
    """Serves an arm and then, if asked, a force sensor, as one e-Series controller would.

    Clients cannot change its ports, so it takes an address of its own within 127.0.0.0/8.

    Attributes:
        host: That address.
    """

    _controller: Controller

    def __init__(self, options: Switches | None = None, context: Context | None = None) -> None:
        self._switches = options or Switches()
        self._resources: ExitStack | None = None
        self._lock, self._fault = threading.Lock(), ""

    def serve(self, device: Arm | ForceSensor) -> dict[str, Any]:
        if isinstance(device, ForceSensor):
            if self._resources is None:
                raise InputError("a UR's force sensor is in its arm; add --switch arm.type=ur")
            self._controller.sensor = device
            return {"type": "ur", "host": self.host}
        if self._resources is not None:
            raise StateError("the emulator is already serving; call close() first")
        self._controller, self._is_closing = Controller(device, self._switches), False
        self._clients: dict[socket.socket, Client] = {}
        with ExitStack() as resources:
            resources.callback(device.stop)
            listeners = self._listen(resources)
            resources.callback(self._hang_up)
            thread = threading.Thread(target=self._run, args=(listeners,), daemon=True)
            thread.start()
            resources.callback(thread.join)
            self._resources = resources.pop_all()
        delay_s = device.timing.delay_s + (SLOTS + 1) * PERIOD_S
        return {"type": "ur", "host": self.host, "measured_delay_ms": math.ceil(1e3 * delay_s)}

    def close(self) -> None:
        resources, self._resources, self._is_closing = self._resources, None, True
        if resources is not None:
            resources.close()

    def inject(self, fault: str) -> None:
        """Make one of `FAULTS` happen. All last, but for a hang-up and a stopped program."""
        if fault not in FAULTS:
            raise InputError(f"{fault!r} is not a fault; choose from {', '.join(FAULTS)}")
        with self._lock:
            controller, self._fault = self._controller, fault
            match fault:
                case "protective_stop":
                    controller.halt_for(SafetyMode.PROTECTIVE_STOP)
                case "estop":
                    controller.halt_for(SafetyMode.ROBOT_EMERGENCY_STOP)
                case "program_stopped" | "local_mode":
                    controller.is_remote = fault != "local_mode"
                    controller.stop()
                case "slider":
                    controller.slider = 0.5
                case "scaling":
                    controller.scaling = 0.5

    def report(self) -> dict[str, Any]:
        """Return counts of what clients have done, and whether a program is under way."""
        with self._lock:
            return {
                **self._controller.counts,
                "program": self._controller.runtime_state.name.lower(),
            }

    def _listen(self, resources: ExitStack) -> dict[socket.socket, type[Client]]:
        self.host = "127." + ".".join(str(1 + secrets.randbelow(254)) for _ in range(3))
        try:
            return {
                resources.enter_context(socket.create_server((self.host, port))): kind
                for port, kind in _CLIENTS.items()
            }
        except OSError as error:
            raise InputError(
                f"cannot serve a UR's ports on {self.host}: {error.strerror}"
            ) from None

    def _run(self, listeners: dict[socket.socket, type[Client]]) -> None:
        tick_s, ticks = time.monotonic(), 0
        while not self._is_closing:
            heard = [] if self._fault == "link_cut" else [*listeners, *self._clients]
            ready = select.select(heard, [], [], max(tick_s - time.monotonic(), 0))[0]
            with self._lock:
                for link in ready:
                    if link in listeners:
                        self._accept(link, listeners[link])
                    else:
                        self._receive(link)
                if self._fault == "hang_up":
                    self._fault = ""
                    self._hang_up()
                if (late_s := time.monotonic() - tick_s) < 0:
                    continue
                tick_s, ticks = tick_s + PERIOD_S / _TICKS_IN_PERIOD, ticks + 1
                if ticks % _TICKS_IN_PERIOD == 0:
                    self._controller.tick(is_on_time=late_s < PERIOD_S / 2)
                if late_s < PERIOD_S / 2 and self._fault not in ("link_cut", "frozen"):
                    self._send_states()

    def _accept(self, listener: socket.socket, kind: type[Client]) -> None:
        link, _ = listener.accept()
        link.settimeout(0)  # A client that has stopped reading is dropped.
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            self._clients[link] = kind(link, self._controller, self._switches)
        except OSError:
            link.close()

    def _receive(self, link: socket.socket) -> None:
        try:
            if data := link.recv(65536):
                self._clients[link].take(data)
                return
        except (OSError, ValueError, IndexError, struct.error):
            pass
        self._drop(link)

    def _send_states(self) -> None:
        state = self._controller.state()
        for link, client in list(self._clients.items()):
            if isinstance(client, RtdeClient) and client.outputs and client.is_due():
                data = client.outputs.pack(state)
                try:
                    link.sendall(bytes(len(data)) if self._fault == "garbage" else data)
                except OSError:
                    self._drop(link)

    def _hang_up(self) -> None:
        for link in list(self._clients):
            self._drop(link)

    def _drop(self, link: socket.socket) -> None:
        del self._clients[link]
        link.close()
