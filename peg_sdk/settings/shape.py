"""One outline, by name or by its points."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias, get_args

import numpy as np
from attrs import frozen

from peg_sdk.errors import InputError, SettingError
from peg_sdk.geometry.outline import (
    CIRCLE_SIDES,
    FINEST,
    MAX_CORNERS,
    Outline,
    sides_for,
    within_limits,
)
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.fields import setting

ShapeName: TypeAlias = Literal[
    "circle", "square", "rectangle", "slot", "triangle", "hexagon", "semicircle", "polygon"
]
Size: TypeAlias = float | tuple[float, float]
Corners: TypeAlias = tuple[tuple[float, float], ...]

_OBLONG = ("rectangle", "slot")
_CORNERED = ("square", "rectangle", "triangle", "hexagon")
_SAGITTA = 1e-7
"""In metres: how far `Shape.true_corners` cuts inside an arc."""


@frozen(kw_only=True)
class Shape:
    """The keys that state an outline."""

    shape: ShapeName = setting("polygon", help="A named shape, or polygon with points_mm.")
    size: Size | None = setting(
        None,
        unit="mm",
        between=(2, 200),
        help="Diameter (circle, semicircle), side (square, triangle), across flats (hexagon), or "
        "[along x, along y] overall (rectangle, slot).",
    )
    points: Corners | None = setting(
        None,
        unit="mm",
        between=(-2000, 2000),
        help="A polygon's corners in order, as seen looking into the hole.",
    )
    corner_radius: float = setting(
        0.0,
        unit="mm",
        between=(0, 100),
        help="Rounds the corners of a square, rectangle, triangle or hexagon.",
    )

    def __attrs_post_init__(self) -> None:
        if self.shape != "polygon":
            self._check_named()
        elif self.points is None:
            raise SettingError(
                "shape",
                "is missing or incomplete; name one and give its size_mm, give a polygon's "
                "points_mm as [[x, y], ...], or give a CAD file",
            )
        elif self.size is not None:
            raise SettingError("size", "a polygon's points give its size; remove this")
        if self.corner_radius and self.shape not in _CORNERED:
            raise SettingError("corner_radius", f"is only for a {', '.join(_CORNERED)}; remove it")
        if self.corner_radius and self.corner_radius > self._largest_corner_radius + 1e-12:
            raise SettingError(
                "corner_radius",
                f"this {self.shape} has room for {1e3 * self._largest_corner_radius:.4g} mm at "
                "most; give the radius, not the diameter",
            )

    def _check_named(self) -> None:
        if self.shape not in get_args(ShapeName):
            raise SettingError("shape", f"must be one of {', '.join(get_args(ShapeName))}")
        if self.points is not None:
            raise SettingError("points", f"a {self.shape} takes a size; points need shape: polygon")
        if self.size is None:
            raise SettingError("size", f"a {self.shape} needs its size")
        if self.shape in _OBLONG and np.shape(self.size) != (2,):
            raise SettingError("size", f"a {self.shape} takes two sizes, as [along x, along y]")
        if self.shape not in _OBLONG and np.ndim(self.size):
            raise SettingError("size", f"a {self.shape} takes one size; two need shape: rectangle")

    @property
    def _largest_corner_radius(self) -> float:
        return float(np.min(self.size or 0.0)) / (12**0.5 if self.shape == "triangle" else 2)

    def drawn(
        self,
        tolerance: float,
        *,
        oversize: float = 0.0,
        enclosing: bool = False,
        circle_sides: int = CIRCLE_SIDES,
    ) -> Outline:
        """Return the outline about its centroid.

        Args:
            tolerance: How far it may stray from a polygon's points, or from a rounded corner.
            oversize: Added to a named shape's one size.
            enclosing: As for `Outline.named`.
            circle_sides: Likewise.
        """
        if self.shape == "polygon" or self.size is None:
            with blaming("points"):
                return Outline.from_points(self.points or (), tolerance)
        if self.shape == "rectangle" or self.shape == "slot":
            sharp = Outline(np.multiply(self.size, ((1, -1), (1, 1), (-1, 1), (-1, -1))) / 2)
        else:
            size = float(np.max(self.size)) + oversize
            sharp = Outline.named(self.shape, size, enclosing=enclosing, circle_sides=circle_sides)
        radius = self._largest_corner_radius if self.shape == "slot" else self.corner_radius
        return sharp.rounded(radius, tolerance) if radius else sharp

    def true_corners(self) -> Array:
        """Return a ring about the centroid that is fine enough to measure a clearance on."""
        if self.size is not None:
            sides = sides_for(float(np.max(self.size)) / 2, _SAGITTA)
            fine = self.drawn(_SAGITTA, circle_sides=sides).points
            if self.shape == "semicircle":  # The origin is the centroid of its coarser polygon.
                fine[:, 1] += self.drawn(_SAGITTA).points[:, 1].min() - fine[:, 1].min()
            return fine
        from peg_sdk.geometry.thinning import centred_corners  # It imports shapely.

        with blaming("points"):
            return centred_corners(within_limits(self.points or ()), FINEST, 4 * MAX_CORNERS)


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Lay what geometry refuses at the door of one setting."""
    try:
        yield
    except SettingError:
        raise
    except InputError as error:
        raise SettingError(field, str(error)) from None


@contextmanager
def prefixing(prefix: str) -> Iterator[None]:
    """Rename the setting at fault, where a class states another's keys with a prefix."""
    try:
        yield
    except SettingError as error:
        raise SettingError(prefix + error.field, error.problem) from None
