"""The host's reckoning of the controller's queue, whose depth no call reports."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import dropwhile

from peg_elite.options import SLACK_PERIODS
from peg_elite.protocol import ArmError, blend, joint_gap
from peg_sdk import ArmTiming, Joints

_SAME = math.radians(0.003)  # Encoder noise: 0.03 mm at the flange.
_FOLLOWING_TOLERANCE = math.radians(0.02)
"""Allows for a servo's standing error: 0.2 mm at the flange."""
_CATCH_UP_MARGIN_S, _LAG_MARGIN_S = 0.032, 0.1
"""Beyond the declared delay: where the queue is shortened, and where that has failed."""
_CATCH_UP_POINTS = 16
"""One point is saved over this many, which outruns a controller that is up to 6 % slow."""
_STRIKES = 3
_REST_S = 1.0
"""At the slowest pace measured on a controller, 8.3 ms for 8, this long adds 38 ms of queue."""


class Schedule:
    """Point k is due at the controller k periods after the first, and runs a lookahead later.

    The controller's clock may be slow, so that the queue grows. In motion that shows as lag, and
    the path is resampled to fewer points. At rest nothing shows it, so the stream is opened anew.

    Attributes:
        last: The newest point admitted.
    """

    def __init__(self, first: Joints, now_s: float, lookahead_s: float, timing: ArmTiming) -> None:
        self._lookahead_s, self._timing = lookahead_s, timing
        self._recent = deque([first], maxlen=self._periods(timing.delay_s + _LAG_MARGIN_S))
        self._strikes = 0
        self.restart([first], now_s)

    def restart(self, sent: Sequence[Joints], now_s: float) -> None:
        """Count from a new stream, which has just been given these points."""
        self.last = self._resting_at = sent[-1]
        self._recent.extend(sent)
        self._due_s = now_s + self._timing.period_s
        self._resting_since_s = now_s
        self._is_trailing = False
        self._catch_up_step = 0

    def lateness(self, now_s: float) -> float:
        """Return how long ago the next point was due."""
        return now_s - self._due_s

    def admit(self, joints: Joints, now_s: float) -> Joints | None:
        """Book the next point, and return what to send for it, if anything.

        Raises:
            ArmError: The queue has run dry, or would grow. Either makes the delay unknown.
        """
        late_s, period_s = self.lateness(now_s), self._timing.period_s
        if late_s >= self._lookahead_s:
            raise ArmError(
                f"a set-point was {1e3 * late_s:.0f} ms late, so the controller's queue ran dry; "
                "take load off this computer and its network, or raise lookahead_ms"
            )
        if late_s < 0 and self._repeats(joints):
            return None
        if late_s < -SLACK_PERIODS * period_s:
            raise ArmError(
                f"set-points come faster than one in {1e3 * period_s:g} ms, which would lengthen "
                "the controller's queue; send one a period"
            )
        if joint_gap(joints, self._resting_at) > _FOLLOWING_TOLERANCE:
            self._resting_at, self._resting_since_s = joints, now_s
        previous, self.last = self.last, joints
        self._recent.append(joints)
        self._due_s += period_s
        return self._resample(previous, joints)

    def wants_renewal(self, joints: Joints, now_s: float) -> bool:
        """Whether the arm has long been at `joints`, so that emptying its queue loses no motion."""
        rest_s = max(_REST_S, self._timing.delay_s + _LAG_MARGIN_S)
        return (
            now_s - self._resting_since_s >= rest_s
            and self._repeats(joints)
            and self.lateness(now_s) < self._lookahead_s
            and not self._strikes
        )

    def after_renewal(self, waiting: Sequence[Joints]) -> list[Joints]:
        """Return the first points of a new stream, given those that came while it was opened.

        Raises:
            ArmError: So many of them move that the delay would pass its bound.
        """
        moving = list(dropwhile(self._repeats, waiting))
        if len(moving) > self._periods(_LAG_MARGIN_S / 2):
            raise ArmError(
                f"reopening its stream held up {len(moving)} set-points; take load off this "
                "computer and its network, and try again"
            )
        return moving or [self.last]

    def check_following(self, measured: Joints, age_s: float = 0.0) -> None:
        """Compare joints measured `age_s` ago with the points recently sent.

        Raises:
            ArmError: Several times running, the arm was not among them.
        """
        recent = list(self._recent)
        on_time = self._periods(self._timing.delay_s + _CATCH_UP_MARGIN_S + age_s)
        self._is_trailing = not _is_among(measured, recent[-on_time:])
        self._strikes = 0 if _is_among(measured, recent) else self._strikes + 1
        if self._strikes >= _STRIKES:
            raise ArmError(
                f"it trails its set-points by well over the declared {1e3 * self._timing.delay_s:g}"
                " ms; check that the pendant's speed is 100 %, then raise measured_delay_ms"
            )

    def _resample(self, previous: Joints, joints: Joints) -> Joints | None:
        """Save one point by taking slightly longer steps, since leaving one out would be a jerk."""
        step = self._catch_up_step
        if step:
            self._catch_up_step = (step + 1) % _CATCH_UP_POINTS
            return blend(previous, joints, step / (_CATCH_UP_POINTS - 1))
        if self._is_trailing:
            self._catch_up_step = 1
            return None
        return joints

    def _repeats(self, joints: Joints) -> bool:
        return joint_gap(joints, self.last) < _SAME

    def _periods(self, seconds: float) -> int:
        return math.ceil(seconds / self._timing.period_s)


def _is_among(measured: Joints, points: Sequence[Joints]) -> bool:
    return all(
        min(sent) - _FOLLOWING_TOLERANCE <= angle <= max(sent) + _FOLLOWING_TOLERANCE
        for angle, sent in zip(measured, zip(*points, strict=True), strict=True)
    )
