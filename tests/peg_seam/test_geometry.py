"""The fit on exact masks: whatever error is left here is not the network's."""

import math

import numpy as np
import pytest
from attrs import evolve
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from peg_sdk import CameraMount, Estimate, Intrinsics, Part, Pose
from peg_seam.fit import UNKNOWNS, _Stack
from peg_seam.sites import Prism
from tests.peg_seam.drawn import L_SHAPE, LENS, MOUNT, SQUARE, Approach, make_task

LOW_MOUNT = CameraMount(position=(0, -0.1, 0.08), rpy=(math.radians(-52), 0, 0))


def named(shape, size=0.03):
    return Part(shape=shape, size=size, clearance=0.001, depth=0.02)


def turned_mount(round_tool, round_lens):
    pose = Pose.from_rpy((0, 0, 0), (0, 0, round_tool)) @ MOUNT.pose_in_flange
    pose = pose @ Pose.from_rpy((0, 0, 0), (0, 0, round_lens))
    return CameraMount(position=pose.position, rpy=pose.rpy)


def assert_located(approach, locator, lateral=1.5e-4, height=2e-4):
    answers = approach.run(locator, approach.frames(exact=True))
    assert isinstance(answers[-1], Estimate), answers[-1]
    x, y, z, yaw = approach.error(answers[-1])
    assert math.hypot(x, y) < lateral
    assert abs(z) < height
    assert abs(yaw) < math.radians(0.3)
    for estimate in (answer for answer in answers if isinstance(answer, Estimate)):
        assert (abs(approach.error(estimate)) < 3 * np.sqrt(np.diag(estimate.covariance))).all()
    return answers


@pytest.mark.parametrize(
    "part",
    [SQUARE, L_SHAPE, *map(named, ("circle", "triangle", "hexagon", "semicircle"))],
    ids=lambda part: part.shape,
)
def test_each_shape_is_located_relative_to_the_actual_peg(exact_locator, part):
    assert_located(Approach(make_task(part), seed=3), exact_locator)


@pytest.mark.parametrize(
    "changes",
    [
        {"task": make_task(rpy=(0, math.pi / 2, 0.3))},
        {"task": make_task(tip=0.18)},
        {"task": make_task(lateral=0.03)},
        {"task": make_task(yaw=math.radians(20))},
        {"task": make_task(tilt=math.radians(1))},
        {"mount": turned_mount(2.0, 0.7)},
        {"lens": evolve(LENS, distortion=(-0.25, 0.1, 0.003, -0.002, 0.0))},
        {"lens": Intrinsics(1280, 720, fx=910, fy=910, cx=655, cy=350)},
    ],
    ids=["sideways", "long tool", "30 mm off", "turned", "tilted", "mount", "distortion", "720p"],
)
def test_no_geometry_is_built_in(exact_locator, changes):
    assert_located(Approach(seed=1, **changes), exact_locator, lateral=2.5e-4, height=3e-4)


@settings(
    max_examples=5,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.floats(0.008, 0.02), min_size=5, max_size=9), st.integers(0, 99))
def test_any_star_shaped_outline_is_located(exact_locator, radii, seed):
    angles = np.arange(len(radii)) * math.tau / len(radii)
    points = np.column_stack((np.cos(angles), np.sin(angles))) * np.array(radii)[:, None]
    part = Part(shape="polygon", points=points, clearance=0.001, depth=0.02)
    assert_located(Approach(make_task(part), seed), exact_locator, lateral=2.5e-4, height=3e-4)


def test_a_round_part_keeps_the_believed_yaw(exact_locator):
    approach = Approach(make_task(named("circle")))
    estimate = assert_located(approach, exact_locator)[-1]
    assert estimate.hole_in_base.rpy[2] == pytest.approx(approach.task.hole.rpy[2], abs=1e-4)


