"""A cell whose part is in a file needs that file once."""

import pickle
from pathlib import Path

import pytest
import shapely
from attrs import evolve

from peg_sdk import Cell, InsertionSkill, Part, load_cell
from peg_sdk.commissioning.picture import picture
from peg_sdk.records import Recorder, RunLog
from peg_sdk.settings.features import Shoulder, Step
from tests.cad.files import saved, turned
from tests.cli.conftest import command  # noqa: F401

CELL = """
part: {file: "cad/pin, rev 2.stl", clearance_mm: 0.6, depth_mm: 10}
hole: {position_mm: [550, 100, 40], uncertainty: {lateral_mm: 0.2}}
arm: mujoco
force_sensor: mujoco
"""


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "line 3" / "cad").mkdir(parents=True)
    (cell := folder.parent / "cell.yaml").write_text(CELL)
    return cell, saved(folder / "pin, rev 2.stl", turned((7, 0), (8, 0.5), (8, 30)))


def test_copies_runs_and_logs_do_without_the_file(files, tmp_path):
    path, mesh = files
    with Cell.from_file(path) as cell:
        mesh.unlink()
        with Recorder(tmp_path / "run.mcap", cell) as recorder:
            assert InsertionSkill(cell, [recorder]).run().success
    part = cell.settings.part
    assert pickle.loads(pickle.dumps(part)) == part
    assert evolve(part, clearance=0.001).outline.radius == pytest.approx(0.004)
    (logged := tmp_path / "logged.yaml").write_text(RunLog(recorder.path).about["cell"])
    assert load_cell(logged).part == part


def test_benchmark_episodes_do_not_read_it(files):
    from peg_mujoco.bench.command import _plan
    from peg_mujoco.bench.suites import suite_named

    path, mesh = files
    expected = load_cell(path).part
    episodes = [
        next(_plan(suite_named(name), str(path), range(1), ["own"], ()))
        for name in ("own", "taught")
    ]
    mesh.unlink()
    for episode in episodes:
        part = load_cell(episode.cell, episode.overrides).part
        assert (part.size, part.chamfer) == (expected.size, expected.chamfer)


def test_validate_says_and_draws_what_it_understood(files, command):  # noqa: F811
    done = command("validate", str(files[0]), "--picture", "part.png")
    assert "(unit mm, axis -z)\npeg: circle 8 mm, chamfer 0.5 mm" in done.stdout
    assert Path("part.png").read_bytes().startswith(b"\x89PNG")
    refused = command("validate", "blind", "--picture", "part.doc")
    assert (refused.returncode, ".png" in refused.stderr) == (2, True)


def test_the_picture_shows_the_gap_on_each_side():
    keys = "part={shape: rectangle, size_mm: [12, 8], hole_size_mm: [12.2, 8.6], depth_mm: 10}"
    gaps = picture(load_cell("blind", [keys]).part).axes[-1].collections[0].get_paths()[0]
    heights = gaps.vertices[:, 1]
    assert (heights[heights > 0].min(), heights.max()) == pytest.approx((0.1, 0.3))


def test_the_side_view_shows_a_step_and_a_shoulder_where_they_are():
    step = Step(shape="circle", size=0.01, clearance=2e-4, height=0.006, depth=0.011)
    shoulder = Shoulder(shape="circle", size=0.016)
    keys = {"shape": "circle", "size": 0.006, "clearance": 1e-4, "depth": 0.016}
    side = picture(Part(**keys, steps=(step,), shoulder=shoulder)).axes[1]
    peg = shapely.Polygon(side.patches[-1].get_xy())
    widths = [(peg & shapely.LineString([(-20, z), (20, z)])).length for z in (-10.1, -9.9, 0.1)]
    assert widths == pytest.approx((6, 10, 16), rel=3e-3)
