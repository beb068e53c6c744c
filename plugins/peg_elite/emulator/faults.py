"""What can be made to go wrong."""

from enum import StrEnum


class Fault(StrEnum):
    """For `EliteEmulator.inject`. Each lasts until `recover`, unless it says once."""

    LINK_CUT = "link_cut"
    """A pulled cable: nothing passes either way, and no connection closes."""
    HANG_UP = "hang_up"
    """Every connection closes, once. New ones are taken."""
    FROZEN = "frozen"
    """State frames stop; commands still work."""
    GARBAGE_FRAMES = "garbage_frames"
    """Random bytes on the state port, once."""
    GARBAGE_REPLIES = "garbage_replies"
    """A line of random bytes on the command port, once."""
    STRAY_ERROR = "stray_error"
    """An error that answers no request, once."""
    ESTOP = "estop"
    """The emergency stop is pressed."""
    ESTOP_RELEASED = "estop_released"
    """It was pressed and released, and its alarm is still there."""
    ALARM = "alarm"
    """The controller raises an alarm."""
    COLLISION = "collision"
    """The controller detects a collision."""
    TEACH_MODE = "teach_mode"
    """The pendant's key leaves REMOTE, which turns the servos off."""
    IGNORE_STOP = "ignore_stop"
    """Stop and clear are acknowledged, and do nothing."""
