"""The twin of an Elite EC66."""

import math

from peg_mujoco.ec66 import KINEMATICS
from peg_mujoco.twin import Twin
from peg_sdk import (
    Arm,
    ArmState,
    ArmTiming,
    Context,
    DeviceError,
    NoOptions,
    Pose,
    StateError,
    UnreachableError,
)


class MujocoArm(Twin, Arm):
    """Follows flange poses after the world's delay, within the EC66's joint limits."""

    kinematics = KINEMATICS

    def __init__(self, options: NoOptions, context: Context) -> None:
        super().__init__(context, "arm")
        self._started = False

    @property
    def timing(self) -> ArmTiming:
        return self._world.options.arm_timing

    def close(self) -> None:
        self.stop()
        super().close()

    def describe(self) -> dict[str, str]:
        return {"model": "Elite EC66 (simulated)"}

    def read(self) -> ArmState:
        self._require_open()
        with self._world.lock:
            time_s, joints = self._world.time_s, self._world.joints()
        return ArmState(time_s, KINEMATICS.forward(joints), joints)

    def start(self) -> None:
        self._require_open()
        self._started = True

    def command(self, flange_in_base: Pose) -> None:
        with self._world.lock:
            if not self._started:
                raise StateError("the mujoco arm is not started; call start() before command()")
            try:
                joints = KINEMATICS.inverse(flange_in_base, self._world.servo.newest)
            except UnreachableError as error:
                raise DeviceError("arm", str(error)) from None
            for index, (low, high) in enumerate(KINEMATICS.joint_ranges):
                if not low <= joints[index] <= high:
                    angle = math.degrees(joints[index])
                    raise DeviceError("arm", f"joint {index + 1} cannot turn to {angle:.1f}°")
            self._world.send(joints)

    def stop(self) -> None:
        with self._world.lock:
            if self._started:
                self._world.servo.hold()
            self._started = False
