"""What a way of searching must provide."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from peg_sdk.geometry.rotation import Array


class Felt(NamedTuple):
    """One period of sliding on the rim, in the believed hole frame.

    Attributes:
        setpoint: Shape (6,): position, then rotation vector.
        pose: Where the peg is taken to be, in the same form.
        load: The contact wrench in the tip frame, shape (6,).
    """

    setpoint: Array
    pose: Array
    load: Array


class Pattern(ABC):
    """Says where to slide next. It keeps its place if the search is interrupted."""

    speed: float
    """How fast to slide, in m/s."""

    @abstractmethod
    def advance(self, felt: Felt) -> Array | None:
        """Return the line to head for in this period, shape (6,), or None when none is left."""

    def middle_near(self, pose: Array) -> Array:
        """Return the best guess at the middle of the hole, given that the peg fits at `pose`."""
        return pose.copy()
