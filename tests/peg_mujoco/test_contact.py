"""The peg meets the block where the outline says, firmly and smoothly."""

import math

import numpy as np
import pytest
from attrs import evolve
from shapely import affinity

from peg_mujoco.model import COLLISION_GROUP
from tests.peg_mujoco.overlap import true_area
from tests.peg_mujoco.rig import SHAPES, STIFFNESS, Rig, make_task

ALL_SHAPES = (*SHAPES, "ell")


def across(angle, length=1.0):
    return np.array((length * math.cos(angle), length * math.sin(angle), 0.0))


def down(length):
    return np.array((0.0, 0.0, -length))


def gap_toward(part, direction):
    """How far the peg's outline can shift before it leaves the opening, by bisection."""
    peg, low, high = true_area(part), 0.0, 0.005
    opening = peg.buffer(part.clearance / 2, join_style="mitre")
    while high - low > 1e-7:
        middle = (low + high) / 2
        fits = opening.contains(affinity.translate(peg, *middle * direction[:2]))
        low, high = (middle, high) if fits else (low, middle)
    return low


@pytest.mark.parametrize("shape", ALL_SHAPES)
@pytest.mark.parametrize("clearance", [0.001, 0.0002])
def test_a_centred_peg_reaches_the_bottom_without_touching_a_wall(shape, clearance):
    rig = Rig(make_task(shape, clearance=clearance))
    rig.place(down(-0.003))
    rig.move(down(0.0198), speed=0.03)
    assert rig.world.truth().peak_force_n == 0
    rig.move(down(0.02 + 5 / STIFFNESS))
    rig.wait(10)
    assert rig.world.truth().seated
    assert rig.contact()[2] == pytest.approx(5, rel=0.03)


@pytest.mark.parametrize("shape", ALL_SHAPES)
def test_the_walls_are_where_the_clearance_puts_them(shape):
    rig = Rig(make_task(shape))
    for angle in np.arange(16) * math.tau / 16:
        gap = gap_toward(rig.world.scene.task.part, across(angle))
        rig.world.stage(rig.world.scene.task)
        rig.place(down(0.01) + across(angle, gap - 2e-5))
        rig.wait(2)
        assert rig.world.truth().peak_force_n == 0
        rig.move(down(0.01) + across(angle, gap + 2e-5), speed=0.002)
        assert rig.world.truth().peak_force_n > 0.05


@pytest.mark.parametrize("shape", ALL_SHAPES)
def test_50_n_on_the_rim_sinks_under_a_tenth_of_the_tightest_clearance(shape):
    rig = Rig(make_task(shape, clearance=0.0002))
    for angle in np.arange(12) * math.tau / 12:
        rig.place(across(angle, 0.003))
        rig.move(across(angle, 0.003) + down(50 / STIFFNESS), speed=0.04)
        rig.wait(10)
        assert rig.contact()[2] == pytest.approx(50, rel=0.05)
        assert 0 < -rig.world.data.contact.dist.min() < 2e-5


@pytest.mark.parametrize("shape", ALL_SHAPES)
@pytest.mark.parametrize("start", [0.001, 0.00103, 0.00106])
def test_a_touch_at_20_mm_s_adds_no_false_spike(shape, start):
    rig = Rig(make_task(shape))
    rig.place(across(1, 0.004) + down(-start))
    rig.move(across(1, 0.004) + down(5 / STIFFNESS), speed=0.02)
    rig.wait(10)
    assert 5 <= rig.world.truth().peak_force_n < 7.5


@pytest.mark.parametrize("shape", ALL_SHAPES)
def test_at_top_speed_the_peg_passes_neither_rim_nor_bottom(shape):
    rig = Rig(make_task(shape))
    for beside, surface in ((across(2, 0.003), 0.0), (across(0, 0), 0.02)):
        rig.place(beside + down(surface - 0.0101))
        rig.move(beside + down(surface + 0.006), speed=0.25)
        rig.wait(20)
        assert -rig.tip[2] == pytest.approx(surface, abs=1e-4)


@pytest.mark.parametrize("shape", ALL_SHAPES)
@pytest.mark.parametrize("tilt_deg", [0, 0.2])
def test_sliding_over_the_rim_is_smooth_and_obeys_coulomb(shape, tilt_deg):
    rig = Rig(make_task(shape), friction=0.35)
    # The low side of the peg stays on the block, so there is no real edge to catch.
    rpy, press = (0, math.radians(tilt_deg), 0.03), down(6 / STIFFNESS)
    rig.place(across(-0.5, 0.008) - press, rpy)
    rig.move(across(-0.5, 0.008) + press)
    forces = rig.move(across(0.5, 0.008) + press)[20:, :3]
    assert np.abs(np.diff(forces, axis=0)).max() < 0.03
    assert np.hypot(*forces[:, :2].T) / forces[:, 2] == pytest.approx(0.35, abs=0.025)


