"""The points on the rim and on the peg's silhouette at which edges are looked for."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_sdk import Array, Outline, Part

RIM_SITES = 80
SITES_PER_SIDE = 16
FAR = 1.0
SLIVER = 0.04
"""In radians, across the peg's axis, as the camera sees it."""
PEG_LENGTH = 0.06
"""How far up from its tip a peg is taken to hide things, in metres, if the hole is no deeper."""


class Sites(NamedTuple):
    """Points on a body's edges, in the body's frame.

    Attributes:
        points: Shape (n, 3), in metres.
        tangents: Unit vectors along the edge.
        normals: Unit vectors out of the outline.
        spans: Shape (n,): the length of edge that each stands for.
        to_corner: The distance from each to the nearest sharp corner, or `FAR`.
    """

    points: Array
    tangents: Array
    normals: Array
    spans: Array
    to_corner: Array

    def where(self, keep: NDArray[np.bool_]) -> "Sites":
        """Return some of them."""
        return Sites(*(values[keep] for values in self))


def outline_sites(outline: Outline) -> Sites:
    """Spread sites evenly round an outline at z = 0, leaving out those on a sharp corner."""
    dense = np.pad(outline.sample(4 * RIM_SITES), ((0, 0), (0, 1)))
    points = dense[::4]
    ahead = _unit(np.roll(dense, -2, axis=0)[::4] - points)
    behind = _unit(points - np.roll(dense, 2, axis=0)[::4])
    tangents = _unit(ahead + behind)
    spans = np.full(RIM_SITES, shapely.Polygon(outline.points).length / RIM_SITES)
    sides = _unit(outline.points - np.roll(outline.points, 1, axis=0))
    corners = outline.points[(sides * np.roll(sides, -1, axis=0)).sum(axis=1) < 0.94]
    to_corner = np.linalg.norm(points[:, None, :2] - corners, axis=2).min(axis=1, initial=FAR)
    sites = Sites(points, tangents, np.cross(tangents, (0, 0, 1)), spans, to_corner)
    straightness = (ahead * behind).sum(axis=1)
    return sites.where(straightness >= min(0.97, float(np.median(straightness))))


class Prism:
    """The peg as a solid in its tip frame: what of it shows, and what it hides."""

    def __init__(self, part: Part) -> None:
        self._corners, self._radius = part.outline.points, part.outline.radius
        self._polygon = shapely.Polygon(self._corners)
        self._bottom = outline_sites(part.outline)
        self._length = max(PEG_LENGTH, part.target_depth)
        # Only as much of the peg as goes into the hole is sure to have the outline.
        self._plain_length = min(part.target_depth, 0.03)

    def hides(self, points: Array, camera: Array) -> NDArray[np.bool_]:
        """Return whether the peg stands between each point, shape (n, 3), and the camera."""
        rays = camera - points
        rise = np.maximum(rays[:, 2:], 1e-9)
        shares = np.clip((np.array((0, self._length)) - points[:, 2:]) / rise, 0, 1)
        beside_peg = points[:, None, :2] + shares[..., None] * rays[:, None, :2]
        shapely.prepare(self._polygon)
        hidden: NDArray[np.bool_] = shapely.intersects(
            self._polygon, shapely.linestrings(beside_peg)
        )
        return hidden

    def silhouette(self, camera: Array) -> Sites:
        """Return sites on the bottom edges that face the camera and on the two outermost sides."""
        bottom = self._bottom
        facing = (_unit(camera[:2] - bottom.points[:, :2]) * bottom.normals[:, :2]).sum(axis=1)
        hidden = self.hides(bottom.points + 1e-4 * bottom.normals, camera)
        parts = [bottom.where((facing > 0.1) & ~hidden)]
        rays = _unit(self._corners - camera[:2])
        leftward = rays @ (camera[1], -camera[0])
        heights = np.linspace(0.1, 0.95, SITES_PER_SIDE) * min(self._plain_length, camera[2] / 3)
        ones, spans = np.ones((SITES_PER_SIDE, 1)), np.gradient(heights)
        for corner, side in ((leftward.argmax(), 1), (leftward.argmin(), -1)):
            if self._ends_a_sliver(int(corner), rays):
                continue
            x, y = side * rays[corner]
            points = np.column_stack((ones * self._corners[corner], heights))
            parts.append(Sites(points, ones * (0, 0, 1), ones * (-y, x, 0), spans, heights))
        return Sites(*(np.concatenate(values) for values in zip(*parts, strict=True)))

    def _ends_a_sliver(self, corner: int, rays: Array) -> bool:
        """Return whether a long face shows edge-on there, so that either side may be marked."""
        neighbours = [corner - 1, (corner + 1) % len(rays)]
        faces = self._corners[neighbours] - self._corners[corner]
        is_long = faces @ rays[corner] < -0.2 * self._radius
        return bool((is_long & (rays[neighbours] @ rays[corner] > math.cos(SLIVER))).any())

    def rings(self, camera: Array) -> Array:
        """Return the outline at the tip and higher up, shape (2, n, 3)."""
        ring = self._bottom.points[::2]
        return np.stack((ring, ring + np.array((0, 0, min(self._length, camera[2] / 2)))))


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
    return unit
