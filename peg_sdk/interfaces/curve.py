"""The curve of force against depth, by which a part that is seated by force is accepted."""

from enum import StrEnum
from typing import Any

from attrs import field, frozen

from peg_sdk.settings.seating import ForceWindow


class Verdict(StrEnum):
    """What a curve shows."""

    GOOD = "good"
    TOO_HIGH = "too_high"
    """The push was over a window, or between windows over all of them."""
    TOO_LOW = "too_low"
    """The push, or a click's peak, was under a window."""
    NO_CLICK = "no_click"
    """The push did not fall as far as a window asks."""
    SHORT = "short"
    """The seating force left the part short of its depth, or that could not be ruled out."""
    NO_BOTTOM = "no_bottom"
    """Nothing held the seating force at the depth: the grip slid, or the hole is too deep."""
    NOT_LATCHED = "not_latched"
    """The part came back under the pull."""
    UNFINISHED = "unfinished"
    """Something else ended the call."""


@frozen(kw_only=True)
class Curve:
    """The push with which the part first passed each depth.

    Attributes:
        depths_m: Under the rim, less the tool's bending; never falling.
        forces_n: The push at each. The last is the greatest that the part was left with.
        walls_m: The depths at which the last chamfers end and the bottom is, as stated.
        windows: As the part states them.
        failed_window: The index of the one that the verdict is about, if it is about one.
    """

    verdict: Verdict
    depths_m: tuple[float, ...] = field(repr=False)
    forces_n: tuple[float, ...] = field(repr=False)
    walls_m: tuple[float, float]
    windows: tuple[ForceWindow, ...]
    failed_window: int | None = None

    def to_json(self) -> dict[str, Any]:
        """Return it as `--json` and the log have it."""
        return {
            "verdict": self.verdict.value,
            "depth_mm": [round(1e3 * depth, 3) for depth in self.depths_m],
            "force_n": [round(force, 2) for force in self.forces_n],
            "walls_mm": [round(1e3 * depth, 6) for depth in self.walls_m],
            "windows": [
                {
                    "depth_mm": [round(1e3 * depth, 6) for depth in window.depth],
                    "force_n": list(window.force),
                    "click_n": window.click,
                }
                for window in self.windows
            ],
            "failed_window": self.failed_window,
        }
