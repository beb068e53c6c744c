"""From the rim to over the hole."""

from peg_sdk.coordinates import Z
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.lifting import JUST_CLEAR, LiftingStep


class Cross(LiftingStep):
    """Hops to where the peg last went in, or else to the aim."""

    phase = Phase.DESCEND

    def moves(self) -> Moves[None]:
        findings, state = self.job.findings, self.state
        target = findings.aim.pose if findings.entry is None else findings.entry
        height = findings.datum.unloaded(state.pose, state.wrench) - state.pose[Z]
        yield from self.hop(target, state.setpoint[Z] + height + JUST_CLEAR * self.is_resisted)
