"""Sliding on the rim until the peg drops."""

import math

import numpy as np

from peg_sdk.geometry.rotation import clip_norm, vector_from_rotation
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.search.pattern import Felt, Pattern
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.touch import FRICTION, TouchStep
from peg_sdk.skill.zones import SLACK

DROPPED = 0.3
"""The share of the pressing force under which the peg may have dropped."""

SNAGGED = 0.3
"""The share of the pressing force, beyond friction, at which sliding waits."""


def slide(self: TouchStep, pattern: Pattern, force: float) -> Moves[bool]:
    """Press with `force` and follow `pattern`, stopping the moment the force lets go.

    Returns:
        True, with the line put back to where the peg was then; False if the pattern ran out.
    """
    control, touch = self.job, self.contact
    control.enter(Phase.SEARCH)
    stiffest = control.task.tool.stiffness[1]
    most_lead = min(FRICTION * force / stiffest, SLACK / 2)
    # Should the peg catch while it turns, the torque grows as a force does: by stiffness x lag.
    tool, radius, speed = control.task.tool, control.task.part.outline.radius, pattern.speed
    catchable = 0.7 * control.rig.safety.max_torque / (tool.rotational_stiffness * control.lag)
    turn_speed = min(speed / radius, catchable)
    lead, reached = np.zeros(2), touch.line.copy()
    while True:
        pose = np.concatenate((self.position, vector_from_rotation(self.state.tip.rotation)))
        if self.state.wrench.force[2] < DROPPED * force:
            middle = pattern.middle_near(pose)
            middle[:2], middle[3:5] = clip_norm(middle[:2], control.zones.lateral), 0.0
            touch.follow(middle)
            return True
        line = pattern.advance(Felt(self.state.setpoint, pose, self.state.load))
        if line is None:
            return False
        # A tilted peg can catch on the far edge. Wait for it to come free, and never drag it.
        (x, y, _), (_, _, twist) = self.state.wrench
        snag = max(math.hypot(x, y), abs(twist) / radius) / force - FRICTION
        step_s = control.period * min(max(1 - snag / SNAGGED, 0), 1)
        reached[:2] += clip_norm(line[:2] - reached[:2], speed * step_s)
        reached[5:] += clip_norm(line[5:] - reached[5:], turn_speed * step_s)
        reached[3:5] = line[3:5]
        # Friction bends the tool, so the set-point must lead the peg for the peg to arrive.
        lead += 0.3 * (clip_norm(-self.state.wrench.force[:2] / stiffest, most_lead) - lead)
        touch.line = reached.copy()
        touch.line[:2] += lead
        yield from self.step(press=force)
