"""State the prisms that were read from a solid as a part's keys."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from peg_sdk.errors import InputError, SettingError
from peg_sdk.geometry.cad.contours import circle_of, described, rectangle_of
from peg_sdk.geometry.cad.prisms import DEPTH_SLACK, is_same
from peg_sdk.geometry.cad.source import Prism
from peg_sdk.geometry.outline import FINEST, MAX_CORNERS
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.geometry.thinning import centred_corners
from peg_sdk.settings.features import Shoulder, Step

if TYPE_CHECKING:
    from peg_sdk.settings.part import Part

_SIZE_STEP = 5e-7
"""In metres. Sizes are rounded to it: 10.00003 mm would be in another range of an ISO fit."""
_ON_AXIS = 1e-5
"""In metres: how near the axis the centroid of a step is. A shoulder's may be 20 times as far."""
_LEAST_STEP = 0.001
"""In metres: what goes in less far is a shoulder, and the stated depth is wrong."""


def outline_keys(ring: Array) -> dict[str, Any]:
    """Return a `Shape`'s settings, by name where it has one."""
    if circle := circle_of(ring):
        return {"shape": "circle", "size": _tidy(circle[1])}
    if (sizes := rectangle_of(ring)) is not None and sizes.min() >= 0.002:
        width, height = _tidy(sizes)
        if width == height:
            return {"shape": "square", "size": width}
        return {"shape": "rectangle", "size": (width, height)}
    corners = _tidy(centred_corners(ring, FINEST, 4 * MAX_CORNERS), _SIZE_STEP / 5)
    return {"shape": "polygon", "points": tuple(map(tuple, corners))}


def feature_keys(prisms: list[Prism], part: "Part") -> dict[str, Any]:
    """Return the pins, steps and shoulder among prisms, but for those that the part states.

    Raises:
        InputError: They are none that a part can have. The message follows the file's name.
    """
    keys: dict[str, Any] = {}
    pins = [prism for prism in prisms if prism.start < DEPTH_SLACK]
    centers = np.array([_center(pin.ring) for pin in pins])
    axis = centers.mean(axis=0)
    if len(pins) > 1:
        if part.pins:
            raise InputError("gives the pins too; remove pins_mm")
        areas = [shapely.Polygon(pin.ring - at) for pin, at in zip(pins, centers, strict=True)]
        if not all(is_same(areas[0], area) for area in areas[1:]):
            kinds = ", ".join(dict.fromkeys(described(pin.ring) for pin in pins))
            raise InputError(f"has pins that differ ({kinds}), and a part's pins must be alike")
        keys["pins"] = tuple(map(tuple, _tidy(centers - axis)))
    behind = prisms[len(pins) :]
    inside = [prism for prism in behind if prism.start < part.target_depth - DEPTH_SLACK]
    if inside and not (part.steps or part.keys):
        keys["steps"] = tuple(_step(prism, axis, part, len(pins)) for prism in inside)
    if (seating := behind[len(inside) :]) and part.has_bottom and not (part.shoulder or part.hub):
        if len(seating) > 1 or norm(_center(seating[0].ring) - axis) > 20 * _ON_AXIS:
            raise InputError("has a shoulder that is off the axis; state part.shoulder around it")
        keys["shoulder"] = Shoulder(**outline_keys(seating[0].ring))
    return keys


def _step(prism: Prism, axis: Array, part: "Part", pins: int) -> Step:
    """Its counterbore is taken to be its counterpart, with the tip's fit."""
    height = _tidy(prism.start, 10 * _SIZE_STEP)
    has = f"has {described(prism.ring)} from {1e3 * height:g} mm on"
    if pins > 1 or part.depth - height < _LEAST_STEP:
        raise InputError(
            f"{has}, within the depth; if that is a shoulder that seats, set depth_mm: "
            f"{1e3 * height:g}. Several pins must be equally long"
        )
    if norm(_center(prism.ring) - axis) > _ON_AXIS:
        raise InputError(f"{has} that is off the tip's axis; if that is a key, state part.keys")
    if not (part.fit or part.has_stated_clearance):
        raise InputError(f"{has}, whose counterbore is not known; state part.steps")
    try:
        return Step(
            **outline_keys(prism.ring),
            clearance=None if part.fit else part.clearance,
            fit=part.fit,
            height=height,
            depth=_tidy(part.depth - height, 1e-9),
            chamfer=prism.chamfer,
            hole_chamfer=float(part.hole_chamfer),
        )
    except SettingError as error:
        raise InputError(f"{has}, which is no step ({error}); state part.steps") from None


def _center(ring: Array) -> Array:
    circle = circle_of(ring)
    return circle[0] if circle else np.array(shapely.Polygon(ring).centroid.coords[0])


def _tidy(numbers: Array | float, step: float = _SIZE_STEP) -> Any:
    return (np.round(np.round(np.divide(numbers, step)) * step, 9) + 0).tolist()
