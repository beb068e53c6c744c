"""The twin of a wrist force and torque sensor."""

import numpy as np

from peg_mujoco.options import PERIOD_S, ForceSensorOptions
from peg_mujoco.twin import Twin
from peg_sdk import Array, Context, ForceReading, ForceSensor, Wrench

_PER_NEWTON = np.array((1, 1, 1, 0.02, 0.02, 0.02))
"""Bias and drift on each axis: the torques' are those of a force at a lever of 20 mm."""
_DRIFT_MINUTES = 10
"""The drift is a sine of this many minutes a radian, so that it stays bounded."""
_BLOCK = 256
_STREAM = 1
"""Sets this sensor's random numbers apart from others drawn from the same seed."""


class MujocoForceSensor(Twin, ForceSensor):
    """Reads contact, the tool's weight and inertia, a bias, a slow drift and noise."""

    def __init__(self, options: ForceSensorOptions, context: Context) -> None:
        super().__init__(context, "force sensor")
        self._seed = context.seed
        self._noise = np.repeat((options.force_noise, options.torque_noise), 3)
        bias, drift = np.random.default_rng((self._seed, _STREAM)).uniform(-1, 1, (2, 6))
        self._bias = options.bias * _PER_NEWTON * bias
        self._drift_amplitude = options.drift * _DRIFT_MINUTES * _PER_NEWTON * drift
        self._block, self._errors = 0, self._draw_errors(0)

    def describe(self) -> dict[str, str]:
        return {"model": "six-axis force sensor (simulated)"}

    def read(self) -> ForceReading:
        self._require_open()
        world = self._world
        with world.lock:
            block, row = divmod(world.periods, _BLOCK)
            if block != self._block:
                self._block, self._errors = block, self._draw_errors(block)
            # The physics gives the sensor's load on the tool; a reading is the opposite.
            raw = self._errors[row] - world.scene.mounts.force_sensor.sign * world.physics.load
            return ForceReading(world.time_s, Wrench(raw[:3], raw[3:]))

    def _draw_errors(self, block: int) -> Array:
        """Return the error of each sample in a block, which is far quicker than one at a time."""
        minutes = (block * _BLOCK + np.arange(_BLOCK)) * PERIOD_S / 60
        drift = np.outer(np.sin(minutes / _DRIFT_MINUTES), self._drift_amplitude)
        noise = np.random.default_rng((self._seed, _STREAM, block + 1)).normal(size=(_BLOCK, 6))
        errors: Array = self._bias + drift + self._noise * noise
        return errors
