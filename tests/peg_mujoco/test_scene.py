import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
import shapely
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_mujoco.arms import named_arm
from peg_mujoco.layout import draw_scene
from peg_mujoco.options import WorldOptions
from peg_mujoco.start import hole_in_view
from peg_sdk import InputError, Pose, load_cell, norm, vector_from_rotation
from tests.peg_mujoco.rig import MOUNTS, SHAPES, make_task

SEEDS = st.integers(0, 10**6)
QUICK = settings(derandomize=True, deadline=None, max_examples=60)
TASKS = st.builds(
    make_task,
    st.sampled_from(SHAPES),
    st.tuples(st.floats(0.3, 0.7), st.floats(-0.2, 0.2), st.floats(0.032, 0.098)),
    st.tuples(st.just(0), st.just(0), st.floats(-math.pi, math.pi)),
)


def draw(task=None, seed=0, mounts=MOUNTS, **options):
    rng = np.random.default_rng(seed)
    return draw_scene(task or make_task(), mounts, WorldOptions(**options), rng)


def hole_error(scene):
    return scene.task.hole.pose_in_base.inverse() @ scene.hole_in_base


@QUICK
@given(TASKS, SEEDS)
def test_what_is_drawn_lies_within_the_stated_bounds(task, seed):
    scene = draw(task, seed)
    error = hole_error(scene)
    assert norm(error.position[:2]) <= 0.01
    assert abs(error.position[2]) <= 0.002
    assert abs(error.rpy[2]) <= math.radians(3)
    assert norm(scene.peg_offset) <= 0.0005
    assert 14e3 <= scene.stiffness <= 26e3
    assert scene.turn_stiffness >= 400
    assert 0.2 <= scene.friction <= 0.5
    assert scene.block_height == pytest.approx(scene.hole_in_base.position[2])
    stated, true = MOUNTS.camera.pose_in_flange, scene.camera_in_flange
    assert np.abs(true.position - stated.position).max() <= 0.002
    assert np.abs(vector_from_rotation(stated.rotation.T @ true.rotation)).max() <= math.radians(1)


def test_lateral_errors_fill_the_disc_evenly():
    here = (0,) * 6
    radii = [norm(hole_error(draw(seed=n, start_joints=here)).position[:2]) for n in range(300)]
    assert np.mean(np.array(radii) < 0.01 / math.sqrt(2)) == pytest.approx(0.5, abs=0.08)


@QUICK
@given(TASKS, SEEDS, st.booleans())
def test_the_start_is_far_above_the_hole_and_in_view_as_asked(task, seed, in_view):
    scene = draw(task, seed, start_in_view=in_view)
    tip = named_arm("ec66").kinematics.forward(scene.start_joints) @ task.tool.tip_in_flange
    tip_in_hole = scene.hole_in_base.inverse() @ tip
    assert 0.2 <= norm(tip_in_hole.position) <= 0.4
    assert tip_in_hole.position[2] >= 0.1
    assert abs(tip_in_hole.rpy[2]) <= math.radians(20)
    assert abs(scene.start_joints[5]) < math.radians(270)
    assert hole_in_view(scene, scene.start_joints) == in_view


@pytest.mark.parametrize(
    ("tip", "seen"), [((0, 0, 0.05), True), ((-0.3, 0, 0.1), False), ((0, 0, -0.3), False)]
)
def test_the_hole_is_in_view_only_in_front_of_the_lens(tip, seen):
    scene = draw(make_task(position=(0.55, 0.1, 0.4)))
    flange = scene.hole_in_base @ Pose(tip) @ scene.peg_in_flange.inverse()
    assert (
        hole_in_view(scene, named_arm("ec66").kinematics.inverse(flange, scene.start_joints))
        == seen
    )


def test_stated_errors_are_true_minus_believed_in_the_hole_frame():
    task = make_task(rpy=(0, 0, math.pi / 2))
    scene = draw(task, hole_offset=(0.003, -0.004, 0.001), hole_yaw=0.02, hole_tilt=(0, 0))
    assert scene.hole_in_base.position == pytest.approx((0.554, 0.103, 0.041))
    assert scene.hole_in_base.rpy == pytest.approx((0, 0, math.pi / 2 + 0.02))


def test_setting_one_option_changes_no_other_draw():
    drawn, stated = draw(seed=3), draw(seed=3, hole_yaw=0, friction=0.9, stiffness=5e3)
    assert (stated.hole_in_base.position == drawn.hole_in_base.position).all()
    assert (stated.peg_offset == drawn.peg_offset).all()
    assert (stated.block_bounds, stated.look_seed) == (drawn.block_bounds, drawn.look_seed)


