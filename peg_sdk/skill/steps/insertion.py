"""One insertion, from above the rim to a verdict."""

import math
from typing import Any

from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.compliance import ComplianceController
from peg_sdk.interfaces.events import Outcome, Phase
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.search.pattern import Pattern
from peg_sdk.skill.search.spiral import Spiral
from peg_sdk.skill.search.torque import TorqueSearch
from peg_sdk.skill.sight import Sight
from peg_sdk.skill.step import Ended, Ending, Moves
from peg_sdk.skill.steps.slide import slide
from peg_sdk.skill.steps.touch import Band, Contact, TouchStep

MARGIN = 0.0001
LAST_LOOK_S = 0.07
"""How long the arm stands above the rim for the locator, unless the estimate is already good."""

SEARCH_PACE = 1.3
"""Sliding may be this much quicker than touching, as the clearance takes up some overrun."""

JAM_FORCE = 3.0
"""A jam is pressed with this many times the reference force before it is given up."""


class Insertion:
    """What the steps of one insertion share."""

    def __init__(
        self,
        control: Any,
        compliance: ComplianceController | None,
        sight: Sight | None,
        belief: Belief,
        settings: SkillSettings,
    ) -> None:
        self.sight, self.belief = sight, belief
        self.settings, self.part = settings, control.task.part
        self.can_search = compliance is not None and settings.search != "none"
        self.contact = Contact(control, compliance, settings)
        self.tilt_drop = control.zones.contact_height - control.zones.height
        self.attempts, self.depth, self.depth_error = 0, 0.0, belief.height
        self.pattern: Pattern | None = None
        self.has_paused, self.proof = False, ""
        self.failure = Ended(Outcome.BLOCKED, "")


