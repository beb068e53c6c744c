"""One pass: tilt the peg, dip its lead corner in, slide it home, and straighten up.

The tilt is several times any unknown one, so the lead corner is surely the lowest. Over the
opening it dips, and the peg rests where one of its sides crosses the rim. Torque over force gives
that point, and moving from it toward the lead corner takes that side into the opening. The corner
then meets the walls, which stop it wherever the hole is and however tight: nothing here depends on
a position being known to within the clearance.
"""

import math
from collections import deque
from collections.abc import Generator
from typing import TypeAlias, TypeVar

import numpy as np

from peg_sdk import Array, Feel, SearchBrief, SearchEnd, clip_norm, norm, velocity_toward
from peg_sdk.coordinates import LATERAL, TILT, YAW, Z, center_of_pressure, tilt_lowering
from peg_search.passes import MARGIN, Pass

Value = TypeVar("Value")
Moves: TypeAlias = Generator[Array, None, Value]

DIP = 0.0004
"""In m: the least by which the lead corner hangs below the middle of the peg's end."""

TILT_RATIO, YAW_RATIO = 1.6, 0.5
"""The tilt adds this many times the unknown tilt, or the unknown yaw, to what gives the dip."""

MOST_TILT = math.radians(8)
UPRIGHT = 0.0005
"""In rad."""

LEAN = 1.0
"""The side force at which sliding stalls, as a share of the pressing force."""

WALLED = 0.68
"""A side force of this share of the lean, and of the push, is more than friction: a wall."""

INTO_WALL, MOST_SIDEWAYS = math.radians(8), math.radians(60)
"""A stalled peg is pushed almost along each side of its lead, to slide it along a lone wall."""

EASED = 0.6
"""The share of the tilt that is kept while the corner nests. A long peg drops only when eased."""

SQUARING_PACE, SQUARING_LEEWAY = 0.4, 0.003
"""A nested peg is turned at this share of the yaw speed, to so many rad past its stated bound."""

RETREAT = 0.25
"""The peg backs off a wall at this share of the gain with which it closes in, lest it bounce."""

LOST_MOTION = 0.00015
"""In m: backlash and bending, which are no progress."""

SLIDING = 0.17
"""Under this share of its speed, a peg is stalled."""

MOST_BOOST, BOOSTING_LAGS = 1.0, 2
"""Against friction the lean grows by up to this share of itself, over about this many lags."""

FAR_PACE = 2.0
"""Toward a far hole the peg slides this much quicker, until it first meets a wall."""

PROBE_S = 0.06
"""A corner that has carried the peg for this long, fully tilted, is on the flat rim."""

STALL_S = 0.04
"""Against a wall, the peg has stalled once it has hardly moved for this long, or for a lag."""

SMOOTHING_S = 0.025
"""Of the centre of pressure."""


