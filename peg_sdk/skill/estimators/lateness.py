"""How soon the arm begins to follow, which is how soon a collision can be taken back."""

import math

from peg_sdk.coordinates import LINEAR
from peg_sdk.geometry.rotation import norm
from peg_sdk.skill.state import State

FIRST_MOTION = 0.00005
"""In m: more than an encoder's noise at the tip."""


class Lateness:
    """Times the first motion from rest, of the set-point and of the arm.

    An arm's stated delay includes its servo's lag. But a set-point that reverses overcomes that
    lag, so only the time until the arm first moves decides how far it runs into an obstruction.

    Attributes:
        seconds: From the one to the other; infinite until both have moved.
    """

    def __init__(self, at_rest: State) -> None:
        self._rest, self._last_s = at_rest, at_rest.time_s
        self._travel, self._moved_s = (0.0, 0.0), [math.inf, math.inf]
        self.seconds = math.inf

    def add(self, state: State) -> None:
        """Take in a period."""
        sent = (state.setpoint - self._rest.setpoint)[LINEAR]
        if self.seconds < math.inf or not sent.any():
            self._last_s = state.time_s
            return
        travel = norm(sent), float((state.pose - self._rest.pose)[LINEAR].dot(sent)) / norm(sent)
        for index, (before, now) in enumerate(zip(self._travel, travel, strict=True)):
            if before < FIRST_MOTION <= now:
                past = (now - FIRST_MOTION) / (now - before)
                self._moved_s[index] = state.time_s - past * (state.time_s - self._last_s)
        self._travel, self._last_s = travel, state.time_s
        if math.isfinite(sum(self._moved_s)):
            self.seconds = max(self._moved_s[1] - self._moved_s[0], 0.0)
