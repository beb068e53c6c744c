"""Tell a solid's unit, and which way round it mates."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import shapely

from peg_sdk.errors import InputError
from peg_sdk.geometry.cad.contours import described
from peg_sdk.geometry.cad.mesh import STEP_SUFFIXES, read_triangles
from peg_sdk.geometry.cad.prisms import DEPTH_SLACK, WALL_SLOPE, End, is_same, normals_of
from peg_sdk.geometry.cad.source import METRES, Axis, Prism, Reading, Source, Unit
from peg_sdk.geometry.rotation import Array

_TIP_AXES: Mapping[Axis, tuple[tuple[int, int, int], ...]] = {
    "-z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "+z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "+y": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-x": ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
    "+x": ((0, 1, 0), (0, 0, -1), (-1, 0, 0)),
}
"""By the way in which the peg goes in: the tip frame's axes in the file's. None is mirrored."""
_NARROWEST, _LONGEST = 0.002, 0.3
"""In metres: a unit that makes a part narrower or longer is not guessed."""
_SLENDER = 1.5
"""A block that is this many times longer one way than any other goes in that way."""
_SQUARENESS_SLACK = 0.15
"""An axis is tried if it has within this share of the best one's area of walls and end faces."""


class _Way(NamedTuple):
    axis: Axis
    length: float
    prisms: list[Prism]


def read_peg(source: Source, depth: float, *, is_held: bool) -> Reading:
    """Return the pins and steps of a solid that go in as far as `depth`, and a shoulder there."""
    if source.contour:
        raise source.fault("is a solid, and all of its end goes in; remove this", "contour")
    triangles, unit = _in_metres(source, depth)
    ways: list[_Way] = []
    narrowing: list[_Way] = []
    faults: dict[str, str] = {}
    for axis in _axes_to_try(source, triangles):
        end = _end(triangles, axis, is_held=is_held)
        try:
            if end.length < depth - DEPTH_SLACK:
                raise InputError(f"is {1e3 * end.length:.4g} mm long, less than the depth")
            way = _Way(axis, end.length, end.pins(depth))
        except InputError as error:
            faults[axis] = str(error)
        else:  # Head first, or on its side, a pin soon gets narrower again.
            widest = [prism for prism in way.prisms if prism.start < depth - DEPTH_SLACK][-1]
            (ways if end.runs_to(widest, depth) else narrowing).append(way)
    if not (ways := ways or narrowing):
        why = "; ".join([f"along {axis} it {fault}" for axis, fault in faults.items()][:2])
        raise source.fault(
            f"cannot be read as a peg ({unit}): {why}. Its axis must be x, y or z and its sides "
            "without draft; else state its outline, or give that as DXF"
        )
    longest = max(way.length for way in ways)
    ways = [way for way in ways if _SLENDER * way.length > longest]
    # An end that cannot be read may still be the one that is meant.
    lines = {way.axis[1] for way in ways}
    way = _only_way(source, ways, {axis: it for axis, it in faults.items() if axis[1] in lines})
    return Reading(way.prisms, f"{unit}, axis {way.axis}")


def read_bore(source: Source, depth: float, *, is_held: bool) -> Reading:
    """Return a hole in a solid: in the fixed one, or in the one that is held."""
    triangles, unit = _in_metres(source, depth)
    ways, has_shallow = [], False
    for axis in _axes_to_try(source, triangles):
        end = _end(triangles, axis, is_held=is_held)
        bores = end.bores()
        if deep := [bore for bore in bores if end.is_open(bore, depth)]:
            ways.append(_Way(axis, end.length, deep))
        has_shallow |= bool(bores)
    if not ways:
        lack = f"keeps its width for {1e3 * depth:g} mm" if has_shallow else "has straight sides"
        raise source.fault(f"has no hole along {source.axis or 'x, y or z'} that {lack} ({unit})")
    way = _only_way(source, ways, {})
    places = [np.round(1e3 * (it.ring.min(0) + it.ring.max(0)) / 2, 2) + 0 for it in way.prisms]
    labels = [
        f"{described(bore.ring)} at ({x:g}, {y:g})"
        for bore, (x, y) in zip(way.prisms, places, strict=True)
    ]
    return Reading([way.prisms[source.picked(labels, "holes")]], f"{unit}, axis {way.axis}")


