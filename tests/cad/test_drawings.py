"""Outlines from DXF files."""

import math

import ezdxf
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import InputError, Part
from tests.cad.files import ELL, read, strays_mm

SLOT = Part(shape="slot", size=(0.02, 0.008), clearance=1e-5, depth=0.01).outline.points * 1e3


@pytest.fixture
def space():
    return ezdxf.new(units=ezdxf.units.MM).modelspace()


@pytest.fixture
def path_of(tmp_path):
    def save(space, **how):
        space.doc.saveas(tmp_path / "part.dxf", **how)
        return tmp_path / "part.dxf"

    return save


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.permutations(range(5)), st.floats(-1e4, 1e4), st.sampled_from([(1, 25.4), (4, 1)]))
def test_loose_lines_and_arcs_join_in_any_order_place_and_unit(tmp_path_factory, order, far, unit):
    space, mm = ezdxf.new(units=unit[0]).modelspace(), unit[1]

    def at(x, y):
        return np.round((far + x / mm, far + y / mm), 5).tolist()

    mirrored = {"extrusion": (0, 0, -1)}
    strokes = [
        lambda: space.add_line(at(-6, 4), at(6, 4)),
        lambda: space.add_line(at(6, 4), at(-6, 4)),
        lambda: space.add_line(at(-6, -4), at(6, -4)),
        lambda: space.add_arc(at(6, 0), 4 / mm, -90, 90),
        lambda: space.add_arc(
            np.multiply(at(-6, 0), (-1, 1)), 4 / mm, -90, 90, dxfattribs=mirrored
        ),
    ]
    for index in order:
        strokes[index]()
    space.doc.saveas(path := tmp_path_factory.mktemp("dxf") / "slot.dxf")
    assert strays_mm(read(path).outline, SLOT) < 0.007


def test_a_polyline_with_bulges_in_a_turned_block_is_read(space, path_of):
    corners = [(-4, -6, 1), (4, -6, 0), (4, 6, 1), (-4, 6, 0)]
    space.doc.blocks.new("slot").add_lwpolyline(corners, "xyb", close=True)
    space.add_blockref("slot", (500, 70), {"rotation": 90})
    outline = read(path_of(space, fmt="bin")).outline
    assert (strays_mm(outline, SLOT) < 0.007, outline.symmetry) == (True, 2)


@pytest.mark.parametrize(
    "draw",
    [
        lambda space: space.add_circle((7, 7), 5),
        lambda space: [space.add_arc((7, 7), 5, start, start + 120) for start in (0, 120, 240)],
        lambda space: space.add_polyline2d([(0, 0, 1), (10, 0, 1)], "xyb", close=True),
        lambda space: space.add_circle((7, 7), 5).to_spline(),
        lambda space: space.add_circle((7, 7), 5).to_ellipse(),
    ],
)
def test_a_circle_stays_round_however_it_is_drawn_and_takes_a_fit(space, path_of, draw):
    draw(space)
    part = read(path_of(space), fit="H7/g6")
    assert (part.shape, part.size, part.clearance) == ("circle", 0.01, 5e-6)


def test_a_small_flat_is_not_rounded_away(space, path_of):
    half = math.acos(4.95 / 5)
    arc = space.add_arc((0, 0), 5, math.degrees(half), -math.degrees(half))
    space.add_line(arc.start_point, arc.end_point)
    assert read(path_of(space)).outline.symmetry == 1


def test_notes_dimensions_centre_lines_and_a_frame_are_left_out(space, path_of):
    space.add_lwpolyline(ELL, close=True)
    space.add_line((-3, 4), (15, 4))
    space.add_text("Ø 12 H7").set_placement((1, 1))
    space.add_linear_dim((0, -5), (0, 0), (12, 0)).render()
    space.add_circle((0, 0), 20, {"linetype": "CENTER"})
    space.add_lwpolyline([(-20, -20), (277, -20), (277, 190), (-20, 190)], close=True)
    space.add_circle((40, 40), 4, {"layer": "Notes"})
    space.doc.layers.add("old").off()
    space.add_circle((0, 0), 9, {"layer": "old"})
    assert strays_mm(read(path := path_of(space)).outline, ELL) < 1e-3
    assert strays_mm(read(path, file_axis="+z").outline, ELL * (1, -1)) < 1e-3


def test_an_outline_may_span_layers(space, path_of):
    space.add_lwpolyline(ELL[:4], dxfattribs={"layer": "a"})
    space.add_lwpolyline([*ELL[3:], ELL[0]], dxfattribs={"layer": "b"})
    assert strays_mm(read(path_of(space)).outline, ELL) < 1e-3


def test_several_contours_are_listed_and_chosen_by_number(space, path_of):
    space.add_circle((0, 0), 4)
    space.add_circle((0, 0), 4.05, {"layer": "plate"})
    listed = r"file_contour: 1  # a circle of 8.1 mm at \(0, 0\), layer plate\n.*: 2  # .* of 8 mm"
    for contour in (None, 3):
        with pytest.raises(InputError, match=listed):
            read(path := path_of(space), file_contour=contour)
    part = read(path, file_contour=2, hole_file=path, hole_file_contour=1)
    assert part.clearance == pytest.approx(1e-4)


@pytest.mark.parametrize(("version", "header"), [("R12", 0), ("R2010", 0), ("R2010", 6)])
def test_a_unit_that_is_not_stated_is_taken_only_if_no_other_could_be(path_of, version, header):
    document = ezdxf.new(version, units=header)
    drawn = document.modelspace().add_circle((0, 0), 10)
    assert read(path_of(document.modelspace())).size == 0.02
    drawn.dxf.radius = 1.5
    with pytest.raises(InputError, match=r"(?s)file_unit: mm  # a circle of 3 mm.*inch  # .*76\.2"):
        read(path := path_of(document.modelspace()))
    assert read(path, file_unit="inch").size == 0.0762


@pytest.mark.parametrize(
    ("corners", "message"),
    [
        ([*ELL, (0, 0.5)], r"is open by 0.5 at \(0, 0"),
        ([(0, 0), (12, 0), (0, 9), (9, 9), (0, 0)], "crosses itself"),
    ],
)
def test_a_broken_outline_is_not_replaced_by_the_bore_in_it(space, path_of, corners, message):
    space.add_lwpolyline(corners)
    space.add_circle((3, 2), 1.2)
    with pytest.raises(InputError, match=message):
        read(path_of(space))


def test_an_empty_or_endless_drawing_is_refused(space, path_of):
    with pytest.raises(InputError, match="has no closed outline"):
        read(path_of(space))
    space.doc.blocks.new("itself").add_blockref("itself", (1, 1))
    space.add_blockref("itself", (0, 0))
    with pytest.raises(InputError, match="is no sound DXF file"):
        read(path_of(space))
