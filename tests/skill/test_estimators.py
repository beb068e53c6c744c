"""Each estimator against a calculation by hand."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import ArmTiming, Estimate, Outline, Pose, SkillSettings, Uncertainty, Unseen, norm
from peg_sdk.skill.estimators.depth import Datum, fit_rim
from peg_sdk.skill.estimators.freshness import Freshness
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.estimators.inertia import Inertia
from peg_sdk.skill.estimators.slip import SlipLog
from peg_sdk.skill.estimators.zero import Noise, Thresholds, Zero
from tests.skill.by_hand import PERIOD, TASK, six

quick = settings(derandomize=True, deadline=None, max_examples=30, database=None)


def test_depth_takes_off_how_far_the_tool_bends():
    datum = Datum(height=0.001, point=np.zeros(2), compliance=1 / 10e3, error=0)
    # The arm has gone 11 mm, of which 5 N on 10 N/mm take up 0.5.
    assert datum.depth(six(z=-0.01), six(z=5)) == pytest.approx(0.0105)


def test_depth_follows_the_point_that_touched_when_the_peg_tilts():
    datum = Datum(height=0, point=np.array((0, 0.05)), compliance=0, error=0)
    lifting = six(z=-0.01, roll=0.02)
    assert datum.depth(lifting, six()) == pytest.approx(0.01 - 0.05 * 0.02)
    assert datum.tip_height(0.009, lifting[3:5]) == pytest.approx(-0.01)


def test_a_stated_datum_is_as_uncertain_as_height_grip_and_stiffness_together():
    tool = attrs.evolve(TASK.tool, stiffness=(1e3, 5e3))
    datum = Datum.stated(attrs.evolve(TASK, tool=tool), press=5)
    # 5 N bend it by 1 to 5 mm.
    assert datum.error == pytest.approx(0.002 + 0.0005 + 0.002)
    assert 5 * datum.compliance == pytest.approx(0.003)
    assert not datum.is_touched


@quick
@given(st.floats(0, math.tau), st.floats(0, 0.02), st.sampled_from(["circle", "square"]))
def test_three_leaning_touches_give_the_rims_height_and_tilt(direction, size, shape):
    outline, rim = Outline.named(shape, 0.06), 0.0013
    flat = size * np.array((math.cos(direction), math.sin(direction)))
    corners, touches = np.pad(outline.points, ((0, 0), (0, 1))), []
    for angle in (0, 2.1, 4.2):
        tilt = 0.03 * np.array((math.cos(angle), math.sin(angle)))
        lowest = Pose.from_rpy((0, 0, 0), (*(tilt - flat), 0)).apply(corners)[:, 2].min()
        touches.append(six(z=rim - lowest, roll=tilt[0], pitch=tilt[1]))
    height, tilt = fit_rim(outline, touches, 0.02)
    assert height == pytest.approx(rim, abs=1e-4)
    assert tilt == pytest.approx(flat, abs=0.004)


def slip_log(*samples):
    log = SlipLog()
    for push, depth_mm in samples:
        log.add(push, -depth_mm / 1e3)
    return log


def test_only_the_advance_under_a_greater_push_may_have_been_a_slide():
    log = slip_log((0, 0), (0, 10), (8, 11), (8, 13), (1, 18), (4, 20), (9, 19.5))
    assert log.advance_above(10) == 0
    assert log.advance_above(5) == pytest.approx(0.003)
    assert log.advance_above(2) == pytest.approx(0.0045)
    assert log.push_to_hold(5, allowed=0.004) == 5
    assert 8 <= log.push_to_hold(5, allowed=0.001) < 10


@quick
@given(st.lists(st.tuples(st.floats(-50, 50), st.floats(-30, 30)), min_size=1), st.floats(0, 0.01))
def test_a_grip_that_holds_the_push_asked_for_has_slid_no_more_than_allowed(samples, allowed):
    log = slip_log(*samples)
    assert 0 <= log.advance_above(log.push_to_hold(1.5, allowed)) <= allowed


def age_after_a_second(at_rest, frozen, *, must_change=False):
    freshness, rng = Freshness(), np.random.default_rng(1)
    freshness.learn(at_rest)
    for time_s in np.linspace(0, 1, 11):
        reading = np.where(frozen, 1.0, rng.normal(size=6))
        age_s = freshness.age(time_s, reading, must_change=must_change)
    return age_s


@pytest.mark.parametrize(("frozen", "age_s"), [(False, 0), (True, 1), (np.eye(6)[2], 1)])
def test_a_noisy_sensor_is_as_old_as_its_stalest_channel(frozen, age_s):
    noisy = np.random.default_rng(0).normal(0, 0.05, (16, 6))
    assert age_after_a_second(noisy, frozen) == age_s


@pytest.mark.parametrize(("must_change", "age_s"), [(False, 0), (True, 1)])
def test_a_quiet_sensor_ages_only_while_it_should_feel_something(must_change, age_s):
    assert age_after_a_second(np.ones((16, 6)), True, must_change=must_change) == age_s


def test_acceleration_is_the_set_points_one_delay_late():
    inertia, seen = Inertia(TASK.tool, ArmTiming(PERIOD, 3 * PERIOD)), []
    for _ in range(6):
        inertia.update(six(x=0.004), np.eye(3))
        seen.append(inertia.acceleration[0])
    assert seen == pytest.approx([0, 0, 0, 0.004 / PERIOD, 0, 0])
    assert inertia.doubt >= TASK.tool.mass * 0.004 / PERIOD
    for _ in range(200):
        inertia.update(six(x=0.004), np.eye(3))
    assert inertia.doubt < 0.001


def test_turning_about_the_tip_swings_the_centre_of_mass():
    inertia = Inertia(TASK.tool, ArmTiming(PERIOD, 0))
    inertia.update(six(pitch=0.1), np.eye(3))
    # It is 80 mm up the peg.
    assert inertia.acceleration == pytest.approx((0.1 * 0.08 / PERIOD, 0, 0))


def test_noise_is_measured_apart_for_force_tilt_and_yaw():
    loads = 7 + np.random.default_rng(0).normal(size=(4000, 6)) * (0.2, 0.2, 0.2, 0.01, 0.01, 0.003)
    assert Noise.of(loads) == pytest.approx((0.2, 0.01, 0.003), rel=0.05)


def test_a_quiet_sensor_keeps_the_cells_thresholds_unsmoothed():
    found = Thresholds.of(SkillSettings(), Noise(0.05, 0.002, 0.002), drift=0.5)
    assert (found.contact, found.press, found.smoothing) == (1.5, 5, 1)


@pytest.mark.parametrize("sigma", [0.1, 0.4, 1.0])
def test_smoothed_noise_is_as_foretold_and_never_reads_as_contact(sigma):
    found, smoothed = Thresholds.of(SkillSettings(), Noise(sigma), drift=0), [np.zeros(3)]
    for force in np.random.default_rng(0).normal(0, sigma, (5000, 3)):
        smoothed.append(smoothed[-1] + found.smoothing * (force - smoothed[-1]))
    assert np.std(smoothed) == pytest.approx(found.noise.force, rel=0.05)
    assert np.linalg.norm(smoothed, axis=1).max() < found.contact < found.press


def followed(stiffness, travel, most_force=10):
    """Return what is left of a spring's force after the zero has followed it."""
    zero, step = Zero(), 0.0002
    zero.tare(six(z=3), Noise())
    for gone in np.arange(0, travel, step):
        load = six(z=3 + stiffness * gone) - zero.bias
        zero.follow(load, step, most_force)
    return load[2]


