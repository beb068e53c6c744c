"""Where the emulated controller's joint targets come from."""

from collections import deque

from peg_elite.protocol import blend
from peg_elite.switches import Switches
from peg_sdk import Joints


class PointQueue:
    """An open stream: wait out the lookahead, then take one point a period.

    Attributes:
        points: Those waiting.
        dry: Whether the last point that was due was missing.
    """

    def __init__(self, now_s: float, period_s: float, lookahead_s: float, switches: Switches):
        self.points: deque[Joints] = deque()
        self.dry = False
        self._running: Joints | None = None
        slowing = 100 / switches.speed_override if switches.override_slows_stream else 1
        self.period_s = period_s * slowing * (1 + switches.queue_drift / 100)
        self.lookahead_s = lookahead_s + switches.extra_delay
        self._waits_again = switches.empty_queue == "wait_again"
        self._next_s = now_s + self.lookahead_s if switches.wait_from == "init" else None

    def put(self, joints: Joints, now_s: float) -> None:
        """Append a point."""
        if self._next_s is None:
            self._next_s = now_s + self.lookahead_s
        self.points.append(joints)

    def lacks_point(self, now_s: float) -> bool:
        """Whether a point is due and there is none."""
        return not self.points and self._next_s is not None and self._next_s <= now_s

    def take(self, now_s: float) -> Joints | None:
        """Return the last of the points that have fallen due, if any."""
        point = None
        while self._next_s is not None and self._next_s <= now_s:
            self._next_s += self.period_s
            self.dry = not self.points
            if self.points:
                point = self._running = self.points.popleft()
            elif self._waits_again:
                self._next_s = None
        return point

    def between_points(self, now_s: float) -> Joints | None:
        """Return where the path is at this time, on the way from the point last taken."""
        if self._running is None or self._next_s is None or not self.points or self.dry:
            return None
        return blend(self._running, self.points[0], 1 - (self._next_s - now_s) / self.period_s)


class JointMove:
    """A `moveByJoint`: all joints at constant speed, arriving together."""

    def __init__(self, start: Joints, goal: Joints, speeds: Joints, now_s: float) -> None:
        self._start, self._goal, self._start_s = start, goal, now_s
        times = [abs(b - a) / speed for a, b, speed in zip(start, goal, speeds, strict=True)]
        self.end_s = now_s + max(*times, 1e-3)

    def take(self, now_s: float) -> Joints:
        """Return the target at this time."""
        fraction = (now_s - self._start_s) / (self.end_s - self._start_s)
        return blend(self._start, self._goal, min(max(fraction, 0.0), 1.0))
