"""What a run tells its listeners, and how it ends."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import field, frozen

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.camera import Frame
from peg_sdk.interfaces.curve import Curve
from peg_sdk.interfaces.locator import Estimate, Unseen
from peg_sdk.settings.task import Task


class Phase(StrEnum):
    """What the skill is doing."""

    CHECK = "check"
    TARE = "tare"
    APPROACH = "approach"
    DESCEND = "descend"
    SEARCH = "search"
    INSERT = "insert"
    VERIFY = "verify"
    RETRACT = "retract"
    MOVE = "move"
    GRIP = "grip"


class Outcome(StrEnum):
    """How a call ended."""

    SEATED = "seated"
    """The bottom was confirmed by force, or the stop depth was reached. The arm is holding."""
    DONE = "done"
    """Any other call did what was asked."""
    HOLE_NOT_FOUND = "hole_not_found"
    """The peg stayed on the rim: no hole, one too small, or one beyond the uncertainty."""
    HOLE_NOT_SEEN = "hole_not_seen"
    """The locator saw no hole, and the cell says to stop then."""
    BLOCKED = "blocked"
    """The peg stopped short: a jam, an obstruction or something in the way."""
    NO_BOTTOM = "no_bottom"
    """The peg went past the hole's depth, or felt no walls: it is not in the stated hole."""
    REJECTED = "rejected"
    """A part that is seated by force failed a test, which the result's `curve` names."""
    STUCK = "stuck"
    """Such a part would not come back out. The arm is holding it, unloaded: release it."""
    MISSED = "missed"
    """The fingers closed on nothing, or met something on their way down to the part."""
    DROPPED = "dropped"
    """The gripper should hold a part, and does not."""
    TIMEOUT = "timeout"
    """The time limit passed."""
    CANCELLED = "cancelled"
    """The host program or a signal asked for a stop."""
    SAFETY_STOP = "safety_stop"
    """The guard stopped the arm."""
    DEVICE_FAULT = "device_fault"
    """A device failed, went stale or gave an impossible reading."""
    PLUGIN_FAULT = "plugin_fault"
    """A policy, locator, controller or callback raised an exception."""
    STOP_FAILED = "stop_failed"
    """The arm did not confirm a stop, and may still be moving."""

    @property
    def exit_status(self) -> int:
        """0 for success, 1 for a peg not seated, 3 for a fault or a safety stop."""
        if self in (Outcome.SEATED, Outcome.DONE):
            return 0
        faults = (self.SAFETY_STOP, self.DEVICE_FAULT, self.PLUGIN_FAULT, self.STOP_FAILED)
        return 3 if self in faults else 1


@frozen(kw_only=True)
class Result:
    """How a call ended. It is also the last event.

    Attributes:
        outcome: The kind of ending.
        reason: The cause, in a sentence.
        duration_s: On the cell's clock, from the call.
        peak_force_n: The largest contact force that the sensor measured.
        depth_m: How far below the rim the peg last stopped, by the skill's own reckoning.
        depth_uncertainty_m: How far off that may be, either way.
        attempts: How many times the peg was lowered to the hole.
        check_s: The part of the duration that went on checks made once for each opened cell.
        curve: Of force against depth, if the part is seated by force and its pressing began.
        call: The name of the skill's method.
        hole_in_base: The hole's frame as a seated peg showed it, off by as much as the grip is.
    """

    outcome: Outcome
    reason: str
    duration_s: float
    peak_force_n: float
    depth_m: float = 0.0
    depth_uncertainty_m: float = 0.0
    attempts: int = 0
    check_s: float = 0.0
    curve: Curve | None = None
    call: str = "run"
    hole_in_base: Pose | None = field(default=None, eq=False)

    @property
    def success(self) -> bool:
        """Whether the call did what was asked."""
        return self.outcome.exit_status == 0

    def to_json(self) -> dict[str, Any]:
        """Return the fields that `peg-skill run --json` prints."""
        fields: dict[str, Any] = {
            "success": self.success,
            "outcome": self.outcome.value,
            "reason": self.reason,
            "duration_s": round(self.duration_s, 3),
            "peak_force_n": round(self.peak_force_n, 2),
            "depth_mm": round(1e3 * self.depth_m, 2),
            "depth_uncertainty_mm": round(1e3 * self.depth_uncertainty_m, 2),
            "attempts": self.attempts,
            "check_s": round(self.check_s, 3),
            "call": self.call,
        }
        if hole := self.hole_in_base:
            fields["hole_position_mm"] = (1e3 * hole.position).round(3).tolist()
            fields["hole_rpy_deg"] = np.degrees(hole.rpy).round(3).tolist()
        return fields | ({"curve": self.curve.to_json()} if self.curve else {})


class Started(NamedTuple):
    """The first event of a call. Times in events are on the cell's clock."""

    time_s: float
    task: Task


class PhaseChanged(NamedTuple):
    """The skill has begun a phase."""

    time_s: float
    phase: Phase


class Tick(NamedTuple):
    """One control period.

    Attributes:
        tip_in_base: As the arm reports it.
        setpoint_in_base: The tip pose sent in this period.
        wrench: What the surroundings do to the peg, about the tip, in the believed hole's axes.
        joints: In radians; empty for an arm that reports none.
        late_s: How long after its scheduled start this period's work ended.
        force_age_s: The age of the force sample when it was used.
    """

    time_s: float
    phase: Phase
    tip_in_base: Pose
    setpoint_in_base: Pose
    wrench: Wrench
    joints: tuple[float, ...]
    late_s: float
    force_age_s: float


class Sighting(NamedTuple):
    """A frame that was looked at or shows a failure, and what the locator, if any, made of it."""

    time_s: float
    frame: Frame
    finding: Estimate | Unseen | None


Event: TypeAlias = Started | PhaseChanged | Tick | Sighting | Result

Listener: TypeAlias = Callable[[Event], None]
"""Called on the control thread, so it must return within a fraction of a period."""
