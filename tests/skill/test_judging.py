"""Curves against windows, windows from curves, and cells that cannot seat by force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import (
    ForceWindow,
    InputError,
    InsertionSkill,
    Part,
    Seating,
    Verdict,
    dump_cell,
    load_cell,
)
from peg_sdk.commissioning.proposing import GoodRun, propose_windows
from peg_sdk.skill.estimators.press_log import PressLog
from peg_sdk.skill.judging import before_bottom, judge
from tests.skill.twin import blind, cases

SEAL = ForceWindow(depth=(0.003, 0.006), force=(4, 8))
CLICK = ForceWindow(depth=(0.007, 0.01), force=(14, 22), click=6)
PLUG = Seating(force=30, windows=(SEAL, CLICK))
DEPTHS = np.linspace(0, 0.01, 501)


def curve(drag=6.0, click=12.0, at=0.0085, bump=(0.0, 0.0)):
    """A seal from 2 mm, a click, a bump at a depth, and the bottom's rise at 10 mm."""
    forces = np.interp(DEPTHS, (0.002, 0.0025), (0, drag))
    forces += np.interp(DEPTHS, (at - 0.0008, at, at + 0.0004), (0, click, 0))
    forces += bump[1] * (abs(DEPTHS - bump[0]) < 1e-4)
    return np.append(DEPTHS, 0.01), np.append(forces, 30)


@cases(
    ("points", "verdict", "window"),
    good=(curve(), None, None),
    tight=(curve(drag=8.5), Verdict.TOO_HIGH, SEAL),
    loose=(curve(drag=3.5), Verdict.TOO_LOW, SEAL),
    torn_seal=(curve(bump=(0.005, -3)), Verdict.TOO_LOW, SEAL),
    stiff_latch=(curve(click=17), Verdict.TOO_HIGH, CLICK),
    weak_latch=(curve(click=7), Verdict.TOO_LOW, CLICK),
    faint_click=(curve(click=5), Verdict.NO_CLICK, CLICK),
    early_click=(curve(at=0.0068, click=8), Verdict.NO_CLICK, CLICK),
    ramp_onto_the_bottom=(curve(at=0.01), Verdict.NO_CLICK, CLICK),
    bump_between_windows=(curve(bump=(0.0065, 10)), None, None),
    burr_between_windows=(curve(bump=(0.0065, 17)), Verdict.TOO_HIGH, None),
)
def test_a_curve_gets_the_verdict_of_its_first_fault(points, verdict, window):
    fault = judge(PLUG, *points, is_home=True)
    assert (fault and fault.verdict, fault and fault.window) == (verdict, window)


def test_a_click_that_is_yet_to_come_is_not_missed():
    depths, forces = curve()
    assert judge(PLUG, depths[:410], forces[:410]) is None


def test_a_window_that_the_part_jumps_past_is_still_judged():
    fault = judge(PLUG, np.array([0, 0.002, 0.0065]), np.zeros(3))
    assert (fault.verdict, fault.window) == (Verdict.TOO_LOW, SEAL)


def test_the_log_takes_the_bending_out_by_the_compliance_that_is_measured_last():
    log, true, stated = PressLog(1 / 39e3, 5.0), 1 / 21e3, 1 / 39e3
    for depth, push in zip(*curve(), strict=True):
        log.add(depth + (true - stated) * (push - 5), push)
    assert log.points()[0][-1] == pytest.approx(0.01055, abs=1e-5)
    log.compliance = true
    depths, forces = log.points()
    assert (depths[-1], forces[-1]) == pytest.approx((0.01, 30))
    assert depths[forces[:-2].argmax()] == pytest.approx(0.0085)


def runs_of(*curves):
    return [GoodRun(f"run {n}", *before_bottom(*it), (0.001, 0.01)) for n, it in enumerate(curves)]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(5, 30), st.sampled_from([0, 8, 20]), st.floats(0.005, 0.0095), st.integers(0, 99))
