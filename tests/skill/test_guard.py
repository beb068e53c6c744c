"""No wish, however wild, gets a set-point past the limits."""

import math
from collections import deque

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import (
    ArmState,
    ArmTiming,
    DeviceError,
    OffsetWristKinematics,
    Pose,
    Safety,
    SafetyStop,
    Uncertainty,
    Wrench,
    norm,
)
from peg_sdk.skill.guard import Guard
from tests.skill import by_hand

TASK = attrs.evolve(
    by_hand.TASK, hole=attrs.evolve(by_hand.TASK.hole, uncertainty=Uncertainty(lateral=0.01))
)
PERIOD, STIFFEST = by_hand.PERIOD, TASK.tool.stiffness[1]
SAFETY = Safety(max_speed=0.25, workspace=((0.45, 0.0, -0.1), (0.65, 0.2, 0.15)))
NO_FORCE = np.zeros(3)
quick = settings(derandomize=True, deadline=None, max_examples=40)
components = st.one_of(st.floats(-0.3, 0.3), st.floats(-1e6, 1e6))
wishes = st.lists(
    st.tuples(st.tuples(*[components] * 6), st.integers(1, 60)), min_size=1, max_size=8
)


def guard_at(position, delay=0.016, kinematics=None, safety=SAFETY):
    flange = TASK.hole.pose_in_base @ Pose(position) @ TASK.tool.tip_in_flange.inverse()
    joints = kinematics.inverse(flange, np.radians((0, -90, 90, -90, 90, 0))) if kinematics else ()
    return Guard(TASK, safety, ArmTiming(PERIOD, delay), kinematics, ArmState(0, flange, joints))


@quick
@given(wishes, st.sampled_from([(0, 0, 0.01), (0, 0, 0.02), (0.005, 0, 0.05), (0.05, 0.05, 0.04)]))
def test_speed_acceleration_workspace_and_corridor_always_hold(script, start):
    guard, has_been_low = guard_at(start), False
    assert guard.zones.hop_height < 0.012
    for wish, periods in script:
        for _ in range(periods):
            position, velocity = guard.setpoint[:3], guard.velocity[:3]
            guard.step(np.array(wish), NO_FORCE, 0.0)
            moved = (guard.setpoint[:3] - position) / PERIOD
            assert norm(moved) <= 0.25 + 1e-9
            assert norm(moved - velocity) <= 2.0 * PERIOD + 1e-9
            assert norm(guard.velocity[3:]) <= SAFETY.max_turn_speed + 1e-9
            x, y, z = guard.setpoint[:3]
            assert max(abs(x), abs(y)) <= 0.1 + 1e-9
            assert -0.14 - 1e-9 <= z <= 0.11 + 1e-9
            from_axis = math.hypot(x, y)
            has_been_low |= z <= guard.zones.hop_height
            if z < 0.03 and position[2] > z:
                # Just above the rim, the peg may step aside to touch it.
                assert from_axis <= (0.0185 if has_been_low else 0.0108) + 1e-9
            if z < 0.0025 or (z < 0.03 and from_axis > 0.0108 + 1e-9):
                assert norm(moved) <= guard.limits.contact_speed + 1e-9


@quick
@given(
    wishes,
    st.floats(-0.02, 0.0025),
    st.sampled_from([0.016, 0.2]),
    st.sampled_from([0, 3, 6]),
)
def test_driving_into_the_stiffest_surface_stays_under_the_force_limit(script, top, delay, age):
    guard = guard_at((0, 0, 0.05), delay)
    unfelt = deque([0.05] * (round(delay / PERIOD) + 1 + age))
    for wish, periods in [((0, 0, -1, 0, 0, 0), 500), *script]:
        for _ in range(periods):
            felt = max(STIFFEST * (top - unfelt.popleft()), 0)
            guard.step(np.array(wish, float), np.array((0, 0, felt)), age * PERIOD)
            unfelt.append(guard.setpoint[2])
            assert STIFFEST * (top - guard.setpoint[2]) < 45


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_wish_that_is_not_finite_stops_the_arm(value):
    with pytest.raises(SafetyStop, match="not finite"):
        guard_at((0, 0, 0.05)).step(np.array((0, value, 0, 0, 0, 0)), NO_FORCE, 0.0)


@pytest.mark.parametrize(
    ("force", "torque", "message"), [(51, 0, "max_force_n"), (0, 3.1, "max_torque_nm")]
)
def test_a_load_over_its_limit_stops_the_arm(force, torque, message):
    guard, axis = guard_at((0, 0, 0.05)), np.eye(3)[0]
    with pytest.raises(SafetyStop, match=message):
        guard.check(Wrench(force * axis, torque * axis), guard.setpoint[:3])


def test_an_arm_that_does_not_follow_is_a_fault():
    with pytest.raises(DeviceError, match=r"arm: it is 10\.0 mm from its set-point"):
        guard_at((0, 0, 0.05)).check(Wrench(NO_FORCE, NO_FORCE), np.array((0, 0, 0.06)))


def test_a_start_outside_the_workspace_is_refused():
    with pytest.raises(SafetyStop, match=r"outside safety\.workspace_mm"):
        guard_at((0, 0, 0.2))


def test_no_setpoint_passes_a_joint_limit():
    kinematics = OffsetWristKinematics.ec66()
    guard = guard_at((0, 0, 0.1), kinematics=kinematics, safety=Safety(max_speed=0.25))

    def drive_outwards():
        for _ in range(500):
            guard.step(np.array((1.0, 0, 0, 0, 0, 0)), NO_FORCE, 0.0)

    with pytest.raises(SafetyStop, match=r"reach|singularity"):
        drive_outwards()


def test_an_unreachable_path_is_found_before_moving():
    guard = guard_at((0, 0, 0.1), kinematics=OffsetWristKinematics.ec66(), safety=Safety())
    with pytest.raises(SafetyStop, match="out of the arm's reach"):
        guard.rehearse([np.array((0.8, 0, 0.1, 0, 0, 0))])


def test_an_arm_that_is_later_than_it_says_is_slowed_by_how_far_it_trails():
    guard, top = guard_at((0, 0, 0.002), 0.2), -0.01
    queue = deque([guard.setpoint[:3]] * round(0.31 / PERIOD))
    for _ in range(600):
        tip = queue.popleft()
        force = np.array((0, 0, max(STIFFEST * (top - tip[2]), 0)))
        guard.check(Wrench(force, NO_FORCE), tip)
        guard.step(np.array((0, 0, -1.0, 0, 0, 0)), force, 0.0)
        queue.append(guard.setpoint[:3])
    assert 30 < STIFFEST * (top - guard.setpoint[2]) < 50
