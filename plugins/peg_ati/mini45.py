"""The transducer inside both emulators."""

import numpy as np

from peg_ati.options import EmulatorOptions
from peg_ati.units import counts_per_unit, unit_sizes
from peg_sdk import Array, rotation_from_rpy

# Rounded from the factory file of one SI-580-20, FT10484_Net.xml in lapo5/ROS2-HAL-ATI-Mini45.
# It fits no other sensor, so the drivers never use it.
GAINS = (563, 631, 607, 661, 565, 633)
OFFSETS = (35384, 32400, 33906, 34928, 34752, 29684)
_MICRO_SI_PER_GAUGE_COUNT = (
    (10.1, 114.5, 980.3, -31561.5, 1061.3, 31461.2),
    (-1084.0, 35437.2, 460.3, -18530.1, -255.5, -17976.1),
    (37692.0, 24.8, 40565.9, -2225.8, 38187.9, -319.0),
    (-26.2, 247.5, -638.5, -92.1, 627.4, -129.7),
    (715.8, 1.5, -395.8, 236.2, -370.8, -209.3),
    (14.2, -435.5, 15.2, -448.6, -15.4, -456.0),
)
_RANGES = (580, 580, 1160, 20, 20, 20)
_RESOLUTIONS = (1 / 4, 1 / 4, 1 / 4, 1 / 188, 1 / 188, 1 / 376)
_SCALES = {"SI-145-5": 0.25, "SI-290-10": 0.5, "SI-580-20": 1.0}

SERIAL_NUMBER = "FT99999"


class Mini45:
    """Turns a load into gauge counts.

    Attributes:
        ranges: Of each axis, in the units on the wire.
        counts_per_si: Of each axis.
        matrix: From gauge counts to counts of force and torque, shape (6, 6).
    """

    def __init__(self, options: EmulatorOptions) -> None:
        scale = _SCALES[options.calibration]
        sizes = unit_sizes(options.force_unit, options.torque_unit)
        counts = counts_per_unit(options.counts_per_force, options.counts_per_torque)
        si_per_gauge = 1e-6 * scale * np.array(_MICRO_SI_PER_GAUGE_COUNT)
        self.ranges: Array = scale * np.array(_RANGES) / sizes
        self.counts_per_si: Array = counts / sizes
        self.matrix: Array = self.counts_per_si[:, None] * si_per_gauge
        self._gauges_per_si = np.linalg.inv(si_per_gauge)
        self._turn = np.kron(np.eye(2), rotation_from_rpy(0, 0, -options.yaw))
        self._resolution = scale * np.array(_RESOLUTIONS) if options.quantized else None

    def felt(self, load: Array) -> Array:
        """Return a load in SI, shape (6,), in the sensor's own axes and at its resolution."""
        turned: Array = self._turn.dot(load)
        if self._resolution is not None:
            turned = np.rint(turned / self._resolution) * self._resolution
        return turned

    def gauges(self, felt: Array) -> Array:
        """Return G0 to G5, neither rounded nor clipped."""
        gauges: Array = self._gauges_per_si.dot(felt)
        return gauges


def saturates(gauges: Array) -> bool:
    """Whether any gauge is at the end of its converter's range."""
    return bool(max(map(abs, gauges.tolist())) >= 32767)
