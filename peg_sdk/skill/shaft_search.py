"""Any search, for a held hub that is to go over a fixed shaft."""

import numpy as np

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.search import Feel, Search, SearchBrief, SearchEnd

_REVERSED = np.array((-1.0, -1.0, 1.0, 1.0, 1.0, -1.0))
"""The shaft slides and turns in the bore against the hub's motion. But the side on which the hub
hangs low is the side on which the shaft's edge leads, so tilt and depth are as for a peg."""


class ShaftSearch(Search):
    """Shows a search the shaft as its peg, and the bore as its hole."""

    def __init__(self, search: Search) -> None:
        self._search = search

    def setback(self, brief: SearchBrief) -> Array:
        return -self._search.setback(_reversed(brief))

    def reset(self, brief: SearchBrief) -> None:
        self._search.reset(_reversed(brief))

    def next_pass(self, setpoint: Array) -> Array | None:
        start = self._search.next_pass(setpoint * _REVERSED)
        return None if start is None else start * _REVERSED

    def step(self, feel: Feel) -> Array | SearchEnd:
        setpoint, pose, depth, wrench = feel
        answer = self._search.step(
            Feel(setpoint * _REVERSED, pose * _REVERSED, depth, wrench * _REVERSED)
        )
        return answer if isinstance(answer, SearchEnd) else answer * _REVERSED


def _reversed(brief: SearchBrief) -> SearchBrief:
    return brief._replace(aim=brief.aim * _REVERSED)
