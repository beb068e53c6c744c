"""The driver for Robotiq's parallel grippers."""

import threading
import time
from queue import Empty, SimpleQueue

from peg_robotiq import registers
from peg_robotiq.links import Link, ModbusLink, TextLink
from peg_robotiq.options import RobotiqOptions
from peg_robotiq.registers import CLOSED, READY, Command, Detection, Status
from peg_sdk import Context, DeviceError, Gripper, GripperState, StateError, is_loopback

POLL_S = 0.02
ACTIVATION_S = 10.0


class RobotiqGripper(Gripper):
    """A thread polls the gripper, which also keeps it from its fault after a second of silence."""

    def __init__(self, options: RobotiqOptions, context: Context | None = None) -> None:
        self.emulated = is_loopback(options.host) if options.host else None
        self._options, self._clock = options, (context or Context()).clock
        self._thread: threading.Thread | None = None
        self._wanted: Command | None = None
        self._answered: Command | None = None  # The last one sent before the newest status.

    def open(self) -> None:
        if self._thread is not None:
            return
        options = self._options
        link = (
            TextLink(options.host, options)
            if options.host
            else ModbusLink(str(options.port), options)
        )
        try:
            self._newest = self._clock.now(), link.status()
        except BaseException:
            link.close()
            raise
        self._commands: SimpleQueue[Command | None] = SimpleQueue()
        self._failure: DeviceError | None = None
        self._wanted = self._answered = None
        self._thread = threading.Thread(
            target=self._poll, args=(link,), name="robotiq", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is not None:
            self._commands.put(None)
            thread.join()

    def describe(self) -> dict[str, str]:
        options = self._options
        return {
            "model": f"Robotiq {options.model}",
            "address": options.port or f"{options.host}:{options.text_port}",
            "activated": "yes" if self._status()[1].stage == READY else "no",
        }

    def read(self) -> GripperState:
        answered, (time_s, status) = self._answered, self._status()
        is_going = bool(status.go) and status.stage == READY
        if answered and answered is self._wanted and is_going and status.echo == answered.position:
            self._wanted = None
        if self._wanted is not None and status.stage != READY:
            raise DeviceError("gripper", "it is not activated, as after a loss of power")
        is_blocked = status.detection in (Detection.BLOCKED_OPENING, Detection.BLOCKED_CLOSING)
        return GripperState(
            time_s=time_s,
            opening=self._options.stroke * (1 - status.position / CLOSED),
            is_moving=self._wanted is not None or (is_going and not status.detection),
            is_holding=is_going and is_blocked,
        )

    def start(self) -> None:
        if self._status()[1].stage == READY:
            return
        self._wanted, deadline_s = None, time.monotonic() + ACTIVATION_S
        for command, stage in (Command(activate=0), 0), (Command(activate=1), READY):
            self._commands.put(command)
            while self._status()[1].stage != stage:
                if time.monotonic() > deadline_s:
                    raise DeviceError(
                        "gripper", "it does not activate; see that its fingers are free"
                    )
                time.sleep(POLL_S)

    def grasp(self) -> None:
        self._go_to(CLOSED)

    def release(self) -> None:
        options = self._options
        share = (options.opening or options.stroke) / options.stroke
        self._go_to(round(CLOSED * (1 - share)))

    def _go_to(self, position: int) -> None:
        if self._status()[1].stage != READY:
            raise DeviceError("gripper", "it is not activated; call start() first")
        speed, force = (round(CLOSED * it) for it in (self._options.speed, self._options.force))
        self._wanted = Command(1, 1, position, speed, force)
        self._commands.put(self._wanted)

    def _status(self) -> tuple[float, Status]:
        if self._thread is None:
            raise StateError("the robotiq gripper is not open; call open() first")
        if self._failure:
            raise self._failure
        fault = (newest := self._newest)[1].fault
        if fault and fault not in (*registers.NEEDS_ACTIVATION, registers.SILENCE):
            problem = registers.FAULTS.get(fault, "see its manual")
            raise DeviceError("gripper", f"it reports fault {fault}: {problem}")
        return newest

    def _poll(self, link: Link) -> None:
        command = None
        try:
            while True:
                try:
                    if (command := self._commands.get(timeout=POLL_S)) is None:
                        return
                    link.send(command)
                except Empty:
                    asked_s = self._clock.now()
                    self._newest = asked_s, link.status()
                    self._answered = command
        except DeviceError as error:
            self._failure = error
        finally:
            link.close()
