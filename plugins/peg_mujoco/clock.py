"""The simulated clock."""

from collections.abc import Callable

from peg_sdk import Clock


class SimulatedClock(Clock):
    """Time that passes only while someone sleeps."""

    simulated = True

    def __init__(self, run_until: Callable[[float], None]) -> None:
        """Start at zero; `run_until` brings the physics up to a time."""
        self._run_until = run_until
        self._time_s = 0.0

    def now(self) -> float:
        return self._time_s

    def sleep_until(self, time_s: float) -> None:
        # Summed periods would drift off the physics' own, and after 45 minutes one would be lost.
        time_s = round(time_s, 9)
        if time_s > self._time_s:
            self._run_until(time_s)
            self._time_s = time_s