@QUICK
@given(TASKS, SEEDS)
def test_no_peg_within_the_uncertainty_overlaps_the_decoy(task, seed):
    scene = draw(task, seed, look="shifted")
    decoy = shapely.Polygon(scene.decoy.points)
    believed = shapely.Point(hole_error(scene).inverse().position[:2])
    assert decoy.distance(believed) > 0.01 + task.part.outline.radius
    assert shapely.box(*scene.block_bounds).contains_properly(decoy)
    assert decoy.disjoint(shapely.Polygon(scene.opening.points))


def test_the_training_look_has_no_decoy():
    assert draw().decoy is None


@pytest.mark.parametrize("rpy", [(0, -math.pi / 2, 0), (0.3, -1.2, 0.4), (0, -0.5, 0)])
def test_a_block_in_any_orientation_stands_on_the_table(rpy):
    scene = draw(make_task(position=(0.7, 0.1, 0.15), rpy=rpy))
    x0, y0, x1, y1 = scene.block_bounds
    corners = np.array(list(itertools.product((x0, x1), (y0, y1), (-scene.block_height, 0))))
    assert (scene.hole_in_base.apply(corners)[:, 2] < 1e-9).sum() >= 4
    assert scene.block_height > scene.hole_depth


def test_a_hole_that_is_singular_in_the_usual_posture_is_reached_over_the_shoulder():
    scene = draw(make_task(position=(0.4, 0.3, 0.15), rpy=(math.pi / 2, 0, 0)))
    assert scene.start_joints[2] < 0
    assert abs(math.sin(scene.start_joints[4])) > 0.15


def test_the_table_is_lowered_for_a_hole_that_would_pierce_it():
    scene = draw(make_task(position=(0.55, 0.1, 0.0)))
    assert scene.table_height < scene.hole_in_base.position[2] - scene.hole_depth


@pytest.mark.parametrize("position", [(1.2, 0, 0.04), (0.08, 0, 0.04)])
def test_a_hole_out_of_reach_is_refused_by_name(position):
    with pytest.raises(InputError, match=r"cannot put the peg into a hole at .*hole\.position_mm"):
        draw(make_task(position=position))


def test_a_start_in_view_needs_a_camera_mount():
    with pytest.raises(InputError, match=r"needs a camera's place in mounts\.camera"):
        draw(mounts=evolve(MOUNTS, camera=None), start_in_view=True)


def test_a_clearance_that_closes_the_hole_is_refused():
    with pytest.raises(InputError, match=r"world\.clearance_mm: -10 closes"):
        draw(make_task(size=0.005), clearance=-0.01)


@QUICK
@given(SEEDS, st.booleans(), st.sampled_from([40, 150, 500, 5000]))
def test_the_grip_and_the_stiffness_stay_within_what_the_cell_states(seed, gripper, stiffest):
    task, angle = make_task(), math.radians(1)
    bounds = {"grip_axial_error": 0.001, "grip_angle": angle, "rotational_stiffness": stiffest}
    task = evolve(task, tool=evolve(task.tool, **bounds))
    scene = draw(task, seed, gripper=gripper, start_joints=(0,) * 6)
    assert norm(scene.peg_offset[:2]) <= 0.0005
    assert abs(scene.peg_offset[2]) <= 0.001
    assert max(norm(scene.peg_skew[:2]), abs(scene.peg_skew[2])) <= angle
    assert scene.turn_stiffness <= stiffest
    if gripper:
        assert 0.4 * min(150, stiffest) <= scene.gripper.turn_stiffness <= min(150, stiffest)
        assert 0.025 <= scene.gripper.bare_length <= 0.035


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["hole.position_mm=[900, 600, 40]"], "cannot put the peg into a hole at .900, 600, 40."),
        (["hole.position_mm=[100, 0, 40]"], "change hole.position_mm"),
        (
            ["hole.position_mm=[900, 600, 40]", "world.start_joints_deg=[0,-90,90,-90,90,0]"],
            "reach",
        ),
        (["world.gripper=true", "part.depth_mm=110"], "at most 100 mm of it can be bare"),
        (["world.gripper=true", "world.bare_length_mm=18"], "leave 18 mm of the peg bare"),
        (["part.size_mm=8", "world.chamfer_mm=5"], "leaves the peg no end face"),
    ],
)
def test_a_cell_that_the_twin_cannot_build_is_refused_at_load(overrides, message):
    with pytest.raises(InputError, match=message):
        load_cell("blind", overrides)


def test_loading_a_twins_cell_imports_no_mujoco():
    code = "import sys, peg_sdk; peg_sdk.load_cell('shop'); sys.exit('mujoco' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
