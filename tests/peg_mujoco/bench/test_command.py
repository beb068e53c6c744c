import json
import shlex
import subprocess
import sys

import pytest

from tests.cli.conftest import command  # noqa: F401

TAUGHT = ("bench", "taught", "--cell", "blind", "--workers", "1")


@pytest.fixture
def cli(command):  # noqa: F811
    return command


def test_an_episode_is_repeated_by_its_run_command(cli, tmp_path):
    done = cli(*TAUGHT, "--episodes", "2", "--seed", "6", "--json", "--out", "rows.json")
    summary, stored = json.loads(done.stdout), json.loads((tmp_path / "rows.json").read_text())
    rows = stored.pop("rows")
    assert (done.returncode, stored) == (0, summary)
    assert (summary["episodes"], summary["successes"], summary["false_successes"]) == (2, 2, 0)
    assert [(row["seed"], row["shape"]) for row in rows] == [(6, "square"), (7, "triangle")]
    assert sum(rows[1]["phase_s"].values()) == pytest.approx(rows[1]["duration_s"], abs=0.02)

    alone = json.loads(cli(*shlex.split(rows[1]["command"])[1:], "--json").stdout)
    assert alone["duration_s"] - alone["check_s"] == pytest.approx(rows[1]["duration_s"])
    assert summary["mean_check_s"] == pytest.approx((rows[0]["check_s"] + alone["check_s"]) / 2)
    assert alone["truth"]["peak_force_n"] == rows[1]["truth"]["peak_force_n"]


def test_set_wins_over_the_draw_and_a_failure_says_how_to_repeat_it(cli):
    shown = cli(*TAUGHT, "--episodes", "1", "--seed", "6", "--set", "world.obstruction_mm=8").stdout
    assert "0/1 0.0%" in shown
    assert "seed 6, square: blocked" in shown
    assert "bench taught --cell blind --set world.obstruction_mm=8 --episodes 1 --seed 6" in shown


def test_the_faults_suite_reports_the_obstructions_caught(cli):
    shown = cli("bench", "faults", "--cell", "blind", "--episodes", "1", "--seed", "11").stdout
    assert "obstructions caught from" in shown
    assert "other false successes" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bench", "standrad"), "no suite 'standrad'; choose from standard"),
        ((*TAUGHT, "--shapes", "square,oval"), "no shape 'oval'"),
        ((*TAUGHT, "--flaws", "1.5"), "draws no workshop flaws"),
        (("bench", "own", "--shapes", "circle"), "inserts the cell's part"),
        ((*TAUGHT, "--out", "missing/rows.json"), "a folder that exists"),
        ((*TAUGHT, "--set", "world.frition=0.3"), "friction"),
        ((*TAUGHT, "--set", "world.real_time=true"), "only on the twins"),
    ],
)
def test_bad_input_is_refused_before_any_episode(cli, arguments, message):
    done = cli(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_out_replaces_only_an_earlier_benchmark(cli, tmp_path):
    assert cli("init").returncode == 0
    cell = (tmp_path / "cell.yaml").read_bytes()
    assert cli(*TAUGHT, "--episodes=1", "--out=cell.yaml").returncode == 2
    assert (tmp_path / "cell.yaml").read_bytes() == cell
    for seed in (1, 2):
        assert cli(*TAUGHT, "--episodes=1", f"--seed={seed}", "--out=rows.json").returncode == 0
    assert json.loads((tmp_path / "rows.json").read_text())["seed"] == 2


def test_a_full_disk_leaves_the_earlier_results_whole_and_no_other_file(tmp_path):
    earlier = '{"format": 1, "suite": "taught"}'
    (tmp_path / "rows.json").write_text(earlier)
    words = [sys.executable, "-m", "peg_sdk.cli", *TAUGHT, "--episodes=1", "--out=rows.json"]
    script = f"ulimit -f 1; {shlex.join(words)}"
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "rows.json cannot be written" in done.stderr
    assert "1/1" in done.stdout
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"rows.json": earlier}


def test_own_inserts_the_cells_part(cli, tmp_path):
    part = "{shape: polygon, points_mm: [[0, 0], [30, 0], [0, 20]], clearance_mm: 2, depth_mm: 12}"
    (tmp_path / "mine.yaml").write_text(
        cli("validate", "blind", "--resolved", f"--set=part={part}").stdout
    )
    cli("bench", "taught", "--cell=mine.yaml", "--shapes=own", "--episodes=1", "--out=rows.json")
    (row,) = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert (row["shape"], row["success"]) == ("polygon", True)
    assert row["truth"]["tip_in_hole_mm"][2] == pytest.approx(-12, abs=0.1)
