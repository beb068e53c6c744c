"""Where to touch the rim, and whether to try the hole without a search."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL, YAW
from peg_sdk.geometry.braking import BRAKING_SHARE, speed_to_stop_within
from peg_sdk.geometry.rotation import Array, clip_norm, norm, rotation_from_rpy
from peg_sdk.interfaces.search import SearchBrief
from peg_sdk.settings.skill import search_push
from peg_sdk.skill.estimators.hole import CERTAIN, HoleEstimate
from peg_sdk.skill.job import BRISK, Job
from peg_sdk.skill.state import State
from peg_sdk.skill.zones import SLACK

CHAMFER_ERROR = 0.0004
"""In m: how much wider than stated the two chamfers together may be."""

LEAST_OVERLAP = 0.001
"""In m: the peg overlaps the rim by this much, which also clears a small unstated chamfer."""

WIDE_OVERLAP = 0.003
"""In m: the same where a chamfer is suspected; and the most that is added for the aim's error."""

CROSS_TALK = 0.01
"""The share of a push along the axis that a sensor may read as a force across it."""

SEARCH_PACE = 1.15
"""Slow sliding may be this much quicker than touching, as the tool is seldom stiffest sideways."""

CLOSE_FIT = 2e-5
"""In m: with less clearance, a peg that leans by a degree wedges within a millimetre."""

_LEEWAY = 0.009
"""In rad: how far past one and a half times its stated bound the peg may tilt or turn."""


def most_turn(bound: float) -> float:
    """Return how far to follow a torque, given the stated bound on an angle."""
    return 1.5 * bound + _LEEWAY


def chamfers(job: Job) -> float:
    """Return how far the two stated chamfers at the rim reach, together."""
    entry = job.task.part.entry
    return entry.chamfer + entry.hole_chamfer


def engaged(job: Job, depth: float) -> float:
    """Return how much of a peg at this depth is between close walls."""
    return depth - chamfers(job) - job.task.part.mating.held_from


def is_close_fit(job: Job) -> bool:
    """Whether the peg has less play than an arm's backlash and sag."""
    return job.task.part.clearance < CLOSE_FIT - 1e-9


def light_push(state: State) -> float:
    """Return the force with which to press a peg that slides or turns."""
    return search_push(state.thresholds.contact, state.thresholds.press)


def misfit(job: Job, hole: HoleEstimate) -> float:
    """Return the most by which any point of the peg may be off sideways."""
    return math.hypot(hole.lateral, hole.yaw * job.task.part.outline.radius)


def is_aimed(job: Job, hole: HoleEstimate) -> bool:
    """Whether the peg is likelier than not to go in, or slide in, with no search."""
    typical = misfit(job, hole) * (1.2 / CERTAIN if hole.is_seen else math.sqrt(0.5))
    return not job.can_search or typical < job.task.part.entry.clearance / 2 + 0.8 * chamfers(job)


def is_depth_stated(job: Job) -> bool:
    """Whether the cell states the rim's height so well that it need not be touched."""
    datum = job.findings.datum
    return (
        job.findings.attempts <= 1
        and not datum.is_touched
        and datum.error <= job.skill.depth_tolerance
    )


def lever_error(job: Job, state: State) -> float:
    """Return how far cross-talk may shift the centre of pressure, in m."""
    sensor = job.mounts.force_sensor.position
    return 1.5 * CROSS_TALK * math.dist(job.task.tool.tip, sensor)


def sliding_speed(job: Job) -> float:
    """Return the speed at which the peg may meet a wall."""
    speed = max(job.touch_speed, min(SEARCH_PACE * job.touch_speed, SEARCH_PACE * BRISK))
    return min(speed, job.limits.contact_speed)


def yaw_speed(job: Job) -> float:
    """Return how fast the peg may turn in its opening, and yet stop within its play."""
    part, tool = job.task.part, job.task.tool
    play = (
        part.clearance / 2 / part.outline.radius
        + 0.3 * job.safety.max_torque / tool.rotational_stiffness
    )
    stoppable = speed_to_stop_within(play, job.limits.turn_acceleration, job.timing.lag_s)
    return min(stoppable, 0.6 * sliding_speed(job) / part.outline.radius)


def brief(job: Job, state: State, hole: HoleEstimate) -> SearchBrief:
    """Return what a search for this hole is told."""
    thresholds, force = state.thresholds, light_push(state)
    return SearchBrief(
        part=job.task.part.entry,
        aim=hole.pose,
        lateral=hole.lateral,
        yaw=hole.yaw,
        most_yaw=most_turn(job.task.hole.uncertainty.yaw + job.task.tool.grip_angle),
        tilt=job.zones.tilt,
        attempt=max(job.findings.attempts, 1),
        force=force,
        speed=sliding_speed(job),
        yaw_speed=yaw_speed(job),
        turn_braking=BRAKING_SHARE * job.limits.turn_acceleration,
        lever_error=math.hypot(lever_error(job, state), thresholds.noise.tilt_torque / force / 2),
        twist_noise=thresholds.noise.yaw_torque,
        period_s=job.timing.period_s,
        lag_s=job.timing.lag_s,
    )


def across(job: Job, pose: Array) -> Array:
    """Return the outward normal (x, y) of the peg's longest side, with the peg at a pose."""
    turn = rotation_from_rpy(0, 0, pose[YAW])[LATERAL, LATERAL]
    normal: Array = turn @ job.task.part.outline.flat_normal
    return normal


def overlap(job: Job, *, is_wide: bool = False) -> float:
    """Return how far from the hole's axis the peg rests on the flat rim."""
    beyond = WIDE_OVERLAP if is_wide else CHAMFER_ERROR
    return job.task.part.entry.max_clearance / 2 + max(chamfers(job) + beyond, LEAST_OVERLAP)


def touching_offset(job: Job, state: State, hole: HoleEstimate) -> Array:
    """Return where to touch the rim, as (x, y) from the aim. A search can start from there."""
    if is_depth_stated(job):
        return np.zeros(2)
    wanted = job.search.setback(brief(job, state, hole)) if job.search else np.zeros(2)
    direction = wanted / norm(wanted) if wanted.any() else across(job, hole.pose)
    # Wherever the hole may be, if that is near; a peg that falls in instead steps aside.
    clear = job.task.part.entry.max_clearance / 2 + 0.6 * chamfers(job)
    least = max(
        overlap(job) + min(hole.lateral, overlap(job)) / 2,
        min(hole.lateral, WIDE_OVERLAP) + clear,
    )
    return direction * max(least, 0.0 if is_aimed(job, hole) else norm(wanted))


def within_reach(job: Job, pose: Array) -> Array:
    """Return a pose, moved toward the axis as far as the guard demands at the rim."""
    reachable = pose.copy()
    reachable[LATERAL] = clip_norm(pose[LATERAL], job.zones.reach - SLACK)
    return reachable
