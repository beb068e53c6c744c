"""Inference in a worker process: what a host program may count on."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from peg_sdk import Frame, InputError, Intrinsics, Observation, PegError, Policy
from peg_sdk.skill.inference import WorkerInference
from tests.test_parallel import ends

# Larger than a pipe holds, as real frames are.
FRAME = Frame(0.0, np.zeros((480, 640, 3), np.uint8), Intrinsics(640, 480, 380, 380, 320, 240))
FAIL, ANSWER, HANG, GROW = range(4)


def start():
    class Obedient(Policy):
        def act(self, observation):
            order = observation.goal[0]
            if order == FAIL:
                raise RuntimeError("no such luck")
            if order == HANG:
                time.sleep(600)
            if order == GROW:
                self.held = b"x" * 350_000_000
                time.sleep(1.1)  # Loky looks once a second.
            return np.full(3, os.getpid())

    return closing(WorkerInference(None, Obedient()))


def ask(worker, order):
    return worker.submit("look", FRAME, None, Observation(*np.zeros((2, 3)), np.full(3, order)))


def process_of(worker):
    return int(ask(worker, ANSWER).result(60).target[0])


def test_a_failure_is_named_and_a_death_is_reported():
    with start() as worker:
        process = process_of(worker)
        with pytest.raises(PegError, match="RuntimeError: no such luck"):
            ask(worker, FAIL).result(60)
        assert process_of(worker) == process != os.getpid()
        psutil.Process(process).kill()
        for _ in range(2):
            with pytest.raises(PegError, match="has died"):
                process_of(worker)


@pytest.mark.parametrize("hang", ["in_a_call", "suspended", "while_starting"])
def test_a_hung_worker_holds_up_nobody_and_closing_ends_it(hang):
    with start() as worker:
        process = None if hang == "while_starting" else process_of(worker)
        if hang == "suspended":
            psutil.Process(process).suspend()
        calls = [ask(worker, HANG) for _ in range(5)]
        with pytest.raises(TimeoutError):
            calls[0].result(0.05)
    assert all(isinstance(call.exception(0), PegError) for call in calls)
    assert process is None or ends(process)


@pytest.mark.filterwarnings("ignore:A worker stopped")
def test_a_worker_replaced_for_its_growth_does_not_answer_as_if_it_remembered():
    with start() as worker:
        process_of(worker)
        ask(worker, GROW).result(60)
        with pytest.raises(PegError, match="memory kept growing"):
            process_of(worker)


def test_a_daemonic_host_is_told_what_to_change(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with pytest.raises(InputError, match="daemon=False"):
        start()


UNGUARDED_HOST = """
import os, time
import numpy as np
from peg_sdk import Frame, Observation, Policy
from peg_sdk.skill.inference import WorkerInference

class Own(Policy):
    def act(self, observation):
        print("a plugin's chatter", flush=True)
        return np.full(3, os.getpid())

def ask():
    future = worker.submit("look", Frame(0, None, None), None, Observation(*np.zeros((3, 3))))
    print(int(future.result(60).target[0]), flush=True)

worker = WorkerInference(None, Own())
try:
    ask()
    time.sleep(90)
except KeyboardInterrupt:
    time.sleep(0.2)
    ask()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
@pytest.mark.parametrize("ending", ["ctrl_c", "kill"])
def test_the_worker_of_a_plain_script_outlasts_ctrl_c_but_not_the_script(tmp_path, ending):
    (tmp_path / "host.py").write_text(UNGUARDED_HOST)
    command = [sys.executable, tmp_path / "host.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as host:
        process = int(host.stdout.readline())
        if ending == "ctrl_c":
            os.killpg(host.pid, signal.SIGINT)
            assert int(host.stdout.readline()) == process
            assert host.wait(60) == 0
        host.kill()
    assert ends(process)
