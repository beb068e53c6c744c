"""Outlines that are made of several: pins in a pattern, and keys around a shaft."""

import math

import numpy as np

from peg_sdk.geometry.outline import FINEST, Outline
from peg_sdk.geometry.rotation import Array


def hull_of(outline: Outline, centers: Array) -> Outline:
    """Return the convex hull of an outline's copies at some points, shape (n, 2)."""
    import shapely  # Here, so that named shapes validate without it.

    corners = (outline.points + centers[:, None]).reshape(-1, 2)
    hull = shapely.orient_polygons(shapely.multipoints(corners).convex_hull)
    return Outline(shapely.get_coordinates(hull)[:-1], tolerance=outline.tolerance)


def keyed(circle: Outline, count: int, width: float, reach: float) -> Outline:
    """Return a circle with keys that end `reach` from its centre, the first along +x."""
    import shapely

    turns = np.exp(1j * math.tau * np.arange(count) / count)
    keys = np.outer(turns, np.array((0, reach, reach, 0)) + 0.5j * width * np.array((-1, -1, 1, 1)))
    areas = map(shapely.Polygon, np.stack((keys.real, keys.imag), axis=-1))
    whole = shapely.union_all([shapely.Polygon(circle.points), *areas]).simplify(FINEST)
    # The circle's corners need not repeat from one key to the next.
    sagitta = circle.radius * (1 - math.cos(math.pi / len(circle.points)))
    corners = shapely.get_coordinates(shapely.orient_polygons(whole))[:-1]
    return Outline(corners, tolerance=sagitta + FINEST)


def symmetry_of_pattern(centers: Array, tolerance: float) -> int:
    """Return in how many yaws of a full turn about the origin some points lie on one another."""
    points = centers @ (1, 1j)
    for order in range(len(points), 1, -1):
        turned = points * np.exp(1j * math.tau / order)
        if abs(turned[:, None] - points).min(axis=1).max() <= tolerance:
            return order
    return 1
