"""A part's vertices and edges: the features with which it can touch another part's faces."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from peg_mujoco.contact.rims import Rim, turns, unit
from peg_mujoco.section import Points, as_points, as_xy
from peg_sdk import Array

ARC_STEP = math.radians(5)
"""Between vertices on an arc. They lie on it, and in a round hole so do the edges between."""

_SECTORS = (8, 24)
"""A rim is divided into this many sectors at least, if it has the corners, and at most."""
_LEAST_TURN = 1e-4
_DOWN = np.array((0.0, 0.0, -1.0))


class Wire(NamedTuple):
    """Features run from a start to an end. The first are the vertices, which end where they start.

    Attributes:
        points: Shape (3, n): the vertices, then the far end of each side edge.
        vertices: How many of the points are vertices.
        shoulders: The vertex at which each side edge starts.
        ends: Shape (2, features): each one's start and end in `points`.
        inward: Shape (features, 4, 3): directions from each feature along the faces that meet it.
            It is the part's foremost point only against a normal that none of them opposes.
        group: Neighbours of one kind share a number, and the nearest of them stands for all.
    """

    points: Array
    vertices: int
    shoulders: NDArray[np.intp]
    ends: NDArray[np.intp]
    inward: Array
    group: Array


class _Ring(NamedTuple):
    """Shapes (n, 3): where the chamfer meets the end face, and where it meets the side."""

    face: Array
    shoulder: Array
    ahead: Array
    behind: Array
    sector: Array


def whole_wire(rim: Rim) -> Wire:
    """Return all of a rim's features."""
    return _wire_of(_ring_of(rim)[0], chamfered=rim.chamfer > 0, closed=True)


def sharp_corners(rims: Sequence[Rim]) -> Wire | None:
    """Return only the corners that jut out, which the other part's wire alone would miss."""
    rings = [[field[sharp] for field in ring] for ring, sharp in map(_ring_of, rims)]
    joined = _Ring(*map(np.concatenate, zip(*rings, strict=True)))
    if not len(joined.face):
        return None
    return _wire_of(joined, chamfered=any(rim.chamfer > 0 for rim in rims), closed=False)


def _ring_of(rim: Rim) -> tuple[_Ring, NDArray[np.bool_]]:
    """Return a rim's corners, and which of them are sharp."""
    corners = rim.with_free_side_left(rim.section.points(ARC_STEP))
    sides = np.roll(corners, -1) - corners
    ahead, behind = unit(sides), -np.roll(unit(sides), 1)
    turn = turns(-behind, ahead)
    inset = -1j * ahead * np.exp(-0.5j * turn) * rim.chamfer / np.cos(turn / 2)
    share = np.maximum(abs(turn) / math.tau, abs(sides) / abs(sides).sum())
    sectors = min(_SECTORS[0], _SECTORS[1] / share.sum())
    ring = _Ring(
        face=_at_height(_onto_end_face(corners + inset, rim), 0.0),
        shoulder=_at_height(corners, -rim.chamfer),
        ahead=_at_height(ahead, 0.0),
        behind=_at_height(behind, 0.0),
        sector=np.floor(sectors * (share.cumsum() - share / 2)),
    )
    return ring, turn < -_LEAST_TURN


def _onto_end_face(corners: Points, rim: Rim) -> Points:
    """Pull in the corners of sides so short that the chamfer cuts them off."""
    if not rim.chamfer or len(rim.section.corners) == 1:
        return corners
    lines = shapely.shortest_line(
        shapely.points(as_xy(corners)), shapely.boundary(rim.on_end_face())
    )
    return as_points(shapely.get_coordinates(lines)[1::2])


def _wire_of(ring: _Ring, *, chamfered: bool, closed: bool) -> Wire:
    count = len(ring.face)
    here = np.arange(count)
    following = np.roll(here, -1)
    ahead, behind, down = ring.ahead, ring.behind, np.broadcast_to(_DOWN, (count, 3))
    slope = ring.shoulder - ring.face
    slope = np.where(slope.any(axis=1, keepdims=True), slope, _DOWN)
    slope /= np.linalg.norm(slope, axis=1, keepdims=True)
    # Square to each side: across the end face, and down the chamfer.
    across = np.cross(_DOWN, ahead)
    bevel = (down - across) / math.sqrt(2)

    shoulders = here + count * chamfered
    far_ends = shoulders + count
    vertices = [(here, here, (ahead, behind, slope, slope))]
    edges = [(shoulders, far_ends, (ahead, behind))]
    if chamfered:
        vertices.append((shoulders, shoulders, (ahead, behind, -slope, down)))
        edges.append((here, shoulders, (_square(ahead, slope), _square(behind, slope))))
    if closed:
        edges.append((here, following, (across, bevel if chamfered else down)))
    if closed and chamfered:
        edges.append((shoulders, following + count, (-bevel, down)))
    kinds = [*vertices, *((start, end, 2 * inward) for start, end, inward in edges)]
    rings = (ring.face, ring.shoulder, ring.shoulder)[not chamfered :]
    return Wire(
        points=np.concatenate(rings).T.copy(),
        vertices=count * len(vertices),
        shoulders=shoulders,
        ends=np.concatenate([(start, end) for start, end, _ in kinds], axis=1),
        inward=np.concatenate([np.stack(inward, axis=1) for *_, inward in kinds]),
        group=np.concatenate([ring.sector + kind * _SECTORS[1] for kind in range(len(kinds))]),
    )


def _square(directions: Array, edges: Array) -> Array:
    """Return the part of each direction that is square to its edge."""
    along: Array = (directions * edges).sum(axis=1, keepdims=True)
    return directions - along * edges


def _at_height(points: Points, z: float) -> Array:
    return np.column_stack((points.real, points.imag, np.full(len(points), z)))
