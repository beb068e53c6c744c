"""The wrist force and torque sensor."""

from abc import abstractmethod
from typing import NamedTuple

from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.device import Device


class ForceReading(NamedTuple):
    """One raw sample.

    Attributes:
        time_s: On the cell's clock.
        wrench: The load that the tool puts on the sensor, in the sensor's right-handed frame and
            about its origin. A hanging 1 kg reads 9.81 N downward; a peg pressed down on a table
            adds an upward force. Bias and the tool's weight are left in.
    """

    time_s: float
    wrench: Wrench


class ForceSensor(Device):
    """A six-axis sensor between flange and tool. Taring is the core's job, never the driver's."""

    @abstractmethod
    def read(self) -> ForceReading:
        """Return the newest sample without waiting.

        Raises:
            DeviceError: The sensor is saturated or reports a fault.
        """
