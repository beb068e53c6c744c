"""The lifecycle and timing that every device shares."""

import copy
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from peg_sdk.interfaces.arm import Arm, ArmState
from peg_sdk.interfaces.camera import Camera, Frame
from peg_sdk.interfaces.clock import Clock
from peg_sdk.interfaces.device import Device
from peg_sdk.interfaces.force_sensor import ForceReading, ForceSensor
from peg_sdk.interfaces.gripper import Gripper, GripperState
from peg_sdk.testing.requirements import Measurements, require, require_harmless, require_refusal

Reading = TypeVar("Reading", ArmState, Frame, ForceReading, GripperState)

WATCH_S = 0.5
POLL_S = 0.004
MAX_READ_S = 0.002
THREAD_END_S = 2.0


@contextmanager
def opened(device: Device) -> Iterator[None]:
    """Open the device for the block; then check that it closes cleanly and opens again."""
    read = device.read if isinstance(device, Arm | Camera | ForceSensor | Gripper) else None
    threads_before = set(threading.enumerate())
    if read:
        require_refusal(read, "read() before open()")
    require_harmless(device.close, "close() before open()")
    with device:
        identity = device.describe()
        require(
            isinstance(identity, dict) and all(isinstance(text, str) for text in identity.values()),
            f"describe() must return a dict of strings, not {identity!r}",
        )
        yield
    if read:
        require_refusal(read, "read() after close()")
    require_harmless(device.close, "a second close()")
    try:
        require_harmless(device.open, "open() after close()")
        if read:
            require_harmless(read, "read() straight after a second open()")
    finally:
        device.close()
    deadline = time.monotonic() + THREAD_END_S
    while (left := set(threading.enumerate()) - threads_before) and time.monotonic() < deadline:
        time.sleep(0.01)
    names = ", ".join(thread.name for thread in left)
    require(not left, f"close() left threads running ({names}); tell each to end, and join it")


def watch(
    read: Callable[[], Reading],
    validate: Callable[[Reading], None],
    numbers_of: Callable[[Reading], object],
    clock: Clock,
    max_age_s: float,
) -> tuple[list[Reading], Measurements]:
    """Poll a device for half a second, and check its stamps and that `read` does not wait.

    Args:
        read: The open device's method.
        validate: Checks one reading.
        numbers_of: Picks a reading's arrays, which must not change afterwards.
        clock: The one that the device was built with.
        max_age_s: The oldest that a typical reading may be.

    Returns:
        The distinct readings, and the timing measured.
    """
    readings: list[Reading] = []
    ages_s, durations_s = [], []
    first = read()
    validate(first)
    first_numbers = copy.deepcopy(numbers_of(first))
    for _ in range(round(WATCH_S / POLL_S)):
        started_s = time.perf_counter()
        reading = read()
        durations_s.append(time.perf_counter() - started_s)
        ages_s.append(age_s := clock.now() - reading.time_s)
        require(
            -0.001 < age_s < 10,
            f"a reading's time_s is {reading.time_s:.3f} when the clock says {clock.now():.3f}; "
            "stamp in seconds with context.clock.now(), not the wall clock or the device's own. "
            "For a twin, pass clock=world.clock to the check",
        )
        if not readings or reading.time_s > readings[-1].time_s:
            validate(reading)
            readings.append(reading)
        require(reading.time_s == readings[-1].time_s, "time_s ran backward; it must only rise")
        clock.sleep_until(clock.now() + POLL_S)
    require(
        len(readings) > 1,
        f"time_s did not rise in {WATCH_S} s; read() must return the newest reading",
    )
    require(
        np.array_equal(np.asarray(numbers_of(first)), np.asarray(first_numbers)),
        "a reading changed after read() had returned it; return copies, not a reused buffer",
    )
    read_s, age_s = float(np.median(durations_s)), float(np.median(ages_s))
    require(
        read_s < MAX_READ_S or clock.simulated,
        f"read() takes {1e3 * read_s:.1f} ms, which stalls the control loop; receive in a thread "
        "and return the newest reading at once",
    )
    require(
        age_s < max_age_s,
        f"readings are typically {1e3 * age_s:.0f} ms old, and the skill stops at "
        f"{1e3 * max_age_s:.0f} ms; drain any queue and keep only the newest",
    )
    rate_hz = (len(readings) - 1) / (readings[-1].time_s - readings[0].time_s)
    return readings, {"seen_rate_hz": rate_hz, "age_ms": 1e3 * age_s, "read_ms": 1e3 * read_s}
