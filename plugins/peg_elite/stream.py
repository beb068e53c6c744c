"""Joint streaming, which the maker calls transparent transmission."""

import queue
import threading
import time

from peg_elite.monitor import Monitor
from peg_elite.options import EliteOptions
from peg_elite.protocol import FRAME_PERIOD_S, ArmError, degrees
from peg_elite.rpc import CommandPort
from peg_elite.schedule import Schedule
from peg_sdk import ArmTiming, Clock, Joints

_POINTS_PER_CHECK = 5
_REOPEN_WAIT_S, _REOPEN_POLL_S = 1.0, 0.002
"""For a cleared stream to show as closed; other clients allow 0.5 s."""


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
        options: EliteOptions,
        timing: ArmTiming,
        first: Joints,
        joint_count: int,
    ) -> None:
        """Open a stream, and send `first`, the measured joints."""
        self.problem: str | None = None
        self._port, self._monitor, self._clock = port, monitor, clock
        self._joint_count, self._lookahead_s = joint_count, options.lookahead or 0.0
        self._period_s, self._smoothness = timing.period_s, options.smoothness
        self._points: queue.SimpleQueue[Joints | None] = queue.SimpleQueue()
        self._ended = False
        self._open()
        self._schedule = Schedule(first, clock.now(), self._lookahead_s, timing)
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
                joints = None if self._ended else self._points.get()
        except ArmError as error:
            self.problem = error.problem

    def _hold_until_first_point(self) -> Joints | None:
        # Staying a little behind leaves room for a caller whose first period overruns.
        behind_s = self._lookahead_s / 4
        while not self._ended:
            wait_s = behind_s - self._schedule.lateness(self._clock.now())
            try:
                return self._points.get(timeout=max(wait_s, 0))
            except queue.Empty:
                self._offer(self._schedule.last)
        return None

    def _offer(self, joints: Joints) -> None:
        with self._port.lock:
            if self._ended:
                return
            if self._schedule.wants_renewal(joints, self._clock.now()):
                self._renew(joints)
            elif point := self._schedule.admit(joints, self._clock.now()):
                self._send(point)

    def _open(self, timeout_s: float | None = None) -> None:
        self._port.order(
            "transparent_transmission_init",
            timeout_s,
            t=round(1e3 * self._period_s),
            lookahead=round(1e3 * self._lookahead_s),
            smoothness=self._smoothness,
        )

    def _renew(self, joints: Joints) -> None:
        """Replace the stream by a new one, whose queue is known again."""
        self._port.order("tt_clear_servo_joint_buf", _REOPEN_WAIT_S, clear=0)
        deadline = time.monotonic() + _REOPEN_WAIT_S
        while self._port.ask("get_transparent_transmission_state", _REOPEN_WAIT_S):
            if self._ended:
                return
            if time.monotonic() > deadline:
                raise ArmError("its stream did not close when cleared; look at the pendant")
            time.sleep(_REOPEN_POLL_S)
        self._open(_REOPEN_WAIT_S)
        waiting = [self._points.get() for _ in range(self._points.qsize())]
        points = self._schedule.after_renewal([joints, *filter(None, waiting)])
        self._schedule.restart(points, self._clock.now())
        for point in points:
            self._send(point)

    def _send(self, joints: Joints) -> None:
        target = [round(angle, 7) for angle in degrees(joints, self._joint_count)]
        self._port.order("tt_put_servo_joint_to_buf", self._lookahead_s, targetPos=target)

    def _check_following(self) -> None:
        arrived_s, status = self._monitor.newest()
        # A stale frame says nothing about lag, and the core has its own limit for those.
        if (age_s := self._clock.now() - arrived_s) < 3 * max(self._period_s, FRAME_PERIOD_S):
            self._schedule.check_following(status.joints, age_s)
