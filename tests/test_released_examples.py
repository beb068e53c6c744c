"""A program written from the released manual keeps working, whatever today's manual says."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from peg_mujoco.vision import video
from peg_sdk import Cell, Outcome, Registry

HERE = Path(__file__).parent
TEXT = (HERE / "released_examples.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"## (.*?)\n\n```python\n(.*?)```", TEXT, re.DOTALL))

EXPECTED = {
    "readme 1": "result.success",
    "ati 1": "'host' in section",
    "cell-file 1": "settings.part.shape == 'square'",
    "datasets 1": "2 * len(image) == len(peg) == len(opening)",
    "elite 1": "section['type'] == 'elite'",
    "embedding 1": "result.success and abs(result.depth_m - 0.012) < result.depth_uncertainty_m",
    "embedding 2": "callable(assemble)",
    "embedding 3": "not cell.is_open",
    "hardware-tests 2": "0 < lag_ms < 100",
    "records 1": "outcomes == ['seated', 'done'] and page.exists()",
    "training 1": "not truncated",
    "twin-camera 1": "Path('run.gif').stat().st_size > 0",
    "twin 1": "(first.outcome, second.outcome) == (Outcome.SEATED, Outcome.BLOCKED)",
}
"""What holds after each example that runs by itself, beyond its own assertions."""
FRAGMENTS = {"hardware-tests 1", "realsense 1", "writing-a-plugin 1", "writing-a-plugin 2"}


@pytest.fixture(autouse=True)
def _with_a_dataset_and_small_films(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(video.FORMATS, ".gif", video.VideoFormat(2, (160, 120)))
    shutil.copytree(HERE / "records/dataset-v1", "data")


def run(example, **names):
    exec(EXAMPLES[example], names := {"__name__": __name__, **names})
    return names


@pytest.mark.parametrize("example", sorted(EXAMPLES.keys() - FRAGMENTS))
def test_a_whole_example_runs(example):
    assert eval(EXPECTED[example], {"Path": Path, "Outcome": Outcome} | run(example))


@pytest.mark.parametrize("text", re.findall(r"```yaml\n(.*?)```", TEXT, re.DOTALL), ids=len)
def test_an_example_cell_is_ready_to_run(text):
    Path("cell.yaml").write_text(text)
    Cell.from_file("cell.yaml").require_movable()


def test_the_example_test_passes():
    measured = {}
    with Cell.from_file("blind") as cell:
        run("hardware-tests 1")["test_our_part_goes_in_gently"](cell, measured.update)
    assert measured["peak_force_n"] > 0


def test_the_camera_emulator_serves_a_camera():
    with Cell.from_file("blind", ["camera=mujoco", "locator=null", "world.real_time=true"]) as cell:
        assert run("realsense 1", camera=cell.camera)["section"]["port"] > 0


def test_the_example_plugin_registers_and_its_command_answers(capsys):
    registry = Registry()
    registry.add("acme", SimpleNamespace(**run("writing-a-plugin 1")))
    assert registry.component("force_sensor", "acme").options(host="sensor").timeout == 0.5
    run("writing-a-plugin 2")["depth"]("blind")
    assert capsys.readouterr().out == "20 mm\n"
