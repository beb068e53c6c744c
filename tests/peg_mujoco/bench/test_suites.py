import math
import re
from collections import Counter

import numpy as np
import pytest
from attrs import evolve

from peg_mujoco.arms import named_arm
from peg_mujoco.bench import nist
from peg_mujoco.bench.command import _plan
from peg_mujoco.bench.episode import run_episode
from peg_mujoco.bench.faults import FAULTS
from peg_mujoco.bench.outlines import NAMED_SHAPES, width_of
from peg_mujoco.bench.suites import (
    SUITES,
    common_overrides,
    draw_overrides,
    suite_named,
)
from peg_mujoco.gripper import PAD_STIFFNESS
from peg_mujoco.layout import draw_scene
from peg_sdk import InputError, installed_plugins, load_cell, norm
from tests.peg_mujoco.rig import JOINTS, Rig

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


def scene_of(cell, seed):
    return draw_scene(cell.task, cell.mounts, cell.world.options, np.random.default_rng(seed))


def true_axial_stiffness(scene):
    tip = scene.hole_in_base
    joints = named_arm("ec66").kinematics.inverse(
        tip @ scene.peg_in_flange.inverse(), scene.start_joints
    )
    return 1 / (
        1 / named_arm("ec66").stiffness_along(joints, tip, scene.joint_stiffness)
        + 1 / PAD_STIFFNESS
    )


@pytest.mark.parametrize("times", [1, 1.5])
def test_shop_draws_every_flaw_within_its_size_and_tells_only_bounds(times):
    sharp = 0
    for seed in range(15):
        cell = settings_of("shop", seed, flaws=times)
        scene, world, sensor = scene_of(cell, seed), cell.world.options, cell.force_sensor.options
        part, tool = cell.part, cell.tool
        assert np.divide(world.joint_stiffness, JOINTS) * times == pytest.approx(1, abs=0.201)
        assert 0.01 <= world.lag / times <= 0.035
        assert max(norm(np.array(world.standing_error)), world.backlash) <= 5e-5 * times
        assert 60 <= scene.gripper.turn_stiffness * times <= 150
        assert scene.gripper.force == tool.grip_force == pytest.approx(40 / times, abs=0.05)
        told = (tool.mass, tool.grip_error, tool.axial_error, tool.grip_angle)
        assert np.divide(told, times) == pytest.approx((0.9, 5e-4, 1e-3, math.radians(1)))
        assert cell.hole.uncertainty.tilt / times == pytest.approx(math.radians(0.5))
        assert (sensor.cross_talk, sensor.filter) == pytest.approx((0.01 * times, 0.008 * times))
        assert 0 < sensor.cable_pull <= 3 * times
        assert (sensor.force_noise, world.look, world.friction) == (0.06, "shifted", None)

        softest, stiffest = tool.stiffness
        assert softest <= true_axial_stiffness(scene) <= stiffest
        assert (stiffest - softest) / (stiffest + softest) == pytest.approx(0.3 * times, abs=1e-3)
        fit = np.array((part.size, part.clearance, part.depth))
        assert fit.clip((0.008, 1e-4, 0.008), (0.04, 3e-4, 0.025)) == pytest.approx(fit)
        sharp += scene.hole_chamfer == 0
        assert scene.hole_chamfer == 0 or 3e-4 <= scene.hole_chamfer <= min(1e-3, part.size / 16)
        assert scene.peg_chamfer == pytest.approx(scene.hole_chamfer / 2)
        misstated = (part.chamfer - scene.peg_chamfer, part.hole_chamfer - scene.hole_chamfer)
        assert np.abs(misstated).max() <= 2e-4 * times + 1e-9
    assert sharp == 5


def test_fingers_and_camera_clear_the_block_with_the_peg_seated_and_askew():
    for seed in range(5):
        cell = settings_of("shop", seed)
        options = {"gripper": True, "bare_length": cell.part.depth + 0.005, "look": "shifted"}
        rig = Rig(cell.task, mounts=cell.mounts, seed=seed, **options)
        rig.place((0, 0, -cell.part.depth))
        rig.wait()
        assert not rig.world.truth().stray_contact


def test_the_other_shop_suites_differ_as_named():
    shop, slow, cobot, touch = (
        settings_of(suite, 1, cell="demo", stated=[])
        for suite in ("shop", "shop-ec66", "shop-cobot", "shop-touch")
    )
    assert slow.world.options == evolve(shop.world.options, delay=0.2)
    noisy = evolve(shop.force_sensor.options, force_noise=0.3, torque_noise=0.015)
    assert (cobot.force_sensor.options, cobot.mounts.force_sensor.compensated) == (noisy, True)
    assert not shop.mounts.force_sensor.compensated
    assert (touch.camera, touch.locator, touch.policy.type) == (None, None, "servo")
    bound = touch.hole.uncertainty
    assert (bound.lateral, bound.height, bound.yaw) == pytest.approx(
        (0.002, 0.002, math.radians(1))
    )


