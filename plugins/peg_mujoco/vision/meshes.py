"""Triangles for flat faces, and for the walls and chamfers that follow an outline."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from peg_mujoco.solids import Solid
from peg_sdk import Array

_SMOOTH_BELOW = math.radians(16)
"""Walls that meet at less than this stand for a curve, and are shaded as one."""


class Mesh(NamedTuple):
    """Three rows a triangle, anticlockwise from outside.

    Attributes:
        corners: Shape (n, 3).
        normals: Shape (n, 3).
        flat: Where each corner lies once the surface is laid flat, shape (n, 2), in metres.
    """

    corners: Array
    normals: Array
    flat: Array


def join(*meshes: Mesh) -> Mesh:
    """Return several meshes as one."""
    return Mesh(*map(np.vstack, zip(*meshes, strict=True)))


def face(region: shapely.Geometry, height: float, *, up: bool = True) -> Mesh:
    """Cover a polygon, holes excepted, at z = `height`."""
    triangles = shapely.constrained_delaunay_triangles(region)
    triangles = shapely.orient_polygons(triangles, exterior_cw=not up)
    flat = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    normals = np.tile((0.0, 0.0, 1.0 if up else -1.0), (len(flat), 1))
    return Mesh(np.column_stack((flat, np.full(len(flat), height))), normals, flat)


def walls(points: Array, low: float, high: float) -> Mesh:
    """Raise walls that face out of an anticlockwise outline, or into a clockwise one."""
    edges = np.roll(points, -1, axis=0) - points
    lengths = np.hypot(*edges.T)
    outward = np.column_stack((edges[:, 1], -edges[:, 0])) / lengths[:, None]

    def blended(neighbour: Array) -> Array:
        smooth = (outward * neighbour).sum(axis=1, keepdims=True) > math.cos(_SMOOTH_BELOW)
        normal: Array = outward + smooth * neighbour
        normal /= np.linalg.norm(normal, axis=1, keepdims=True)
        return normal

    is_end = np.array((0, 1, 1, 0, 1, 0))
    z = np.tile((low, low, high, low, high, high), len(points))
    xy = np.stack((points, np.roll(points, -1, axis=0)), axis=1)[:, is_end].reshape(-1, 2)
    normals = np.stack([blended(np.roll(outward, by, axis=0)) for by in (1, -1)], axis=1)
    along = (lengths.cumsum()[:, None] - lengths[:, None] * (1 - is_end)).ravel()
    return Mesh(
        np.column_stack((xy, z)),
        np.column_stack((normals[:, is_end].reshape(-1, 2), np.zeros(len(z)))),
        np.column_stack((along, z)),
    )


def slope(outer: BaseGeometry, inner: BaseGeometry, high: float, low: float, *, up: bool) -> Mesh:
    """Join a polygon's border at z = `high` to that of one within it at z = `low`."""
    flat = face(outer - inner, 0, up=up).flat
    is_inner = shapely.dwithin(inner, shapely.points(flat), 1e-9)
    corners = np.column_stack((flat, np.where(is_inner, low, high)))
    normals = np.cross(corners[1::3] - corners[::3], corners[2::3] - corners[::3])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Mesh(corners, np.repeat(normals, 3, axis=0), flat)


def chamfered_end(points: Array, chamfer: float) -> Mesh:
    """Close an outline at z = `chamfer` from below, with a 45° slope down to a face at z = 0."""
    whole = shapely.Polygon(points)
    if not chamfer:
        return face(whole, 0, up=False)
    end = whole.buffer(-chamfer, join_style="mitre", mitre_limit=1e3)
    return join(slope(whole, end, chamfer, 0, up=False), face(end, 0, up=False))


def peg(points: Array, length: float, chamfer: float) -> Mesh:
    """Return a closed solid that stands on an anticlockwise outline."""
    back = face(shapely.Polygon(points), length)
    return join(walls(points, chamfer, length), back, chamfered_end(points, chamfer))


def stepped(solids: Sequence[Solid], length: float) -> Mesh:
    """Return prisms that each rise from their level to z = `length`."""
    parts = [peg(it.points, length - it.level, it.chamfer) for it in solids]
    for part, solid in zip(parts, solids, strict=True):
        part.corners[:, 2] += solid.level
    return join(*parts)


def hub(outside: Array, bore: Solid, length: float) -> Mesh:
    """Return a closed solid that stands on an outline, with a chamfered bore right through it."""
    whole, throat = shapely.Polygon(outside), shapely.Polygon(bore.points)
    mouth = throat.buffer(bore.chamfer, join_style="mitre", mitre_limit=1e3)
    parts = [walls(outside, 0, length), walls(bore.points[::-1], bore.chamfer, length)]
    parts += [face(whole - mouth, 0, up=False), face(whole - throat, length)]
    if bore.chamfer:
        parts.append(slope(mouth, throat, 0, bore.chamfer, up=False))
    return join(*parts)


def hanging(mesh: Mesh) -> Mesh:
    """Return a mesh's mirror image in the plane z = 0."""
    corners, normals, flat = (rows[::-1] for rows in mesh)
    return Mesh(corners * (1, 1, -1), normals * (1, 1, -1), flat)
