"""A seeded sample of what `tests/benchmarks/bench_random_cells.py` runs by the thousand."""

import pytest

from tests.skill.random_cells import run_trial

LONGEST = {0, 4, 11, 15, 25}
"""These take as long as all the others together, and are left to the benchmark."""


@pytest.mark.parametrize("seed", sorted(set(range(29)) - LONGEST))
def test_no_cell_gives_a_false_success_or_passes_its_force_limit(seed):
    trial = run_trial(seed)
    assert not trial.is_false_success, trial
    assert not trial.is_over_force, trial
