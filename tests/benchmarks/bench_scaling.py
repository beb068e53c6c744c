"""Time each command, and the Python API, at a usual size and at ten times that.

python tests/benchmarks/bench_scaling.py [--only PATTERN]
"""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from peg_sdk import Cell, InsertionSkill

BESIDE_THE_HOLE = "--set=world.start_tip_mm=[25, 0, 3]"


def peg_skill(*words, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "peg_sdk.cli", *map(str, words)], capture_output=True
    )
    assert done.returncode == status, (words[0], done.stdout, done.stderr)


def outline(points, lobes):
    """Return the override for a cam about 30 mm across; it is convex if it has two lobes."""
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    radii = 15 + 1.5 * np.cos(lobes * angles)
    corners = (radii * np.array((np.cos(angles), np.sin(angles)))).T.round(4).tolist()
    return f"part={{shape: polygon, clearance_mm: 1, depth_mm: 20, points_mm: {corners}}}"


def insert(count, *overrides, name="demo"):
    with Cell.from_file(name, overrides) as cell:
        skill = InsertionSkill(cell)
        for _ in range(count):
            assert skill.run().success
            cell.world.release()
            skill.retract()


def refuse(kilobytes):
    Path("long.yaml").write_text(f"part: {json.dumps([0] * (340 * kilobytes))}")
    peg_skill("validate", "long.yaml", status=2)


def cases():
    """Yield a name, the usual size or None, and a function of the size."""
    yield "init", None, lambda _: peg_skill("init")
    yield "schema", None, lambda _: peg_skill("schema")
    yield "new-plugin", None, lambda _: peg_skill("new-plugin", "arm", "mine")
    yield "check", None, lambda _: peg_skill("check", "demo")
    yield "calibrate", None, lambda _: peg_skill("calibrate", "cell.yaml", "--yes", BESIDE_THE_HOLE)
    yield "teach", None, lambda _: peg_skill("teach", "cell.yaml")
    for options in ((), ("--record=runs",), ("--video=film.mp4",)):
        yield " ".join(("run", *options)), None, lambda _, o=options: peg_skill("run", "demo", *o)
    yield "validate, points", 50, lambda n: peg_skill("validate", "demo", "--set", outline(n, 5))
    yield "validate, kB refused", 60, refuse
    for form, lobes in ("convex", 2), ("concave", 5):
        yield (
            f"run, {form} points",
            50,
            lambda n, k=lobes: peg_skill("run", "demo", "--set", outline(n, k)),
        )
    rough = "world.hole_offset_mm=[2, 1, 0]", "hole.uncertainty.lateral_mm=3", "skill.search=torque"
    yield "API, points, seen", 50, lambda n: insert(1, outline(n, 5))
    yield "API, points, felt", 50, lambda n: insert(1, outline(n, 5), *rough, name="blind")
    yield "API, insertions", 10, insert
    yield (
        "bench, episodes",
        20,
        lambda n: peg_skill("bench", "standard", "--episodes", n, "--out", f"{n}.json"),
    )
    yield "report, episodes", 20, lambda n: peg_skill("report", f"{n}.json")
    yield "collect, frames", 960, lambda n: peg_skill("collect", "--frames", n, "--out", f"data{n}")
    yield (
        "pretrain, frames",
        960,
        lambda n: peg_skill("pretrain", f"--data=data{n}", f"--out=run{n}"),
    )
    train = partial(peg_skill, "train", "--pretrained=run960/pretrain/weights.safetensors")
    yield "train, steps", 960, lambda n: train(f"--out=run{n}", f"--set=trainer.steps={n}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*")
    pattern = parser.parse_args().only
    insert(1)  # The API's rows leave out the imports.
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, usual, work in cases():
            if fnmatch.fnmatch(name, pattern):
                for size in (usual, 10 * usual) if usual else ("",):
                    began = time.perf_counter()
                    work(size)
                    print(f"{name:28}{size:>6}{time.perf_counter() - began:8.2f} s", flush=True)


if __name__ == "__main__":
    main()
