"""The twin arm's controller: a queue of set-points, joint speed limits and a lag."""

import math
from collections import deque

import numpy as np

from peg_mujoco.options import WorldOptions
from peg_sdk import Array, Joints


class Servo:
    """Moves to each set-point during the period that starts `delay` periods after it was sent.

    Angles come in two rows: what the encoders read, and what the links get through the backlash.

    Attributes:
        angles: Shape (2, joints): where the arm is.
        newest: The last set-point accepted, or where the arm holds.
    """

    def __init__(self, joints: Joints, top_speeds: Joints, options: WorldOptions) -> None:
        """Hold at `joints`.

        In real time, a set-point may be put off by a period because the one before it came in the
        same period, and a late one keeps its place in the stream while that place is still ahead.
        Both even out the sender's jitter.
        """
        self._longest_move = np.array(top_speeds) * options.period
        self._decay = math.exp(-options.period / options.lag) if options.lag else 0.0
        self._trail = options.lag / options.period * (1 - self._decay)
        self._delay, self._slack = options.delay_periods, int(options.real_time)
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
        longest = self._longest_move
        move = np.maximum(np.minimum(self._target - self._unlagged, longest), -longest)
        # The exact answer of τ e' = τ u' - e, where e is how far the arm trails the even motion u.
        trailing = self._decay * (self._unlagged - self.angles) + self._trail * move
        self._unlagged = self._unlagged + move
        self.angles = self._unlagged - trailing
