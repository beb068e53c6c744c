"""Find where one part's wire touches another part, or will within a step.

Seen along a wall, a point is a distance s from the wall and a height z over the end face, and the
material is the corner behind three planes:

    z ≤ 0 (end face),    s ≤ 0 (wall),    s + z + c ≤ 0 (a chamfer of width c)

A vertex meets one of these. An edge meets a corner between two, along its own normal. Of the
planes that separate a feature from the material now, the one that will be farthest at the end of
the step is taken, so that a feature that is about to miss a corner never feels it.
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
            poses: The wire's frame now and after the step, as matrices of shape (2, 3, 4).
            floor: A further plane for the vertices, as its normal and offset, shape (4,).
        """
        placed = self._place(poses)
        xy, z = placed[:, 0] + 1j * placed[:, 1], placed[:, 2]
        vertices = self._wire.vertices
        on_face = np.minimum(z[0, :vertices], z[1, :vertices]) < LOOKAHEAD_M
        if floor is None and not on_face.any():
            return None
        self._pair(xy)
        near = np.flatnonzero(on_face)
        on_face[near] = shapely.contains_xy(self._end_face, *placed[0, :2].take(near, axis=1))
        found = [self._against_walls(xy, z, on_face)]
        found.append(_on_plane(placed[0], np.flatnonzero(on_face), _END_FACE, kind=8))
        if floor is not None:
            gaps = (floor[:3] @ placed[:, :, :vertices]).min(axis=0) + floor[3]
            found.append(_on_plane(placed[0], np.flatnonzero(gaps < LOOKAHEAD_M), floor, kind=9))
        return self._foremost(np.concatenate(found, axis=1), poses[0, :, :3])

    def _place(self, poses: Array) -> Array:
        """Return the points, shape (2, 3, n), with each side edge just clearing the end face."""
        depth = _SHAFT_M - (poses[:, 2] @ self._shoulders).min(axis=0)
        length = np.maximum(depth / max(-poses[0, 2, 2], 1e-3), _SHAFT_M)
        far_ends = np.maximum(self._shoulders[2] - length, -self._length)
        self._points[2, self._wire.vertices :] = far_ends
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

    def _against_walls(self, xy: Points, z: Array, on_face: NDArray[np.bool_]) -> Array:
        """Return rows of contacts, and correct which vertices are `on_face` near a wall."""
        # Axes: now or after the step, the feature's start or end, the pair.
        ends_xy, ends_z = xy.take(self._ends, axis=1), z.take(self._ends, axis=1)
        s, chamfer = self._paired.distance(ends_xy), self._paired.chamfer
        gaps = np.array((ends_z, s, (s + ends_z + np.where(chamfer, chamfer, -1)) / math.sqrt(2)))
        gaps = np.minimum(gaps[:, :, 0], gaps[:, :, 1])
        least = np.minimum(gaps[:, 0], gaps[:, 1])
        clear = (least[_WALL] > -EDGE_BREAK_M) & (gaps[_TOP, 0] > -EDGE_BREAK_M)
        near = np.flatnonzero((least.max(axis=0) < LOOKAHEAD_M) & ~clear)
        if not len(near):
            return _NONE
        features, walls = self._features[near], self._paired.at(near)
        gaps, ends_xy = gaps.take(near, axis=-1), ends_xy[0].take(near, axis=-1)
        profile = (s + 1j * ends_z).take(near, axis=-1)
        scores = _score(gaps[:, 0], gaps[:, 1])
        plane = scores.argmax(axis=0)

        normal, share, gap, crosses = _edge_on_corner(profile, walls.chamfer, scores.max(axis=0))
        is_vertex = features < self._wire.vertices
        normal = np.where(is_vertex, _PLANE_NORMALS[plane], normal)
        gap = np.where(is_vertex, gaps[plane, 0, np.arange(len(near))], gap)
        at_xy = ends_xy[0] + share * (ends_xy[1] - ends_xy[0])
        at = profile[0, 0] + share * (profile[0, 1] - profile[0, 0])
        touches = (is_vertex | crosses) & (gap > -_DEEPEST_M) & walls.covers(at_xy, at.real)

        flat = is_vertex & (plane == _TOP)
        on_face[features[touches & is_vertex & ~flat & (at.imag < -EDGE_BREAK_M)]] = False
        on_face[features[touches & flat & (at.real > -walls.chamfer - 2 * EDGE_BREAK_M)]] = True
        sideways = normal.real * walls.normal(at_xy)
        point, push = (at_xy.real, at_xy.imag, at.imag), (sideways.real, sideways.imag, normal.imag)
        rows = np.array((*point, *push, gap, features, walls.octant))
        return rows.compress(touches & ~flat, axis=1)

    def _foremost(self, rows: Array, rotation: Array) -> Contacts | None:
        """Drop what the wire's own faces shield, and keep the nearest of each group."""
        features = rows[7].astype(np.intp)
        slant = self._wire.inward.take(features, axis=0) @ (rows[3:6].T @ rotation)[:, :, None]
        kept = np.flatnonzero(slant.min(axis=(1, 2)) > -_SLANT)
        if not len(kept):
            return None
        if len(kept) > _FEW:
            groups = 10 * self._wire.group[features[kept]] + rows[8, kept]
            order = (groups + rows[6, kept]).argsort()  # A gap is far less than 1.
            groups = groups[order]
            kept = kept[order[np.append(True, groups[1:] != groups[:-1])]]
        chosen = rows.take(kept, axis=1).T
        return Contacts(chosen[:, :3], chosen[:, 3:6], chosen[:, 6])


