from collections import Counter

import pytest

from peg_mujoco.bench.faults import FAULTS
from peg_mujoco.bench.outlines import NAMED_SHAPES, width_of
from peg_mujoco.bench.suites import SUITES, common_overrides, draw_overrides, suite_named
from peg_sdk import load_cell

EASED = [
    "part={shape: circle, size_mm: 10, clearance_mm: 5, depth_mm: 9, stop_depth_mm: 8}",
    "hole.uncertainty={lateral_mm: 0, height_mm: 0}",
    "world={type: mujoco, delay_ms: 0, friction: 0.01, hole_offset_mm: [0, 0, 0]}",
    "force_sensor={type: mujoco, force_noise_n: 0}",
    "tool={stiffness_n_mm: [5, 5], grip_error_mm: 0.1}",
    "safety={max_speed_mm_s: 900, max_acceleration_mm_s2: 9000}",
]


def episode_of(suite, seed, shapes=NAMED_SHAPES, flaws=1, cell="blind", stated=EASED):
    conditions = suite_named(suite, flaws)
    common = [*stated, *common_overrides(conditions, load_cell(cell, stated))]
    drawn, fault = draw_overrides(conditions, load_cell(cell, common), seed, shapes)
    return load_cell(cell, [*common, *drawn]), fault


def settings_of(*arguments, **options):
    return episode_of(*arguments, **options)[0]


@pytest.mark.parametrize(
    ("suite", "clearance", "errors", "grip", "delay", "look"),
    [
        ("standard", 1, (10, 2, 0.05236), 0.5, 16, "training"),
        ("ec66", 1, (10, 2, 0.05236), 0.5, 200, "training"),
        ("shifted", 1, (10, 2, 0.05236), 0.5, 16, "shifted"),
        ("tight", 0.2, (10, 2, 0.05236), 0.5, 16, "training"),
        ("taught", 1, (0.7, 0.5, 0), 0, 16, "training"),
        ("faults", 1, (10, 2, 0.05236), 0.5, 16, "training"),
    ],
)
def test_a_cell_cannot_ease_a_suites_conditions(suite, clearance, errors, grip, delay, look):
    cell = settings_of(suite, 1)
    bound, world = cell.hole.uncertainty, cell.world.options
    assert (1e3 * bound.lateral, 1e3 * bound.height, bound.yaw) == pytest.approx(errors, abs=1e-5)
    assert (1e3 * cell.part.clearance, 1e3 * cell.part.depth) == pytest.approx((clearance, 20))
    assert (1e3 * cell.tool.grip_error, 1e3 * world.delay) == pytest.approx((grip, delay))
    assert (world.look, world.friction, world.hole_offset) == (look, None, None)
    assert world.renderer == ("raycast" if look == "shifted" else "auto")
    assert cell.part.has_bottom
    assert cell.tool.stiffness == (14e3, 26e3)
    assert cell.force_sensor.options.force_noise == 0.06
    assert (cell.safety.max_speed, cell.safety.max_acceleration) == (0.25, 2)


def test_a_cell_may_be_slower_than_the_conditions_allow():
    cell = load_cell("blind", ["safety.max_speed_mm_s=40"])
    assert "safety.max_speed_mm_s=40.0" in common_overrides(SUITES["standard"], cell)


def test_shapes_and_faults_have_equal_shares_and_a_quarter_start_out_of_view():
    cells, faults = zip(*(episode_of("faults", seed) for seed in range(100, 120)), strict=True)
    pairs = Counter((cell.part.shape, fault) for cell, fault in zip(cells, faults, strict=True))
    assert pairs == {(shape, fault): 1 for shape in NAMED_SHAPES for fault in FAULTS}
    assert sum(cell.world.options.start_in_view is False for cell in cells) == 5
    assert all(0.02 <= cell.part.size <= 0.04 for cell in cells)


def test_random_polygons_are_valid_parts_12_to_50_mm_across():
    for seed in range(20):
        points = settings_of("standard", seed, ["random"]).part.outline.points
        assert 0.0119 < width_of(points) < 0.0501
