"""Run every row of docs/benchmarks.md, print its tables and draw its plot.

    python tests/benchmarks/bench_suites.py [--out runs/suites] [--only PATTERN] [--no-srm FILE]

A row whose file is already in the folder is not run again.
"""

import argparse
import fnmatch
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

FIRST_SEED = 100_000
"""Tuning uses seeds under 10,000."""

SUITES = ("standard", "ec66", "shifted", "tight", "taught")
SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle")
FULL_BASELINES = (("paper", "taught"), ("blind", "taught"), ("blind", "standard"))
OTHER_SIDE = "mounts.camera={position_mm: [90, 0, 45], rpy_deg: [-38, 0, 90]}"
HORIZONTAL = ("hole.position_mm=[650, 100, 250]", "hole.rpy_deg=[0, -90, 0]")
STRETCHES = {
    "hole.uncertainty.lateral_mm": ("Lateral error bound (mm)", (20, 30)),
    "part.clearance_mm": ("Clearance (mm)", (0.1,)),
    "hole.uncertainty.tilt_deg": ("Tilt bound (degrees)", (0.5, 1)),
}


class Row(NamedTuple):
    suite: str
    cell: str = "demo"
    episodes: int = 500
    sets: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    seed: int = FIRST_SEED


def rows(no_srm):
    table = {
        f"{cell}-{suite}": Row(
            suite, cell, 500 if cell == "demo" or (cell, suite) in FULL_BASELINES else 200
        )
        for cell in ("demo", "paper", "blind")
        for suite in (*SUITES, "faults")
        # Without a camera `shifted` is `standard`, and the published method gives no verdict.
        if (cell, suite) not in (("blind", "shifted"), ("paper", "faults"))
    }
    table |= {
        # The spiral was tuned on a miss among this row's usual seeds.
        "blind-taught": Row("taught", "blind", seed=FIRST_SEED + 1000),
        "without-locator": Row("standard", episodes=200, sets=("locator=null",)),
        "without-search": Row("standard", episodes=200, sets=("skill.search=none",)),
        "without-search-tight": Row("tight", episodes=200, sets=("skill.search=none",)),
        "with-servo": Row("standard", episodes=200, sets=("policy={type: servo}",)),
        "random-outlines": Row("standard", episodes=200, options=("--shapes", "random")),
        "horizontal": Row("standard", episodes=200, sets=HORIZONTAL),
        "other-side": Row("standard", episodes=200, sets=(OTHER_SIDE,)),
    }
    for suite, error_ms in ("standard", -25), ("standard", 25), ("ec66", -25), ("ec66", 25):
        sets = (f"camera.stamp_error_ms={error_ms}",)
        table[f"stamps-{error_ms}-on-{suite}"] = Row(suite, episodes=200, sets=sets)
    if no_srm:
        table["without-srm"] = Row("shifted", episodes=200, sets=(f"locator.weights={no_srm}",))
    for key, (_, values) in STRETCHES.items():
        for value in values:
            table[f"stretch-{key}={value}"] = Row(
                "standard", episodes=200, sets=(f"{key}={value}",)
            )
    return table


def run(row, path, workers):
    command = [sys.executable, "-m", "peg_sdk.cli", "bench", row.suite, "--cell", row.cell]
    command += ["--episodes", str(row.episodes), "--seed", str(row.seed), *row.options]
    command += [word for setting in row.sets for word in ("--set", setting)]
    command += ["--workers", str(workers)] if workers else []
    subprocess.run([*command, "--json", "--out", path], check=True, stdout=subprocess.DEVNULL)


def rate(part):
    low, high = part["wilson_95"]
    return f"{100 * part['successes'] / part['episodes']:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def print_tables(results):
    print("| Row | Episodes | Success, % | Mean time, s | Mean peak, N | Max peak, N | False |")
    for name, result in results.items():
        time = f"{result['mean_duration_s']:.2f}" if result["successes"] else "-"
        forces = f"{result['mean_peak_force_n']:.1f} | {result['max_peak_force_n']:.1f}"
        print(
            f"| {name} | {result['episodes']} | {rate(result)} | {time} | {forces} "
            f"| {result['false_successes']} |"
        )
    print("\n| Row |", " | ".join(SHAPES), "|")
    for name, result in results.items():
        if name.partition("-")[2] in SUITES:
            counts = [str(result["by_shape"][shape]["successes"]) for shape in SHAPES]
            print(f"| {name} |", " | ".join(counts), "|")


def draw_stretch(results, path):
    from matplotlib.figure import Figure

    known = {
        "hole.uncertainty.lateral_mm": {10: "demo-standard"},
        "part.clearance_mm": {1: "demo-standard", 0.2: "demo-tight"},
        "hole.uncertainty.tilt_deg": {0: "demo-standard"},
    }
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    panels = figure.subplots(2, 3, sharex="col", sharey="row", height_ratios=(3, 2))
    for (top, bottom), (key, (label, values)) in zip(panels.T, STRETCHES.items(), strict=True):
        names = known[key] | {value: f"stretch-{key}={value}" for value in values}
        points = {x: results[name] for x, name in sorted(names.items()) if name in results}
        low, high = ([100 * p["wilson_95"][i] for p in points.values()] for i in (0, 1))
        top.fill_between(list(points), low, high, alpha=0.2)
        top.plot(
            list(points), [100 * p["successes"] / p["episodes"] for p in points.values()], "o-"
        )
        bottom.plot(list(points), [p["mean_duration_s"] for p in points.values()], "o-")
        bottom.set_xlabel(label)
        for panel in (top, bottom):
            panel.grid(alpha=0.3)
    panels[0, 0].set_ylabel("Success (%), 95% interval")
    panels[1, 0].set_ylabel("Mean time (s)")
    figure.suptitle("The demo cell beyond the standard suite (simulated)")
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/suites"))
    parser.add_argument("--only", default="*", help="run only the rows whose names match")
    parser.add_argument("--no-srm", type=Path, help="locator weights trained without SRM")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    results = {}
    for name, row in rows(arguments.no_srm).items():
        path = arguments.out / f"{name}.json"
        if not path.exists() and fnmatch.fnmatch(name, arguments.only):
            run(row, path, arguments.workers)
        if path.exists():
            results[name] = json.loads(path.read_text())
    print_tables(results)
    draw_stretch(results, arguments.out / "stretch.png")


if __name__ == "__main__":
    main()