class Dip:
    """The script of one pass. `feel` is set before each twist is asked for."""

    feel: Feel

    def __init__(self, brief: SearchBrief, chosen: Pass) -> None:
        self._brief, self._lead, self._is_probe = brief, chosen.lead, chosen.is_probe
        self._radius = brief.part.outline.radius
        unknown = max(TILT_RATIO * brief.tilt, YAW_RATIO * brief.yaw)
        self._angle = min(unknown + DIP / self._radius, MOST_TILT)
        self._tilt = brief.aim[TILT] + self._angle * tilt_lowering(chosen.lead.direction)
        self._turn_speed = brief.speed / self._radius
        self._speed = brief.speed * (FAR_PACE if chosen.is_probe else 1.0)
        self._support: Array = np.zeros(2)
        self._boost, self._boosting_s = 0.0, BOOSTING_LAGS * max(brief.lag_s, 0.06)
        self._yaw_gain, self._last_torque, self._push = 1.0, 0.0, 0.0
        self._recent: deque[Feel] = deque(maxlen=len(self._periods(max(brief.lag_s, STALL_S))) + 1)

    def moves(self) -> Moves[SearchEnd]:
        """Yield a twist for each period, then return how the pass ended."""
        if self._is_probe and not (yield from self._dips()):
            return SearchEnd.MISSED
        if not (yield from self._slide_home()):
            return SearchEnd.MISSED
        if not (self._has_dropped() or self._is_sinking() or (yield from self._nest())):
            return SearchEnd.MISSED
        yield from self._square_up()
        upright = self._brief.aim[TILT]
        for _ in self._periods(3 * self._angle / self._turn_speed + 1):
            if norm(self.feel.setpoint[TILT] - upright) < UPRIGHT:
                break
            yield self._twist(upright, self._lead.direction * (not self._has_dropped()))
        return SearchEnd.CAUGHT

    def _dips(self) -> Moves[bool]:
        """Tilt where the peg is, and return whether the lead corner is over the opening."""
        brief, waited_s = self._brief, 0.0
        for _ in self._periods(4 * self._angle / self._turn_speed + 1):
            yield self._twist(self._tilt, np.zeros(2))
            is_tilted = norm(self.feel.pose[TILT] - self._tilt) < 0.2 * self._angle
            waited_s += brief.period_s * (is_tilted and self.feel.wrench[Z] > brief.force / 2)
            if waited_s > PROBE_S + SMOOTHING_S or self._has_dropped():
                break
        return not self._rests_on_lead()

    def _slide_home(self) -> Moves[bool]:
        """Slide until a wall stops the peg or it drops; False if it has missed."""
        brief, resting_s = self._brief, 0.0
        tilting_s = self._angle / self._turn_speed
        sliding_s = 5 * (brief.lateral - self._past() + MARGIN) / brief.speed
        for _ in self._periods(1 + 10 * brief.lag_s + tilting_s + sliding_s):
            twist = self._twist(self._tilt, self._heading())
            left = norm(self._tilt - self.feel.setpoint[TILT]) / self._angle
            if self._has_dropped() or (left < 0.3 and self._is_stalled()):
                return True
            resting_s = resting_s + brief.period_s if self._rests_on_lead() else 0.0
            if self._has_overshot() or (self._is_probe and resting_s > 4 * PROBE_S + brief.lag_s):
                return False
            if left > 0.3:
                # The corner must be down by the time that it can have come to the wall.
                spare = max(-self._past() - brief.lateral, 0.0)
                twist[LATERAL] *= min(spare / (brief.speed * left * tilting_s), 1.0)
            yield twist
        return self._is_walled()

    def _nest(self) -> Moves[bool]:
        """Push along each side of the lead and between them, until none gets anywhere."""
        brief, ahead = self._brief, self._lead.direction
        aside, stalls = tilt_lowering(ahead), 0
        first = math.copysign(1.0, self.feel.wrench[LATERAL] @ aside)
        upright = brief.aim[TILT]
        eased, farthest = upright + EASED * (self._tilt - upright), self._past()
        along_side = min(self._lead.half_angle - INTO_WALL, MOST_SIDEWAYS)
        for side in (first, 0.0, -first) * 4:
            heading = math.cos(side * along_side) * ahead + math.sin(side * along_side) * aside
            free_s = 0.0
            longest_s = 4 * brief.lag_s + 5 * (brief.lateral + MARGIN) / brief.speed
            for count in self._periods(longest_s):
                if count * brief.period_s <= max(brief.lag_s - STALL_S, 0.0):
                    self._recent.clear()  # The arm has yet to act on the new heading.
                yield self._twist(eased, heading)
                if self._has_dropped() or self._has_overshot():
                    return self._has_dropped()
                free_s = 0.0 if self._is_walled() else free_s + brief.period_s
                if self._is_stalled() or free_s * brief.speed > 0.002:
                    break
            gained, farthest = self._past() - farthest, max(self._past(), farthest)
            is_home = self._is_walled() and gained < brief.part.clearance / 3 + LOST_MOTION
            if (stalls := stalls + 1 if is_home else 0) == 3:
                break
            if not self._is_walled() and not (yield from self._slide_home()):
                return False
        return True

    def _square_up(self) -> Moves[None]:
        """Turn on the way that the walls began, until they resist.

        Friction holds a nested corner, so they stop turning the peg about a degree short.
        """
        brief, tilt = self._brief, self.feel.setpoint[TILT]
        turned = float((self.feel.setpoint - brief.aim)[YAW])
        if abs(turned) < brief.part.clearance / self._radius:
            return
        way, speed = math.copysign(1.0, turned), SQUARING_PACE * brief.yaw_speed
        farthest = self._past()
        for _ in self._periods((brief.yaw - abs(turned) + SQUARING_LEEWAY) / speed):
            farthest = max(farthest, self._past())
            is_backing_out = self._past() < farthest - brief.part.clearance / 4
            if self._has_dropped() or self._is_sinking() or is_backing_out:
                return
            twist = self._twist(tilt, self._lead.direction)
            twist[YAW] = way * speed
            yield twist

    def _twist(self, tilt: Array, heading: Array) -> Array:
        """Return the twist that tilts, and slides against damping: v = speed (h + f / lean)."""
        brief, feel, twist = self._brief, self.feel, np.zeros(6)
        self._recent.append(feel)
        self._last_heading = heading
        self._push = max(
            float(feel.wrench[Z]), self._push * (1 - brief.period_s / (3 * brief.lag_s))
        )
        if feel.wrench[Z] > brief.force / 2:
            # A wall's push acts a little above the tip; its torque is too small to matter here.
            share = brief.period_s / (SMOOTHING_S + brief.period_s)
            point = clip_norm(center_of_pressure(feel.wrench), self._radius)
            self._support = self._support + share * (point - self._support)
        self._learn_friction()
        if self._is_walled():
            self._speed = brief.speed
        offset = tilt - feel.setpoint[TILT]
        twist[TILT] = velocity_toward(offset, self._turn_speed, brief.turn_braking, brief.period_s)
        if heading.any() or self._has_dropped():
            side = feel.wrench[LATERAL] / (LEAN * brief.force)
            urge = (1 + self._boost) * heading + side
            if (backing := urge @ side) > 0:
                urge -= (1 - RETREAT) * backing * side / (side @ side)
            twist[LATERAL] = self._speed * clip_norm(urge, 1.0)
        twist[YAW] = self._turning()
        return twist

    def _learn_friction(self) -> None:
        """While the peg keeps sliding, what slows it is friction: lean harder, up to a bound."""
        recent, brief = self._recent, self._brief
        pace = self._moved_since(recent[0]) / (len(recent) * brief.period_s * self._speed)
        change = 0.6 - pace if pace > SLIDING else -2 * self._boost
        self._boost = min(
            max(self._boost + change * brief.period_s / self._boosting_s, 0.0), MOST_BOOST
        )

    def _heading(self) -> Array:
        """From the point that carries the peg toward the lead corner, as far as that is known."""
        error, away = self._brief.lever_error, self._lead.point - self._support
        heading = away - clip_norm(away, error) + 1.5 * error * self._lead.direction
        return heading / norm(heading)

    def _turning(self) -> float:
        """Against a wall, the peg turns until its sides lie along the opening's."""
        brief, feel = self._brief, self.feel
        torque = float(feel.wrench[YAW])
        dead_band = 2.5 * brief.twist_noise + 0.5 * brief.lever_error * brief.force
        if brief.part.outline.is_round or not self._is_walled() or abs(torque) < dead_band:
            return 0.0
        if torque * self._last_torque < 0:
            self._yaw_gain = max(self._yaw_gain * 0.7, 0.2)
        self._last_torque = torque
        if abs(feel.setpoint[YAW]) > brief.most_yaw and torque * feel.setpoint[YAW] > 0:
            return 0.0
        urge = min((abs(torque) - dead_band) / (0.3 * brief.force * self._radius), 1.0)
        return math.copysign(brief.yaw_speed * self._yaw_gain * urge, torque)

    def _past(self) -> float:
        """How far the peg is beyond the aim, along the lead."""
        return float((self.feel.pose - self._brief.aim)[LATERAL] @ self._lead.direction)

    def _has_overshot(self) -> bool:
        part = self._brief.part
        beyond = part.max_clearance + part.chamfer + part.hole_chamfer + 2 * MARGIN
        return self._past() > self._brief.lateral + beyond

    def _rests_on_lead(self) -> bool:
        lifted = (self._lead.point - self._support) @ self._lead.direction
        is_near = lifted < self._brief.lever_error + 0.1 * self._radius
        return bool(is_near and not self._has_dropped())

    def _is_walled(self) -> bool:
        wrench = self.feel.wrench
        return bool(norm(wrench[LATERAL]) > WALLED * max(LEAN * self._brief.force, wrench[Z]))

    def _is_stalled(self) -> bool:
        if len(self._recent) != self._recent.maxlen or not self._is_walled():
            return False
        duration_s = (len(self._recent) - 1) * self._brief.period_s
        moved = self.feel.pose - self._recent[0].pose
        onward = max(moved[LATERAL] @ self._last_heading, 0) + self._radius * abs(moved[YAW]) / 2
        return bool(onward < SLIDING * self._brief.speed * duration_s)

    def _is_sinking(self) -> bool:
        """Whether a stalled peg goes down: only walls hold it, and no rim."""
        duration_s = (len(self._recent) - 1) * self._brief.period_s
        sunk = self.feel.depth - self._recent[0].depth
        # One that has barely begun to may still have a side over the rim.
        is_well_in = self.feel.depth > self._radius * self._angle / 2
        return is_well_in and sunk > 2 * SLIDING * self._brief.speed * duration_s

    def _moved_since(self, earlier: Feel) -> float:
        moved = self.feel.pose - earlier.pose
        return norm(moved[LATERAL]) + self._radius * abs(float(moved[YAW]))

    def _has_dropped(self) -> bool:
        """Whether even the peg's high side is surely under the rim and the chamfers."""
        part, lean = self._brief.part, norm(self.feel.pose[TILT]) + 2 * self._brief.tilt
        deep = self._radius * lean + part.chamfer + part.hole_chamfer + MARGIN
        if self.feel.depth > part.target_depth / 2:
            return True
        # One that is still carried, and by no wall, is on a wider chamfer than was stated.
        is_carried = self._push > self._brief.force / 2 and not self._is_walled()
        return self.feel.depth > deep and not is_carried

    def _periods(self, duration_s: float) -> range:
        return range(math.ceil(duration_s / self._brief.period_s - 1e-9))
