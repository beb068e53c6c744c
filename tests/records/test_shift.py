import csv
import re
import shutil
from pathlib import Path

import pytest
from attrs import evolve

from peg_sdk import InputError, Outcome, Phase, PhaseChanged, Pose, Result, Started, load_cell
from peg_sdk.records import Recorder, RunLog, write_report
from peg_sdk.records.log.skimming import skim

TASK = load_cell("blind").task
HOSTILE = "=cmd|'<script>' $x^"


def record(folder, calls):
    """Each call is its name, hole and outcome, and takes two seconds."""
    with Recorder(folder) as recorder:
        for index, (call, hole, outcome) in enumerate(calls):
            recorder(Started(2.0 * index, evolve(TASK, hole=evolve(TASK.hole, name=hole))))
            recorder(PhaseChanged(2.0 * index, Phase.APPROACH if call == "run" else Phase.MOVE))
            found = Pose((0.55 + index / 1e4, 0.1, 0.04)) if outcome == Outcome.SEATED else None
            figures = {"duration_s": 2, "peak_force_n": 5 + index, "attempts": 1}
            reason = f"it stopped {index}.5 mm down; look"
            if outcome:
                recorder(
                    Result(outcome=outcome, reason=reason, call=call, hole_in_base=found, **figures)
                )
    return recorder.path


def part(hole, *outcomes):
    runs = [("run", hole, outcome) for outcome in outcomes]
    return [("pick", "feeder", Outcome.DONE), *runs, ("release", hole, Outcome.DONE)]


def rows_of(page):
    with page.with_suffix(".csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_s_parts_are_counted_once_each_and_its_moves_not_at_all(tmp_path):
    retried = part("2", Outcome.HOLE_NOT_FOUND, Outcome.SEATED)
    record(tmp_path, [*part("1", Outcome.SEATED), *retried, ("move_to", "2", Outcome.DONE)])
    record(tmp_path, [*part(HOSTILE, Outcome.BLOCKED), *part(HOSTILE, Outcome.BLOCKED)])
    page = write_report(tmp_path)
    text, rows = page.read_text(), sorted(rows_of(page), key=lambda row: row["hole"])
    assert "2 of 4 parts seated" in text
    assert re.findall(r'#cause-\d">(\d)', text) == ["2", "1"]
    assert "<script>" not in text
    assert [row["hole"] for row in rows] == ["'" + HOSTILE] * 2 + ["1", "2"]
    wanted = {"outcome": "seated", "attempts": "2", "cycle_s": "8.0", "found_x_mm": "550.5"}
    assert wanted.items() <= rows[-1].items()


def test_a_log_that_was_cut_short_a_foreign_file_and_an_old_log_are_all_accounted_for(tmp_path):
    cut = record(tmp_path, [*part("1", Outcome.SEATED), ("run", "2", None)])
    (tmp_path / "notes.mcap").write_text("notes")
    old = shutil.copy(next(Path(__file__).parent.glob("**/*1*.mcap")), tmp_path)
    assert [it.result["outcome"] for it in skim(RunLog(cut))] == [
        "done",
        "seated",
        "done",
        "unknown",
    ]
    assert [it.result["outcome"] for it in skim(RunLog(old))] == [
        it.result["outcome"] for it in RunLog(old)
    ]
    page = write_report(tmp_path)
    assert "1 left out" in page.read_text()
    assert {row["log"] for row in rows_of(page)} == {cut.name, Path(old).name}


def test_every_prefix_of_a_log_gives_a_prefix_of_its_calls(tmp_path):
    path = record(tmp_path, part("1", Outcome.SEATED))
    whole, calls = path.read_bytes(), ["pick", "run", "release"]
    for size in range(len(whole), 1500, -211):
        path.write_bytes(whole[:size])
        found = [
            it.result["call"] for it in skim(RunLog(path)) if it.result["outcome"] != "unknown"
        ]
        assert found == calls[: len(found)]


def test_a_table_of_the_user_s_own_is_not_replaced(tmp_path):
    record(tmp_path, 2 * part("1", Outcome.SEATED))
    (tmp_path / "shift.csv").write_text("mine")
    with pytest.raises(InputError, match="is not a report"):
        write_report(tmp_path)
    assert (tmp_path / "shift.csv").read_text() == "mine"
