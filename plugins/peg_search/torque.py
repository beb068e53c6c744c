"""The search that a person uses, led by the torques."""

import numpy as np

from peg_sdk import Array, Context, Feel, NoOptions, Search, SearchBrief, SearchEnd
from peg_sdk.coordinates import LATERAL, tilt_lowering
from peg_search.dip import Dip
from peg_search.passes import MARGIN, Planner, can_probe, first_pass
from peg_search.pivot import Pivot


class TorqueSearch(Search):
    """Dips one corner after another, each where it is likeliest to find the opening."""

    def __init__(self, options: NoOptions | None = None, context: Context | None = None) -> None:
        pass

    def setback(self, brief: SearchBrief) -> Array:
        return np.zeros(2) if can_probe(brief) else first_pass(brief).start

    def reset(self, brief: SearchBrief) -> None:
        self._brief, self._planner = brief, Planner(brief)

    def next_pass(self, setpoint: Array) -> Array | None:
        here = (setpoint - self._brief.aim)[LATERAL]
        if (chosen := self._planner.next(here)) is None:
            return None
        self._dip = (Pivot if self._brief.part.pins else Dip)(self._brief, chosen)
        self._moves = self._dip.moves()
        ahead, offset = chosen.lead.direction, here - chosen.start
        if offset @ ahead < MARGIN and abs(offset @ tilt_lowering(ahead)) < MARGIN:
            return setpoint
        start = self._brief.aim.copy()
        start[LATERAL] += chosen.start
        return start

    def step(self, feel: Feel) -> Array | SearchEnd:
        self._dip.feel = feel
        try:
            return next(self._moves)
        except StopIteration as end:
            ending: SearchEnd = end.value
            return ending
