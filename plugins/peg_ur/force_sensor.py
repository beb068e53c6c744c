"""The driver for the force sensor in an e-Series arm's wrist."""

from collections import deque

import numpy as np

from peg_sdk import Array, Context, ForceReading, ForceSensor, StateError, Wrench, is_loopback
from peg_ur.options import SensorOptions
from peg_ur.protocol import Program, flange_of
from peg_ur.rtde import RATE_HZ, Rtde, State

OUTPUTS = ("timestamp", "actual_TCP_force", "actual_TCP_pose", "tcp_offset", "runtime_state")

UNSURE_S, AVERAGED_S = 0.05, 0.04
"""The zeroing is taken to come within the first of these of a program's showing as playing. The
load is averaged for the second, before that span and after it."""

QUIET_S = UNSURE_S + AVERAGED_S + 0.02
"""For so long before and after that, the arm's driver keeps it still."""


class UrForceSensor(ForceSensor):
    """Turns the wrench into the flange's axes, and undoes the zeroing at each program's start.

    That would hide whatever the tool presses on. The arm is still meanwhile, so the step in the
    readings is the zeroing's, and is added back from then on.
    """

    def __init__(self, options: SensorOptions, context: Context | None = None) -> None:
        self.emulated = is_loopback(options.host)
        self._options, self._clock = options, (context or Context()).clock
        self._rtde: Rtde | None = None

    def open(self) -> None:
        if self._rtde is not None:
            return
        self._recent: deque[Array] = deque(maxlen=round((UNSURE_S + AVERAGED_S) * RATE_HZ))
        self._offset: Array = np.zeros(6)
        self._before: Array | None = None
        self._has_ended = False
        self._rtde = Rtde("force_sensor", self._options, self._clock, OUTPUTS, (), self._take)

    def close(self) -> None:
        rtde, self._rtde = self._rtde, None
        if rtde is not None:
            rtde.close()

    def describe(self) -> dict[str, str]:
        return {"model": "UR e-Series wrist sensor", "address": self._options.host}

    def read(self) -> ForceReading:
        if self._rtde is None:
            raise StateError("the ur force sensor is not open; call open() first")
        time_s, state = self._rtde.newest()
        return ForceReading(time_s, Wrench(*state["load"].reshape(2, 3).copy()))

    def _take(self, _: float, state: State) -> None:
        in_base = np.reshape(state["actual_TCP_force"], (2, 3))
        raw, recent = in_base.dot(flange_of(state).rotation).ravel(), self._recent
        averaged, is_playing = (
            round(AVERAGED_S * RATE_HZ),
            state["runtime_state"] == Program.PLAYING,
        )
        if is_playing and self._has_ended and recent:
            if self._before is None:
                self._before = np.mean(list(recent)[:averaged], axis=0) + self._offset
            recent.clear()
        self._has_ended = not is_playing and state["runtime_state"] != Program.RESUMING
        recent.append(raw)
        if self._before is not None:
            self._offset = self._before - np.mean(list(recent)[-averaged:], axis=0)
            if len(recent) == recent.maxlen:
                self._before = None
        state["load"] = raw + self._offset
