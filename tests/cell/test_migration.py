"""Cells of each format."""

import math
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import frozen

import peg_sdk as peg
from peg_sdk import InputError, dump_cell, load_cell

CELL = """\
part: {shape: square, size_mm: 30, clearance_mm: 1, depth_mm: 20}
hole: {position_mm: [550, 100, 40]}
arm: mujoco
force_sensor: mujoco
camera: mujoco
"""
OLD = CELL + "locator: {type: seam, chamfer_mm: 0.8, rate_hz: 10}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides, **more):
        (tmp_path / "cell.yaml").write_text(text)
        return load_cell(tmp_path / "cell.yaml", overrides, **more)

    return load


def with_chamfer(text, millimetres):
    return text.replace("depth_mm: 20", f"depth_mm: 20, hole_chamfer_mm: {millimetres}")


def test_the_stored_cell_of_format_2_loads():
    cell = load_cell(Path(__file__).with_name("format_2.yaml"))
    assert (cell.part.chamfer, cell.part.hole_chamfer) == (0.0004, 0.0008)
    assert (cell.tool.axial_error, cell.tool.grip_force) == (0.001, 40)
    assert cell.tool.grip_angle == cell.hole.uncertainty.tilt == math.radians(1)
    assert (cell.mounts.force_sensor.compensated, cell.mounts.force_sensor.drift) == (True, 2)


@pytest.mark.parametrize("old", [OLD, "format: 1\n" + OLD, OLD.replace("type: seam, ", "")])
def test_the_locators_chamfer_becomes_the_parts(load, old):
    cell = load(old)
    assert cell == load("format: 2\n" + with_chamfer(CELL, 0.8) + "locator: {rate_hz: 10}")
    assert dump_cell(cell).startswith("format: 2\n")
    assert load(dump_cell(cell)) == cell


@pytest.mark.parametrize("text", [OLD, "format: 2\n" + with_chamfer(CELL, 0.8)])
@pytest.mark.parametrize("key", ["locator.chamfer_mm", "part.hole_chamfer_mm"])
def test_an_override_by_either_name_replaces_the_files_value(load, text, key):
    assert load(text, f"{key}=0.3").part.hole_chamfer == 0.0003


def test_two_values_for_the_one_chamfer_are_refused(load):
    assert load(with_chamfer(OLD, 0.8)).part.hole_chamfer == 0.0008
    conflict = "locator.chamfer_mm: is the older name .* says 0.8 where that says 0.5"
    with pytest.raises(InputError, match=f"cell.yaml:6: {conflict}"):
        load(with_chamfer(OLD, 0.5))
    with pytest.raises(InputError, match=conflict):
        load(CELL, "locator.chamfer_mm=0.8", "part.hole_chamfer_mm=0.5")


def test_a_fault_in_the_old_key_is_placed_on_its_line(load):
    with pytest.raises(InputError, match=r"cell.yaml:6: part.hole_chamfer_mm: 80 is outside"):
        load(OLD.replace("0.8", "80"))


def test_format_2_says_where_the_old_key_went(load):
    with pytest.raises(InputError, match=r"chamfer_mm: is part\.hole_chamfer_mm in format 2"):
        load("format: 2\n" + OLD)


def test_another_locator_keeps_an_option_of_that_name(load, registry):
    @frozen
    class Options:
        chamfer: float = peg.setting(unit="mm", help="")

    other = peg.Component(kind="locator", name="other", factory="", summary="", options=Options)
    registry.add("other", SimpleNamespace(peg_components=peg.hookimpl(lambda: [other])))
    cell = load(CELL + "locator: {type: other, chamfer_mm: 2}", registry=registry)
    assert (cell.locator.options.chamfer, cell.part.hole_chamfer) == (0.002, 0)


def test_a_newer_format_is_refused_before_its_keys_are_judged(load):
    for text, overrides in (("format: 3\nfuture: 1", ()), (CELL, ["format=3"])):
        with pytest.raises(InputError, match=r"^[^\n]*3 is newer .* \(2\); upgrade peg-sdk$"):
            load(text, *overrides)
