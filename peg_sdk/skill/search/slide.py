"""Sliding on the rim until the peg drops."""

import numpy as np

from peg_sdk.geometry.rotation import clip_norm, vector_from_rotation
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.control import Control
from peg_sdk.skill.search.pattern import Felt, Pattern
from peg_sdk.skill.touch import FRICTION, Touch
from peg_sdk.skill.zones import SLACK

DROPPED = 0.3
"""The share of the pressing force under which the peg may have dropped."""


def slide(control: Control, touch: Touch, pattern: Pattern, force: float, speed: float) -> bool:
    """Press with `force` and follow `pattern`, stopping the moment the force lets go.

    Returns:
        True, with the line put back to where the peg was then; False if the pattern ran out.
    """
    control.enter(Phase.SEARCH)
    stiffest = control.task.tool.stiffness[1]
    most_lead = min(FRICTION * force / stiffest, SLACK / 2)
    lead = np.zeros(2)
    while True:
        pose = np.concatenate((touch.position, vector_from_rotation(control.tip.rotation)))
        if control.wrench.force[2] < DROPPED * force:
            pose[:2], pose[3:5] = clip_norm(pose[:2], control.zones.lateral), 0.0
            touch.line = pose
            touch.relax()
            return True
        line = pattern.advance(Felt(control.guard.setpoint, pose, control.load))
        if line is None:
            return False
        # Friction bends the tool, so the set-point must lead the peg for the peg to arrive.
        lead += 0.3 * (clip_norm(-control.wrench.force[:2] / stiffest, most_lead) - lead)
        line[:2] += lead
        touch.line = line
        touch.step(press=force, speed=speed)
