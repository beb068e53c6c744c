"""The force sensor's zero, its noise, and the thresholds that follow from them."""

import math
from typing import NamedTuple, Self

import numpy as np

from peg_sdk.coordinates import ANGULAR, LINEAR, TILT, YAW
from peg_sdk.geometry.rotation import Array, clip_norm
from peg_sdk.settings.skill import SkillSettings

SURE = 7.0
"""Standard deviations: noise never passes this, though a whole shift's periods may try."""

MOST_SMOOTHING = 7.0
"""In periods. A longer average would add more lag than a touch can bear."""

TARE_LASTS_MINUTES = 1 / 6
"""For how long a tare's drift is allowed for. Each attempt begins with a new one."""

CABLE_STIFFNESS = 60.0
"""In N/m: a force that grows more slowly than this with travel is a cable's, not a contact's."""

CABLE_LEVER = 0.2
"""In m: the farthest from the tip that a cable pulls."""

_FOLLOWING_GAIN = 0.1
"""For each period: low enough that the zero follows a trend, and not the noise."""


class Noise(NamedTuple):
    """Standard deviations on one axis at the tip: in N, and in N·m across and about the peg."""

    force: float = 0.0
    tilt_torque: float = 0.0
    yaw_torque: float = 0.0

    @classmethod
    def of(cls, loads: Array) -> Self:
        """Measure it in loads at rest, shape (n, 6)."""
        variance = loads.var(axis=0, ddof=1)
        return cls(*(math.sqrt(np.mean(variance[axes])) for axes in (LINEAR, TILT, YAW)))


class Thresholds(NamedTuple):
    """The forces by which steps judge, raised from the cell's as far as the noise demands.

    Attributes:
        contact: In N: more than this is a contact.
        press: In N: what to press with.
        noise: What is left of it after smoothing.
        smoothing: The weight of each new reading in the smoothed wrench.
    """

    contact: float
    press: float
    noise: Noise
    smoothing: float

    @classmethod
    def of(cls, skill: SkillSettings, noise: Noise, drift: float) -> Self:
        """Smooth just enough for the stated threshold, and raise it if that is not enough."""
        drifted = drift * TARE_LASTS_MINUTES
        room = max(skill.contact_threshold - drifted, skill.contact_threshold / 2)
        periods = min(max((SURE * noise.force / room) ** 2, 1.0), MOST_SMOOTHING)
        left = Noise(*(sigma / math.sqrt(periods) for sigma in noise))
        contact = max(skill.contact_threshold, SURE * left.force + drifted)
        press = skill.reference_force * contact / skill.contact_threshold
        return cls(contact, press, left, 2 / (periods + 1))


class Zero:
    """What the sensor reads when nothing is touched.

    Attributes:
        bias: In the tip frame and about the tip, shape (6,).
        noise: Of single readings, as last measured.
        is_set: Whether there has been a tare.
    """

    def __init__(self) -> None:
        self.bias: Array = np.zeros(6)
        self._tared: Array = self.bias
        self.noise, self.is_set = Noise(), False

    def forget(self) -> None:
        """Stop trusting the bias, as after a change of tool."""
        self.is_set = False

    def tare(self, load: Array, noise: Noise) -> None:
        """Take a load, measured from the present zero, as the new one."""
        self.bias = self._tared = self.bias + load
        self.noise, self.is_set = noise, True

    def follow(self, load: Array, travel: float, most_force: float) -> None:
        """Creep after a load in free space, no faster than a cable's pull changes with `travel`."""
        most_change = CABLE_STIFFNESS * travel
        shift = self.bias - self._tared
        shift[LINEAR] += clip_norm(_FOLLOWING_GAIN * load[LINEAR], most_change)
        shift[ANGULAR] += clip_norm(_FOLLOWING_GAIN * load[ANGULAR], CABLE_LEVER * most_change)
        shift[LINEAR] = clip_norm(shift[LINEAR], most_force)
        self.bias = self._tared + shift
