"""Writing and reading run logs."""

import base64
import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import attrs
import cv2
import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import Writer
from scipy.spatial.transform import Rotation

import peg_sdk as peg
from peg_sdk.records import Recorder, RunLog, write_report
from peg_sdk.records.log import recorder as recorder_module
from peg_sdk.records.log.messages import messages_of, pose_of
from peg_sdk.records.log.topics import TOPICS
from peg_sdk.records.log.writer import LogWriter
from peg_sdk.records.report.charts import PHASE_COLORS
from peg_sdk.records.report.trace import Trace
from tests.records.story import FOUND, OPENING_PX, SEATED, insertion, record, tick

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).parent / "samples" / "log-v1.mcap"


def test_the_mcap_library_reads_it_by_its_index_and_each_message_fits_its_schema(tmp_path):
    curve = peg.Curve(
        verdict=peg.Verdict.GOOD,
        depths_m=(0.0, 0.02),
        forces_n=(0.0, 7.0),
        walls_m=(0.0, 0.02),
        windows=(peg.ForceWindow(depth=(0.005, 0.01), force=(1, 5)),),
    )
    findings = (FOUND, peg.Unseen("dark"), None)
    result = attrs.evolve(SEATED, curve=curve, hole_in_base=peg.Pose((0.5, 0.1, 0.04)))
    path = record(tmp_path, insertion(ticks=5, result=result, findings=findings))
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_summary().chunk_indexes
        entries = list(reader.iter_messages())
    assert {channel.topic for _, channel, _ in entries} == set(TOPICS) - {"/dropped"}
    for schema, channel, message in entries:
        assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
        body, layout = json.loads(message.data), json.loads(schema.data)
        jsonschema.Draft202012Validator(layout).validate(body)
        assert set(body) == set(layout["properties"])
        assert abs(1e-9 * message.log_time - time.time()) < 600


def test_what_was_recorded_comes_back(tmp_path):
    log = RunLog(record(tmp_path, insertion()))
    (call,) = log
    trace = Trace.of(call)
    assert log.is_complete
    assert call.result == SEATED.to_json()
    assert trace.time_s == pytest.approx(0.008 * np.arange(50))
    assert trace.tip_mm[[0, -1]] == pytest.approx(np.array([(50, 0, 80), (0, 0, -20)]), abs=1e-3)
    assert trace.force_n[-1] == pytest.approx((0, 0, 7))
    assert [phase for phase, _ in trace.spans()] == ["approach", "insert"]


def test_a_frame_keeps_its_colours_its_exposure_time_and_its_outline(tmp_path):
    (call,) = RunLog(record(tmp_path, insertion()))
    message = call.message_at("/camera/image", 0)
    bgr = cv2.imdecode(np.frombuffer(base64.b64decode(message["data"]), np.uint8), cv2.IMREAD_COLOR)
    assert (np.abs(bgr.astype(int) - (40, 120, 200)).max(axis=2) < 6).sum() > 5000  # The peg.
    exposed_ns = 10**9 * message["timestamp"]["sec"] + message["timestamp"]["nsec"]
    assert exposed_ns - call.start_ns == pytest.approx(-50e6, abs=10)
    (outline,) = call.message_at("/camera/outlines", 0)["points"]
    corners = np.array([(point["x"], point["y"]) for point in outline["points"]])
    assert corners == pytest.approx(OPENING_PX + 0.5, abs=0.01)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.tuples(*[st.sampled_from((0, np.pi, -np.pi / 2)) | st.floats(-3.2, 3.2)] * 3))
def test_orientations_are_xyzw_quaternions(rpy):
    pose = peg.Pose.from_rpy((0.1, 0.2, 0.3), rpy)
    logged = dict(messages_of(tick(0)._replace(tip_in_base=pose), 0))["/tip"]["pose"]
    theirs = Rotation.from_quat([logged["orientation"][part] for part in "xyzw"])
    assert theirs.as_matrix() == pytest.approx(pose.rotation, abs=1e-5)
    assert pose_of(logged).rotation == pytest.approx(pose.rotation, abs=1e-5)


def test_a_twin_run_is_recorded_whole_with_its_cell_and_is_not_changed_by_it(tmp_path, monkeypatch):
    monkeypatch.setitem(recorder_module.MAX_WAITING, peg.Tick, 2)
    events = []
    with peg.Cell.from_file("blind", seed=3) as cell, Recorder(tmp_path, cell) as recorder:
        skill = peg.InsertionSkill(cell, [recorder, events.append])
        results = [skill.run(), skill.retract()]
    with peg.Cell.from_file("blind", seed=3) as unrecorded:
        assert peg.InsertionSkill(unrecorded).run() == results[0]
    log = RunLog(recorder.path)
    assert [call.result for call in log] == [result.to_json() for result in results]
    ticks = sum(isinstance(event, peg.Tick) for event in events)
    assert sum(len(call.times_s("/tick")) for call in log) == ticks
    assert (log.about["cell"], log.about["seed"]) == (peg.dump_cell(cell.settings), "3")
    assert "peg-sdk" in json.loads(log.about["versions"])


