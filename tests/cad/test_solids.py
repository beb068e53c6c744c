"""Pegs and holes from STL, OBJ and STEP files."""

import sys

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from peg_sdk import InputError, Part
from peg_sdk.settings.features import Hub
from tests.cad.files import (
    ELL,
    circle,
    plate,
    read,
    saved,
    solid,
    step_of_turned,
    strays_mm,
    turned,
)

DOWEL = ((7, 0), (8, 0.5), (8, 30))
QUARTER_TURNS = Rotation.create_group("O").as_matrix().round()


@settings(max_examples=24, derandomize=True, deadline=None)
@given(
    st.integers(0, 23),
    st.sampled_from([("stl", 1), ("stl", 1e-3), ("stl_ascii", 1), ("obj", 1e-3), ("obj", 1)]),
    st.floats(-2000, 2000),
    st.integers(15, 90),
)
def test_a_dowel_is_read_in_any_pose_format_and_faceting(tmp_path_factory, turn, how, far, count):
    kind, scale = how
    triangles = scale * (turned(*DOWEL, count=count) @ QUARTER_TURNS[turn] + far)
    part = read(saved(tmp_path_factory.mktemp("mesh") / f"pin.{kind[:3]}", triangles, kind))
    assert (part.shape, part.size) == ("circle", 0.008)
    assert part.chamfer == pytest.approx(5e-4, abs=1.1e-5)


@pytest.mark.parametrize(
    ("axis", "right", "up"),
    [("-z", "x", "y"), ("+z", "x", "-y"), ("-y", "x", "-z"), ("+y", "x", "z"), ("-x", "y", "z")],
)
def test_no_axis_mirrors_an_outline(tmp_path, axis, right, up):
    x, y = (np.eye(3)["xyz".index(it[-1])] * (-1 if it[0] == "-" else 1) for it in (right, up))
    triangles = solid((ELL, 0), (ELL, 30)) @ np.array((x, y, np.cross(x, y)))
    path = saved(tmp_path / "ell.stl", triangles)
    assert strays_mm(read(path, file_axis=axis).outline, ELL) < 1e-3
    with pytest.raises(InputError, match=rf"file_axis: \{axis}  # an outline of 12 x 9 mm"):
        read(path)


def test_a_bar_goes_in_lengthwise_and_a_block_must_be_told(tmp_path):
    box = np.array(((0, 0), (12, 0), (12, 11), (0, 11)))
    assert read(saved(tmp_path / "a.obj", solid((box, 0), (box, 40)))).size == (0.012, 0.011)
    with pytest.raises(InputError, match=r"file_axis: -x  # a rectangle of 11 x 14 mm"):
        read(saved(tmp_path / "b.obj", solid((box, 0), (box, 14))))


@pytest.mark.parametrize(
    ("profile", "chamfer_mm"),
    [
        ([(8, 0), (8, 20), (14, 20), (14, 23)], 0),
        ([(8, 0), (8, 3), (6, 3), (6, 4), (8, 4), (8, 10), (14, 10), (14, 12)], 0),
        ([(7, 0), (8, 2), (8, 30)], 0.5),
        (
            [(6 + 2 * np.sin(a), 1 - np.cos(a)) for a in np.linspace(0, np.pi / 2, 9)] + [(8, 30)],
            0.64,
        ),
    ],
    ids=["head", "groove and shoulder", "long lead-in", "rounded end"],
)
def test_a_pin_is_read_from_the_end_that_can_go_in(tmp_path, profile, chamfer_mm):
    part = read(saved(tmp_path / "pin.stl", -turned(*profile)))
    assert (part.size, part.read_from) == (0.008, "pin.stl (unit mm, axis +z)")
    assert 1e3 * part.chamfer == pytest.approx(chamfer_mm, abs=0.011)


def test_an_end_that_cannot_be_read_is_not_passed_over(tmp_path):
    with pytest.raises(InputError, match=r"\+z  # a circle of 9 mm\n.*-z  # has no straight sides"):
        read(saved(tmp_path / "pin.stl", turned((8, 0), (9, 20), (9, 40))))


def test_a_curved_wall_may_be_faceted_differently_at_each_end(tmp_path):
    def with_flat(shift):
        angles = np.linspace(0.6, 2 * np.pi - 0.6, 19) + np.r_[0, np.full(17, shift), 0]
        return 6 * np.column_stack((np.cos(angles), np.sin(angles)))

    path = saved(tmp_path / "shaft.stl", solid((with_flat(0), 0), (with_flat(0.1), 40)))
    assert strays_mm(read(path, file_axis="-z").outline, with_flat(0)) < 0.01


