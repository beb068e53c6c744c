"""Each way to state a cross-section and its fit."""

import math
import pickle

import numpy as np
import pytest
import shapely
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import CrossSection, InputError, Outline, Part, SettingError, dump_cell, load_cell
from peg_sdk.geometry.iso_fits import limits_of

quick = settings(max_examples=25, derandomize=True, deadline=None)


def cell_with(keys):
    return load_cell("blind", [f"part={{depth_mm: 15, {keys}}}"])


def part(keys):
    return cell_with(keys).part


def extent_mm(outline):
    return 1e3 * np.ptp(outline.points, axis=0)


@pytest.mark.parametrize(
    ("keys", "area_mm2", "symmetry"),
    [
        ("shape: rectangle, size_mm: [12, 8]", 96, 2),
        ("shape: rectangle, size_mm: [12, 8], corner_radius_mm: 2", 80 + 4 * math.pi, 2),
        ("shape: slot, size_mm: [6, 20]", 84 + 9 * math.pi, 2),
        ("shape: slot, size_mm: [6, 6]", 9 * math.pi, math.inf),
        ("shape: square, size_mm: 10, corner_radius_mm: 1", 96 + math.pi, 4),
        ("shape: triangle, size_mm: 20, corner_radius_mm: 1", 97 * 3**0.5 + math.pi, 3),
        ("shape: hexagon, size_mm: 10, corner_radius_mm: 1", 48 * 3**0.5 + math.pi, 6),
        ("shape: semicircle, size_mm: 10", 12.5 * math.pi, 1),
        ("shape: circle, size_mm: 10", 25 * math.pi, math.inf),
    ],
)
def test_a_named_shape_has_its_area_and_symmetry(keys, area_mm2, symmetry):
    outline = part(f"{keys}, clearance_mm: 0.01").outline
    assert 1e6 * shapely.Polygon(outline.points).area == pytest.approx(area_mm2, rel=3e-3)
    assert outline.symmetry == symmetry


def test_an_oblong_s_sizes_are_along_x_and_y():
    slot = part("shape: slot, size_mm: [6, 20], clearance_mm: 0.2")
    assert extent_mm(slot.outline) == pytest.approx((6, 20))
    assert extent_mm(slot.opening) == pytest.approx((6.2, 20.2), abs=1e-3)


@quick
@given(st.integers(2, 40), st.floats(0, 7), st.booleans())
def test_a_spline_has_its_teeth_s_symmetry_unless_one_is_missing(teeth, yaw, is_keyed):
    angles = yaw + np.linspace(0, math.tau, 4 * teeth, endpoint=False)
    radii = np.tile((0.009, 0.009, 0.01, 0.01), teeth)
    radii[2:4] -= 0.001 * is_keyed
    points = (radii * (np.cos(angles), np.sin(angles))).T.round(6)
    assert Outline.from_points(points, 2e-6).symmetry == (1 if is_keyed else teeth)


@pytest.mark.parametrize(
    ("keys", "least_mm", "most_mm"),
    [
        ("shape: circle, size_mm: 7.986, hole_size_mm: 8.1", 0.114, 0.114),
        ("shape: circle, size_mm: 8, hole_size_mm: 8.01", 0.01, 0.01),
        ("shape: rectangle, size_mm: [7.964, 6.91], hole_size_mm: [8.144, 7.134]", 0.18, 0.224),
        ("shape: square, size_mm: 8, hole_size_mm: [8.1, 9]", 0.1, 1),
        ("shape: circle, size_mm: 8, hole_shape: slot, hole_size_mm: [11, 8.1]", 0.1, 3),
        ("shape: square, size_mm: 10, hole_shape: circle, hole_size_mm: 14.5", 0.358, 4.5),
        ("shape: semicircle, size_mm: 10, hole_shape: circle, hole_size_mm: 10.2", 0.2, 5.2),
        ("shape: square, size_mm: 10, corner_radius_mm: 2, hole_size_mm: 10.2", 0.2, 0.283),
    ],
)
def test_a_hole_of_its_own_gives_the_least_and_the_most_clearance(keys, least_mm, most_mm):
    found = part(keys)
    assert 1e3 * found.clearance == pytest.approx(least_mm, abs=1e-3)
    assert 1e3 * found.max_clearance == pytest.approx(most_mm, abs=2e-3)
    assert shapely.Polygon(found.opening.points).contains(shapely.Polygon(found.outline.points))


@quick
@given(st.floats(2e-5, 5e-4), st.floats(0, 0.003), st.floats(-0.5, 0.5))
def test_a_keyed_peg_is_centred_in_a_deeper_keyway_wherever_that_is_drawn(gap, deeper, origin):
    def keyed(height):
        return shapely.box(-0.005, -0.005, 0.005, 0.005) | shapely.box(0, 0, 0.003, height)

    hole = np.array(keyed(0.008 + deeper).buffer(gap, join_style="mitre").exterior.coords)
    found = CrossSection(points=list(keyed(0.008).exterior.coords), hole_points=hole + origin)
    assert found.clearance == pytest.approx(2 * gap, abs=3e-6)
    walls = shapely.LinearRing(found.opening.points)
    assert walls.distance(shapely.LinearRing(found.outline.points)) == pytest.approx(gap, abs=2e-6)


