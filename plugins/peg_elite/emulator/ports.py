"""The emulated controller's two TCP ports."""

import select
import socket
import time
from collections import deque

from peg_elite.emulator.controller import Controller
from peg_elite.emulator.wire import Responder

LOOPBACK = "127.0.0.1"
_LONGEST_REQUEST = 65536
_SPLIT_GAP_S = 0.0005


class Ports:
    """Non-blocking sockets for one thread to serve: one command client and any number of readers.

    Attributes:
        cut: While true, nothing is read or sent.
    """

    def __init__(self, controller: Controller, responder: Responder) -> None:
        self.cut = False
        self._controller, self._responder = controller, responder
        self._switches = controller.switches
        self._command_listener, self._state_listener = socket.socket(), socket.socket()
        self._listeners = [self._command_listener]
        if self._switches.state_port_open:
            self._listeners.append(self._state_listener)
        self._command_listener.bind((LOOPBACK, 0))
        self._state_listener.bind((LOOPBACK, 0))
        for listener in self._listeners:
            listener.listen()
        self.command_port: int = self._command_listener.getsockname()[1]
        self.state_port: int = self._state_listener.getsockname()[1]
        self._client: socket.socket | None = None
        self._readers: list[socket.socket] = []
        self._received = self._last_result = b""
        self._outbox: deque[tuple[float, bytes]] = deque()

    def wait(self, until_s: float) -> list[socket.socket]:
        """Return the sockets that need serving, waiting for one until `until_s` at most."""
        watched = [] if self.cut else [*filter(None, [self._client]), *self._listeners]
        if self._outbox and not self.cut:
            until_s = min(until_s, self._outbox[0][0])
        return select.select(watched, [], [], max(0.0, until_s - time.monotonic()))[0]

    def serve(self, ready: list[socket.socket]) -> None:
        """Take requests and connections, and send the replies that are due."""
        if self.cut:
            return
        if self._client is not None and self._client in ready:
            self._receive(self._client)
        # A client that has just hung up must be seen to go before its successor is judged.
        elif self._command_listener in ready:
            if self._client is None:
                self._client = _accept(self._command_listener)
            else:
                _accept(self._command_listener).close()
        if self._state_listener in ready:
            self._readers.append(_accept(self._state_listener))
        while self._client and self._outbox and self._outbox[0][0] <= time.monotonic():
            if not _send(self._client, self._outbox.popleft()[1]):
                self._drop_client()

    def reply(self, line: bytes) -> None:
        """Queue a line for the command client."""
        due_s = time.monotonic() + self._switches.reply_delay
        if self._switches.replies == "split":
            self._outbox += [(due_s, line[:20]), (due_s + _SPLIT_GAP_S, line[20:])]
        elif self._switches.replies == "merged":
            self._outbox.append((due_s, self._last_result + line))
            self._last_result = line if b'"result"' in line else b""
        else:
            self._outbox.append((due_s, line))

    def broadcast(self, data: bytes) -> None:
        """Send to every reader of the state port, dropping those that have gone or never read."""
        if not self.cut:
            for reader in [reader for reader in self._readers if not _send(reader, data)]:
                self._readers.remove(reader)
                reader.close()

    def hang_up(self) -> None:
        """Close every connection."""
        self._drop_client()
        while self._readers:
            self._readers.pop().close()

    def close(self) -> None:
        """Close the ports too."""
        self.hang_up()
        self._command_listener.close()
        self._state_listener.close()

    def _receive(self, client: socket.socket) -> None:
        try:
            data = client.recv(65536)
        except OSError:
            data = b""
        *lines, self._received = (self._received + data).split(b"\n")
        for line in lines:
            reply = self._responder.respond(line)
            if reply is None:
                self._drop_client()
                return
            if reply:
                self.reply(reply)
        if not data or len(self._received) > _LONGEST_REQUEST:
            self._drop_client()

    def _drop_client(self) -> None:
        if self._client is not None:
            self._client.close()
            if self._switches.disconnect == "clear":
                self._controller.end_motion()
        self._client, self._received, self._last_result = None, b"", b""
        self._outbox.clear()


def _accept(listener: socket.socket) -> socket.socket:
    link, _ = listener.accept()
    link.setblocking(False)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


def _send(link: socket.socket, data: bytes) -> bool:
    try:
        return link.send(data) == len(data)
    except OSError:
        return False