class InsertionStep(TouchStep):
    def __init__(self, run: Insertion) -> None:
        super().__init__(run.contact)
        self.run = run

    def _may_be_bottom_after_all(self) -> bool:
        """Whether only the camera's word on the rim's height says that the peg stopped short."""
        zones, touch = self.job.zones, self.contact
        highest = zones.contact_height - self.run.part.depth + self.run.settings.depth_tolerance
        return self.run.part.has_bottom and bool(self.position[2] <= highest + self.position_error)

    def _take_last_look(self) -> Moves[None]:
        """Wait above the rim for a frame taken from there, unless the peg is sure to fit."""
        control, belief, sight = self.job, self.run.belief, self.run.sight
        if sight is not None:
            wanted = self.state.time_s + control.lag + LAST_LOOK_S
            while belief.misfit > self.run.part.clearance / 2 and sight.seen_until < wanted:
                self._watch()
                yield from self.step(rise=0.0)
                if self.state.time_s > wanted + control.rig.safety.max_frame_age:
                    break
            if not belief.is_seen and (
                self.run.settings.when_unseen == "stop" or control.task.why_too_shallow()
            ):
                raise Ended(Outcome.HOLE_NOT_SEEN, f"the hole was not seen: {belief.why_unseen}")
            if self.run.part.target_depth < 2 * belief.height + 0.001:
                raise Ended(Outcome.HOLE_NOT_SEEN, str(control.task.why_too_shallow()))
            self._watch()
        yield from self._line_up(self.run.part.clearance)

    def _line_up(self, tolerance: float = 0.0001) -> Moves[None]:
        control, radius = self.job, self.run.part.outline.radius
        while True:
            off = self.contact.line - self.state.setpoint
            if norm(off[:2]) + radius * norm(off[3:]) < tolerance:
                return
            self.contact.follow(self.contact.line)
            yield from self.step(rise=0.0)

    def _watch(self) -> None:
        """Keep the line on the locator's estimate while the peg is still above the rim."""
        if self.run.sight and self.state.setpoint[2] > self._rim().high:
            self.run.sight.collect()
            self.run.sight.look()
            if self.run.belief.is_seen:
                self.contact.line = self.run.belief.pose.copy()

    def _plan_search(self) -> Pattern | None:
        control, belief = self.job, self.run.belief
        if not self.run.can_search:
            return None
        speed, limit = SEARCH_PACE * self.contact.gentle_speed, control.zones.lateral
        if self.run.settings.search == "spiral":
            speeds = speed, max(speed, 0.6 * control.guard.contact_speed)
            return Spiral(
                self.run.part,
                belief,
                speeds=speeds,
                period=control.period,
                limit=limit,
                heading=2.1 * (self.run.attempts - 1),
            )
        return TorqueSearch(
            control.task,
            belief,
            speed=speed,
            limit=limit,
            force=self.run.settings.reference_force,
            period=control.period,
            duration=2.0 + 15 * control.lag + 3 * belief.misfit / speed,
            seed=self.run.attempts,
        )

    def _confirm_walls(self) -> Moves[None]:
        """Without sight, a peg beside the part could find a floor at just the right depth."""
        if not (yield from self.feel_walls()):
            self._note_depth()
            raise Ended(
                Outcome.NO_BOTTOM,
                "the peg went below the rim but felt no walls around it: it is beside the part, "
                "or the part is missing; check hole.position_mm",
            )

    def _gauge_rim(self) -> Moves[None]:
        """Come out and touch the rim, if the depth would otherwise be measured from a guess."""
        control, touch, belief = self.job, self.contact, self.run.belief
        if belief.height <= self.run.settings.depth_tolerance + self.run.tilt_drop:
            return
        inside = self.state.setpoint.copy()
        inside[:2] = touch.line[:2]
        beside = inside.copy()
        beside[:2] += self.across * (self.run.part.clearance + 0.0003)
        yield from self._hop_to(beside)
        lowest = self._rim().low - self._bend()
        if (yield from self.lower(lambda: lowest, lambda: [Band(-math.inf, math.inf)])) and (
            yield from self.press(self.run.settings.reference_force)
        ):
            belief.feel_rim(float(self.position[2]), self.position_error + self.run.tilt_drop)
        yield from self._hop_to(inside)

    def _hop_to(self, line: Array) -> Moves[None]:
        """Lift the peg just clear of the rim, and move it over to `line`."""
        yield from self.withdraw(self._rim().high + 0.0003)
        self.contact.follow(line)
        yield from self._line_up()

    def _bend(self) -> float:
        """The most by which pressing bends the tool."""
        return self.run.settings.reference_force / self.job.task.tool.stiffness[0]

    def _arrive_without_contact(self) -> str:
        self._note_depth()
        if self.run.part.has_bottom:
            raise Ended(
                Outcome.NO_BOTTOM,
                f"the peg went {self.run.depth * 1e3:.1f} mm down and met no bottom; check "
                "part.depth_mm and hole.position_mm, or set part.through",
            )
        return f"the peg reached the stop depth, {self.run.depth * 1e3:.1f} mm below the rim"

    def _note_depth(self) -> None:
        self.run.depth = float(self.run.belief.pose[2] - self.position[2])
        self.run.depth_error = self.run.belief.height + self.position_error

    def _rim(self) -> Band:
        height, bound = (
            float(self.run.belief.pose[2]),
            self.run.belief.height + self.run.tilt_drop + MARGIN,
        )
        return Band(height - bound, height + bound)

    def _bottom(self) -> Band:
        """Where the bottom may be met. It has no lower end: past it, the peg stays gentle."""
        if self.run.part.through:
            return Band(math.inf, math.inf)
        highest = float(self.run.belief.pose[2]) + self.run.belief.height + self.run.tilt_drop
        return Band(-math.inf, highest - self.run.part.depth + self.run.settings.depth_tolerance)

    def _midway(self) -> float:
        """A height that is surely in the hole and surely above its end."""
        return -self.run.part.target_depth / 2

    def _lowest(self) -> float:
        if not self.run.part.has_bottom:
            return float(self.run.belief.pose[2]) - self.run.part.target_depth
        reach = self.job.zones.contact_height + self.run.settings.depth_tolerance + self._bend()
        return -self.run.part.depth - reach

    def _begin_attempt(self) -> None:
        self.run.attempts += 1
        self.run.pattern, self.run.has_paused = None, False
        self.job.enter(Phase.DESCEND)


class Look(InsertionStep):
    def moves(self) -> Moves[None]:
        self.contact.line = self.state.setpoint.copy()
        self.contact.line[3:] = self.run.belief.pose[3:]
        self.job.enter(Phase.DESCEND)
        yield from self._take_last_look()
        self._begin_attempt()


