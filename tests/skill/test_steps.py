"""Steps alone, on states made by hand."""

import itertools

import numpy as np
import pytest

from peg_sdk import Outcome, SafetyStop, SkillSettings
from peg_sdk.skill.estimators.depth import Datum
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import Ended, Ending
from peg_sdk.skill.steps.feel_around import FeelAround
from peg_sdk.skill.steps.feel_walls import FeelWalls
from peg_sdk.skill.steps.insert import Insert
from peg_sdk.skill.steps.move import Move
from peg_sdk.skill.steps.retry import Retry
from peg_sdk.skill.steps.tare import Tare
from peg_sdk.skill.steps.touch_rim import TouchRim
from peg_sdk.skill.steps.unload import Unload
from peg_sdk.skill.steps.verify import Verify
from peg_sdk.skill.steps.withdraw import Withdraw
from tests.skill.by_hand import STIFFNESS, TASK, floor_at, job_with, nothing, play, six


def walls(center=0.0):
    def load_at(pose):
        off = pose[:2] - center
        return six(*(-STIFFNESS * (off - np.clip(off, -0.0005, 0.0005))))

    return load_at


def job_in_the_hole(**changes):
    """After a touch of a rim at height 0, with the walls felt."""
    job = job_with(**changes)
    job.findings.take_datum(Datum(0.0, np.zeros(2), 1 / STIFFNESS, error=0.0001), held=5.0)
    job.findings.has_walls, job.findings.attempts = True, 1
    return job


def test_a_tare_takes_the_mean_load_as_zero_without_moving():
    step, rng = Tare(job_with()), np.random.default_rng(0)
    play(step, six(z=0.05), lambda _: six(1, -2, 3) + rng.normal(0, 0.05, 6))
    zero = step.job.memory.zero
    assert zero.bias == pytest.approx(six(1, -2, 3), abs=0.06)
    assert zero.noise.force == pytest.approx(0.05, rel=0.4)
    assert not any(state.velocity.any() for state in step.states)


def test_a_load_that_keeps_growing_is_not_tared():
    growing = itertools.count(step=0.2)
    with pytest.raises(SafetyStop, match="cannot be tared"):
        play(Tare(job_with()), six(z=0.05), lambda _: six(z=next(growing)))


def test_unloading_finds_the_zero_that_a_standing_force_hid():
    step = Unload(job_with())
    step.job.memory.zero.bias = six(z=20)
    play(step, six(z=-20 / STIFFNESS), floor_at(0))
    assert step.job.memory.zero.bias == pytest.approx(six())
    assert 0 < step.state.setpoint[2] < 0.001


def test_unloading_gives_up_on_a_pull_that_keeps_growing():
    step = Unload(job_with())
    with pytest.raises(SafetyStop, match="stuck"):
        play(step, six(), lambda pose: six(z=-STIFFNESS * pose[2]))
    assert STIFFNESS * step.state.setpoint[2] < 50


def test_feeling_around_tells_free_space_from_a_hole_and_goes_back():
    free, held = FeelAround(job_with()), FeelAround(job_with())
    play(free, six())
    with pytest.raises(SafetyStop, match="not free"):
        play(held, six(), walls())
    assert (free.job.memory.was_free, held.job.memory.was_free) == (True, False)
    for step in free, held:
        assert step.state.pose == pytest.approx(six(), abs=2e-5)


def test_a_move_from_beside_the_hole_goes_up_over_and_down():
    step = Move(job_with(), six(x=0.1, z=0.01))
    play(step, six(x=-0.1, z=0.01))
    path = np.array([state.setpoint for state in step.states])
    assert path[np.abs(path[:, 0]) < 0.099, 2].min() >= TASK.hole.approach_height
    assert path[-1] == pytest.approx(six(x=0.1, z=0.01), abs=2e-5)


def test_a_move_ends_the_call_on_any_contact():
    with pytest.raises(Ended, match="where nothing should be touched") as ended:
        play(Move(job_with(), six()), six(z=0.05), floor_at(0.02))
    assert ended.value.outcome == Outcome.SAFETY_STOP


