"""What calls on one open cell have shown. A new process starts with none of it."""

from attrs import Factory, define

from peg_sdk.skill.estimators.freshness import Freshness
from peg_sdk.skill.estimators.zero import Zero


@define
class Memory:
    """Kept from call to call.

    Attributes:
        zero: The force sensor's, for use while the tool touches something and cannot be tared.
        freshness: How its values are expected to change.
        was_free: Whether the tool has been shown to be clear of everything, or led so since.
        may_be_pressed: Whether the last call ended in a contact, which a tare would hide.
        is_mounting_checked: Whether the force sensor has been seen to agree with its mount.
        walled_stiffness: In N/m, as the last touch of a rim showed it.
        fingers_are_open: Whether the gripper has been seen to open, and not closed since.
    """

    zero: Zero = Factory(Zero)
    freshness: Freshness = Factory(Freshness)
    was_free: bool = False
    may_be_pressed: bool = False
    is_mounting_checked: bool = False
    walled_stiffness: float = 0.0
    fingers_are_open: bool = False

    def note_ending(self, *, may_be_touching: bool) -> None:
        """Remember whether a call ended where the tool may be touching something."""
        self.may_be_pressed = self.was_free and self.zero.is_set and may_be_touching
