"""Worker processes that leave Ctrl-C to their parent and do not outlive it."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from peg_sdk.errors import InputError

Value = TypeVar("Value")

_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "LP_NUM_THREADS": "0",  # Software OpenGL then draws on the calling thread.
}
_PARENT_POLL_S = 0.5
_HANDOVER_POLL_S = 0.001

CALLS_PER_WORKER = 2
"""The most that may be unfinished at once: as many as loky hands over without waiting."""


class Workers(Executor):
    """A pool of loky's, which needs no `__main__` guard and can send a script's own classes.

    Each worker computes on one thread. They start with the first call. Loky replaces one that has
    grown by 300 MB since its own first call, so that call should load what is heavy.
    """

    def __init__(self, count: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        if multiprocessing.current_process().daemon:
            raise InputError(
                "a daemonic process cannot start the workers that this needs; "
                "start this one with daemon=False"
            )
        self._pool = ProcessPoolExecutor(
            count, initializer=_obey, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self._unfinished: list[Future[Any]] = []
        self._lock = threading.Lock()

    def submit(
        self, function: Callable[..., Value], /, *args: Any, **kwargs: Any
    ) -> "Future[Value]":
        # New workers inherit the held signal, or Ctrl-C would catch them starting up.
        with self._lock, _interrupts_held():
            future: Future[Value] = self._pool.submit(function, *args, **kwargs)
            self._unfinished = [each for each in (*self._unfinished, future) if not each.done()]
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Kill the workers, whatever they are doing. Unfinished calls fail."""
        with self._lock:
            # Loky cannot kill its workers cleanly while it has calls yet to hand to them.
            while not all(each.running() or each.done() for each in self._unfinished):
                time.sleep(_HANDOVER_POLL_S)
            self._pool.shutdown(wait, kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Now, since starting it lifts the block.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _obey(parent_id: int) -> None:
    def watch() -> None:
        while os.getppid() == parent_id:
            time.sleep(_PARENT_POLL_S)
        os._exit(1)  # The documented way to end a process from one of its threads.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