@pytest.mark.parametrize(
    ("fit", "size_mm", "hole_um", "shaft_um"),
    [
        ("H7/g6", 10, (0, 15), (-14, -5)),
        ("H7/g6", 10.5, (0, 18), (-17, -6)),
        ("H11/c11", 45, (0, 160), (-290, -130)),
        ("F8 / h7", 25, (20, 53), (-21, 0)),
        ("E7m6", 6, (20, 32), (4, 12)),
        ("K7/h6", 25, (-15, 6), (-13, 0)),
        ("N7/js6", 3, (-14, -4), (-3, 3)),
        ("P7-r6", 70, (-51, -21), (43, 62)),
    ],
)
def test_an_iso_fit_has_the_published_limits(fit, size_mm, hole_um, shaft_um):
    assert 1e6 * np.ravel(limits_of(fit, size_mm / 1e3)) == pytest.approx((*hole_um, *shaft_um))


def test_a_fit_is_planned_at_its_tightest():
    dowel = part("shape: circle, size_mm: 10, fit: H7/g6")
    assert (dowel.clearance, dowel.max_clearance, dowel.interference) == (5e-6, 29e-6, 0)
    assert dowel.outline.radius == pytest.approx(0.009995 / 2)
    assert extent_mm(dowel.opening) == pytest.approx((10, 10))
    assert evolve(dowel, size=0.02).clearance == 7e-6
    assert evolve(dowel, fit="H7/h6").clearance > 0
    assert CrossSection(shape="circle", size=0.01, fit="H7/p6").interference == 24e-6


@pytest.mark.parametrize(
    "keys",
    [
        "shape: circle, size_mm: 10, fit: H7/g6",
        "shape: slot, size_mm: [12, 6], hole_size_mm: [13, 6.1]",
        "shape: circle, size_mm: 5, hole_points_mm: [[0, 0], [10, 0], [5, 9]]",
    ],
)
def test_each_way_survives_a_file_and_a_worker(keys, tmp_path):
    cell = cell_with(keys)
    (path := tmp_path / "cell.yaml").write_text(dump_cell(cell))
    for again in (load_cell(path).part, pickle.loads(pickle.dumps(cell.part))):
        assert (again, again.clearance) == (cell.part, cell.part.clearance)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("shape: circle, size_mm: 8", "part.clearance_mm: is missing; state one of .* fit"),
        ("size_mm: 8, clearance_mm: 1", "part.shape: is missing"),
        ("shape: circle, size_mm: 8, clearance_mm: 1, fit: H7/g6", "part.fit: .*keep one"),
        ("shape: circle, size_mm: 8, fit: g6/H7", "part.fit: .*hole's class comes first"),
        ("shape: circle, size_mm: 8, fit: H7", "part.fit: 'H7' is no ISO fit"),
        ("shape: circle, size_mm: 8, fit: H7/z6", "part.fit: the tables have letters"),
        ("shape: circle, size_mm: 8, fit: H7/p6", "part.fit: .*0.024 mm too tight"),
        ("shape: slot, size_mm: [8, 4], fit: H7/g6", "part.fit: is only for a circle"),
        ("shape: slot, size_mm: 8, clearance_mm: 1", "part.size_mm: a slot takes two sizes"),
        ("shape: square, size_mm: [8, 4], clearance_mm: 1", "need shape: rectangle"),
        ("shape: square, size_mm: 8, corner_radius_mm: 5, clearance_mm: 1", "room for 4 mm"),
        ("shape: circle, size_mm: 8, corner_radius_mm: 1, clearance_mm: 1", "is only for a square"),
        ("shape: circle, size_mm: 8, hole_size_mm: 7.9", "part.hole_size_mm: .*does not go into"),
        ("shape: slot, size_mm: [8, 4], hole_size_mm: [4.1, 8.1]", "lie the same way"),
        ("shape: slot, size_mm: [8, 4], hole_size_mm: 9", "part.hole_size_mm: a slot takes two"),
        ("shape: circle, size_mm: 8, hole_size_mm: 81", "73 mm of clearance"),
        ("shape: circle, size_mm: 8, clearance_mm: 1, hole_shape: slot", "goes with hole_size_mm"),
        ("shape: square, size_mm: 8, hole_size_mm: 8.1, hole_corner_radius_mm: 1", "does not go"),
        ("shape: circle, size_mm: 8, hole_points_mm: [[0, 0], [9, 9]]", "part.hole_points_mm: an"),
    ],
)
def test_a_fit_that_cannot_be_is_refused_at_its_key(keys, message):
    with pytest.raises(InputError, match=message):
        part(keys)


def test_python_names_the_argument_at_fault():
    with pytest.raises(SettingError, match=r"^clearance: 0\.1 is outside"):
        Part(shape="circle", size=0.01, clearance=0.1, depth=0.01)
