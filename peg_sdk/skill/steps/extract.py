"""Backing out with a part that its fit or latch may hold."""

from peg_sdk.coordinates import Z
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.job import Job
from peg_sdk.skill.step import Ended, Moves
from peg_sdk.skill.steps.forcing import ForcingStep
from peg_sdk.skill.steps.withdraw import Withdraw


def withdrawal(job: Job) -> Withdraw:
    """Return the step that backs out of the job's hole."""
    return Extract(job) if job.task.part.seating else Withdraw(job)


class Extract(ForcingStep, Withdraw):
    """Draws the part out with no more pull than it is known to bear, or else leaves it unloaded."""

    def moves(self) -> Moves[None]:
        yield from self.hold(0)
        pull = self._most_pull()
        if (yield from self.holds(-pull, self._is_out)):
            yield from self.let_off(0.0)
            raise Ended(
                Outcome.STUCK,
                f"the part holds back {pull:g} N, and more could break it, so the tool has let off "
                "and stays; release the part, then retract",
            )
        yield from super().moves()

    def _is_out(self) -> bool:
        stretch = max(-self.push, 0.0) / self.job.task.tool.stiffness[0]
        return bool(self.state.pose[Z] - stretch > self.job.zones.contact_height)

    def _most_pull(self) -> float:
        """A fit bears what it is seated with. A latch bears its test, or else just its drag."""
        seating, findings = self.job.task.part.seating, self.job.findings
        assert seating is not None
        click, log = seating.first_click, findings.press_log
        if not seating.windows:
            return seating.pull or seating.force
        if click is None or (log and log.points()[0][-1] < click.depth[0]):
            return seating.force
        drags = [window.force[1] for window in seating.windows if not window.click]
        return seating.pull or max([*drags, self.state.thresholds.press])
