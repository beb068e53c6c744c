"""Contact under tilt, chamfers and microns of clearance, against geometry worked out by hand."""

import math

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.peg_mujoco.overlap import Overlap
from tests.peg_mujoco.rig import STIFFNESS, WORKSHOP, Rig, make_task

SLOT = ((0, 0), (0.02, 0), (0.02, 0.0015), (0, 0.0015))


def polygon_task(points, **part):
    return make_task("polygon", size=None, points=points, **part)


@pytest.mark.parametrize(
    ("shape", "size"), [("circle", 0.052), ("circle", 0.004), ("semicircle", 0.04)]
)
def test_arcs_are_round_at_22_microns_of_clearance(shape, size):
    rig = Rig(make_task(shape, size=size, clearance=22e-6, depth=0.005))
    yaw = math.radians(3.75) if shape == "circle" else 0
    rig.place((0, 0, 0.001), (0, 0, yaw))
    rig.move((0, 0, -0.0048), speed=0.05)
    assert rig.world.truth()[:2] == (True, 0)
    for angle in np.linspace(0.3, 2.8, 7):
        toward = np.array((math.cos(angle), math.sin(angle), 0))
        rig.place((0, 0, -0.003), (0, 0, yaw))
        rig.move(rig.at + 1e-4 * toward, speed=0.002)
        assert rig.tip @ toward == pytest.approx(11e-6, abs=1e-6)


@pytest.mark.parametrize("shape", ["circle", "square", "ell"])
@pytest.mark.parametrize(("on_peg", "on_hole"), [(0, 0.001), (0.001, 0), (0.0004, 0.0008)])
def test_chamfers_lower_the_peg_by_what_they_overlap_and_push_at_45_degrees(shape, on_peg, on_hole):
    task = make_task(shape, clearance=1e-4, chamfer=on_peg, hole_chamfer=on_hole)
    rig, friction = Rig(task, friction=0.2, stiffness=5e3), 0.2
    rig.place((-0.0009, 0, 0.0001))
    rig.move((-0.0009, 0, -0.0012), speed=0.005)
    overlap = -rig.tip[0] - task.part.clearance / 2
    assert -rig.tip[2] == pytest.approx(on_peg + on_hole - overlap, abs=5e-6)
    sideways, _, up = rig.contact()[:3]
    assert up > 1
    assert sideways / up == pytest.approx((1 - friction) / (1 + friction), rel=0.03)


def test_a_cell_can_misstate_its_chamfers():
    rig = Rig(make_task(clearance=1e-4, hole_chamfer=0.001), hole_chamfer=0)
    rig.place((0.0005, 0, 0.0001))
    rig.move((0.0005, 0, -0.0005))
    assert rig.tip[2] == pytest.approx(0, abs=1e-5)


def test_a_round_peg_at_8_degrees_dips_until_its_edge_meets_the_rim_twice():
    radius, hole, offset, tilt = 0.01, 0.01005, 0.003, math.radians(8)
    rig = Rig(make_task("circle", size=2 * radius, clearance=1e-4), friction=1.0)
    rig.place((-offset, 0, 0.001), (0, tilt, 0))  # Its low side, at +x, is over the hole.
    rig.move((-offset, 0, -0.0005))
    angles = np.linspace(0, math.pi, 100_000)
    x, y = radius * math.cos(tilt) * np.cos(angles) + rig.tip[0], radius * np.sin(angles)
    crossing = angles[np.hypot(x, y) > hole][0]
    assert rig.tip[2] == pytest.approx(radius * math.sin(tilt) * math.cos(crossing), abs=5e-6)
    assert rig.contact()[2] > 3


@pytest.mark.parametrize(("shape", "size"), [("square", 0.03), ("circle", 0.004), ("circle", 0.03)])
@pytest.mark.parametrize("clearance", [2e-5, 3e-4])
def test_two_point_contact_bounds_the_tilt_and_takes_the_moment(shape, size, clearance):
    depth = 0.01
    rig = Rig(make_task(shape, size=size, clearance=clearance), friction=0.01)
    rig.place((0, 0, -depth))
    for tilt in np.linspace(0, clearance / depth + 0.002, 40):
        rig.rpy = (0, tilt, 0)
        rig.step_to(rig.at)
    rig.wait(20)
    tip = rig.world.truth().tip_in_hole
    tilt = tip.rpy[1]
    # Across the hole: the peg's end, and its side from there up to the rim.
    width = size / math.cos(tilt) + (-tip.position[2] - size / 2 * math.sin(tilt)) * math.tan(tilt)
    assert width == pytest.approx(size + clearance, abs=5e-6)
    bent = rig.world.scene.turn_stiffness * (rig.rpy[1] - tilt)
    assert bent > 0.2
    assert -rig.contact()[4] == pytest.approx(bent, rel=0.02)


