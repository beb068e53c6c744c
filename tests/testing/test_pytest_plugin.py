"""The pytest plugin, run as a child process as an integrator would."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]

REAL_LOOKING_ARM = """
import pathlib
import pytest
from peg_sdk import Cell

def disguised(settings, build=Cell.from_settings):
    cell = build(settings)
    cell.arm.simulated, cell.require_movable = False, lambda: None
    return cell

Cell.from_settings = disguised

@pytest.mark.moves_arm
def test_marked(arm):
    arm.start()
    pathlib.Path("moved").touch()

def test_unmarked(arm):
    arm.start()
    pathlib.Path("moved unmarked").touch()

def test_reading(arm, force_sensor, measure):
    measure({"height_m": float(arm.read().flange_in_base.position[2])})

def test_looking(camera):
    pass
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-rsf", "-p", "no:cacheprovider", *arguments]
    environment = os.environ | {"PYTEST_ADDOPTS": "", "COLUMNS": "200"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def properties(element):
    return {each.get("name"): each.get("value") for each in element.iterfind("properties/property")}


def test_without_a_cell_the_suite_skips_and_says_why():
    done = run_pytest(ROOT, "hw_tests")
    assert done.returncode == 0
    assert "needs a cell: pass --cell=FILE" in done.stdout
    assert "passed" not in done.stdout


def test_the_suite_passes_on_the_twin_and_reports_setup_and_measurements(tmp_path):
    junit = tmp_path / "junit.xml"
    options = ("--cell=blind", "--cell-set=part.size_mm=24", f"--junitxml={junit}")
    done = run_pytest(ROOT, "hw_tests", *options)
    assert done.returncode == 0, done.stdout
    suite = ElementTree.parse(junit).find("testsuite")
    assert "size_mm: 24" in properties(suite)["resolved_cell"]
    insertion = properties(suite.find("testcase[@name='test_the_peg_is_seated_and_withdrawn']"))
    assert insertion["outcome"] == "seated"
    assert 0 < float(insertion["peak_force_n"]) < 50


def test_a_bad_cell_is_refused_before_any_test():
    done = run_pytest(ROOT, "hw_tests", "--cell=blind", "--cell-set=part.sise_mm=24")
    assert done.returncode == 4
    assert "sise_mm" in done.stderr
    assert "Traceback" not in done.stderr


def test_an_arm_that_is_no_twin_moves_only_in_marked_tests_and_when_allowed(tmp_path):
    (tmp_path / "test_mine.py").write_text(REAL_LOOKING_ARM)
    done = run_pytest(tmp_path, "--cell=blind")
    assert "1 failed, 1 passed, 2 skipped" in done.stdout
    assert "clear its workspace and pass --allow-motion" in done.stdout
    assert "the cell has no camera" in done.stdout
    assert "test_reading: height_m=0." in done.stdout
    assert not list(tmp_path.glob("moved*"))

    done = run_pytest(tmp_path, "--cell=blind", "--allow-motion")
    assert "mark it with @pytest.mark.moves_arm" in done.stdout
    assert [file.name for file in tmp_path.glob("moved*")] == ["moved"]


def test_the_manual_s_examples_pass(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/hardware-tests.md").read_text(), re.S)
    (tmp_path / "test_manual.py").write_text("\n".join(blocks))
    assert "1 passed" in run_pytest(tmp_path, "--cell=blind").stdout


def test_loading_the_plugin_loads_no_heavy_library():
    code = "import sys, peg_sdk.testing.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "mujoco", "cv2", "scipy", "matplotlib"} & set(loaded)
