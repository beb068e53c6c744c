"""How the skill touches, searches and retries."""

from typing import Literal

from attrs import frozen

from peg_sdk.errors import SettingError
from peg_sdk.settings.fields import setting

NO_SEARCH = "none"

SEARCH_PRESS = 0.7
"""The share of the pressing force with which a search presses, as walls add to it."""


def search_push(contact: float, press: float) -> float:
    """Return the force on a peg that slides or turns, given the threshold and pressing force."""
    return max(SEARCH_PRESS * press, min(2 * contact, press))


@frozen(kw_only=True)
class SkillSettings:
    """The `skill` section of a cell."""

    contact_threshold: float = setting(
        1.5, unit="n", between=(0.3, 200), help="The force at which compliance takes over."
    )
    reference_force: float = setting(
        5.0, unit="n", between=(0.5, 200), help="The force to press with, on rim and bottom."
    )
    touch_overshoot: float = setting(
        6.0,
        unit="n",
        between=(0.5, 200),
        help="How far an expected touch may pass the threshold; it sets the speed of touching.",
    )
    min_touch_speed: float = setting(
        0.0015,
        unit="mm_s",
        between=(0.05, 100),
        help="Touch at least this fast, whatever the delay, as far as the force limit allows.",
    )
    search: str = setting(
        "torque", help="The plugin that finds the hole from its rim: torque, spiral, or none."
    )
    retries: int = setting(2, between=(0, 20), help="Further attempts after a jam or a miss.")
    depth_tolerance: float = setting(
        0.0003,
        unit="mm",
        between=(0, 20),
        help="How far the depth may be off. The rim is touched unless it is known this well.",
    )
    when_unseen: Literal["search", "stop"] = setting(
        "search", help="What to do if the locator cannot see the hole."
    )
    inference_latency: float = setting(
        0.016,
        unit="ms",
        between=(0, 500),
        help="On the simulated clock, how long image inference is taken to last.",
    )

    def __attrs_post_init__(self) -> None:
        if self.reference_force < self.contact_threshold:
            raise SettingError("reference_force", "must be at least the contact threshold")
