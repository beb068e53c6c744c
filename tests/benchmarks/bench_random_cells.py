"""Run random cells, and count false successes and true forces over the limit.

python -m tests.benchmarks.bench_random_cells --cells 2000 --seed 100000
"""

import shlex
from collections import Counter, defaultdict

import typer

from peg_sdk import parallel_map
from tests.skill.random_cells import run_trial


def main(cells: int = 2000, seed: int = 0, workers: int | None = None, misses: bool = False):
    """With --misses, also list each sound cell whose peg was not seated."""
    outcomes, false, over, highest = defaultdict(Counter), 0, 0, 0.0
    for trial in parallel_map(run_trial, range(seed, seed + cells), workers):
        result, truth = trial.result, trial.truth
        outcomes[trial.fault or "sound"][result.outcome.value] += 1
        false, over = false + trial.is_false_success, over + trial.is_over_force
        highest = max(highest, truth.peak_force_n / trial.max_force_n)
        is_wrong = trial.is_false_success or trial.is_over_force or result.outcome == "plugin_fault"
        if is_wrong or (misses and not trial.fault and not result.success):
            print(
                f"{'WRONG ' * is_wrong}seed {trial.seed} ({trial.fault}): {result.outcome}, "
                f"{truth.peak_force_n:.1f} of {trial.max_force_n:g} N, "
                f"{-1e3 * truth.tip_in_hole.position[2]:.2f} mm down: {result.reason[:110]}",
                flush=True,
            )
        if is_wrong and cells == 1:
            sets = [word for override in trial.overrides for word in ("--set", override)]
            print(shlex.join(["peg-skill", "run", "blind", "--seed", str(trial.seed), *sets]))
    for fault, counts in sorted(outcomes.items()):
        print(f"{fault:12} {dict(counts.most_common())}")
    print(
        f"{cells} simulated cells: {false} false successes, {over} over the force limit; "
        f"the highest force was {highest:.0%} of its limit"
    )
    raise SystemExit(bool(false or over))


if __name__ == "__main__":
    typer.run(main)
