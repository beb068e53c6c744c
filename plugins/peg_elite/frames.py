"""The binary frames of the state port."""

import struct
from typing import NamedTuple

from peg_elite.protocol import ArmError, Mode, State, radians
from peg_sdk import Joints

JOINTS_AT, STATE_AT, MODE_AT, COLLISION_AT, ESTOP_AT = 13, 237, 281, 365, 462
CHECK_WORD, CHECK_WORD_AT = bytes.fromhex("EC8056EC"), 1020
_SHORTEST, _LONGEST = 365, 4096
_FIELDS = struct.Struct(f">{JOINTS_AT}x6d{STATE_AT - JOINTS_AT - 48}xi{MODE_AT - STATE_AT - 4}xi")


class Status(NamedTuple):
    """What the driver needs of a frame. The e-stop and collision flags are folded into `state`."""

    joints: Joints
    state: State
    mode: Mode


class FrameParser:
    """Cuts a byte stream into frames, whose size differs between firmware versions."""

    def __init__(self) -> None:
        self._pending = b""
        self._size = 0

    def feed(self, data: bytes) -> Status | None:
        """Return the newest frame that `data` completes, if any.

        Raises:
            ArmError: The bytes are not state frames.
        """
        pending, start, newest = self._pending + data, 0, None
        while len(pending) - start >= 4:
            size = int.from_bytes(pending[start : start + 4])
            if not _SHORTEST <= size <= _LONGEST or self._size not in (0, size):
                raise _garbage(f"a frame size of {size}")
            self._size = size
            if len(pending) - start < size:
                break
            newest = pending[start : start + size]
            if size == CHECK_WORD_AT + 4 and not newest.endswith(CHECK_WORD):
                raise _garbage("a wrong check word")
            start += size
        self._pending = pending[start:]
        return None if newest is None else _decode(newest)


def _decode(frame: bytes) -> Status:
    *joints_deg, state, mode = _FIELDS.unpack_from(frame)
    if not all(abs(angle) <= 361 for angle in joints_deg):
        raise _garbage("impossible joint angles")
    if any(frame[ESTOP_AT : ESTOP_AT + 1]):
        state = State.ESTOP
    elif any(frame[COLLISION_AT : COLLISION_AT + 1]):
        state = State.COLLISION
    try:
        return Status(radians(joints_deg), State(state), Mode(mode))
    except ValueError:
        raise _garbage(f"state {state} in mode {mode}") from None


def _garbage(what: str) -> ArmError:
    return ArmError(f"the state port sent garbage ({what}); check state_port and the cable")
