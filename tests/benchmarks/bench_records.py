"""What recording costs the control loop, and how long a report takes as its log grows.

python -m tests.benchmarks.bench_records
"""

import itertools
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import peg_sdk as peg
from peg_sdk.records import Recorder
from peg_sdk.testing.specimens import drawn_view
from tests.records.story import FOUND, PERIOD_S, insertion

USUAL_S = 4
FRAME_EVERY = 8
RNG = np.random.default_rng(0)
VIEW = drawn_view()
IMAGES = itertools.cycle([RNG.normal(VIEW.image, 4).astype(np.uint8) for _ in range(16)])


def call(seconds, start_s=0.0):
    """125 ticks and 15 frames a second, with noise, which is what makes a log large."""
    for count, event in enumerate(insertion(start_s, round(seconds / PERIOD_S), findings=())):
        if not isinstance(event, peg.Tick):
            yield event
            continue
        yield event._replace(wrench=peg.Wrench(*RNG.normal(event.wrench, ((0.06,), (0.002,)))))
        if count % FRAME_EVERY == 0:
            yield peg.Sighting(
                event.time_s, peg.Frame(event.time_s, next(IMAGES), VIEW.intrinsics), FOUND
            )


def paced(listener):
    """Return how late each tick of a real-time loop ends, in ms."""
    events, clock, late_s = list(call(2 * USUAL_S)), peg.RealClock(), []
    start_s = clock.now()
    for event in events:
        if isinstance(event, peg.Tick):
            clock.sleep_until(start_s + event.time_s)
        listener(event)
        if isinstance(event, peg.Tick):
            late_s.append(clock.now() - start_s - event.time_s)
    return 1e3 * np.array(late_s)


def time_report(name, path, calls):
    with Recorder(path, peg.Cell.from_file("blind")) as recorder:
        for events in calls:
            for event in events:
                recorder(event)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "peg_sdk.cli", "report", path], capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    log_mb, page_mb = (1e-6 * file.stat().st_size for file in (path, path.with_suffix(".html")))
    print(f"{name}: log {log_mb:.1f} MB, page {page_mb:.1f} MB, report {cpu_s:.2f} s of CPU")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Recorder(folder) as recorder:
            for label, listener in (("no recorder", lambda _: None), ("recorder", recorder)):
                started_s = time.process_time()
                median, worst = np.percentile(paced(listener), (50, 99))
                load = (time.process_time() - started_s) / (2 * USUAL_S)
                print(f"{label}: late {median:.2f} ms, p99 {worst:.2f} ms; {load:.1%} of a core")
        time_report("one call of 4 s", folder / "a.mcap", [call(USUAL_S)])
        time_report("one call of 40 s", folder / "b.mcap", [call(10 * USUAL_S)])
        time_report("ten calls", folder / "c.mcap", [call(USUAL_S, 5.0 * n) for n in range(10)])


if __name__ == "__main__":
    main()
