"""How soon the arm begins to follow, which is how soon a collision can be taken back."""

import math

from peg_sdk.coordinates import LINEAR
from peg_sdk.geometry.rotation import Array, norm

FIRST_MOTION = 0.00005
"""In m: more than an encoder's noise at the tip."""


class Lateness:
    """Times the first motion from rest, of the set-point and of the arm.

    An arm's stated delay includes its servo's lag. But a set-point that reverses overcomes that
    lag, so only the time until the arm first moves decides how far it runs into an obstruction.

    Attributes:
        seconds: From the one to the other; infinite until both have moved.
    """

    def __init__(self, time_s: float, setpoint: Array, pose: Array) -> None:
        """Start with the arm at rest."""
        self._last_s, self._first_setpoint, self._first_pose = time_s, setpoint, pose
        self._travel, self._moved_s = (0.0, 0.0), [math.inf, math.inf]
        self.seconds = math.inf

    def add(self, time_s: float, setpoint: Array, pose: Array) -> None:
        """Take in a period."""
        sent, elapsed_s = (setpoint - self._first_setpoint)[LINEAR], time_s - self._last_s
        self._last_s = time_s
        if self.seconds < math.inf or not sent.any():
            return
        travel = norm(sent), float((pose - self._first_pose)[LINEAR].dot(sent)) / norm(sent)
        for index, (before, now) in enumerate(zip(self._travel, travel, strict=True)):
            if before < FIRST_MOTION <= now:
                self._moved_s[index] = time_s - (now - FIRST_MOTION) / (now - before) * elapsed_s
        self._travel = travel
        if math.isfinite(sum(self._moved_s)):
            self.seconds = max(self._moved_s[1] - self._moved_s[0], 0.0)
