"""The arms that the twin can be."""

from functools import cache

from peg_mujoco.arms.skeleton import OffsetWristSkeleton, Skeleton
from peg_mujoco.options import WorldOptions
from peg_sdk import OffsetWristKinematics, UniversalKinematics

__all__ = ["Skeleton", "arm_of", "named_arm"]

_EC66_RADII = (0.06, 0.045, 0.038, 0.035, 0.035, 0.032)


@cache
def named_arm(name: str) -> Skeleton:
    """Return "ec66", "ur3e", "ur5e" or "ur10e". They all have the EC66's girth."""
    if name == "ec66":
        return OffsetWristSkeleton.of("Elite EC66", OffsetWristKinematics.ec66(), _EC66_RADII)
    label = "UR" + name.removeprefix("ur")
    return OffsetWristSkeleton.of(label, UniversalKinematics.named(name), _EC66_RADII)


def arm_of(options: WorldOptions) -> Skeleton:
    """Return a world's arm.

    Raises:
        SettingError: Its model cannot be used, or an option has another number of joints.
    """
    if options.arm_model is None:
        arm = named_arm(options.arm)
    else:
        from peg_mujoco.arms.described import read_arm  # It imports MuJoCo.

        arm = read_arm(options.arm_model)
    options.require_joint_count(len(arm.radii))
    return arm
