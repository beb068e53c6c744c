"""Where the sensors sit on the arm, and how the arm stands."""

import math
from functools import cached_property
from typing import Literal, Self

import numpy as np
from attrs import astuple, evolve, frozen

from peg_sdk.errors import InputError, SettingError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, rotation_from_quaternion, rotation_from_rpy
from peg_sdk.geometry.wrench import GRAVITY
from peg_sdk.settings.fields import setting
from peg_sdk.settings.task import Triple


@frozen(kw_only=True)
class Quaternion:
    """Its parts are named, since tools differ in whether w comes first."""

    x: float = setting(between=(-1, 1), help="Of the axis, times the sine of half the angle.")
    y: float = setting(between=(-1, 1), help="The same.")
    z: float = setting(between=(-1, 1), help="The same.")
    w: float = setting(between=(-1, 1), help="The cosine of half the angle.")

    def __attrs_post_init__(self) -> None:
        if abs((length := math.hypot(self.x, self.y, self.z, self.w)) - 1) > 0.01:
            raise SettingError("w", f"the four have a length of {length:.3f}, not 1; check them")


@frozen(kw_only=True)
class Mount:
    """A sensor's frame in the flange frame."""

    position: Triple = setting(
        unit="mm", between=(-1000, 1000), help="The sensor frame's origin in the flange frame."
    )
    rpy: Triple = setting(
        (0.0, 0.0, 0.0), unit="deg", between=(-360, 360), help="Its roll, pitch and yaw there."
    )
    rotation: tuple[Triple, Triple, Triple] | None = setting(
        None, between=(-1.01, 1.01), help="Its rotation matrix, row by row; replaces rpy_deg."
    )
    quaternion: Quaternion | None = setting(None, help="The same as x, y, z and w.")

    def __attrs_post_init__(self) -> None:
        if self.quaternion and self.rotation is not None:
            raise SettingError("quaternion", "rotation states the same; keep one of the two")
        try:
            _ = self.pose_in_flange
        except InputError as error:
            raise SettingError("rotation", str(error)) from None

    @cached_property
    def pose_in_flange(self) -> Pose:
        """The sensor frame."""
        if self.quaternion:
            return Pose(self.position, rotation_from_quaternion(*astuple(self.quaternion)))
        if self.rotation is None:
            return Pose.from_rpy(self.position, self.rpy)
        return Pose.from_matrix(self.position, np.array(self.rotation))

    def turned_to(self, rpy: Triple) -> Self:
        """Return it with this orientation, however its own was stated."""
        return evolve(self, rpy=rpy, rotation=None, quaternion=None)


@frozen(kw_only=True)
class ForceSensorMount(Mount):
    """The frame in which the force sensor reports."""

    sign: Literal[1, -1] = setting(1, help="-1 if a hanging weight reads as an upward force.")
    compensated: bool = setting(
        False, help="The sensor takes off the tool's weight itself, as a cobot's does."
    )
    drift: float = setting(
        0.5, unit="n", between=(0, 60), help="How far its zero may wander in a minute."
    )


@frozen(kw_only=True)
class CameraMount(Mount):
    """The camera's optical frame: x right, y down, z forward."""

    position_error: float = setting(
        0.002, unit="mm", between=(0, 10), help="How far off the position may be, on each axis."
    )
    angle_error: float = setting(
        math.radians(1), unit="deg", between=(0, 5), help="The same for the orientation."
    )


@frozen(kw_only=True)
class Mounts:
    """The cell's fixed geometry."""

    force_sensor: ForceSensorMount = setting(help="The force sensor's frame on the flange.")
    camera: CameraMount | None = setting(None, help="The camera's optical frame on the flange.")
    base_rpy: Triple = setting(
        (0.0, 0.0, 0.0),
        unit="deg",
        between=(-360, 360),
        help="The arm's base in a frame whose z is up, for an arm on a wall or ceiling.",
    )

    @cached_property
    def gravity_in_base(self) -> Array:
        """In m/s²."""
        gravity: Array = -GRAVITY * rotation_from_rpy(*self.base_rpy)[2]
        return gravity
