"""CPU time of the twin: opening a world, and one control period with its reads and command.

Run it from the repository's root: `python -m tests.benchmarks.bench_twin`.
"""

import time

import numpy as np

from peg_mujoco.options import ForceSensorOptions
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


def main():
    free = np.linspace((0, 0, 0.2), (0, 0, 0.002), 300)
    angles = np.arange(300) * 0.02  # 10 mm/s around a circle of 4 mm, pressing with 5 N.
    rim = np.column_stack((4e-3 * np.cos(angles), 4e-3 * np.sin(angles), [-5 / STIFFNESS] * 300))
    print(f"{'shape':<12}{'open ms':>8}{'free us':>9}{'sliding us':>12}   (best of {REPEATS})")
    for shape in SHAPES:
        runs = [
            (open_ms(shape), period_us(shape, free), period_us(shape, rim)) for _ in range(REPEATS)
        ]
        print("{:<12}{:8.1f}{:9.0f}{:12.0f}".format(shape, *np.min(runs, axis=0)))


if __name__ == "__main__":
    main()
