"""The flaws of an ordinary arm, sensor and part neither stop the skill nor fool it."""

import pytest

from peg_sdk import Outcome, Phase
from tests.skill.twin import AIMED, EXACT, cases, near, phases_of, run

CHAMFERS = ["part.hole_chamfer_mm=1", "part.chamfer_mm=0.5"]
UNSTATED_CHAMFERS = ["world.hole_chamfer_mm=1", "world.chamfer_mm=0.5"]
TIGHT = "part.clearance_mm=0.1"
TILT = ["hole.uncertainty.tilt_deg=1", "world.hole_tilt_deg=[0.7,-0.7]"]
COBOT = [
    "force_sensor={type: mujoco, force_noise_n: 0.3, torque_noise_nm: 0.012, cross_talk: 0.01}",
    "mounts.force_sensor.compensated=true",
]
SLOT = "part={shape: polygon, points_mm: [[0,0],[20,0],[20,2],[0,2]], clearance_mm: 0.2, "
SLOT += "depth_mm: 10}"
PIN = "part={shape: circle, size_mm: 4, clearance_mm: 0.1, depth_mm: 10}"
WEDGING = [*AIMED, "world.hole_tilt_deg=[6,0]", "part.clearance_mm=0.6", "part.size_mm=10"]
LONG_WAY = "world.start_tip_mm=[150,-150,150]"


def assert_seats(*overrides, seed=0):
    cell = near(*overrides, seed=seed)
    result, truth, ticks = run(cell)
    assert (result.success, truth.seated) == (True, True), result.reason
    assert truth.peak_force_n < cell.settings.safety.max_force
    assert not truth.stray_contact
    return result, ticks


@cases(
    "flaws",
    standing_error=["world.standing_error_mm=[0.05,-0.05,0.03]"],
    standing_error_below=["world.standing_error_mm=[0,0,-0.1]"],
    lag_and_backlash=["world.lag_ms=30", "world.backlash_mm=0.05"],
    cable=["force_sensor.cable_pull_n=3", LONG_WAY],
    noise=["force_sensor.force_noise_n=0.4"],
    drift=["force_sensor.drift_n=3", "mounts.force_sensor.drift_n=3"],
    compensated=[*COBOT, "tool.mass_kg=2"],
    inertia=["tool.mass_kg=6", "safety.max_force_n=12", LONG_WAY],
    far_centre_of_mass=[
        "tool={mass_kg: 5.5, center_of_mass_mm: [40, -220, 230]}",
        "safety={max_speed_mm_s: 25, max_turn_speed_deg_s: 10, max_acceleration_mm_s2: 100}",
    ],
)
def test_an_ordinary_flaw_of_arm_or_sensor_does_not_stop_it(flaws):
    assert_seats(*flaws)


def test_a_stated_chamfer_guides_the_peg_in_with_no_search():
    off = ["hole.uncertainty.lateral_mm=1", "world.hole_offset_mm=[0.7,-0.6,0]"]
    _, ticks = assert_seats(*EXACT, *CHAMFERS, TIGHT, *off)
    assert Phase.SEARCH not in phases_of(ticks)


@pytest.mark.parametrize("shape", ["circle", "square"])
@cases("chamfers", stated=CHAMFERS, unstated=UNSTATED_CHAMFERS)
@cases("offset_mm", on_it=[0.8, 0.3, 1], beyond_it=[-1.4, 1.4, -1])
def test_a_chamfer_is_not_taken_for_the_rim_a_jam_or_the_bottom(shape, chamfers, offset_mm):
    place = f"world.hole_offset_mm={offset_mm}"
    result, _ = assert_seats(*EXACT, f"part.shape={shape}", TIGHT, *chamfers, place)
    assert result.depth_m == pytest.approx(0.02, abs=0.0004)


@pytest.mark.parametrize("shape", ["circle", "square", "triangle"])
def test_a_tight_peg_aligns_itself_with_a_tilted_hole(shape):
    assert_seats(f"part.shape={shape}", TIGHT, *TILT, "hole.uncertainty.yaw_deg=1")


@cases("part", pin=PIN, slot=SLOT, square=TIGHT)
@cases("sensor", quiet=[], cobot=COBOT)
def test_the_search_finds_a_sharp_tilted_hole(part, sensor):
    _, ticks = assert_seats(part, *TILT, *sensor, "world.hole_offset_mm=[1.2,-1,0.5]")
    assert Phase.SEARCH in phases_of(ticks)


def test_a_wedged_peg_is_backed_out():
    result, truth, _ = run(near(*WEDGING, "world.friction=0.5"))
    assert result.outcome == Outcome.BLOCKED, result.reason
    assert truth.tip_in_hole.position[2] > 0.025
    assert truth.peak_force_n < 50


CAUSES = {
    "wedged": WEDGING,
    "yaw is wrong": ["world.hole_yaw_deg=6"],
    "so the hole is too small": ["world.clearance_mm=-0.3"],
    "an obstruction in the hole": ["world.obstruction_mm=5"],
    # To the skill, a tool without its peg is one whose tip is far short of where it should be.
    "the peg is missing": ["world.hole_offset_mm=[0,0,-35]", "world.start_tip_mm=[0,0,70]"],
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_failure_names_its_own_cause_and_no_other(cause):
    result, _, _ = run(near(*EXACT, *CAUSES[cause], "skill.retries=1"))
    assert [words for words in CAUSES if words in result.reason] == [cause], result.reason