@pytest.mark.parametrize("shape", ALL_SHAPES)
def test_rubbing_down_a_wall_is_smooth(shape):
    rig = Rig(make_task(shape), friction=0.35)
    toward = across(-math.pi / 2, 0.0005 + 4 / STIFFNESS)
    rig.place(down(0.002))
    rig.move(down(0.002) + toward)
    forces = rig.move(down(0.018) + toward, speed=0.03)[10:, :3]
    assert forces[:, 1] == pytest.approx(4, abs=0.3)
    assert forces[:, 2] / forces[:, 1] == pytest.approx(0.35, abs=0.03)


def test_the_torques_place_a_tilted_pegs_contact_at_its_low_corner():
    rig = Rig(make_task("square"))
    rpy = (math.radians(-0.2), math.radians(0.2), 0)
    rig.place(across(0.8, 0.005) + down(-0.0003), rpy)
    rig.move(across(0.8, 0.005) + down(5 / STIFFNESS))
    rig.wait(10)
    _, _, force, torque_x, torque_y, _ = rig.contact()
    assert (-torque_y / force, torque_x / force) == pytest.approx((0.015, 0.015), abs=3e-4)


@pytest.mark.parametrize("stiffness", [5e3, 14e3, 100e3])
def test_the_tip_yields_as_stated_and_the_reported_pose_does_not(stiffness):
    rig = Rig(stiffness=stiffness)
    for axis, surface in ((0, 0.0005), (1, 0.0005), (2, -0.01)):
        target = down(0.01)
        rig.place(target)
        target[axis] += surface + math.copysign(10 / stiffness, surface)
        rig.move(target)
        rig.wait(20)
        assert abs(rig.contact()[axis]) == pytest.approx(10, rel=0.05)
        reported = rig.arm.read().flange_in_base.position
        assert reported == pytest.approx(rig.flange_for(target).position, abs=1e-6)


@pytest.mark.parametrize("options", [{"hole_depth": 0}, {"clearance": -0.0002}])
@pytest.mark.parametrize("shape", ALL_SHAPES)
def test_a_missing_or_small_hole_keeps_the_peg_out(shape, options):
    rig = Rig(make_task(shape), **options)
    rig.place(down(-0.001))
    rig.move(down(50 / STIFFNESS), speed=0.02)
    assert rig.tip[2] == pytest.approx(0, abs=5e-5)
    assert not rig.world.truth().seated


def test_a_sideways_hole_takes_the_peg():
    rig = Rig(make_task("triangle", position=(0.7, 0.1, 0.15), rpy=(0, -math.pi / 2, 0)))
    rig.place(down(-0.003))
    rig.move(down(0.0202), speed=0.03)
    seated, peak_force, stray_contact, _ = rig.world.truth()
    assert seated
    assert 3 < peak_force < 8
    assert not stray_contact


def test_the_holder_striking_the_block_is_a_stray_contact():
    task = make_task(position=(0.55, 0.1, 0.1))
    task = evolve(task, tool=evolve(task.tool, tip=(0.08, 0, 0.06)))  # A cranked holder.
    rig = Rig(task)
    beside = np.array((rig.world.scene.block_bounds[2] + 0.02, 0, 0))
    rig.place(beside + down(0.03))
    rig.wait()
    assert not rig.world.truth().stray_contact
    rig.move(beside + down(0.061), speed=0.1)
    assert rig.world.truth().stray_contact
    assert rig.world.truth().peak_force_n == 0


def test_no_colliding_geom_is_drawn():
    model = Rig().world.model
    collides = (model.geom_contype | model.geom_conaffinity) > 0
    assert (model.geom_group[collides] == COLLISION_GROUP).all()


@pytest.mark.parametrize("speed", [0.005, 0.02])
def test_a_tilted_pegs_low_edge_dips_in_and_catches_the_far_wall(speed):
    rig, press = Rig(make_task("hexagon"), friction=0.35), down(6 / STIFFNESS)
    rig.place(np.array((0, 0.005, 0)) - press, (math.radians(0.2), 0, 0.002))
    rig.move(np.array((0, 0.005, 0)) + press)
    rig.move(np.array((0.003, 0.005, 0)) + press)
    rig.move(np.array((0.003, 0.0005, 0)) + press, speed)
    assert rig.tip[1] > 0.001
    assert rig.contact()[1] > 10
