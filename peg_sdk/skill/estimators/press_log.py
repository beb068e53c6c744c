"""Force against depth, for a part that bends the tool as it goes in."""

import numpy as np

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.curve import Curve, Verdict
from peg_sdk.settings.part import Part
from peg_sdk.skill.judging import Fault


class PressLog:
    """The push F and the travel t in each period of the way in.

    Travel is depth as it would be under the push F0 with which the rim was touched. So, with C the
    tool's compliance:

        depth = t - C (F - F0)

    At first C is as that touch showed it, which is rough. A part stays where it is when the push
    is let off, and that measures C over the whole range, so the curve is worked out afterwards.

    Attributes:
        compliance: C, in m/N.
        fault: Why the part is rejected, once it is.
        is_accepted: Whether it has passed every test.
    """

    def __init__(self, compliance: float, touch_push: float) -> None:
        self.compliance, self._touch_push = compliance, touch_push
        self._touch_compliance = compliance
        self._travels: list[float] = []
        self._pushes: list[float] = []
        self._left_out: list[slice] = []
        self.fault: Fault | None = None
        self.is_accepted = False

    def add(self, rough_depth: float, push: float) -> None:
        """Take in a period, with its depth as the touch's compliance gives it."""
        self._travels.append(rough_depth + self._touch_compliance * (push - self._touch_push))
        self._pushes.append(push)

    def __len__(self) -> int:
        return len(self._pushes)

    def first_below(self, depth: float) -> int:
        """Return the period in which the part first passed a depth."""
        return int((self._depths() > depth).argmax())

    def leave_out(self, first: int) -> None:
        """Keep the periods from one until now out of the curve. The very first always stays."""
        self._left_out.append(slice(max(first, 1), len(self)))

    def depth(self, rough_depth: float, push: float) -> float:
        """Return such a depth by the best compliance known."""
        return rough_depth + (self._touch_compliance - self.compliance) * (push - self._touch_push)

    def points(self) -> tuple[Array, Array]:
        """Return each new depth with its push, and last the hardest push since."""
        depths, pushes = self._depths(), np.array(self._pushes)
        counts = np.ones(len(self), bool)
        for periods in self._left_out:
            counts[periods] = False
        new = np.flatnonzero(counts & (depths >= np.maximum.accumulate(depths)))
        hardest = new[-1] + np.where(counts, pushes, -np.inf)[new[-1] :].argmax()
        last_depth = max(depths[hardest], depths[new[-1]])
        return np.append(depths[new], last_depth), np.append(pushes[new], pushes[hardest])

    def _depths(self) -> Array:
        bends = self.compliance * (np.array(self._pushes) - self._touch_push)
        depths: Array = np.array(self._travels) - bends
        return depths

    def curve(self, part: Part) -> Curve:
        """Return what the result carries."""
        assert part.seating is not None
        (depths, forces), fault, windows = self.points(), self.fault, part.seating.windows
        unrejected = Verdict.GOOD if self.is_accepted else Verdict.UNFINISHED
        return Curve(
            verdict=fault.verdict if fault else unrejected,
            depths_m=tuple(depths.tolist()),
            forces_n=tuple(forces.tolist()),
            walls_m=part.walls,
            windows=windows,
            failed_window=windows.index(fault.window) if fault and fault.window else None,
        )
