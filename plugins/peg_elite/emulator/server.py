"""The emulator's public face and its thread."""

import queue
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from statistics import median_low
from typing import Any, Self

from peg_elite.emulator.controller import Controller
from peg_elite.emulator.faults import Fault
from peg_elite.emulator.ideal_arm import IdealArm
from peg_elite.emulator.ports import LOOPBACK, Ports
from peg_elite.emulator.wire import Responder, error_line, state_frame
from peg_elite.protocol import REFUSED
from peg_elite.switches import Switches
from peg_sdk import Arm, Context, Emulator, InputError, StateError

_LOOKAHEAD_MS = 200
_PUT = "tt_put_servo_joint_to_buf"


class EliteEmulator(Emulator[Arm]):
    """Serves an arm as an EC controller would.

    That arm's own delay makes up as much as half of the lookahead: it gets each point early.

    Attributes:
        arm: The arm being served.
    """

    arm: Arm

    def __init__(self, options: Switches | None = None, context: Context | None = None) -> None:
        self._switches = options or Switches()
        self._random = random.Random(context.seed if context else 0)
        self._thread: threading.Thread | None = None
        self._jobs: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._closing = self._frozen = False

    def serve(self, device: Arm | None = None) -> dict[str, Any]:
        """Start `device`, or else an `IdealArm`, and return the cell's `arm` section for it."""
        if self._thread is not None:
            raise StateError("the emulator is already serving; call close() first")
        if device is None:
            device = IdealArm()
            device.open()
        self.arm = device
        self._controller = Controller(device, self._switches, time.monotonic())
        self._responder = Responder(self._controller)
        device.start()
        self._ports = Ports(self._controller, self._responder)
        self._closing = self._frozen = False
        self._thread = threading.Thread(target=self._run, name="elite-emulator", daemon=True)
        self._thread.start()
        return {
            "type": "elite",
            "host": LOOPBACK,
            "command_port": self._ports.command_port,
            "state_port": self._ports.state_port,
            "lookahead_ms": _LOOKAHEAD_MS,
        }

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is not None:
            self._closing = True
            thread.join()
            self._ports.close()
            self.arm.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def inject(self, fault: Fault | str) -> None:
        """Make something go wrong; it has when this returns."""
        if fault not in list(Fault):
            raise InputError(f"{fault!r} is not a fault; choose from {', '.join(Fault)}")
        self._on_thread(lambda: self._suffer(Fault(fault)))

    def recover(self) -> None:
        """Mend the link, and clear every fault as an operator would at the pendant."""
        self._on_thread(self._recover)

    @property
    def requests(self) -> list[str]:
        """The methods called so far, oldest first."""
        return list(self._responder.requests)

    @property
    def queue_depths(self) -> list[int]:
        """How many points were left waiting each time that one was taken."""
        return list(self._controller.queue_depths)

    @property
    def underruns(self) -> int:
        """How often a stream went on after its queue had run dry."""
        return self._controller.underruns

    def report(self) -> dict[str, Any]:
        """Return counts that show how the client has streamed and stopped so far."""
        requests, depths = self.requests, self.queue_depths
        last_stop = max((i for i, name in enumerate(requests) if name == "stop"), default=None)
        return {
            "points": requests.count(_PUT),
            "stops": requests.count("stop"),
            "points_after_stop": 0 if last_stop is None else requests[last_stop:].count(_PUT),
            "underruns": self.underruns,
            "queue_depth": [min(depths), median_low(depths), max(depths)] if depths else None,
        }

    def _on_thread(self, job: Callable[[], None]) -> None:
        if self._thread is None:
            raise StateError("the emulator is not serving; call serve() first")
        done: Future[None] = Future()
        self._jobs.put((job, done))
        done.result(timeout=10)

    def _suffer(self, fault: Fault) -> None:
        match fault:
            case Fault.LINK_CUT:
                self._ports.cut = True
            case Fault.HANG_UP:
                self._ports.hang_up()
            case Fault.FROZEN:
                self._frozen = True
            case Fault.GARBAGE_FRAMES:
                self._ports.broadcast(self._random.randbytes(100))
            case Fault.GARBAGE_REPLIES:
                self._ports.reply(self._random.randbytes(100) + b"\n")
            case Fault.STRAY_ERROR:
                self._ports.reply(error_line(0, REFUSED, "Injected"))
            case _:
                self._controller.suffer(fault)
                self._send_frame()

    def _recover(self) -> None:
        self._ports.cut = self._frozen = False
        self._controller.recover()

    def _send_frame(self) -> None:
        if not self._frozen:
            self._ports.broadcast(state_frame(self._controller))

    def _run(self) -> None:
        controller, period_s = self._controller, self.arm.timing.period_s
        frame_period_s = self._switches.frame_period
        tick_s = frame_s = time.monotonic()
        while not self._closing:
            waiting = controller.can_wait(tick_s)
            ready = self._ports.wait(frame_s if waiting else min(tick_s, frame_s))
            controller.now_s = now_s = time.monotonic()
            self._ports.serve(ready)
            while now_s >= tick_s and not controller.can_wait(tick_s):
                controller.tick(tick_s)
                tick_s += period_s
            if now_s >= frame_s:
                controller.measure()
                self._send_frame()
                frame_s += ((now_s - frame_s) // frame_period_s + 1) * frame_period_s
            while not self._jobs.empty():
                job, done = self._jobs.get()
                job()
                done.set_result(None)
