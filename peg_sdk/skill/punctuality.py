"""Keeping a control loop on the real clock from being held up."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

NEVER = 2**31 - 1
"""As a threshold of the garbage collector."""

PRIORITY = 1
"""The lowest real-time one: ahead of every ordinary program, and behind the kernel's drivers."""


@contextmanager
def punctual() -> Iterator[None]:
    """Put the calling thread ahead of other programs, and put off what would stall it."""
    with _without_full_collections(), _at_real_time_priority():
        yield


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """With torch loaded, a full garbage collection would stall the arm for over 0.1 s."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, NEVER)
    try:
        yield
    finally:
        if old != NEVER:  # Otherwise another cell's call put it off, and will restore it.
            gc.set_threshold(young, middle, old)


@contextmanager
def _at_real_time_priority() -> Iterator[None]:
    """Only where the user may have one, and the host program has not chosen a policy itself."""
    is_ordinary = sys.platform == "linux" and (
        os.sched_getscheduler(0) & ~os.SCHED_RESET_ON_FORK == os.SCHED_OTHER
    )
    is_raised = is_ordinary and _schedule(os.SCHED_FIFO, PRIORITY)
    try:
        yield
    finally:
        if is_raised:
            _schedule(os.SCHED_OTHER, 0)


def _schedule(policy: int, priority: int) -> bool:
    """Threads and workers that start meanwhile stay ordinary."""
    try:
        os.sched_setscheduler(0, policy | os.SCHED_RESET_ON_FORK, os.sched_param(priority))
    except OSError:
        return False
    return True
