"""The corners of a peg that can go first into the opening."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from peg_sdk import Array, Outline, Part, rotation_from_rpy
from peg_sdk.coordinates import LATERAL

_BLUNT = math.radians(150)
"""A wider corner than this guides no better than a round side."""

_MOST_CORNERS = 6

_OUTERMOST = 0.99
"""Of the farthest pin's distance from the axis."""

_LARGEST_GAP = math.radians(125)
"""Where no corner points within half of this of some direction, a round side leads that way."""


class Lead(NamedTuple):
    """A part of the peg's outline to dip into the opening.

    Attributes:
        direction: The unit vector (x, y) in which the peg leans and slides.
        point: The outline's farthest point that way.
        half_angle: Half of the corner's angle; a right angle on a round side.
    """

    direction: Array
    point: Array
    half_angle: float

    def turned(self, yaw: float) -> "Lead":
        """Return the same on a peg that is turned about its axis."""
        turn = rotation_from_rpy(0, 0, yaw)[LATERAL, LATERAL]
        return self._replace(direction=turn @ self.direction, point=turn @ self.point)


def leads_for(part: Part) -> tuple[Lead, ...]:
    """Return a part's. Of several round pins, one of the outermost leads, straight outwards."""
    if not (part.pins and part.peg_outline.is_round):
        return leads_of(part.outline)
    reaches = np.hypot(*part.pin_centers.T)
    outermost = part.pin_centers[reaches > _OUTERMOST * reaches.max()][:_MOST_CORNERS]
    return tuple(
        Lead(direction, center + part.peg_outline.radius * direction, math.pi / 2)
        for center, direction in zip(outermost, _unit(outermost), strict=True)
    )


@lru_cache(maxsize=16)
def leads_of(outline: Outline) -> tuple[Lead, ...]:
    """Return them in the tip frame, the squarest corner first: it is both wide and sure to nest."""
    hull = shapely.convex_hull(shapely.Polygon(outline.points)).simplify(outline.radius / 200)
    corners = shapely.get_coordinates(hull)[:-1]
    before, after = (_unit(np.roll(corners, shift, axis=0) - corners) for shift in (1, -1))
    angles, outward = np.arccos((before * after).sum(axis=1)), -_unit(before + after)
    squarest = np.argsort(abs(angles - math.pi / 2).round(2), kind="stable")[:_MOST_CORNERS]
    leads = [Lead(outward[i], corners[i], angles[i] / 2) for i in squarest if angles[i] < _BLUNT]
    for turn in np.arange(4) * math.pi / 2:
        direction = np.array((math.cos(turn), math.sin(turn)))
        if all(direction @ lead.direction < math.cos(_LARGEST_GAP / 2) for lead in leads):
            farthest = outline.points[np.argmax(outline.points @ direction)]
            leads.append(Lead(direction, farthest, math.pi / 2))
    return tuple(leads)


@lru_cache(maxsize=16)
def half_width_of(outline: Outline) -> float:
    """Return the radius of the largest disc that an outline holds."""
    polygon = shapely.Polygon(outline.points)
    return float(shapely.maximum_inscribed_circle(polygon, outline.radius / 50).length)


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units
