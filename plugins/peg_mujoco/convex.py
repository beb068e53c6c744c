"""Cut a prism into convex pieces, since MuJoCo collides a mesh as its convex hull."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import shapely

from peg_sdk import Array

Corner: TypeAlias = complex
Piece: TypeAlias = list[Corner]
"""A convex polygon, anticlockwise."""

RAMP_SLOPE = 0.05
_MAX_RAMP_ANGLE = math.radians(20)
_MAX_CORNER = math.radians(175)
_FEW_CORNERS = 64


def thinned(corners: Array, tolerance: float) -> Array:
    """Drop corners of a finely drawn outline that lie within `tolerance` of the edge left behind.

    A concave stretch becomes a solid for each edge, and near solids are collided pair by pair.
    """
    if len(corners) <= _FEW_CORNERS:
        return corners
    return shapely.get_coordinates(shapely.simplify(shapely.Polygon(corners), tolerance))[:-1]


def convex_prisms(outer: Array, holes: Sequence[Array], height: float) -> list[Array]:
    """Return the vertices, shape (n, 3), of convex solids that exactly fill a prism.

    The face at z = 0 is the one that slides on another part. Parts in contact overlap by
    microns, so a plain seam would be a step to trip on. Each piece therefore runs on past its
    seams as a shallow ramp, buried in its neighbour.

    Args:
        outer: The cross-section's corners, shape (n, 2).
        holes: The corners of each opening in it.
        height: The other face's z, of either sign.
    """
    pieces = _convex_pieces(shapely.Polygon(outer, holes))
    owners = _owners(pieces)
    solids = []
    for piece in pieces:
        face = [(corner, 0.0) for corner in piece]
        for start, end in _edges(piece):
            if (end, start) in owners:
                foot, run = _ramp_foot(start, end, piece, owners[end, start])
                face.append((foot, math.copysign(min(RAMP_SLOPE * run, abs(height) / 2), height)))
        solids.append(
            np.array([(at.real, at.imag, z) for at, near in face for z in (near, height)])
        )
    return solids


def _convex_pieces(polygon: shapely.Polygon) -> list[Piece]:
    """Triangulate, then join neighbours wherever the result is convex (Hertel and Mehlhorn)."""
    if polygon.convex_hull.area - polygon.area < 1e-12 * polygon.area:
        ring = shapely.orient_polygons(polygon).exterior.coords[:-1]
        return [[complex(*corner) for corner in ring]]
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    owners = _owners((corners[..., 0] + 1j * corners[..., 1]).tolist())
    for start, end in sorted(owners, key=lambda edge: -abs(edge[1] - edge[0])):
        if (start, end) not in owners or (end, start) not in owners:
            continue
        left, right = owners[start, end], owners[end, start]
        if all(_angle(left, at) + _angle(right, at) < _MAX_CORNER for at in (start, end)):
            del owners[start, end], owners[end, start]
            owners |= _owners([_starting_at(left, end)[:-1] + _starting_at(right, start)[:-1]])
    return list({id(piece): piece for piece in owners.values()}.values())


def _ramp_foot(start: Corner, end: Corner, piece: Piece, neighbour: Piece) -> tuple[Corner, float]:
    """Return a point in the neighbour that keeps the piece convex, and its distance from it."""
    first, second = (
        math.tan(min(_angle(neighbour, at) / 2, (math.pi - _angle(piece, at)) / 2, _MAX_RAMP_ANGLE))
        for at in (start, end)
    )
    along = second / (first + second)
    return start + (end - start) * along * complex(1, -first), abs(end - start) * along * first


def _edges(piece: Piece) -> list[tuple[Corner, Corner]]:
    return list(zip(piece, [*piece[1:], piece[0]], strict=True))


def _owners(pieces: list[Piece]) -> dict[tuple[Corner, Corner], Piece]:
    return {edge: piece for piece in pieces for edge in _edges(piece)}


def _starting_at(piece: Piece, corner: Corner) -> Piece:
    index = piece.index(corner)
    return piece[index:] + piece[:index]


def _angle(piece: Piece, corner: Corner) -> float:
    """Return the interior angle at a corner."""
    index = piece.index(corner)
    turn = (piece[index - 1] - corner) / (piece[(index + 1) % len(piece)] - corner)
    return abs(math.atan2(turn.imag, turn.real))
