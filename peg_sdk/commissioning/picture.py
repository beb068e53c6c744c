"""A picture of a part as it is understood: peg, hole and clearance."""

from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from peg_sdk.errors import InputError
from peg_sdk.files import write_whole
from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.cross_section import CrossSection
from peg_sdk.settings.mating import Prism
from peg_sdk.settings.part import Part
from peg_sdk.settings.summary import summary

FORMATS = (".png", ".svg", ".pdf")
PEG, BLOCK, GAP = "#56b4e9", "#bbbbbb", "#d55e00"
_LINE: dict[str, Any] = {"edgecolor": "black", "linewidth": 0.6}
_MARKS = 8
"""So many letters tie the gap's curve to the outline."""


def write_picture(part: Part, path: Path) -> None:
    """Draw the part from above, from the side, and its gap all round.

    Raises:
        InputError: The name's ending is none of `FORMATS`, or the file cannot be written.
    """
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--picture: end the name of {path} in one of {', '.join(FORMATS)}")
    picture(part).savefig(image := BytesIO(), format=path.suffix[1:].lower(), dpi=100)
    write_whole(path, image.getvalue())


def picture(part: Part) -> Figure:
    """Return the figure that `write_picture` saves. Its lengths are in millimetres."""
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    axes = figure.subplot_mosaic("ts;gg", height_ratios=(5, 2))
    figure.suptitle("\n".join(summary(part)), parse_math=False)
    pegs = [_Length.of(prism, is_hole=False) for prism in part.mating.pegs]
    holes = [_Length.of(prism, is_hole=True) for prism in part.mating.openings]
    _from_above(axes["t"], part, pegs, holes)
    _from_the_side(axes["s"], part, pegs, holes)
    tip, around = pegs[0].area, [hole.area for hole in holes if hole.area.intersects(pegs[0].area)]
    _gap(axes["g"], axes["t"], tip, around[-1])
    return figure


class _Length(NamedTuple):
    """A prism, in millimetres."""

    area: shapely.Polygon
    level: float
    chamfer: float

    @classmethod
    def of(cls, prism: Prism, *, is_hole: bool) -> "_Length":
        ring = _true_rings(prism.fit)[is_hole] + prism.center if prism.fit else prism.outline.points
        return cls(shapely.Polygon(1e3 * ring), 1e3 * prism.level, 1e3 * prism.chamfer)


def _true_rings(section: CrossSection) -> tuple[Array, Array]:
    """Return the peg's and the hole's corners, with circles that are round to the eye."""
    peg = section.peg_outline
    if section.size is not None and not section.fit:
        peg = Outline(section.true_corners())
    elif peg.is_round:
        peg = _circle(0.0, 0.0, peg.radius)
    if not section.has_own_hole:
        return peg.points, peg.grown(section.clearance / 2).points
    if not section.hole_outline.is_round:
        return peg.points, section.hole_outline.points
    hole = shapely.Polygon(section.hole_outline.points)
    middle = hole.centroid
    return peg.points, _circle(middle.x, middle.y, hole.exterior.distance(middle)).points


def _circle(x: float, y: float, radius: float) -> Outline:
    return Outline.named("circle", 2 * radius, circle_sides=1440).moved(np.array((x, y)))


def _from_above(axes: Axes, part: Part, pegs: list[_Length], holes: list[_Length]) -> None:
    axes.set(title="Looking into the hole", xlabel="x, mm", ylabel="y, mm")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.15)
    if hub := part.mating.hub:
        axes.fill(*(1e3 * hub.points).T, facecolor=BLOCK, **_LINE)
    else:
        axes.set_facecolor(BLOCK)
    for hole in holes:
        axes.fill(*_xy(hole.area).T, facecolor=GAP, zorder=1 + hole.level / 1e3, **_LINE)
        _dashed(axes, hole.area, hole.chamfer)
    if part.shoulder:  # It would hide the rest.
        *pegs, shoulder = pegs
        axes.plot(*_xy(shoulder.area).T, color=PEG, linewidth=2)
    for peg in reversed(pegs):
        # Each step lies over its own counterbore, and under the next hole in.
        deeper = [hole.level for hole in holes if hole.area.contains(peg.area)]
        zorder = 1 + max(deeper, default=0.0) / 1e3
        axes.fill(*_xy(peg.area).T, facecolor=PEG, zorder=zorder, **_LINE)
        _dashed(axes, peg.area, -peg.chamfer)
    axes.plot(0, 0, "k+")
    keys = [Patch(color=PEG, label="peg"), Patch(color=GAP, label="clearance")]
    axes.legend(handles=keys, loc="upper right", fontsize="small")


