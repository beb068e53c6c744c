"""Telling a part that has stopped from one that is only resisted."""

import math


class StallWatch:
    """Watches for a push that grows more steeply with depth than any fit or latch makes it.

    With k that slope, F - k depth falls for as long as the part moves. Its rise since it was
    least is the push that has built up against a standstill.

    Attributes:
        excess: That rise, in N.
        push_before: The push as it began.
    """

    def __init__(self, slope: float) -> None:
        self._slope, self._least = slope, math.inf
        self.excess = self.push_before = 0.0

    def add(self, depth: float, push: float) -> None:
        """Take in a period."""
        level = push - self._slope * depth
        if level < self._least:
            self._least, self.push_before = level, push
        self.excess = level - self._least
