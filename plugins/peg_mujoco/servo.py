"""The twin arm's controller: a queue of set-points, joint speed limits and a lag."""

import math
from collections import deque

import numpy as np

from peg_mujoco.ec66 import KINEMATICS
from peg_mujoco.options import PERIOD_S
from peg_sdk import Array, Joints

_LONGEST_MOVE = np.array(KINEMATICS.joint_speeds) * PERIOD_S


class Servo:
    """Moves to each set-point during the period that starts `delay` periods after it was sent.

    Angles come in two rows: what the encoders read, and what the links get through the backlash.

    Attributes:
        angles: Shape (2, 6): where the arm is.
        newest: The last set-point accepted, or where the arm holds.
    """

    def __init__(self, joints: Joints, delay: int, slack: int, lag_s: float = 0.0) -> None:
        """Hold at `joints`.

        Args:
            joints: In radians.
            delay: In periods.
            slack: By how many periods a set-point may be put off because the one before it came
                in the same period. With any slack, a late set-point also keeps its place in the
                stream while that place is still ahead. Both even out a real-time sender's jitter.
            lag_s: The time constant of a first-order lag behind that motion.
        """
        self._decay = math.exp(-PERIOD_S / lag_s) if lag_s else 0.0
        self._trail = lag_s / PERIOD_S * (1 - self._decay)
        self._delay, self._slack = delay, slack
        self._queue: deque[tuple[int, Array]] = deque()
        self.hold(joints)

    def hold(self, joints: Joints | None = None) -> None:
        """Drop the queue and stay at `joints`, or where the arm is."""
        if joints is not None:
            self.angles: Array = np.array((joints, joints), dtype=float)
        self._queue.clear()
        self._target, self._unlagged, self._last_due = self.angles, self.angles, -2
        self.newest: Joints = tuple(self.angles[0].tolist())

    def send(self, joints: Joints, geared: Joints, period: int) -> None:
        """Queue both rows of a set-point that came after `period` whole periods."""
        due = period + self._delay
        slot = self._last_due + 1
        keeps_its_slot = self._slack > 0 and slot >= period
        self._last_due = min(slot if keeps_its_slot else max(due, slot), due + self._slack)
        self._queue.append((self._last_due, np.array((joints, geared))))
        self.newest = joints

    def move(self, period: int) -> None:
        """Run the period that follows `period` whole ones."""
        while self._queue and self._queue[0][0] <= period:
            self._target = self._queue.popleft()[1]
        move = np.maximum(np.minimum(self._target - self._unlagged, _LONGEST_MOVE), -_LONGEST_MOVE)
        # The exact answer of τ e' = τ u' - e, where e is how far the arm trails the even motion u.
        trailing = self._decay * (self._unlagged - self.angles) + self._trail * move
        self._unlagged = self._unlagged + move
        self.angles = self._unlagged - trailing
