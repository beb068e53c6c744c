import pytest
from scipy.stats import binomtest

from peg_mujoco.bench.episode import cause_of_failure
from peg_mujoco.bench.summary import summarize, wilson_interval
from peg_sdk import Outcome, Pose, Result, Truth


def row(success=True, false=False, duration=3.0, peak=6.0, **fields):
    return {
        "success": success,
        "false_success": false,
        "failure": None if success else "blocked",
        "duration_s": duration,
        "check_s": 0.5,
        "truth": {"peak_force_n": peak, "stray_contact": False},
        "phase_s": {"insert": duration},
        "shape": "square",
        "in_view": True,
        "fault": None,
        "obstruction_mm": 0,
    } | fields


@pytest.mark.parametrize(
    ("outcome", "duration", "truth", "cause"),
    [
        (Outcome.SEATED, 30, (True, 50, False), None),
        (Outcome.BLOCKED, 3, (True, 6, False), "blocked"),
        (Outcome.SEATED, 3, (False, 6, False), "false_success"),
        (Outcome.SEATED, 3, (True, 50.1, False), "over_force"),
        (Outcome.SEATED, 3, (True, 6, True), "stray_contact"),
        (Outcome.SEATED, 30.1, (True, 6, False), "too_slow"),
    ],
)
def test_a_success_meets_every_condition(outcome, duration, truth, cause):
    result = Result(outcome=outcome, reason="", duration_s=duration, peak_force_n=1)
    assert cause_of_failure(result, Truth(*truth, Pose())) == cause


def test_the_time_limit_leaves_out_the_check():
    result = Result(outcome=Outcome.SEATED, reason="", duration_s=31, peak_force_n=1, check_s=2)
    assert cause_of_failure(result, Truth(True, 6, False, Pose())) is None


@pytest.mark.parametrize(("successes", "episodes"), [(0, 7), (1, 1), (81, 263), (498, 500)])
def test_the_interval_is_wilsons(successes, episodes):
    expected = binomtest(successes, episodes).proportion_ci(method="wilson")
    assert wilson_interval(successes, episodes) == pytest.approx(tuple(expected))


def test_time_is_averaged_over_successes_and_force_over_all_episodes():
    summary = summarize([row(), row(duration=5), row(False, duration=30, peak=60, in_view=False)])
    assert (summary["successes"], summary["mean_duration_s"]) == (2, 4)
    assert (summary["mean_peak_force_n"], summary["max_peak_force_n"]) == (24, 60)
    assert (summary["failures"], summary["over_force"]) == ({"blocked": 1}, 1)
    assert summary["by_start"]["out_of_view"]["mean_duration_s"] is None


def test_an_obstruction_is_always_caught_only_above_the_thickest_one_missed():
    missed = {1.2: True, 1.5: False, 2.2: True, 2.6: False, 8: False}
    rows = [row(False, it, fault="obstruction", obstruction_mm=mm) for mm, it in missed.items()]
    summary = summarize([*rows, row(False, True, fault="no_hole")])
    assert summary["thinnest_obstruction_always_caught_mm"] == 2.6
    assert summary["thickest_obstruction_missed_mm"] == 2.2
    assert (summary["false_successes"], summary["other_false_successes"]) == (3, 1)
