"""Writing values into a cell as people really keep one."""

from io import StringIO

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from peg_sdk import InputError, load_cell
from peg_sdk.commissioning import update_cell
from peg_sdk.commissioning.editing import rounded
from peg_sdk.commissioning.splicing import spliced

REST = """\
part: {shape: circle, size_mm: 20, clearance_mm: 1, depth_mm: 20}   # Ø 20, größer
arm: {type: mujoco}
force_sensor: {type: mujoco}
"""
HOLE = {"hole.position_mm": [500.5, -3.0, 41.0], "hole.rpy_deg": [0.0, 0.0, 12.5]}

BEFORE_AND_AFTER = [
    (
        "hole:\n    position_mm: [550,100,  40] # taught\n\n# The rest\n",
        "hole:\n    position_mm: [500.5,-3.0,  41.0] # taught\n    rpy_deg: [0.0, 0.0, 12.5]\n"
        "\n# The rest\n",
    ),
    (
        "hole: {position_mm: [550, 100, 40]}  # one line\n",
        "hole: {position_mm: [500.5, -3.0, 41.0], rpy_deg: [0.0, 0.0, 12.5]}  # one line\n",
    ),
    (
        "hole:\n  rpy_deg: [0, 0, 0]\n  position_mm:\n  - 550  # x\n  - 100\n  - 40  # z\n# End\n",
        "hole:\n  rpy_deg: [0.0, 0.0, 12.5]\n  position_mm:\n  - 500.5  # x\n  - -3.0\n"
        "  - 41.0  # z\n# End\n",
    ),
]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text(REST + BEFORE_AND_AFTER[0][0], encoding="utf-8")
    return path


@pytest.mark.parametrize(("before", "after"), BEFORE_AND_AFTER)
@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("\ufeff" + "# as long as an outline: größer\n" * 3000, "utf-16-le", "\r\n"),
    ],
    ids=len,
)
def test_nothing_changes_but_the_values(path, before, after, head, encoding, newline):
    path.write_text(head + REST + before, encoding=encoding, newline=newline)
    update_cell(path, HOLE)
    assert path.read_bytes() == (head + REST + after).replace("\n", newline).encode(encoding)
    assert list(path.parent.iterdir()) == [path]


def test_missing_sections_are_added_to_a_file_without_a_last_newline(path):
    path.write_text(path.read_text().rstrip() + "\nsafety:  # none yet")
    update_cell(
        path, {"tool.mass_kg": 0.5, "mounts.force_sensor.sign": -1, "safety.max_force_n": 20}
    )
    cell = load_cell(path)
    assert (cell.tool.mass, cell.mounts.force_sensor.sign, cell.safety.max_force) == (0.5, -1, 20)
    assert "# none yet" in path.read_text()


@pytest.mark.parametrize("head", ["", "format: 1\n"])
def test_a_cell_of_the_first_format_stays_one_and_takes_new_keys(path, head):
    path.write_text(head + path.read_text() + "camera: mujoco\nlocator: {chamfer_mm: 0.7}\n")
    update_cell(path, HOLE | {"mounts.force_sensor.compensated": True})
    cell = load_cell(path)
    assert (cell.part.hole_chamfer, cell.mounts.force_sensor.compensated) == (0.0007, True)


def test_a_measured_angle_that_looks_like_radians_is_written_so_that_it_loads(path):
    hole = evolve(load_cell(path).hole, rpy=np.radians((1.571, 0.004, 0)))
    update_cell(path, rounded("hole", hole, {"rpy_deg": 3}))
    assert np.allclose(load_cell(path).hole.pose_in_base.rotation, hole.pose_in_base.rotation)


def test_a_section_given_by_its_type_alone_takes_an_option(path):
    path.write_text(path.read_text() + "world: mujoco  # short\n")
    update_cell(path, {"world.delay_ms": 40})
    assert load_cell(path).world.options.delay == 0.04


@pytest.mark.parametrize(("text", "message"), [("", "found nothing"), ("a:\n\tb: 1", "has a tab")])
def test_a_file_that_is_no_cell_is_refused_by_its_own_fault(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        update_cell(path, HOLE)


def test_a_link_and_the_files_mode_survive(path):
    path.chmod(0o640)
    link = path.with_name("link.yaml")
    link.symlink_to(path)
    update_cell(link, HOLE)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640
    assert load_cell(path).hole.position[0] == pytest.approx(0.5005)


def test_a_change_that_would_break_the_cell_leaves_it_alone(path):
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"(?s)cell.yaml is unchanged.*cell.yaml:5.*workspace"):
        update_cell(path, {"hole.position_mm": [4000, 0, 0]})
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_full_disk_leaves_the_cell_whole(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="cannot be written: No space"):
        update_cell(path, HOLE)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_value_shared_through_an_anchor_is_not_changed_in_both_places(path):
    shared = "tool: {rpy_deg: &zero [0, 0, 0]}\nhole: {position_mm: [550, 0, 9], rpy_deg: *zero}\n"
    path.write_text(REST + shared)
    with pytest.raises(InputError, match=r"hole\.rpy_deg shares a YAML anchor"):
        update_cell(path, HOLE)


def test_a_shipped_cell_is_never_changed():
    with pytest.raises(InputError, match="peg-skill init"):
        update_cell("blind", HOLE, rehearse=True)


values = st.none() | st.integers(-9, 9) | st.lists(st.integers(-9, 9), max_size=3)
names = st.sampled_from("abc")
documents = st.dictionaries(names, values | st.dictionaries(names, values), min_size=1)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(documents, st.sampled_from([True, False, None]), names, names, values)
def test_splicing_sets_one_value_in_any_layout(document, flow, outer, inner, value):
    yaml, stream = YAML(typ="safe", pure=True), StringIO()
    yaml.default_flow_style = flow
    yaml.dump(document, stream)
    text = spliced(stream.getvalue(), [outer, inner], value)
    section = document.get(outer)
    section = section if isinstance(section, dict) else {}
    assert yaml.load(text) == document | {outer: section | {inner: value}}
