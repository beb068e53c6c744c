"""One ordered map over this machine's cores or a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from peg_sdk.errors import InputError
from peg_sdk.workers import CALLS_PER_WORKER, Workers

Item = TypeVar("Item")
Value = TypeVar("Value")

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
        for item in items:
            # As a partial, since Dask would take a tuple among its arguments for a task.
            queued.append(pool.submit(partial(_on_one_thread, function, item)))
            unfinished = [future for future in queued if not future.done()]
            if len(unfinished) >= CALLS_PER_WORKER * count:
                wait(unfinished, return_when=FIRST_COMPLETED)
            while queued and (queued[0].done() or len(queued) >= _HELD_PER_WORKER * count):
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()


def _on_one_thread(function: Callable[[Item], Value], item: Item) -> Value:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return function(item)


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, int]]:
    with Workers(count) as pool:
        yield pool, count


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