@pytest.mark.parametrize("kind", ["obj", "stl_ascii"])
def test_a_byte_order_mark_or_a_name_in_any_encoding_changes_nothing(tmp_path, kind):
    path = saved(tmp_path / f"pin.{kind[:3]}", turned(*DOWEL), kind)
    expected, lines = read(path), path.read_bytes().splitlines()
    lines = [line + b" St\xfcck" * line.startswith(b"solid") for line in lines if b"#" not in line]
    path.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines) + b"\r\n# \xd8 8")
    assert read(path) == expected


def block(width, height, low, high, at=(0, 0)):
    ring = at + np.array(((1, -1), (1, 1), (-1, 1), (-1, -1))) * (width / 2, height / 2)
    return solid((ring, low), (ring, high))


def plug(second=((3, 0), (4, 0.5), (4, 17)), body_at=(100, 0)):
    pins = turned((3, 0), (4, 0.5), (4, 17), at=(90.5, 0)), turned(*second, at=(109.5, 0))
    return np.concatenate((*pins, block(34, 14, 16, 26, body_at)))


STEPPED = ((5.2, 0), (6, 0.4), (6, 5.8), (6.4, 6), (9, 6), (10, 6.5), (10, 16), (16, 16), (16, 20))


def test_steps_and_the_shoulder_that_seats_are_read(tmp_path):
    path = saved(tmp_path / "pin.stl", turned(*STEPPED))
    part = read(path, depth=0.016, fit="H8/f7")
    (step,) = part.steps
    assert (part.size, part.chamfer, part.shoulder.size) == (0.006, 0.0004, 0.016)
    assert (step.size, step.height, step.depth, step.chamfer) == (0.01, 0.006, 0.01, 0.0005)
    assert (step.clearance, part.mating.seats_on_shoulder) == (13e-6, True)
    assert read(path, depth=0.014).shoulder is None
    assert not read(path, depth=0.005, file_axis="-z").has_features
    stated = (evolve(step, depth=0.0105),)
    assert read(path, depth=0.016, steps=stated).steps == stated


def test_like_pins_are_read_with_their_body(tmp_path):
    part = read(saved(tmp_path / "plug.obj", plug()), depth=0.016)
    assert sorted(part.pins) == [(-0.0095, 0), (0.0095, 0)]
    assert (part.size, part.chamfer, part.shoulder.size) == (0.004, 0.0005, (0.034, 0.014))


@pytest.mark.parametrize(
    ("triangles", "keys", "message"),
    [
        (plug(((5, 0), (5, 17))), {}, "has pins that differ"),
        (plug(((4, 3), (4, 17))), {}, "from 3 mm on that is off the tip's axis"),
        (plug(body_at=(102, 0)), {}, "shoulder that is off the axis; state part.shoulder"),
        (plug(), {"depth": 0.02}, "if that is a shoulder that seats, set depth_mm: 16"),
        (turned(*STEPPED), {"depth": 0.0165}, "set depth_mm: 16"),
        (turned(*STEPPED), {"hole_size": 0.0061}, "counterbore is not known; state part.steps"),
    ],
)
def test_features_that_a_part_cannot_have_are_refused(tmp_path, triangles, keys, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path / "part.stl", triangles), **{"depth": 0.016, "file_axis": "-z"} | keys)


def test_a_held_bore_and_its_fixed_shaft_are_read_from_the_ends_that_meet(tmp_path):
    levels = [(circle(size), z) for size, z in ((10.7, 0), (10.1, 0.3), (10.1, 12))]
    part = read(
        saved(tmp_path / "shaft.stl", turned((10, 0), (10, 29.5), (9, 30))),
        file_axis="-z",
        hole_file=saved(tmp_path / "gear.stl", plate(12, levels)),
        hole_file_axis="-z",
        hub=Hub(shape="square", size=0.06, length=0.012),
    )
    assert (part.chamfer, part.hole_chamfer, part.clearance) == (0.0005, 0.0003, 0.0001)


def test_a_stated_chamfer_stands(tmp_path):
    path = saved(tmp_path / "pin.stl", turned(*DOWEL))
    assert [read(path, chamfer=width).chamfer for width in (0.0, 2e-4)] == [0, 2e-4]


