"""From the devices' readings to the tip's pose and the contact wrench, once in each period."""

import math
from typing import NamedTuple

import numpy as np

from peg_sdk.coordinates import ANGULAR, LINEAR
from peg_sdk.errors import DeviceError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.arm import Arm, ArmState
from peg_sdk.interfaces.clock import Clock
from peg_sdk.interfaces.force_sensor import ForceSensor
from peg_sdk.interfaces.gripper import MAX_GRIP_AGE_S, Gripper, GripperState
from peg_sdk.skill.estimators.inertia import Inertia
from peg_sdk.skill.estimators.wrench_meter import WrenchMeter
from peg_sdk.skill.estimators.zero import CABLE_LEVER, Noise, Thresholds
from peg_sdk.skill.job import Job

CABLE_SHARE = 0.2
"""The part of the force limit up to which a slow pull is put down to a cable."""

MOVING = 5e-5
"""In m/s or rad/s: under the slowest contact speed."""

_NO_ACCELERATION = np.zeros(3)


class Rig(NamedTuple):
    """The devices that motion needs. The world, which knows the truth, is not among them."""

    arm: Arm
    force_sensor: ForceSensor
    clock: Clock
    gripper: Gripper | None = None


class Sensing:
    """Reads the arm and the force sensor, judges their age, and runs the wrench's estimators.

    Attributes:
        arm: Its newest state.
        tip: In the believed hole frame, as `tip_in_base` is in the base.
        reading: The force sensor's raw values.
        load: The contact wrench in the tip frame.
        wrench: The same in the hole's axes, and `smoothed` that again with less noise.
        grip: The gripper's newest state, if there is one.
        force_age_s: By its stamp or its values, whichever is older.
    """

    def __init__(self, rig: Rig, job: Job) -> None:
        self._rig, self._job, self._zero = rig, job, job.memory.zero
        self._base_in_hole = job.task.hole.pose_in_base.inverse()
        self._meter = WrenchMeter(job.task.tool, job.mounts)
        self._freshness = job.memory.freshness
        self._freshness.restart()
        self.inertia = Inertia(job.task.tool, job.timing)
        self.grip: GripperState | None = None
        self._noise: Noise | None = None
        self.smoothed: Array = np.zeros(6)
        self.read(np.zeros(6), follows_zero=False, is_free=True)
        self.smoothed = np.concatenate(self.wrench)

    def read(self, moving: Array, *, follows_zero: bool, is_free: bool) -> None:
        """Take a period's readings.

        Args:
            moving: The twist with which the arm should be moving by now.
            follows_zero: Whether a slow change of force is a cable's.
            is_free: Whether the tool moves with the arm. In contact it is held, and has no inertia.

        Raises:
            DeviceError: A reading is stale, frozen or impossible.
        """
        job, zero = self._job, self._zero
        self._read_arm()
        if gripper := self._rig.gripper:
            self.grip = gripper.read()
            self._require_fresh("gripper", self.grip.time_s, MAX_GRIP_AGE_S)
        self._read_force(is_moving=norm(moving) > MOVING)
        rotation = self.tip.rotation
        acceleration = self.inertia.acceleration.dot(rotation) if is_free else _NO_ACCELERATION
        self.load = (
            self._meter.load(self.reading, self.tip_in_base.rotation, acceleration) - zero.bias
        )
        wrench = self.load.reshape(2, 3).dot(rotation.T)
        self.wrench = Wrench(*wrench)
        if zero.noise is not self._noise:  # A new tare.
            self._noise, self.smoothed = zero.noise, np.zeros(6)
            self.thresholds = Thresholds.of(job.skill, zero.noise, job.mounts.force_sensor.drift)
        self.smoothed = self.smoothed + self.thresholds.smoothing * (wrench.ravel() - self.smoothed)
        if follows_zero:
            speed = norm(moving[LINEAR]) + CABLE_LEVER * norm(moving[ANGULAR])
            zero.follow(self.load, speed * job.timing.period_s, CABLE_SHARE * job.safety.max_force)

    def _read_arm(self) -> None:
        self.arm: ArmState = self._rig.arm.read()
        self._require_fresh("arm", self.arm.time_s)
        self.tip_in_base: Pose = self.arm.flange_in_base @ self._job.task.tool.tip_in_flange
        self.tip = self._base_in_hole @ self.tip_in_base
        if not math.isfinite(norm(self.tip.position) + self.tip.rotation.sum()):
            raise DeviceError("arm", "it reported a pose that is not finite")

    def _read_force(self, *, is_moving: bool) -> None:
        time_s, wrench = self._rig.force_sensor.read()
        stamp_age_s = self._require_fresh("force_sensor", time_s)
        self.reading: Array = np.concatenate(wrench)
        must_change = is_moving and not self._rig.force_sensor.simulated
        frozen_s = self._freshness.age(self._rig.clock.now(), self.reading, must_change=must_change)
        if frozen_s > (limit_s := self._job.safety.max_reading_age):
            raise DeviceError(
                "force_sensor",
                f"its values have not changed for {frozen_s * 1e3:.0f} ms, whatever their stamps "
                f"say: it has frozen, or renews them more slowly than safety.max_reading_age_ms, "
                f"{limit_s * 1e3:g}, allows; check its connection, rate and filter",
            )
        self.force_age_s = max(stamp_age_s, frozen_s)

    def _require_fresh(self, device: str, stamp_s: float, limit_s: float | None = None) -> float:
        clock, limit_s = self._rig.clock, limit_s or self._job.safety.max_reading_age
        if not abs(age_s := clock.now() - stamp_s) <= limit_s:
            mend = "check its connection"
            if clock.simulated:
                mend += "; a real driver on the twin needs world.real_time: true"
            raise DeviceError(device, f"its newest reading is {age_s * 1e3:.0f} ms old; {mend}")
        return age_s
