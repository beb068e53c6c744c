"""From where on a part that is seated by force is pressed, and no longer sought for."""

from peg_sdk.skill import aiming, gates, proof
from peg_sdk.skill.job import Job

LEAST_ENGAGED = 0.001
"""In m: with no chamfers, a leaning peg's corner may dip nearly this far and not fit."""


def is_engaged(job: Job, depth: float, *, has_stopped: bool) -> bool:
    """Whether the part is past its chamfers, steps and keys, or at its first window.

    One that has stopped where the rim's chamfers may end is taken to have met its fit.
    """
    part, window = job.task.part, proof.window(job)
    if part.seating is None:
        return False
    if job.findings.press_log is not None or depth > part.depth - window:
        return True
    if part.mating.gates:
        return gates.ahead(job, depth) is None
    walled = max(aiming.chamfers(job) + aiming.CHAMFER_ERROR, LEAST_ENGAGED)
    starts = [walled - aiming.CHAMFER_ERROR * has_stopped, proof.opening_depth(job)]
    starts += [first.depth[0] - window for first in part.seating.windows[:1]]
    return depth > max(min(starts), proof.rim_depth(job))
