"""The twin of an arm."""

import math

from peg_mujoco.arms import arm_of
from peg_mujoco.twin import Twin
from peg_sdk import (
    Arm,
    ArmState,
    ArmTiming,
    Array,
    Context,
    DeviceError,
    Joints,
    Kinematics,
    NoOptions,
    Pose,
    StateError,
    UnreachableError,
    norm,
)


class MujocoArm(Twin, Arm):
    """Follows flange poses after the world's delay and lag, within its joint limits."""

    kinematics: Kinematics

    def __init__(self, options: NoOptions, context: Context) -> None:
        super().__init__(context, "arm")
        arm = arm_of(self._world.options)
        self.kinematics, self._name = arm.kinematics, arm.name
        self._started = False
        self._geared_position: Array | None = None

    @property
    def timing(self) -> ArmTiming:
        return self._world.options.arm_timing

    def close(self) -> None:
        self.stop()
        super().close()

    def describe(self) -> dict[str, str]:
        return {"model": f"{self._name} (simulated)"}

    def read(self) -> ArmState:
        self._require_open()
        with self._world.lock:
            time_s, joints = self._world.time_s, self._world.joints()
        return ArmState(time_s, self.kinematics.forward(joints), joints)

    def start(self) -> None:
        self._require_open()
        self._started = True

    def command(self, flange_in_base: Pose) -> None:
        with self._world.lock:
            if not self._started:
                raise StateError("the mujoco arm is not started; call start() before command()")
            options = self._world.options
            position, rotation = flange_in_base.position, flange_in_base.rotation
            if any(options.standing_error):
                flange_in_base = Pose(position + options.standing_error, rotation)
            joints = geared = self._joints_for(flange_in_base)
            if options.backlash:
                position = self._through_backlash(flange_in_base.position, options.backlash / 2)
                geared = self._joints_for(Pose(position, rotation))
            self._world.send(joints, geared)

    def stop(self) -> None:
        with self._world.lock:
            if self._started:
                self._world.servo.hold()
            self._started, self._geared_position = False, None

    def _joints_for(self, flange_in_base: Pose) -> Joints:
        try:
            joints = self.kinematics.inverse(flange_in_base, self._world.servo.newest)
        except UnreachableError as error:
            raise DeviceError("arm", str(error)) from None
        for index, (low, high) in enumerate(self.kinematics.joint_ranges):
            if not low <= joints[index] <= high:
                angle = math.degrees(joints[index])
                raise DeviceError("arm", f"joint {index + 1} cannot turn to {angle:.1f}°")
        return joints

    def _through_backlash(self, position: Array, play: float) -> Array:
        """Return where the flange gets to: it stays put until `position` is `play` away."""
        if self._geared_position is None:
            self._geared_position = self.kinematics.forward(self._world.servo.angles[1]).position
        slack = self._geared_position - position
        self._geared_position = position + slack * (play / max(norm(slack), play))
        return self._geared_position
