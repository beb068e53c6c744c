"""Finding the hole from its rim.

Everything is in the believed hole frame. `peg_sdk.coordinates` names the parts of the 6-vectors.
"""

from abc import ABC, abstractmethod
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.part import Part


class SearchBrief(NamedTuple):
    """What a search is told.

    Attributes:
        part: The peg and its fit.
        aim: The best guess at the pose from which the peg goes in, shape (6,).
        lateral: How far that may be off across the axis, in m.
        yaw: The same about the axis, in rad.
        most_yaw: How far from zero the yaw may go, whatever the guess.
        tilt: The most by which an upright tool's peg may lean against the hole, in rad.
        attempt: Counts from 1. A later search should not repeat an earlier one.
        force: With which the skill presses the peg on the rim, in N.
        speed: At which the peg may meet a wall, in m/s.
        yaw_speed: At which it may turn in the opening, in rad/s.
        turn_braking: The deceleration with which the peg can stop turning, in rad/s².
        lever_error: Of the centre of pressure in one period's wrench, in m.
        twist_noise: Of the torque about the axis in one period, in N·m.
        period_s: Between two calls of `step`.
        lag_s: From a force arising until the arm has answered it.
    """

    part: Part
    aim: Array
    lateral: float
    yaw: float
    most_yaw: float
    tilt: float
    attempt: int
    force: float
    speed: float
    yaw_speed: float
    turn_braking: float
    lever_error: float
    twist_noise: float
    period_s: float
    lag_s: float


class Feel(NamedTuple):
    """One period on the rim.

    Attributes:
        setpoint: Shape (6,).
        pose: Where the peg has got to, as far as the tool's bending is known, shape (6,).
        depth: Of the middle of the peg's end under the rim, in m.
        wrench: What the rim does to the peg, about the tip, shape (6,).
    """

    setpoint: Array
    pose: Array
    depth: float
    wrench: Array


class SearchEnd(StrEnum):
    """How one pass over the rim ended."""

    CAUGHT = "caught"
    """The peg is upright, and may be in the opening. The skill tries to insert it."""
    MISSED = "missed"
    """The pass found nothing."""


class Search(ABC):
    """Slides the peg over the rim, in passes. The skill presses, and the guard limits both."""

    def setback(self, brief: SearchBrief) -> Array:
        """Return where, as (x, y) from the aim, the rim is best touched before the first pass."""
        return np.zeros(2)

    @abstractmethod
    def reset(self, brief: SearchBrief) -> None:
        """Plan a search."""

    @abstractmethod
    def next_pass(self, setpoint: Array) -> Array | None:
        """Return the upright pose at which to put the peg down, or None if no pass is left.

        Its height is ignored. Returning `setpoint` carries on from where the peg is.
        """

    @abstractmethod
    def step(self, feel: Feel) -> Array | SearchEnd:
        """Return a twist, shape (6,), whose z is ignored, or how the pass ended."""
