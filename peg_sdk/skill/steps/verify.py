"""Proving that the peg is seated."""

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, Z, center_of_pressure, tilt_lowering
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.findings import Cause, Firm
from peg_sdk.skill.step import ARRIVED, Ending, Moves
from peg_sdk.skill.steps.contact import FIRM_SHARE, FRICTION
from peg_sdk.skill.steps.feel_walls import WallStep

LEVELLINGS = 4
"""A face comes to lie flat in a few turns: from a corner to an edge, and from that to the face."""

LEVELLING_PUSH = 5.0
"""In N: under a lighter push, the turning tool's inertia passes for a face that lies flat."""

NEXT_PASSAGE = 1.3
"""The peg may take this many times the push when it goes in again."""

STOP_DEPTH_ERROR = 0.00008
"""In m: a stop depth that is reported further off than this is corrected, a few times at most."""


class Verify(WallStep):
    """Measures the depth, lays the peg flat on the bottom, and shows that the grip has held."""

    phase = Phase.VERIFY

    def moves(self) -> Moves[Ending]:
        if self.job.task.part.has_bottom:
            return (yield from self._on_bottom())
        return (yield from self._at_stop_depth())

    def rub(self) -> float:
        """Friction on the bottom is no wall."""
        return FRICTION * float(self.state.wrench[Z])

    def _on_bottom(self) -> Moves[Ending]:
        job, findings, push = self.job, self.job.findings, self.state.thresholds.press
        tilt, window = self.state.pose[TILT], proof.window(job)
        lean = proof.lean_on_bottom(job, tilt)
        support: Array | None = None
        for turns_left in range(LEVELLINGS, -1, -1):
            if (firm := (yield from self.press(push, (LATERAL,)))) is None:
                return Ending.GAVE_WAY
            if job.compliance and self._is_held_by_walls(firm):
                if not turns_left:
                    findings.stop, findings.depth, findings.cause = firm, self.depth, Cause.TILT
                    return Ending.FAILED
                # A hole that is deeper than stated could wedge the peg at just the right depth.
                yield from self.turn_with(firm, proof.most_lean(job) / 3, push, in_wedge=True)
                continue
            findings.stop = last = firm
            findings.depth = proof.along_axis(job, findings.datum.depth(firm.pose, firm.wrench))
            short, has_levelled = job.task.part.depth - findings.depth, support is not None
            support = firm.point if support is None else _nearest_middle(support, firm.point)
            # Resting on a point off its middle, the peg's middle may be this far from the bottom.
            gap = lean * norm(support) if norm(support) > firm.point_error else 0.0
            is_flat = not gap or max(short, 0.0) + gap <= window + REPEATABILITY / 2
            if turns_left == LEVELLINGS and proof.may_be_wedged(job, short, is_off_center=gap > 0):
                is_flat = False
                if not gap:  # The torque shows no way, so lift the side that met the rim.
                    low_side, support = firm._replace(point=findings.datum.point), None
                    yield from self.turn_with(
                        low_side, proof.most_lean(job) / 3, push, in_wedge=True
                    )
                    continue
            if not (turns_left or has_levelled) and gap > window:
                findings.cause = Cause.TILT
                return Ending.FAILED
            if is_flat or not turns_left:
                break
            resting = firm._replace(point=support)
            firmer = max(push, min(LEVELLING_PUSH, job.hardest_press))
            if firmer > push and (yield from self.press(firmer, (LATERAL,))) is None:
                return Ending.GAVE_WAY
            if not (yield from self.turn_with(resting, lean, firmer, in_wedge=False)):
                support = None
            elif job.task.part.outline.is_round:
                lean /= 4  # A round face has no corner to rock on, so one turn takes out most.
        if short < -window:
            findings.cause = proof.why_too_deep(job, findings.depth)
            return Ending.FAILED
        if short > window:
            return Ending.JAMMED
        if proof.is_turned_in(job, last.pose[TILT]) or (yield from self._has_open_side(last)):
            findings.cause = Cause.TILT
            return Ending.FAILED
        return (yield from self._prove_grip(last, short))

    def _has_open_side(self, firm: Firm) -> Moves[bool]:
        """Whether a wide peg lies with one edge on the bottom and the other on the rim.

        That feels level too, but no wall stops it toward its high side.
        """
        job, start = self.job, self.state.setpoint
        if not proof.may_be_cornered(job, firm.pose[TILT]):
            return False
        across = aiming.across(job, start)
        for side in (across, -across, tilt_lowering(across), -tilt_lowering(across)):
            if (yield from self.feel(start, side)) is None:
                return True
            while not self.is_at(start):
                yield self.toward(start, aiming.sliding_speed(job))
        yield from self.settle()
        return False

    def _is_held_by_walls(self, firm: Firm) -> bool:
        """Whether the push acts so far beside the peg's end that no bottom could give it."""
        part, wrench = self.job.task.part, firm.wrench
        from_one_wall = norm(wrench[LATERAL]) * part.depth / float(wrench[Z])
        reach = part.mating.radius + from_one_wall + firm.point_error
        return norm(center_of_pressure(wrench)) > reach

    def _prove_grip(self, firm: Firm, short: float) -> Moves[Ending]:
        """After a hard passage, show what the grip holds, so that the next one is in no doubt."""
        job, findings = self.job, self.job.findings
        held = proof.HOLDING_SHARE * max(findings.held, firm.held)
        needed = proof.push_to_hold(job, held, short)
        if needed == held:
            return Ending.SEATED
        push = needed / proof.HOLDING_SHARE / FIRM_SHARE
        if push > job.hardest_press:
            findings.cause = Cause.UNPROVED
            return Ending.FAILED
        push = min(NEXT_PASSAGE * push, job.hardest_press)
        if (harder := (yield from self.press(push, self.across))) is None:
            return Ending.GAVE_WAY
        findings.held = max(findings.held, harder.held)
        # A peg that has slid back to a stop in the gripper holds any push; only the rim can tell.
        return Ending.UNMEASURED

    def _at_stop_depth(self) -> Moves[Ending]:
        job, findings = self.job, self.job.findings
        for _ in range(3):
            yield from self.settle()
            findings.depth = proof.along_axis(job, self.depth - findings.datum.center_error / 2)
            short = job.task.part.target_depth - findings.depth
            if abs(short) < STOP_DEPTH_ERROR:
                break
            height = self.state.setpoint[Z] - short
            while abs(left := self.state.setpoint[Z] - height) > ARRIVED:
                if self.state.wrench[Z] > self.state.thresholds.press and left > 0:
                    findings.stop = yield from self.press(self.state.thresholds.press, self.across)
                    return Ending.JAMMED
                target = self.state.setpoint.copy()
                target[Z] = height
                yield self.toward(target, job.touch_speed)
        held = proof.HOLDING_SHARE * findings.held
        if abs(short) > proof.window(job) or proof.push_to_hold(job, held, short) > held:
            findings.cause = Cause.UNPROVED
            return Ending.FAILED
        return Ending.SEATED


def _nearest_middle(first: Array, second: Array) -> Array:
    """Return the point between two that both touch which is nearest the middle of the face."""
    step = second - first
    share = np.clip(-first.dot(step) / max(step.dot(step), 1e-12), 0, 1)
    nearest: Array = first + share * step
    return nearest
