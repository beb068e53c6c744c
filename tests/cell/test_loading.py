import json
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import frozen
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import peg_sdk as peg
from peg_sdk import InputError, dump_cell, file_form, find_cell, load_cell
from tests.cell import rig

quick = settings(
    max_examples=120,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cell.yaml"


def types(cell):
    return [choice and choice.type for choice in (cell.policy, cell.locator, cell.compliance)]


@pytest.mark.parametrize("name", ["demo", "paper", "blind"])
def test_a_shipped_cell_loads_by_name_and_survives_saving(name, path):
    cell = load_cell(name)
    path.write_text(dump_cell(cell))
    assert load_cell(path) == cell


def test_a_file_of_the_first_format_still_loads():
    cell = load_cell(Path(__file__).with_name("format_1.yaml"))
    assert (len(cell.part.outline.points), cell.part.clearance) == (6, 0.0005)
    assert cell.hole.pose_in_base.rotation[:, 2] == pytest.approx([-1, 0, 0])
    assert (cell.safety.max_force, cell.world.options.delay) == (40, 0.2)


def test_an_unknown_cell_lists_the_shipped_ones():
    with pytest.raises(InputError, match=r"dmeo is neither a file .* did you mean demo\?"):
        load_cell("dmeo")


def test_the_twin_fills_in_what_the_file_leaves_out():
    cell = load_cell("blind", ["tool.mass_kg=0.5", "world.delay_ms=200", "safety=null"])
    assert (cell.tool.mass, cell.tool.tip) == (0.5, load_cell("blind").tool.tip)
    assert (cell.world.type, cell.safety.max_speed) == ("mujoco", 0.25)


def test_a_real_arm_inherits_nothing_from_the_twin():
    real = ["arm={type: elite, host: 127.0.0.1}", "force_sensor={type: ati_net, host: 127.0.0.1}"]
    cell = load_cell("blind", real)
    assert (cell.tool, cell.mounts, cell.world, cell.safety.max_speed) == (None, None, None, 0.025)


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", ["servo", None, "adaptive_impedance"]),
        ("camera: null\ncompliance: null", ["servo", None, None]),
        ("camera: mujoco", ["servo", "seam", "adaptive_impedance"]),
        ("camera: mujoco\nlocator: null\npolicy: servo", ["servo", None, "adaptive_impedance"]),
    ],
)
def test_the_default_algorithms_follow_from_the_camera(more, expected, path):
    path.write_text(Path(__file__).with_name("format_1.yaml").read_text() + more)
    assert types(load_cell(path)) == expected


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("camera=null", "locator: uses images, but the cell has no camera"),
        ("mounts.camera=null", "mounts.camera: is missing, but the locator uses images"),
        ("world=null", "arm: is a twin, but the cell has no world"),
        (
            "arm={type: elite, host: 127.0.0.1}",
            "force_sensor: is a twin, but the cell has no world",
        ),
        ("arm=null", "arm: is missing; give it a type"),
        ("policy=null", "policy: is missing"),
        ("skill.reference_force_n=45", "skill.reference_force_n: 45 N is over 40 N"),
        ("skill.touch_overshoot_n=45", "skill.touch_overshoot_n: with contact_threshold_n"),
        (
            "safety.workspace_mm=[[0, 0, 30], [900, 900, 900]]",
            "bottom is outside safety.workspace_mm",
        ),
        ("hole.position_mm=[0.55, 0.1, 0.04]", "hole.position_mm: is within 20 mm"),
        ("hole.uncertainty.height_mm=0.002", "if that is in metres, write 2"),
        ("part.depth_mm=130", "130 mm takes a longer peg than the 125 mm from the force sensor"),
        ("tool.tip_mm=[0, 0, 40]", "part.depth_mm: 20 mm takes a longer peg than the 15 mm"),
        ("part.size_mm=8 part.chamfer_mm=4", "chamfer_mm: leaves nothing of the peg's end"),
        (
            "part.stop_depth_mm=5 part.chamfer_mm=2 part.hole_chamfer_mm=3",
            "part.hole_chamfer_mm: the chamfers take 5 mm of a depth of 5 mm",
        ),
        (
            "part.shape=polygon part.points_mm=[[0, 0], [9, 9], [9, 0]]",
            "part.size_mm: a polygon's points give its size",
        ),
        ("tool.grip_force_n=3", "tool.grip_force_n: the peg would slip"),
        ("part.points_mm=[[0, 0], [9, 9], [9, 0]]", "part.points_mm: a square takes a size"),
        ("mounts.force_sensor.rotation=[[-1, 0, 0], [0, 1, 0], [0, 0, 1]]", "determinant is -1"),
    ],
)
def test_sections_that_do_not_suit_each_other_are_refused(override, message):
    with pytest.raises(peg.DocumentError) as caught:
        load_cell("demo", re.split(r" (?=\S+=)", override))
    assert message in str(caught.value)


