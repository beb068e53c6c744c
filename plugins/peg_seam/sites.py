"""The points on the rim and on the peg's silhouette at which edges are looked for."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_sdk import Array, Outline, Part
from peg_seam.inputs import OPENING, PEG, THROAT

RIM_SITES = 80
MOUTH_EVERY = 3
"""One of so many sites is on the mouth. The rest are on the throat, which shows better."""
SITES_PER_SIDE = 16
FAR = 1.0
SLIVER = 0.04
"""In radians, across the peg's axis, as the camera sees it."""
PEG_LENGTH = 0.06
"""How far up from its tip a peg is taken to hide things, in metres, if the hole is no deeper."""
_UP = np.array((0.0, 0.0, 1.0))


class Sites(NamedTuple):
    """Points on a body's edges, in the body's frame.

    Attributes:
        points: Shape (n, 3), in metres.
        tangents: Unit vectors along the edge.
        normals: Unit vectors out of the outline.
        spans: Shape (n,): the length of edge that each stands for.
        to_corner: The distance from each to the nearest sharp corner, or `FAR`.
        slides: Shape (n, 3): how far each moves for each metre of the body's chamfer.
        channels: Shape (n,): the marks whose edge each lies on.
    """

    points: Array
    tangents: Array
    normals: Array
    spans: Array
    to_corner: Array
    slides: Array
    channels: NDArray[np.intp]

    def where(self, keep: NDArray[np.bool_]) -> "Sites":
        """Return some of them."""
        return Sites._make(values[keep] for values in self)

    def slid(self, slides: Array, chamfer: float) -> "Sites":
        """Move sites from a sharp edge to where a chamfer puts it."""
        return self._replace(points=self.points + chamfer * slides, slides=slides)


def outline_sites(outline: Outline, channel: int) -> Sites:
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
    normals, channels = np.cross(tangents, _UP), np.full(RIM_SITES, channel)
    sites = Sites(points, tangents, normals, spans, to_corner, 0 * normals, channels)
    straightness = (ahead * behind).sum(axis=1)
    return sites.where(straightness >= min(0.97, float(np.median(straightness))))


class Rim:
    """The rim in the hole frame. A chamfer has two edges: the mouth, and the throat under it.

    The throat has the opening's stated size whatever the chamfer, and the mouth has the height.

    Attributes:
        mouth: Sites all round it.
    """

    def __init__(self, part: Part, *, with_throat: bool) -> None:
        self._sharp, self._chamfer = outline_sites(part.opening, OPENING), part.hole_chamfer
        self.mouth = self._sharp.slid(self._sharp.normals, self._chamfer)
        # In turn, since without a chamfer the two are one edge, which must not count twice.
        self._is_for_throat = (np.arange(len(self.mouth.points)) % MOUTH_EVERY > 0) & with_throat

    def seen_from(self, camera: Array) -> Sites:
        """Return sites on the mouth and, where the chamfer faces the camera, on the throat."""
        sharp = self._sharp
        shows = ((camera - sharp.points) * (_UP - sharp.normals)).sum(axis=1) > 0
        slides = np.where((self._is_for_throat & shows)[:, None], -_UP, sharp.normals)
        channels = np.where(self._is_for_throat, THROAT, OPENING)
        return sharp.slid(slides, self._chamfer)._replace(channels=channels)


class Prism:
    """The peg as a solid in its tip frame: what of it shows, and what it hides."""

    def __init__(self, part: Part) -> None:
        self._corners, self._radius = part.outline.points, part.outline.radius
        self._polygon = shapely.Polygon(self._corners)
        self._bottom = outline_sites(part.outline, PEG)
        self._chamfer = part.chamfer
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
        # From over 45° above, a chamfer is hidden, and its upper edge is the silhouette.
        shows = ((camera - bottom.points) * (bottom.normals - _UP)).sum(axis=1) > 0
        bottom = bottom.slid(np.where(shows[:, None], -bottom.normals, _UP), self._chamfer)
        parts = [bottom.where((facing > 0.1) & ~hidden)]
        rays = _unit(self._corners - camera[:2])
        leftward = rays @ (camera[1], -camera[0])
        heights = np.linspace(0.1, 0.95, SITES_PER_SIDE) * min(self._plain_length, camera[2] / 3)
        ones, spans = np.ones((SITES_PER_SIDE, 1)), np.gradient(heights)
        for corner, side in ((leftward.argmax(), 1), (leftward.argmin(), -1)):
            if self._ends_a_sliver(int(corner), rays):
                continue
            x, y = side * rays[corner]
            points = np.column_stack((ones * self._corners[corner], heights + self._chamfer))
            normals, channels = ones * (-y, x, 0), np.full(SITES_PER_SIDE, PEG)
            parts.append(Sites(points, ones * _UP, normals, spans, heights, 0 * points, channels))
        return Sites._make(np.concatenate(values) for values in zip(*parts, strict=True))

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
