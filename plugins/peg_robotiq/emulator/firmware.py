"""The gripper's own logic: activation, the echo of a command, and faults."""

import math
import time

from peg_robotiq.options import STROKES, Model, Switches
from peg_robotiq.registers import CLOSED, READY, SILENCE, Command, Detection, Status
from peg_sdk import Gripper

MODEL: Model = "2f85"
ACTIVATION_S = 0.3
NOT_ACTIVATED = 7


class Firmware:
    """Any position in the closed half is a grasp, and any other a release.

    Attributes:
        command: As last written.
        fault: One that has been injected.
        strokes: How often the fingers have been set moving.
    """

    def __init__(self, fingers: Gripper, switches: Switches) -> None:
        self._fingers, self._switches = fingers, switches
        self.fault = self.strokes = 0
        self._is_closed = fingers.read().is_holding
        is_active = int(switches.activated)
        self.command = self._taken = Command(is_active, is_active, CLOSED * self._is_closed)
        self._ready_s, self._written_s = -math.inf if is_active else math.inf, -math.inf
        self._heard_s = time.monotonic()

    def write(self, command: Command) -> None:
        """Take a command, which acts after the echo's delay."""
        if command.activate != self.command.activate:
            self._ready_s = time.monotonic() + ACTIVATION_S if command.activate else math.inf
            if command.activate:
                self._move(closing=False)  # Its stroke drops whatever is held.
        self.command, self._written_s = command, time.monotonic()

    def lose_power(self) -> None:
        """Forget the activation. The fingers lock where they are."""
        self.command = self._taken = Command()
        self._ready_s = math.inf

    def tick(self) -> None:
        """Act on a command that has come due."""
        now_s = time.monotonic()
        if now_s >= self._written_s + self._switches.echo_delay:
            self._taken = command = self.command
            is_closing = command.position > CLOSED // 2
            if command.go and now_s >= self._ready_s and is_closing != self._is_closed:
                self._move(closing=is_closing)
        self._fingers.read()

    def status(self) -> Status:
        """Answer a request for it."""
        now_s, state, taken = time.monotonic(), self._fingers.read(), self._taken
        was_silent, self._heard_s = now_s > self._heard_s + 1, now_s
        stage = READY if now_s >= self._ready_s else int(self._ready_s < math.inf)
        detection = Detection.BLOCKED_CLOSING if state.is_holding else Detection.ARRIVED
        position = round(CLOSED * max(1 - state.opening / STROKES[MODEL], 0))
        return Status(
            go=taken.go,
            stage=stage,
            detection=Detection.MOVING if state.is_moving or not taken.go else detection,
            fault=self.fault or NOT_ACTIVATED * (taken.go and not stage) or SILENCE * was_silent,
            echo=taken.position,
            position=position if state.is_moving or state.is_holding else taken.position,
        )

    def _move(self, *, closing: bool) -> None:
        self._is_closed, self.strokes = closing, self.strokes + 1
        (self._fingers.grasp if closing else self._fingers.release)()
