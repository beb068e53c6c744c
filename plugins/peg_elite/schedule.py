"""The host's reckoning of the controller's queue, whose depth no call reports."""

import math
from collections import deque

from peg_elite.options import SLACK_PERIODS
from peg_elite.protocol import ArmError, joint_gap
from peg_sdk import ArmTiming, Joints

_SAME = math.radians(0.003)  # Encoder noise: 0.03 mm at the flange.
_LAG_MARGIN_S = 0.1
_FOLLOWING_TOLERANCE = math.radians(0.02)
_STRIKES = 3


class Schedule:
    """Point k is due at the controller k periods after the first, and runs a lookahead later.

    Attributes:
        last: The newest point admitted.
    """

    def __init__(self, first: Joints, now_s: float, lookahead_s: float, timing: ArmTiming) -> None:
        self.last = first
        self._lookahead_s, self._timing = lookahead_s, timing
        self._due_s = now_s + timing.period_s
        window = math.ceil((timing.delay_s + _LAG_MARGIN_S) / timing.period_s)
        self._recent = deque([first], maxlen=window)
        self._strikes = 0

    def lateness(self, now_s: float) -> float:
        """Return how long ago the next point was due."""
        return now_s - self._due_s

    def admit(self, joints: Joints, now_s: float) -> bool:
        """Book the next point. False means to leave it out: it is early and only a repeat.

        Raises:
            ArmError: The queue has run dry, or would grow. Either makes the delay unknown.
        """
        late_s, period_s = self.lateness(now_s), self._timing.period_s
        if late_s >= self._lookahead_s:
            raise ArmError(
                f"a set-point was {1e3 * late_s:.0f} ms late, so the controller's queue ran dry; "
                "take load off this computer and its network, or raise lookahead_ms"
            )
        if late_s < 0 and joint_gap(joints, self.last) < _SAME:
            return False
        if late_s < -SLACK_PERIODS * period_s:
            raise ArmError(
                f"set-points come faster than one in {1e3 * period_s:g} ms, which would lengthen "
                "the controller's queue; send one a period"
            )
        self.last = joints
        self._recent.append(joints)
        self._due_s += period_s
        return True

    def check_following(self, measured: Joints) -> None:
        """Raise if, several times running, the arm is not among the points recently sent."""
        among = all(
            min(sent) - _FOLLOWING_TOLERANCE <= angle <= max(sent) + _FOLLOWING_TOLERANCE
            for angle, sent in zip(measured, zip(*self._recent, strict=True), strict=True)
        )
        self._strikes = 0 if among else self._strikes + 1
        if self._strikes >= _STRIKES:
            raise ArmError(
                f"it trails its set-points by well over the declared {1e3 * self._timing.delay_s:g}"
                " ms; check that the pendant's speed is 100 %, then raise measured_delay_ms"
            )
