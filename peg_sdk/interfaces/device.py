"""The lifecycle that arms, cameras and force sensors share."""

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
