"""Pick the outline out of a drawing."""

import math
import re
from typing import NamedTuple

import numpy as np
import shapely

from peg_sdk.geometry.cad.contours import described, filled, joined, ring_of, segments_of
from peg_sdk.geometry.cad.dxf import Sheet, read_dxf
from peg_sdk.geometry.cad.source import METRES, Prism, Reading, Source, Unit
from peg_sdk.geometry.rotation import Array

PLAUSIBLE_SIZES = (0.002, 0.2)
"""In metres, for an outline's larger extent."""
_NOTES = re.compile(
    "(?<![a-z])(dim|note|text|anno|title|border|frame|cent(er|re)|hatch|constr|defpoints)", re.I
)
"""The names of layers that hold no outline."""
_NEARLY_CLOSED = 0.35
"""Of a chain's length: ends this close, as of a square with a side missing, were to meet."""


class _Contour(NamedTuple):
    area: shapely.Polygon
    layer: str

    @property
    def is_note(self) -> bool:
        return bool(_NOTES.search(self.layer))

    def is_plausible(self, unit: Unit) -> bool:
        size = METRES[unit] * np.ptp(ring_of(self.area), axis=0).max()
        return bool(0.999 * PLAUSIBLE_SIZES[0] <= size <= 1.001 * PLAUSIBLE_SIZES[1])


def read_drawing(source: Source) -> Reading:
    """Return a DXF file's outline. It is as seen looking into the hole, unless the axis is +z."""
    if source.axis not in (None, "-z", "+z"):
        raise source.fault("is flat, so the axis is -z, or +z if it shows the peg's end", "axis")
    sheet = read_dxf(source)
    contours, loose = _contours(sheet)
    unit = source.unit or sheet.unit
    if not source.unit and unit and not any(each.is_plausible(unit) for each in contours):
        unit = None  # Programs write their template's unit, whatever was drawn.
    likely = [each for each in contours if not unit or each.is_plausible(unit)] or contours
    likely = [each for each in likely if not each.is_note] or likely
    if source.contour is None or not likely:
        _require_unbroken(source, loose, likely[0].area.area if likely else 0.0)
    if not likely:
        raise source.fault("has no closed outline of solid lines in model space's x-y plane")
    contour = likely[source.picked([_label(each, unit) for each in likely], "closed contours")]
    unit = unit or _only_plausible_unit(source, contour)
    ring = METRES[unit] * ring_of(contour.area) * (1, -1 if source.axis == "+z" else 1)
    return Reading([Prism(ring)], f"unit {unit}, layer {contour.layer}")


def _contours(sheet: Sheet) -> tuple[list[_Contour], list[shapely.LineString]]:
    """Return the closed contours, largest first, and the chains that close none."""
    found: list[_Contour] = []
    left_over: list[Array] = []

    def add(lines: list[Array], layer: str) -> list[shapely.LineString]:
        faces, loose = joined(segments_of(lines))
        for area in (*filled(faces), *(shapely.Polygon(face.exterior) for face in faces)):
            found.append(_Contour(shapely.normalize(area), layer))
        return loose

    for layer, lines in sheet.layers.items():
        loose = add(lines, layer)
        left_over += [] if _NOTES.search(layer) else map(shapely.get_coordinates, loose)
    loose = add(left_over, "several")
    found.sort(key=lambda each: not each.is_note)
    distinct = {_fingerprint(each.area): each for each in found}
    return [distinct[key] for key in sorted(distinct)], loose


def _fingerprint(area: shapely.Polygon) -> tuple[float, ...]:
    """Alike for one contour drawn twice; in order of size, then from left to right."""
    digits = 4 - math.floor(math.log10(area.length))
    return tuple(round(number, digits) for number in (-math.sqrt(area.area), *area.bounds))


def _require_unbroken(source: Source, loose: list[shapely.LineString], closed_area: float) -> None:
    """An outline with a gap must not leave, say, the bore inside it to be taken for the part."""
    for chain in loose:
        start, end = shapely.get_coordinates(chain)[[0, -1]]
        gap = math.dist(start, end)
        if gap < _NEARLY_CLOSED * chain.length and chain.convex_hull.area > closed_area / 2:
            where = f"({start[0]:.6g}, {start[1]:.6g})"
            fault = f"is open by {gap:.3g} at {where}" if gap else "crosses itself"
            raise source.fault(f"has an outline that {fault}; mend the drawing")


def _label(contour: _Contour, unit: Unit | None) -> str:
    what = described(ring_of(contour.area), 1e3 * METRES[unit] if unit else None)
    x, y = np.round(contour.area.centroid.coords[0], 6) + 0
    return f"{what} at ({x:.5g}, {y:.5g}), layer {contour.layer}"


def _only_plausible_unit(source: Source, contour: _Contour) -> Unit:
    usual: tuple[Unit, ...] = ("mm", "inch", "m")
    if len(units := [unit for unit in usual if contour.is_plausible(unit)]) == 1:
        return units[0]
    ring = ring_of(contour.area)
    choices: dict[str, str] = {unit: described(ring, 1e3 * size) for unit, size in METRES.items()}
    raise source.asking("unit", "does not say its unit", choices)
