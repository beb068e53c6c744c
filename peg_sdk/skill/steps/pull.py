"""Testing a latch."""

from peg_sdk.interfaces.curve import Verdict
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import proof
from peg_sdk.skill.judging import Fault
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.seating import SeatingStep


class Pull(SeatingStep):
    """Shows that the part holds a pull, and presses it home again from the end of its play."""

    phase = Phase.VERIFY

    def moves(self) -> Moves[Ending]:
        job, log, pull, click = self.job, self.log, self.seating.pull, self.seating.first_click
        assert pull is not None
        least = click.depth[0] if click else job.findings.depth - proof.window(job)
        fault: Fault | None
        if not (yield from self.holds(-pull, lambda: log.depth(self.depth, self.push) < least)):
            fault = Fault(
                Verdict.NOT_LATCHED,
                f"it did not hold a pull of {pull:g} N; look for a half-closed or broken latch, "
                "or a weak grip",
            )
            yield from self.give_up()
        elif (yield from self.holds(self.seating_push, self.overrun)):
            fault = yield from self.prove_home()
        else:
            fault = self.overrun()
            yield from self.give_up()
        if fault:
            self.reject(fault)
            return Ending.FAILED
        log.is_accepted = True
        return Ending.SEATED
