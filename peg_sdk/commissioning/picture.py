"""A picture of a part as it is understood: peg, hole and clearance."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from peg_sdk.errors import InputError
from peg_sdk.files import write_whole
from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.cross_section import CrossSection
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
    peg, hole = (shapely.Polygon(1e3 * ring) for ring in _true_rings(part))
    _from_above(axes["t"], part, peg, hole)
    _from_the_side(axes["s"], part, peg, hole)
    _gap(axes["g"], axes["t"], peg, hole)
    return figure


def _true_rings(section: CrossSection) -> tuple[Array, Array]:
    """Return the peg's and the hole's corners, with circles that are round to the eye."""
    peg = section.outline
    if section.size is not None and not section.fit:
        peg = Outline(section.true_corners())
    elif peg.is_round:
        peg = _circle(0.0, 0.0, peg.radius)
    if not section.has_own_hole:
        return peg.points, peg.grown(section.clearance / 2).points
    if not section.opening.is_round:
        return peg.points, section.opening.points
    hole = shapely.Polygon(section.opening.points)
    middle = hole.centroid
    return peg.points, _circle(middle.x, middle.y, hole.exterior.distance(middle)).points


def _circle(x: float, y: float, radius: float) -> Outline:
    return Outline.named("circle", 2 * radius, circle_sides=1440).moved(np.array((x, y)))


def _from_above(axes: Axes, part: Part, peg: shapely.Polygon, hole: shapely.Polygon) -> None:
    axes.set(title="Looking into the hole", xlabel="x, mm", ylabel="y, mm", facecolor=BLOCK)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.15)
    axes.fill(*_xy(hole).T, facecolor=GAP, label="clearance", **_LINE)
    axes.fill(*_xy(peg).T, facecolor=PEG, label="peg", **_LINE)
    for area, chamfer in ((peg, -part.chamfer), (hole, part.hole_chamfer)):
        edges = shapely.get_parts(area.buffer(1e3 * chamfer, join_style="mitre")) if chamfer else ()
        for edge in edges:
            axes.plot(*_xy(edge).T, "k--", linewidth=0.6)
    axes.plot(0, 0, "k+")
    axes.legend(loc="upper right", fontsize="small")


def _from_the_side(axes: Axes, part: Part, peg: shapely.Polygon, hole: shapely.Polygon) -> None:
    axes.set(title="Seated, seen along y", xlabel="x, mm", ylabel="z, mm")
    axes.set_aspect("equal", adjustable="datalim")
    depth, tip = 1e3 * part.depth, -1e3 * part.target_depth
    margin = max(depth, hole.bounds[2] - hole.bounds[0]) / 4
    floor = -depth if part.through else -depth - margin
    block = shapely.box(hole.bounds[0] - margin, floor, hole.bounds[2] + margin, 0)
    mouth = 1e3 * part.hole_chamfer
    bore = _side(hole, [(-depth, 0), (-mouth, 0), (0, mouth)])
    for piece in shapely.get_parts(block - bore):
        axes.fill(*_xy(piece).T, facecolor=BLOCK, **_LINE)
    axes.fill(*_xy(_side(hole, [(max(tip, -depth), 0), (-mouth, 0)])).T, facecolor=GAP)
    chamfer = 1e3 * part.chamfer
    side = _side(peg, [(tip, -chamfer), (tip + chamfer, 0), (margin, 0)])
    axes.fill(*_xy(side).T, facecolor=PEG, **_LINE)


def _gap(axes: Axes, above: Axes, peg: shapely.Polygon, hole: shapely.Polygon) -> None:
    along = np.linspace(0, peg.length, 100 * _MARKS + 1)
    places = shapely.line_interpolate_point(peg.exterior, along)
    gaps = shapely.distance(places, hole.exterior)
    axes.fill_between(along, gaps, color=GAP)
    axes.set(xlim=(0, peg.length), ylim=(0, 1.2 * gaps.max()), ylabel="gap, mm")
    axes.set_title("The gap on one side, around the centred peg")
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
