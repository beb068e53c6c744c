"""The cross-sections of pegs and holes."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from peg_sdk.errors import InputError
from peg_sdk.geometry.rotation import Array, Numbers

NamedShape: TypeAlias = Literal["circle", "square", "triangle", "hexagon", "semicircle"]

MAX_POINTS = 50_000
"""As given. A slice through a fine mesh has about 11,000."""
MAX_CORNERS = 1024
"""After thinning. Collision, drawing and locating all take time for each."""
FINEST = 1.5e-6
"""In metres: the least tolerance that is above the noise of points rounded to a micron."""
CIRCLE_SIDES = 48
"""A 40 mm circle then lies within 0.043 mm of its polygon."""


class Outline:
    """A simple polygon, anticlockwise as seen looking into the hole.

    Attributes:
        points: Corners, shape (n, 2), in metres from the peg's centroid.
        is_round: Whether it stands for a circle, whose yaw does not matter.
        tolerance: How far it may stray from the shape that it stands for, if that is no circle.
    """

    def __init__(self, points: Array, *, is_round: bool = False, tolerance: float = 1e-9) -> None:
        self.points = np.array(points, dtype=float)
        self.is_round, self.tolerance = is_round, tolerance

    @classmethod
    def from_points(cls, points: Sequence[Numbers] | Array, tolerance: float = 1e-9) -> Self:
        """Take points in either order, closed or not, and centre them on their centroid.

        Args:
            points: In metres.
            tolerance: How far the outline may stray from them, to do with fewer corners. One
                that stays this close to a circle is round.

        Raises:
            InputError: They are too few or too many, or the edges cross.
        """
        import shapely  # Here, so that named shapes validate without it.

        polygon = shapely.orient_polygons(shapely.Polygon(thinned(points, tolerance)))
        corners = np.array(polygon.exterior.coords[:-1]) - polygon.centroid.coords[0]
        nearest = polygon.exterior.distance(polygon.centroid)
        is_round = np.hypot(*corners.T).max() - nearest <= 2 * tolerance
        return cls(corners, is_round=bool(is_round), tolerance=tolerance)

    @classmethod
    def named(
        cls,
        shape: NamedShape,
        size: float,
        *,
        enclosing: bool = False,
        circle_sides: int = CIRCLE_SIDES,
    ) -> Self:
        """Build a named shape with a flat toward -y.

        Args:
            shape: Which one.
            size: In metres: the diameter of a circle or semicircle, the side of a square or
                triangle, or the distance across a hexagon's flats.
            enclosing: An arc's edges touch it from outside, where otherwise its corners lie on it.
            circle_sides: How many edges a whole circle has; an even number.
        """
        bulge = 1 / math.cos(math.pi / circle_sides) if enclosing else 1.0
        if shape == "semicircle":
            angles = np.linspace(0, math.pi, circle_sides // 2 + 1)
            arc = size / 2 * np.column_stack((np.cos(angles), np.sin(angles)))
            centroid_y = (arc[:-1, 1] + arc[1:, 1]).mean() / 3  # A fan of equal triangles.
            return cls(bulge * arc - (0, centroid_y))
        sides, radius = {
            "circle": (circle_sides, bulge * size / 2),
            "square": (4, size / math.sqrt(2)),
            "triangle": (3, size / math.sqrt(3)),
            "hexagon": (6, size / math.sqrt(3)),
        }[shape]
        angles = (2 * np.arange(sides) + 1) * math.pi / sides - math.pi / 2
        corners = radius * np.column_stack((np.cos(angles), np.sin(angles)))
        return cls(corners, is_round=shape == "circle")

    @cached_property
    def radius(self) -> float:
        """The distance from the origin to the farthest corner."""
        return float(np.hypot(*self.points.T).max())

    @cached_property
    def flat_normal(self) -> Array:
        """The outward normal of the longest edge: a way in which a peg soon meets a wall."""
        edges = np.roll(self.points, -1, axis=0) - self.points
        x, y = edges[np.argmax(np.hypot(*edges.T))].tolist()
        return np.array((y / math.hypot(x, y), -x / math.hypot(x, y)))

    @cached_property
    def symmetry(self) -> float:
        """In how many yaws of a full turn it looks the same; `math.inf` if it is round."""
        if self.is_round:
            return math.inf
        import shapely

        ring, corners = shapely.LinearRing(self.points), self.points @ (1, 1j)
        shapely.prepare(ring)
        probes = np.append(corners, (corners + np.roll(corners, 1)) / 2)
        extremes = probes[[abs(probes).argmax(), abs(probes).argmin()]]

        def stay_on_ring(points: Array, order: float) -> bool:
            turned = points * np.exp(1j * math.tau / order)
            near = shapely.dwithin(
                ring, shapely.points(turned.real, turned.imag), 2 * self.tolerance
            )
            return bool(near.all())

        for order in range(len(corners), 1, -1):
            # A small turn moves any outline little, so the largest of its multiples is tried too.
            turns = (order, order / (order // 2))
            if all(stay_on_ring(some, turn) for some in (extremes, probes) for turn in turns):
                return order
        return 1

    def moved(self, shift: Array) -> "Outline":
        """Return a copy that lies `shift` further on."""
        return Outline(self.points + shift, is_round=self.is_round, tolerance=self.tolerance)

    def rounded(self, radius: float, tolerance: float) -> "Outline":
        """Put arcs in place of a convex outline's corners. Their edges cut `tolerance` inside."""
        corners = self.points @ (1, 1j)
        sides = np.roll(corners, -1) - corners
        normals = -1j * sides / abs(sides)
        centers, arcs = [], []
        for corner, before, after in zip(corners, np.roll(normals, 1), normals, strict=True):
            turn = float(np.angle(after / before))
            centers.append(corner - radius * before * np.exp(0.5j * turn) / math.cos(turn / 2))
            edges = math.ceil(sides_for(radius, tolerance) * turn / math.tau - 1e-9)
            arcs.append(
                centers[-1] + radius * before * np.exp(1j * np.linspace(0, turn, edges + 1))
            )
        ring = np.concatenate(arcs)
        ring = ring[abs(ring - np.roll(ring, 1)) > 1e-9]  # A slot's arcs meet.
        is_round = bool(np.abs(centers).max() < 1e-9)
        return Outline(
            np.column_stack((ring.real, ring.imag)), is_round=is_round, tolerance=tolerance
        )

    def grown(self, distance: float) -> "Outline":
        """Offset every edge outwards by `distance`, with mitred corners. The origin stays."""
        import shapely

        polygon = shapely.Polygon(self.points).buffer(distance, join_style="mitre", mitre_limit=1e3)
        ring = shapely.orient_polygons(polygon).exterior
        return Outline(np.array(ring.coords[:-1]), is_round=self.is_round, tolerance=self.tolerance)

    def survives_inset(self, distance: float) -> bool:
        """Whether anything is left when every edge moves inwards by `distance`."""
        import shapely

        return not shapely.Polygon(self.points).buffer(-distance, join_style="mitre").is_empty

    def sample(self, count: int) -> Array:
        """Return `count` points, shape (count, 2), evenly spaced along the edges."""
        closed = np.vstack((self.points, self.points[:1]))
        along = np.concatenate(([0], np.hypot(*np.diff(closed, axis=0).T).cumsum()))
        wanted = (np.arange(count) + 0.5) * along[-1] / count
        return np.column_stack([np.interp(wanted, along, axis) for axis in closed.T])


def sides_for(radius: float, tolerance: float) -> int:
    """Return how many edges keep a polygon within `tolerance` of a circle: a multiple of 4."""
    return 4 * math.ceil(math.pi / 4 / math.acos(max(1 - tolerance / radius, 0.0)))


def thinned(points: Sequence[Numbers] | Array, tolerance: float) -> Array:
    """Return the points that `Outline.from_points` keeps as corners, where they were given."""
    from peg_sdk.geometry.thinning import corners_among  # It imports shapely.

    return corners_among(within_limits(points), tolerance, MAX_CORNERS)


def within_limits(points: Sequence[Numbers] | Array) -> Array:
    """Return the points as an array, unless they are too few, too many or too close together."""
    if not 3 <= len(points) <= MAX_POINTS:
        raise InputError(f"an outline has 3 to {MAX_POINTS:,} points, not {len(points):,}")
    given = np.asarray(points, dtype=float)
    if np.ptp(given, axis=0).max() < 0.001:
        raise InputError(
            "the outline is under 1 mm across; files take millimetres and Python takes metres"
        )
    return given
