"""Forces with their torques."""

from typing import NamedTuple

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, cross

GRAVITY = 9.81
"""In m/s², along -z of the arm's base unless the cell says how the base is mounted."""


class Wrench(NamedTuple):
    """A load, in the axes of one frame and about that frame's origin.

    Attributes:
        force: Shape (3,), in newtons.
        torque: Shape (3,), in newton-metres.
    """

    force: Array
    torque: Array

    def moved(self, old_in_new: Pose) -> "Wrench":
        """Return the same load in another frame's axes and about that frame's origin."""
        force = old_in_new.rotation.dot(self.force)
        torque = old_in_new.rotation.dot(self.torque) + cross(old_in_new.position, force)
        return Wrench(force, torque)
