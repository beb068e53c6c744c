import math

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import Safety
from peg_sdk.settings.limits import SURFACE_STIFFNESS, Limits
from tests.skill.by_hand import TASK


def spread(low, high):
    return st.floats(math.log(low), math.log(high)).map(math.exp)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(spread(0.006, 19), spread(501, 1.9e6), spread(2.1, 499), spread(0.016, 1), spread(0.03, 9))
def test_no_collision_at_contact_speed_passes_the_force_limit(mass, stiffness, force, lag_s, most):
    tool = attrs.evolve(TASK.tool, mass=mass, stiffness=(500, stiffness))
    safety = Safety(max_force=force, max_speed=1, max_acceleration=most)
    limits = Limits.of(tool, safety, lag_s)
    speed, acceleration = limits.contact_speed, limits.acceleration
    assert 0 < speed <= safety.max_speed
    assert 0 < acceleration <= most
    assert speed * math.sqrt(SURFACE_STIFFNESS * mass) < force
    assert stiffness * (speed * lag_s + speed**2 / 2 / acceleration) < force
    assert mass * acceleration < force / 5
    assert 0 < limits.turn_speed <= safety.max_turn_speed


def test_a_light_tool_is_limited_by_its_lag_and_a_heavy_soft_one_by_its_momentum():
    def speed(lag_s, **tool):
        return Limits.of(attrs.evolve(TASK.tool, **tool), Safety(max_speed=1), lag_s).contact_speed

    assert speed(0.2) == pytest.approx(2 * speed(0.4), rel=0.02)
    soft = (4e3, 4e3)
    assert speed(0.03, mass=5, stiffness=soft) == pytest.approx(
        2 * speed(0.06, mass=20, stiffness=soft)
    )