class Lower(InsertionStep):
    def moves(self) -> Moves[Ending]:
        if (
            yield from self.lower(
                lambda: self._midway() if self._pauses() else self._lowest(), self._bands
            )
        ):
            return Ending.MET
        if self._pauses():
            return Ending.MIDWAY
        self.run.proof = self._arrive_without_contact()
        return Ending.SEATED

    def _pauses(self) -> bool:
        run = self.run
        return not (run.has_paused or (run.belief.is_seen and run.part.has_bottom))

    def _bands(self) -> list[Band]:
        run, control = self.run, self.job
        if run.pattern is None and run.attempts == 1:
            self._watch()
        low, high = self._rim()
        if run.pattern or not run.belief.is_seen:
            force = run.settings.reference_force
            low -= self.contact.gentle_speed * control.lag + force / control.task.tool.stiffness[1]
        if self.state.setpoint[2] < low:
            control.enter(Phase.INSERT)
        return [Band(low, high), self._bottom()]


class Pause(InsertionStep):
    def moves(self) -> Moves[None]:
        if not self.run.belief.is_seen:
            yield from self._confirm_walls()
        if not self.run.part.has_bottom:
            yield from self._gauge_rim()
        self.run.has_paused = True


class Press(InsertionStep):
    def moves(self) -> Moves[Ending]:
        run, control = self.run, self.job
        at_bottom = run.part.has_bottom and self.position[2] <= self._bottom().high
        if at_bottom:
            control.enter(Phase.VERIFY)
        if not (yield from self.press(run.settings.reference_force)):
            return Ending.GAVE_WAY
        height = float(self.position[2])
        could_be_rim = run.pattern is None and height > -control.zones.contact_height
        if height >= self._rim().low - self.position_error or (could_be_rim and not at_bottom):
            run.belief.feel_rim(height, self.position_error + run.tilt_drop)
            run.pattern = run.pattern or self._plan_search()
            return Ending.ON_RIM
        self._note_depth()
        if run.part.has_bottom and height <= self._bottom().high + self.position_error:
            run.proof = f"the bottom pushed back {run.depth * 1e3:.1f} mm below the rim"
            return Ending.SEATED
        return Ending.JAMMED


class Search(InsertionStep):
    def moves(self) -> Moves[Ending]:
        run, force = self.run, self.run.settings.reference_force
        if run.pattern is None:
            if not (yield from self.press(force, patience_s=0.5)):
                return Ending.GAVE_WAY
        elif (yield from slide(self, run.pattern, force)):
            return Ending.GAVE_WAY
        reason = (
            "the peg stayed on the rim: the hole is missing, too small, or outside hole.uncertainty"
        )
        if run.sight and not run.belief.is_seen:
            reason += f" (camera: {run.belief.why_unseen})"
        run.failure = Ended(Outcome.HOLE_NOT_FOUND, reason)
        return Ending.FAILED


class PressHard(InsertionStep):
    def moves(self) -> Moves[Ending]:
        run, control = self.run, self.job
        hard = min(JAM_FORCE * run.settings.reference_force, control.rig.safety.max_force / 2)
        if not (yield from self.press(hard, patience_s=4 * control.lag)):
            return Ending.GAVE_WAY
        run.failure = Ended(
            Outcome.BLOCKED,
            f"the peg stopped {run.depth * 1e3:.1f} mm down, short of "
            f"{run.part.target_depth * 1e3:g} mm: a jam, or something in the hole",
        )
        return Ending.FAILED


class Retry(InsertionStep):
    def moves(self) -> Moves[None]:
        run, outcome = self.run, self.run.failure.outcome
        is_worth_it = outcome == Outcome.BLOCKED or run.can_search
        if not is_worth_it or run.attempts > run.settings.retries:
            raise run.failure
        if outcome == Outcome.HOLE_NOT_FOUND and run.attempts > 1:
            run.belief.forget_sight()
        self.job.enter(Phase.RETRACT)
        if outcome == Outcome.BLOCKED and self._may_be_bottom_after_all():
            run.belief.doubt_height()
            yield from self._gauge_rim()
        yield from self._hop_to(run.belief.pose)
        self._begin_attempt()
