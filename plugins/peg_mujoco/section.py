"""True cross-sections, whose arcs are arcs. A point in the plane is a complex number, x + iy."""

import math
from typing import Self, TypeAlias

import numpy as np
import shapely
from attrs import evolve, frozen
from numpy.typing import NDArray

from peg_sdk import Array, CrossSection

Points: TypeAlias = NDArray[np.complex128]

_SAGITTA_M = 5e-7
"""How far `Section.polygon` cuts inside an arc."""


@frozen(eq=False)
class Section:
    """Straight sides between anticlockwise corners, closed by a straight side or by an arc.

    Attributes:
        corners: One for a circle, and two for a semicircle.
        center: Of the arc.
        radius: Of the arc that runs from the last corner to the first, or 0 if there is none.
    """

    corners: Points
    center: complex = 0j
    radius: float = 0.0

    @classmethod
    def of_peg(cls, part: CrossSection) -> Self:
        """Return the peg's cross-section in the tip frame."""
        outline = part.peg_outline
        if outline.is_round:
            return cls(np.array([outline.radius + 0j]), 0j, outline.radius)
        if part.size is not None and part.shape == "semicircle":
            center, radius = 1j * float(outline.points[:, 1].min()), float(np.max(part.size)) / 2
            return cls(center + np.array((-radius, radius)), center, radius)
        return cls(as_points(outline.points))

    @classmethod
    def of_opening(cls, part: CrossSection, clearance: float) -> "Section":
        """Return the hole's cross-section in the hole frame, given the true clearance."""
        if not part.has_own_hole:
            return cls.of_peg(part).grown(clearance / 2)
        hole = part.hole_outline
        stated, area = cls(as_points(hole.points)), shapely.Polygon(hole.points)
        if hole.is_round:
            center, radius = (
                complex(*area.centroid.coords[0]),
                area.exterior.distance(area.centroid),
            )
            stated = cls(np.array([center + radius]), center, radius)
        return stated.grown((clearance - part.clearance) / 2)

    def grown(self, distance: float) -> "Section":
        """Offset every side outwards, with mitred corners."""
        if not self.radius:
            return Section(_corners_of(mitred(self.polygon(), distance)))
        radius = self.radius + distance
        if len(self.corners) == 1:
            return Section(self.corners + distance, self.center, radius)
        half = math.sqrt(radius**2 - distance**2)
        return Section(self.center - 1j * distance + np.array((-half, half)), self.center, radius)

    def moved(self, shift: complex) -> "Section":
        """Return a copy that lies `shift` further on."""
        return evolve(self, corners=self.corners + shift, center=self.center + shift)

    @property
    def sweep(self) -> float:
        """The arc's angle."""
        first, last = self.corners[[0, -1]] - self.center
        return math.tau - float(np.angle(last / first)) % math.tau if first != last else math.tau

    def points(self, step: float) -> Points:
        """Return the corners; with an arc, also points all round that are `step` radians apart."""
        if not self.radius:
            return self.corners
        first, last = self.corners[[0, -1]]
        flat_points = math.ceil(abs(last - first) / (self.radius * step))
        angles = np.linspace(0, self.sweep, math.ceil(self.sweep / step - 1e-6), endpoint=False)
        arc = self.center + (last - self.center) * np.exp(1j * angles)
        return np.append(np.linspace(first, last, flat_points, endpoint=False), arc)

    def polygon(self) -> shapely.Polygon:
        """Return the area, true to half a micron."""
        step = math.sqrt(8 * _SAGITTA_M / self.radius) if self.radius else 0.0
        return shapely.Polygon(as_xy(self.points(step)))


def mitred(area: shapely.Geometry, distance: float) -> shapely.Geometry:
    """Offset an area's edges outwards, and keep its corners sharp."""
    return shapely.buffer(area, distance, join_style="mitre", mitre_limit=1e3)


def as_xy(points: Points) -> Array:
    """Return complex points as coordinates, with a last axis of 2."""
    return np.stack((points.real, points.imag), axis=-1)


def as_points(xy: Array) -> Points:
    """Return coordinates as complex points."""
    return xy[..., 0] + 1j * xy[..., 1]


def _corners_of(polygon: shapely.Geometry) -> Points:
    ring = shapely.get_exterior_ring(shapely.orient_polygons(polygon))
    return as_points(shapely.get_coordinates(ring)[:-1])
