"""Closed contours from loose lines, and the named shapes among them."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_sdk.geometry.rotation import Array

_GRID_SHARE = 1e-9
"""Of the lines' extent: points this close differ by rounding alone."""
_GAP_SHARE = 5e-4
"""Likewise: loose ends this close were meant to meet."""
_TRUE_SHARE = 1e-4
"""Of a contour's size: how true its corners are to a named shape. Exports round to about this."""
_WIDEST_FACET = math.radians(24)
"""A regular polygon of 15 sides or more stands for a circle."""


class Linework(NamedTuple):
    """The areas that lines enclose, and the chains of lines that enclose none."""

    faces: list[shapely.Polygon]
    loose: list[shapely.LineString]


def segments_of(lines: Iterable[Array]) -> Array:
    """Return polylines as pairs of points, shape (n, 2, 2)."""
    pairs = [np.stack((line[:-1], line[1:]), axis=1) for line in lines]
    return np.concatenate([np.empty((0, 2, 2)), *pairs])


def joined(segments: Array) -> Linework:
    """Join segments, shape (n, 2, 2), end to end. Those that merely cross are not joined."""
    extent = np.ptp(segments, axis=(0, 1)).max() if len(segments) else 0.0
    if not extent:
        return Linework([], [])
    grid = 2.0 ** round(math.log2(_GRID_SHARE * extent))
    ends = np.sort(np.round(segments / grid) * grid @ (1, 1j), axis=1)
    once = np.unique(ends[ends[:, 0] != ends[:, 1]].view(float), axis=0).reshape(-1, 2, 2)
    chains = _with_gaps_closed(_chained(shapely.linestrings(once)), _GAP_SHARE * extent)
    faces, *others = map(shapely.get_parts, shapely.polygonize_full(chains))
    return Linework(list(faces), list(_chained(np.concatenate(others))))


def _chained(lines: Any) -> NDArray[np.object_]:
    return shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))


def _with_gaps_closed(chains: NDArray[np.object_], gap: float) -> list[shapely.LineString]:
    lines = [shapely.get_coordinates(chain) for chain in chains]
    ends = np.array([line[[0, -1]] for line in lines]).reshape(-1, 2)
    _, which, counts = np.unique(ends @ (1, 1j), return_inverse=True, return_counts=True)
    is_loose, points = counts[which] == 1, np.asarray(shapely.points(ends))
    tree = shapely.STRtree(points)
    nearest = tree.query_nearest(points, max_distance=gap, exclusive=True, all_matches=False)
    for end, other in nearest.T.tolist():
        if is_loose[end]:
            lines[end // 2][-(end % 2)] = lines[other // 2][-(other % 2)]
    return [shapely.LineString(line) for line in lines]


def filled(faces: Iterable[shapely.Polygon]) -> list[shapely.Polygon]:
    """Return the separate areas that faces cover together, without their holes."""
    whole = shapely.union_all([shapely.Polygon(face.exterior) for face in faces])
    return [shapely.Polygon(area.exterior) for area in shapely.get_parts(whole)]


def ring_of(area: shapely.Polygon) -> Array:
    """Return an area's outer corners, shape (n, 2)."""
    return shapely.get_coordinates(area.exterior)[:-1]


def circle_of(ring: Array) -> tuple[Array, float] | None:
    """Return the centre and diameter of the circle on which a ring's corners lie evenly, if any."""
    within = _TRUE_SHARE * np.ptp(ring, axis=0).max()
    corners = _corners(ring, within)
    middle = corners.mean(axis=0)
    # Kåsa's fit: |p|² = 2 p·c + (r² - |c|²) is linear in c.
    terms = np.column_stack((2 * (corners - middle), np.ones(len(corners))))
    center = middle + np.linalg.lstsq(terms, ((corners - middle) ** 2).sum(axis=1))[0][:2]
    spokes = (corners - center) @ (1, 1j)
    facets = abs(np.angle(spokes / np.roll(spokes, 1))) if spokes.all() else np.array([math.pi])
    is_even = facets.max() <= min(1.001 * _WIDEST_FACET, 3 * facets.mean())
    if not is_even or np.ptp(abs(spokes)) > 3 * within:
        return None
    return center, 2 * float(np.median(abs(spokes)))


def rectangle_of(ring: Array) -> Array | None:
    """Return the sizes along x and y of a ring that is a rectangle on those axes."""
    sizes: Array = np.ptp(ring, axis=0)
    box = shapely.box(*ring.min(axis=0), *ring.max(axis=0))
    is_box = box.hausdorff_distance(shapely.Polygon(ring)) <= _TRUE_SHARE * sizes.max()
    return sizes if is_box else None


def sagitta_of(ring: Array) -> float:
    """Return about how far a ring's facets cut inside the curves that they stand for."""
    corners = _corners(ring, _TRUE_SHARE * np.ptp(ring, axis=0).max() / 10) @ (1, 1j)
    ahead, behind = np.roll(corners, -1) - corners, corners - np.roll(corners, 1)
    turns = abs(np.angle(ahead / behind))
    sagittas = np.minimum(abs(ahead), abs(behind)) * turns / 8
    return float(sagittas[turns <= _WIDEST_FACET].max(initial=0.0))


def described(ring: Array, to_mm: float | None = 1e3) -> str:
    """Say what a ring is and how large: in millimetres or, given no factor, in its own unit."""
    factor, unit = to_mm or 1.0, " mm" if to_mm else ""
    if circle := circle_of(ring):
        return f"a circle of {factor * circle[1]:.5g}{unit}"
    width, height = factor * np.ptp(ring, axis=0)
    kind = "an outline" if rectangle_of(ring) is None else "a rectangle"
    return f"{kind} of {width:.5g} x {height:.5g}{unit}"


def _corners(ring: Array, tolerance: float) -> Array:
    """Leave out the points along straight edges."""
    simple = shapely.simplify(shapely.LinearRing(ring), tolerance)
    return shapely.get_coordinates(simple)[:-1]
