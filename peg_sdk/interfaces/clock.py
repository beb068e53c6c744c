"""The cell's clock."""

import time
from abc import ABC, abstractmethod


class Clock(ABC):
    """Monotonic seconds from an arbitrary start. Every reading is stamped on it."""

    simulated: bool = False
    """Whether time passes only inside `sleep_until`, as fast as it can be computed."""

    @abstractmethod
    def now(self) -> float:
        """Return the time."""

    @abstractmethod
    def sleep_until(self, time_s: float) -> None:
        """Return at `time_s`, or at once if that has passed."""


class RealClock(Clock):
    """The host's monotonic clock."""

    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, time_s: float) -> None:
        time.sleep(max(0.0, time_s - time.monotonic()))
