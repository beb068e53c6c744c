"""One pass of a search over the rim."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, YAW, Z
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.interfaces.search import Feel, SearchEnd
from peg_sdk.skill import aiming
from peg_sdk.skill.job import BRISK
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import ContactStep
from peg_sdk.skill.zones import SLACK

LANDING_PACE = 0.75
"""Of the speed of a brisk touch, at which a peg that has lost the rim follows it down."""

DIPPED = 0.00005
"""In m: the peg's low side is this far under the rim only where there is an opening."""


class Slide(ContactStep):
    """Presses on the rim while the search moves the peg across it."""

    phase = Phase.SEARCH

    def moves(self) -> Moves[Ending]:
        job, findings, search = self.job, self.job.findings, self.job.search
        assert search is not None
        brief = aiming.brief(job, self.state, findings.aim)
        push, has_dipped, turned = brief.force, False, 0.0
        landing = max(LANDING_PACE * job.touch_speed, min(job.touch_speed, BRISK))
        findings.wall = None
        while True:
            state = self.state
            side = state.wrench[LATERAL]
            if norm(side) > max(state.wrench[Z], state.thresholds.contact) and has_dipped:
                findings.wall = side / norm(side)
            depth = findings.datum.height - findings.datum.unloaded(state.pose, state.wrench)
            pose = state.pose.copy()
            pose[LATERAL] += findings.datum.compliance * state.wrench[LATERAL]
            answer = search.step(Feel(state.setpoint, pose, depth, state.wrench))
            lean = job.task.part.outline.radius * (0.8 * norm(state.pose[TILT]) - job.zones.tilt)
            has_dipped |= depth + min(lean, lean / 2) > DIPPED
            turned = max(turned, float(state.setpoint[YAW]) / brief.most_yaw, key=abs)
            if isinstance(answer, SearchEnd):
                if has_dipped and (answer == SearchEnd.CAUGHT or abs(turned) > 1):
                    findings.catches.append(turned)
                return Ending(answer.value)
            twist = np.array(answer, float)
            if twist.shape != (6,) or not math.isfinite(norm(twist)):
                raise SafetyStop(f"the search must answer six finite numbers, not {answer!r}")
            excess = (state.wrench[Z] - push) / job.task.tool.stiffness[1]
            twist[Z] = max(excess - max(state.under_way[Z], 0.0), 0.0) / (3 * self.period)
            place = state.setpoint[LATERAL]
            if norm(place) > job.zones.reach - SLACK / 2 and place.dot(twist[LATERAL]) > 0:
                return Ending.MISSED
            # A peg that has fallen in goes no deeper until it is upright and walled in.
            is_falling = depth > job.task.part.entry.target_depth / 2
            yield self.advance(0.0 if is_falling else landing, push, (), twist)
