"""Find where one part's wire touches another part, or will soon.

Seen along a wall, a point is a distance s from the wall and a height z over the end face, and the
material is the corner behind three planes:

    z ≤ 0 (end face),    s ≤ 0 (wall),    s + z + c ≤ 0 (a chamfer of width c)

A vertex meets one of these. An edge meets a corner between two, along its own normal. Of the
planes that separate a feature from the material now, one that the coming motion misses is taken,
so that a feature that passes a corner never feels it. If it misses none, the last that it hits is.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_mujoco.contact.rims import Rim
from peg_mujoco.contact.walls import walls_of
from peg_mujoco.contact.wire import Wire
from peg_mujoco.section import Points
from peg_sdk import Array

LOOKAHEAD_M = 0.0005
"""Beyond its own motion, a feature is watched from this far: a pressed peg can snap forward."""
EDGE_BREAK_M = 5e-6
"""This much of a sharp edge is missing, so that parts that sink in by microns do not trip on it."""

_DEEPEST_M = 0.00015
"""A feature farther behind a wall than this has come from the other side of a rib."""
_SLANT = 0.03
"""A feature counts while it is within this many radians of being foremost."""
_TIE_M = 1e-6
_EARLY_M = 1e-5
"""How much being hit at the very start of the motion counts against a plane."""
_CROSSED = 100
"""How much a plane that has been crossed already counts against it, for each metre."""
_DRIFT_M = 0.001
"""Features and walls are paired anew after moving this far sideways."""
_SHAFT_M = 0.0003
"""A side edge is followed this far past the end face. In a round hole a long one would bow."""
_FEW = 10
_TOP, _WALL, _CHAMFER = range(3)
_PLANE_NORMALS = np.array((1j, 1, (1 + 1j) / math.sqrt(2)))
"""As s + iz."""


class Contacts(NamedTuple):
    """Points and the normals that push the wire, both of shape (n, 3), and the gaps along them."""

    points: Array
    normals: Array
    gaps: Array


class Detector:
    """Tests one part's wire against another's walls and end face, in that other part's frame."""

    def __init__(self, wire: Wire, length: float, rims: Sequence[Rim]) -> None:
        """Take a wire whose side edges are `length` long, and the other part's rims."""
        self._wire, self._length, self._walls = wire, length, walls_of(rims)
        outer, *holes = (rim.on_end_face(EDGE_BREAK_M) for rim in rims)
        self._end_face = shapely.difference(outer, shapely.union_all(holes)) if holes else outer
        shapely.prepare(self._end_face)
        self._points = np.vstack((wire.points, np.ones(wire.points.shape[1])))
        self._shoulders = self._points[:, wire.shoulders]
        self._paired_at: Points | None = None

    def find(self, poses: Array, floor: Array | None = None) -> Contacts | None:
        """Return the contacts, if there are any.

        Args:
            poses: The wire's frame now and after its motion, as matrices of shape (2, 3, 4).
            floor: A further plane for the vertices, as its normal and offset, shape (4,).
        """
        placed, count = self._place(poses), self._wire.vertices
        now, xy, z = placed[0], placed[:, 0] + 1j * placed[:, 1], placed[:, 2]
        on_face = np.minimum(z[0, :count], z[1, :count]) < LOOKAHEAD_M
        if len(low := on_face.nonzero()[0]):
            on_face[low] = shapely.contains_xy(self._end_face, now[0, low], now[1, low])
        elif floor is None:
            return None
        self._pair(xy)
        found = [self._against_walls(xy, z, on_face), _on_plane(now, on_face, _END_FACE, kind=8)]
        if floor is not None:
            gaps = np.minimum(*(floor[:3] @ placed[:, :, :count])) + floor[3]
            found.append(_on_plane(now, gaps < LOOKAHEAD_M, floor, kind=9))
        return self._foremost(np.concatenate(found, axis=1), poses[0, :, :3])

    def _place(self, poses: Array) -> Array:
        """Return the points, shape (2, 3, n), with each side edge just clearing the end face."""
        heights = poses[:, 2] @ self._shoulders
        depth = np.maximum(_SHAFT_M - np.minimum(heights[0], heights[1]), _SHAFT_M)
        far_ends = self._shoulders[2] - depth / max(-poses[0, 2, 2], 1e-3)
        self._points[2, self._wire.vertices :] = np.maximum(far_ends, -self._length)
        placed: Array = poses @ self._points
        return placed

    def _pair(self, xy: Points) -> None:
        """Keep the list of features and walls that are near each other in plan."""
        if self._paired_at is not None and abs(xy - self._paired_at).max() < _DRIFT_M:
            return
        self._paired_at, walls, ends = xy[0], self._walls, self._wire.ends
        reach = LOOKAHEAD_M + _DRIFT_M + abs(xy[1] - xy[0]).max() + walls.chamfer
        distance, along = walls.distance(xy[0, :, None])[ends], walls.along(xy[0, :, None])[ends]
        behind, ahead = walls.limits + reach + walls.chamfer * abs(walls.mitres)
        near = (distance.min(axis=0) < reach) & (distance.max(axis=0) > -reach)
        near &= (along.min(axis=0) < ahead) & (along.max(axis=0) > -behind)
        self._features, wall = np.nonzero(near)
        self._ends, self._paired = ends[:, self._features], walls.at(wall)
        self._is_vertex = self._features < self._wire.vertices
        self._bevel = np.where(self._paired.chamfer, self._paired.chamfer, -1.0)

    def _against_walls(self, xy: Points, z: Array, on_face: NDArray[np.bool_]) -> Array:
        """Return columns of contacts, and correct which vertices are `on_face` near a wall."""
        # Axes: the feature's start or end, now or after the motion, the pair.
        ends_xy = xy.take(self._ends, axis=1).swapaxes(0, 1)
        ends_z = z.take(self._ends, axis=1).swapaxes(0, 1)
        walls, features, is_vertex = self._paired, self._features, self._is_vertex
        s = walls.distance(ends_xy)
        gaps = np.array((ends_z, s, (s + ends_z + self._bevel) * math.sqrt(0.5)))
        gaps = np.minimum(gaps[:, 0], gaps[:, 1])
        least = np.minimum(gaps[:, 0], gaps[:, 1])
        near = np.minimum(least[_WALL], gaps[_TOP, 0]) < -EDGE_BREAK_M
        near &= least.max(axis=0) < LOOKAHEAD_M
        if not np.count_nonzero(near):
            return _NONE
        scores = _score(gaps[:, 0], gaps[:, 1])
        plane = scores.argmax(axis=0)
        normal, at, share, gap, crosses = _edge_on_corner(s + 1j * ends_z, walls.chamfer, scores)
        np.copyto(normal, _PLANE_NORMALS[plane], where=is_vertex)
        np.copyto(gap, plane.choose(gaps[:, 0]), where=is_vertex)
        at_xy = ends_xy[0, 0] + share * (ends_xy[1, 0] - ends_xy[0, 0])
        near &= (is_vertex | crosses) & (gap > -_DEEPEST_M) & walls.covers(at_xy, at.real)

        if np.count_nonzero(vertex := near & is_vertex):
            flat = vertex & (plane == _TOP)
            near ^= flat
            on_face[features[vertex & near & (at.imag < -EDGE_BREAK_M)]] = False
            on_face[features[flat & (at.real + walls.chamfer > -2 * EDGE_BREAK_M)]] = True
        sideways = normal.real * walls.normal(at_xy)
        point, push = (at_xy.real, at_xy.imag, at.imag), (sideways.real, sideways.imag, normal.imag)
        return np.array((*point, *push, gap, features, walls.octant)).compress(near, axis=1)

    def _foremost(self, found: Array, rotation: Array) -> Contacts | None:
        """Drop what the wire's own faces shield, and keep the nearest of each group."""
        if not found.size:
            return None
        features = found[7].astype(np.intp)
        slant = self._wire.inward.take(features, axis=0) @ (found[3:6].T @ rotation)[:, :, None]
        kept = (slant.min(axis=(1, 2)) > -_SLANT).nonzero()[0]
        if not len(kept):
            return None
        if len(kept) > _FEW:
            groups = 10 * self._wire.group[features[kept]] + found[8, kept]
            order = (groups + found[6, kept]).argsort()  # A gap is far less than 1.
            groups = groups[order]
            kept = kept[order[np.concatenate(((True,), groups[1:] != groups[:-1]))]]
        chosen = found.take(kept, axis=1).T
        return Contacts(chosen[:, :3], chosen[:, 3:6], chosen[:, 6])


