"""The lifecycle that arms, grippers and sensors share."""

import ipaddress
from abc import ABC, abstractmethod
from typing import Self


class Device(ABC):
    """Something to connect to.

    The constructor touches no hardware. Between `open` and `close`, `read` returns the newest
    reading at once, stamped on the cell's clock with the time at which it was taken or arrived.
    A reading that stops coming keeps its old stamp: the core judges staleness. Outside that
    span, `read` raises `StateError`. Faults raise `DeviceError`.
    """

    simulated: bool = False
    """True only for a twin. A real arm refuses to move on a twin's readings."""

    emulated: bool | None = None
    """Whether a driver's address is an emulator's, or None if it cannot tell.

    An arm that is known not to be emulated refuses to move on an emulated sensor's readings.
    """

    @abstractmethod
    def open(self) -> None:
        """Connect and wait, for a bounded time, for the first reading. Nothing moves.

        It may be called again after `close`. On failure nothing is left open.
        """

    @abstractmethod
    def close(self) -> None:
        """Disconnect and end all threads. Harmless if not open."""

    def describe(self) -> dict[str, str]:
        """Return the open device's identity, such as model, serial number and firmware."""
        return {}

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_loopback(host: str) -> bool:
    """Whether a host, as a cell names it, is this computer. Nothing is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
