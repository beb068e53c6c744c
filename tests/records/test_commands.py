"""`peg-skill run --record` and `peg-skill report`."""

import json
import re

import pytest

from peg_sdk.cli.main import main
from peg_sdk.records import RunLog
from tests.cli.child import ROOT, peg_skill, python, set_up_rig

ON_A_SMALL_DISK = """
import resource, sys
from peg_sdk.cli.main import main
import peg_sdk.records.report.run  # Matplotlib may have its font cache to write.
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))
main([*sys.argv[1:], "--record", "logs"])
"""


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(arguments)
        return ending.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def test_a_recorded_run_ends_by_naming_its_report(command, tmp_path):
    status, out, _ = command("run", "blind", "--record", "my logs")
    (log,), (page,) = (list(tmp_path.glob(f"my logs/*.{end}")) for end in ("mcap", "html"))
    assert status == 0
    assert f"my logs/{log.name}" in out
    assert out.splitlines()[-1] == f"report: my logs/{page.name}"
    assert command("report", "my logs", "--out", "again.html")[:2] == (0, "again.html\n")
    assert (tmp_path / "again.html").stat().st_size == page.stat().st_size


def test_the_manual_s_example_runs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/records.md").read_text(), re.S)
    exec(code, names := {})
    assert names["outcomes"] == ["seated", "done"]
    assert "2 calls" in names["page"].read_text(encoding="utf-8")


def test_a_twin_records_nothing_unasked(command, tmp_path):
    assert "log" not in json.loads(command("run", "blind", "--json")[1])
    assert not list(tmp_path.iterdir())


def test_a_real_arm_records_by_default(tmp_path):
    set_up_rig(tmp_path)
    arguments = ("run", "cell.yaml", "--json", "--set", "safety.time_limit_s=0.2")
    assert "log" not in json.loads(peg_skill(tmp_path, *arguments, "--no-record").stdout)
    assert not (tmp_path / "runs").exists()
    printed = json.loads(peg_skill(tmp_path, *arguments).stdout)
    assert printed["log"].startswith("runs/")
    (call,) = RunLog(tmp_path / printed["log"])
    assert call.result["outcome"] == printed["outcome"]


def test_a_place_that_cannot_take_a_log_is_bad_input(command, tmp_path):
    (tmp_path / "notes").write_text("mine")
    status, out, err = command("run", "blind", "--record", "notes")
    assert (status, out) == (2, "")
    assert "cannot record to notes: a file is in the way" in err
    assert (tmp_path / "notes").read_text() == "mine"
    assert "contradict" in command("run", "blind", "--record", "a", "--no-record")[2]


def test_a_full_disk_loses_the_tail_says_so_and_leaves_the_motion_alone(command, tmp_path):
    arguments = ("run", "blind", "--json", "--set", "safety.max_speed_mm_s=40")
    done = python(tmp_path, "-c", ON_A_SMALL_DISK, *arguments)
    printed, undisturbed = json.loads(done.stdout), json.loads(command(*arguments)[1])
    assert done.returncode == 0
    assert undisturbed.items() <= printed.items()
    assert "is lost: File too large" in printed["log_problem"]
    assert f"warning: {printed['log_problem']}" in done.stderr
    assert "warning: no report" in done.stderr
    assert not list(tmp_path.glob("logs/*.html"))
    (call,) = RunLog(tmp_path / printed["log"])
    assert call.times_s("/tick")
    assert call.result is None
