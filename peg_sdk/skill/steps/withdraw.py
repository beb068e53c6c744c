"""How a call ends that has not seated a peg."""

from peg_sdk.coordinates import TILT
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.step import Moves, Step
from peg_sdk.skill.steps.lifting import LiftingStep


class Withdraw(LiftingStep):
    """Backs out along the axis to travelling height, and comes to rest."""

    phase = Phase.RETRACT
    keeps_to_corridor = False

    def moves(self) -> Moves[None]:
        yield from self.hold(0)
        yield from self.lift(self.job.zones.travel_height)
        self.expects_contact = False
        if (
            self.job.findings.attempts or self.job.previous
        ):  # A search may have left the peg leaning.
            upright = self.state.setpoint.copy()
            upright[TILT] = 0.0
            while not self.is_at(upright):
                yield self.toward(upright)
        yield from self.settle()


class Halt(Step):
    """Comes to rest where it is."""

    phase = Phase.MOVE
    keeps_to_corridor = False

    def moves(self) -> Moves[None]:
        yield from self.settle()
