"""What a fit, a seal or a latch really does to the peg: the `world.resistance` section."""

from itertools import pairwise
from statistics import fmean
from typing import Self

import numpy as np
from attrs import evolve, frozen

from peg_sdk import Seating, SettingError, setting

CLICK_RISE, CLICK_FALL = 0.0008, 0.0001
"""In m: a catch rides up its ramp for this far, and drops over the edge within this."""

LATCH_HOLDS_FOR = 0.0003
"""In m: a latch that has been dragged back this far past its edge is torn."""

_LEAD_IN, _STEP = 0.001, 0.00005
"""In m: a drag that follows windows sets in this far before them, and changes within this."""


@frozen(kw_only=True)
class ResistanceOptions:
    """Forces along the hole that oppose the peg's motion, and hold it while it rests."""

    depths: tuple[float, ...] = setting(
        (), unit="mm", between=(0, 300), help="Where drag_n is given, in order."
    )
    drag: tuple[float, ...] = setting(
        (),
        unit="n",
        between=(0, 5000),
        help="The friction there: none before the first, then linear, and level after the last.",
    )
    click: float = setting(
        0.0, unit="n", between=(0, 5000), help="What a catch adds to the drag at its peak."
    )
    click_depth: float | None = setting(
        None, unit="mm", between=(0.8, 300), help="Where that peak is."
    )
    latch: float = setting(
        0.0, unit="n", between=(0, 5000), help="The pull that the catch then holds, beside drag."
    )
    scatter: float = setting(
        0.0, between=(0, 0.9), help="Each part's drag, click and latch are drawn within this share."
    )

    def __attrs_post_init__(self) -> None:
        if len(self.depths) != len(self.drag):
            raise SettingError("drag", f"give one force for each of the {len(self.depths)} depths")
        if any(later <= earlier for earlier, later in pairwise(self.depths)):
            raise SettingError("depths", "each must be deeper than the one before")
        if (self.click or self.latch) and self.click_depth is None:
            raise SettingError("click_depth", "is missing; a click or a latch needs its depth")

    @classmethod
    def expected_by(cls, seating: Seating) -> Self:
        """Return one that keeps to the middle of the windows, with one click at most."""
        bands = [window for window in seating.windows if not window.click]
        points = [(max(band.depth[0] - _LEAD_IN, 0.0), 0.0) for band in bands[:1]]
        for band in bands:
            first = band.depth[0] + (-_LEAD_IN / 2 if band is bands[0] else _STEP)
            points += [
                (depth, fmean(band.force)) for depth in (max(first, _STEP), band.depth[1] - _STEP)
            ]
        law = cls(depths=tuple(at for at, _ in points), drag=tuple(drag for _, drag in points))
        if (window := seating.first_click) is None:
            return law
        depth = max(window.depth[0] + (window.depth[1] - window.depth[0]) / 3, CLICK_RISE)
        click = max(fmean(window.force) - law.against_push(depth), 0.0)
        return evolve(
            law, click=click, click_depth=depth, latch=2 * (seating.pull or seating.force)
        )

    def scaled(self, drag: float = 1.0, click: float = 1.0, latch: float = 1.0) -> Self:
        """Return it with each kind of force multiplied."""
        drags = tuple(drag * force for force in self.drag)
        return evolve(self, drag=drags, click=click * self.click, latch=latch * self.latch)

    def drawn(self, rng: np.random.Generator) -> Self:
        """Return one part's."""
        shares = 1 + self.scatter * rng.uniform(-1, 1, 3)
        return evolve(self.scaled(*shares.tolist()), scatter=0.0)

    def against_push(self, depth: float) -> float:
        """Return the push that moves on a peg which is this deep."""
        if (peak := self.click_depth) is None:
            return self._drag_at(depth)
        share = 1 - max((peak - depth) / CLICK_RISE, (depth - peak) / CLICK_FALL)
        return self._drag_at(depth) + self.click * max(share, 0.0)

    def against_pull(self, depth: float, *, is_latched: bool) -> float:
        """Return the pull that draws it back. A latch has play: it bears only at its edge."""
        is_caught = is_latched and depth <= (self.click_depth or 0.0) + CLICK_FALL
        return self._drag_at(depth) + self.latch * is_caught

    def is_latched(self, depth: float, *, was_latched: bool) -> bool:
        """Return whether the catch is behind its edge."""
        if self.click_depth is None:
            return False
        return depth > self.click_depth + (-LATCH_HOLDS_FOR if was_latched else CLICK_FALL)

    def _drag_at(self, depth: float) -> float:
        return float(np.interp(depth, self.depths, self.drag, left=0.0)) if self.drag else 0.0