def _in_metres(source: Source, depth: float) -> tuple[Array, str]:
    """Return the triangles, and in words the unit that they had."""
    triangles = read_triangles(source)
    if source.suffix in STEP_SUFFIXES:
        if source.unit:
            raise source.fault("states its own unit; remove this", "unit")
        return triangles, "its own unit"
    unit = source.unit or _only_plausible_unit(source, np.ptp(triangles, axis=(0, 1)), depth)
    return METRES[unit] * triangles, f"unit {unit}"


def _only_plausible_unit(source: Source, extents: Array, depth: float) -> Unit:
    _, wide, long = np.sort(extents)
    large_enough = [
        unit
        for unit, size in METRES.items()
        if size * wide >= 0.99 * _NARROWEST and size * long >= depth - DEPTH_SLACK
    ]
    # In any other unit, such a part would be over ten times as long as it goes in.
    if "mm" in large_enough:
        return "mm"
    if len(units := [unit for unit in large_enough if METRES[unit] * long <= _LONGEST]) == 1:
        return units[0]
    choices: dict[str, str] = {
        unit: " x ".join(f"{1e3 * METRES[unit] * extent:.4g}" for extent in extents) + " mm"
        for unit in units or METRES
    }
    raise source.asking("unit", f"does not say its unit, and goes in {1e3 * depth:g} mm", choices)


def _axes_to_try(source: Source, triangles: Array) -> list[Axis]:
    if source.axis:
        return [source.axis]
    normals = abs(normals_of(triangles))
    areas = np.linalg.norm(normals, axis=1, keepdims=True)
    is_square = (normals < WALL_SLOPE * areas) | (normals > (1 - WALL_SLOPE**2) * areas)
    square = dict(zip("xyz", (areas * is_square).sum(axis=0), strict=True))
    least = max(square.values()) - _SQUARENESS_SLACK * areas.sum()
    return [axis for axis in _TIP_AXES if square[axis[1]] >= least]


def _end(triangles: Array, axis: Axis, *, is_held: bool) -> End:
    """A held part mates with its lowest end, and a fixed one with its highest."""
    turned = (triangles.reshape(-1, 3) @ np.array(_TIP_AXES[axis], float).T).reshape(-1, 3, 3)
    heights = turned[..., 2]
    turned[..., 2] = heights - heights.min() if is_held else heights.max() - heights
    return End(turned)


def _only_way(source: Source, ways: list[_Way], unreadable: Mapping[str, str]) -> _Way:
    """Of ends that are alike, one with a chamfer leads. Any other difference is the user's."""
    first = ways[0]
    chamfered = [way for way in ways if way.prisms[0].chamfer] or ways
    chamfers = {way.prisms[0].chamfer for way in chamfered}
    are_alike = all(_are_alike(way.prisms, first.prisms) for way in ways[1:])
    if len(chamfers) == 1 and are_alike and not unreadable:
        return chamfered[0]
    choices: dict[str, str] = {way.axis: ", ".join(map(_label, way.prisms[:3])) for way in ways}
    raise source.asking("axis", "could mate in several ways", choices | dict(unreadable))


def _are_alike(ones: list[Prism], others: list[Prism]) -> bool:
    def centred(prism: Prism) -> shapely.Polygon:
        return shapely.Polygon(prism.ring - shapely.Polygon(prism.ring).centroid.coords[0])

    return len(ones) == len(others) and all(
        abs(one.start - other.start) < DEPTH_SLACK and is_same(centred(one), centred(other))
        for one, other in zip(ones, others, strict=True)
    )


def _label(prism: Prism) -> str:
    chamfer = f" with a chamfer of {1e3 * prism.chamfer:g} mm" if prism.chamfer else ""
    start = f" from {1e3 * prism.start:.4g} mm on" if prism.start > DEPTH_SLACK else ""
    return described(prism.ring) + chamfer + start
