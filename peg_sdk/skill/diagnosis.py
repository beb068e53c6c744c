"""The outcome and the words for each cause of a failure."""

import math

from peg_sdk.coordinates import TILT
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ended


def failure(job: Job, state: State) -> Ended:
    """Say why the peg is not seated, and what to check."""
    findings, part = job.findings, job.task.part
    down = f"{findings.depth * 1e3:.1f} mm down"
    stopped = f"the peg stopped {down}, short of {part.target_depth * 1e3:g} mm"
    fault = findings.press_log and findings.press_log.fault
    on_rim = "the peg stayed on the rim"
    turned = math.degrees(norm(state.setpoint[TILT]))
    outcome, reason = {
        Cause.NOTHING_TOUCHED: (
            Outcome.NO_BOTTOM,
            "the tool touched no rim and felt no walls: the peg is missing from it, or the part "
            "is missing or too low; check the grip, tool.tip_mm and hole.position_mm",
        ),
        Cause.NO_OPENING: (
            Outcome.HOLE_NOT_FOUND,
            f"{on_rim} and found no opening that it fits: the hole is missing, covered, far too "
            "small, or outside hole.uncertainty",
        ),
        Cause.TOO_SMALL: (
            Outcome.HOLE_NOT_FOUND,
            f"{on_rim}: it caught in the opening and would not go in, so the hole is too small "
            "for it or has a burr; check the part and part.clearance_mm",
        ),
        Cause.YAW: (
            Outcome.HOLE_NOT_FOUND,
            f"{on_rim}: it caught in the opening, which turned it as far as it may go, so the yaw "
            "is wrong; check hole.rpy_deg, or raise hole.uncertainty.yaw_deg",
        ),
        Cause.NEIGHBOUR: (
            Outcome.HOLE_NOT_FOUND,
            "the peg began to go in so far from hole.position_mm that it may be a neighbour, and "
            "was taken out; check that its own hole is open, and within hole.uncertainty",
        ),
        Cause.NO_KEYWAY: (
            Outcome.BLOCKED,
            f"{stopped}, and its keys found no way in as it turned; check the keyway, and "
            "hole.rpy_deg and hole.uncertainty.yaw_deg",
        ),
        Cause.TILT: (
            Outcome.BLOCKED,
            f"{stopped}: it is wedged, and still so when tilted by {turned:.1f}°; check "
            "hole.rpy_deg and the grip, or raise hole.uncertainty.tilt_deg",
        ),
        Cause.OBSTRUCTION: (
            Outcome.BLOCKED,
            f"{stopped}, on something firm: an obstruction in the hole, or a wrong part.depth_mm",
        ),
        Cause.SLIP: (
            Outcome.BLOCKED,
            "the peg gave way under a steady push until it seemed deeper than the hole, so it has "
            "slid in the grip, as on an obstruction; clear the hole, and grip the peg afresh",
        ),
        Cause.UNPROVED: (
            Outcome.BLOCKED,
            f"the peg seems {down}, but that could not be proved: it took so hard a push that it "
            "may have slid in the grip, or the rim could not be measured all round",
        ),
        Cause.NO_WALLS: (
            Outcome.NO_BOTTOM,
            "the peg went below the rim but felt no walls around it: it is beside the part, or in "
            "a larger opening; check hole.position_mm and part.clearance_mm",
        ),
        Cause.TOO_DEEP: (
            Outcome.NO_BOTTOM,
            f"the peg went {down} and met no bottom where it should be; check part.depth_mm and "
            "skill.depth_tolerance_mm, or set part.through",
        ),
        Cause.REJECTED: (Outcome.REJECTED, f"the part is rejected, as {fault and fault.reason}"),
    }[findings.cause]
    return Ended(outcome, reason + camera_note(job, state))


def success(job: Job, state: State) -> str:
    """Say how the peg is known to be seated."""
    how = (
        "the bottom pushed back" if job.task.part.has_bottom else "the peg reached the stop depth,"
    )
    if seating := job.task.part.seating:
        kept = ["the force kept to its windows"] * bool(seating.windows)
        pulled = [f"the part held a pull of {seating.pull or 0:g} N"] * bool(seating.pull)
        how = ", ".join([*kept, *pulled, f"the bottom held {seating.force:g} N at"])
    rim = "the rim" if job.findings.datum.is_touched else "the rim's stated height"
    return f"{how} {job.findings.depth * 1e3:.1f} mm below {rim}{camera_note(job, state)}"


def camera_note(job: Job, state: State) -> str:
    """Say that the cell's camera was of no use, if so."""
    is_blind = job.has_locator and not state.hole.is_seen
    return f" (the camera did not see the hole: {state.hole.why_unseen})" if is_blind else ""