def test_proposed_windows_are_valid_pass_their_runs_and_fail_bad_parts(drag, click, at, seed):
    shares = np.random.default_rng(seed).uniform(0.95, 1.05, (6, 2))
    curves = [curve(drag * first, click * second, at) for first, second in shares]
    seating = Seating(force=100, windows=propose_windows(runs_of(*curves)))
    Part(shape="circle", size=0.02, clearance=1e-4, depth=0.01, chamfer=0.001, seating=seating)
    assert [judge(seating, *each, is_home=True) for each in curves] == [None] * 6
    assert judge(seating, *curve(2 * drag, click, at), is_home=True).verdict == Verdict.TOO_HIGH
    assert judge(seating, *curve(drag / 3, click, at), is_home=True).verdict == Verdict.TOO_LOW
    assert bool(seating.first_click) == bool(click)


@cases(
    ("runs", "words"),
    few=(runs_of(*[curve()] * 4), "hold 4 accepted"),
    one_without_a_click=(runs_of(*[curve()] * 5, curve(click=0)), "but not run 5"),
    two_parts=([*runs_of(*[curve()] * 5), GoodRun("other", *curve(), (0, 0.01))], "one part's"),
)
def test_no_windows_come_from_runs_that_cannot_give_them(runs, words):
    with pytest.raises(InputError, match=words):
        propose_windows(runs)


def seating(*windows, rest="force_n: 30"):
    rows = ", ".join(f"{{depth_mm: {depth}, force_n: {force}}}" for depth, force in windows)
    return f"part.seating={{{rest}, windows: [{rows}]}}"


CLICKS = ("[17, 19]", "[10, 20], click_n: 8")


@cases(
    ("cell", "words"),
    limit=([seating(rest="force_n: 45")], "safety.max_force_n: .*raise it to 57"),
    pull=([seating(rest="force_n: 9, pull_n: 45")], "safety.max_force_n: part.seating.pull_n"),
    torque=([seating(), "part.size_mm=150"], "safety.max_torque_nm: .*raise this to 4"),
    grip=([seating(), "tool.grip_force_n=32"], "tool.grip_force_n: .*to hold 34 N"),
    soft=([seating(CLICKS), "tool.stiffness_n_mm=[3,5]"], "tool.stiffness_n_mm: .*takes 4 N/mm"),
    through=([seating(), "part.through=true"], "part.seating: needs a bottom"),
    stop=([seating(), "part.stop_depth_mm=9"], "part.seating: needs a bottom"),
    ceiling=([seating(("[3, 5]", "[1, 28]"))], "part.seating.force_n: .*raise this to 33"),
    bottom=([seating(("[3, 20]", "[1, 9]"))], "end it by 19.5 mm"),
    chamfer=([seating(("[1, 5]", "[1, 9]")), "part.chamfer_mm=2"], "begin it at 2 mm"),
    metres=([seating(("[0.003, 0.005]", "[1, 9]"))], "files take millimetres"),
    reversed=([seating(("[3, 5]", "[9, 1]"))], "the least first"),
    overlap=([seating(("[3, 5]", "[1, 9]"), ("[4, 6]", "[1, 9]"))], "must begin where"),
    idle_pull=(
        [seating(("[3, 5]", "[6, 9]"), CLICKS, rest="force_n: 30, pull_n: 5")],
        "part.seating.pull_n: .*with no latch",
    ),
)
def test_a_cell_that_cannot_seat_its_part_is_refused_with_the_mend(cell, words):
    with pytest.raises(InputError, match=words):
        load_cell("blind", cell)


def test_a_part_that_a_program_brings_is_held_to_the_same_limits():
    part = Part(shape="circle", size=0.02, clearance=1e-3, depth=0.01, seating=Seating(force=45))
    with blind() as cell, pytest.raises(InputError, match=r"safety\.max_force_n"):
        InsertionSkill(cell).run(part=part)


def test_windows_survive_being_written_out(tmp_path):
    stated = load_cell("blind", [seating(("[3, 5]", "[6, 9]"), CLICKS)])
    (tmp_path / "cell.yaml").write_text(dump_cell(stated))
    assert load_cell(tmp_path / "cell.yaml").part.seating == stated.part.seating
    assert stated.part.seating.windows[1] == ForceWindow(
        depth=(0.017, 0.019), force=(10, 20), click=8
    )
