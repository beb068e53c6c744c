"""Insertions in real time, through the real drivers and their emulators.

Run from the repository's root: python -m tests.benchmarks.bench_realtime [N]
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

import numpy as np

from peg_sdk import Cell, InsertionSkill, PalletJob, Result, Tick
from tests.system.emulated import emulated


def insert(arguments, seed, timings):
    """Run one insertion, or fill a pallet, in a new scene; return each insertion and its truth.

    Each tick's lateness and force age are added to `timings`.
    """
    insertions = []

    def listen(event):
        if isinstance(event, Tick):
            timings.append((event.late_s, event.force_age_s))
        elif isinstance(event, Result) and (event.call == "run" or not event.success):
            insertions.append((event, twin.tell()))

    with (
        tempfile.TemporaryDirectory() as folder,
        emulated(Path(folder), arguments.cell, arguments.set, arguments.switch, seed) as twin,
        Cell.from_file(twin.cell) as cell,
    ):
        (PalletJob if cell.settings.pallet else InsertionSkill)(cell, [listen]).run()
    return insertions


def percentiles_ms(seconds):
    values = 1e3 * np.percentile(seconds, [50, 99, 100])
    return dict(zip(("median", "p99", "max"), values.round(2).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("insertions", nargs="?", type=int, default=20)
    parser.add_argument("--cell", default="demo")
    parser.add_argument("--seed", type=int, default=0, help="of the first insertion")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--switch", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()

    timings, runs = [], []
    for seed in range(arguments.seed, arguments.seed + arguments.insertions):
        for result, report in insert(arguments, seed, timings):
            runs.append((result, report["truth"], report["arm"]))
            print(
                f"{seed}: {result.outcome} in {result.duration_s:.1f} s: {result.reason}; {report}"
            )
    late_s, force_age_s = np.transpose(timings)
    depths = np.array([arm["queue_depth"] for _, _, arm in runs if arm.get("queue_depth")])
    summary = {
        "insertions": len(runs),
        "seated": sum(result.success and truth["seated"] for result, truth, _ in runs),
        "false_successes": sum(result.success and not truth["seated"] for result, truth, _ in runs),
        "mean_duration_s": round(np.mean([result.duration_s for result, _, _ in runs]), 2),
        "max_peak_force_n": max(truth["peak_force_n"] for _, truth, _ in runs),
        "ticks": len(timings),
        "late_ms": percentiles_ms(late_s),
        "force_age_ms": percentiles_ms(force_age_s),
        "load_average": round(os.getloadavg()[1], 1),
    }
    if len(depths):
        summary["queue_depth"] = [int(depths[:, 0].min()), int(depths[:, 2].max())]
        summary["underruns"] = sum(arm["underruns"] for _, _, arm in runs)
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main()
