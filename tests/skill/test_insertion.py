from itertools import groupby

import numpy as np
import pytest

from peg_sdk import InputError, Outcome, Phase
from tests.skill.twin import AIMED, EXACT, blind, run, setpoints_in_hole

ELL = "part={shape: polygon, points_mm: [[0,0],[30,0],[30,12],[12,12],[12,30],[0,30]], "
ELL += "clearance_mm: 1, depth_mm: 20}"
OFF_THE_HOLE = "world.hole_offset_mm=[1.2,-1,0.5]"


@pytest.mark.parametrize("search", ["spiral", "torque"])
@pytest.mark.parametrize(
    "part", [*(f"part.shape={s}" for s in ("circle", "triangle", "hexagon", "semicircle")), ELL]
)
def test_a_peg_that_lands_on_the_rim_finds_the_hole_and_seats(part, search):
    result, truth, ticks = run(blind(part, OFF_THE_HOLE, f"skill.search={search}"))
    assert result.outcome == Outcome.SEATED
    assert truth.seated
    assert truth.peak_force_n < 20
    assert abs(result.depth_m - 0.02) <= result.depth_uncertainty_m < 0.0005
    assert Phase.SEARCH in {tick.phase for tick in ticks}


def test_phases_come_in_order():
    _, _, ticks = run(blind(*AIMED))
    phases = [phase for phase, _ in groupby(tick.phase for tick in ticks)]
    assert phases == ["tare", "check", "approach", "tare", "descend", "insert", "verify"]


@pytest.mark.parametrize("search", ["spiral", "torque"])
def test_the_search_finds_the_yaw(search):
    turned = ["hole.uncertainty={lateral_mm: 0.2, yaw_deg: 5}", "world.hole_yaw_deg=4"]
    assert run(blind(*EXACT, *turned, f"skill.search={search}"))[1].seated


def test_a_nested_peg_is_turned_on_where_friction_stops_the_walls_from_turning_it():
    tight = ["part.size_mm=27.8", "part.clearance_mm=0.2", "world.friction=0.45", "skill.retries=0"]
    turned = ["hole.uncertainty={lateral_mm: 3, yaw_deg: 3}", "world.hole_yaw_deg=2.9"]
    result, truth, _ = run(blind(*tight, *turned, "skill.search=torque"))
    assert truth.seated
    assert result.duration_s < 8


def test_the_torques_lead_to_a_hole_too_far_for_a_spiral():
    far = ["hole.uncertainty.lateral_mm=10", "world.hole_offset_mm=[-6,7,0]", "skill.search=torque"]
    result, truth, _ = run(blind(*far))
    assert truth.seated
    assert result.duration_s < 8


def test_it_seats_through_200_ms_of_delay():
    result, truth, _ = run(blind("world.delay_ms=200", OFF_THE_HOLE))
    assert result.success
    assert truth.seated
    assert truth.peak_force_n < 25


def test_it_seats_in_a_horizontal_hole():
    sideways = ["hole.position_mm=[650,100,250]", "hole.rpy_deg=[0,-90,0]", OFF_THE_HOLE]
    result, truth, _ = run(blind(*sideways))
    assert result.success
    assert truth.seated
    assert not truth.stray_contact


@pytest.mark.parametrize(("setting", "depth"), [("through=true", 20), ("stop_depth_mm=12", 12)])
def test_it_stops_at_the_depth_asked_for(setting, depth):
    result, truth, _ = run(blind(*EXACT, "world.hole_offset_mm=[0,0,-1.8]", f"part.{setting}"))
    assert result.outcome == Outcome.SEATED
    assert truth.tip_in_hole.position[2] == pytest.approx(-depth / 1e3, abs=2e-4)


def test_the_same_seed_gives_the_same_result():
    first, again, other = (run(blind(seed=seed))[0] for seed in (3, 3, 4))
    assert first == again != other


@pytest.mark.parametrize(
    ("fault", "outcome", "words"),
    [
        (["world.hole_depth_mm=0"], Outcome.HOLE_NOT_FOUND, "stayed on the rim"),
        (["world.clearance_mm=-0.5"], Outcome.HOLE_NOT_FOUND, "too small"),
        (["world.obstruction_mm=7"], Outcome.BLOCKED, "short of 20 mm"),
        (["world.obstruction_mm=1.5", OFF_THE_HOLE], Outcome.BLOCKED, "stopped 18."),
        (["world.hole_depth_mm=30"], Outcome.NO_BOTTOM, "met no bottom"),
        (["world.hole_offset_mm=[0,200,0]"], Outcome.NO_BOTTOM, "felt no walls"),
        # A bare surface exactly where the bottom should be.
        (["world.hole_depth_mm=0", "world.hole_offset_mm=[0,0,-20]"], Outcome.NO_BOTTOM, "walls"),
        (["world.hole_depth_mm=0", "safety.time_limit_s=4"], Outcome.TIMEOUT, "time_limit_s"),
    ],
)
def test_when_it_gives_up_it_backs_out_along_the_axis_and_says_why(fault, outcome, words):
    cell = blind(*EXACT, *fault)
    result, truth, ticks = run(cell)
    assert (result.outcome, result.success) == (outcome, False)
    assert words in result.reason
    assert truth.peak_force_n < 50
    assert result.attempts <= 3
    *_, (phase, last_ticks) = ((p, list(g)) for p, g in groupby(ticks, lambda tick: tick.phase))
    way_out = setpoints_in_hole(cell, last_ticks)
    assert phase == Phase.RETRACT
    assert way_out[-1, 2] >= 0.03
    assert np.ptp(way_out[:, :2], axis=0).max() < 0.0005


def test_under_the_approach_height_the_peg_stays_over_the_hole():
    cell = blind(OFF_THE_HOLE)
    tips = setpoints_in_hole(cell, run(cell)[2])
    from_axis, heights = np.hypot(*tips[:, :2].T), tips[:, 2]
    assert from_axis[(heights < 0.03) & (heights > 0.005)].max() < 0.0028
    # From the slow zone down, it may step aside to touch the rim.
    assert from_axis[heights <= 0.005].max() < 0.004


def test_a_hole_too_shallow_to_tell_from_its_rim_is_refused():
    with pytest.raises(InputError, match="cannot be told from the rim"):
        run(blind("part.depth_mm=3"))


def test_without_compliance_the_peg_seats_only_if_it_is_aimed_well():
    assert run(blind(*EXACT, "compliance=null"))[1].seated
    assert run(blind(OFF_THE_HOLE, "compliance=null"))[0].outcome == Outcome.HOLE_NOT_FOUND


def test_the_setpoint_never_jumps_between_phases():
    cell = blind(OFF_THE_HOLE, "world.obstruction_mm=7")
    velocities = np.diff(setpoints_in_hole(cell, run(cell)[2]), axis=0) / 0.008
    assert np.linalg.norm(velocities, axis=1).max() <= 0.25 + 1e-9
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() <= 2 * 0.008 + 1e-9
