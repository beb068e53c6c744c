"""The emulated controller's state, and the arm that it drives."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from peg_elite.alarms import ESTOP_ALARMS, HISTORY_LENGTH
from peg_elite.emulator.faults import Fault
from peg_elite.emulator.ideal_arm import HOME
from peg_elite.emulator.motion import JointMove, PointQueue
from peg_elite.protocol import Mode, State, blend, calibrated_kinematics
from peg_elite.switches import Switches
from peg_sdk import Arm, OffsetWristKinematics, PegError

QUEUE_FULL_ALARM = "2-2002-104"
QUEUE_EMPTY_ALARM, OTHER_ALARM = "0-0000-2", "0-0000-3"  # Ours: no source has codes for these.


class Controller:
    """Power, alarms and motion. Time comes in as an argument, and there are no sockets here.

    Attributes:
        joints: Measured, by this controller's own lengths, from the arm's flange pose.
        queue_depths: How many points were waiting at each recent tick that took one.
        underruns: How often a stream went on after its queue had run dry.
    """

    def __init__(self, arm: Arm, switches: Switches, now_s: float) -> None:
        self.switches, self.now_s, self._arm = switches, now_s, arm
        self._period_s, self._lead_s = arm.timing
        own = arm.kinematics
        if not isinstance(own, OffsetWristKinematics):
            own = OffsetWristKinematics.ec66()
        self.lengths = switches.lengths or (own.d1, own.d4, own.a2, 0, own.a3, 0, own.d5, own.d6)
        self.kinematics = calibrated_kinematics(self.lengths, switches.subtype)
        reading = arm.read()
        self.flange = reading.flange_in_base
        near = reading.joints if len(reading.joints) == 6 else HOME
        self.joints = self._target = self._smoothed = self.kinematics.inverse(self.flange, near)

        self.mode = Mode.REMOTE
        self.powered = self.synchronised = self.servos_on = not switches.cold
        self.brakes_open_s = math.inf if switches.cold else -math.inf
        self.estop = self.collision = self.alarm = self.ignores_stop = False
        self.alarm_codes: deque[str] = deque(switches.old_alarms, maxlen=HISTORY_LENGTH)
        self.motion: PointQueue | JointMove | None = None
        self.replies_to_points = True
        self._running_s = now_s
        self.queue_depths: deque[int] = deque(maxlen=1_000_000)
        self.underruns = 0
        self.servos_on_s = -math.inf
        if switches.standing_alarm:
            self.raise_alarm(switches.standing_alarm)

    @property
    def brakes_open(self) -> bool:
        """Whether all six are released."""
        return self.now_s >= self.brakes_open_s

    @property
    def can_move(self) -> bool:
        """Whether the servos are on, and the brakes open and tested."""
        tested_s = max(self.brakes_open_s, self.servos_on_s) + self.switches.brake_test
        return self.servos_on and self.now_s >= tested_s

    def release_brakes(self) -> None:
        """Begin to open them."""
        self.brakes_open_s = min(self.brakes_open_s, self.now_s + self.switches.brake_release)

    @property
    def state(self) -> State:
        """As `getRobotState` gives it. An emergency stop has already turned into an alarm."""
        if self.collision:
            return State.COLLISION
        if self.alarm:
            return State.ALARM
        hidden = isinstance(self.motion, PointQueue) and not self.switches.running_while_streaming
        running = self.motion is not None and self.now_s >= self._running_s and not hidden
        return State.RUNNING if running else State.STOPPED

    def begin(self, motion: PointQueue | JointMove) -> None:
        """Follow a new source of targets."""
        self.motion, self._running_s = motion, self.now_s + self.switches.running_delay

    def disable(self) -> None:
        """Turn the servos off, which ends all motion at once."""
        self.end_motion()
        self.servos_on, self._target = False, self._smoothed

    def raise_alarm(self, code: str) -> None:
        """Halt and close the brakes."""
        self.disable()
        self.alarm, self.brakes_open_s = True, math.inf
        self.alarm_codes.append(code)

    def suffer(self, fault: Fault) -> None:
        """Take on a fault of the arm, as opposed to one of the link."""
        match fault:
            case Fault.ESTOP | Fault.ESTOP_RELEASED:
                self.estop, self.synchronised = fault == Fault.ESTOP, False
                self.raise_alarm(ESTOP_ALARMS[0])
            case Fault.ALARM:
                self.raise_alarm(OTHER_ALARM)
            case Fault.COLLISION:
                self.collision = True
                self.disable()
            case Fault.TEACH_MODE:
                self.mode = Mode.TEACH
                self.disable()
            case Fault.IGNORE_STOP:
                self.ignores_stop = True

    def recover(self) -> None:
        """Do what an operator does at the pendant. The servos stay as they are."""
        self.estop = self.collision = self.alarm = self.ignores_stop = False
        self.mode = Mode.REMOTE

    def end_motion(self) -> None:
        """Drop every pending point, those that the arm already holds too."""
        if self.motion is not None and self._lead_s:
            self._arm.stop()
            self._arm.start()
            self.measure()
            self._target = self._smoothed = self.joints
        self.motion = None

    def can_wait(self, tick_s: float) -> bool:
        """Whether this tick lacks its point, and the arm holds enough to wait for it."""
        queue = self.motion
        if not isinstance(queue, PointQueue):
            return False
        runs_s = self._runs_at(tick_s, queue)
        return queue.lacks_point(runs_s) and self.now_s < runs_s - self._period_s

    def tick(self, now_s: float) -> None:
        """Give the arm the set-point that it is to act on once its own delay has passed."""
        self._advance(now_s)
        smoothing_s = self.switches.smoothing
        fraction = -math.expm1(-self._period_s / smoothing_s) if smoothing_s else 1.0
        self._smoothed = blend(self._smoothed, self._target, fraction)
        with self._alarm_on_error():
            self._arm.command(self.kinematics.forward(self._smoothed))

    def measure(self) -> None:
        """Read the arm."""
        with self._alarm_on_error():
            self.flange = self._arm.read().flange_in_base
            self.joints = self.kinematics.inverse(self.flange, self.joints)

    @contextmanager
    def _alarm_on_error(self) -> Iterator[None]:
        try:
            yield
        except PegError as error:
            if not self.alarm:
                self.motion, self._smoothed = None, self.joints
                self.raise_alarm(str(error))

    def _runs_at(self, tick_s: float, queue: PointQueue) -> float:
        return tick_s + min(self._lead_s, queue.lookahead_s / 2)

    def _advance(self, now_s: float) -> None:
        motion = self.motion
        if isinstance(motion, JointMove):
            if motion.end_s + self._lead_s + 2 * self._period_s < now_s:
                self.motion = None
            self._target = motion.take(now_s)
        elif motion is not None:
            was_dry, runs_s = motion.dry, self._runs_at(now_s, motion)
            if point := motion.take(runs_s):
                self._target = point
                with_arm = round((runs_s - self.now_s) / motion.period_s)
                self.queue_depths.append(max(len(motion.points) + with_arm, 0))
                self.underruns += was_dry
            if self.switches.queue_drift:  # Or the beat with the arm's own ticks would jerk it.
                self._target = motion.between_points(runs_s) or self._target
            if motion.dry and self.switches.empty_queue == "alarm":
                self.raise_alarm(QUEUE_EMPTY_ALARM)
