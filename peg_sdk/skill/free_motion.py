"""Moves on which nothing should be touched."""

import numpy as np

from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.control import Control, Ended

HEADROOM = 0.002
"""How far above the approach height the tip travels, in metres."""


def expect_no_contact(control: Control, threshold: float) -> None:
    """End the call if the force is more than `threshold` beyond what inertia explains."""
    inertia = 2 * control.task.tool.mass * control.rig.safety.max_acceleration
    if (force := norm(control.wrench.force)) > threshold + inertia:
        raise Ended(
            Outcome.SAFETY_STOP,
            f"{force:.1f} N where nothing should be touched; clear the path, or check the hole's "
            "position and the tool's mass",
        )


def move_freely(control: Control, target: Array, threshold: float, pressed: float = 0.0) -> None:
    """Take the set-point straight to `target`, shape (6,).

    Args:
        pressed: The force of a contact that is being left. It may fall, but not rise again.
    """
    while not control.is_at(target):
        control.tick(control.toward(target))
        pressed = min(pressed, norm(control.wrench.force))
        expect_no_contact(control, threshold + pressed)


def lifted(control: Control, setpoint: Array) -> Array:
    """Return `setpoint`, raised along the hole's axis to travelling height if it is lower."""
    raised = np.array(setpoint)
    raised[2] = max(raised[2], control.zones.approach_height + HEADROOM)
    return raised
