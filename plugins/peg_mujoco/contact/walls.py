"""A part's side faces, each an arc about a centre. A flat one has its centre very far away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_mujoco.contact.rims import Rim, octants, turns, unit
from peg_mujoco.section import Points, as_xy
from peg_sdk import Array

_FLAT_RADIUS_M = 1e5
"""Bows a 300 mm side by 0.1 µm, and leaves distances exact to 1e-11 m."""
_OVERRUN_M = 0.001
"""How far a wall runs on into the material at an inside corner, where a vertex meets two."""
_ROUNDING_M = 1e-6


class Walls(NamedTuple):
    """Each field has an entry for each wall. Along a wall, the free side is on the left.

    Attributes:
        center: Of its arc.
        radius: Below 0 if it bulges toward the free side.
        outward: From the centre toward the wall's middle, of length 1.
        chamfer: Its width.
        limits: Shape (2, n): how far it reaches behind and ahead of its middle.
        mitres: Shape (2, n): how much less it reaches for each metre into the material.
        octant: Which way it faces.
    """

    center: Points
    radius: Array
    outward: Points
    chamfer: Array
    limits: Array
    mitres: Array
    octant: Array

    def at(self, index: NDArray[np.intp]) -> "Walls":
        """Return some of the walls."""
        return Walls._make(field.take(index, axis=-1) for field in self)

    def distance(self, points: Points) -> Array:
        """Return how far each point is from its wall, toward the free side."""
        return self.radius - np.copysign(abs(points - self.center), self.radius)

    def normal(self, points: Points) -> Points:
        """Return the direction in which that distance grows."""
        inward: Points = self.center - points
        length: Array = np.copysign(abs(inward) + 1e-15, self.radius)
        return inward / length

    def along(self, points: Points) -> Array:
        """Return how far ahead of its wall's middle each point is."""
        turned = (points - self.center) / self.outward
        return self.radius * np.arctan2(turned.imag, turned.real)

    def covers(self, points: Points, distance: Array) -> NDArray[np.bool_]:
        """Return whether each point, at that distance from its wall, is between the wall's ends."""
        limits, along = self.limits + self.mitres * np.minimum(distance, 0.0), self.along(points)
        between: NDArray[np.bool_] = (along >= -limits[0]) & (along <= limits[1])
        return between


def walls_of(rims: Sequence[Rim]) -> Walls:
    """Return the walls under all of a part's rims."""
    fields = zip(*map(_walls_under, rims), strict=True)
    return Walls(*(np.concatenate(field, axis=-1) for field in fields))


def _walls_under(rim: Rim) -> Walls:
    section = rim.section
    starts = rim.with_free_side_left(section.corners)
    ends = np.roll(starts, -1)
    flat = slice(0, len(starts) - bool(section.radius))
    radius = np.full(len(starts), _FLAT_RADIUS_M)
    center, outward, length = np.zeros_like(starts), np.zeros_like(starts), abs(ends - starts)
    outward[flat] = -1j * unit((ends - starts)[flat])
    center[flat] = ((starts + ends) / 2 - radius * outward)[flat]
    if section.radius:
        radius[-1] = section.radius if rim.is_hole else -section.radius
        center[-1], length[-1] = section.center, section.radius * section.sweep
        outward[-1] = unit(section.corners[-1:] - section.center)[0] * np.exp(0.5j * section.sweep)

    heading_at_start, heading_at_end = (1j * unit((at - center) / radius) for at in (starts, ends))
    turn = turns(np.roll(heading_at_end, 1), heading_at_start)
    overruns = _overruns(
        rim, np.array((starts, ends)), np.array((-heading_at_start, heading_at_end))
    )
    corner_turns = np.array((turn, np.roll(turn, -1)))
    return Walls(
        center=center,
        radius=radius,
        outward=outward,
        chamfer=np.full(len(starts), rim.chamfer),
        limits=length / 2 + _ROUNDING_M + np.where(corner_turns > 0, overruns, 0.0),
        mitres=np.tan(-corner_turns / 2),
        octant=octants(outward),
    )


def _overruns(rim: Rim, corners: Points, headings: Points) -> Array:
    """Return how far a line from each corner stays in the material, up to the longest overrun."""
    lines = shapely.linestrings(as_xy(np.stack((corners, corners + _OVERRUN_M * headings), -1)))
    area = rim.section.polygon()
    if rim.is_hole:
        free = shapely.intersection(lines, area.buffer(-_ROUNDING_M))
    else:
        free = shapely.difference(lines, area.buffer(_ROUNDING_M))
    return np.fmin(shapely.distance(shapely.points(as_xy(corners)), free), _OVERRUN_M)
