"""The other holes that the peg could go into, and how they are told from its own."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.features import Neighbour
from peg_sdk.settings.mating import COARSEST
from peg_sdk.settings.part import Part

POSITION_ERROR = 0.0005
"""In m: of the peg's place in a hole as the arm reports it, from backlash, bending and lean."""
LOOKS_DIFFERENT = 0.0015
"""In m: a camera tells an opening from one that is wider by this much on every side."""

_SIZE_DOUBT = 0.99
"""A hole with this share of the peg's stated size may yet take it."""


class Rival(NamedTuple):
    """Another place at which the peg could go in.

    Attributes:
        offset: From its own place, as (x, y) in the hole frame.
        border: A peg that is in a hole this far from its own place, or further, may be in this one.
        doubt: How far off its own place may be known, and the two still be told apart.
        looks_different: Whether a camera can tell the two openings apart.
    """

    offset: Array
    border: float
    doubt: float
    looks_different: bool


def rivals_of(part: Part, neighbours: Sequence[Neighbour]) -> Iterator[Rival]:
    """Yield a rival for each shift that puts every pin over a hole which may take it."""
    if not neighbours:
        return
    own_play, pins = part.entry.max_clearance * math.sqrt(0.5), part.pin_centers
    holes = [(center, own_play, False) for center in pins]
    for neighbour in neighbours:
        center = np.array(neighbour.offset)
        if neighbour.is_copy:
            holes.append((center, own_play, False))
        elif (play := _play_in(outline := neighbour.drawn(COARSEST), part.peg_outline)) is not None:
            holes.append((center, play, _is_wider(outline, part.entry.opening)))
    centers, plays = np.array([hole[0] for hole in holes]), np.array([hole[1] for hole in holes])
    for center, play, looks_different in holes[1:]:
        offset = center - pins[0]
        misses = np.linalg.norm((pins + offset)[:, None] - centers, axis=2) - plays
        if misses.min(axis=1).max() <= play + POSITION_ERROR:
            border = (norm(offset) - play + own_play) / 2
            doubt = border - own_play - POSITION_ERROR
            yield Rival(offset, border, doubt, looks_different and not part.pins)


def _play_in(hole: Outline, peg: Outline) -> float | None:
    """Return the most by which the peg can be off a hole's middle, or None if it cannot go in."""
    import shapely

    areas = [shapely.Polygon(it.points) for it in (hole, peg)]
    inner = shapely.length(shapely.maximum_inscribed_circle(areas, peg.radius / 1000))
    for of_hole, of_peg in (inner, shapely.minimum_bounding_radius(areas), shapely.area(areas)):
        if of_hole < _SIZE_DOUBT * of_peg:
            return None
    # No point of the peg's outline is nearer its centroid than this, unless that lies outside.
    origin = shapely.Point(0, 0)
    if not areas[1].contains(origin):
        return hole.radius + peg.radius
    return float(max(hole.radius - areas[1].exterior.distance(origin), 0.0))


def _is_wider(other: Outline, own: Outline) -> bool:
    import shapely

    return shapely.Polygon(other.points).contains(
        shapely.Polygon(own.grown(LOOKS_DIFFERENT).points)
    )
