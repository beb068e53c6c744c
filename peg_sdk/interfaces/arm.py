"""The robot arm."""

from abc import abstractmethod
from typing import NamedTuple

from peg_sdk.geometry.kinematics import Joints, Kinematics
from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.device import Device


class ArmTiming(NamedTuple):
    """How an arm follows set-points.

    Attributes:
        period_s: It takes one set-point in each period.
        delay_s: From sending a set-point until the arm acts on it, queue included.
    """

    period_s: float
    delay_s: float

    @property
    def lag_s(self) -> float:
        """From a force arising until the arm has answered it: a period to feel, one to move."""
        return self.delay_s + 2 * self.period_s


class ArmState(NamedTuple):
    """What the encoders say. Bending under load does not show in it.

    Attributes:
        time_s: On the cell's clock.
        flange_in_base: The flange frame, z pointing out of the flange.
        joints: In radians; empty for an arm that reports none.
    """

    time_s: float
    flange_in_base: Pose
    joints: Joints = ()


class Arm(Device):
    """A position-controlled arm.

    Lifecycle: `open`, then any number of times `start`, `command` once a period, `stop`; then
    `close`, which stops the arm if it is started. When set-points cease, the arm must run out
    those it has and hold still.
    """

    kinematics: Kinematics | None = None
    """Known once open. With it, the guard also enforces joint ranges and speeds."""

    @property
    @abstractmethod
    def timing(self) -> ArmTiming:
        """The period and delay. Never understate the delay: contact speeds follow from it."""

    @abstractmethod
    def read(self) -> ArmState:
        """Return the newest state without waiting."""

    @abstractmethod
    def start(self) -> None:
        """Get ready to follow set-points from the present pose. It may take seconds."""

    @abstractmethod
    def command(self, flange_in_base: Pose) -> None:
        """Send the next set-point without waiting. The guard has already limited it.

        Raises:
            StateError: The arm is not started, or has been stopped since.
            DeviceError: The arm cannot follow.
        """

    @abstractmethod
    def stop(self) -> None:
        """Halt now and drop queued set-points. Safe from any thread, and harmless to repeat.

        Raises:
            DeviceError: The stop was not confirmed, so the arm may still be moving.
        """
