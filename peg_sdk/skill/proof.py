"""How deep is deep enough: the bands by which a stop is read, and what `seated` must show."""

import math

from attrs import evolve

from peg_sdk.coordinates import LATERAL, YAW, rise_of
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.task import Hole
from peg_sdk.skill import aiming
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.job import Job

OVERRUN = 0.0003
"""In m: the peg goes this far past the deepest bottom allowed before none is said to be there."""

HOLDING_SHARE = 0.9
"""A grip that holds a push is taken not to have slid under this share of it."""

WITH_SLIP = 1.75
"""What the peg is short, and what it may have slid, stay under this many windows together."""

UNSTATED_LEAN = 0.035
"""In rad: the peg may lean on the bottom by this much more than stated, as walls allow."""

UNSTATED_CHAMFERS = 0.002
"""In m: chamfers that the cell does not state may reach this far."""

WALL_HEIGHT = 0.002
"""In m: how far past the opening the peg goes before it feels for walls."""


def window(job: Job) -> float:
    """Return how far the measured depth may be from the stated one."""
    return job.skill.depth_tolerance + REPEATABILITY


def most_lean(job: Job, beyond: float = 0.0) -> float:
    """Return the most by which a peg at the bottom may lean: as stated, or as the walls allow."""
    part = job.task.part
    engaged = max(part.target_depth - aiming.chamfers(job), 0.001)
    return min(job.zones.tilt + beyond, math.sqrt(2) * part.max_clearance / engaged)


def may_be_cornered(job: Job, tilt: Array) -> bool:
    """Whether a wide peg may lean so far that one corner is on the bottom and another outside.

    The walls then do not bound its lean.
    """
    part = job.task.part
    swing = 2 * part.outline.radius * (job.zones.tilt + UNSTATED_LEAN + norm(tilt))
    return swing > part.target_depth - aiming.chamfers(job)


def lean_on_bottom(job: Job, tilt: Array) -> float:
    """Return the most by which a peg that touches the bottom may lean, given the tool's tilt."""
    if may_be_cornered(job, tilt):
        return job.zones.tilt + UNSTATED_LEAN + norm(tilt)
    return most_lean(job, UNSTATED_LEAN)


def is_turned_in(job: Job, tilt: Array) -> bool:
    """Whether the depth may be one corner's, gained by tilting. Wedged so, a peg feels level."""
    may_lean = may_be_cornered(job, tilt) or norm(tilt) > job.zones.tilt
    return may_lean and -rise_of(tilt, job.findings.datum.point) > window(job)


def may_be_wedged(job: Job, short: float, *, is_off_center: bool) -> bool:
    """Whether a stop at the right depth must be tested by a turn: a wedge may give any torque.

    It must if the peg has wedged before, or if its middle could be too far behind the point that
    touched the rim, whose depth is what was measured.
    """
    if is_off_center and job.findings.reliefs:
        return True
    lead = most_lean(job) * norm(job.findings.datum.point)
    return lead > 0 and short <= window(job) < max(short, 0.0) + lead - REPEATABILITY / 2


def rim_depth(job: Job) -> float:
    """Return the depth down to which a stop is on the flat rim, however the peg leans."""
    datum = job.findings.datum
    return datum.error + min(datum.center_error, aiming.chamfers(job) / 2) + REPEATABILITY


def opening_depth(job: Job) -> float:
    """Return the depth from which the peg is surely past the rim and the chamfers."""
    datum, part = job.findings.datum, job.task.part.entry
    reach = max(aiming.chamfers(job) + aiming.CHAMFER_ERROR, UNSTATED_CHAMFERS)
    return min(reach + datum.error + datum.center_error, part.target_depth / 2)


def midway_depth(job: Job) -> float:
    """Return the depth at which a peg whose hole was not seen feels for its walls."""
    depth = job.task.part.entry.target_depth
    return min(max(opening_depth(job) + WALL_HEIGHT, depth / 3), 0.8 * depth)


def bottom_band(job: Job) -> float:
    """Return how far short of the stated depth a leaning peg is likely to touch the bottom.

    It is a third of the worst case, in which the point that touched the rim is now the highest.
    """
    lean = 2 * job.task.part.mating.seat_radius * most_lean(job)
    return (window(job) + lean + (0.0 if job.findings.datum.is_touched else window(job))) / 3


def along_axis(job: Job, depth: float) -> float:
    """Return a depth along the believed axis as one along the path that the peg has taken."""
    findings = job.findings
    if findings.entry is None or findings.inside is None:
        return depth
    return math.copysign(
        math.hypot(depth, norm((findings.inside - findings.entry)[LATERAL])), depth
    )


def push_to_hold(job: Job, held: float, short: float) -> float:
    """Return the push that the grip must be seen to hold, for a peg `short` of its depth."""
    held = max(held, job.skill.contact_threshold)
    return job.findings.slip.push_to_hold(held, WITH_SLIP * window(job) - max(short, 0.0))


def why_too_deep(job: Job, depth: float) -> Cause:
    """Tell a hole that is too deep from a peg that has slid: that takes a push all the way."""
    findings, excess = job.findings, depth - job.task.part.depth
    pushed = findings.slip.advance_above(max(findings.held, job.skill.contact_threshold) / 2)
    is_pushed_now = findings.slip.is_above(job.skill.contact_threshold)
    return Cause.SLIP if is_pushed_now and pushed > excess else Cause.TOO_DEEP


def depth_error(job: Job) -> float:
    """Return the bound on the error of the reported depth."""
    datum = job.findings.datum
    return datum.error + (0.0 if job.task.part.has_bottom else datum.center_error / 2)


def hole_as_found(job: Job) -> Hole:
    """Return the task's hole at the place where its peg went in, and as uncertain as the grip."""
    findings, task = job.findings, job.task
    inside = findings.aim.pose if findings.inside is None else findings.inside
    yaw = inside[YAW] + findings.turned if task.part.mating.has_yaw else 0.0
    found = Pose.from_rpy((*inside[LATERAL], findings.datum.height), (0, 0, yaw))
    pose = task.hole.pose_in_base @ found
    uncertainty = evolve(
        task.hole.uncertainty,
        lateral=min(task.tool.grip_error, task.hole.uncertainty.lateral),
        height=min(task.tool.axial_error + findings.datum.error, task.hole.uncertainty.height),
        yaw=min(task.tool.grip_angle, task.hole.uncertainty.yaw),
    )
    x, y, z = pose.position.tolist()
    return evolve(task.hole, position=(x, y, z), rpy=pose.rpy, uncertainty=uncertainty)
