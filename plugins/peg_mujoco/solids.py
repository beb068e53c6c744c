"""The prisms of both bodies as they truly are, for touching and for drawing."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from peg_mujoco.section import Section, as_points
from peg_sdk import Array, Outline, Prism


class Solid(NamedTuple):
    """A length of peg or of hole.

    Attributes:
        points: The outline that is drawn, shape (n, 2).
        section: The one that touches, with true arcs.
        chamfer: On the edge at which it begins.
        level: Where that is: behind the peg's end, or under the opening's rim.
    """

    points: Array
    section: Section
    chamfer: float
    level: float = 0.0

    @classmethod
    def of(cls, outline: Outline, chamfer: float = 0.0, level: float = 0.0) -> Self:
        """Take an outline as it is, or the circle through the corners of a round one."""
        section = Section(as_points(outline.points))
        if outline.is_round:
            center = complex(*(outline.points.min(axis=0) + outline.points.max(axis=0)) / 2)
            radius = float(abs(section.corners - center).mean())
            section = Section(np.array([center + radius]), center, radius)
        return cls(outline.points, section, chamfer, level)

    @classmethod
    def as_stated(cls, prism: Prism, *, is_hole: bool) -> Self:
        """Take a prism that has no error of its own."""
        solid, fit = cls.of(prism.outline, prism.chamfer, prism.level), prism.fit
        if fit is None:
            return solid
        section = Section.of_opening(fit, fit.clearance) if is_hole else Section.of_peg(fit)
        return solid._replace(section=section.moved(complex(*prism.center)))

    @property
    def radius(self) -> float:
        """The distance from the body's axis to the farthest corner."""
        return float(np.hypot(*self.points.T).max())

    def moved(self, shift: Array) -> Self:
        """Return a copy that lies `shift` further on."""
        section = self.section.moved(complex(*shift))
        return self._replace(points=self.points + shift, section=section)


def by_level(solids: Iterable[Solid]) -> dict[float, list[Solid]]:
    """Group solids by where they begin, in order."""
    levels: dict[float, list[Solid]] = {}
    for solid in sorted(solids, key=lambda solid: solid.level):
        levels.setdefault(solid.level, []).append(solid)
    return levels
