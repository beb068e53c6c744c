"""The scene that twins share."""

from abc import abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from peg_sdk.errors import InputError
from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.clock import Clock
from peg_sdk.interfaces.device import Device
from peg_sdk.interfaces.events import Listener
from peg_sdk.settings.task import Task


class Truth(NamedTuple):
    """What really happened since `World.stage`. For scoring and training labels only.

    Attributes:
        seated: The tip is inside the hole and within 0.5 mm of its bottom or of the stop depth.
        peak_force_n: The largest net contact force on the peg at any physics step.
        stray_contact: Something other than the peg has touched something.
        tip_in_hole: The actual peg's tip frame in the actual hole frame.
    """

    seated: bool
    peak_force_n: float
    stray_contact: bool
    tip_in_hole: Pose


class World(Device):
    """A simulated scene with its clock. Only twins are given it; it opens before they do."""

    simulated = True

    clock: Clock

    @abstractmethod
    def stage(self, task: Task) -> None:
        """Put the task's peg in the tool and its hole in the scene; the arm stays where it is.

        The cell calls it before each insertion.
        """

    @abstractmethod
    def release(self) -> None:
        """Let go of the peg, which stays where it is."""

    @abstractmethod
    def truth(self) -> Truth:
        """Return the ground truth."""

    def film(self, path: Path) -> AbstractContextManager[Listener]:
        """Optional: give a listener for the skill, and on leaving the block write a film."""
        raise InputError(f"{type(self).__name__} cannot be filmed")

    def view(self) -> AbstractContextManager[Listener]:
        """Optional: give a listener for the skill, and during the block show the run live."""
        raise InputError(f"{type(self).__name__} has no viewer")
