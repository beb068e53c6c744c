"""A cross-section and its fit: of a peg, or of any further pin or step."""

from functools import cached_property

import numpy as np
from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.geometry.gaps import Gaps, gaps_between
from peg_sdk.geometry.iso_fits import Deviations, limits_of
from peg_sdk.geometry.outline import FINEST, MAX_CORNERS, Outline, thinned
from peg_sdk.settings.fields import setting
from peg_sdk.settings.shape import Corners, Shape, ShapeName, Size, blaming, prefixing

THINNING_SHARE = 0.02
"""Of the clearance: how far a polygon's outline may stray from its points."""
THINNING_RANGE = (FINEST, 2e-5)
"""In metres: above the noise of points rounded to a micron, and below what a camera can see."""
CLEARANCES_MM = (0.01, 10)
"""The least and the most that can be stated, or left by a hole's own outline."""
LEAST_PLANNED = 2e-6
"""In metres: the clearance of a fit that may leave none. Machined faces are about this rough."""

_FITTED = ("circle", "square", "hexagon")
"""ISO 286 is about a diameter, or the distance between two parallel faces."""


@frozen(kw_only=True)
class CrossSection(Shape):
    """A peg's outline, and its hole by one of: a clearance, an ISO fit, or the hole's own outline.

    Subclass it to add where the peg is and how deep it goes.
    """

    _clearance: float | None = setting(
        None,
        unit="mm",
        between=CLEARANCES_MM,
        help="The hole is the peg's outline offset by half of this.",
    )
    fit: str | None = setting(
        None, help="In place of clearance_mm: an ISO 286 fit on size_mm, such as H7/g6."
    )
    hole_shape: ShapeName | None = setting(None, help="The hole's, where it is not the peg's.")
    hole_size: Size | None = setting(
        None, unit="mm", between=(2, 200), help="In place of clearance_mm: the hole's own size."
    )
    hole_points: Corners | None = setting(
        None, unit="mm", between=(-2000, 2000), help="In place of clearance_mm: its own corners."
    )
    hole_corner_radius: float | None = setting(
        None, unit="mm", between=(0, 100), help="With hole_size_mm; the peg's if left out."
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        self._check_one_way()
        if self.has_own_hole:
            self._check_own_hole()
        if not 0.001 <= self.peg_outline.radius <= 0.15:
            raise SettingError(
                "points",
                f"the outline is about {2e3 * self.peg_outline.radius:.3g} mm across, outside 2 "
                "to 300 mm; files take millimetres and Python takes metres",
            )
        for name in ("points", "hole_points"):
            # Settings go into each log while the arm moves, and to each worker: keep them small.
            if len(points := getattr(self, name) or ()) > MAX_CORNERS:
                corners = thinned(points, self._tolerance).tolist()
                object.__setattr__(self, name, tuple(map(tuple, corners)))

    def _check_one_way(self) -> None:
        ways = {
            "clearance_mm": self._clearance,
            "fit": self.fit,
            "hole_size_mm": self.hole_size,
            "hole_points_mm": self.hole_points,
        }
        stated = [key for key, value in ways.items() if value is not None]
        if not stated:
            raise SettingError("clearance", f"is missing; state one of {', '.join(ways)}")
        if len(stated) > 1:
            raise SettingError(
                stated[1].removesuffix("_mm"), f"{stated[0]} gives the hole too; keep one of them"
            )
        for name in ("hole_shape", "hole_corner_radius"):
            if getattr(self, name) is not None and not self.has_own_hole:
                raise SettingError(name, f"goes with hole_size_mm, in place of {stated[0]}")

    def _check_own_hole(self) -> None:
        key = "hole_points" if self.hole_size is None else "hole_size"
        least, most = 1e3 * self.clearance, 1e3 * self.max_clearance
        if least < CLEARANCES_MM[0] - 1e-9:
            peg, hole = (
                " x ".join(f"{1e3 * extent:.5g}" for extent in np.ptp(shape.true_corners(), axis=0))
                for shape in (self, self._hole)
            )
            raise SettingError(
                key,
                f"a peg of {peg} mm does not go into a hole of {hole} mm with the least clearance, "
                f"{CLEARANCES_MM[0]:g} mm; check both outlines, and that they lie the same way",
            )
        if most > CLEARANCES_MM[1] + 1e-9:
            raise SettingError(
                key, f"leaves {most:.4g} mm of clearance, and the most is {CLEARANCES_MM[1]:g} mm"
            )
        self.hole_outline  # noqa: B018  # It may take too many corners.

    @property
    def has_stated_clearance(self) -> bool:
        """Whether `clearance` was given, and does not follow from something else."""
        return self._clearance is not None

    @property
    def has_own_hole(self) -> bool:
        """Whether the hole's outline is stated, and is not the peg's with a gap all round."""
        return self.hole_size is not None or self.hole_points is not None

    @cached_property
    def clearance(self) -> float:
        """Twice the narrowest gap around a centred peg, in the tightest pair of parts. Over 0."""
        if self._clearance is not None:
            return self._clearance
        if self.has_own_hole:
            return self._gaps.least
        hole, shaft = self._deviations
        return max(round(hole.lower - shaft.upper, 9), LEAST_PLANNED)

    @cached_property
    def max_clearance(self) -> float:
        """The same across the loosest side, in the loosest pair."""
        if self.has_own_hole:
            return self._gaps.most
        hole, shaft = self._deviations
        return max(round(hole.upper - shaft.lower, 9), self.clearance)

    @property
    def interference(self) -> float:
        """The most by which an ISO fit's shaft may be larger than its hole; else 0."""
        hole, shaft = self._deviations
        return max(round(shaft.upper - hole.lower, 9), 0.0)

    @property
    def outline(self) -> Outline:
        """What the peg's end covers, in the tip frame."""
        return self.peg_outline

    @property
    def opening(self) -> Outline:
        """What its hole covers, in the hole frame."""
        return self.hole_outline

    @cached_property
    def peg_outline(self) -> Outline:
        """The peg's cross-section in the tip frame; with an ISO fit, the largest allowed."""
        return self.drawn(self._tolerance, oversize=self._deviations[1].upper)

    @cached_property
    def hole_outline(self) -> Outline:
        """The hole's cross-section in the hole frame, whose origin the peg's centroid goes to.

        With an ISO fit it is the smallest allowed. A circle's edges lie outside the true circle.
        """
        if self.has_own_hole:
            with prefixing("hole_"):
                return self._hole.drawn(self._tolerance, enclosing=True).moved(self._gaps.shift)
        peg = self.peg_outline
        if self.shape in ("circle", "semicircle"):
            peg = self.drawn(self._tolerance, oversize=self._deviations[1].upper, enclosing=True)
        return peg.grown(self.clearance / 2)

    @property
    def _tolerance(self) -> float:
        finest, coarsest = THINNING_RANGE
        return min(max(THINNING_SHARE * self.clearance, finest), coarsest)

    @cached_property
    def _deviations(self) -> tuple[Deviations, Deviations]:
        """The hole's and the shaft's."""
        if self.fit is None:
            return Deviations(0.0, 0.0), Deviations(0.0, 0.0)
        if self.shape not in _FITTED:
            raise SettingError(
                "fit", f"is only for a {', '.join(_FITTED)}; state clearance_mm or hole_size_mm"
            )
        with blaming("fit"):
            return limits_of(self.fit, float(np.max(self.size or 0.0)))

    @cached_property
    def _hole(self) -> Shape:
        shape = self.hole_shape or ("polygon" if self.hole_size is None else self.shape)
        if shape == "polygon" and self.hole_size is not None:
            raise SettingError("hole_size", "needs a hole_shape that has a name, such as circle")
        if shape == "square" and not self.hole_shape and np.ndim(self.hole_size or 0.0):
            shape = "rectangle"
        radius = self.hole_corner_radius
        if radius is None:
            radius = 0.0 if self.hole_shape or self.hole_points else self.corner_radius
        with prefixing("hole_"):
            return Shape(
                shape=shape, size=self.hole_size, points=self.hole_points, corner_radius=radius
            )

    @cached_property
    def _gaps(self) -> Gaps:
        peg, hole = self.true_corners(), self._hole
        with prefixing("hole_"):
            return gaps_between(peg, hole.true_corners())
