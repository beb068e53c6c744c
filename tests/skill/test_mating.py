"""Each kind of part on the twin: the good case, an obstruction, a missing feature, a wrong yaw."""

import math

import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_mujoco.start import usual_posture
from peg_sdk import Cell, Outcome, Outline, Pose, load_cell
from peg_search.lead import leads_of
from tests.skill.twin import blind, cases, run

FIT = "shape: circle, size_mm: 8, clearance_mm: 0.2, depth_mm: 10"
CHAMFERED = f"{FIT}, chamfer_mm: 0.5, hole_chamfer_mm: 0.3"
PLAIN = f"{{{CHAMFERED}}}"
HEADED = f"{{{CHAMFERED}, shoulder: {{shape: circle, size_mm: 20}}}}"
STEP = "{shape: circle, size_mm: 11, clearance_mm: 0.2, height_mm: 7, depth_mm: 3}"
STEPPED = f"{{{FIT}, steps: [{STEP}]}}"
GEAR = f"{{{CHAMFERED}, hub: {{shape: circle, size_mm: 22, length_mm: 10}}}}"
PLUG = f"{{{FIT}, pins_mm: [[-9, 0], [9, 0]]}}"
KEYED = f"{{{CHAMFERED}, keys: {{width_mm: 3, protrusion_mm: 1, height_mm: 3}}}}"

OFF = ["hole.uncertainty.lateral_mm=1.5", "world.hole_offset_mm=[1.2,-0.4,0.3]"]
AIMED = ["hole.uncertainty.lateral_mm=0", "world.hole_offset_mm=[0,0,0.3]", "skill.retries=0"]


def insert(part, *overrides, turned_deg=0):
    """Start just above the believed hole."""
    tip = Pose.from_rpy((0.55, 0.1, 0.049), (0, 0, math.radians(turned_deg)))
    posture = usual_posture(named_arm("ec66"), tip, load_cell("blind").tool.tip_in_flange)
    joints = np.degrees(posture).round(4).tolist()
    cell = ["skill.search=torque", f"world.start_joints_deg={joints}"]
    cell += ["hole.position_mm=[550,100,40]", "hole.approach_height_mm=5"]
    cell += ["hole.uncertainty={height_mm: 0.5, yaw_deg: 0}", "tool.grip_error_mm=0"]
    result, truth, _ = run(blind(*cell, f"part={part}", *overrides))
    assert result.success == truth.seated, result.reason
    assert truth.peak_force_n < 30
    assert not truth.stray_contact
    return result, truth


def yaw(bound, true):
    return [f"hole.uncertainty.yaw_deg={bound}", f"world.hole_yaw_deg={true}"]


@cases(
    "part, overrides",
    shoulder=(HEADED, [*AIMED, "hole.uncertainty.tilt_deg=0.5"]),
    counterbore=(STEPPED, OFF),
    hub=(GEAR, OFF),
    pins=(PLUG, [*OFF, *yaw(3, -2.5)]),
    key=(KEYED, [*AIMED, *yaw(30, 22)]),
)
def test_it_is_found_and_seated(part, overrides):
    result, _ = insert(part, *overrides)
    assert result.outcome == Outcome.SEATED, result.reason
    assert result.depth_m == pytest.approx(0.01, abs=0.0003)


@cases(
    "part, fault, words",
    chip_under_a_headed_pin=(HEADED, "world.obstruction_mm=3", "stopped 9.0 mm down"),
    no_counterbore=(STEPPED, f"world.made_for={{{FIT}}}", "stopped 7.0 mm down"),
    washer_on_the_shaft=(GEAR, "world.obstruction_mm=1", "stopped 9.0 mm down"),
    no_shaft=(GEAR, "world.hole_offset_mm=[17,0,0]", "touched no rim"),
    other_pitch=(PLUG, f"world.made_for={PLUG.replace('9', '10')}", "stayed on the rim"),
    no_keyway=(KEYED, f"world.made_for={PLAIN}", "keys found no way in"),
    keyway_too_narrow=(
        KEYED,
        f"world.made_for={KEYED.replace('h_mm: 3', 'h_mm: 2.6')}",
        "no way in",
    ),
    keyway_elsewhere=(KEYED, "world.hole_yaw_deg=40", "keys found no way in"),
)
def test_a_fault_is_never_seated(part, fault, words):
    result, _ = insert(part, *AIMED, "skill.search=none", fault)
    assert not result.success
    assert words in result.reason


@pytest.mark.parametrize(("retries", "words"), [(0, "may be a neighbour"), (1, "pushed back")])
def test_a_peg_that_falls_into_a_neighbour_is_taken_out_again(retries, words):
    # The rim is first touched 5.96 mm behind the leading corner, and there lies the neighbour.
    square = "{shape: square, size_mm: 5, clearance_mm: 0.5, depth_mm: 10}"
    ahead = leads_of(Outline.named("square", 0.005))[0].direction
    near = [
        "hole.uncertainty.lateral_mm=4",
        f"world.hole_offset_mm={[*(3.94 * ahead).tolist(), 0]}",
    ]
    near += [f"hole.neighbours=[{{offset_mm: {(-9.9 * ahead).tolist()}}}]"]
    result, _ = insert(square, *near, f"skill.retries={retries}")
    assert words in result.reason


@pytest.mark.parametrize(("keep_yaw", "ends_deg"), [("false", 90), ("true", 0)])
def test_a_square_turns_to_the_nearest_yaw_unless_told_to_keep_it(keep_yaw, ends_deg):
    square = "{shape: square, size_mm: 20, clearance_mm: 1, depth_mm: 5}"
    _, truth = insert(square, *AIMED, f"hole.keep_yaw={keep_yaw}", turned_deg=60)
    assert math.degrees(truth.tip_in_hole.rpy[2]) == pytest.approx(ends_deg, abs=1)


def test_a_neighbour_that_only_sight_can_tell_keeps_a_blind_peg_off_the_part():
    cell = ["part={shape: circle, size_mm: 8, clearance_mm: 0.2, depth_mm: 10}"]
    cell += ["hole.neighbours=[{offset_mm: [13, 0], shape: circle, size_mm: 12}]", "policy=servo"]
    cell += ["camera.lights_off=true", "world.renderer=raycast", "world.start_tip_mm=[0,0,33]"]
    result, truth, _ = run(Cell.from_file("demo", cell))
    assert result.outcome == Outcome.HOLE_NOT_SEEN
    assert "only sight can tell" in result.reason
    assert "the image is dark" in result.reason
    assert truth.peak_force_n == 0