def test_the_zero_follows_a_cable_but_not_the_softest_contact_nor_without_end():
    assert followed(stiffness=15, travel=0.2) < 0.05
    assert followed(stiffness=500, travel=0.01) > 4
    assert followed(stiffness=15, travel=0.2, most_force=1) == pytest.approx(2, abs=0.01)


def estimate(position, covariance):
    return Estimate(TASK.hole.pose_in_base @ Pose(position), covariance)


def test_a_stated_hole_is_as_uncertain_as_the_cell_and_the_grip():
    turned = attrs.evolve(TASK.hole, uncertainty=Uncertainty(lateral=0.003, yaw=0.02))
    task = attrs.evolve(TASK, hole=turned, tool=attrs.evolve(TASK.tool, grip_angle=0.01))
    hole = HoleEstimate.stated(task)
    assert (hole.lateral, hole.height, hole.yaw) == pytest.approx((0.0035, 0.0025, 0.03))
    round_part = attrs.evolve(TASK.part, shape="circle")
    assert HoleEstimate.stated(attrs.evolve(task, part=round_part)).yaw == 0


@pytest.mark.parametrize(
    "finding",
    [
        Unseen("dark"),
        estimate((0.02, 0, 0), 1e-8 * np.eye(4)),
        estimate((0, 0, 0.02), 1e-8 * np.eye(4)),
        estimate((0.02, 0, 0), np.eye(4)),
        estimate((0, 0, 0), np.full((4, 4), np.nan)),
    ],
)
def test_a_sighting_that_cannot_be_this_hole_is_not_believed(finding):
    hole = HoleEstimate.seen(TASK, finding)
    assert not hole.is_seen
    assert not hole.pose.any()
    assert hole.why_unseen


def test_the_rims_height_corrects_an_error_along_the_line_of_sight():
    ray = np.array((0.6, 0, 0.8, 0))
    covariance = 0.0005**2 * np.outer(ray, ray) + 1e-12 * np.eye(4)
    seen = HoleEstimate.seen(TASK, estimate(0.001 * ray[:3], covariance))
    assert seen.lateral == pytest.approx(3 * 0.6 * 0.0005, rel=0.01)
    touched = seen.given_rim(0.0, bound=1e-6)
    assert norm(touched.pose) < 1e-6
    assert touched.lateral < 1e-5
