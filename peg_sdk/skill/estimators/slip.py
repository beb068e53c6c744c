"""How much of the peg's travel may have been a slide in the grip."""

import numpy as np

_LEVEL_STEP = 1.15
"""The ratio between the forces that are tried."""

_STRUCK_BACK = 1.5
"""A blow can drive the peg back by up to this many times the travel that was under way."""


class SlipLog:
    """The push along the axis and the tip's height, in each period since the rim was touched.

    From the wrist, a peg that slides back into the fingers feels just like one that slides down
    its hole. But a grip that holds a force without yielding has not slid under a smaller one. So
    only the advance under a greater push than was held is in doubt; and with it each short free
    run from such a push to the final stop, as a peg that is struck back stands off what it struck.
    """

    def __init__(self) -> None:
        self._pushes: list[float] = []
        self._heights: list[float] = []
        self._unfelt: list[float] = []

    def add(self, push: float, height: float, unfelt: float = 0.0) -> None:
        """Take in a period, with the descent that the arm had yet to make."""
        self._pushes.append(push)
        self._heights.append(height)
        self._unfelt.append(unfelt)

    def since_above(self, height: float) -> list[tuple[float, float]]:
        """Return each period's push and height since the tip was last higher than `height`."""
        higher = np.flatnonzero(np.array(self._heights) > height)
        first = higher[-1] + 1 if len(higher) else 0
        return list(zip(self._pushes[first:], self._heights[first:], strict=True))

    def is_above(self, push: float) -> bool:
        """Return whether the push was greater in the last period."""
        return self._pushes[-1] > push

    def advance_above(self, push: float) -> float:
        """Return the advance in doubt for each spell of a greater push, summed, none backwards."""
        is_above = np.concatenate(([False], np.array(self._pushes) > push, [False]))
        edges, heights = np.diff(is_above.astype(int)), np.array(self._heights)
        before = np.maximum(np.flatnonzero(edges > 0) - 1, 0)
        last = np.flatnonzero(edges < 0) - 1
        runs = heights[last] - heights[np.append(before, -1)[1:]] if len(last) else heights[last]
        is_short = runs <= _STRUCK_BACK * np.maximum(np.array(self._unfelt)[before], 0.0)
        leads_to_stop = np.logical_and.accumulate(is_short[::-1])[::-1]
        return float(np.maximum(heights[before] - heights[last] + runs * leads_to_stop, 0).sum())

    def push_to_hold(self, held: float, allowed: float) -> float:
        """Return the least push, from `held` up, above which the advance was within `allowed`."""
        while self.advance_above(held) > max(allowed, 0.0):
            held *= _LEVEL_STEP
        return held
