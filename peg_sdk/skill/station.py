"""What outlasts one call on an open cell, whichever skill object makes the calls."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from attrs import define, field

from peg_sdk.cell.cell import Cell
from peg_sdk.errors import StateError
from peg_sdk.settings.task import Task
from peg_sdk.skill.inference import Inference, WorkerInference
from peg_sdk.skill.memory import Memory
from peg_sdk.skill.punctuality import punctual
from peg_sdk.skill.sight import Eyes

WORKER_START_S = 60.0


@define
class Station:
    """The state of one open cell.

    Attributes:
        busy: Held while the arm is in use.
        interrupt: Cancels the call under way, which runs on `thread`.
        task: The last insertion or pick begun, along whose axis the peg is withdrawn.
        seated: The last insertion that ended so, with its hole as it was found.
        memory: What calls have shown of the tool and the force sensor.
    """

    busy: threading.Lock = field(factory=threading.Lock)
    interrupt: Callable[[], None] | None = None
    thread: threading.Thread | None = None
    task: Task | None = None
    seated: Task | None = None
    memory: Memory = field(factory=Memory)
    inference: Inference | None = None

    def close(self) -> None:
        """Cancel a call that another thread has under way, and wait until the arm has stopped."""
        if interrupt := self.interrupt:
            interrupt()
            if self.thread is not threading.current_thread():
                with self.busy:
                    pass
        self.end_inference()

    def prepare_vision(self, cell: Cell, task: Task) -> Eyes | None:
        """Reset the policy and the locator, starting any worker. The arm is still."""
        cell.policy.reset()
        mount = cell.settings.mounts.camera if cell.settings.mounts else None
        policy = cell.policy if cell.policy.uses_image else None
        if cell.camera is None or mount is None or not (policy or cell.locator):
            return None
        if self.inference is None and cell.clock.simulated:
            self.inference = Inference(cell.locator, policy)
        elif self.inference is None:
            self.inference = WorkerInference(cell.locator, policy)
            self.inference.submit("warm_up", task, mount, cell.camera.read())
        self.inference.submit("reset", task, mount).result(WORKER_START_S)
        rate_hz = cell.locator.rate_hz if cell.locator else 0.0
        latency_s = cell.settings.skill.inference_latency if cell.clock.simulated else 0.0
        return Eyes(cell.camera, mount, self.inference, rate_hz, latency_s)

    def end_inference(self) -> None:
        """End the worker process, if there is one."""
        if self.inference:
            self.inference.close()
            self.inference = None


@contextmanager
def claim(cell: Cell, cancel: Callable[[], None]) -> Iterator[Station]:
    """Have the cell's arm to oneself. Closing the cell meanwhile calls `cancel`.

    Raises:
        StateError: The cell is closed or in use.
    """
    if not cell.is_open:
        raise StateError("the cell is not open; use it in a `with` block")
    station = cell.attached(Station)
    if not station.busy.acquire(blocking=False):
        raise StateError("the arm is in use; wait for the call under way, or cancel it")
    station.interrupt, station.thread = cancel, threading.current_thread()
    try:
        with nullcontext() if cell.clock.simulated else punctual():
            yield station
    finally:
        station.interrupt = None
        station.busy.release()
