"""Outlines that are made of several: pins in a pattern, and keys around a shaft."""

import math
from typing import TYPE_CHECKING

import numpy as np

from peg_sdk.geometry.outline import FINEST, Outline
from peg_sdk.geometry.rotation import Array

if TYPE_CHECKING:
    import shapely


def hull_of(outline: Outline, centers: Array) -> Outline:
    """Return the convex hull of an outline's copies at some points, shape (n, 2)."""
    import shapely  # Here, so that named shapes validate without it.

    corners = (outline.points + centers[:, None]).reshape(-1, 2)
    return _outline_of(shapely.multipoints(corners).convex_hull, outline.tolerance)


def spokes(count: int, width: float, reach: float) -> Outline:
    """Return evenly spaced bars that run from the origin out to `reach`, the first along +x."""
    import shapely

    turns = np.exp(1j * math.tau * np.arange(count) / count)
    bars = np.outer(turns, np.array((0, reach, reach, 0)) + 0.5j * width * np.array((-1, -1, 1, 1)))
    areas = [shapely.Polygon(bar) for bar in np.stack((bars.real, bars.imag), axis=-1)]
    return _outline_of(shapely.union_all(areas, grid_size=1e-9), FINEST)


def keyed(circle: Outline, keys: Outline) -> Outline:
    """Return the outline around a circle and its keys."""
    import shapely

    # The circle's corners need not repeat from one key to the next.
    sagitta = circle.radius * (1 - math.cos(math.pi / len(circle.points)))
    whole = shapely.Polygon(circle.points).union(shapely.Polygon(keys.points))
    return _outline_of(whole, sagitta + FINEST)


def symmetry_of_pattern(centers: Array, tolerance: float) -> int:
    """Return in how many yaws of a full turn about the origin some points lie on one another."""
    points = centers @ (1, 1j)
    for order in range(len(points), 1, -1):
        turned = points * np.exp(1j * math.tau / order)
        if abs(turned[:, None] - points).min(axis=1).max() <= tolerance:
            return order
    return 1


def _outline_of(area: "shapely.Geometry", tolerance: float) -> Outline:
    import shapely

    ring = shapely.get_exterior_ring(shapely.orient_polygons(shapely.simplify(area, FINEST)))
    return Outline(shapely.get_coordinates(ring)[:-1], tolerance=tolerance)
