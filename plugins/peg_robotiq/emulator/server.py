"""The emulator's public face and its thread."""

import os
import select
import socket
import threading
import tty
from contextlib import ExitStack, suppress
from typing import Any

from peg_robotiq.emulator.firmware import MODEL, Firmware
from peg_robotiq.emulator.wire import answer_frame, answer_line
from peg_robotiq.options import Switches
from peg_sdk import Context, Emulator, Gripper, InputError, StateError

FAULTS = ("link_cut", "garbage", "overcurrent", "power_loss")
LOOPBACK = "127.0.0.1"
TICK_S = 0.01


class RobotiqEmulator(Emulator[Gripper]):
    """Serves a gripper as a 2F-85 would be."""

    def __init__(self, options: Switches | None = None, context: Context | None = None) -> None:
        self._switches = options or Switches()
        self._resources: ExitStack | None = None
        self._fault = ""

    def serve(self, device: Gripper) -> dict[str, Any]:
        if self._resources is not None:
            raise StateError("the emulator is already serving; call close() first")
        self._firmware, self._is_closing = Firmware(device, self._switches), False
        with ExitStack() as resources:
            if self._switches.link == "modbus":
                # The far end stays open here too, or the terminal would hang up between clients.
                wire, terminal = os.openpty()
                resources.callback(os.close, wire)
                resources.callback(os.close, terminal)
                tty.setraw(terminal)
                address: dict[str, Any] = {"port": os.ttyname(terminal)}
                thread = threading.Thread(target=self._serve_frames, args=(wire,), daemon=True)
            else:
                listener = resources.enter_context(socket.create_server((LOOPBACK, 0)))
                address = {"host": LOOPBACK, "text_port": listener.getsockname()[1]}
                thread = threading.Thread(target=self._serve_lines, args=(listener,), daemon=True)
            thread.start()
            resources.callback(thread.join)
            self._resources = resources.pop_all()
        return {"type": "robotiq", "model": MODEL, **address}

    def close(self) -> None:
        resources, self._resources, self._is_closing = self._resources, None, True
        if resources is not None:
            resources.close()

    def inject(self, fault: str) -> None:
        """Make one of `FAULTS` happen, and last."""
        if fault not in FAULTS:
            raise InputError(f"{fault!r} is not a fault; choose from {', '.join(FAULTS)}")
        self._fault, self._firmware.fault = fault, 14 * (fault == "overcurrent")
        if fault == "power_loss":
            self._firmware.lose_power()

    def report(self) -> dict[str, Any]:
        """Return how often the fingers have been set moving."""
        return {"strokes": self._firmware.strokes}

    def _serve_frames(self, wire: int) -> None:
        request = b""
        while not self._is_closing:
            self._firmware.tick()
            # A silence ends a frame, so what is left of a damaged one is forgotten.
            request = (
                request + os.read(wire, 256) if select.select([wire], [], [], TICK_S)[0] else b""
            )
            if (reply := answer_frame(self._firmware, request)) is not None:
                request = b""
                os.write(wire, self._as_sent(reply))

    def _serve_lines(self, listener: socket.socket) -> None:
        ack, unanswered = "ack" + "\n" * self._switches.ack_newline, dict[socket.socket, bytes]()
        while not self._is_closing:
            self._firmware.tick()
            for ready in select.select([listener, *unanswered], [], [], TICK_S)[0]:
                if ready is listener:
                    unanswered[listener.accept()[0]] = b""
                    continue
                received = b""
                with suppress(OSError):
                    received = ready.recv(1024)
                    *lines, unanswered[ready] = (unanswered[ready] + received).split(b"\n")
                    for line in lines:
                        reply = answer_line(self._firmware, line.decode(errors="replace"), ack)
                        ready.sendall(self._as_sent(reply.encode()))
                if not received:
                    del unanswered[ready]
                    ready.close()
        for client in unanswered:
            client.close()

    def _as_sent(self, reply: bytes) -> bytes:
        return {"link_cut": b"", "garbage": b"\x7f" * len(reply) + b"\n"}.get(self._fault, reply)
