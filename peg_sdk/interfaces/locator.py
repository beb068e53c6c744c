"""Finding the hole in images."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.camera import Frame
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.settings.task import Task


class Estimate(NamedTuple):
    """Where the hole is, from all the views so far.

    Attributes:
        hole_in_base: The pose at which the tool's nominal tip frame has the actual peg centred in
            the opening and level with the rim. Any error of the grip is thus taken up.
        covariance: Shape (4, 4), of x, y, z in metres and yaw in radians, in the believed hole
            frame. The skill takes three standard deviations as certain.
        outlines_px: The opening and the peg as fitted in this frame, each of shape (n, 2).
    """

    hole_in_base: Pose
    covariance: Array
    outlines_px: tuple[Array, ...] = ()


class Unseen(NamedTuple):
    """No estimate can be trusted; any earlier one is withdrawn.

    Attributes:
        reason: For the operator, such as "the image is dark".
    """

    reason: str


class Locator(ABC):
    """Refines the hole's pose while the arm moves.

    On the real clock it is copied by pickle into a worker process.
    """

    rate_hz: float = 15.0
    """The most frames a second that `update` is given."""

    @abstractmethod
    def reset(self, task: Task, mount: CameraMount) -> None:
        """Forget all views and get ready for an insertion."""

    @abstractmethod
    def update(self, frame: Frame, flange_in_base: Trajectory) -> Estimate | Unseen:
        """Take in a frame, and say what is now known.

        Args:
            frame: The newest.
            flange_in_base: Around the exposure; `flange_in_base.at(frame.time_s)` is the pose. At
                full speed, a stamp that is 10 ms off the arm's misplaces that by 2.5 mm.
        """
