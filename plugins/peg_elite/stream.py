"""Joint streaming, which the maker calls transparent transmission."""

import queue
import threading

from peg_elite.monitor import Monitor
from peg_elite.protocol import ArmError, degrees
from peg_elite.rpc import CommandPort
from peg_elite.schedule import Schedule
from peg_sdk import ArmTiming, Clock, Joints

_POINTS_PER_CHECK = 5


class Stream:
    """Hands points to the controller from a thread of its own, so that `put` never waits.

    Attributes:
        problem: Why it has given up, if it has.
    """

    def __init__(
        self,
        port: CommandPort,
        monitor: Monitor,
        clock: Clock,
        *,
        first: Joints,
        joint_count: int,
        lookahead_s: float,
        timing: ArmTiming,
    ) -> None:
        """Send `first`, the measured joints, to a stream that the controller has just opened."""
        self.problem: str | None = None
        self._port, self._monitor, self._clock = port, monitor, clock
        self._joint_count, self._lookahead_s = joint_count, lookahead_s
        self._period_s = timing.period_s
        self._points: queue.SimpleQueue[Joints | None] = queue.SimpleQueue()
        self._ended = False
        self._schedule = Schedule(first, clock.now(), lookahead_s, timing)
        self._send(first)
        self._thread = threading.Thread(target=self._run, name="elite-stream", daemon=True)
        self._thread.start()

    def put(self, joints: Joints) -> None:
        """Queue the next point."""
        self._points.put(joints)

    def end(self) -> None:
        """Send nothing more. A request that takes the port after this comes after every point."""
        self._ended = True
        self._points.put(None)

    def join(self) -> None:
        """Wait for the thread of an ended stream."""
        self._thread.join()

    def _run(self) -> None:
        try:
            joints, count = self._hold_until_first_point(), 0
            while joints is not None and not self._ended:
                self._offer(joints)
                count += 1
                if count % _POINTS_PER_CHECK == 0:
                    self._check_following()
                joints = self._points.get()
        except ArmError as error:
            self.problem = error.problem

    def _hold_until_first_point(self) -> Joints | None:
        # Staying a little behind leaves room for a caller whose first period overruns.
        behind_s = self._lookahead_s / 4
        while True:
            wait_s = behind_s - self._schedule.lateness(self._clock.now())
            try:
                return self._points.get(timeout=max(wait_s, 0))
            except queue.Empty:
                self._offer(self._schedule.last)

    def _offer(self, joints: Joints) -> None:
        with self._port.lock:
            if not self._ended and self._schedule.admit(joints, self._clock.now()):
                self._send(joints)

    def _send(self, joints: Joints) -> None:
        target = [round(angle, 7) for angle in degrees(joints, self._joint_count)]
        self._port.order("tt_put_servo_joint_to_buf", self._lookahead_s, targetPos=target)

    def _check_following(self) -> None:
        arrived_s, status = self._monitor.newest()
        # A stale frame says nothing about lag, and the core has its own limit for those.
        if self._clock.now() - arrived_s < 3 * max(self._period_s, 0.008):
            self._schedule.check_following(status.joints)
