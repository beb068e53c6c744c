"""What the gripper is told and what it answers, as three Modbus registers each."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Self

COMMAND_REGISTER, STATUS_REGISTER, REGISTERS = 1000, 2000, 3
CLOSED = 255
"""As a position; 0 is fully open. It is also the greatest speed and force."""

READY = 3
"""The stage of an activated gripper."""

NEEDS_ACTIVATION = (5, 7)
SILENCE = 9
"""The fault after a second with no message. The next one ends it."""

FAULTS = {
    8: "it is too hot; let it cool",
    10: "its supply voltage is too low; check that, then power it off and on",
    11: "it is releasing automatically; power it off and on",
    12: "it has an internal fault; power it off and on",
    13: "its activation failed; clear its fingers, then power it off and on",
    14: "it drew too much current; clear its fingers, then power it off and on",
    15: "it has released automatically; power it off and on",
}

_WORDS = struct.Struct(">3H")


class Detection(IntEnum):
    """Why the fingers are where they are."""

    MOVING = 0
    BLOCKED_OPENING = 1
    BLOCKED_CLOSING = 2
    ARRIVED = 3


class Command(NamedTuple):
    """Activation runs a whole stroke whenever `activate` rises."""

    activate: int = 0
    go: int = 0
    position: int = 0
    speed: int = 0
    force: int = 0

    def words(self) -> list[int]:
        """Return the registers."""
        flags = self.activate | self.go << 3
        return list(_WORDS.unpack(bytes((flags, 0, 0, self.position, self.speed, self.force))))

    @classmethod
    def of(cls, words: Sequence[int]) -> Self:
        """Invert `words`."""
        flags, _, _, position, speed, force = _WORDS.pack(*words)
        return cls(flags & 1, flags >> 3 & 1, position, speed, force)


class Status(NamedTuple):
    """`detection` is of the position in `echo`, and only while `go` is set."""

    go: int
    stage: int
    detection: int
    fault: int
    echo: int
    position: int

    def words(self) -> list[int]:
        """Return the registers."""
        flags = bool(self.stage) | self.go << 3 | self.stage << 4 | self.detection << 6
        return list(_WORDS.unpack(bytes((flags, 0, self.fault, self.echo, self.position, 0))))

    @classmethod
    def of(cls, words: Sequence[int]) -> Self:
        """Invert `words`. The fault's high bits are an optional controller's."""
        flags, _, fault, echo, position, _ = _WORDS.pack(*words)
        return cls(flags >> 3 & 1, flags >> 4 & 3, flags >> 6, fault & 15, echo, position)


COMMAND_NAMES = ("ACT", "GTO", "POS", "SPE", "FOR")
STATUS_NAMES = ("GTO", "STA", "OBJ", "FLT", "PRE", "POS")
"""The text port's words for those fields."""
