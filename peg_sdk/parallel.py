"""One ordered map over this machine's cores or a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from peg_sdk.errors import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "LP_NUM_THREADS": "0",  # Software OpenGL then draws on the calling thread.
}
_STARTED_PER_WORKER = 2
_HELD_PER_WORKER = 16
"""Results that may wait their turn: enough that one slow item leaves no worker idle."""
_CONNECT_TIMEOUT_S = 5.0


def parallel_map(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    workers: int | None = None,
    cluster: str | None = None,
) -> Generator[Value, None, None]:
    """Yield `function(item)` for each item, in order, working a bounded way ahead.

    Each worker computes on one thread. The workers end when the iterator is used up, closed or
    interrupted. The calling script needs no `__main__` guard.

    Args:
        function: Sent to the workers with each item, so keep what it holds small.
        items: Taken only as they are needed.
        workers: How many processes; by default one a core. With 1, the work stays in this process.
        cluster: The address of a Dask scheduler, whose workers are then used instead.

    Raises:
        InputError: `workers` is below 1, or the cluster cannot be used.
    """
    import joblib

    if workers is not None and workers < 1:
        raise InputError(f"workers must be 1 or more, not {workers}")
    count = workers or joblib.cpu_count()
    if cluster is None and count == 1:
        yield from (_on_one_thread(function, item) for item in items)
        return
    with _processes(count) if cluster is None else _dask(cluster) as (pool, count):
        queued: deque[Future[Value]] = deque()
        try:
            for item in items:
                # As a partial, since Dask would take a tuple among its arguments for a task.
                queued.append(pool.submit(partial(_on_one_thread, function, item)))
                unfinished = [future for future in queued if not future.done()]
                if len(unfinished) >= _STARTED_PER_WORKER * count:
                    wait(unfinished, return_when=FIRST_COMPLETED)
                while queued and (queued[0].done() or len(queued) >= _HELD_PER_WORKER * count):
                    yield queued.popleft().result()
            while queued:
                yield queued.popleft().result()
        finally:
            # Loky cannot kill its workers cleanly while it has items yet to hand to them.
            while cluster is None and not all(each.running() or each.done() for each in queued):
                time.sleep(0.001)


def _on_one_thread(function: Callable[[Item], Value], item: Item) -> Value:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return function(item)


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, int]]:
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=_obey, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        with _interrupts_held():  # Workers inherit that, or Ctrl-C would catch them starting up.
            started = pool.submit(int)
        started.result()
        yield pool, count
    finally:
        pool.shutdown(kill_workers=True)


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
    """In a worker: leave Ctrl-C to the parent, and do not outlive it."""
    from joblib.externals.loky import process_executor

    def watch() -> None:
        while os.getppid() == parent_id:
            time.sleep(0.5)
        os._exit(1)

    # Loky would take the first import of torch for a leak, and restart the worker with a warning.
    process_executor._MAX_MEMORY_LEAK_SIZE = 4 * 2**30
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _dask(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        import distributed
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'dask[distributed]'") from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}; give the address that `dask scheduler` "
            "prints, as tcp://HOST:PORT"
        ) from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"the cluster has no workers; start some with `dask worker {address}`")
        yield client.get_executor(pure=False), threads
