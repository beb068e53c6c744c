"""What one insertion is about: the part, the hole and the tool."""

import math
from functools import cached_property
from typing import TypeAlias

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.geometry.pose import Pose
from peg_sdk.settings.features import MOST_NEIGHBOURS, Neighbour
from peg_sdk.settings.fields import setting
from peg_sdk.settings.part import Part as Part

Triple: TypeAlias = tuple[float, float, float]


@frozen(kw_only=True)
class Uncertainty:
    """Bounds on the hole's true pose minus its believed pose, in the hole frame."""

    lateral: float = setting(0.002, unit="mm", between=(0, 50), help="Radius across the axis.")
    height: float = setting(0.002, unit="mm", between=(0, 20), help="Either way along the axis.")
    yaw: float = setting(
        0.0,
        unit="deg",
        between=(0, 180),
        help="Either way about the axis. Over 20 only for a round tip, whose keys find it.",
    )
    tilt: float = setting(
        math.radians(0.5), unit="deg", between=(0, 5), help="Of the axis, in any direction."
    )


@frozen(kw_only=True)
class Hole:
    """Where the hole is believed to be.

    The hole frame has its origin at the opening's centroid and z pointing out of the hole.
    """

    position: Triple = setting(
        unit="mm", between=(-5000, 5000), help="The opening's centroid in the arm's base frame."
    )
    rpy: Triple = setting(
        (0.0, 0.0, 0.0),
        unit="deg",
        between=(-360, 360),
        help="Roll, pitch and yaw about the base's fixed axes; z points out of the hole.",
    )
    uncertainty: Uncertainty = setting(Uncertainty(), help="How far off that pose may be.")
    approach_height: float = setting(
        0.03, unit="mm", between=(2, 300), help="Below this height the peg stays over the hole."
    )
    keep_yaw: bool = setting(False, help="Turn to the stated yaw, even if a nearer one fits too.")
    neighbours: tuple[Neighbour, ...] = setting((), help="Other holes nearby, in the same face.")
    name: str | None = setting(None, help="What reports call it.")

    def __attrs_post_init__(self) -> None:
        if math.hypot(*self.position) < 0.02:
            raise SettingError(
                "position",
                "is within 20 mm of the arm's base; files take millimetres and Python takes metres",
            )
        if self.approach_height < self.uncertainty.height + 0.001:
            raise SettingError("approach_height", "must be 1 mm more than the height uncertainty")
        if len(self.neighbours) > MOST_NEIGHBOURS:
            raise SettingError("neighbours", f"takes at most {MOST_NEIGHBOURS}; list the nearest")

    @cached_property
    def pose_in_base(self) -> Pose:
        """The believed hole frame."""
        return Pose.from_rpy(self.position, self.rpy)


@frozen(kw_only=True)
class Tool:
    """Everything beyond the force sensor, the peg included.

    `tip` and `rpy` are a tool centre point as a pendant shows it, with z pointing out of the peg.
    The tip frame is that one turned half a turn about x, so that z points back up the peg and a
    peg entering its hole has the hole frame's axes.
    """

    tip: Triple = setting(
        unit="mm", between=(-1000, 1000), help="The centroid of the peg's end in the flange frame."
    )
    rpy: Triple = setting(
        (0.0, 0.0, 0.0),
        unit="deg",
        between=(-360, 360),
        help="The tip's orientation in the flange frame; z points out of the peg.",
    )
    mass: float = setting(unit="kg", between=(0.005, 20), help="What hangs from the force sensor.")
    center_of_mass: Triple = setting(
        unit="mm", between=(-1000, 1000), help="Of that mass, in the flange frame."
    )
    stiffness: tuple[float, float] = setting(
        unit="n_mm",
        between=(0.5, 2000),
        help="Softest and stiffest contact at the tip: arm, tool and fixture together.",
    )
    rotational_stiffness: float = setting(
        1000.0, unit="nm_rad", between=(10, 1e6), help="The stiffest that the tip is in rotation."
    )
    grip_error: float = setting(
        0.0005, unit="mm", between=(0, 5), help="How far the peg may sit from its nominal place."
    )
    grip_axial_error: float | None = setting(
        None,
        unit="mm",
        between=(0, 5),
        help="The same along the peg, where it differs; grip_error_mm is then across it only.",
    )
    grip_angle: float = setting(
        math.radians(0.5),
        unit="deg",
        between=(0, 5),
        help="How far the peg may sit tilted or turned in the tool.",
    )
    grip_force: float | None = setting(
        None, unit="n", between=(1, 5000), help="The axial force that the grip surely holds."
    )

    def __attrs_post_init__(self) -> None:
        if math.hypot(*self.tip) < 0.005:
            raise SettingError(
                "tip", "is within 5 mm of the flange; files take millimetres and Python metres"
            )
        if self.stiffness[0] > self.stiffness[1]:
            raise SettingError("stiffness", "give the softest first, then the stiffest")

    @property
    def axial_error(self) -> float:
        """How far the peg may sit from its nominal place along its axis."""
        return self.grip_error if self.grip_axial_error is None else self.grip_axial_error

    @cached_property
    def tip_in_flange(self) -> Pose:
        """The tip frame."""
        return Pose.from_rpy(self.tip, self.rpy) @ Pose.from_rpy((0, 0, 0), (math.pi, 0, 0))


@frozen(kw_only=True)
class Task:
    """One insertion, as the skill is told it. It holds no ground truth."""

    part: Part
    hole: Hole
    tool: Tool

    def why_too_shallow(self) -> str | None:
        """Say why touch alone could not tell the rim from the bottom, if it could not."""
        least = 2 * (self.hole.uncertainty.height + self.tool.axial_error) + 0.001
        if self.part.target_depth >= least:
            return None
        return (
            f"a depth of {self.part.target_depth * 1e3:g} mm cannot be told from the rim, whose "
            f"height is uncertain: it takes {least * 1e3:g} mm; lower hole.uncertainty.height_mm"
        )
