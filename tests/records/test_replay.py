"""Frames of a failure, and `peg-skill replay`."""

import json

import numpy as np
import pytest

from peg_sdk import Cell, InsertionSkill, Outcome
from peg_sdk.cli.main import main
from peg_sdk.records import Recorder, RunLog, write_report
from peg_sdk.records.log.footage import Footage
from peg_sdk.records.log.messages import pose_of
from tests.records.story import insertion, record

NEARBY = ["world.start_tip_mm=[20,-10,120]", "world.hole_offset_mm=[6,-5,1]", "skill.retries=0"]


def recorded(folder, *overrides):
    twin = Cell.from_file("demo", [*NEARBY, *overrides], seed=1)
    with twin as cell, Recorder(folder, cell) as recorder:
        result = InsertionSkill(cell, [recorder]).run()
    return recorder.path, result


@pytest.fixture(scope="module")
def seated(tmp_path_factory):
    path, result = recorded(tmp_path_factory.mktemp("seated"))
    assert result.success
    return path


@pytest.fixture
def replay(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(["replay", *map(str, arguments), "--json"])
        return ending.value.code, json.loads(capsys.readouterr().out)

    return run


def test_it_finds_what_was_found_at_the_time_and_draws_every_frame(seated, replay):
    status, answer = replay(seated)
    (call,) = RunLog(seated)
    then_mm = 1e3 * pose_of(call.messages("/hole/estimated")[-1]["pose"]).position
    assert not status
    assert np.array(answer["hole_position_mm"]) == pytest.approx(then_mm, abs=0.3)
    assert answer["lateral_error_mm"] < 1
    page = seated.with_suffix(".replay.html").read_text()
    assert page.count("<figure>") == answer["frames"] == len(call.messages("/hole/finding"))
    assert "<polygon" in page


def test_another_mount_is_tried_in_place_of_the_logged_one(seated, replay, tmp_path):
    wrong = "--set=mounts.camera.quaternion={x: 1, y: 0, z: 0, w: 0}"
    assert "unseen" in replay(seated, wrong, "--out", tmp_path / "page.html")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--call=2"], "the first that has is 1"), (["--cell=blind"], "has no locator")],
)
def test_what_cannot_be_replayed_is_refused(seated, replay, arguments, message):
    status, answer = replay(seated, *arguments)
    assert status == 2
    assert message in answer["error"]


def test_neither_the_log_nor_a_users_file_is_overwritten(seated, replay):
    before = seated.read_bytes()
    assert "is not a report" in replay(seated, "--out", seated)[1]["error"]
    assert seated.read_bytes() == before


def test_a_log_without_frames_says_so(tmp_path, replay):
    assert "has no frames" in replay(record(tmp_path, insertion(ticks=0)))[1]["error"]


def test_a_failure_is_pictured_where_it_happened_and_is_not_given_to_the_locator(tmp_path):
    path, result = recorded(tmp_path, "world.obstruction_mm=6")
    (call,) = RunLog(path)
    phases = zip(call.times_s("/phase"), call.messages("/phase"), strict=True)
    backing_out_s = max(time_s for time_s, each in phases if each["phase"] == "retract")
    assert result.outcome == Outcome.BLOCKED
    assert call.times_s("/camera/image")[-1] == pytest.approx(backing_out_s)
    assert len(Footage(call).indices) == len(call.times_s("/camera/image")) - 1
    assert "as it failed" in write_report(path).read_text()
