import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_elite.emulator.motion import PointQueue
from peg_elite.options import EliteOptions
from peg_elite.schedule import Schedule
from peg_elite.switches import Switches
from peg_sdk import DeviceError

TIMING = EliteOptions(host="127.0.0.1", lookahead=0.2).timing
REST = (0.0,) * 6


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    sends=st.lists(
        st.tuples(st.sampled_from([0, 1, 7, 8, 8, 8, 9, 60, 150, 250]), st.booleans()), max_size=80
    ),
    wait_from=st.sampled_from(["first_point", "init"]),
)
def test_whatever_the_pacing_an_admitted_point_runs_within_the_declared_delay(sends, wait_from):
    queue = PointQueue(0.0, 0.008, 0.2, Switches(wait_from=wait_from))
    queue.put(REST, 0.0)
    schedule, now, joints = Schedule(REST, 0.0, 0.2, TIMING), 0.0, REST
    runs_at = 0.2
    for gap_ms, moves in sends:
        now += gap_ms / 1e3 + 1e-6
        queue.take(now)
        joints = (joints[0] + 1e-4 * moves, *REST[1:])
        try:
            admitted = schedule.admit(joints, now)
        except DeviceError:
            return
        assert admitted or not moves
        if admitted:
            assert not queue.dry
            queue.put(joints, now)
            runs_at += 0.008
            assert 0 < runs_at - now <= TIMING.delay_s


def test_early_repeats_are_left_out_so_that_the_queue_shrinks_back():
    schedule = Schedule(REST, 0.0, 0.2, TIMING)
    assert [schedule.admit(REST, 0.009) for _ in range(3)] == [REST, None, None]


def test_one_stray_reading_is_not_a_following_error():
    schedule, off = Schedule(REST, 0.0, 0.2, TIMING), (0.01, *REST[1:])
    for measured in (off, off, REST, off, off):
        schedule.check_following(measured)
    with pytest.raises(DeviceError, match="trails its set-points"):
        schedule.check_following(off)


def stream(drift, legs):
    """Play legs of (seconds, rad/s) through a drifting queue; return its lengths and the points."""
    switches = Switches(queue_drift=drift)
    queue, schedule = PointQueue(0.0, 0.008, 0.2, switches), Schedule(REST, 0.0, 0.2, TIMING)
    queue.put(REST, 0.0)
    joints = measured = REST
    queued_s, sent = [], []
    speeds = [speed for seconds, speed in legs for _ in range(round(seconds / 0.008))]
    for index, speed in enumerate(speeds, 1):
        now = 0.008 * index + 1e-6
        measured = queue.take(now) or measured
        joints = (joints[0] + 0.008 * speed, *REST[1:])
        if schedule.wants_renewal(joints, now):
            assert measured == pytest.approx(joints, abs=4e-4)
            queue = PointQueue(now, 0.008, 0.2, switches)
            schedule.restart([joints], now)
            point = joints
        else:
            point = schedule.admit(joints, now)
        if point:
            queue.put(point, now)
            sent.append(point[0])
        if index % 5 == 0:
            schedule.check_following(measured)
        queued_s.append(len(queue.points) * queue.period_s)
    return queued_s, np.array(sent), joints[0]


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(
    drift=st.sampled_from([0, 2.5, 3.125, 3.75]),
    legs=st.lists(
        st.tuples(st.floats(0.5, 6), st.sampled_from([0, 0, 0.02, 0.3])), min_size=1, max_size=4
    ),
)
def test_a_slow_controllers_queue_is_bounded_at_rest_and_in_motion(drift, legs):
    queued_s, sent, goal = stream(drift, [*legs, (0.2, 0)])
    assert max(queued_s) <= TIMING.delay_s + (0.1 if drift else 0)
    assert sent[-1] == pytest.approx(goal, abs=1e-12)
    fastest = max(speed for _, speed in legs)
    assert np.abs(np.diff(sent)).max() <= 1.07 * 0.008 * fastest + 1e-12


@pytest.mark.parametrize("speed", [0, 1e-4, 0.02, 0.3])
def test_a_minute_at_8_25_ms_builds_no_queue(speed):
    queued_s, _, _ = stream(3.125, [(60, speed)])
    assert max(queued_s) <= TIMING.delay_s + 0.07


def test_a_true_controller_gets_every_point_as_it_was_given():
    _, sent, _ = stream(0, [(4, 0.3)])
    assert sent == pytest.approx(0.008 * 0.3 * np.arange(1, 501))


def test_a_controller_too_slow_to_catch_up_with_is_a_fault():
    with pytest.raises(DeviceError, match="trails its set-points"):
        stream(15, [(5, 0.3)])


def test_points_that_come_during_a_renewal_are_kept_unless_they_are_too_many():
    schedule = Schedule(REST, 0.0, 0.2, TIMING)
    moving = [(1e-3 * step, *REST[1:]) for step in range(1, 20)]
    assert schedule.after_renewal([REST] * 60) == [REST]
    assert schedule.after_renewal([*[REST] * 60, *moving[:5]]) == moving[:5]
    with pytest.raises(DeviceError, match="held up 19 set-points"):
        schedule.after_renewal(moving)


def test_a_drifting_emulator_moves_its_arm_evenly_between_points():
    queue = PointQueue(0.0, 0.008, 0.2, Switches(queue_drift=3.125))
    for index in range(100):
        queue.put((float(index), *REST[1:]), 0.0)
    path = []
    for tick in range(26, 120):
        queue.take(0.008 * tick)
        path.append(queue.between_points(0.008 * tick)[0])
    assert np.diff(path) == pytest.approx(8 / 8.25)
