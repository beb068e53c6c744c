"""The newest sample of a stream, or the fault that stands in its place."""

import math

from peg_sdk import Array, DeviceError, ForceReading, Wrench

DEVICE = "force_sensor"
SATURATED = "a gauge is saturated, so no axis can be trusted; take the load off the tool"

_AXES = ("Fx", "Fy", "Fz", "Tx", "Ty", "Tz")
_FAULT_MATTERS_S = 0.25


def named_bits(status: int, names: dict[int, str]) -> str:
    """List the meanings of the bits set in a status word."""
    return ", ".join(name for bit, name in names.items() if status >> bit & 1) or "no known cause"


class Newest:
    """Decides what `read` gives.

    A fault stands until a good sample follows it. One that came and went between two reads is
    still raised once, unless it is too old to concern the motion now under way.

    Attributes:
        reading: The newest good sample.
    """

    def __init__(self, ranges: Array) -> None:
        """Take each axis's rated range in SI, shape (6,)."""
        self.reading: ForceReading | None = None
        self._ranges = ranges.tolist()
        self._problem = ""
        self._stands = False
        self._unreported_since_s = -math.inf

    def accept(self, time_s: float, load: Array) -> None:
        """Take a sample in SI, shape (6,)."""
        # Gauges saturate only at up to three times the rated range, and no status tells of it.
        for axis, value, limit in zip(_AXES, load.tolist(), self._ranges, strict=True):
            if abs(value) > limit:
                unit = "N" if axis[0] == "F" else "N·m"
                self.fail(
                    time_s,
                    f"{axis} reads {value:.4g} {unit}, beyond its rated range of {limit:.4g} "
                    f"{unit}; take the load off the tool",
                )
                return
        if self.reading is not None:
            time_s = max(time_s, self.reading.time_s)
        self.reading = ForceReading(time_s, Wrench(load[:3], load[3:]))
        self._stands = False

    def fail(self, time_s: float, problem: str) -> None:
        """Take a fault."""
        self._problem, self._stands, self._unreported_since_s = problem, True, time_s

    def raise_fault(self, now_s: float) -> None:
        """Raise `DeviceError` if there is a fault to report."""
        if self._stands or now_s - self._unreported_since_s < _FAULT_MATTERS_S:
            self._unreported_since_s = -math.inf
            raise DeviceError(DEVICE, self._problem)

    def get(self, now_s: float) -> ForceReading:
        """Return a copy of the newest sample, or raise the fault."""
        self.raise_fault(now_s)
        if self.reading is None:
            raise DeviceError(DEVICE, "no sample has arrived")
        time_s, (force, torque) = self.reading
        return ForceReading(time_s, Wrench(force.copy(), torque.copy()))