@pytest.mark.parametrize("mount", [MOUNT, LOW_MOUNT], ids=["from above", "from the side"])
def test_stated_chamfers_cost_little(exact_locator, mount):
    task = make_task(evolve(SQUARE, hole_chamfer=0.0015, chamfer=0.001))
    assert_located(Approach(task, mount=mount), exact_locator, lateral=2.5e-4, height=3e-4)


@settings(
    max_examples=6,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, 999), st.booleans())
def test_the_covariance_allows_for_a_skewed_peg_and_misstated_chamfers(exact_locator, seed, stated):
    rng = np.random.default_rng(seed)
    chamfers = rng.uniform(0.0004, 0.001) * np.array((1, 0.5))
    on_hole, on_peg = (chamfers + rng.uniform(-0.0002, 0.0002, 2)) * stated
    task = make_task(evolve(SQUARE, size=0.016, hole_chamfer=on_hole, chamfer=on_peg), tilt=0.009)
    tool = evolve(task.tool, grip_angle=math.radians(1), grip_axial_error=0.001)
    approach = Approach(evolve(task, tool=tool), seed)
    approach.chamfers = chamfers.tolist()
    estimate = approach.run(exact_locator, approach.frames(exact=True))[-1]
    errors = abs(approach.error(estimate))
    assert errors[:2].max() < 3e-4
    assert (errors < 3 * np.sqrt(np.diag(estimate.covariance))).all()


def test_uncertainty_shrinks_on_the_way_and_not_while_standing_still(exact_locator):
    approach = Approach()
    frames = list(approach.frames(exact=True))
    answers = approach.run(exact_locator, frames[:6] + frames[5:6] * 20)
    heights = [answer.covariance[2, 2] for answer in answers]
    assert heights[5] < heights[0] / 2
    assert heights[-1] == heights[5]


def test_the_outlines_lie_on_the_opening_and_the_peg(exact_locator):
    approach = Approach()
    frames = list(approach.frames(exact=True))[:7]
    opening_px, peg_px = approach.run(exact_locator, frames)[-1].outlines_px
    hole, tip, *_ = approach.regions(frames[-1][1])
    for pixels, pose, outline in (
        (opening_px, hole, SQUARE.opening),
        (peg_px, tip, SQUARE.outline),
    ):
        expected = LENS.project(pose.apply(np.insert(outline.points, 2, 0, axis=1)))
        assert pixels == pytest.approx(expected, abs=0.3)


def test_the_jacobian_matches_finite_differences(exact_locator):
    approach = Approach(make_task(evolve(SQUARE, hole_chamfer=0.001, chamfer=0.0005)))
    approach.run(exact_locator, approach.frames(exact=True))
    fit = exact_locator._tracker._fit
    fit.move_to(np.zeros(UNKNOWNS))
    stack = _Stack(fit.traces)
    residuals, jacobian = fit._linearise(stack)
    for unknown, nudge in enumerate(1e-7 * np.eye(UNKNOWNS)):
        fit.move_to(nudge)
        slopes = (fit._linearise(stack)[0] - residuals)[..., 0] / 1e-7
        assert slopes == pytest.approx(jacobian[..., unknown], abs=1e-3 * abs(slopes).max() + 1e-9)


def test_the_peg_hides_only_what_lies_behind_it():
    points = np.array(((0, -0.03, -0.01), (0, 0.03, -0.01), (0.04, 0.03, -0.01), (0, 0, -0.04)))
    hidden = Prism(SQUARE).hides(points, camera=np.array((0, -0.075, 0.095)))
    assert hidden.tolist() == [False, True, False, False]


def test_a_side_beside_a_face_seen_edge_on_is_not_measured():
    def sides(camera):
        points = Prism(SQUARE).silhouette(np.array(camera)).points
        return {tuple(np.sign(point[:2])) for point in points if point[2] > 0}

    assert sides((0.04, -0.075, 0.095)) == {(-1, -1), (1, 1)}
    assert sides((0.017, -0.075, 0.095)) == {(-1, -1)}
