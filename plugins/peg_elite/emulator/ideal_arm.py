"""An arm for tests that need no physics."""

from peg_elite.protocol import radians
from peg_sdk import (
    Arm,
    ArmState,
    ArmTiming,
    Joints,
    Kinematics,
    OffsetWristKinematics,
    Pose,
    RealClock,
    StateError,
)

HOME = radians((0, -90, 90, -90, 90, 0))
"""An EC66 has its flange at (496, 122, 425) mm, pointing down."""


class IdealArm(Arm):
    """Is at each set-point as soon as it is given, and touches nothing."""

    simulated = True
    kinematics: Kinematics

    def __init__(self, joints: Joints = HOME, kinematics: Kinematics | None = None) -> None:
        """Stand at `joints`, in radians. The kinematics default to a nominal EC66's."""
        self.kinematics = kinematics or OffsetWristKinematics.ec66()
        self._joints = joints
        self._clock = RealClock()
        self._open = self._started = False

    @property
    def timing(self) -> ArmTiming:
        return ArmTiming(period_s=0.008, delay_s=0.0)

    def open(self) -> None:
        self._open = True

    def close(self) -> None:
        self._open = self._started = False

    def read(self) -> ArmState:
        if not self._open:
            raise StateError("the ideal arm is not open; call open() first")
        joints = self._joints
        return ArmState(self._clock.now(), self.kinematics.forward(joints), joints)

    def start(self) -> None:
        self.read()
        self._started = True

    def command(self, flange_in_base: Pose) -> None:
        if not self._started:
            raise StateError("the ideal arm is not started; call start() before command()")
        self._joints = self.kinematics.inverse(flange_in_base, self._joints)

    def stop(self) -> None:
        self._started = False
