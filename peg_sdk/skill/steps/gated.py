"""What steps that seek the way through a gate have in common."""

from abc import abstractmethod

from peg_sdk.coordinates import Z
from peg_sdk.interfaces.events import Phase
from peg_sdk.settings.mating import Gate
from peg_sdk.skill import aiming, gates
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import FRICTION, GAVE_WAY
from peg_sdk.skill.steps.lifting import LiftingStep


class GateStep(LiftingStep):
    """Seeks the way through the gate at which the peg has stopped, once in an attempt.

    Attributes:
        push: The light force with which it presses, in N.
        highest: The least depth at which the gate has held the peg.
    """

    phase = Phase.SEARCH

    def moves(self) -> Moves[Ending]:
        findings, gate = self.job.findings, gates.at(self.job, self.job.findings.depth)
        assert gate is not None
        findings.sought = findings.attempts, gate
        self.push, self.highest = aiming.light_push(self.state), self.depth
        return (yield from self.seek(gate))

    @abstractmethod
    def seek(self, gate: Gate) -> Moves[Ending]:
        """The script, for a peg that rests at the gate."""

    def rub(self) -> float:
        """Friction on the ledge is no wall."""
        return FRICTION * float(self.state.wrench[Z])

    def is_through(self, gate: Gate) -> bool:
        """Whether the peg has gone down past the gate's chamfers."""
        return self.depth > self.highest + gate.chamfers + GAVE_WAY