_END_FACE = np.array((0.0, 0.0, 1.0, 0.0))
_NONE = np.zeros((9, 0))
"""A column is a point, a normal, a gap, a feature, and a wall's octant or a plane's kind."""


def _on_plane(points: Array, vertices: NDArray[np.intp], plane: Array, kind: int) -> Array:
    if not len(vertices):
        return _NONE
    rows = np.empty((9, len(vertices)))
    rows[:3], rows[3:6] = points.take(vertices, axis=1), plane[:3, None]
    rows[6], rows[7], rows[8] = plane[:3] @ rows[:3] + plane[3], vertices, kind
    return rows


def _score(gap_now: Array, gap_after: Array) -> Array:
    return gap_after + _CROSSED * np.minimum(gap_now + EDGE_BREAK_M, 0.0)


def _edge_on_corner(
    profile: Points, chamfer: Array, best_plane: Array
) -> tuple[Points, Array, Array, NDArray[np.bool_]]:
    """Return each edge's normal, how far along it the corner is, its gap, and whether it counts.

    Args:
        profile: The edges' ends as s + iz, shape (2 times, 2 ends, n).
        chamfer: Each one's wall's.
        best_plane: The score that the edge's own normal has to match.
    """
    run = profile[0, 1] - profile[0, 0]
    length = abs(run) + 1e-12
    heading = run / length
    normal = heading * np.where(heading.real > heading.imag, 1j, -1j)
    corner = np.where(normal.imag > normal.real, -chamfer, -1j * chamfer)
    foot = ((corner - profile[:, 0]) * heading.conj()).real
    share = np.minimum(np.maximum(foot[0] / length, 0.0), 1.0)
    nearest = profile[:, 0] + share * (profile[:, 1] - profile[:, 0])
    gaps = ((nearest - corner) * normal.conj()).real
    counts = (np.minimum(normal.real, normal.imag) > -_SLANT) & (length > _TIE_M)
    counts &= (foot.max(axis=0) > -_TIE_M) & (foot.min(axis=0) < length + _TIE_M)
    counts &= (_score(*gaps) > best_plane - _TIE_M) & (gaps.min(axis=0) < LOOKAHEAD_M)
    return normal, share, gaps[0], counts
