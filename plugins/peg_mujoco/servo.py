"""The twin arm's controller: a queue of set-points and joint speed limits."""

from collections import deque

import numpy as np

from peg_mujoco.ec66 import KINEMATICS
from peg_mujoco.options import PERIOD_S
from peg_sdk import Array, Joints

_LONGEST_MOVE = np.array(KINEMATICS.joint_speeds) * PERIOD_S


class Servo:
    """Moves to each set-point during the period that starts `delay` periods after it was sent.

    Attributes:
        newest: The last set-point accepted, or where the arm holds.
    """

    def __init__(self, joints: Joints, delay: int, slack: int) -> None:
        """Hold at `joints`.

        Args:
            joints: In radians.
            delay: In periods.
            slack: By how many periods a set-point may be put off because the one before it came
                in the same period. With any slack, a late set-point also keeps its place in the
                stream while that place is still ahead. Both even out a real-time sender's jitter.
        """
        self._delay, self._slack = delay, slack
        self._queue: deque[tuple[int, Joints]] = deque()
        self.hold(joints)

    def hold(self, joints: Joints | None = None) -> None:
        """Drop the queue and stay at `joints`, or where the arm is."""
        if joints is not None:
            self._position: Array = np.array(joints, dtype=float)
        self._queue.clear()
        self._target, self._last_due = self._position, -2
        self.newest: Joints = tuple(self._position.tolist())

    def send(self, joints: Joints, period: int) -> None:
        """Queue a set-point that came after `period` whole periods."""
        due = period + self._delay
        slot = self._last_due + 1
        keeps_its_slot = self._slack > 0 and slot >= period
        self._last_due = min(slot if keeps_its_slot else max(due, slot), due + self._slack)
        self._queue.append((self._last_due, joints))
        self.newest = joints

    def move(self, period: int) -> Array:
        """Return how far each joint turns in the period that follows `period` whole ones."""
        while self._queue and self._queue[0][0] <= period:
            self._target = np.array(self._queue.popleft()[1])
        wanted = self._target - self._position
        move: Array = np.maximum(np.minimum(wanted, _LONGEST_MOVE), -_LONGEST_MOVE)
        self._position = self._position + move
        return move
