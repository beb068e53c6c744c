import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import Pose, Trajectory


def steady(time_s):
    return Pose.from_rpy((0.25 * time_s, 0, -0.1 * time_s), (0, 0, 0.5 * time_s))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sets(st.integers(0, 125), min_size=1), st.floats(-1, 2))
def test_a_steady_move_is_recovered_between_its_samples_and_held_beyond(periods, time_s):
    times_s = [0.008 * period for period in sorted(periods)]
    found = Trajectory(times_s, list(map(steady, times_s))).at(time_s)
    expected = steady(np.clip(time_s, times_s[0], times_s[-1]))
    np.testing.assert_allclose(found.position, expected.position, atol=1e-9)
    np.testing.assert_allclose(found.rotation, expected.rotation, atol=1e-7)
