"""The tool's acceleration, from the set-points that the arm is acting on."""

import math
from collections import deque

import numpy as np

from peg_sdk.coordinates import ANGULAR, LINEAR
from peg_sdk.geometry.rotation import Array, cross, norm
from peg_sdk.interfaces.arm import ArmTiming
from peg_sdk.settings.task import Tool

RINGING_S = 0.15
"""The time constant with which a jolted tool is taken to come to rest."""


class Inertia:
    """Differentiates the commanded velocity of the centre of mass, v + w x c, one delay late.

    The reported pose would have the better timing, but twice differentiated it is mostly noise.

    Attributes:
        acceleration: Of the centre of mass, in the hole's axes.
        doubt: In N: what a servo that is early, late or ringing may leave uncompensated.
    """

    def __init__(self, tool: Tool, timing: ArmTiming) -> None:
        self._mass, self._period = tool.mass, timing.period_s
        self._center = tool.tip_in_flange.inverse().apply(np.array(tool.center_of_mass))
        self._velocity = self.acceleration = np.zeros(3)
        queued = round(timing.delay_s / timing.period_s) + 1
        self._queue = deque([self.acceleration] * queued, maxlen=queued)
        self._sizes = deque([0.0] * queued, maxlen=queued)
        self._decay = math.exp(-timing.period_s / RINGING_S)
        self.doubt = 0.0

    def update(self, twist: Array, tip_rotation: Array) -> None:
        """Take in the twist just sent, and the tip's rotation in the hole frame."""
        velocity = twist[LINEAR] + cross(twist[ANGULAR], tip_rotation.dot(self._center))
        self._queue.append((velocity - self._velocity) / self._period)
        self._sizes.append(norm(self._queue[-1]))
        self._velocity, self.acceleration = velocity, self._queue[0]
        self.doubt = max(self.doubt * self._decay, 2 * self._mass * max(self._sizes))
