"""Run the rows of docs/benchmarks.md, and print their table.

    python tests/benchmarks/bench_suites.py [--out runs/suites] [--only PATTERN] [--episodes N]

A row whose file is already in the folder is not run again.
"""

import argparse
import fnmatch
import json
import subprocess
import sys
from pathlib import Path

FIRST_SEED = 600_000
"""Tuning uses seeds under 10,000."""

SUITES = (
    *("shop", "shop-touch", "shop-cobot", "shop-ec66", "shop-faults"),
    *("standard", "ec66", "shifted", "tight", "taught", "faults"),
)
ROWS = {suite: (500, [suite]) for suite in SUITES} | {
    "shop x1.5": (200, ["shop", "--flaws", "1.5"]),
    "shop-touch x1.5": (200, ["shop-touch", "--flaws", "1.5"]),
    "taught, paper": (200, ["taught", "--cell", "paper"]),
    "standard, no camera": (200, ["standard", "--cell", "blind", "--set", "skill.search=torque"]),
    "standard, random outlines": (200, ["standard", "--shapes", "random"]),
}
"""For each: its episodes, and the arguments of `peg-skill bench`."""


def table_row(name, result):
    low, high = result["wilson_95"]
    seated = f"{result['successes']} of {result['episodes']} ({100 * low:.1f} to {100 * high:.1f})"
    time = f"{result['mean_duration_s']:.2f}" if result["successes"] else "-"
    forces = f"{result['mean_peak_force_n']:.1f} | {result['max_peak_force_n']:.1f}"
    return f"| {name} | {seated} | {time} | {forces} | {result['false_successes']} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/suites"))
    parser.add_argument("--only", default="*", help="run only the rows whose names match")
    parser.add_argument("--episodes", type=int, help="in place of each row's own number")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    print("| Row | Seated (95% interval) | Mean time, s | Mean peak, N | Highest, N | False |")
    for name, (episodes, arguments) in ROWS.items():
        path = options.out / f"{name.replace(',', '').replace(' ', '_')}.json"
        if not path.exists() and fnmatch.fnmatch(name, options.only):
            command = [sys.executable, "-m", "peg_sdk.cli", "bench", *arguments, "--json"]
            command += ["--episodes", str(options.episodes or episodes), "--seed", str(FIRST_SEED)]
            command += ["--workers", str(options.workers)] if options.workers else []
            subprocess.run([*command, "--out", path], check=True, stdout=subprocess.DEVNULL)
        if path.exists():
            print(table_row(name, json.loads(path.read_text())), flush=True)


if __name__ == "__main__":
    main()
