"""From raw sensor readings to the contact wrench at the tip."""

import numpy as np

from peg_sdk.errors import DeviceError
from peg_sdk.geometry.rotation import Array, cross, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.settings.mounts import Mounts
from peg_sdk.settings.task import Tool

PLAUSIBLE_LOAD = 2000.0
"""In N and N·m: past the range of any wrist sensor on an arm of this kind."""


class WrenchMeter:
    """Removes the sensor's bias and the tool's weight, and moves what is left to the tip.

    Attributes:
        bias: Force, then torque, in the tip frame and about the tip, shape (6,).
    """

    def __init__(self, tool: Tool, mounts: Mounts) -> None:
        flange_in_tip = tool.tip_in_flange.inverse()
        sensor_in_tip = flange_in_tip @ mounts.force_sensor.pose_in_flange
        center_of_mass = flange_in_tip.apply(np.array(tool.center_of_mass))
        # Both maps are linear, so each becomes one matrix.
        self._sensor_to_tip = mounts.force_sensor.sign * np.column_stack(
            [np.concatenate(Wrench(unit[:3], unit[3:]).moved(sensor_in_tip)) for unit in np.eye(6)]
        )
        self._gravity_to_load = tool.mass * np.column_stack(
            [np.concatenate((unit, cross(center_of_mass, unit))) for unit in np.eye(3)]
        )
        self._gravity_in_base = mounts.gravity_in_base
        self.bias = np.zeros(6)

    def weight(self, tip_rotation_in_base: Array) -> Array:
        """Return the tool's weight as a load in the tip frame, shape (6,)."""
        load: Array = self._gravity_to_load.dot(self._gravity_in_base.dot(tip_rotation_in_base))
        return load

    def contact(self, raw: Wrench, tip_rotation_in_base: Array) -> Array:
        """Return what the surroundings do to the peg, in the tip frame, shape (6,).

        Raises:
            DeviceError: The reading is not finite or is absurdly large.
        """
        reading = np.concatenate(raw)
        if not norm(reading) < PLAUSIBLE_LOAD:
            raise DeviceError(
                "force_sensor", f"it gave an impossible reading, {reading.round(2).tolist()}"
            )
        load: Array = self._sensor_to_tip.dot(reading) - self.weight(tip_rotation_in_base)
        return load - self.bias
