"""Yielding to contact."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from peg_sdk.geometry.rotation import Array
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.arm import ArmTiming


class ContactModel(NamedTuple):
    """The loop that a compliance controller must keep stable.

    Attributes:
        timing: The arm's.
        stiffness: The softest and stiffest contact at the tip, in N/m.
        max_speed: The fastest that the tip may be asked to move, in m/s.
        rotational_stiffness: In N·m/rad: the stiffest that the tip is in rotation, softened by the
            play of the peg in its hole.
    """

    timing: ArmTiming
    stiffness: tuple[float, float]
    max_speed: float
    rotational_stiffness: float = 1000.0


class ComplianceController(ABC):
    """Turns contact forces into motion of the set-point, once every arm period.

    Everything is in the hole frame's axes, where z points out of the hole, and about the tip.
    """

    @abstractmethod
    def reset(self, contact: ContactModel) -> None:
        """Start from rest. Called whenever compliance takes over.

        Raises:
            InputError: The controller's gains would be unstable in this loop.
        """

    @abstractmethod
    def step(self, wrench: Wrench, deviation: Array, reference_force: float) -> Array:
        """Return the set-point's velocity, shape (6,): m/s, then rad/s.

        Args:
            wrench: What the surroundings do to the peg. Pressing into the hole makes z positive.
            deviation: How far the set-point has yielded so far, shape (6,): metres, then a
                rotation vector in radians.
            reference_force: How hard to press into the hole, in newtons. Pressing harder than
                this must give a positive z velocity, away from the contact.
        """
