"""Dating frames."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_realsense.stamps import MAX_PLAUSIBLE_AGE_S, ExposureTimes


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.none() | st.floats() | st.floats(-0.1, 0.4), max_size=40))
def test_whatever_the_stamps_claim_times_rise_and_lie_just_before_arrival(claimed_ages):
    times, last_s = ExposureTimes(0.033), 0
    for count, age_s in enumerate(claimed_ages):
        arrival_s = 100 + count / 30
        time_s = times.next(arrival_s, None if age_s is None else arrival_s - age_s)
        assert last_s < time_s <= arrival_s
        assert arrival_s - time_s <= MAX_PLAUSIBLE_AGE_S + 1e-9
        last_s = time_s


def test_when_stamps_fail_the_latency_that_they_showed_takes_over():
    times = ExposureTimes(0.033)
    assert times.next(1.0, None) == pytest.approx(0.967)
    assert times.next(1.1, 1.04) == 1.04
    assert times.next(1.2, 1.2 - 4295) == pytest.approx(1.14)


def test_stamps_are_taken_up_although_the_stated_latency_was_far_too_short():
    times = ExposureTimes(0.0)
    times.next(1.0, None)
    dated = [times.next(1 + count / 30, 0.9 + count / 30) for count in range(1, 6)]
    assert dated[-1] == pytest.approx(0.9 + 5 / 30)


def test_a_stamp_that_steps_back_a_little_is_not_believed():
    times = ExposureTimes(0.033)
    times.next(1.0, 0.98)
    assert times.next(1.04, 0.9) == pytest.approx(1.02)
