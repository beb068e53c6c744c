"""`check`, `teach` and `calibrate` as an operator runs them."""

import io
import json
import math
from pathlib import Path

import cv2
import numpy as np
import pytest

from peg_ati.net import NetEmulator, SettableLoad
from peg_elite.emulator import EliteEmulator
from peg_sdk import Cell, DeviceError, InsertionSkill, Pose, load_cell
from peg_sdk.cli.main import main
from peg_sdk.commissioning import check_devices, hole_at_tip
from peg_sdk.commissioning.snapshot import PEG_COLOR
from tests.commissioning.bench import cell_file, twin
from tests.skill.twin import Relayed, blind, restarted

EXAMPLE = Path(__file__).parents[2] / "examples" / "hardware.yaml"
BLIND_CAMERA = "camera: {type: mujoco}\npolicy: {type: servo}\nlocator: null\n"


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def bare_hardware(tmp_path):
    """A cell that states only addresses, and the two emulators that it reaches."""
    with EliteEmulator() as arm, NetEmulator() as box:
        address = {k: v for k, v in arm.serve().items() if not k.endswith("_ms")}
        cell = {
            "part": {"shape": "circle", "size_mm": 20, "clearance_mm": 1, "depth_mm": 20},
            "hole": {"position_mm": [550, 100, 40]},
            "arm": address,
            "force_sensor": box.serve(SettableLoad((0, 0, 3))),
            "safety": {"max_reading_age_ms": 500},
        }
        path = tmp_path / "cell.yaml"
        path.write_text(json.dumps(cell))
        yield path, arm, box


def test_check_reports_rate_age_and_noise_and_draws_the_peg_where_it_is(command, tmp_path):
    exact = "mounts: {camera: {position_error_mm: 0, angle_error_deg: 0}}\n"
    path = cell_file(tmp_path, height=0.03, at=(0, 0), more=BLIND_CAMERA + exact)
    status, out, _ = command("check", path, "--json", "--seconds", 0.5)
    report = json.loads(out)
    force = report["devices"]["force_sensor"]
    assert (status, report["notes"]) == (0, [])
    assert force["seen_rate_hz"] == pytest.approx(125, abs=1)
    assert 0 < force["median_age_ms"] < 8
    assert force["force_noise_n"] == pytest.approx([0.06] * 3, abs=0.02)
    assert report["devices"]["camera"]["seen_rate_hz"] == pytest.approx(30, abs=2)

    drawn = cv2.imread(report["snapshot"])[..., ::-1].astype(int)
    with Cell.from_file(path) as cell:
        scene, flange = cell.world.scene, cell.arm.read().flange_in_base
        peg = scene.hole_in_base @ cell.world.truth().tip_in_hole
        peg_in_camera = (flange @ scene.camera_in_flange).inverse() @ peg
        corners = np.pad(cell.settings.part.outline.points, ((0, 0), (0, 1)))
        pixels = cell.camera.read().intrinsics.project(peg_in_camera.apply(corners))
    for x, y in np.rint(pixels).astype(int):
        assert np.abs(drawn[y - 1 : y + 2, x - 1 : x + 2] - PEG_COLOR).sum(axis=-1).min() < 130


def test_check_works_before_tool_mounts_and_delay_are_known(command, bare_hardware):
    path, arm, _ = bare_hardware
    status, out, err = command("check", path, "--seconds", 0.2)
    assert status == 0, out
    assert all(words in out for words in ("arm: ok", "Elite EC66", "FT99999", "7000"))
    assert "no tool section" in err
    assert all(request.startswith("get") for request in arm.requests), arm.requests


@pytest.mark.parametrize(("fault", "words"), [("unplugged", "cannot read"), ("saturated", "gauge")])
def test_check_reports_the_other_devices_beside_one_that_fails(
    command, bare_hardware, fault, words
):
    path, _, box = bare_hardware
    box.inject(fault)
    status, out, _ = command("check", path, "--seconds", 0.1)
    assert status == 3
    assert all(words in out for words in ("arm: ok", "force_sensor: FAILED", words))


@pytest.mark.parametrize(
    ("override", "words"),
    [("force_sensor.force_noise_n=3", "cannot be tared"), ("safety.max_reading_age_ms=5", "old")],
)
def test_check_fails_on_what_would_stop_a_run(command, override, words):
    status, out, _ = command("check", "blind", "--set", override)
    assert status == 3
    assert words in out


@pytest.mark.parametrize("stated_n", [0.5, 15])
def test_check_knows_a_compensated_sensor_and_fails_on_more_drift_than_stated(command, stated_n):
    mount = f"mounts.force_sensor={{position_mm: [0,0,25], compensated: true, drift_n: {stated_n}}}"
    drifting = ("--set", mount, "--set", "force_sensor.drift_n=15")
    status, out, _ = command("check", "blind", "--json", "--seconds", 2, *drifting)
    force = json.loads(out)["devices"]["force_sensor"]
    assert force["takes_off_weight"]
    assert 3 < force["least_drift_n_per_min"] < 15
    assert (status, "mounts.force_sensor.drift_n" in out) == (
        (3, True) if stated_n < 5 else (0, False)
    )


