"""Many insertions on one open cell, with faults mixed in: does anything grow or go wrong?

python tests/benchmarks/bench_soak.py [--insertions 1000] [--cell demo]
"""

import argparse
import math
import threading
from collections import Counter

import numpy as np
import psutil

from peg_sdk import Cell, Hole, InsertionSkill, Part, Phase, Uncertainty

SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle")
SOUND = {"obstruction": 0.0, "hole_depth": None, "clearance": None}
FAULTS = {
    3: {"obstruction": 0.006},
    13: {"hole_depth": 0.0},
    23: {"clearance": -0.0005},
    33: {"hole_depth": 0.03},
}
CANCELLED, RAISES, CYCLE = 18, 38, 40


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--insertions", type=int, default=1000)
    parser.add_argument("--cell", default="demo")
    arguments = parser.parse_args()
    rng, process, outcomes, wrong = np.random.default_rng(0), psutil.Process(), Counter(), Counter()

    def disturb(phase):
        if phase == Phase.INSERT and index % CYCLE == CANCELLED:
            skill.cancel()
        if phase == Phase.INSERT and index % CYCLE == RAISES:
            raise RuntimeError("a host's callback failed")

    with Cell.from_file(arguments.cell, ["skill.search=torque"]) as cell:
        skill = InsertionSkill(cell, on_phase=disturb)
        for index in range(arguments.insertions):
            cell.world.arrange(**SOUND | FAULTS.get(index % CYCLE, {}))
            hole = Hole(
                position=(rng.uniform(0.45, 0.6), rng.uniform(-0.08, 0.08), 0.05),
                rpy=(0, 0, rng.uniform(-0.5, 0.5)),
                uncertainty=Uncertainty(lateral=0.002, height=0.002, yaw=math.radians(1)),
            )
            size = rng.uniform(0.02, 0.04)
            part = Part(shape=SHAPES[index % 5], size=size, clearance=0.001, depth=0.02)
            result, truth = skill.run(hole=hole, part=part), cell.world.truth()
            outcomes[result.outcome.value] += 1
            is_sound = index % CYCLE not in (*FAULTS, CANCELLED, RAISES)
            wrong["false success"] += result.success and not truth.seated
            wrong["sound hole missed"] += is_sound and not result.success
            if result.success != is_sound:
                print(f"insertion {index}: {result.reason}; {truth}", flush=True)
            wrong["over 50 N"] += truth.peak_force_n > 50
            cell.world.release()
            wrong["retract failed"] += not skill.retract().success
            if (index + 1) % max(arguments.insertions // 10, 1) == 0:
                print(
                    f"{index + 1:5} insertions: {process.memory_info().rss / 2**20:.0f} MB, "
                    f"{threading.active_count()} threads, {process.num_fds()} open files",
                    flush=True,
                )
    print(dict(outcomes), dict(wrong))


if __name__ == "__main__":
    main()
