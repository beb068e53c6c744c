"""The part: the peg's cross-section and how it fits its hole."""

from functools import cached_property
from typing import Literal

from attrs import frozen

from peg_sdk.errors import InputError, SettingError
from peg_sdk.geometry.outline import MAX_CORNERS, Outline, thinned
from peg_sdk.settings.fields import setting

THINNING_SHARE = 0.02
"""Of the clearance: how far a polygon's outline may stray from its points."""
THINNING_RANGE = (1.5e-6, 2e-5)
"""In metres: above the noise of points rounded to a micron, and below what a camera can see."""


@frozen(kw_only=True)
class Part:
    """The peg's cross-section and how it fits its hole."""

    shape: Literal["circle", "square", "triangle", "hexagon", "semicircle", "polygon"] = setting(
        help="A named shape, or polygon with points_mm."
    )
    size: float | None = setting(
        None,
        unit="mm",
        between=(2, 200),
        help="Diameter (circle, semicircle), side (square, triangle) or across flats (hexagon).",
    )
    points: tuple[tuple[float, float], ...] | None = setting(
        None,
        unit="mm",
        between=(-2000, 2000),
        help="A polygon's corners in order, as seen looking into the hole.",
    )
    clearance: float = setting(
        unit="mm", between=(0.02, 10), help="The hole is the peg's outline offset by half of this."
    )
    depth: float = setting(unit="mm", between=(1, 200), help="From the opening to the bottom.")
    through: bool = setting(False, help="The hole has no bottom; stop at depth_mm.")
    stop_depth: float | None = setting(
        None, unit="mm", between=(1, 200), help="Stop this deep, without looking for the bottom."
    )
    chamfer: float = setting(
        0.0, unit="mm", between=(0, 10), help="The width of the 45° chamfer on the peg's end."
    )
    hole_chamfer: float = setting(
        0.0, unit="mm", between=(0, 10), help="The width of the 45° chamfer on the opening."
    )

    def __attrs_post_init__(self) -> None:
        if self.shape != "polygon" and self.points is not None:
            raise SettingError("points", f"a {self.shape} takes a size; points need shape: polygon")
        if self.shape == "polygon" and self.size is not None:
            raise SettingError("size", "a polygon's points give its size; remove this")
        if self.stop_depth is not None and self.stop_depth >= self.depth and not self.through:
            raise SettingError("stop_depth", "must be less than the depth, unless through is true")
        if not 0.001 <= self.outline.radius <= 0.15:
            raise SettingError(
                "points",
                f"the outline is about {2e3 * self.outline.radius:.3g} mm across, outside 2 to "
                "300 mm; files take millimetres and Python takes metres",
            )
        self._check_chamfers()
        if self.points and len(self.points) > MAX_CORNERS:
            # Settings go into each log while the arm moves, and to each worker: keep them small.
            corners = thinned(self.points, self._tolerance).tolist()
            object.__setattr__(self, "points", tuple(map(tuple, corners)))

    def _check_chamfers(self) -> None:
        if self.chamfer and not self.outline.survives_inset(self.chamfer):
            raise SettingError(
                "chamfer", "leaves nothing of the peg's end; give its width on one side only"
            )
        if (both := self.chamfer + self.hole_chamfer) > self.target_depth - 1e-9:
            raise SettingError(
                "chamfer" if self.chamfer > self.hole_chamfer else "hole_chamfer",
                f"the chamfers take {1e3 * both:g} mm of a depth of {1e3 * self.target_depth:g} "
                "mm, so the peg would never be between the hole's walls; check both",
            )

    @property
    def _tolerance(self) -> float:
        finest, coarsest = THINNING_RANGE
        return min(max(THINNING_SHARE * self.clearance, finest), coarsest)

    @cached_property
    def outline(self) -> Outline:
        """The peg's cross-section in the tip frame."""
        if self.shape != "polygon":
            if self.size is None:
                raise SettingError("size", f"a {self.shape} needs its size")
            return Outline.named(self.shape, self.size)
        if self.points is None:
            raise SettingError("points", "a polygon needs its corners, as [[x, y], ...]")
        try:
            return Outline.from_points(self.points, self._tolerance)
        except InputError as error:
            raise SettingError("points", str(error)) from None

    @cached_property
    def opening(self) -> Outline:
        """The hole's cross-section in the hole frame. An arc's edges lie outside the true arc."""
        if self.shape == "polygon" or self.size is None:
            return self.outline.grown(self.clearance / 2)
        return Outline.named(self.shape, self.size, enclosing=True).grown(self.clearance / 2)

    @property
    def has_bottom(self) -> bool:
        """Whether the insertion ends on the bottom, not at a stated depth."""
        return not self.through and self.stop_depth is None

    @property
    def target_depth(self) -> float:
        """How deep the tip is when the insertion is done."""
        return self.stop_depth or self.depth