def test_shop_faults_adds_a_rim_out_of_bounds_a_weak_grip_and_a_frozen_sensor():
    cells = {fault: cell for cell, fault in (episode_of("shop-faults", 5 * n) for n in range(7))}
    assert set(cells) == {*FAULTS, "rim_off", "weak_grip", "frozen_sensor"}
    assert 0.002 <= abs(cells["rim_off"].world.options.hole_offset[2]) <= 0.004
    weak, frozen = cells["weak_grip"], cells["frozen_sensor"]
    assert (weak.world.options.grip_force, weak.tool.grip_force) == (8, 40)
    assert -frozen.part.depth <= frozen.force_sensor.options.freeze_below <= 0.03


def test_a_paper_suite_takes_the_workshop_out_of_the_shop_cell():
    shop, demo = (settings_of("standard", 1, cell=cell, stated=[]) for cell in ("shop", "demo"))
    assert (shop.world, shop.force_sensor, shop.part) == (demo.world, demo.force_sensor, demo.part)
    assert evolve(shop.tool, mass=0.3, grip_force=None) == demo.tool


def test_the_shop_cell_states_its_true_stiffness():
    cell = load_cell("shop")
    assert cell.tool.stiffness[0] < true_axial_stiffness(scene_of(cell, 0)) < cell.tool.stiffness[1]


def test_own_leaves_a_twins_cell_as_it_is():
    assert settings_of("own", 3, cell="shop", stated=[]) == load_cell("shop")


REAL_CELL = """
part: {shape: circle, size_mm: 12, clearance_mm: 0.4, depth_mm: 15}
hole: {position_mm: [500, 0, 50]}
tool: {tip_mm: [0, 0, 170], mass_kg: 0.7, center_of_mass_mm: [0, 0, 60], stiffness_n_mm: [20, 30]}
mounts: {force_sensor: {position_mm: [0, 0, 20], drift_n: 1}}
arm: {type: elite, host: 127.0.0.1, lookahead_ms: 100, measured_delay_ms: 120}
force_sensor: {type: ati_net, host: 127.0.0.1}
"""


def test_own_gives_a_real_cell_twins_with_its_delay_and_keeps_all_else(tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text(REAL_CELL)
    real, twin = load_cell(path), settings_of("own", 3, cell=path, stated=[])
    assert (twin.task, twin.mounts, twin.safety) == (real.task, real.mounts, real.safety)
    assert (twin.arm.type, twin.force_sensor.type, twin.camera) == ("mujoco", "mujoco", None)
    timing = installed_plugins().component("arm", "elite").timing(real.arm.options, real)
    assert twin.world.options.delay == pytest.approx(timing.delay_s)
    assert (twin.force_sensor.options.drift, twin.world.options.start_tip) == (1, None)
    fenced = ["safety.workspace_mm=[[400, -100, 0], [600, 100, 200]]"]
    assert settings_of("own", 3, cell=path, stated=fenced).world.options.start_tip == (0, 0, 0.03)

    path.write_text(re.sub("tool:.*", "", REAL_CELL))
    with pytest.raises(InputError, match="needs the cell's tool"):
        settings_of("own", 3, cell=path, stated=[])


def test_nist_takes_its_nine_parts_in_turn_with_the_other_holes_present():
    common = common_overrides(SUITES["nist"], load_cell("demo"))
    settings, cells = load_cell("demo", common), []
    for seed in range(9):
        drawn, _ = draw_overrides(SUITES["nist"], settings, seed, nist.PARTS)
        cells.append(load_cell("demo", [*common, *drawn]))
    clearances_um = [round(1e6 * cell.part.clearance) for cell in cells]
    assert clearances_um == [112, 114, 217, 517, 140, 180, 221, 248, 28]
    assert [len(cell.hole.neighbours) for cell in cells] == 8 * [7] + [0]
    assert [bool(cell.part.hub) for cell in cells] == 8 * [False] + [True]
    assert {cell.hole.uncertainty.lateral for cell in cells} == {0.005}


def test_a_start_with_the_arm_stretched_out_gets_through_the_mounting_check():
    blind = ["camera=null", "locator=null", "safety.time_limit_s=1"]
    episode = next(_plan(SUITES["standard"], "demo", range(300060, 300061), NAMED_SHAPES, blind))
    assert run_episode(episode)["outcome"] == "timeout"


def test_a_wide_peg_whose_wedge_near_the_bottom_shows_no_torque_is_turned_and_seated():
    episode = next(_plan(SUITES["shop"], "demo", range(500280, 500281), NAMED_SHAPES, []))
    assert run_episode(episode)["success"]
