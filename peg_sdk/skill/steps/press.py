"""Through a part's fit, seal or latch, and onto the bottom."""

from functools import cached_property

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.curve import Verdict
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import judging, proof
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.estimators.stall import StallWatch
from peg_sdk.skill.judging import Fault
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import GAVE_WAY
from peg_sdk.skill.steps.seating import SeatingStep
from peg_sdk.skill.steps.unwedging import UnwedgingStep

DRAGGED = 0.001
"""In m: a part that has been resisted for this far is in its hole, with no need to feel for it."""

STALLED = 2.0
"""The multiple of the contact threshold that builds up against a part that has stopped."""

STEEPEST_RAMP = 30e3
"""In N/m: a push that grows no faster with depth is a latch's or a fit's, however soft the tool."""

RUBS_FOR = 0.0005
"""In m: a leaning part rubs on both walls for this far before it wedges."""

STRAIGHTENINGS = 3
"""At one depth. What still stops the part then is no wedge."""


class Press(SeatingStep, UnwedgingStep):
    """Pushes through what the part's windows expect, and stops at once at what they do not.

    A wedge is the skill's doing and not the part's, so it is eased, and left out of the curve.
    """

    phase = Phase.INSERT
    _is_going_in, _is_advancing = True, False
    _dragged, _turns = 0.0, 0
    _deepest = _unwedged_to = _turned_at = -float("inf")

    def act(self, state: State) -> Array | Ending:
        self.state = state
        if self._is_going_in:
            depth = self.depth
            self.log.add(depth, self.push)
            self._stall.add(depth, self.push)
            self._is_advancing = depth > self._deepest
            if self._is_advancing and self.is_resisted and self._deepest > 0:
                self._dragged += depth - self._deepest
            self._deepest = max(self._deepest, depth)
        return super().act(state)

    def moves(self) -> Moves[Ending]:
        stop = None
        while not stop and not (yield from self.holds(self.seating_push, self._must_pause)):
            if self._needs_walls():
                return Ending.MIDWAY
            stop = self._sure_fault()
            if self._may_be_wedged(stop) and (yield from self._eased()):
                stop = None
        self._is_going_in = False
        if stop:
            yield from self.give_up()
            fault: Fault | None = judging.judge(self.seating, *self.log.points()) or stop
        else:
            fault = yield from self.prove_home()
            fault = fault or judging.judge(self.seating, *self.log.points(), is_home=True)
        if fault:
            self.reject(fault)
            return Ending.FAILED
        if self.seating.pull:
            return Ending.UNTESTED
        self.log.is_accepted = True
        return Ending.SEATED

    @cached_property
    def _stall(self) -> StallWatch:
        return StallWatch(max(self.job.task.tool.stiffness[1], STEEPEST_RAMP))

    def _must_pause(self) -> bool:
        return self._needs_walls() or bool(self._sure_fault()) or self._may_be_wedged(None)

    def _needs_walls(self) -> bool:
        findings = self.job.findings
        is_placed = findings.has_walls or findings.aim.is_seen or self._dragged > DRAGGED
        return not (is_placed or self.is_resisted) and self.depth > proof.midway_depth(self.job)

    def _sure_fault(self) -> Fault | None:
        """Return a fault that is one however the tool bends, so that no bad part is driven home."""
        depth, push, doubt = self.depth, self.push, self.doubt + REPEATABILITY
        if depth + doubt > self._bottom_from:
            return self.overrun()
        for window in self.seating.windows:
            if window.depth[0] + doubt < depth < window.depth[1] - doubt:
                least, most = window.force
                if push > most:
                    return judging.too_high(push, depth, most, window)
                if self._is_advancing and not window.click and least and push < least:
                    return judging.too_low(push, depth, window)
        ceiling = max(self.seating.ceiling, self.state.thresholds.contact)
        return judging.too_high(push, depth, ceiling, None) if push > ceiling else None

    @property
    def _bottom_from(self) -> float:
        return self.job.task.part.depth - proof.window(self.job)

    def _may_be_wedged(self, fault: Fault | None) -> bool:
        is_stalled = self._stall.excess > STALLED * self.state.thresholds.contact
        # A part that rubs on both walls may grind on, ever harder, and never stall.
        is_too_high = (
            fault.verdict == Verdict.TOO_HIGH if fault else self.push > self.seating.ceiling
        )
        is_unexamined = self._unwedged_to < self._deepest and self.depth < self._bottom_from
        return (is_stalled or is_too_high) and is_unexamined and self.job.compliance is not None

    def _eased(self) -> Moves[bool]:
        """Return whether the part was wedged. Either way, it is then loaded as it was before."""
        log, stall, deepest = self.log, self._stall, self._deepest
        stalled_from, running = (
            log.first_below(deepest - RUBS_FOR),
            min(stall.push_before, self.seating.ceiling),
        )
        yield from self.settle()  # A steep latch may yet click under the travel that is queued.
        stopped_at = len(log)
        self._turns = self._turns + 1 if deepest < self._turned_at + GAVE_WAY else 1
        was_wedged = yield from self.unwedge()
        unloaded_at = self.depth
        while self.push < running and self.depth < unloaded_at + GAVE_WAY:
            yield self.toward_push(min(running + self.state.thresholds.contact, self.seating_push))
        log.leave_out(stalled_from if was_wedged else stopped_at)
        self._turned_at = deepest
        del self._stall  # Begin afresh: the depth seemed to move as the load came and went.
        if not was_wedged or self._turns == STRAIGHTENINGS:
            self._unwedged_to = self._deepest + GAVE_WAY
        return was_wedged
