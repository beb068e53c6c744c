"""Reduce the points of a drawing or a mesh slice to the corners that shape it."""

import numpy as np
import shapely

from peg_sdk.errors import InputError
from peg_sdk.geometry.rotation import Array


def corners_among(points: Array, tolerance: float, most: int) -> Array:
    """Return those of a ring's points, in order, whose polygon passes within `tolerance` of all.

    Raises:
        InputError: It takes more than `most`, or the edges cross.
    """
    numbered = np.column_stack((points, np.arange(len(points))))  # Simplifying keeps z.
    # A slice's noise may cross itself; what is left after thinning must not.
    line = shapely.LineString(np.vstack((numbered, numbered[:1]))).simplify(
        tolerance, preserve_topology=shapely.Polygon(points).is_valid
    )
    kept: list[int] = shapely.get_coordinates(line, include_z=True)[:-1, 2].astype(int).tolist()
    if len(kept) <= 2 * most:
        fewer = _without_needless(kept, points, tolerance)
        kept = fewer if _encloses(points[fewer]) else kept
    if not _encloses(points[kept]):
        raise InputError(
            "the edges cross, touch or enclose nothing; list the corners in order "
            "around the outline"
        )
    if len(kept) > most:
        raise InputError(
            f"the outline takes {len(kept):,} corners to be true to {1e3 * tolerance:.2g} mm, and "
            f"the limit is {most:,}; smooth it, or leave out its finest detail"
        )
    return points[kept]


def centred_corners(points: Array, tolerance: float, most: int) -> Array:
    """Return the corners among a ring's points, moved so that their centroid is the origin."""
    corners = corners_among(points, tolerance, most)
    centred: Array = corners - shapely.Polygon(corners).centroid.coords[0]
    return centred


def _without_needless(kept: list[int], points: Array, tolerance: float) -> list[int]:
    """Douglas-Peucker keeps its first point, and noise along an edge parallel to a chord."""
    kept, twice = list(kept), np.vstack((points, points))
    for place in reversed(range(len(kept))):
        before, after = kept[place - 1], kept[(place + 1) % len(kept)]
        between = twice[before : before + (after - before) % len(points) + 1]
        chord = shapely.LineString(points[[before, after]])
        if len(kept) > 3 and shapely.dwithin(chord, shapely.points(between), tolerance).all():
            del kept[place]
    return kept


def _encloses(corners: Array) -> bool:
    if len(corners) < 3:
        return False
    polygon = shapely.Polygon(corners)
    return polygon.is_valid and polygon.area >= 1e-9