def test_check_fails_on_values_that_stand_still_under_fresh_stamps():
    with blind() as true:
        frozen = restarted(true, force_sensor=Relayed(true, lambda values: np.ones(6)))
        (problem,) = check_devices(frozen, 0.2)["force_sensor"].problems
    assert "stood still" in problem


def test_check_never_saves_its_image_over_a_cell(command, tmp_path):
    status, _, err = command("check", "blind", "--snapshot", tmp_path / "cell.yaml")
    assert status == 2
    assert "must be a .png file" in err


@pytest.mark.parametrize("depth_mm", [0, 15, -10])
def test_teach_writes_the_true_hole_and_keeps_the_comments(command, tmp_path, depth_mm):
    path = cell_file(tmp_path, height=-1e-3 * depth_mm, at=(0, 0), rpy=(0, 0, 0.01))
    status, _, _ = command("teach", path, "--depth-mm", depth_mm)
    hole = load_cell(path).hole
    assert status == 0
    assert hole.position == pytest.approx((0.551, 0.099, 0.0405), abs=1e-5)
    assert hole.rpy == pytest.approx((0, 0, 0.01), abs=1e-4)
    assert path.read_text().startswith("# Station 4\n")
    assert "]  # from the drawing\n" in path.read_text()


def test_teach_refuses_a_moving_arm():
    with twin() as (cell, _):
        cell.arm.start()
        cell.arm.command(Pose((0, 0, 0.001)) @ cell.arm.read().flange_in_base)
        with pytest.raises(DeviceError, match="it is moving"):
            hole_at_tip(cell)


@pytest.mark.parametrize("depth", [25, "nan"])
def test_teach_refuses_a_depth_that_the_hole_does_not_have(command, tmp_path, depth):
    status, _, err = command("teach", cell_file(tmp_path, height=0.0), "--depth-mm", depth)
    assert status == 2
    assert "outside -300 mm to the hole's 20 mm" in err


def test_teach_needs_the_tool(command, bare_hardware):
    status, _, err = command("teach", bare_hardware[0])
    assert status == 2
    assert "no tool section" in err


def test_a_calibrated_cell_keeps_its_comments_and_inserts(command, tmp_path):
    turned = "mounts:\n  force_sensor:\n    rotation: [[0, -1, 0], [1, 0, 0], [0, 0, 1]]\n"
    path = cell_file(tmp_path, height=0.002, more=turned + "tool:\n  mass_kg: 0.4  # weighed\n")
    status, out, err = command("calibrate", path, "--json", typed="yes\n")
    assert status == 0, err
    assert "hold the emergency stop" in err
    assert json.loads(out)["stiffness_n_mm"] == pytest.approx(20, rel=0.1)
    assert "  # weighed\n" in path.read_text()
    with Cell.from_file(path) as cell:
        mount = cell.settings.mounts.force_sensor
        assert (mount.rotation, mount.rpy[2]) == (None, pytest.approx(math.pi / 2, abs=0.02))
        assert cell.settings.tool.stiffness == pytest.approx((14e3, 26e3), rel=0.1)
        assert InsertionSkill(cell).run().success


@pytest.mark.parametrize("typed", ["", "\n", "no\n"])
def test_calibrate_does_not_even_connect_unless_confirmed(command, bare_hardware, typed):
    path, arm, _ = bare_hardware
    before = path.read_bytes()
    geometry = ("--tip-mm", 0, 0, 150, "--sensor-mm", 0, 0, 25)
    status, _, err = command(
        "calibrate", path, *geometry, "--set", "arm.lookahead_ms=200", typed=typed
    )
    assert (status, list(arm.requests), path.read_bytes()) == (2, [], before)
    assert "not confirmed" in err


def test_calibrate_needs_the_arms_lookahead(command, bare_hardware):
    geometry = ("--tip-mm", 0, 0, 150, "--sensor-mm", 0, 0, 25)
    status, _, err = command("calibrate", bare_hardware[0], *geometry, "--yes")
    assert status == 2
    assert "does not state the delay" in err


def test_a_failed_calibration_leaves_the_file_alone(command, tmp_path):
    path = cell_file(tmp_path, height=0.003)
    before = path.read_bytes()
    status, _, err = command("calibrate", path, "--yes", "--set", "force_sensor.force_noise_n=3")
    assert (status, path.read_bytes()) == (3, before)
    assert "cannot be tared" in err


def test_the_example_names_every_placeholder_and_is_valid_once_filled_in(command):
    status, _, err = command("validate", EXAMPLE)
    filled = {
        "part.size_mm": 20,
        "part.clearance_mm": 1,
        "part.depth_mm": 20,
        "arm.host": "127.0.0.1",
        "force_sensor.host": "127.0.0.1",
        "mounts.force_sensor.position_mm": [0, 0, 25],
        "mounts.camera.position_mm": [0, -75, 55],
        "mounts.camera.rpy_deg": [-35.5, 0, 0],
        "safety.workspace_mm": [[300, -300, 0], [800, 300, 500]],
    }
    assert status == 2
    assert [key for key in filled if key not in err] == []
    assert load_cell(EXAMPLE, [f"{key}={value}" for key, value in filled.items()]).tool is None
