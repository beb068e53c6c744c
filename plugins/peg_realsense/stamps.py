"""When a frame was exposed, on the cell's clock."""

import math
import time
from collections import deque
from statistics import median

from peg_sdk import Clock

MAX_PLAUSIBLE_AGE_S = 0.3
"""A frame that has just arrived and claims to be older than this has a wrong stamp."""


def wall_minus_clock(clock: Clock) -> float:
    """Return how far the wall clock, on which librealsense stamps, is ahead of `clock`."""
    # A thread switch between two of the calls spoils a sample, so keep the quickest.
    samples = [(clock.now(), time.time(), clock.now()) for _ in range(3)]
    before, wall, after = min(samples, key=lambda sample: sample[2] - sample[0])
    return wall - (before + after) / 2


class ExposureTimes:
    """Turns stamps that may jump, run backward or change domain into rising exposure times.

    A frame with no usable stamp is dated by its arrival, less the latency: the one measured on
    recent frames with usable stamps, or the stated one while there have been none.

    Attributes:
        from_stamp: Whether the last frame was dated by its own stamp.
    """

    def __init__(self, stated_latency_s: float) -> None:
        self.from_stamp = False
        self._stated_latency_s = stated_latency_s
        self._latencies: deque[float] = deque(maxlen=31)
        self._times: deque[float] = deque(maxlen=61)
        self._last_stamp_s = -math.inf

    @property
    def latency_s(self) -> float:
        """From exposure to arrival."""
        return median(self._latencies.copy() or [self._stated_latency_s])

    @property
    def rate_hz(self) -> float:
        """The rate of the recent frames; 0 before the second."""
        times = self._times.copy()
        return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0.0

    def next(self, arrival_s: float, stamp_s: float | None) -> float:
        """Date the next frame from its arrival and, if it has one, its stamp on the same clock."""
        self.from_stamp = False
        if stamp_s is not None and 0 <= arrival_s - stamp_s <= MAX_PLAUSIBLE_AGE_S:
            self.from_stamp = stamp_s > self._last_stamp_s
            self._last_stamp_s = stamp_s
        if self.from_stamp:
            time_s = self._last_stamp_s
            self._latencies.append(arrival_s - time_s)
        else:
            time_s = arrival_s - self.latency_s
        if self._times:
            time_s = max(time_s, self._times[-1] + 1e-6)
        self._times.append(time_s)
        return time_s
