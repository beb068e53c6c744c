"""One pass for a part with several pins: dip one in, then turn about it until the rest follow."""

import math

import numpy as np

from peg_sdk import Array, SearchBrief, SearchEnd, clip_norm, norm
from peg_sdk.coordinates import LATERAL, TILT, YAW, Z, tilt_lowering
from peg_search.dip import DIP, LEAN, MOST_TILT, STALL_S, TILT_RATIO, UPRIGHT, Dip, Moves
from peg_search.passes import Pass

SWING_PACE = 0.6
"""Of the sliding speed, at which the farthest pin passes over its hole."""

SWINGS = 5
"""To one end of the yaw's bound and the other, and back from a few walls."""

CARRIED = 0.3
"""Under this share of the push, the pins have lost the rim."""

SINKING = 0.00003
"""In m: a peg that goes down this far in a lag is still settling."""

GIVE = 0.15
"""A side force over this share of the lean is given way to. A rough chamfer's is a third."""


class Pivot(Dip):
    """The lead pin hangs so low that it is past its chamfers before another touches."""

    def __init__(self, brief: SearchBrief, chosen: Pass) -> None:
        super().__init__(brief, chosen)
        part, ahead = brief.part, chosen.lead.direction
        *_, behind, foremost = np.argsort(part.pin_centers @ ahead)
        self._pivot = part.pin_centers[foremost]
        self._span = float(np.hypot(*(part.pin_centers - self._pivot).T).max())
        self._chamfers = part.chamfer + part.hole_chamfer
        gap = max((self._pivot - part.pin_centers[behind]) @ ahead, part.peg_outline.radius)
        hanging = TILT_RATIO * brief.tilt + (DIP + self._chamfers) / gap
        self._angle = min(max(self._angle, hanging), MOST_TILT)
        self._tilt = brief.aim[TILT] + self._angle * tilt_lowering(ahead)

    def moves(self) -> Moves[SearchEnd]:
        if not (yield from self._slide_home()):
            return SearchEnd.MISSED
        yield from self._settle()
        reach = self._lead.point @ self._lead.direction
        if self.feel.depth + reach * norm(self.feel.pose[TILT]) < self._chamfers / 2:
            return SearchEnd.MISSED
        if not (yield from self._swing()):
            return SearchEnd.MISSED
        for _ in self._periods(3 * self._angle / self._turn_speed + 1):
            if norm((self.feel.setpoint - self._brief.aim)[TILT]) < UPRIGHT:
                break
            yield self._about_pivot(0.0, self._brief.aim[TILT])
        return SearchEnd.CAUGHT

    def _settle(self) -> Moves[None]:
        """Stop leaning, so that a pin on the slope of its chamfer slides down it."""
        while not self._has_dropped():
            before = self.feel.depth
            for _ in self._periods(2 * max(self._brief.lag_s, STALL_S)):
                yield self._about_pivot(0.0, self._tilt)
            if self.feel.depth < before + SINKING:
                return

    def _swing(self) -> Moves[bool]:
        """Turn to and fro about the lead pin; return whether the rest drop in."""
        brief, ends = self._brief, set()
        speed = SWING_PACE * brief.speed / self._span
        bound = brief.yaw + brief.part.clearance / self._span
        direction = math.copysign(1.0, self._twisting())
        for _ in range(SWINGS):
            for period in self._periods(3 * bound / speed + 1):
                if self._has_dropped():
                    return True
                if direction * (self.feel.setpoint - brief.aim)[YAW] > bound:
                    ends.add(direction)
                    break
                if direction * self._twisting() < -1 and period * brief.period_s > 2 * brief.lag_s:
                    speed /= 2
                    break
                is_carried = self.feel.wrench[Z] > CARRIED * brief.force
                yield self._about_pivot(direction * speed * is_carried)
            if len(ends) == 2:
                break
            direction = -direction
        return self._has_dropped()

    def _about_pivot(self, speed: float, tilt: Array | None = None) -> Array:
        """Return the twist that turns about the lead pin, and gives way to the walls."""
        brief, wrench = self._brief, self.feel.wrench
        twist = self._twist(self._eased() if tilt is None else tilt, np.zeros(2))
        walled = self._twisting() - np.clip(self._twisting(), -0.5, 0.5)  # The rest is friction.
        twist[YAW] = speed + SWING_PACE * brief.speed / self._span * np.clip(walled / 2, -1, 1)
        side = wrench[LATERAL] / (LEAN * brief.force)
        twist[LATERAL] = brief.speed / 2 * clip_norm(side - clip_norm(side, GIVE), 1.0)
        twist[LATERAL] -= twist[YAW] * tilt_lowering(self._pivot)
        return twist

    def _eased(self) -> Array:
        """The tilt that keeps the lead pin just past its chamfers. Deeper, it would wedge."""
        angle = (self._held_depth() - self.feel.depth) / (self._pivot @ self._lead.direction)
        eased: Array = self._brief.aim[TILT] + np.clip(angle, 0, self._angle) * tilt_lowering(
            self._lead.direction
        )
        return eased

    def _held_depth(self) -> float:
        return self._chamfers + DIP + self._brief.tilt * self._radius

    def _twisting(self) -> float:
        """The torque about the lead pin, as a share of that of the lean at the farthest pin."""
        wrench = self.feel.wrench
        torque = wrench[YAW] - tilt_lowering(self._pivot) @ wrench[LATERAL]
        return float(torque / (LEAN * self._brief.force * self._span))

    def _has_dropped(self) -> bool:
        return self.feel.depth > min(self._held_depth(), self._brief.part.target_depth / 2)

    def _learn_friction(self) -> None:
        """A harder lean would take a thin pin up the far side of its chamfer."""

    def _turning(self) -> float:
        """A wall that pushes one pin says nothing of the yaw."""
        return 0.0
