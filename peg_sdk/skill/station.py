"""What outlasts one call on an open cell, whichever skill object makes the calls."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from attrs import define, field

from peg_sdk.cell.cell import Cell
from peg_sdk.errors import StateError
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.task import Task
from peg_sdk.skill.inference import Inference


@define
class Station:
    """The state of one open cell.

    Attributes:
        busy: Held while the arm is in use.
        interrupt: Cancels the call under way, which runs on `thread`.
        task: The last insertion begun, along whose axis the peg is withdrawn.
        bias: The last tare, for use while the peg is in a hole and cannot be tared.
        may_be_pressed: Whether the last call was stopped by a contact, which a tare would hide.
    """

    busy: threading.Lock = field(factory=threading.Lock)
    interrupt: Callable[[], None] | None = None
    thread: threading.Thread | None = None
    task: Task | None = None
    bias: Array | None = None
    may_be_pressed: bool = False
    is_mounting_checked: bool = False
    inference: Inference | None = None

    def close(self) -> None:
        """Cancel a call that another thread has under way, and wait until the arm has stopped."""
        if interrupt := self.interrupt:
            interrupt()
            if self.thread is not threading.current_thread():
                with self.busy:
                    pass
        self.end_inference()

    def end_inference(self) -> None:
        """End the worker process, if there is one."""
        if self.inference:
            self.inference.close()
            self.inference = None


_stations: WeakKeyDictionary[Cell, Station] = WeakKeyDictionary()


@contextmanager
def claim(cell: Cell, cancel: Callable[[], None]) -> Iterator[Station]:
    """Have the cell's arm to oneself. Closing the cell meanwhile calls `cancel`.

    Raises:
        StateError: The cell is closed or in use.
    """
    if not cell.is_open:
        raise StateError("the cell is not open; use it in a `with` block")
    if cell not in _stations:
        _stations[cell] = Station()
        cell.on_close(lambda: _stations.pop(cell).close())
    station = _stations[cell]
    if not station.busy.acquire(blocking=False):
        raise StateError("the arm is in use; wait for the call under way, or cancel it")
    station.interrupt, station.thread = cancel, threading.current_thread()
    try:
        yield station
    finally:
        station.interrupt = None
        station.busy.release()