def test_inches_are_not_told_from_centimetres(tmp_path):
    path = saved(tmp_path / "pin.stl", turned((0.5, 0), (0.5, 2)))
    with pytest.raises(InputError, match=r"unit: cm  # 5 x 5 x 20 mm\n.*inch  # 12.7 x 12.7 x 50"):
        read(path)
    assert read(path, file_unit="inch").size == 0.0127


def test_a_hole_is_chosen_from_a_plate_with_its_chamfer(tmp_path):
    def hole(size, at):
        return [(circle(size + more, at=at), z) for more, z in ((0, 0), (0, 11.4), (1.2, 12))]

    path = saved(tmp_path / "plate.stl", plate(12, hole(8.1, (-15, 0)), hole(12, (15, 0))))
    keys = {"shape": "circle", "size": 0.008, "depth": 0.01, "hole_file": path}
    with pytest.raises(InputError, match=r"hole_file_contour: 2  # a circle of 8.1 mm at \(-15, 0"):
        Part(**keys)
    part = Part(**keys, hole_file_contour=2)
    assert (part.hole_size, part.hole_chamfer, part.clearance) == (0.0081, 0.0006, 0.0001)


def test_a_counterbore_is_not_taken_for_the_hole(tmp_path):
    levels = [(circle(size), z) for size, z in ((5, 0), (5, 8), (8.1, 8), (8.1, 12))]
    path = saved(tmp_path / "plate.stl", plate(12, levels))
    with pytest.raises(InputError, match="no hole along -z that keeps its width for 10 mm"):
        Part(shape="circle", size=0.008, depth=0.01, hole_file=path, hole_file_axis="-z")


def test_a_step_file_is_read_or_names_the_extra(tmp_path, monkeypatch):
    (path := tmp_path / "pin.STEP").write_text(step_of_turned(*DOWEL))
    part = read(path, fit="H7/g6")
    assert (part.shape, part.size, part.chamfer) == ("circle", 0.008, 0.0005)
    monkeypatch.setitem(sys.modules, "cascadio", None)
    with pytest.raises(InputError, match=r"pip install 'peg-sdk\[step\]'"):
        read(path)


@pytest.mark.parametrize(
    ("triangles", "keys", "message"),
    [
        (turned((8, 0), (9, 20), (9, 25)), {"file_axis": "-z"}, "no straight sides from 0 mm"),
        (turned((8, 0), (9, 30)), {"file_axis": "-z"}, "no straight sides from 0 mm on"),
        (turned(*DOWEL) @ Rotation.from_rotvec((0.3, 0.2, 0)).as_matrix(), {}, "must be x, y or z"),
        (turned(*DOWEL), {"depth": 0.04, "file_unit": "mm"}, "30 mm long, less than the depth"),
        (
            turned((30, 0), (30, 40)),
            {"file_unit": "cm"},
            "^file: size as read from pin.stl .* is outside",
        ),
        (turned(*DOWEL), {"file_unit": "yard"}, "^file_unit: must be one of mm"),
        (turned(*DOWEL), {"shape": "circle"}, "^shape: file gives the outline too"),
        (turned(*DOWEL), {"file_contour": 1}, "^file_contour: .* is a solid"),
        (turned(*DOWEL), {"hole_file_unit": "m"}, "^hole_file_unit: goes with hole_file"),
    ],
)
def test_what_cannot_be_a_peg_is_refused(tmp_path, triangles, keys, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path / "pin.stl", triangles), **keys)


@pytest.mark.parametrize("suffix", ["dxf", "stl", "obj", "step"])
@pytest.mark.parametrize("content", [b"", b"\xff\x00 no part" * 99, None])
def test_a_damaged_or_missing_file_is_refused(tmp_path, suffix, content):
    path = tmp_path / f"part.{suffix}"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"^file: .*(export it again|is not a file)"):
        read(path)


def test_a_file_past_a_limit_is_refused_unparsed(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh", None)
    (path := tmp_path / "fine.obj").write_bytes(b"\nf 1 2 3" * 500_001)
    with pytest.raises(InputError, match="500,001 triangles, and the limit is 500,000"):
        read(path)
    with (path := tmp_path / "large.dxf").open("wb") as file:
        file.truncate(10_100_000)
    with pytest.raises(InputError, match=r"10\.1 MB, and the limit is 10"):
        read(path)
