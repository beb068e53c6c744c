"""The twin builds the hole that the part states, however it does."""

import numpy as np
import pytest

from peg_mujoco.layout import draw_scene
from peg_sdk import Cell, InsertionSkill, load_cell


def scene_of(keys, *overrides, seed=0):
    cell = load_cell("blind", [f"part={{depth_mm: 12, {keys}}}", *overrides])
    rng = np.random.default_rng(seed)
    return draw_scene(cell.task, cell.mounts, cell.world.options, rng, arm_at=(0.0,) * 6)


@pytest.mark.parametrize(
    ("keys", "true_mm", "expected_mm"),
    [
        ("shape: rectangle, size_mm: [12, 8], hole_size_mm: [12.1, 9]", "null", (12.1, 9)),
        ("shape: rectangle, size_mm: [12, 8], hole_size_mm: [12.1, 9]", -0.1, (11.9, 8.8)),
        ("shape: square, size_mm: 10, hole_shape: circle, hole_size_mm: 15", "null", (15, 15)),
    ],
)
def test_contact_and_camera_have_the_stated_opening(keys, true_mm, expected_mm):
    scene = scene_of(keys, f"world.clearance_mm={true_mm}")
    for points in (scene.opening_section.polygon().exterior.coords, scene.opening.points):
        assert 1e3 * np.ptp(points, axis=0) == pytest.approx(expected_mm, abs=2e-3)


def test_the_true_clearance_is_drawn_within_an_iso_fit():
    scenes = [scene_of("shape: circle, size_mm: 10, fit: H7/g6", seed=seed) for seed in range(12)]
    gaps_um = [2e6 * (it.opening_section.radius - it.peg_section.radius) for it in scenes]
    assert 5 <= min(gaps_um) < 10 < 19 < max(gaps_um) <= 29


def test_a_rounded_bar_is_seated_in_a_hole_of_its_own_size():
    keys = "shape: rectangle, size_mm: [16, 10], corner_radius_mm: 2, hole_size_mm: [16.3, 10.6]"
    with Cell.from_file("blind", [f"part={{depth_mm: 12, {keys}}}", "skill.search=torque"]) as cell:
        assert InsertionSkill(cell).run().success
        assert cell.world.truth().seated