def test_no_log_is_overwritten(tmp_path):
    paths = {record(tmp_path, insertion(ticks=2, findings=())) for _ in range(3)}
    assert len(paths) == 3
    before = (taken := paths.pop()).read_bytes()
    with pytest.raises(peg.InputError, match=r"cannot record to .*: a file is in the way"):
        Recorder(taken)
    assert taken.read_bytes() == before


def test_a_hung_disk_drops_ticks_in_bounded_memory_and_never_the_result(tmp_path, monkeypatch):
    monkeypatch.setitem(recorder_module.MAX_WAITING, peg.Tick, 10)
    disk, write = threading.Event(), LogWriter.write
    monkeypatch.setattr(LogWriter, "write", lambda *given: disk.wait() and write(*given))
    with Recorder(tmp_path) as recorder:
        for event in insertion(ticks=50):
            recorder(event)
        disk.set()
    (call,) = RunLog(recorder.path)
    assert (len(call.times_s("/tick")), call.result["outcome"]) == (10, "seated")
    assert call.messages("/dropped") == [{"events": 40}]
    assert recorder.problem.startswith("40 events are missing")


def child(code, folder):
    head = "import sys, time\nfrom tests.records.story import *\nrecorder = Recorder(sys.argv[1])\n"
    command = [sys.executable, "-c", head + code, folder]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def test_a_killed_program_leaves_all_but_its_last_second(tmp_path):
    code = "list(map(recorder, insertion(result=None))); time.sleep(1); print(flush=True)"
    with child(code + "; time.sleep(60)", tmp_path) as process:
        process.stdout.readline()
        process.kill()
    log = RunLog(next(tmp_path.iterdir()))
    (call,) = log
    assert (len(call.times_s("/tick")), call.result, log.is_complete) == (50, None, False)


def test_a_program_that_forgets_to_close_still_leaves_a_whole_log(tmp_path):
    with child("list(map(recorder, insertion()))", tmp_path):
        pass
    log = RunLog(next(tmp_path.iterdir()))
    assert [call.result["outcome"] for call in log] == ["seated"]
    assert log.is_complete


def test_a_log_cut_or_damaged_anywhere_gives_only_what_was_written(tmp_path):
    whole = record(tmp_path, insertion(ticks=1200, findings=())).read_bytes()
    counts, broken = set(), tmp_path / "broken.mcap"
    for size in np.linspace(600, len(whole) - 1, 12).astype(int):
        for content in (whole[:size], whole[:size] + b"\xff" * 16 + whole[size + 16 :]):
            broken.write_bytes(content)
            for call in RunLog(broken):
                times_s = call.times_s("/tick")
                assert times_s == pytest.approx(0.008 * np.arange(len(times_s)))
                counts.add(len(times_s))
    assert len(counts) > 2


def test_a_newer_format_and_a_foreign_file_are_refused(tmp_path):
    path = tmp_path / "other.mcap"
    for name, message in (("peg-sdk", r"log format 3.*upgrade"), ("ros", "is not a run log")):
        writer = Writer(str(path))
        writer.start()
        writer.add_metadata(name, {"format": "3"})
        writer.finish()
        with pytest.raises(peg.InputError, match=message):
            RunLog(path)


def test_the_stored_version_1_log_still_opens():
    (call,) = RunLog(SAMPLE)
    assert call.result["outcome"] == "seated"
    assert Trace.of(call).tip_mm[-1] == pytest.approx((0, 0, -20), abs=1e-3)


def test_a_version_1_log_reads_as_written_and_its_cell_loads_as_todays(tmp_path):
    log = RunLog(SAMPLE.with_name("log-v1-chamfer.mcap"))
    (call,) = log
    assert log.is_complete
    assert "check_s" not in call.result
    assert "grip_angle" not in call.message_at("/call", 0)["task"]
    page = write_report(log.path, tmp_path / "page.html").read_text()
    assert "  chamfer_mm: 0.6" in page
    assert "grip_angle" not in page
    assert "Of that, checks" not in page

    (tmp_path / "cell.yaml").write_text(log.about["cell"])
    cell = peg.load_cell(tmp_path / "cell.yaml")
    assert cell.part.hole_chamfer == 0.0006
    assert (cell.tool.grip_angle, cell.hole.uncertainty.tilt) == (0, 0)


def test_the_stored_version_2_log_opens_and_its_report_shows_the_checks(tmp_path):
    log = RunLog(SAMPLE.with_name("log-v2.mcap"))
    (call,) = log
    assert (log.about["format"], call.result["check_s"]) == ("2", 0.024)
    assert Trace.of(call).spans()[0][0] == "check"
    page = write_report(log.path, tmp_path / "page.html").read_text()
    assert "Of that, checks</dt><dd>0.02 s" in page
    assert "</span>check" in page


def test_every_phase_has_its_own_colour():
    assert len({PHASE_COLORS[phase] for phase in peg.Phase}) == len(peg.Phase)


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys; from peg_sdk.records import load_weights; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "matplotlib", "mcap", "shapely"} & set(loaded)
