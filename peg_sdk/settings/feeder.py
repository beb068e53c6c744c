"""Where parts wait to be picked."""

import math
from functools import cached_property

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.geometry.pose import Pose
from peg_sdk.settings.fields import setting
from peg_sdk.settings.task import Hole, Triple, Uncertainty

_LEAST_HEADROOM = 0.005


@frozen(kw_only=True)
class Feeder:
    """One place, to which each part comes in turn. Heights are along its z, from there."""

    position: Triple = setting(
        unit="mm", between=(-5000, 5000), help="The waiting peg's end, in the arm's base frame."
    )
    rpy: Triple = setting(
        (0.0, 0.0, 0.0),
        unit="deg",
        between=(-360, 360),
        help="Its roll, pitch and yaw; z points back up the peg.",
    )
    contact_height: float = setting(
        0.025,
        unit="mm",
        between=(0, 200),
        help="Under this the tool is slow: the fingers may meet the part, or the part its nest.",
    )
    approach_height: float = setting(
        0.05, unit="mm", between=(5, 300), help="Above all that stands around the feeder."
    )

    def __attrs_post_init__(self) -> None:
        if math.hypot(*self.position) < 0.05 + self.contact_height:
            raise SettingError(
                "position", "is in the arm's base; files take millimetres and Python takes metres"
            )
        if self.approach_height < self.contact_height + _LEAST_HEADROOM - 1e-9:
            raise SettingError("approach_height", "must be 5 mm more than the contact height")

    @cached_property
    def pose_in_base(self) -> Pose:
        """The waiting peg's tip frame."""
        return Pose.from_rpy(self.position, self.rpy)

    @cached_property
    def nest(self) -> Hole:
        """The feeder as a hole, whose rim is at the contact height."""
        x, y, z = (self.pose_in_base @ Pose((0, 0, self.contact_height))).position.tolist()
        return Hole(
            position=(x, y, z),
            rpy=self.rpy,
            uncertainty=Uncertainty(lateral=0.0, height=0.0, tilt=0.0),
            approach_height=self.approach_height - self.contact_height,
            name="feeder",
        )
