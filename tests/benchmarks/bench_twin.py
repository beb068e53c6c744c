"""CPU time of the twin: opening a world, one control period, and whole blind shop episodes.

Run it from the repository's root: `python -m tests.benchmarks.bench_twin`.
"""

import time

import numpy as np

from peg_mujoco.bench.episode import run_episode
from peg_mujoco.bench.suites import SUITES, Episode, common_overrides, draw_overrides
from peg_mujoco.options import ForceSensorOptions
from peg_sdk import load_cell
from tests.peg_mujoco.rig import SHAPES, STIFFNESS, Rig, make_task

REPEATS = 5


def open_ms(shape):
    started = time.process_time()
    Rig(make_task(shape))
    return 1e3 * (time.process_time() - started)


def period_us(shape, path):
    rig = Rig(make_task(shape), sensor=ForceSensorOptions(), delay=0.016)
    rig.place((*path[0, :2], max(path[0, 2], 0.0003)))
    flanges = [rig.flange_for(position) for position in path]
    started = time.process_time()
    for flange in flanges:
        rig.arm.read()
        rig.sensor.read()
        rig.arm.command(flange)
        rig.wait()
    return 1e6 * (time.process_time() - started) / len(path)


def times_real_time(seeds):
    """Of `shop-touch` episodes, with the skill's own time and the building of each cell."""
    suite = SUITES["shop-touch"]
    common = common_overrides(suite, load_cell("blind"))
    cell = load_cell("blind", common)
    episodes = [(seed, (*common, *draw_overrides(suite, cell, seed)[0])) for seed in seeds]
    started = time.process_time()
    rows = [run_episode(Episode("blind", *episode, None)) for episode in episodes]
    return sum(row["duration_s"] + row["check_s"] for row in rows) / (time.process_time() - started)


def main():
    free = np.linspace((0, 0, 0.2), (0, 0, 0.002), 300)
    angles = np.arange(300) * 0.02  # 10 mm/s around a circle of 4 mm, pressing with 5 N.
    rim = np.column_stack((4e-3 * np.cos(angles), 4e-3 * np.sin(angles), [-5 / STIFFNESS] * 300))
    print(f"{'shape':<12}{'open ms':>8}{'free us':>9}{'sliding us':>12}{'x real time':>13}")
    for first_seed, shape in enumerate(SHAPES):
        runs = [
            (open_ms(shape), period_us(shape, free), period_us(shape, rim)) for _ in range(REPEATS)
        ]
        speed = times_real_time(range(first_seed, REPEATS * len(SHAPES), len(SHAPES)))
        print("{:<12}{:8.1f}{:9.0f}{:12.0f}{:13.1f}".format(shape, *np.min(runs, axis=0), speed))


if __name__ == "__main__":
    main()
