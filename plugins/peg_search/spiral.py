"""The search that needs nothing but the force along the axis."""

import math
from collections.abc import Iterator

import numpy as np

from peg_sdk import Array, Context, Feel, NoOptions, Search, SearchBrief, SearchEnd, clip_norm, norm
from peg_sdk.coordinates import LATERAL, YAW, Z

PITCH = 0.7
"""Between turns, as a share of the clearance and of the stated chamfers' reach."""

DROPPED = 0.3
"""The share of the pressing force under which the peg may have dropped."""

SUNK = 0.0003
"""In m: a peg that has sunk this far under the rim, beyond what its lean explains, is going in."""

SNAGGED = 0.9
"""The share of the pressing force at which a side force stops the sliding."""

PACE = 1.5
"""A spiral meets few walls, so it slides this much quicker than a touch."""

_TURN_BY_ATTEMPT = 2.1
"""In rad, so that a second try does not catch where the first did."""


class SpiralSearch(Search):
    """Archimedean spirals, out and back in turn, one for each yaw that the hole may have."""

    def __init__(self, options: NoOptions | None = None, context: Context | None = None) -> None:
        pass

    def reset(self, brief: SearchBrief) -> None:
        self._brief, self._speed = brief, PACE * brief.speed
        self._path = _path(brief, self._speed * brief.period_s)
        self._target: Array | None = next(self._path)
        self._has_begun = False

    def next_pass(self, setpoint: Array) -> Array | None:
        self._dropped_at: Array | None = None
        self._has_pressed, self._snagged_s, self._highest = False, 0.0, math.inf
        if self._target is None or self._has_begun:
            return None if self._target is None else setpoint
        self._has_begun = True
        return self._target

    def step(self, feel: Feel) -> Array | SearchEnd:
        brief, push = self._brief, feel.wrench[Z]
        self._has_pressed |= push > 2 * DROPPED * brief.force
        self._highest = min(self._highest, feel.depth)
        has_sunk = feel.depth > self._highest + SUNK + brief.tilt * brief.part.outline.radius
        if self._dropped_at is None and (
            has_sunk or (self._has_pressed and push < DROPPED * brief.force)
        ):
            self._dropped_at = feel.pose
        if self._dropped_at is not None:
            # The set-point has run on by a lag since.
            twist = self._toward(self._dropped_at, feel)
            return twist if norm(twist) * brief.period_s > 1e-5 else SearchEnd.CAUGHT
        if norm(feel.wrench[LATERAL]) > SNAGGED * max(push, brief.force):
            self._snagged_s += brief.period_s
            return SearchEnd.CAUGHT if self._snagged_s > 2 * brief.lag_s else np.zeros(6)
        if self._target is None:
            return SearchEnd.MISSED
        twist = self._toward(self._target, feel)
        is_there = norm((self._target - feel.setpoint)[LATERAL]) < 3 * self._speed * brief.period_s
        slack = PITCH * brief.part.clearance / brief.part.outline.radius / 3
        if self._has_pressed and is_there and abs((self._target - feel.setpoint)[YAW]) < slack:
            self._target = next(self._path, None)
        return twist

    def _toward(self, target: Array, feel: Feel) -> Array:
        wanted, twist = (target - feel.setpoint) / (2 * self._brief.period_s), np.zeros(6)
        twist[LATERAL] = clip_norm(wanted[LATERAL], self._speed)
        twist[YAW:] = clip_norm(wanted[YAW:], self._speed / self._brief.part.outline.radius)
        return twist


def _path(brief: SearchBrief, step: float) -> Iterator[Array]:
    part = brief.part
    pitch = PITCH * (part.clearance + part.chamfer + part.hole_chamfer)
    yaw_step = pitch / part.outline.radius
    levels = max(math.ceil(brief.yaw / yaw_step - 0.5), 0)
    # A spiral's length is its area over its pitch.
    count = math.ceil(math.pi * (brief.lateral + pitch / 2) ** 2 / pitch / step)
    for lap, level in enumerate(sorted(range(-levels, levels + 1), key=abs)):
        for index in range(count) if lap % 2 == 0 else range(count, 0, -1):
            radius = math.sqrt(index * step * pitch / math.pi)
            angle = _TURN_BY_ATTEMPT * (brief.attempt - 1) + math.tau * radius / pitch
            x, y = radius * math.cos(angle), radius * math.sin(angle)
            yield brief.aim + np.array((x, y, 0, 0, 0, level * yaw_step))
