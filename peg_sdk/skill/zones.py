"""Where the stated uncertainty allows contact, and where the peg may go at all."""

import math
from collections.abc import Sequence

from peg_sdk.settings.task import Task

SLACK = 0.0003
"""In m: room for the set-point to lead a peg that friction holds back."""

RIM_MARGIN = 0.002
"""In m: a rim this far beyond its stated bound is still met slowly, and found."""

SIDE_STEP = 0.005
"""In m: how far past its chamfers the peg may step, to touch the flat rim or start a search."""

HEADROOM = 0.002
"""In m: how far above the approach height the tip travels."""

_SEARCH_LEAN = 0.15
"""In rad: the most by which a search tilts the peg, which lifts its middle."""


class Zones:
    """Regions for the tip, in the believed hole frame. Vision never changes them.

    Attributes:
        lateral: How far from the axis the tip may have to go for the peg to be over the hole.
        height: How far from zero the tip may be when the peg is level with the rim.
        tilt: The most by which an upright tool's peg may lean against the hole.
        contact_height: Under this, an upright peg may touch the rim.
        slow_height: Under this, it keeps to contact speed.
        approach_height: Under this, it stays in the corridor.
        corridor: The corridor's radius.
        hop_height: Under this, the peg may leave the corridor to feel for the rim and the walls.
        reach: The radius to which it may.
    """

    def __init__(self, task: Task) -> None:
        stated, tool, part = task.hole.uncertainty, task.tool, task.part
        self._radius = part.outline.radius
        self.lateral = stated.lateral + tool.grip_error
        self.height = stated.height + tool.axial_error
        self.tilt = stated.tilt + tool.grip_angle
        self.contact_height = self.height + self._radius * self.tilt + self.lateral * stated.tilt
        self.slow_height = self.contact_height + RIM_MARGIN
        self.approach_height = max(task.hole.approach_height, self.slow_height + HEADROOM / 2)
        self.corridor = self.lateral + SLACK
        lean = self._radius * (_SEARCH_LEAN + 2.5 * self.tilt)
        self.hop_height = self.slow_height + HEADROOM + lean
        sideways = 2.5 * part.clearance + part.chamfer + part.entry.hole_chamfer + SIDE_STEP
        sideways += part.entry.max_clearance - part.clearance
        self.reach = self.corridor + sideways + part.target_depth * stated.tilt

    @property
    def travel_height(self) -> float:
        """At this height the tip may go anywhere."""
        return self.approach_height + HEADROOM

    def floor(self, tilt: float) -> float:
        """Return the height under which a peg tilted by `tilt` radians keeps to contact speed."""
        return self.slow_height + self._radius * min(tilt, 1.0)

    def may_touch(self, start: Sequence[float], end: Sequence[float], tilt: float) -> bool:
        """Whether the peg may touch anything on a straight move between two points."""
        (*_, start_z), (*_, end_z) = start, end
        is_low = min(start_z, end_z) < self.floor(tilt)
        return is_low or self._widest_low_point(start, end) > self.corridor

    def allows(self, start: Sequence[float], end: Sequence[float]) -> bool:
        """Whether a straight move keeps to the corridor, or is a way back for a peg outside it."""
        (start_x, start_y, start_z), (end_x, end_y, end_z) = start, end
        at_rim = max(start_z, end_z) <= self.hop_height
        if self._widest_low_point(start, end) <= (self.reach if at_rim else self.corridor):
            return True
        if start_z >= self.approach_height:
            return False
        from_axis, rise = math.hypot(start_x, start_y), end_z - start_z
        outward = math.hypot(end_x, end_y) - from_axis
        return rise >= 0 and outward <= 0.1 * rise and from_axis > self.corridor - SLACK / 2

    def holds(self, tip: Sequence[float]) -> bool:
        """Whether a peg with its tip here may be in the hole or on its rim."""
        x, y, z = tip
        return z < self.contact_height and math.hypot(x, y) <= self.reach

    def _widest_low_point(self, start: Sequence[float], end: Sequence[float]) -> float:
        """The greatest distance from the axis on the part of a move under the approach height."""
        (x0, y0, z0), (x1, y1, z1) = (start, end) if start[-1] <= end[-1] else (end, start)
        if z0 >= self.approach_height:
            return 0.0
        share = min((self.approach_height - z0) / (z1 - z0), 1.0) if z1 > z0 else 1.0
        return max(math.hypot(x0, y0), math.hypot(x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
