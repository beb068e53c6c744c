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
    """Takes the tool's weight and inertia off a reading, and moves what is left to the tip.

    With S the map from the sensor's frame to the tip's, m the mass, c its centre, g gravity and a
    the centre's acceleration, the load is S reading - m (g - a, c x (g - a)). A sensor that takes
    off the weight itself leaves only a.
    """

    def __init__(self, tool: Tool, mounts: Mounts) -> None:
        flange_in_tip = tool.tip_in_flange.inverse()
        sensor_in_tip = flange_in_tip @ mounts.force_sensor.pose_in_flange
        center_of_mass = flange_in_tip.apply(np.array(tool.center_of_mass))
        # Both maps are linear, so each becomes one matrix.
        self._sensor_to_tip = mounts.force_sensor.sign * np.column_stack(
            [np.concatenate(Wrench(unit[:3], unit[3:]).moved(sensor_in_tip)) for unit in np.eye(6)]
        )
        self._per_acceleration = tool.mass * np.column_stack(
            [np.concatenate((unit, cross(center_of_mass, unit))) for unit in np.eye(3)]
        )
        self._gravity_in_base = mounts.gravity_in_base
        self._is_compensated = mounts.force_sensor.compensated

    def weight(self, tip_rotation_in_base: Array) -> Array:
        """Return the tool's weight as a load in the tip frame, shape (6,)."""
        load: Array = self._per_acceleration.dot(self._gravity_in_base.dot(tip_rotation_in_base))
        return load

    def load(self, reading: Array, tip_rotation_in_base: Array, acceleration: Array) -> Array:
        """Return what the surroundings do to the peg, plus the bias, in the tip frame.

        Args:
            reading: The raw force, then torque, shape (6,).
            tip_rotation_in_base: Shape (3, 3).
            acceleration: Of the tool's centre of mass, in the tip frame's axes.

        Raises:
            DeviceError: The reading is not finite or is absurdly large.
        """
        if not norm(reading) < PLAUSIBLE_LOAD:
            raise DeviceError(
                "force_sensor", f"it gave an impossible reading, {reading.round(2).tolist()}"
            )
        load: Array = self._sensor_to_tip.dot(reading) + self._per_acceleration.dot(acceleration)
        return load if self._is_compensated else load - self.weight(tip_rotation_in_base)
