"""Where the stated uncertainty allows contact, and where the peg may go at all."""

import math
from collections.abc import Sequence

from peg_sdk.settings.task import Task

SLACK = 0.0003
"""Room, in metres, for the set-point to lead a peg that friction holds back."""


class Zones:
    """Regions for the tip, in the believed hole frame. Vision never changes them.

    Attributes:
        lateral: How far from the axis the tip may have to go for the peg to be over the hole.
        height: How far from zero the tip may be when the peg is level with the rim.
        contact_height: Under this, an upright peg may touch the rim.
        approach_height: Under this, the peg stays in the corridor.
        corridor: The corridor's radius.
        wall_travel: The farthest that a peg in its hole can go sideways before it feels a wall.
    """

    def __init__(self, task: Task) -> None:
        stated, grip = task.hole.uncertainty, task.tool.grip_error
        self._radius = task.part.outline.radius
        self.lateral = stated.lateral + grip
        self.height = stated.height + task.tool.axial_error
        self.contact_height = self.height + (self._radius + self.lateral) * math.sin(stated.tilt)
        self.approach_height = max(task.hole.approach_height, self.contact_height + 0.001)
        self.corridor = self.lateral + SLACK
        self.wall_travel = 2.5 * task.part.clearance + 0.0008

    def floor(self, tilt: float) -> float:
        """Return the height under which a peg tilted by `tilt` radians may touch the rim."""
        return self.contact_height + self._radius * min(tilt, 1.0)

    def may_touch(self, start: Sequence[float], end: Sequence[float], tilt: float) -> bool:
        """Whether the peg may touch anything on a straight move between two points."""
        lowest = min(start[2], end[2])
        return lowest < self.floor(tilt) or self._widest_low_point(start, end) > self.corridor

    def allows(self, start: Sequence[float], end: Sequence[float]) -> bool:
        """Whether a straight move keeps to the corridor, or is a way back for a peg outside it."""
        at_rim = max(start[2], end[2]) < self.contact_height + 0.001
        radius = self.corridor + self.wall_travel * at_rim
        if self._widest_low_point(start, end) <= radius:
            return True
        if start[2] >= self.approach_height:
            return False
        outward = math.hypot(end[0], end[1]) - math.hypot(start[0], start[1])
        rise = end[2] - start[2]
        return rise >= 0 and outward <= 0.1 * rise and self._outside(start)

    def holds(self, tip: Sequence[float]) -> bool:
        """Whether a peg with its tip here may be in the hole or on its rim."""
        reach = self.corridor + self.wall_travel
        return tip[2] < self.contact_height and math.hypot(tip[0], tip[1]) <= reach

    def is_over_hole(self, tip: Sequence[float]) -> bool:
        """Whether the tip is in the corridor or above it."""
        return math.hypot(tip[0], tip[1]) <= self.lateral

    def _outside(self, point: Sequence[float]) -> bool:
        return math.hypot(point[0], point[1]) > self.corridor - SLACK / 2

    def _widest_low_point(self, start: Sequence[float], end: Sequence[float]) -> float:
        """The greatest distance from the axis on the part of a move under the approach height."""
        (x0, y0, z0), (x1, y1, z1) = (start, end) if start[2] <= end[2] else (end, start)
        if z0 >= self.approach_height:
            return 0.0
        share = min((self.approach_height - z0) / (z1 - z0), 1.0) if z1 > z0 else 1.0
        return max(math.hypot(x0, y0), math.hypot(x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
