"""The vocabulary that driver and emulator share."""

import math
import re
from collections.abc import Sequence
from enum import IntEnum

from peg_sdk import DeviceError, Joints, OffsetWristKinematics

UNKNOWN_METHOD = -32601
REFUSED = -32693
POWER_ON = 2
FRAME_PERIOD_S = 0.008

_JOINT_SPEEDS_DEG_S = {
    3: (190, 190, 190, 260, 260, 260),
    6: (150, 150, 190, 260, 260, 260),
    12: (120, 120, 150, 210, 210, 210),
}


class State(IntEnum):
    """What `getRobotState` returns."""

    STOPPED = 0
    PAUSED = 1
    ESTOP = 2
    RUNNING = 3
    ALARM = 4
    COLLISION = 5


class Mode(IntEnum):
    """The position of the pendant's key."""

    TEACH = 0
    PLAY = 1
    REMOTE = 2


class ArmError(DeviceError):
    """A fault of the arm or of the link to it."""

    def __init__(self, problem: str) -> None:
        super().__init__("arm", problem)
        self.args = (problem,)  # So that it survives pickling.


def firmware_number(version: str) -> tuple[int, ...]:
    """Return (3, 19, 2) for "V3.19.2"."""
    return tuple(int(part) for part in re.findall(r"\d+", version)[:3])


def radians(joints_deg: Sequence[float]) -> Joints:
    """Return the six joints of a list on the wire, which may have two more."""
    return tuple(map(math.radians, joints_deg[:6]))


def degrees(joints: Joints, count: int) -> list[float]:
    """Return a list for the wire, padded with zeros to `count` values."""
    return [*map(math.degrees, joints), *[0.0] * (count - 6)]


def joint_gap(first: Joints, second: Joints) -> float:
    """Return the largest difference of any joint."""
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def blend(start: Joints, goal: Joints, fraction: float) -> Joints:
    """Return the joints that lie `fraction` of the way to `goal`."""
    return tuple(a + fraction * (b - a) for a, b in zip(start, goal, strict=True))


def calibrated_kinematics(lengths: Sequence[float], subtype: int) -> OffsetWristKinematics:
    """Build an arm's kinematics from `getDH` values 0 to 7, in metres.

    A model whose joint speeds are not published gets the slowest that are.
    """
    g0, g1, g2, g3, g4, g5, g6, g7 = lengths
    elbow = 160 if subtype in _JOINT_SPEEDS_DEG_S else 156
    return OffsetWristKinematics(
        *(g0, g2, g4, g1 - g3 + g5, g6, g7),
        joint_ranges=tuple((-limit, limit) for limit in radians((360, 360, elbow, 360, 360, 360))),
        joint_speeds=radians(_JOINT_SPEEDS_DEG_S.get(subtype, _JOINT_SPEEDS_DEG_S[12])),
    )