@pytest.mark.parametrize("rim", [-0.0024, 0.0, 0.0024])
def test_a_touch_measures_the_rim_and_the_tools_stiffness(rim):
    step = TouchRim(job_with())
    step.job.findings.attempts = 1
    assert play(step, six(z=0.005), floor_at(rim)) != Ending.FAILED
    datum = step.job.findings.datum
    assert datum.height == pytest.approx(rim, abs=3e-5)
    assert 1 / datum.compliance == pytest.approx(STIFFNESS, rel=0.15)


def test_a_touch_that_finds_nothing_takes_no_datum():
    step = TouchRim(job_with())
    step.job.findings.attempts = 1
    assert play(step, six(z=0.005)) == Ending.FAILED
    assert not step.job.findings.datum.is_touched


@pytest.mark.parametrize(
    ("load_at", "ending"),
    [
        (floor_at(0), Ending.ON_RIM),
        (floor_at(-0.01), Ending.JAMMED),
        (floor_at(-0.02), Ending.AT_DEPTH),
        (nothing, Ending.FAILED),
    ],
)
def test_inserting_reads_a_stop_by_its_depth(load_at, ending):
    assert play(Insert(job_in_the_hole()), six(z=0.0003), load_at) == ending


def test_the_walls_are_felt_and_the_peg_left_between_them():
    step, missing = FeelWalls(job_in_the_hole()), FeelWalls(job_in_the_hole())
    step.job.findings.has_walls = missing.job.findings.has_walls = False
    assert play(step, six(z=-0.005), walls(center=0.0004)) == Ending.DONE
    assert abs(step.state.setpoint[:2]).max() == pytest.approx(0.0004, abs=1e-4)
    assert play(missing, six(z=-0.005)) == Ending.FAILED
    assert missing.job.findings.cause == Cause.NO_WALLS


@pytest.mark.parametrize(
    ("depth", "ending"), [(0.02, Ending.SEATED), (0.019, Ending.JAMMED), (0.021, Ending.FAILED)]
)
def test_only_a_bottom_at_the_stated_depth_is_verified(depth, ending):
    step = Verify(job_in_the_hole())
    assert play(step, six(z=-depth - 0.0001), floor_at(-depth)) == ending
    assert step.job.findings.depth == pytest.approx(depth, abs=1e-5)


def test_a_bottom_that_yields_to_a_steady_push_is_not_verified():
    def gripped_with_3_n(pose):
        return np.minimum(floor_at(-0.0198)(pose), 3)

    assert play(Verify(job_in_the_hole()), six(z=-0.0199), gripped_with_3_n) == Ending.GAVE_WAY


@pytest.mark.parametrize("retries", [0, 1])
def test_a_retry_lifts_clear_only_while_attempts_are_left(retries):
    step = Retry(job_in_the_hole(skill=SkillSettings(retries=retries)))
    step.job.findings.cause, step.job.findings.depth = Cause.OBSTRUCTION, 0.01
    if retries:
        play(step, six(z=-0.01))
        assert (step.job.findings.attempts, step.state.pose[2] > 0) == (2, True)
    else:
        with pytest.raises(Ended, match=r"stopped 10\.0 mm down"):
            play(step, six(z=-0.01))


def test_withdrawing_yields_to_a_wall_that_leans():
    def leaning_wall(pose):
        return six(x=STIFFNESS * max(0.02 * (pose[2] + 0.02) - pose[0], 0) * (pose[2] < 0))

    step = Withdraw(job_in_the_hole())
    play(step, six(z=-0.02), leaning_wall)
    assert step.state.pose[2] > TASK.hole.approach_height
    # Unyielding, it would have 0.4 mm on 20 N/mm.
    assert max(state.wrench[0] for state in step.states) < 8


def test_withdrawing_stops_pulling_on_a_peg_that_is_truly_stuck():
    step = Withdraw(job_in_the_hole())
    with pytest.raises(SafetyStop, match="free it by hand"):
        play(step, six(z=-0.01), lambda pose: six(z=-STIFFNESS * (pose[2] + 0.01)))
