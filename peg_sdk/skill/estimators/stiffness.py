"""How stiff the tool is, from the force that built up during a touch."""

from peg_sdk.coordinates import LINEAR, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.task import Tool

TELLING_SHARE = 0.3
"""Of a touch's push. If less was gained between its two samples, they tell nothing."""

LEAST_STIFFER, MOST_STIFFER = 1.35, 4.0
"""As multiples of the stiffest stated: what one touch can tell, and what it is believed to."""


def axial_compliance(tool: Tool, travel: float, first: Array, firm: Array) -> float | None:
    """Return m/N within the stated range, from the travel between two wrenches, if they tell."""
    softest, stiffest = tool.stiffness
    if (gained := float(firm[Z] - first[Z])) < TELLING_SHARE * firm[Z]:
        return None
    return min(max(travel / gained, 1 / stiffest), 1 / softest)


def felt_stiffness(tool: Tool, travel: float, first: Array, firm: Array) -> float:
    """Return the stiffest stated, in N/m, unless the net force plainly grew faster than that."""
    stated, gained = tool.stiffness[1], norm(firm[LINEAR]) - norm(first[LINEAR])
    felt = gained / travel if gained > TELLING_SHARE * firm[Z] and travel > 0 else stated
    return stated if felt < LEAST_STIFFER * stated else min(felt, MOST_STIFFER * stated)
