"""Which arm this is, and its own calibrated kinematics."""

import math
from typing import NamedTuple

from peg_elite.protocol import ArmError, calibrated_kinematics, firmware_number, joint_gap, radians
from peg_elite.rpc import CommandPort
from peg_sdk import OffsetWristKinematics, Pose, norm, vector_from_rotation

_POSITION_TOLERANCE = 5e-5
_ANGLE_TOLERANCE = math.radians(0.01)


class Identity(NamedTuple):
    """What is fixed about a controller. It takes as many joint values as it gives."""

    model: str
    firmware: str
    joint_count: int
    kinematics: OffsetWristKinematics


def identify(port: CommandPort) -> Identity:
    """Ask, with queries only, and check our kinematics against the controller's."""
    firmware = str(port.ask("getSoftVersion"))
    if firmware_number(firmware) < (3,):
        raise ArmError(f"firmware {firmware} is too old; update the controller to V3.0 or later")
    try:
        subtype = port.ask("getRobotSubtype")
        lengths = [port.ask("getDH", index=index) / 1e3 for index in range(8)]
        kinematics = calibrated_kinematics(lengths, subtype)
        _check_flange(port, kinematics)
        return Identity(f"EC6{subtype}", firmware, len(port.ask("get_joint_pos")), kinematics)
    except (TypeError, ValueError) as error:
        raise ArmError(f"the replies are not those of a six-axis EC arm ({error})") from None


def _check_flange(port: CommandPort, kinematics: OffsetWristKinematics) -> None:
    joints = radians(port.ask("get_joint_pos"))
    x, y, z, *rpy = port.ask("get_base_flange_pose", unit_type=1)
    moved = joint_gap(joints, radians(port.ask("get_joint_pos")))
    error = kinematics.forward(joints).inverse() @ Pose.from_rpy((x / 1e3, y / 1e3, z / 1e3), rpy)
    distance, angle = norm(error.position), norm(vector_from_rotation(error.rotation))
    if distance <= _POSITION_TOLERANCE and angle <= _ANGLE_TOLERANCE:
        return
    if moved > _ANGLE_TOLERANCE / 10:
        raise ArmError("it is moving, so its kinematics cannot be checked; let it come to rest")
    raise ArmError(
        f"its calibrated lengths put the flange {1e3 * distance:.3f} mm and "
        f"{math.degrees(angle):.3f}° from the pose that it reports; this model's kinematics "
        "differ from the EC series', so the driver cannot move it"
    )
