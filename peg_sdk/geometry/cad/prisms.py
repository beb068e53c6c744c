"""The straight lengths of a solid, from one of its ends."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from peg_sdk.errors import InputError
from peg_sdk.geometry.cad.contours import circle_of, filled, joined, ring_of, sagitta_of
from peg_sdk.geometry.cad.source import Prism
from peg_sdk.geometry.rotation import Array

WALL_SLOPE = 2e-3
"""A face that leans less than this from the axis is a wall."""
DEPTH_SLACK = 5e-5
"""In metres: a length that is this near the stated depth is that depth."""
_JUST_PAST = 1e-6
"""In metres: a slice is taken this far past a level, so that it misses the vertices there."""
_LEAST_STRAIGHT = 2e-4
"""In metres: a shorter wall is a facet of something curved."""
_SAME = 4e-6
"""In metres: outlines this close are one. It is over the rounding of an export in metres."""
_MOST_LEVELS = 30
"""Searched for the next wall. A lead-in may have walls of its own, around a bore or a slit."""
_MOST_PRISMS = 64


class End:
    """A solid seen from one end.

    Attributes:
        triangles: Shape (n, 3, 3), in metres: x and y as seen looking into the hole, and then the
            distance from that end.
    """

    def __init__(self, triangles: Array) -> None:
        self.triangles = triangles
        heights = triangles[..., 2].T.copy()
        self._low, self._high = heights.min(axis=0), heights.max(axis=0)

    @property
    def length(self) -> float:
        """Of the whole solid."""
        return float(self._high.max())

    def islands(self, height: float) -> list[shapely.Polygon]:
        """Return the separate outlines at a height."""
        return filled(self._faces(height))

    def voids(self, height: float) -> list[shapely.Polygon]:
        """Return the holes in them."""
        return filled(shapely.Polygon(it) for face in self._faces(height) for it in face.interiors)

    def pins(self, depth: float) -> list[Prism]:
        """Return the prisms that enclose the solid as far as `depth`, in the order they begin.

        Grooves and whatever else is cut into them do not matter to a hole, and are left out.

        Raises:
            InputError: The sides are not straight, or there are too many.
        """
        prisms: list[Prism] = []
        left = np.arange(len(self.triangles))
        enclosed: BaseGeometry = shapely.Polygon()
        while len(left) and (reached := self._low[left].min()) < depth + DEPTH_SLACK:
            level, areas = self._next_walls(left, self.islands, enclosed)
            if not areas and reached > depth - DEPTH_SLACK:
                break  # What stays outside may have any form.
            if not areas or (not prisms and level > depth - DEPTH_SLACK):
                raise InputError(f"has no straight sides from {1e3 * reached:.3g} mm on")
            if len(prisms) + len(areas) > _MOST_PRISMS:
                raise InputError(f"has over {_MOST_PRISMS} pins and steps")
            for area in areas:
                envelope = _envelope(area)
                is_inside = self._lie_within(left, envelope)
                start = self._start(left[is_inside], area, enclosed, level)
                chamfer = self._chamfer(area, start, level, self.islands)
                prisms.append(Prism(ring_of(area), start, chamfer))
                left, enclosed = left[~is_inside], enclosed | envelope
        prisms = [prism for prism in prisms if prism.start < depth + DEPTH_SLACK]
        return sorted(prisms, key=lambda prism: round(prism.start, 5))

    def bores(self) -> list[Prism]:
        """Return the holes that open at this end, largest first."""
        everything, mouths = np.arange(len(self.triangles)), self.voids(_JUST_PAST)
        prisms: list[Prism] = []
        enclosed: BaseGeometry = shapely.Polygon()
        while 0 < len(mouths) <= _MOST_PRISMS:
            level, areas = self._next_walls(everything, self.voids, enclosed)
            if not areas:
                break
            for area in areas:
                enclosed |= _envelope(area)
                if others := [mouth for mouth in mouths if mouth.intersects(area)]:
                    prisms.append(
                        Prism(ring_of(area), 0.0, self._chamfer(area, 0, level, self.voids))
                    )
                    mouths = [mouth for mouth in mouths if mouth not in others]
        return sorted(prisms, key=_largest_first)

    def is_open(self, bore: Prism, depth: float) -> bool:
        """Whether a hole is as wide just short of `depth` as where it begins."""
        area, height = shapely.Polygon(bore.ring), min(depth, self.length) - DEPTH_SLACK
        return any(_envelope(void).contains(area) for void in self.voids(height))

    def runs_to(self, prism: Prism, depth: float) -> bool:
        """Whether a prism's outline is still the solid's near `depth`, grooves aside."""
        area, length = shapely.Polygon(prism.ring), depth - DEPTH_SLACK - prism.start
        heights = (prism.start + share * length for share in (1.0, 0.9, 0.8))
        return any(is_same(area, it) for height in heights for it in self.islands(height))

    def _next_walls(
        self,
        among: NDArray[np.intp],
        areas_at: Callable[[float], list[shapely.Polygon]],
        known: BaseGeometry,
    ) -> tuple[float, list[shapely.Polygon]]:
        """Return the lowest level at which straight areas begin that are not known, and those."""
        lows = np.sort(self._low[among[self._is_wall[among]]])
        last_of_each = np.diff(lows, append=np.inf) > _JUST_PAST
        for level in lows[last_of_each][:_MOST_LEVELS].tolist():
            new = [area for area in areas_at(level + _JUST_PAST) if not known.contains(area)]
            above = areas_at(level + _LEAST_STRAIGHT) if new else []
            if straight := [area for area in new if any(is_same(area, it) for it in above)]:
                return level, straight
        return 0.0, []

    def _start(
        self, among: NDArray[np.intp], area: shapely.Polygon, ahead: BaseGeometry, level: float
    ) -> float:
        """Return where an area's face begins. A fillet at the foot of what is ahead is not it."""
        if ahead.intersects(area):
            foot = ahead.buffer(shapely.shortest_line(ahead, area.exterior).length / 2)
            among = among[~self._lie_within(among, foot)]
        return float(self._low[among].min(initial=level))

    def _lie_within(self, among: NDArray[np.intp], area: BaseGeometry) -> NDArray[np.bool_]:
        shapely.prepare(area)
        return np.asarray(shapely.contains_xy(area, *self.triangles[among, :, :2].T).all(axis=0))

    def _chamfer(
        self,
        area: shapely.Polygon,
        start: float,
        level: float,
        areas_at: Callable[[float], list[shapely.Polygon]],
    ) -> float:
        """Return the largest 45° chamfer that a lead-in clears, at its face and half-way up."""
        if level - start < _SAME:
            return 0.0
        chamfer, wall = level - start, area.exterior
        shapely.prepare(wall)
        for share in (0.0, 0.5):
            height = share * chamfer + _JUST_PAST
            faces = [face for face in areas_at(start + height) if face.intersects(area)]
            insets = [shapely.shortest_line(wall, face.exterior).length for face in faces]
            chamfer = min(chamfer, height + min(insets, default=0.0))
        # A pointed end is taken to keep a small face. Facets make the last digit uncertain.
        return round(min(chamfer, 1.8 * area.area / area.length), 5)

    @cached_property
    def _is_wall(self) -> NDArray[np.bool_]:
        normals = normals_of(self.triangles)
        return np.asarray(abs(normals[:, 2]) < WALL_SLOPE * np.linalg.norm(normals, axis=1))

    def _faces(self, height: float) -> list[shapely.Polygon]:
        cut = self.triangles[(self._low < height) & (self._high >= height)]
        edges = np.stack((cut, np.roll(cut, 1, axis=1)), axis=2)
        edges = edges[(edges[..., 0, 2] < height) != (edges[..., 1, 2] < height)]
        # From its lower end, so that the two triangles on an edge give the very same point.
        low, high = np.where(edges[:, :1, 2:] < height, edges, edges[:, ::-1]).swapaxes(0, 1)
        points = low + (high - low) * (height - low[:, 2:]) / (high[:, 2:] - low[:, 2:])
        return joined(points[:, :2].reshape(-1, 2, 2)).faces


def normals_of(triangles: Array) -> Array:
    """Return each triangle's normal, as long as twice its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def is_same(one: shapely.Polygon, other: shapely.Polygon) -> bool:
    """Whether two areas differ by no more than their facets and rounding."""
    if abs(one.area - other.area) > 0.05 * one.area or not one.intersects(other):
        return False
    return _envelope(one).contains(other) and _envelope(other).contains(one)


def _envelope(area: shapely.Polygon) -> shapely.Polygon:
    """Return what holds an area however it is faceted."""
    if circle := circle_of(ring := ring_of(area)):
        radius = np.linalg.norm(ring - circle[0], axis=1).max()
        envelope = shapely.Point(circle[0]).buffer(1.0001 * radius + _SAME, quad_segs=128)
    else:
        slack = _SAME + 1.5 * sagitta_of(ring)
        envelope = area.simplify(_SAME / 4).buffer(slack, join_style="mitre")
    shapely.prepare(envelope)
    return envelope


def _largest_first(prism: Prism) -> tuple[float, ...]:
    area = shapely.Polygon(prism.ring)
    return tuple(round(number, 5) for number in (-(area.area**0.5), *area.bounds))
