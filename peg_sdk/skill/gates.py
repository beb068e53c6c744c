"""Where on its way down the peg may be stopped by one of its own steps or keys."""

from peg_sdk.settings.mating import Gate
from peg_sdk.skill.job import Job

LENGTH_ERROR = 0.0002
"""In m: how far a step, key or counterbore may be from its stated place along the axis."""


def band_of(job: Job, gate: Gate) -> tuple[float, float]:
    """Return the measured depths between which a gate may hold the peg up."""
    datum = job.findings.datum
    lean = max(gate.radius * job.zones.tilt, datum.center_error)
    doubt = LENGTH_ERROR + datum.error + lean
    return gate.depth - doubt, gate.depth + gate.chamfers + doubt


def at(job: Job, depth: float) -> Gate | None:
    """Return the gate that may hold up a peg at this depth."""
    gate = ahead(job, depth)
    return gate if gate and depth >= band_of(job, gate)[0] else None


def ahead(job: Job, depth: float) -> Gate | None:
    """Return the first gate that a peg at this depth is not surely past."""
    gates = job.task.part.mating.gates
    return next((gate for gate in gates if depth < band_of(job, gate)[1]), None)
