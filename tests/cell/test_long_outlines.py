"""Outlines as a mesh slice gives them, in files and overrides."""

import time

import numpy as np
import pytest

from peg_sdk import Cell, InputError, InsertionSkill, dump_cell, load_cell

REST = "hole: {position_mm: [550, 100, 040]}\narm: mujoco\nforce_sensor: mujoco\n"


def ring(count, radius_mm=4):
    angles = np.linspace(0, 2 * np.pi, count)
    return (radius_mm * np.array((np.cos(angles), np.sin(angles)))).T.round(4).tolist()


def part(points):
    return f"{{shape: polygon, clearance_mm: 0.5, depth_mm: 15, points_mm: {points}}}"


def test_a_file_of_many_points_loads_quickly_and_is_saved_with_few(tmp_path):
    lines = "".join(f"  - - {x}\n    - {y}\n" for x, y in ring(11_000))
    head = "part:\n  shape: polygon\n  clearance_mm: 0.5\n  depth_mm: 15\n  points_mm:\n"
    (path := tmp_path / "cell.yaml").write_text(head + lines + REST)
    began = time.process_time()
    cell = load_cell(path)
    assert time.process_time() - began < 2
    assert (cell.part.outline.is_round, cell.hole.position[2]) == (True, 0.04)
    assert len(cell.part.points) <= 64
    path.write_text(dump_cell(cell))
    assert load_cell(path) == cell


def test_a_sliced_round_peg_is_seated():
    with Cell.from_file("blind", [f"part={part(ring(1271))}", "skill.search=torque"]) as cell:
        assert InsertionSkill(cell).run().success
        assert cell.world.truth().seated


def test_one_point_too_many_is_refused_quickly():
    override = f"part={part(ring(50_001))}"
    began = time.process_time()
    with pytest.raises(InputError, match="outline of more than the limit of 50,000"):
        load_cell("blind", [override])
    assert time.process_time() - began < 2
