"""What must hold between a part's features, for it to be made and for the skill to seat it."""

import itertools
import math
from typing import TYPE_CHECKING

from peg_sdk.errors import SettingError
from peg_sdk.geometry.outline import Outline
from peg_sdk.settings.features import Keys, Step
from peg_sdk.settings.mating import SAME_DEPTH

if TYPE_CHECKING:
    from peg_sdk.settings.part import Part

MOST_PINS, MOST_STEPS = 16, 3
"""The twin tests each against every level of the hole."""
THINNEST_WALL = 0.0002
"""In m: between two holes or two keyways, beyond their chamfers; and of a ledge."""
LEAST_LEAD = 0.001
"""In m: the peg is between its walls for this far before it comes to a step or key."""
LARGEST_RADIUS = 0.15
"""In m, as for a plain peg."""

_APART = (
    ("pins", "steps"),
    ("pins", "keys"),
    ("steps", "keys"),
    ("pins", "hub"),
    ("steps", "hub"),
    ("shoulder", "hub"),
)


def check_features(part: "Part") -> None:
    """Raise `SettingError` for the first feature that is at fault."""
    for first, second in _APART:
        if getattr(part, first) and getattr(part, second):
            raise SettingError(second, f"a part with {first} cannot have {second}; remove one")
    if part.pins:
        _check_pins(part)
    if part.keys:
        _check_keys(part, part.keys)
    if part.steps:
        _check_steps(part)
    mating, culprit = part.mating, "shoulder" if part.shoulder else "steps"
    if part.shoulder:
        *ahead, shoulder = mating.pegs
        if shoulder.level <= ahead[-1].level:
            raise SettingError("shoulder", "must lie further from the tip than any key or step")
        for opening in mating.openings:
            _require_around(shoulder.outline, opening.outline, opening.chamfer, "shoulder")
    if mating.hub:
        _require_around(mating.hub, mating.openings[0].outline, part.hole_chamfer, "hub")
    if mating.radius > LARGEST_RADIUS:
        raise SettingError(
            "hub" if part.hub else "pins" if part.pins else culprit,
            f"the part is about {2e3 * mating.radius:.3g} mm across, and the most is 300 mm",
        )
    if mating.stop < part.target_depth + SAME_DEPTH * (-1 if part.has_bottom else 1):
        raise SettingError(
            culprit,
            f"comes to rest when the tip is {1e3 * mating.stop:g} mm deep; to seat it there, set "
            "depth_mm to that, with neither through nor stop_depth_mm",
        )
    if (lead := mating.lead) < part.target_depth:
        chamfers = part.chamfer + mating.openings[0].chamfer
        if lead < chamfers + LEAST_LEAD - SAME_DEPTH:
            raise SettingError(
                "keys" if part.keys else "steps",
                f"begin after {1e3 * lead:g} mm, and the tip needs "
                f"{1e3 * (chamfers + LEAST_LEAD):g} mm to be past its chamfers and held by the "
                "hole; state the whole cross-section as the part's outline instead",
            )
    try:
        part.entry  # noqa: B018
    except SettingError as error:
        raise SettingError("steps", f"around the tip, the counterbore {error.problem}") from None


def require_apart(outlines: list[Outline], chamfer: float, field: str) -> None:
    """Raise unless a wall stands between any two openings."""
    import shapely

    areas = [shapely.Polygon(outline.points) for outline in outlines]
    gap = 2 * chamfer + THINNEST_WALL
    for first, second in shapely.STRtree(areas).query(areas, "dwithin", distance=gap).T:
        if first < second:
            x, y = (1e3 * value for value in areas[second].centroid.coords[0])
            raise SettingError(
                field,
                f"the hole at ({x:.1f}, {y:.1f}) mm runs into another, or into its chamfer; check "
                "its place and size, which files take in millimetres and Python in metres",
            )


def _check_pins(part: "Part") -> None:
    if not 2 <= len(part.pins) <= MOST_PINS:
        raise SettingError("pins", f"takes 2 to {MOST_PINS} centres; leave it out for one peg")
    holes = [part.hole_outline.moved(center) for center in part.pin_centers]
    require_apart(holes, part.hole_chamfer, "pins")


def _check_keys(part: "Part", keys: Keys) -> None:
    if not (part.outline.is_round and part.opening.is_round):
        raise SettingError("keys", "need a round peg in a round hole; else state a polygon")
    # Three keys or more share the circle; fewer must each be narrower than the shaft.
    room = 2 * part.outline.radius * math.sin(math.pi / max(keys.count, 3))
    keyway = keys.width + (keys.clearance or part.clearance)
    if keyway + THINNEST_WALL > room:
        raise SettingError(
            "keys.width", f"leaves no shaft between the keys; the most is about {1e3 * room:.2g} mm"
        )
    if keys.height + keys.chamfer + part.hole_chamfer >= part.target_depth:
        raise SettingError("keys.height", "is so great that no key enters; check it, or drop keys")


def _check_steps(part: "Part") -> None:
    if len(part.steps) > MOST_STEPS:
        raise SettingError("steps", f"takes at most {MOST_STEPS}")
    if not part.has_bottom:
        raise SettingError(
            "steps",
            "need a bottom or a shoulder to seat on, since a ledge could be taken for the rim; "
            "remove through and stop_depth_mm",
        )
    if part.steps[0].depth + part.chamfer + part.hole_chamfer >= part.depth:
        raise SettingError("steps", "the tip never gets past the counterbore; check each depth_mm")
    for ahead, step in itertools.pairwise(part.steps):
        if step.height <= ahead.height or step.depth + ahead.hole_chamfer >= ahead.depth:
            raise SettingError(
                "steps", "list them from the tip back: each higher, with a shallower counterbore"
            )
    lengths: tuple[Part | Step, ...] = (part, *part.steps)
    for inner, step in zip(lengths, part.steps, strict=False):
        _require_around(step.outline, inner.opening, 0.0, "steps")
        _require_around(step.opening, inner.opening, inner.hole_chamfer, "steps")


def _require_around(outer: Outline, opening: Outline, chamfer: float, field: str) -> None:
    import shapely

    mouth = shapely.Polygon(opening.grown(chamfer + THINNEST_WALL).points)
    if not shapely.Polygon(outer.points).contains(mouth):
        raise SettingError(
            field, "must be wider all round than the hole within it and its chamfer; check its size"
        )
