"""The gripper."""

from abc import abstractmethod
from typing import NamedTuple

from peg_sdk.interfaces.device import Device

MAX_GRIP_AGE_S = 0.5
"""An older reading of the gripper stops the arm."""

LONGEST_STROKE_S = 10.0
"""So do fingers that move for longer."""


class GripperState(NamedTuple):
    """What the fingers are doing.

    Attributes:
        time_s: On the cell's clock.
        opening: Between the fingers, in metres.
        is_moving: True from the moment that `grasp` or `release` returns until they have stopped.
        is_holding: They have stopped on something. Closed on nothing, they do not hold.
    """

    time_s: float
    opening: float
    is_moving: bool
    is_holding: bool


class Gripper(Device):
    """Fingers that close on the outside of a part.

    `open` and `close` connect and disconnect, as for any device. Neither moves the fingers, and a
    part that is held stays held.
    """

    @abstractmethod
    def read(self) -> GripperState:
        """Return the newest state without waiting.

        Raises:
            DeviceError: The gripper reports a fault.
        """

    def start(self) -> None:
        """Get ready to move. It may take seconds, and move fingers that hold nothing."""

    @abstractmethod
    def grasp(self) -> None:
        """Begin to close, without waiting."""

    @abstractmethod
    def release(self) -> None:
        """Begin to open, without waiting."""