def _dashed(axes: Axes, area: shapely.Polygon, chamfer: float) -> None:
    for edge in shapely.get_parts(area.buffer(chamfer, join_style="mitre")) if chamfer else ():
        axes.plot(*_xy(edge).T, "k--", linewidth=0.6)


def _from_the_side(axes: Axes, part: Part, pegs: list[_Length], holes: list[_Length]) -> None:
    axes.set(title="Seated, seen along y", xlabel="x, mm", ylabel="mm from the rim")
    axes.set_aspect("equal", adjustable="datalim")
    depth, tip = 1e3 * part.depth, -1e3 * part.target_depth
    left, _, right, _ = shapely.total_bounds([each.area for each in (*pegs, *holes)]).tolist()
    margin = max(depth, right - left) / 6
    bottom = -depth - margin / 2 * part.mating.seats_on_shoulder
    body = shapely.box(left - margin, bottom - margin * (not part.through), right + margin, 0)
    if part.hub and (hub := part.mating.hub):
        bottom, xs = -1e3 * part.hub.length, 1e3 * hub.points[:, 0]
        body = shapely.box(xs.min(), bottom, xs.max(), 0)
        axes.invert_yaxis()
    bores = []
    for area, level, chamfer in holes:
        end = max([bottom, *(-hole.level for hole in holes if hole.level > level)])
        bores.append(_side(area, [(end, 0), (-level - chamfer, 0), (-level, chamfer)]))
    top = max(tip + pegs[-1].level, 0) + margin
    lengths = [
        _side(area, [(tip + level, -chamfer), (tip + level + chamfer, 0), (top, 0)])
        for area, level, chamfer in pegs
    ]
    bore, peg = shapely.union_all(bores), shapely.union_all(lengths)
    beside = bore & shapely.box(left - margin, tip, right + margin, 0)
    for areas, color in ((body - bore, BLOCK), (beside, GAP), (peg, PEG)):
        for piece in shapely.get_parts(areas):
            if piece.area:
                axes.fill(*_xy(piece).T, facecolor=color, **_LINE)


def _gap(axes: Axes, above: Axes, peg: shapely.Polygon, hole: shapely.Polygon) -> None:
    along = np.linspace(0, peg.length, 100 * _MARKS + 1)
    places = shapely.line_interpolate_point(peg.exterior, along)
    gaps = shapely.distance(places, hole.exterior)
    axes.fill_between(along, gaps, color=GAP)
    axes.set(xlim=(0, peg.length), ylim=(0, 1.2 * gaps.max()), ylabel="gap, mm")
    axes.set_title("The gap on one side, around the centred tip")
    marks, letters = slice(50, None, 100), "ABCDEFGH"
    axes.set_xticks(along[marks], list(letters))
    for letter, place in zip(letters, places[marks], strict=True):
        box = {"boxstyle": "circle,pad=0.1", "facecolor": "white", "linewidth": 0}
        above.text(place.x, place.y, letter, ha="center", va="center", size="x-small", bbox=box)


def _side(area: shapely.Polygon, levels: list[tuple[float, float]]) -> shapely.Polygon:
    """Return an area's width in x, at each height grown by so much on both sides."""
    left, _, right, _ = area.bounds
    up = [(right + growth, height) for height, growth in levels]
    return shapely.Polygon(up + [(left - growth, height) for height, growth in levels[::-1]])


def _xy(area: shapely.Polygon) -> Array:
    return shapely.get_coordinates(area.exterior)