def test_a_sensor_that_reports_at_the_tip_says_nothing_of_the_pegs_length():
    at_the_tip = "mounts.force_sensor.position_mm=[0, 0, 150]"
    assert load_cell("blind", [at_the_tip, "part.depth_mm=130"]).part.depth == 0.13
    with pytest.raises(InputError, match="150 mm from the flange"):
        load_cell("blind", [at_the_tip, "part.depth_mm=160"])


def test_a_fault_between_sections_comes_together_with_one_inside_a_section():
    with pytest.raises(peg.DocumentError) as caught:
        load_cell("demo", ["world.delay_ms=-1", "skill.reference_force_n=45"])
    keys = [problem.key for problem in caught.value.problems]
    assert keys == ["world.delay_ms", "skill.reference_force_n"]


@pytest.mark.parametrize(
    ("field", "place"),
    [("lag", "13: compliance.lag_ms"), ("safety.max_speed", "9: safety.max_speed_mm_s")],
)
def test_a_plugins_check_gets_the_timing_and_its_fault_gets_a_line(field, place, registry, path):
    @frozen
    class Options:
        lag: float = peg.setting(unit="ms", help="")

    def check(options, cell, timing):
        raise peg.SettingError(field, f"{options.lag} does not suit {timing.delay_s}")

    picky = peg.Component(
        kind="compliance", name="picky", factory="", summary="", options=Options, check=check
    )
    registry.add("picky", SimpleNamespace(peg_components=peg.hookimpl(lambda: [picky])))
    path.write_text(rig.CELL + "compliance:\n  lag_ms: 5\n  type: picky\n")
    with pytest.raises(InputError, match=f"cell.yaml:{place}: 0.005 does not suit 0.016"):
        load_cell(path, registry=registry)


def dotted_keys(section, prefix=""):
    for key, value in section.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from dotted_keys(value, f"{prefix}{key}.")


scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.floats(0, 50) | st.text(max_size=6)
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=6,
)


@quick
@given(st.data(), values)
def test_any_value_at_any_key_is_refused_or_survives_saving(path, data, value):
    key = data.draw(st.sampled_from(list(dotted_keys(file_form(load_cell("demo"))))))
    try:
        cell = load_cell("demo", [f"{key}={json.dumps(value)}"])
    except peg.DocumentError as error:
        problems = error.problems
    else:
        path.write_text(dump_cell(cell), encoding="utf-8")
        assert load_cell(path) == cell
        return
    assert all(problem.where and problem.message for problem in problems)


@settings(quick, max_examples=40)
@given(st.floats(2, 200), st.floats(-360, 360), st.floats(0.5, 26))
def test_numbers_in_every_unit_survive_saving_exactly(path, size, yaw, stiffness):
    overrides = [
        f"part.size_mm={size}",
        f"hole.rpy_deg=[0, 0, {yaw}]",
        f"world.stiffness_n_mm={stiffness}",
    ]
    cell = load_cell("blind", overrides)
    assert cell.part.size == pytest.approx(size / 1000, rel=1e-14)
    path.write_text(dump_cell(cell))
    assert load_cell(path) == cell


noise = st.binary(max_size=4) | st.text("[]{}:,&*!|>'\"%@#?-.\n\t 01e\\", max_size=6).map(
    str.encode
)


@quick
@given(st.integers(0, 450), st.integers(0, 20), noise)
def test_a_damaged_file_never_ends_in_a_traceback(path, start, length, inserted):
    text = find_cell("demo").read_bytes()
    path.write_bytes(text[:start] + inserted + text[start + length :])
    with suppress(peg.DocumentError):
        assert load_cell(path).arm.type == "mujoco"
