import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_mujoco.layout import draw_hole_error, in_disc
from peg_mujoco.options import WorldOptions
from peg_sdk import (
    Cell,
    InputError,
    Outcome,
    PalletJob,
    PhaseChanged,
    Pose,
    Result,
    Started,
    StateError,
    load_cell,
    norm,
)
from peg_sdk.production.pallet_fit import PalletFit
from tests.skill.twin import restarted

QUICK = [
    "camera=null",
    "hole.uncertainty={lateral_mm: 0.3, height_mm: 1, yaw_deg: 0.2}",
    "tool.grip_error_mm=0.1",
    "feeder.position_mm=[510, 0, 40]",
    "pallet.reject_mm=[480, 0, 90]",
    "world.start_tip_mm=[10, -50, 50]",
    "gripper.stroke_ms=40",
]


def pallet(*overrides, holes=2):
    return Cell.from_file("pallet", [*QUICK, f"pallet.grid.count=[{holes}, 1]", *overrides])


def truly_filled(world):
    return sorted(int(it.scene.task.hole.name) for it in world.placed)


def test_a_bad_hole_and_a_bad_part_are_set_aside_and_the_rest_is_filled():
    faults = ["world.blocked_holes=[2]", "world.oversize_parts=[4]", "gripper.misses=[5]"]
    results, contacts = [], []

    def listen(event):
        if isinstance(event, Result):
            results.append(event)
            contacts.append(cell.world.truth().stray_contact)

    with pallet(*faults, "skill.retries=0", holes=3) as cell:
        result = PalletJob(cell, [listen]).run()
        assert truly_filled(cell.world) == result.filled == [1, 3]
    assert (result.outcome, result.success, list(result.set_aside)) == (Outcome.DONE, False, [2])
    assert "obstruction" in result.set_aside[2]
    assert sum(it.call == "move_to" for it in results) == 3
    assert not any(contacts)


@pytest.mark.parametrize(
    ("overrides", "outcome"),
    [
        (["gripper.misses=[2, 3, 4]"], Outcome.MISSED),
        (["gripper.drops=[2]", "feeder.position_mm=[510, -150, 40]"], Outcome.DROPPED),
        (["world.blocked_holes=[2]", "pallet.most_failures=1", "skill.retries=0"], Outcome.BLOCKED),
    ],
)
def test_an_empty_feeder_a_dropped_part_or_a_run_of_failures_stops_the_job(overrides, outcome):
    with pallet(*overrides) as cell:
        result = PalletJob(cell).run()
    assert (result.outcome, result.filled, result.left) == (outcome, [1], [2])


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("call", "moment"),
    [
        (0, "grip"),
        (0, "retract"),
        (1, "insert"),
        (1, "verify"),
        (2, "start"),
        (2, "tare"),
        (3, "move"),
    ],
)
def test_a_killed_job_resumes_in_a_new_process_and_fills_each_hole_once(tmp_path, call, moment):
    calls, journal = [], tmp_path / "pallet.json"

    def kill(event):
        if isinstance(event, Started):
            calls.append(event)
        now = (
            event.phase
            if isinstance(event, PhaseChanged)
            else isinstance(event, Started) and "start"
        )
        if (len(calls) - 1, now) == (call, moment):
            raise Killed

    with pallet() as twin:
        with pytest.raises(Killed):
            PalletJob(twin, [kill], journal=journal).run()
        twin.clock.sleep_until(twin.clock.now() + 1)
        stated = {name: getattr(twin.settings, name) for name in ("feeder", "pallet")}
        with restarted(twin, gripper=twin.gripper, **stated) as cell:
            result = PalletJob(cell, journal=journal).run()
        assert result.success, result
        assert truly_filled(twin.world) == [1, 2]
        assert twin.world.picks == 2
        assert not twin.world.truth().stray_contact


def test_a_journal_is_resumed_only_for_its_own_unfinished_pallet(tmp_path):
    journal = Path(shutil.copy(Path(__file__).parent / "pallet-v1.json", tmp_path))
    with pytest.raises(InputError, match="other holes"):
        PalletJob(pallet(holes=3), journal=journal)
    with pallet() as cell:
        assert PalletJob(cell, journal=journal).run().filled == [1, 2]
        assert cell.world.picks == 1
        with pytest.raises(StateError, match="is finished"):
            PalletJob(cell, journal=journal)
        PalletJob(cell, journal=journal, is_new=True)
    for text, words in (
        (json.dumps({"pallet_format": 2}), "upgrade"),
        ("notes", "no pallet's journal"),
    ):
        journal.write_text(text)
        with pytest.raises(InputError, match=words):
            PalletJob(pallet(), journal=journal, is_new=True)
        assert journal.read_text() == text


WIDE = load_cell("pallet", ["pallet.grid.count=[6, 4]", "hole.uncertainty.tilt_deg=0.5"])


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 2**32))
def test_the_fit_narrows_each_hole_and_keeps_the_truth_within_its_bounds(seed):
    rng, fit = np.random.default_rng(seed), PalletFit(WIDE, WIDE.pallet)
    frame = WIDE.hole.pose_in_base @ draw_hole_error(WIDE.task, WorldOptions(), rng)
    for index, offset in enumerate(WIDE.pallet.offsets):
        true = (frame @ Pose((*offset + in_disc(WIDE.pallet.hole_error, rng), 0))).position
        hole = fit.hole(index)
        error = hole.pose_in_base.inverse().apply(true)
        assert norm(error[:2]) < hole.uncertainty.lateral + 1e-4
        assert abs(error[2]) < hole.uncertainty.height + 1e-4
        fit.add(index, true + np.array((*in_disc(0.0005, rng), rng.uniform(-0.0005, 0.0005))))
    assert hole.uncertainty.lateral < 0.0005 < 0.01 < fit.stated(index).uncertainty.lateral


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("gripper=null", "the feeder needs one"),
        ("feeder=null", "the pallet needs one"),
        ("pallet.holes_mm=[[0, 0]]", "either"),
        ("pallet.grid.pitch_mm=[0.025, 0.025]", "millimetres"),
        ("pallet.grid.pitch_mm=[11, 11]", "at hole"),
        ("pallet.grid.count=[40, 40]", "takes 1000"),
        ("pallet.grid.count=[20, 1]", "at hole 20"),
        ("pallet.reject_mm=[2000, 0, 0]", "outside safety.workspace_mm"),
        ("feeder.position_mm=[0.5, 0.1, 0.04]", "millimetres"),
        ("feeder.rpy_deg=[0, 0, 1.5708]", "radians"),
    ],
)
def test_a_pallet_that_could_not_be_filled_is_refused_at_load(override, words):
    with pytest.raises(InputError, match=words):
        load_cell("pallet", [override])
