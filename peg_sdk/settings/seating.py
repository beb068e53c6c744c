"""What a part that is seated by force should feel like on its way in."""

from itertools import pairwise

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.settings.fields import setting

CEILING_SHARE = 0.85
"""Of the seating force: the most that the way in may take. Only a grip that then holds a greater
push is known not to have slid."""

BOTTOM_ZONE = 0.0005
"""In m: within this of the stated depth, the force may be the bottom's."""

SHORTEST_WINDOW = 0.0002
"""In m: depth is not known more finely."""

MOST_WINDOWS = 50
"""Each is looked at in every control period."""


@frozen(kw_only=True)
class ForceWindow:
    """A box on the curve of force against depth."""

    depth: tuple[float, float] = setting(
        unit="mm", between=(0, 200), help="From and to, under the opening."
    )
    force: tuple[float, float] = setting(
        unit="n",
        between=(0, 400),
        help="Least and most push all through it; with click_n, of the click's peak.",
    )
    click: float | None = setting(
        None, unit="n", between=(1, 400), help="The push must peak here, and fall by this much."
    )

    def __attrs_post_init__(self) -> None:
        if self.depth[1] - self.depth[0] < SHORTEST_WINDOW - 1e-9:
            raise SettingError(
                "depth",
                "give the shallower end first, and the other at least 0.2 mm deeper; files take "
                "millimetres and Python takes metres",
            )
        if self.force[0] >= self.force[1]:
            raise SettingError("force", "give the least first, then a greater most")
        if self.click and self.click > self.force[1]:
            raise SettingError("click", "is more than the highest peak allowed; check force_n")

    def __str__(self) -> str:
        return f"the window at {1e3 * self.depth[0]:g} to {1e3 * self.depth[1]:g} mm"


@frozen(kw_only=True)
class Seating:
    """The `seating` section of a part."""

    force: float = setting(unit="n", between=(1, 400), help="The final push on the bottom.")
    windows: tuple[ForceWindow, ...] = setting(
        (), help="What the push must be on the way in, in order of depth."
    )
    pull: float | None = setting(
        None, unit="n", between=(1, 400), help="The seated part must hold this pull."
    )

    def __attrs_post_init__(self) -> None:
        if not all(isinstance(window, ForceWindow) for window in self.windows):
            raise SettingError("windows", "each must be a peg_sdk.ForceWindow")
        if len(self.windows) > MOST_WINDOWS:
            raise SettingError("windows", f"there may be {MOST_WINDOWS}; join some")
        for earlier, later in pairwise(self.windows):
            if later.depth[0] < earlier.depth[1] - 1e-9:
                raise SettingError("windows", f"{later} must begin where {earlier} ends, or deeper")
        if self.ceiling > CEILING_SHARE * self.force + 1e-9:
            raise SettingError(
                "force",
                f"the windows allow {self.ceiling:g} N, and only a harder push on the bottom shows "
                f"that the grip has held; raise this to {self.ceiling / CEILING_SHARE + 0.05:.1f}",
            )
        drag = max((window.force[0] for window in self.windows if not window.click), default=0)
        if self.pull and self.first_click and self.pull <= drag:
            raise SettingError(
                "pull", f"the drag of {drag:g} N would hold this with no latch; pull harder"
            )

    @property
    def ceiling(self) -> float:
        """The most push that is allowed short of the bottom, between windows too."""
        return max((window.force[1] for window in self.windows), default=CEILING_SHARE * self.force)

    @property
    def first_click(self) -> ForceWindow | None:
        """From this window on, a latch may have caught."""
        return next((window for window in self.windows if window.click), None)

    def check_hole(self, walls_from: float, depth: float, *, has_bottom: bool) -> None:
        """Raise a `SettingError` for the part, unless this can be judged in its hole."""
        if not has_bottom:
            raise SettingError(
                "seating",
                "needs a bottom, as a part that slides in the grip feels just like one that slides "
                "in its fit; remove through and stop_depth_mm, and press against a stop",
            )
        for window in self.windows:
            deepest = depth if window.click else depth - BOTTOM_ZONE
            if window.depth[0] < walls_from - 1e-9:
                problem = f"is not past every chamfer and step; begin it at {1e3 * walls_from:g} mm"
            elif window.depth[1] > deepest + 1e-9:
                problem = f"would feel the bottom; end it by {1e3 * deepest:g} mm"
            else:
                continue
            raise SettingError("seating.windows", f"{window} {problem}")
