"""Power-up and stopping, and what to tell the operator when the controller will not go on."""

import contextlib
import math
import threading
import time
from collections.abc import Callable

from peg_elite.alarms import ESTOP_ALARMS, is_power_on_only, parse_history
from peg_elite.protocol import POWER_ON, ArmError, Mode, State, joint_gap, radians
from peg_elite.rpc import CommandPort, RefusedError, UnknownMethodError

POWER_WAIT_S, BRAKE_WAIT_S, STEP_WAIT_S = 30.0, 10.0, 3.0
STOP_WAIT_S, STOP_REPLY_S = 1.0, 0.5
SERVO_SETTLE_S = 1.0
"""The drives test their brakes after servo-on, and the maker's examples wait this long."""
RETRY_S = 0.2
"""Between tries of a step that closed brakes refuse; the maker's client retries at this pace."""
_POLL_S = 0.02
_STILL = math.radians(0.002)

_ADVICE = {
    State.ESTOP: "the emergency stop was pressed; release it, then clear the alarm at the pendant",
    State.COLLISION: "it detected a collision; free the tool, then reset it at the pendant",
    State.ALARM: "the controller has an alarm; read it at the pendant, mend its cause and clear it",
    State.PAUSED: "its motion is paused; stop the paused job at the pendant",
}


def require_ready(state: State, mode: Mode) -> None:
    """Raise, saying what to do at the pendant, unless the arm can follow set-points."""
    if state in _ADVICE:
        raise ArmError(_ADVICE[state])
    if mode != Mode.REMOTE:
        raise ArmError(f"it is in {mode.name} mode; turn the pendant's key to REMOTE")


