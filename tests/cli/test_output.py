"""Output that cannot be written, and what a command says of a cell's unused settings."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

from peg_sdk import load_cell

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


def peg_skill(*arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-m", "peg_sdk.cli", *arguments]
    return subprocess.run(command, text=True, check=False, **streams)


@needs_full_device
@pytest.mark.parametrize(
    ("line", "status"),
    [("run blind --json", 3), ("schema", 3), ("--help", 3), ("validate nothing --json", 2)],
)
def test_a_full_stdout_gives_a_message_and_never_the_status_of_a_result(line, status):
    with Path("/dev/full").open("w") as full:
        done = peg_skill(*line.split(), stdout=full)
    assert done.returncode == status
    assert "stdout cannot be written: No space left on device" in done.stderr
    assert "Traceback" not in done.stderr
    assert "Exception" not in done.stderr


@needs_full_device
def test_a_full_stderr_changes_neither_the_result_nor_the_status():
    with Path("/dev/full").open("w") as full:
        done = peg_skill("validate", "blind", "--set=compliance=null", "--json", stderr=full)
    assert (done.returncode, json.loads(done.stdout)["success"]) == (0, True)


def test_a_bug_shows_its_traceback_and_is_not_taken_for_a_peg_not_seated(command, monkeypatch):
    monkeypatch.setattr("peg_sdk.Cell.from_file", lambda *_: 1 / 0)
    done = command("run", "blind", "--json")
    assert (done.returncode, "Traceback" in done.stderr) == (3, True)
    assert "ZeroDivisionError" in json.loads(done.stdout)["error"]


def test_teach_finishes_its_work_though_nobody_reads_its_output(command, tmp_path):
    command("init")
    reading, writing = os.pipe()
    os.close(reading)
    done = peg_skill("teach", str(tmp_path / "cell.yaml"), stdout=writing)
    os.close(writing)
    assert (done.returncode, "Broken pipe" in done.stderr) == (3, True)
    assert load_cell("cell.yaml").hole.position != (0.55, 0.1, 0.04)


@pytest.mark.parametrize("verb", ["validate", "run"])
def test_a_search_without_compliance_is_said_not_to_happen(command, verb):
    done = command(verb, "blind", "--set=compliance=null", "--json")
    assert "there will be no search" in done.stderr
    assert "there will be no search" in json.loads(done.stdout)["notes"][0]
    assert not command("validate", "paper", "--set=compliance=null").stderr


def test_a_real_cell_from_init_assumes_tilt_and_grip_error_also_once_taught(command):
    command("init", "--real")
    head, tool, rest = Path("cell.yaml").read_text().partition("# tool:")
    stated = "".join(line.removeprefix("# ") for line in (tool + rest).splitlines(keepends=True))
    Path("cell.yaml").write_text(head + stated)
    twins = "--set=arm=mujoco", "--set=force_sensor=mujoco", "--set=camera=null"
    assert command("teach", "cell.yaml", *twins).returncode == 0
    cell = load_cell("cell.yaml")
    assert cell.hole.uncertainty.tilt == cell.tool.grip_angle == math.radians(0.5)
    assert cell.tool.grip_error == 0.0005