def feel_the_way_in(rig, tilt, periods=260):
    """Dip a tilted peg in, press it to the wall and right it, yielding all the while.

    Return the deepest overlap, and the most that the true force stood above the sensed one.
    """
    overlap, radius = Overlap(rig.world.scene, 120), rig.world.scene.task.part.outline.radius
    low_side, rpy = np.array((0.8, 0.6, 0)), tilt * np.array((-0.6, 0.8, 0))
    rig.place(-min(0.003, radius / 2) * low_side + (0, 0, radius * tilt + 1e-4), rpy)
    wrench, deepest, sensed = np.zeros(6), 0.0, 0.0
    for period in range(periods):
        push = 8 * low_side * (period > 30) - (0, 0, 8)
        if period > 90:
            rpy += 0.008 * np.clip(wrench[3:] * (0.25, 0.25, 2) - (4, 4, 0) * rpy, -0.25, 0.25)
        wrench = rig.step_to(rig.at + 0.008 * (push + wrench[:3]) / 700)
        sensed = max(sensed, np.linalg.norm(wrench[:3]))
        if period % 10 == 0:
            deepest = max(deepest, overlap.depth(rig.world.truth().tip_in_hole))
    return deepest, rig.world.truth().peak_force_n - sensed


@pytest.mark.parametrize(
    ("task", "tilt_deg"),
    [
        (make_task("circle", size=0.004, clearance=1e-4), 8),
        (make_task("circle", size=0.02, clearance=1e-4, hole_chamfer=0.001), 8),
        (make_task("square", size=0.004, clearance=3e-4), 8),
        (make_task("hexagon", size=0.008, clearance=2e-5, hole_chamfer=5e-4, chamfer=2e-4), 3),
        (make_task("ell", clearance=1e-4, hole_chamfer=0.001), 3),
        (polygon_task(SLOT, clearance=3e-4), 3),
    ],
    ids=["4 mm pin", "chamfered round", "4 mm square", "tight hexagon", "concave", "slot"],
)
def test_a_tilted_peg_feels_its_way_in_with_no_tunnelling_or_spike(task, tilt_deg):
    rig = Rig(evolve(task, tool=evolve(task.tool, mass=0.9)), friction=0.25, **WORKSHOP)
    deepest, spike = feel_the_way_in(rig, math.radians(tilt_deg))
    assert deepest < 1.5e-5
    assert spike < 3
    assert rig.tip[2] < -0.002


@st.composite
def rough_outlines(draw):
    """Convex or concave polygons, with points along their edges that are rounded or noisy."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    count, between = rng.integers(4, 12), draw(st.sampled_from([1, 2, 6]))
    angles = (np.arange(count) + rng.uniform(-0.2, 0.2, count)) * math.tau / count
    radii = 0.012 * (1 - draw(st.sampled_from([0, 0.5])) * rng.random(count))
    corners = (radii * (np.cos(angles), np.sin(angles))).T
    points = np.linspace(corners, np.roll(corners, -1, axis=0), between, endpoint=False, axis=1)
    noise = draw(st.sampled_from([0, 2e-5])) * rng.uniform(-1, 1, points.shape)
    return (points + noise).reshape(-1, 2).round(6)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(rough_outlines(), st.sampled_from([0, 0.0005]), st.floats(0, math.tau))
def test_any_outline_goes_in_untouched_and_stops_at_its_walls(points, chamfer, angle):
    rig = Rig(
        polygon_task(points, clearance=1e-4, depth=0.008, chamfer=chamfer, hole_chamfer=chamfer)
    )
    rig.place((0, 0, 0.0005))
    rig.move((0, 0, -0.0078), speed=0.1)
    assert rig.world.truth()[:2] == (True, 0)
    rig.move(rig.at + 3e-4 * np.array((math.cos(angle), math.sin(angle), 0)), speed=0.005)
    assert rig.world.truth().peak_force_n > 2
    assert abs(Overlap(rig.world.scene).depth(rig.world.truth().tip_in_hole)) < 5e-6


def test_a_gear_of_512_points_rests_on_its_rim():
    angles = np.arange(512) * np.pi / 256
    radii = 0.02 + 0.002 * np.sin(16 * angles)
    rig = Rig(polygon_task((radii * (np.cos(angles), np.sin(angles))).T))
    rig.place((0.002, 0, 0.0001))
    rig.move((0.002, 0, -5 / STIFFNESS))
    rig.wait(5)
    assert rig.contact()[2] == pytest.approx(5, rel=0.03)


@pytest.mark.parametrize("shape", ["circle", "square"])
def test_the_blocks_corner_and_side_and_the_table_stop_the_peg(shape):
    rig = Rig(make_task(shape))
    _, _, x, y = rig.world.scene.block_bounds
    rig.place((x + 0.002, y + 0.002, 0.002), (math.radians(-1), math.radians(1), 0))
    rig.move((x + 0.002, y + 0.002, -0.0005))  # Only the block's corner is under the peg's end.
    assert rig.tip[2] == pytest.approx(-0.004 * math.radians(1), abs=5e-6)
    rig.place((x + 0.016, 0, -0.005))
    rig.move((x + 0.0145, 0, -0.005))
    assert rig.tip[0] == pytest.approx(x + 0.015, abs=5e-6)
    table = -rig.world.scene.block_height
    rig.place((x + 0.02, 0, table + 0.001))
    rig.move((x + 0.02, 0, table - 0.0005))
    assert rig.tip[2] == pytest.approx(table, abs=5e-6)