class PowerUp:
    """The steps from any harmless state to servos on."""

    def __init__(self, port: CommandPort, cancelled: threading.Event) -> None:
        self._port = port
        self._cancelled = cancelled

    def run(self) -> None:
        """Power up. The only alarm cleared is the normal one that our own power-on raises."""
        ask = self._port.ask
        state = self._require_no_fault()
        if (override := ask("getSpeed")) < 100:
            raise ArmError(
                f"the pendant's speed is {override:g} %, which may slow the stream and lengthen "
                "the delay; set it to 100 % and limit speed with safety.max_speed_mm_s"
            )
        if ask("get_transparent_transmission_state"):
            self._order("tt_clear_servo_joint_buf", clear=0)
            self._wait(lambda: is_halted(self._port), "an earlier stream did not end")
        elif state == State.RUNNING:
            raise ArmError("it is running another job; stop that at the pendant")
        alarms_before_power = None if self._powered() else self._power_on()
        servos_were_off = not ask("getServoStatus")
        if servos_were_off:
            self._reset(alarms_before_power)
            self._enable_servos()
        self._wait(self._brakes_open, "the brakes did not release", BRAKE_WAIT_S)
        if servos_were_off:
            self._pause(SERVO_SETTLE_S)
            self._require_no_fault()
        if not ask("get_servo_precise_position_status"):
            raise ArmError("its encoders are not in precise mode; calibrate them at the pendant")

    def _power_on(self) -> list[str]:
        """Turn the power on, and return the alarm history from before."""
        history = self._alarm_history()
        self._order("set_robot_power_status", status=1)
        self._wait(self._powered, "the power did not come on", POWER_WAIT_S)
        return history

    def _reset(self, alarms_before_power: list[str] | None) -> None:
        """Send `clearAlarm`, on which some controllers release the brakes."""
        self._require_no_fault(alarms_before_power)
        self._order("clearAlarm")
        self._wait(lambda: self._state() == State.STOPPED, "the power-on alarm did not clear")

    def _enable_servos(self) -> None:
        ask = self._port.ask
        if not ask("getMotorStatus"):
            self._order_despite_brakes("syncMotorStatus")
            self._wait(lambda: ask("getMotorStatus"), "the encoders did not synchronise")
        self._order_despite_brakes("set_servo_status", status=1)
        self._wait(lambda: ask("getServoStatus"), "the servos did not come on")

    def _order_despite_brakes(self, method: str, **params: int) -> None:
        """Some controllers refuse until their brakes are open; others open them at servo-on."""

        def is_accepted() -> bool:
            self._require_no_fault()
            brakes_were_open = self._brakes_open()
            try:
                self._order(method, **params)
            except RefusedError:
                if brakes_were_open:
                    raise
                self._pause(RETRY_S)
                return False
            return True

        self._wait(is_accepted, "the brakes did not release", BRAKE_WAIT_S)

    def _require_no_fault(self, alarms_before_power: list[str] | None = None) -> State:
        """Return the state. Given the history from before power-on, let that step's alarm pass."""
        state = self._state()
        if state == State.ALARM:
            history = self._alarm_history()
            if alarms_before_power is None or not is_power_on_only(alarms_before_power, history):
                only_estops = history and set(history) <= set(ESTOP_ALARMS)
                advice = _ADVICE[State.ESTOP if only_estops else State.ALARM]
                raise ArmError(f"{advice} (recent alarms: {', '.join(history) or 'none listed'})")
            state = State.STOPPED
        require_ready(state, Mode(self._port.ask("getRobotMode")))
        return state

    def _alarm_history(self) -> list[str]:
        return parse_history(str(self._port.ask("getAlarmNum")))

    def _state(self) -> State:
        if self._port.ask("get_estop_status"):
            return State.ESTOP
        if self._port.ask("getCollisionState"):
            return State.COLLISION
        return State(self._port.ask("getRobotState"))

    def _powered(self) -> bool:
        try:
            return bool(self._port.ask("get_robot_power_status") == POWER_ON)
        except UnknownMethodError:
            return True

    def _brakes_open(self) -> bool:
        return all(self._port.ask("get_servo_brake_off_status")[:6])

    def _order(self, method: str, **params: int) -> None:
        self._pause(0)
        self._port.order(method, None, **params)

    def _wait(self, done: Callable[[], object], failure: str, limit_s: float = STEP_WAIT_S) -> None:
        deadline = time.monotonic() + limit_s
        while not done():
            # Seen now, a press cannot later be mistaken for an old entry of the history.
            if self._port.ask("get_estop_status"):
                raise ArmError(_ADVICE[State.ESTOP])
            if time.monotonic() > deadline:
                raise ArmError(f"{failure} within {limit_s:g} s; see to it at the pendant")
            self._pause(_POLL_S)

    def _pause(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise ArmError("it was stopped while powering up")


def halt(port: CommandPort) -> None:
    """Stop the arm and empty its queue, trying again until the controller confirms it.

    Raises:
        ArmError: It did not.
    """
    deadline = time.monotonic() + STOP_WAIT_S
    while True:
        try:
            if port.lost:
                port.reconnect(STOP_REPLY_S)
            # An arm that has stopped itself refuses both, so only the outcome counts.
            with contextlib.suppress(ArmError):
                port.ask("stop", STOP_REPLY_S)
            with contextlib.suppress(ArmError):
                port.ask("tt_clear_servo_joint_buf", STOP_REPLY_S, clear=0)
            if is_halted(port):
                return
            problem = "the controller still reports motion"
        except ArmError as error:
            problem = error.problem
        if time.monotonic() > deadline:
            raise ArmError(
                f"the stop was not confirmed ({problem}). It may still be moving: "
                "press the emergency stop"
            )
        time.sleep(_POLL_S)


def is_halted(port: CommandPort) -> bool:
    """Whether the joints are still and nothing is left that could move them."""
    state = port.ask("getRobotState", STOP_REPLY_S)
    disabled = state in (State.ESTOP, State.ALARM, State.COLLISION)
    busy = state == State.RUNNING or port.ask("get_transparent_transmission_state", STOP_REPLY_S)
    if busy and not disabled and port.ask("getServoStatus", STOP_REPLY_S):
        return False
    before = radians(port.ask("get_joint_pos", STOP_REPLY_S))
    time.sleep(_POLL_S)
    return joint_gap(before, radians(port.ask("get_joint_pos", STOP_REPLY_S))) < _STILL
