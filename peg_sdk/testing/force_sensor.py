"""The conformance check for force sensors."""

import numpy as np

from peg_sdk.geometry.rotation import norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.interfaces.force_sensor import ForceReading, ForceSensor
from peg_sdk.settings.safety import Safety
from peg_sdk.testing.device import opened, watch
from peg_sdk.testing.requirements import Measurements, require, require_array, require_instance

MAX_FORCE_N = 2000.0
MAX_LEVER_M = 1.0
MAX_TORQUE_BIAS_NM = 5.0


def check_force_sensor(
    sensor: ForceSensor, *, clock: Clock | None = None, load: Wrench | None = None
) -> Measurements:
    """Check a force sensor's lifecycle, stamps and units.

    Args:
        sensor: Unopened, with the tool at rest. It is left closed.
        clock: The one that it was built with; the real clock by default.
        load: What the tool is known to put on the sensor, in the sensor's frame. With it, signs,
            axes and scale are checked to 10 %, and that `open` does not tare.
    """
    require_instance(sensor, ForceSensor, "the force sensor")
    with opened(sensor):
        readings, measured = watch(
            sensor.read,
            _validate,
            lambda reading: reading.wrench,
            clock or RealClock(),
            Safety().max_reading_age,
        )
    wrenches = np.array([reading.wrench for reading in readings])
    if load is not None:
        for read, known, unit, floor in zip(
            wrenches.mean(axis=0), load, ("N", "N·m"), (0.2, 0.01), strict=True
        ):
            require(
                norm(read - known) < 0.1 * norm(known) + floor,
                f"it reads {read.round(3)} {unit} under a load of {np.round(known, 3)} {unit}; "
                "report what the tool does to the sensor, in the sensor's own right-handed axes, "
                "with no tare",
            )
    force_noise, torque_noise = wrenches.std(axis=0).max(axis=1).tolist()
    return measured | {"force_noise_n": force_noise, "torque_noise_nm": torque_noise}


def _validate(reading: ForceReading) -> None:
    require_instance(reading, ForceReading, "what read() returns")
    require_instance(reading.wrench, Wrench, "ForceReading.wrench")
    require_array(reading.wrench.force, (3,), "the force")
    require_array(reading.wrench.torque, (3,), "the torque")
    force, torque = map(norm, reading.wrench)
    require(force < MAX_FORCE_N, f"it reads {force:.3g} N at rest; scale counts to newtons")
    require(
        torque < MAX_LEVER_M * force + MAX_TORQUE_BIAS_NM,
        f"it reads {torque:.3g} N·m beside {force:.3g} N; give newton-metres, not N·mm or counts",
    )
