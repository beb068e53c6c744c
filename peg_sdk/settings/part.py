"""The part: the peg's cross-section and how it fits its hole."""

from functools import cached_property
from pathlib import Path

import numpy as np
from attrs import frozen, validate

from peg_sdk.errors import SettingError
from peg_sdk.geometry.cad.source import Axis, Unit
from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.patterns import hull_of
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.cross_section import CrossSection
from peg_sdk.settings.feature_checks import check_features
from peg_sdk.settings.features import Hub, Keys, Shoulder, Step
from peg_sdk.settings.fields import setting
from peg_sdk.settings.mating import Mating
from peg_sdk.settings.part_files import NO_CHAMFER, blaming_files, keys_from_files
from peg_sdk.settings.seating import Seating
from peg_sdk.settings.shape import Corners


@frozen(kw_only=True)
class Part(CrossSection):
    """The peg's cross-section and how it fits its hole.

    A `file` or `hole_file` is read once, as the part is made, and gives way to the settings that
    state the same geometry. So the part, and any copy or record of it, no longer needs the file.
    """

    depth: float = setting(unit="mm", between=(1, 200), help="From the opening to the bottom.")
    through: bool = setting(False, help="The hole has no bottom; stop at depth_mm.")
    stop_depth: float | None = setting(
        None, unit="mm", between=(1, 200), help="Stop this deep, without looking for the bottom."
    )
    chamfer: float = setting(
        NO_CHAMFER,
        unit="mm",
        between=(0, 10),
        help="The width of the 45° chamfer on the peg's end.",
    )
    hole_chamfer: float = setting(
        NO_CHAMFER, unit="mm", between=(0, 10), help="The width of the 45° chamfer on the opening."
    )
    pins: Corners = setting(
        (), unit="mm", between=(-2000, 2000), help="The centres of several like pegs on one part."
    )
    steps: tuple[Step, ...] = setting((), help="Wider lengths of the peg, from the tip back.")
    shoulder: Shoulder | None = setting(None, help="A head or body that stays outside the hole.")
    keys: Keys | None = setting(None, help="A key or splines on a round peg.")
    hub: Hub | None = setting(None, help="The hole is in the held part, and this is its outside.")
    seating: Seating | None = setting(
        None, help="The forces by which a press fit, a seal or a latch is seated and accepted."
    )
    file: Path | None = setting(None, help="In place of shape: a DXF, STL, OBJ or STEP file.")
    file_unit: Unit | None = setting(None, help="Of its numbers, where that is in doubt.")
    file_axis: Axis | None = setting(None, help="The way the held part goes in, in the file.")
    file_contour: int | None = setting(None, between=(1, 1e5), help="Which of several outlines.")
    hole_file: Path | None = setting(None, help="In place of clearance_mm: the hole's CAD file.")
    hole_file_unit: Unit | None = setting(None, help="As file_unit.")
    hole_file_axis: Axis | None = setting(None, help="As file_axis.")
    hole_file_contour: int | None = setting(None, between=(1, 1e5), help="As file_contour.")
    read_from: str | None = setting(None, help="A note of the files that gave the geometry.")

    def __attrs_post_init__(self) -> None:
        for name, value in (read := keys_from_files(self)).items():
            object.__setattr__(self, name, value)
        with blaming_files(read):
            if read:
                validate(self)
            super().__attrs_post_init__()
            self._check_insertion()

    def _check_insertion(self) -> None:
        if self.interference:
            raise SettingError(
                "fit",
                f"{self.fit} may be {1e3 * self.interference:g} mm too tight to slide in; choose "
                "a clearance fit, such as H7/g6, or for a light press state seating, with its "
                "lead-in's clearance_mm",
            )
        if self.stop_depth is not None and self.stop_depth >= self.depth and not self.through:
            raise SettingError("stop_depth", "must be less than the depth, unless through is true")
        self._check_chamfers()
        if self.has_features:
            check_features(self)
        if self.seating:
            self.seating.check_hole(*self.walls, has_bottom=self.has_bottom)

    def _check_chamfers(self) -> None:
        if self.chamfer and not self.peg_outline.survives_inset(self.chamfer):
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

    @property
    def walls(self) -> tuple[float, float]:
        """The depths between which the peg is past all chamfers, steps and keys, and not home."""
        past_gates = [gate.depth + gate.chamfers for gate in self.mating.gates]
        return max([self.chamfer + self.hole_chamfer, *past_gates]), self.depth

    @property
    def has_features(self) -> bool:
        """Whether it is anything more than one plain peg."""
        return bool(self.pins or self.steps or self.shoulder or self.keys or self.hub)

    @cached_property
    def mating(self) -> Mating:
        """The prisms on both bodies, and what meets at each depth."""
        return Mating(self)

    @cached_property
    def entry(self) -> "Part":
        """The mating as far as its first gate: what a search or a locator has to find."""
        keys = self.mating.entry_keys()
        return self if keys is None else Part(**keys)

    @cached_property
    def pin_centers(self) -> Array:
        """Of each peg in the tip frame, whose origin is their mean; shape (n, 2)."""
        centers = np.array(self.pins or [(0.0, 0.0)], dtype=float)
        centers -= centers.mean(axis=0)
        return centers

    @property
    def outline(self) -> Outline:
        """The peg's cross-section in the tip frame; of several pins, the hull around them."""
        return self._hulls[0] if self.pins else self.peg_outline

    @property
    def opening(self) -> Outline:
        """The hole's in the hole frame, likewise. It is the one that the tip fits."""
        return self._hulls[1] if self.pins else self.hole_outline

    @cached_property
    def _hulls(self) -> list[Outline]:
        return [hull_of(one, self.pin_centers) for one in (self.peg_outline, self.hole_outline)]
