"""A recorded call as arrays, in the believed hole's frame."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.events import Phase
from peg_sdk.records.log.messages import pose_of
from peg_sdk.records.log.reader import RecordedCall


class Trace(NamedTuple):
    """One row for each control period. Lengths are in millimetres, as the report shows them.

    Attributes:
        force_n: NaN while the sensor is being tared, when it shows only bias. So is `torque_nm`.
        opening_mm: The believed opening's corners, shape (n, 2).
    """

    time_s: Array
    phase: NDArray[np.str_]
    force_n: Array
    torque_nm: Array
    tip_mm: Array
    setpoint_mm: Array
    late_s: Array
    opening_mm: Array

    @classmethod
    def of(cls, call: RecordedCall) -> Self:
        """Decode a call's ticks."""
        ticks, head = call.messages("/tick"), call.message_at("/call", 0)
        base_in_hole = pose_of(head["hole_in_base"]).inverse()
        # A tick's own message comes last, so a log cut short may hold one pose more.
        tip, setpoint = (
            _rows([each["pose"]["position"] for each in call.messages(topic)[: len(ticks)]])
            for topic in ("/tip", "/setpoint")
        )
        phase = np.array([tick["phase"] for tick in ticks], str)
        tared = np.where(phase == Phase.TARE, np.nan, 1.0)[:, None]
        return cls(
            time_s=np.array(call.times_s("/tick")),
            phase=phase,
            force_n=tared * _rows([tick["force_n"] for tick in ticks]),
            torque_nm=tared * _rows([tick["torque_nm"] for tick in ticks]),
            tip_mm=1e3 * base_in_hole.apply(tip),
            setpoint_mm=1e3 * base_in_hole.apply(setpoint),
            late_s=np.array([tick["late_s"] for tick in ticks]),
            opening_mm=1e3 * _rows(head["opening_m"], "xy"),
        )

    def spans(self) -> list[tuple[str, slice]]:
        """Return each stretch of one phase, with its rows and the first row of the next."""
        starts = [0, *(np.flatnonzero(self.phase[1:] != self.phase[:-1]) + 1).tolist()]
        ends = [*starts[1:], len(self.phase)]
        return [
            (str(self.phase[start]), slice(start, end + 1))
            for start, end in zip(starts, ends, strict=True)
        ]


def _rows(vectors: list[dict[str, float]], axes: str = "xyz") -> Array:
    return np.array([[each[axis] for axis in axes] for each in vectors]).reshape(-1, len(axes))
