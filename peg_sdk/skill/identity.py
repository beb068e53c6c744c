"""Which hole the peg is in, where there are others that would take it."""

from peg_sdk.coordinates import LATERAL
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ended


def require_told_apart(job: Job, state: State) -> None:
    """End the call unless the hole's place, as stated or as seen, tells it from each neighbour."""
    aim = job.findings.aim
    known = min(job.zones.lateral, aim.lateral) if aim.is_seen else job.zones.lateral
    if any(known > rival.doubt + 1e-9 for rival in job.rivals):
        why = state.hole.why_unseen or "what it saw is too uncertain"
        raise Ended(
            Outcome.HOLE_NOT_SEEN,
            f"only sight can tell the hole from its neighbours, and it failed: {why}",
        )


def may_be_in_neighbour(job: Job, pose: Array) -> bool:
    """Whether a peg that has gone in at a pose may be in another hole than its own.

    Only the distance counts, since the way to a neighbour is no better known than the yaw. What
    the cell states is preferred to sight, which could have taken one hole for another.
    """
    for rival in job.rivals:
        is_stated_enough = job.zones.lateral <= rival.doubt + 1e-9
        own = 0.0 if is_stated_enough else job.findings.aim.pose[LATERAL]
        if norm(pose[LATERAL] - own) >= rival.border:
            return True
    return False
