"""How the commanded tip moves between a policy's answers, as under the skill."""

from collections import deque

import numpy as np

from peg_mujoco.options import PERIOD_S
from peg_sdk import Array, Safety, clip_norm, velocity_toward

PERIODS_PER_STEP = 8
"""The skill asks a 15 Hz policy this often."""
_BRAKING_SHARE = 0.85


class Motion:
    """A set-point that heads for each target within the limits, and the arm trailing it.

    Attributes:
        position: The set-point, in metres.
        velocity: Its rate of change.
    """

    def __init__(self, start: Array, safety: Safety, latency_s: float, lag_s: float) -> None:
        """Begin at rest.

        Args:
            start: Where.
            safety: The limits of speed and acceleration.
            latency_s: From a policy being asked until its answer takes effect.
            lag_s: From a set-point until an image shows the arm there.
        """
        self.position, self.velocity, self._target = start, np.zeros(3), start
        self._speed, self._acceleration = safety.max_speed, safety.max_acceleration
        self._late_periods = round(latency_s / PERIOD_S)
        self._trail = deque([start], maxlen=round(lag_s / PERIOD_S) + 1)

    @property
    def seen_position(self) -> Array:
        """Where the newest image shows the tip."""
        return self._trail[0]

    def head_for(self, target: Array) -> None:
        """Advance by one step of the policy."""
        braking, most_change = _BRAKING_SHARE * self._acceleration, self._acceleration * PERIOD_S
        for period in range(PERIODS_PER_STEP):
            if period == self._late_periods:
                self._target = target
            wanted = velocity_toward(self._target - self.position, self._speed, braking, PERIOD_S)
            self.velocity = self.velocity + clip_norm(wanted - self.velocity, most_change)
            self.position = self.position + self.velocity * PERIOD_S
            self._trail.append(self.position)
