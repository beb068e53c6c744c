import math

import numpy as np
import pytest
import shapely

from peg_sdk import InputError, Outline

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
