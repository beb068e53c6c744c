"""JSON-RPC on the command port."""

import json
import socket
import threading
import time
from typing import Any, NamedTuple

from peg_elite.protocol import UNKNOWN_METHOD, ArmError

_LONGEST_LINE = 65536


class RefusedError(ArmError):
    """The controller understood a request and would not do it."""


class UnknownMethodError(RefusedError):
    """This firmware lacks the call."""


class Reply(NamedTuple):
    """One line from the controller: a result, or else an error."""

    id: object
    result: Any
    error: dict[str, Any] | None


class ReplyParser:
    """Cuts a byte stream into replies."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> None:
        """Add received bytes."""
        self._pending += data

    def take(self) -> Reply | None:
        """Return the next whole reply, if there is one.

        Raises:
            ArmError: The next line is no reply. It is dropped.
        """
        if b"\n" not in self._pending and len(self._pending) <= _LONGEST_LINE:
            return None
        line, _, self._pending = self._pending.partition(b"\n")
        try:
            reply = json.loads(line)
            if "error" in reply:
                return Reply(reply.get("id"), None, dict(reply["error"]))
            return Reply(reply["id"], json.loads(reply["result"]), None)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise ArmError(
                f"the command port sent garbage ({line[:24]!r}); check command_port and the cable"
            ) from None


def connect(host: str, port: int, timeout_s: float, advice: str) -> socket.socket:
    """Open a TCP connection that sends small messages at once."""
    try:
        link = socket.create_connection((host, port), timeout_s)
    except (OSError, UnicodeError) as error:
        raise ArmError(f"cannot connect to {host}:{port} ({error}); {advice}") from None
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


class CommandPort:
    """The controller's one command connection, with one request in flight.

    Attributes:
        lock: Held for each request. Hold it longer to keep other threads' requests out.
        lost: Whether the connection has broken.
    """

    def __init__(self, host: str, port: int, timeout_s: float) -> None:
        self.lock = threading.RLock()
        self._host, self._port, self._timeout_s = host, port, timeout_s
        self._id = 0
        self._connect(timeout_s)

    def reconnect(self, timeout_s: float) -> None:
        """Replace a broken connection."""
        with self.lock:
            self._socket.close()
            self._connect(timeout_s)

    def close(self) -> None:
        """Hang up."""
        with self.lock:
            self._socket.close()

    def ask(self, method: str, timeout_s: float | None = None, **params: object) -> Any:
        """Send a request and return its decoded result.

        Raises:
            ArmError: There was no proper reply in time, or it was an error.
        """
        timeout_s = timeout_s or self._timeout_s
        with self.lock:
            self._id += 1
            request = {"jsonrpc": "2.0", "method": method, "params": params, "id": self._id}
            try:
                reply = self._exchange(json.dumps(request).encode() + b"\n", timeout_s)
            except TimeoutError:
                raise ArmError(
                    f"no reply to {method} within {1e3 * timeout_s:.0f} ms; check the cable"
                ) from None
            except OSError as error:
                self.lost = True
                raise ArmError(
                    f"lost the command connection ({error}); check the cable, and close any other "
                    f"program on port {self._port}, which serves one client at a time"
                ) from None
        if reply.error is None:
            return reply.result
        kind = UnknownMethodError if reply.error.get("code") == UNKNOWN_METHOD else RefusedError
        raise kind(f"the controller refused {method} ({reply.error}); look at the pendant")

    def order(self, method: str, timeout_s: float | None = None, **params: object) -> None:
        """Send a command. A result of false is a refusal too."""
        if self.ask(method, timeout_s, **params) is not True:
            raise RefusedError(f"the controller refused {method}; look at the pendant")

    def _connect(self, timeout_s: float) -> None:
        advice = "check the address, the cable and that the controller is on"
        self._socket = connect(self._host, self._port, timeout_s, advice)
        self._parser = ReplyParser()
        self.lost = False

    def _exchange(self, request: bytes, timeout_s: float) -> Reply:
        deadline = time.monotonic() + timeout_s
        self._socket.settimeout(timeout_s)
        self._socket.sendall(request)
        while True:
            while reply := self._parser.take():
                if reply.id == self._id:
                    return reply
                if reply.error is not None:
                    raise ArmError(f"the controller sent a stray error ({reply.error})")
            if time.monotonic() > deadline + timeout_s:
                raise TimeoutError  # Bytes keep coming, but not our reply.
            data = self._socket.recv(4096)
            if not data:
                raise ConnectionError("the controller hung up")
            self._parser.feed(data)
