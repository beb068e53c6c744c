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
    assert [schedule.admit(REST, 0.009) for _ in range(3)] == [True, False, False]


def test_one_stray_reading_is_not_a_following_error():
    schedule, off = Schedule(REST, 0.0, 0.2, TIMING), (0.01, *REST[1:])
    for measured in (off, off, REST, off, off):
        schedule.check_following(measured)
    with pytest.raises(DeviceError, match="trails its set-points"):
        schedule.check_following(off)
