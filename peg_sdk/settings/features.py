"""What a part may have beyond one plain peg, and what may lie beside its hole."""

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.settings.cross_section import CLEARANCES_MM, CrossSection
from peg_sdk.settings.fields import setting
from peg_sdk.settings.shape import Shape

MOST_NEIGHBOURS = 100
"""The twin tests the peg against the walls of each."""


@frozen(kw_only=True)
class Step(CrossSection):
    """A wider length of the peg, which goes into a counterbore."""

    height: float = setting(unit="mm", between=(1, 200), help="From the tip to where it begins.")
    depth: float = setting(unit="mm", between=(1, 200), help="Of its counterbore, from the rim.")
    chamfer: float = setting(0.0, unit="mm", between=(0, 10), help="On the step's edge.")
    hole_chamfer: float = setting(0.0, unit="mm", between=(0, 10), help="On the counterbore.")

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.interference:
            raise SettingError("fit", f"{self.fit} may be too tight; a step takes a clearance fit")
        if self.chamfer and not self.outline.survives_inset(self.chamfer):
            raise SettingError("chamfer", "leaves nothing of the step; give one side's width")
        if self.chamfer + self.hole_chamfer > self.depth - 1e-9:
            raise SettingError("depth", "is no more than the two chamfers take; check all three")


@frozen(kw_only=True)
class Shoulder(Shape):
    """A head, a flange or a plug's body, which stays outside the hole."""

    height: float | None = setting(
        None,
        unit="mm",
        between=(1, 200),
        help="From the tip. Left out, it is the depth: the shoulder is what seats.",
    )


@frozen(kw_only=True)
class Keys:
    """A key, or evenly spaced splines, on a round peg. The first points along +x."""

    count: int = setting(1, between=(1, 48), help="1 for a key; more for splines.")
    width: float = setting(unit="mm", between=(0.5, 50), help="Of each, between parallel sides.")
    protrusion: float = setting(unit="mm", between=(0.2, 20), help="Beyond the peg's radius.")
    height: float = setting(unit="mm", between=(1, 200), help="From the tip to where they begin.")
    clearance: float | None = setting(
        None,
        unit="mm",
        between=CLEARANCES_MM,
        help="How much wider a keyway is. Left out, it is the part's clearance.",
    )
    chamfer: float = setting(0.0, unit="mm", between=(0, 10), help="On their leading ends.")

    def __attrs_post_init__(self) -> None:
        if 2 * self.chamfer >= self.width:
            raise SettingError("chamfer", "leaves nothing of a key's end; give one side's width")


@frozen(kw_only=True)
class Hub(Shape):
    """The outside of a held part that has the hole, such as a gear. The peg is then a shaft."""

    length: float = setting(unit="mm", between=(2, 200), help="Along its bore.")


@frozen(kw_only=True)
class Neighbour(Shape):
    """Another hole in the same face. With no shape or size, it is like the part's own."""

    offset: tuple[float, float] = setting(
        unit="mm", between=(-1000, 1000), help="Its centroid, as [x, y] in the hole frame."
    )

    def __attrs_post_init__(self) -> None:
        if not self.is_copy:
            super().__attrs_post_init__()

    @property
    def is_copy(self) -> bool:
        """Whether it is like the part's own hole."""
        return self.shape == "polygon" and not (self.size or self.points or self.corner_radius)
