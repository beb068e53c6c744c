"""How fast to go down the hole: gently at the opening, where pegs wedge, and at the bottom."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.skill import aiming
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State

CHAMFER_PACE = 1.4
"""Of the speed of a touch, onto a chamfer, from which the peg glances off."""

WEDGE_PACE, RUBBING_PACE = 0.8, 0.4
"""Of the contact speed, where the peg may wedge, which is stiffer than a push on its end; and
there while it rubs on one wall, as it does just before it meets the second."""

COUPLED_RUBBING_PACE = 0.6
"""The same where the stiffness between walls has been worked out, and sets a speed of its own."""

SPARED = 0.75
"""Where the tool is known to be stiffer between walls, its own speed has this share in hand."""

RUBBING = 0.15
"""The share of the contact threshold, beyond noise, at which a side force is surely rubbing."""

RUBBING_LASTS = 0.002
"""In m: yielding ends the rubbing at once, so it is remembered for this far."""

RUBBING_S = 0.04
"""The side force is smoothed for this long, to tell that."""


def opening_band(job: Job, state: State) -> tuple[float, float] | None:
    """Return the depths between which the rim or a chamfer may be met, unless the peg must fit."""
    findings, chamfers = job.findings, aiming.chamfers(job)
    misfit = math.inf if findings.is_searching else aiming.misfit(job, findings.aim)
    overlap = misfit - job.task.part.clearance / 2
    if overlap <= 0 or (findings.entry is not None and not findings.is_searching):
        return None
    datum = findings.datum
    doubt = datum.error + datum.center_error / 2
    widest = chamfers + aiming.CHAMFER_ERROR / 2 * (chamfers > 0)
    bend = state.thresholds.contact * datum.compliance
    # A leaning peg's high side comes to the rim last.
    return max(chamfers - overlap, 0.0) - doubt, widest + doubt + datum.center_error / 2 + bend


def opening_speed(job: Job) -> float:
    """Return the speed through that band."""
    return job.touch_speed * (CHAMFER_PACE if job.task.part.hole_chamfer else 1.0)


class WedgeWatch:
    """Slows a peg that is deep enough to wedge, as friction gives warning."""

    def __init__(self, job: Job) -> None:
        self._job, self._rubbing = job, 0.0
        self._side: Array = np.zeros(2)

    def speed(self, state: State) -> float:
        """Take in a period, and return the speed for it."""
        job, thresholds, period = self._job, state.thresholds, self._job.timing.period_s
        self._side = self._side + period / RUBBING_S * (state.wrench[LATERAL] - self._side)
        rubbing = (norm(self._side) - thresholds.noise.force) / (RUBBING * thresholds.contact)
        fading = -float(state.velocity[Z]) * period / RUBBING_LASTS
        self._rubbing = max(min(2 * rubbing - 1, 1.0), self._rubbing - fading, 0.0)
        pace = WEDGE_PACE + (RUBBING_PACE - WEDGE_PACE) * self._rubbing
        eased = WEDGE_PACE + (COUPLED_RUBBING_PACE - WEDGE_PACE) * self._rubbing
        unresisted = 1 - float(state.wrench[Z]) / thresholds.contact
        speed = job.limits.contact_speed * min(
            eased if job.findings.is_coupled else pace, 1.2 * unresisted
        )
        return max(min(speed, job.contact_speed * pace / WEDGE_PACE / SPARED), job.touch_speed)
