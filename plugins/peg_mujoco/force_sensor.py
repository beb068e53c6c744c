"""The twin of a wrist force and torque sensor."""

import math

import numpy as np

from peg_mujoco.options import ForceSensorOptions
from peg_mujoco.twin import Twin
from peg_sdk import (
    Array,
    Context,
    ForceReading,
    ForceSensor,
    Wrench,
    cross,
    norm,
    rotation_from_vector,
)

_PER_NEWTON = np.array((1, 1, 1, 0.02, 0.02, 0.02))
"""Bias and drift on each axis: the torques' are those of a force at a lever of 20 mm."""
_DRIFT_MINUTES = 10
"""The drift is a sine of this many minutes a radian, so that it stays bounded."""
_CROSS_TALK_LEVERS = np.repeat((1, 0.04), 3)
"""A torque leaks and is leaked into as a force at a lever of 40 mm."""
_CABLE_IN_SENSOR = np.array((0.03, 0.0, 0.04))
"""Where the cable is tied to the tool."""
_SHORTEST_TRIP_M = 0.2
"""The cable's pull changes over at least this distance, also for a start at the hole."""
_BLOCK = 256
_STREAM = 1
"""Sets this sensor's random numbers apart from others drawn from the same seed."""


class MujocoForceSensor(Twin, ForceSensor):
    """Reads contact, the tool's weight and inertia, and a cable, with a real sensor's flaws."""

    def __init__(self, options: ForceSensorOptions, context: Context) -> None:
        super().__init__(context, "force sensor")
        self._options, self._seed = options, context.seed
        self._noise = np.repeat((options.force_noise, options.torque_noise), 3)
        rng = np.random.default_rng((self._seed, _STREAM))
        bias, drift = rng.uniform(-1, 1, (2, 6))
        self._bias = options.bias * _PER_NEWTON * bias
        self._drift_amplitude = options.drift * _DRIFT_MINUTES * _PER_NEWTON * drift
        self._block, self._errors = 0, self._draw_errors(0)
        leaks = options.cross_talk * rng.uniform(-1, 1, (6, 6))
        np.fill_diagonal(leaks, 1)
        self._cross_talk = leaks * np.outer(_CROSS_TALK_LEVERS, 1 / _CROSS_TALK_LEVERS)
        self._cable_turn = rotation_from_vector(rng.normal(size=3))
        decay = math.exp(-self._world.options.period / options.filter) if options.filter else 0.0
        weights = decay ** np.arange(len(self._world.loads))
        self._filter = weights / weights.sum()

    def open(self) -> None:
        super().open()
        scene = self._world.scene
        with self._world.lock:
            self._cable_anchor = self._world.data.site_xpos[0].copy()
        at_hole = scene.task.hole.pose_in_base @ scene.task.tool.tip_in_flange.inverse()
        trip = at_hole.apply(scene.mounts.force_sensor.pose_in_flange.position) - self._cable_anchor
        stiffness = self._options.cable_pull / max(norm(trip), _SHORTEST_TRIP_M)
        self._cable_stiffness = stiffness * self._cable_turn
        self._opened_s = self._world.time_s
        self._frozen: Array | None = None

    def describe(self) -> dict[str, str]:
        return {"model": "six-axis force sensor (simulated)"}

    def read(self) -> ForceReading:
        self._require_open()
        world = self._world
        with world.lock:
            raw = self._sample() if self._frozen is None else self._frozen.copy()
            if self._frozen is None and self._freezes():
                self._frozen = raw.copy()
            return ForceReading(world.time_s, Wrench(raw[:3], raw[3:]))

    def _sample(self) -> Array:
        world = self._world
        mount = world.scene.mounts.force_sensor
        block, row = divmod(world.periods, _BLOCK)
        if block != self._block:
            self._block, self._errors = block, self._draw_errors(block)
        # The physics gives the sensor's load on the tool; a reading is the opposite.
        load = -(self._filter @ world.loads)
        if self._options.cable_pull:
            stretch = self._cable_anchor - world.data.site_xpos[0]
            load += self._sensed(self._cable_stiffness @ stretch, _CABLE_IN_SENSOR)
        load = self._cross_talk @ load
        if mount.compensated:
            tool, frame = world.scene.task.tool, mount.pose_in_flange
            center = (tool.center_of_mass - frame.position) @ frame.rotation
            load -= self._sensed(tool.mass * world.scene.mounts.gravity_in_base, center)
        sample: Array = self._errors[row] + mount.sign * load
        return sample

    def _sensed(self, force_in_base: Array, point_in_sensor: Array) -> Array:
        force = force_in_base @ self._world.data.site_xmat[0].reshape(3, 3)
        return np.concatenate((force, cross(point_in_sensor, force)))

    def _freezes(self) -> bool:
        after, below, world = self._options.freeze_after, self._options.freeze_below, self._world
        if after is not None and world.time_s - self._opened_s >= after:
            return True
        return below is not None and world.physics.tip_height <= below

    def _draw_errors(self, block: int) -> Array:
        """Return the error of each sample in a block, which is far quicker than one at a time."""
        minutes = (block * _BLOCK + np.arange(_BLOCK)) * self._world.options.period / 60
        drift = np.outer(np.sin(minutes / _DRIFT_MINUTES), self._drift_amplitude)
        noise = np.random.default_rng((self._seed, _STREAM, block + 1)).normal(size=(_BLOCK, 6))
        errors: Array = self._bias + drift + self._noise * noise
        return errors
