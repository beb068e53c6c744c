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


class Spiral(Pattern):
    """Archimedean spirals, out and back in turn, one for each yaw that the hole may have."""

    def __init__(self, part: Part, belief: Belief, step: float, limit: float) -> None:
        """Cover the belief's bounds by `step` metres a period, within `limit` of the axis."""
        self._lines = _lines(part, belief.pose, belief.lateral, belief.yaw, step)
        self._limit = limit

    def advance(self, felt: Felt) -> Array | None:
        line = next(self._lines, None)
        if line is not None:
            line[:2] = clip_norm(line[:2], self._limit)
        return line


def _lines(
    part: Part, center: Array, reach: float, most_yaw: float, step: float
) -> Iterator[Array]:
    pitch = PITCH * part.clearance
    yaw_step = pitch / part.outline.radius
    levels = max(math.ceil(most_yaw / yaw_step - 0.5), 0)
    # A spiral's length is its area over its pitch, so equal steps have equal areas.
    count = math.ceil(math.pi * (reach + pitch / 2) ** 2 / pitch / step)
    yaw = 0.0
    for lap, level in enumerate(sorted(range(-levels, levels + 1), key=abs)):
        for index in range(count) if lap % 2 == 0 else range(count, 0, -1):
            radius = math.sqrt(index * step * pitch / math.pi)
            angle = math.tau * radius / pitch
            turn = step / part.outline.radius
            yaw += min(max(level * yaw_step - yaw, -turn), turn)
            yield center + np.array(
                (radius * math.cos(angle), radius * math.sin(angle), 0, 0, 0, yaw)
            )
