"""The search that needs nothing but the force along the axis."""

import math
from collections.abc import Iterator

import numpy as np

from peg_sdk.geometry.rotation import Array, clip_norm
from peg_sdk.settings.task import Part
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.search.pattern import Felt, Pattern

PITCH = 0.7
"""Between turns, as a share of the clearance."""

LAP_S = 5.0
"""A spiral that would take longer than this trades gentleness for speed."""


class Spiral(Pattern):
    """Archimedean spirals, out and back in turn, one for each yaw that the hole may have."""

    def __init__(
        self,
        part: Part,
        belief: Belief,
        *,
        speeds: tuple[float, float],
        period: float,
        limit: float,
        heading: float,
    ) -> None:
        """Cover the belief's bounds, within `limit` of the axis, at a speed between `speeds`.

        `heading` turns the whole spiral, so that a second try does not catch where the first did.
        """
        pitch = PITCH * part.clearance
        # A spiral's length is its area over its pitch.
        length = math.pi * (belief.lateral + pitch / 2) ** 2 / pitch
        self.speed = min(max(length / LAP_S, speeds[0]), speeds[1])
        self._lines = _lines(part, belief.pose, length, belief.yaw, self.speed * period, heading)
        self._limit, self._yaw_slack = limit, pitch / part.outline.radius / 3
        self._line: Array | None = None

    def advance(self, felt: Felt) -> Array | None:
        # Turning is slower than sliding, so each lap waits for its yaw.
        if self._line is None or abs(self._line[5] - felt.setpoint[5]) < self._yaw_slack:
            self._line = next(self._lines, None)
        if self._line is not None:
            self._line[:2] = clip_norm(self._line[:2], self._limit)
        return self._line


def _lines(
    part: Part, center: Array, length: float, most_yaw: float, step: float, heading: float
) -> Iterator[Array]:
    pitch = PITCH * part.clearance
    yaw_step = pitch / part.outline.radius
    levels = max(math.ceil(most_yaw / yaw_step - 0.5), 0)
    count = math.ceil(length / step)
    for lap, level in enumerate(sorted(range(-levels, levels + 1), key=abs)):
        for index in range(count) if lap % 2 == 0 else range(count, 0, -1):
            radius = math.sqrt(index * step * pitch / math.pi)
            angle = heading + math.tau * radius / pitch
            x, y = radius * math.cos(angle), radius * math.sin(angle)
            yield center + np.array((x, y, 0, 0, 0, level * yaw_step))
