"""Values in another unit than their key's."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import InputError, load_cell


@pytest.mark.parametrize(
    ("key", "typed", "unit", "mended"),
    [
        ("mounts.camera.position_mm", "[0.063, -0.032, 0.019]", "metres", "[63, -32, 19]"),
        ("mounts.force_sensor.position_mm", "[0, 0, 0.025]", "metres", "[0, 0, 25]"),
        ("tool.center_of_mass_mm", "[0, 0, 0.07]", "metres", "[0, 0, 70]"),
        ("tool.grip_error_mm", "0.0005", "metres", "0.5"),
        ("tool.grip_axial_error_mm", "0.001", "metres", "1"),
        ("mounts.camera.position_error_mm", "0.002", "metres", "2"),
        ("mounts.camera.rpy_deg", "[0, -0.01, 1.59]", "radians", "[0, -0.57, 91.1]"),
        ("mounts.camera.rpy_deg", "[-0.62, 0, 0]", "radians", "[-35.52, 0, 0]"),
        ("mounts.force_sensor.rpy_deg", "[0, 0, -1.57]", "radians", "[0, 0, -89.95]"),
        ("mounts.base_rpy_deg", "[3.1416, 0, 0]", "radians", "[180, 0, 0]"),
        ("tool.rpy_deg", "[0, 0, 3.14]", "radians", "[0, 0, 179.91]"),
        ("hole.rpy_deg", "[0, -1.5708, 0]", "radians", "[0, -90, 0]"),
        ("hole.rpy_deg", "[0, 0, 1.5708]", "radians", "[0, 0, 90]"),
        ("tool.mass_kg", "300", "grams", "0.3"),
        ("safety.max_turn_speed_deg_s", "0.5", "rad/s", "28.6479"),
    ],
)
def test_a_slip_is_refused_with_its_unit_and_a_mend_that_loads(key, typed, unit, mended):
    raised = "hole.position_mm=[650, 100, 250]"  # So that the twin reaches a sideways hole.
    with pytest.raises(InputError, match=f"{key}: .*{unit}.* write {re.escape(mended)}"):
        load_cell("demo", [raised, f"{key}={typed}"])
    load_cell("demo", [raised, f"{key}={mended}"])


@pytest.mark.parametrize("degrees", ["[0, -0.01, 1.59]", "[-0.62, 0, 0]"])
def test_degrees_that_look_like_radians_can_still_be_stated(degrees):
    with pytest.raises(InputError) as caught:
        load_cell("demo", [f"mounts.camera.rpy_deg={degrees}"])
    turned = str(caught.value).rpartition("a full turn: ")[2]
    camera = load_cell("demo", [f"mounts.camera.rpy_deg={turned}"]).mounts.camera
    assert camera.pose_in_flange.rotation.trace() == pytest.approx(3, abs=0.001)


@pytest.mark.parametrize(
    "override",
    [
        "mounts.force_sensor.position_mm=[0, 0, 0]",
        "mounts.force_sensor.rpy_deg=[0.4, -0.2, 1.6]",
        "mounts.camera.rpy_deg=[0.3, 0.5, -0.8]",
        "tool.grip_error_mm=0.005",
        "hole.uncertainty.lateral_mm=0.03",
    ],
)
def test_small_values_that_are_meant_pass(override):
    assert load_cell("demo", [override]) != load_cell("demo")


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(-3200, 3200) | st.integers(1550, 1590))
def test_a_hole_may_lie_at_any_yaw(thousandths):
    cell = load_cell("blind", [f"hole.rpy_deg=[0, 0, {thousandths / 1000}]"])
    assert cell.hole.rpy[2] == pytest.approx(1.7453e-5 * thousandths, rel=1e-4)