_END_FACE = np.array((0.0, 0.0, 1.0, 0.0))
_NONE = np.zeros((9, 0))
"""A column is a point, a normal, a gap, a feature, and a wall's octant or a plane's kind."""


def _on_plane(points: Array, is_near: NDArray[np.bool_], plane: Array, kind: int) -> Array:
    vertices = is_near.nonzero()[0]
    if not len(vertices):
        return _NONE
    found = np.empty((9, len(vertices)))
    found[:3], found[3:6] = points.take(vertices, axis=1), plane[:3, None]
    found[6], found[7], found[8] = plane[:3] @ found[:3] + plane[3], vertices, kind
    return found


def _score(gap_now: Array, gap_after: Array) -> Array:
    """Rank planes: those that are missed by their gap, then those hit last, then those crossed."""
    ahead, overshoot = np.maximum(gap_now, 1e-9), np.maximum(-EDGE_BREAK_M - gap_after, 0.0)
    earliness = overshoot / (ahead + overshoot)
    crossed = np.minimum(gap_now + EDGE_BREAK_M, 0.0)
    score: Array = gap_after + overshoot - _EARLY_M * earliness + _CROSSED * crossed
    return score


def _edge_on_corner(
    profile: Points, chamfer: Array, plane_scores: Array
) -> tuple[Points, Points, Array, Array, NDArray[np.bool_]]:
    """Return each edge's normal, its point at the corner and share of the way there, and its gap.

    The last result says which edges count: those that pass the corner, better than by any plane.

    Args:
        profile: The edges' ends as s + iz, shape (2 ends, 2 times, n).
        chamfer: Each one's wall's.
        plane_scores: Shape (3, n).
    """
    start, run = profile[0], profile[1] - profile[0]
    length = abs(run[0]) + 1e-12
    heading = run[0] / length
    side = np.copysign(1.0, heading.real - heading.imag)
    normal = 1j * side * heading
    corner = chamfer * np.where(normal.imag > normal.real, -1, -1j)
    to_edge = heading.conj()
    foot = ((corner - start) * to_edge).real
    share = np.minimum(np.maximum(foot[0] / length, 0.0), 1.0)
    nearest = start + share * run
    gap, gap_after = side * ((nearest - corner) * to_edge).imag
    counts = (np.minimum(normal.real, normal.imag) > -_SLANT) & (length > _TIE_M)
    counts &= np.maximum(foot[0], foot[1]) > -_TIE_M
    counts &= np.minimum(foot[0], foot[1]) - length < _TIE_M
    counts &= _score(gap, gap_after) + _TIE_M > plane_scores.max(axis=0)
    return normal, nearest[0], share, gap, counts & (np.minimum(gap, gap_after) < LOOKAHEAD_M)
