"""Policies that turn the peg, or stay in control on the rim."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import InputError, Outcome, Phase, Policy, SafetyStop, norm
from peg_sdk.coordinates import LATERAL, YAW, Z
from peg_sdk.skill.aiming import most_turn
from peg_sdk.skill.estimators.depth import Datum
from peg_sdk.skill.step import Ending
from peg_sdk.skill.steps.steer import Steer
from tests.skill.by_hand import STIFFNESS, floor_at, job_with, play, six
from tests.skill.test_sight import Says, cell_with, sure_of
from tests.skill.twin import near, run

HOLE = np.array((-0.0012, 0.0013, 0))
OFF = ("world.hole_offset_mm=[-1.2,1.3,0]", "world.peg_offset_mm=[0,0,0]")
ALONE = (*OFF, "skill.search=none", "skill.retries=0")


class OnRim(Policy):
    """Heads for the goal, and on the rim does as `steer` says."""

    acts_in_contact = True

    def __init__(self, steer, **flags):
        self.steer, self.seen = steer, []
        vars(self).update(flags)

    def act(self, observation):
        if observation.on_rim:
            self.seen.append(observation)
            return self.steer(observation)
        turn = [observation.goal_yaw - observation.yaw] * self.turns_peg
        return np.append(observation.goal - observation.position, turn)


def to_the_hole(seen):
    return HOLE - seen.position


def run_with(policy, *overrides):
    cell = near(*overrides)
    cell.policy = policy
    return run(cell)


def test_a_policy_alone_finds_the_hole_while_the_skill_presses_and_it_feels_that():
    policy = OnRim(lambda seen: to_the_hole(seen) + np.array((0, 0, -1)))
    result, truth, ticks = run_with(policy, *ALONE)
    assert (result.outcome, truth.seated) == (Outcome.SEATED, True)
    assert ticks[-1].phase == Phase.VERIFY
    assert truth.peak_force_n < 10
    assert 2 < np.median([seen.wrench[Z] for seen in policy.seen]) < 6
    first = policy.seen[0]
    assert first.goal[LATERAL].tolist() == [0, 0]
    assert (first.goal_error, first.clearance) == pytest.approx((0.0025, 0.001))


def test_a_rim_whose_height_is_stated_is_still_reached_before_the_policy_is_asked():
    stated = "hole.uncertainty.height_mm=0", "skill.depth_tolerance_mm=1"
    result, truth, _ = run_with(policy := OnRim(to_the_hole), *ALONE, *stated)
    assert (result.outcome, truth.seated) == (Outcome.SEATED, True)
    assert "stated height" in result.reason
    assert policy.seen[0].wrench[Z] > 1


def test_a_policy_cannot_pass_off_a_blocked_peg_as_seated():
    result, truth, _ = run_with(OnRim(to_the_hole), *ALONE, "world.obstruction_mm=2")
    assert (result.outcome, truth.seated) == (Outcome.BLOCKED, False)


def test_a_policy_that_misses_has_each_attempt_and_then_the_search_takes_over():
    def run_idle(*overrides):
        policy = OnRim(lambda _: np.zeros(3))
        return *run_with(policy, *OFF, "hole.uncertainty.lateral_mm=1.8", *overrides)[:2], policy

    searched, truth, once = run_idle()
    assert (searched.outcome, truth.seated, searched.attempts) == (Outcome.SEATED, True, 1)
    alone, _, twice = run_idle("skill.search=none", "skill.retries=1")
    assert (alone.outcome, alone.attempts) == (Outcome.HOLE_NOT_FOUND, 2)
    assert len(twice.seen) == 2 * len(once.seen) > 0


def test_a_policy_that_turns_the_peg_seats_it_in_a_turned_hole():
    def steer(seen):
        return np.append(to_the_hole(seen), math.radians(5) - seen.yaw)

    turned = "hole.uncertainty.yaw_deg=6", "world.hole_yaw_deg=5"
    result, truth, _ = run_with(policy := OnRim(steer, turns_peg=True), *ALONE, *turned)
    assert (result.outcome, truth.seated) == (Outcome.SEATED, True)
    assert policy.seen[-1].yaw > math.radians(2.5)


def test_a_policy_with_eyes_gets_frames_on_the_rim_and_the_locator_does_not():
    class Counting(Says):
        def update(self, frame, flange_in_base):
            assert not policy.seen
            return self.finding

    policy = OnRim(lambda seen: np.array((0.005, -0.004, 0)) - seen.position, uses_image=True)
    cell = cell_with(None, "skill.search=none", "world.start_tip_mm=[0,0,40]")
    cell.policy, cell.locator = policy, Counting(sure_of((3, -4, 1)))
    result, truth, _ = run(cell)
    assert (result.outcome, truth.seated) == (Outcome.SEATED, True)
    assert {seen.image.shape for seen in policy.seen} == {(48, 64, 3)}
    assert policy.seen[0].goal[LATERAL] == pytest.approx((0.003, -0.004), abs=1e-4)


def test_with_no_locator_the_peg_comes_down_as_a_policy_with_eyes_has_turned_it():
    class Knowing(Policy):
        uses_image = turns_peg = True

        def act(self, observation):
            way = np.array((0.005, -0.004, observation.goal[Z])) - observation.position
            return np.append(way, math.radians(5) - observation.yaw)

    turned = "hole.uncertainty.yaw_deg=6", "world.hole_yaw_deg=5"
    cell = cell_with(None, *turned, "skill.search=none", "skill.retries=0")
    cell.policy, cell.locator = Knowing(), None
    result, truth, _ = run(cell)
    assert (result.outcome, truth.seated) == (Outcome.SEATED, True)
    assert math.degrees(truth.tip_in_hole.rpy[2]) == pytest.approx(0, abs=0.1)


def test_with_no_compliance_controller_it_is_refused():
    with pytest.raises(InputError, match="remove `compliance: null`"):
        run_with(OnRim(to_the_hole), "compliance=null")


@pytest.mark.parametrize(
    ("answer", "turns_peg", "words"),
    [
        (np.zeros(3), True, "four finite numbers"),
        (np.zeros(4), False, "three finite numbers"),
        (np.array((0, 0, 0, math.inf)), True, "four finite numbers"),
    ],
)
def test_a_malformed_answer_on_the_rim_stops_the_arm(answer, turns_peg, words):
    with pytest.raises(SafetyStop, match=words):
        steer_by_hand(OnRim(lambda _: answer, turns_peg=turns_peg), floor_at(0))


def steer_by_hand(policy, load_at):
    job = job_with(policy=policy)
    job.findings.take_datum(Datum(0.0, np.zeros(2), 1 / STIFFNESS, 0.0001), 5.0)
    job.findings.aim = job.findings.aim._replace(lateral=0.001)
    step = Steer(job)
    return play(step, six(z=-0.0002), load_at), step


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.lists(st.tuples(*[st.floats(-1, 1)] * 4), min_size=1, max_size=4))
def test_no_answers_drive_the_peg_hard_into_rim_or_walls_or_turn_it_past_its_bound(answers):
    def in_a_pocket(pose):
        sideways = np.clip(pose[LATERAL], -0.001, 0.001) - pose[LATERAL]
        return floor_at(0)(pose) + six(*STIFFNESS * sideways)

    def steer(_):
        return np.array(answers[len(policy.seen) // 6 % len(answers)])

    policy = OnRim(steer, turns_peg=True)
    ending, step = steer_by_hand(policy, in_a_pocket)
    assert ending == Ending.MISSED
    assert max(norm(state.wrench) for state in step.states) < 12
    most_yaw = most_turn(step.job.task.hole.uncertainty.yaw)
    assert max(abs(state.setpoint[YAW]) for state in step.states) <= most_yaw + 1e-6
