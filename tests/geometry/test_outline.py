import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_sdk import InputError, Outline, Part

ELL = [(0, 0), (0.03, 0), (0.03, 0.01), (0.01, 0.01), (0.01, 0.03), (0, 0.03)]


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ("circle", math.pi / 4),
        ("square", 1),
        ("triangle", math.sqrt(3) / 4),
        ("hexagon", math.sqrt(3) / 2),
        ("semicircle", math.pi / 8),
    ],
)
def test_a_named_shape_is_centred_sized_and_has_a_flat_toward_minus_y(shape, area):
    points = Outline.named(shape, 0.03).points
    polygon = shapely.Polygon(points)
    assert polygon.exterior.is_ccw
    assert np.allclose(polygon.centroid.coords[0], 0, atol=1e-9)
    assert polygon.area == pytest.approx(area * 0.03**2, rel=0.004)
    assert np.isclose(points[:, 1], points[:, 1].min()).sum() == 2


@pytest.mark.parametrize("points", [ELL, ELL[::-1], [*ELL, ELL[0]]])
def test_points_in_any_order_give_one_centred_outline(points):
    polygon = shapely.Polygon(Outline.from_points(points).points)
    assert polygon.exterior.is_ccw
    assert len(polygon.exterior.coords) == 7
    assert np.allclose(polygon.bounds, (-0.011, -0.011, 0.019, 0.019))


def test_growing_keeps_corners_sharp():
    assert np.allclose(np.abs(Outline.named("square", 0.03).grown(0.0005).points), 0.0155)


def test_crossing_edges_are_refused():
    with pytest.raises(InputError, match="edges cross"):
        Outline.from_points([(0, 0), (0.01, 0.01), (0.01, 0), (0, 0.01)])


def test_an_outline_that_touches_itself_is_refused():
    bow_tie = [(0, 0), (0.01, 0.01), (0.02, 0), (0.02, 0.02), (0.01, 0.01), (0, 0.02)]
    with pytest.raises(InputError, match="edges cross, touch"):
        Outline.from_points(bow_tie)


def polygon_part(points, clearance):
    return Part(shape="polygon", points=points, clearance=clearance, depth=0.02)


def around(radii, start=0.0):
    angles = start + np.linspace(0, math.tau, len(radii), endpoint=False)
    return (radii * np.array((np.cos(angles), np.sin(angles)))).T


seeds, clearances = st.integers(0, 10**6), st.sampled_from([2e-5, 1e-4, 5e-4, 5e-3])
quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)


@quick
@given(seeds, clearances, st.integers(3, 8), st.sampled_from([6, 40, 300]))
def test_points_along_edges_go_and_corners_stay(seed, clearance, sides, per_edge):
    rng = np.random.default_rng(seed)
    corners = around(np.full(sides, 0.011), rng.choice([0, rng.random()]))
    points = np.linspace(corners, np.roll(corners, -1, 0), per_edge, endpoint=False, axis=1)
    points = np.roll(points.reshape(-1, 2).round(6), rng.integers(per_edge), axis=0)
    outline = polygon_part(points[:: rng.choice([1, -1])], clearance).outline
    assert (len(outline.points), outline.is_round) == (sides, False)


@quick
@given(seeds, clearances, st.sampled_from([200, 3000]))
def test_a_thinned_outline_is_true_to_a_small_share_of_the_clearance(seed, clearance, count):
    rng, angles = np.random.default_rng(seed), np.linspace(0, math.tau, count, endpoint=False)
    points = around(0.02 + 0.004 * np.sin(rng.integers(2, 6) * angles + rng.random())).round(6)
    part = polygon_part(points, clearance)
    given_ring = shapely.points(points - shapely.Polygon(points).centroid.coords[0])
    astray = shapely.distance(shapely.LinearRing(part.outline.points), given_ring).max()
    assert astray < max(clearance / 30, 2e-6)
    assert not part.outline.is_round


@quick
@given(st.floats(0.001, 0.1), clearances, st.sampled_from([1000, 3000]))
def test_a_sliced_circle_is_round_and_fits_its_opening_at_any_yaw(radius, clearance, count):
    points = (around(np.full(count, radius)) + 0.3).round(6)
    part = polygon_part(points, clearance)
    assert part.outline.is_round
    assert shapely.LinearRing(part.opening.points).distance(shapely.Point(0, 0)) > radius
    assert not polygon_part(points * (1, 1.06), clearance).outline.is_round


@quick
@given(st.floats(0.002, 0.2), clearances, st.sampled_from(["circle", "semicircle"]))
def test_an_opening_clears_the_true_arc_by_half_the_clearance(size, clearance, shape):
    part = Part(shape=shape, size=size, clearance=clearance, depth=0.02)
    angles = np.linspace(0, math.tau if shape == "circle" else math.pi, 961)
    center = (0, 0 if shape == "circle" else part.outline.points[:, 1].min())
    arc = shapely.LineString(size / 2 * np.column_stack((np.cos(angles), np.sin(angles))) + center)
    opening = shapely.Polygon(part.opening.points)
    assert opening.contains(arc)
    assert opening.exterior.distance(arc) == pytest.approx(clearance / 2, rel=1e-6)


def test_an_outline_past_a_limit_is_refused():
    with pytest.raises(InputError, match="3 to 50,000 points, not 50,001"):
        Outline.from_points(around(np.full(50_001, 0.02)))
    with pytest.raises(InputError, match=r"takes 2,000 corners .* the limit is 1,024"):
        polygon_part(around(0.02 + 0.001 * (np.arange(2000) % 2)), 1e-4)
