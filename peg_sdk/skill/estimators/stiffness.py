"""How stiff the tool is, from the force that built up during a touch."""

from peg_sdk.coordinates import LATERAL, LINEAR, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.settings.task import Tool

TELLING_SHARE = 0.3
"""Of a touch's push. If less was gained between its two samples, they tell nothing."""

COUPLED = 0.12
"""A touch with a side force of this share of its push shows a tip that is pushed sideways."""

WALLED, HELD_BY_FRICTION = 2.15, 1.9
"""Between walls, such a tip is stiffer than on a rim of friction u by WALLED - HELD_BY_FRICTION u.
That follows from one which, when it is held, pushes sideways with about half of its push."""

MOST_FRICTION = 0.5

LEAST_STIFFER, MOST_STIFFER = 1.35, 4.0
"""As multiples of the stiffest stated: what one touch can tell, and what it is believed to."""


def axial_compliance(tool: Tool, travel: float, first: Array, firm: Array) -> float | None:
    """Return m/N within the stated range, from the travel between two wrenches, if they tell."""
    softest, stiffest = tool.stiffness
    if (gained := float(firm[Z] - first[Z])) < TELLING_SHARE * firm[Z]:
        return None
    return min(max(travel / gained, 1 / stiffest), 1 / softest)


def walled_stiffness(tool: Tool, travel: float, first: Array, firm: Array) -> float:
    """Return the most, in N/m, that the net force may grow by in the hole.

    An arm that yields at its joints slides sideways as it presses, which friction shows. Between
    the hole's walls it cannot, and is about twice as stiff as along the axis alone.
    """
    stated, gained = tool.stiffness[1], norm(firm[LINEAR]) - norm(first[LINEAR])
    felt = gained / travel if gained > TELLING_SHARE * firm[Z] and travel > 0 else stated
    if (friction := norm(firm[LATERAL]) / float(firm[Z])) > COUPLED:
        walled = felt * (WALLED - HELD_BY_FRICTION * min(friction, MOST_FRICTION))
        felt = max(walled, LEAST_STIFFER * stated)
    return stated if felt < LEAST_STIFFER * stated else min(felt, MOST_STIFFER * stated)
