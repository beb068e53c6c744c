"""Where a peg sits in a hole that has an outline of its own, and the gaps that it leaves."""

from typing import NamedTuple

import numpy as np

from peg_sdk.geometry.rotation import Array

RESOLUTION = 1e-6
"""In metres: gaps are measured to a micron."""


class Gaps(NamedTuple):
    """In metres.

    Attributes:
        shift: What moves the hole's corners to where the peg has the most room all round.
        least: Twice the narrowest gap there; at most 0 if the peg does not go in.
        most: The most by which the hole is wider than the peg, across any of the hole's sides.
    """

    shift: Array
    least: float
    most: float


def gaps_between(peg: Array, hole: Array) -> Gaps:
    """Measure two rings of corners, each about its own centroid, without turning either."""
    import shapely  # Here, so that named shapes validate without it.

    area = shapely.Polygon(hole)
    walls = area.exterior
    shapely.prepare([area, walls])

    def overlap(shift: Array) -> float:
        """Minus the narrowest gap or, for a peg that is not inside, about how far it juts out."""
        placed = shapely.Polygon(peg - shift)
        if area.contains(placed):
            return -shapely.shortest_line(walls, placed.exterior).length
        return placed.difference(area).area / placed.length

    shift = np.zeros(2)
    if not (_is_point_symmetric(peg) and _is_point_symmetric(hole)):
        from scipy.optimize import minimize

        boxes_centred = (peg.min(0) + peg.max(0) - hole.min(0) - hole.max(0)) / 2
        start = min((shift, boxes_centred), key=overlap)
        simplex = start + 100 * RESOLUTION * np.array(((0, 0), (1, 0), (0, 1)))
        options = {"initial_simplex": simplex, "xatol": RESOLUTION / 10}
        best = minimize(overlap, start, method="Nelder-Mead", options=options).x  # type: ignore[call-overload]
        shift = best if overlap(best) < overlap(start) - RESOLUTION else start
    sides = np.roll(hole, -1, axis=0) - hole
    normals = (sides[:, ::-1] * (1, -1)).T / np.hypot(*sides.T)
    wider = np.ptp(hole @ normals, axis=0) - np.ptp(peg @ normals, axis=0)
    least = round(-2 * overlap(shift), 6)
    return Gaps(shift, least, max(least, round(float(wider.max()), 6)))


def _is_point_symmetric(corners: Array) -> bool:
    import shapely

    ring = shapely.LinearRing(corners)
    shapely.prepare(ring)
    return bool(shapely.dwithin(ring, shapely.points(-corners), RESOLUTION).all())
