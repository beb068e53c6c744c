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


def test_a_long_peg_that_is_wedged_with_one_end_on_the_bottom_is_not_seated():
    trial = run_trial(300120)
    assert trial.truth.tip_in_hole.position[2] > -0.01
    assert not trial.result.success


def test_a_wedge_at_the_stated_depth_of_a_deeper_hole_is_not_the_bottom():
    trial = run_trial(301013)
    assert trial.fault == "deep"
    assert not trial.result.success


def test_a_heavy_tools_inertia_is_not_taken_for_a_peg_that_has_come_to_lie_flat():
    assert not run_trial(302432).is_false_success


@pytest.mark.parametrize("seed", [302880, 400781, 401008])
def test_the_twin_does_not_kick_a_peg_that_has_sunk_into_a_corner(seed):
    assert not run_trial(seed).is_over_force


def test_a_wide_peg_with_one_edge_on_the_bottom_and_one_on_the_rim_is_not_seated():
    assert not run_trial(400773).result.success


def test_a_wide_peg_is_laid_flat_without_a_compliance_controller_too():
    trial = run_trial(500869)
    assert "compliance=null" in trial.overrides
    assert (trial.result.success, trial.truth.seated) == (True, True)


def test_a_soft_heavy_tool_does_not_throw_a_peg_that_it_frees_from_a_wedge():
    assert not run_trial(501868).is_over_force


def test_a_peg_that_has_wedged_once_is_turned_before_its_next_stop_counts_as_the_bottom():
    trial = run_trial(501939)
    assert (trial.fault, trial.result.outcome) == ("deep", "no_bottom")


def test_depth_that_a_wide_peg_gains_by_turning_past_the_stated_tilt_is_no_proof():
    assert not run_trial(501991).is_false_success
