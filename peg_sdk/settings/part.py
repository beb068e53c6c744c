"""The part: the peg's cross-section and how it fits its hole."""

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.settings.cross_section import CrossSection
from peg_sdk.settings.fields import setting


@frozen(kw_only=True)
class Part(CrossSection):
    """The peg's cross-section and how it fits its hole."""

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
        super().__attrs_post_init__()
        if self.interference:
            raise SettingError(
                "fit",
                f"{self.fit} may be {1e3 * self.interference:g} mm too tight to slide in; choose "
                "a clearance fit, such as H7/g6",
            )
        if self.stop_depth is not None and self.stop_depth >= self.depth and not self.through:
            raise SettingError("stop_depth", "must be less than the depth, unless through is true")
        self._check_chamfers()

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
    def has_bottom(self) -> bool:
        """Whether the insertion ends on the bottom, not at a stated depth."""
        return not self.through and self.stop_depth is None

    @property
    def target_depth(self) -> float:
        """How deep the tip is when the insertion is done."""
        return self.stop_depth or self.depth
