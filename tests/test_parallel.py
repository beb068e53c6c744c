import contextlib
import os
import signal
import subprocess
import sys
import time
from itertools import count, islice

import psutil
import pytest

from peg_sdk import InputError, parallel_map


def test_results_keep_their_order_and_come_from_single_threaded_workers():
    def work(item):
        time.sleep(0.2 * (item == 0))
        return item, os.getpid(), os.environ["OMP_NUM_THREADS"]

    items, processes, threads = zip(*parallel_map(work, range(40), workers=2), strict=True)
    assert items == tuple(range(40))
    assert os.getpid() not in processes
    assert set(threads) == {"1"}


def test_a_heavy_first_item_is_not_taken_for_a_leak():
    def work(_):
        if not hasattr(sys, "heavy_library"):
            sys.heavy_library = b"x" * 350_000_000
        time.sleep(0.6)
        return os.getpid()

    assert len(set(parallel_map(work, range(8), workers=2))) <= 2


def test_one_worker_is_this_process():
    assert list(parallel_map(lambda _: os.getpid(), [0], workers=1)) == [os.getpid()]


@pytest.mark.parametrize("workers", [1, 2])
def test_items_are_taken_lazily_and_errors_come_back(workers):
    results = parallel_map(lambda item: 6 // (3 - item), count(), workers)
    assert list(islice(results, 3)) == [2, 3, 6]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_no_workers_is_refused():
    with pytest.raises(InputError, match="workers must be 1 or more"):
        list(parallel_map(abs, [1], workers=0))


UNGUARDED_SCRIPT = """
import os, time
from peg_sdk import parallel_map
try:
    for worker in parallel_map(lambda s: time.sleep(s) or os.getpid(), [0, 90, 90], workers=2):
        print(worker, flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


def ends(process_id):
    deadline = time.monotonic() + 20
    with contextlib.suppress(psutil.NoSuchProcess):
        while psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    return True


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent(tmp_path, ending):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    command = [sys.executable, tmp_path / "script.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(ending)
        rest = parent.communicate(timeout=60)[0]
    assert rest == ("interrupted\n" if ending == signal.SIGINT else "")
    assert ends(worker)


def test_a_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    items = [(abs, -n) for n in range(20)]  # Dask would run such tuples as tasks.
    with distributed.LocalCluster(
        n_workers=0, processes=False, scheduler_kwargs={"dashboard": False}, **options
    ) as cluster:
        address = cluster.scheduler_address
        with pytest.raises(InputError, match="has no workers"):
            list(parallel_map(len, items, cluster=address))
        cluster.scale(1)
        cluster.wait_for_workers(1)
        results = list(parallel_map(lambda item: item[1], items, cluster=address))
    assert results == [-n for n in range(20)]


def test_a_malformed_cluster_address_is_explained():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        list(parallel_map(abs, [1], cluster="nonsense://127.0.0.1:1"))
