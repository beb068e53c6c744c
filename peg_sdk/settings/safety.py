"""The guard's limits."""

import math

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.fields import setting
from peg_sdk.settings.task import Triple


@frozen(kw_only=True)
class Safety:
    """Limits that every set-point and reading is held to. The defaults are a real arm's."""

    max_force: float = setting(50.0, unit="n", between=(2, 500), help="Contact force at the tip.")
    max_torque: float = setting(3.0, unit="nm", between=(0.05, 50), help="Torque about the tip.")
    max_speed: float = setting(0.025, unit="mm_s", between=(1, 1000), help="Of the tip.")
    max_acceleration: float = setting(2.0, unit="mm_s2", between=(20, 10000), help="Of the tip.")
    max_turn_speed: float = setting(
        math.radians(10), unit="deg_s", between=(1, 180), help="Of the tool."
    )
    workspace: tuple[Triple, Triple] = setting(
        ((-1.5, -1.5, -0.5), (1.5, 1.5, 1.5)),
        unit="mm",
        between=(-5000, 5000),
        help="Lowest and highest corner of the box, in the base frame, that the tip stays in.",
    )
    fixtures: tuple[tuple[Triple, Triple], ...] | None = setting(
        None,
        unit="mm",
        between=(-5000, 5000),
        help="Boxes like that one. With the tip outside them all, the tool can touch nothing.",
    )
    time_limit: float = setting(120.0, unit="s", between=(0.1, 3600), help="For one call.")
    max_reading_age: float = setting(
        0.05, unit="ms", between=(5, 500), help="An older arm or force reading stops the arm."
    )
    max_frame_age: float = setting(
        0.5, unit="ms", between=(50, 5000), help="An older image, while in use, stops the arm."
    )

    def holds(self, point_in_base: Array) -> bool:
        """Whether a point lies in the workspace."""
        return _is_in(self.workspace, point_in_base)

    def is_in_fixture(self, point_in_base: Array) -> bool:
        """Whether a point lies in any of the stated fixtures."""
        return any(_is_in(box, point_in_base) for box in self.fixtures or ())

    def __attrs_post_init__(self) -> None:
        if any(high <= low for box in self.fixtures or () for low, high in zip(*box, strict=True)):
            raise SettingError("fixtures", "a box's second corner must be higher on each axis")
        if any(high - low < 0.01 for low, high in zip(*self.workspace, strict=True)):
            raise SettingError(
                "workspace",
                "the second corner must be at least 10 mm above the first on each axis; files "
                "take millimetres and Python takes metres",
            )


def _is_in(box: tuple[Triple, Triple], point: Array) -> bool:
    (x, y, z), (low, high) = point.tolist(), box
    return bool(low[0] <= x <= high[0] and low[1] <= y <= high[1] and low[2] <= z <= high[2])
