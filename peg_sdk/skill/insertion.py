"""One insertion, from above the rim to a verdict."""

import math

from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.compliance import ComplianceController
from peg_sdk.interfaces.events import Outcome, Phase
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.control import Control, Ended
from peg_sdk.skill.search.pattern import Pattern
from peg_sdk.skill.search.slide import slide
from peg_sdk.skill.search.spiral import Spiral
from peg_sdk.skill.search.torque import TorqueSearch
from peg_sdk.skill.sight import Sight
from peg_sdk.skill.touch import Band, Touch

MARGIN = 0.0001
LAST_LOOK_S = 0.07
"""How long the arm stands above the rim for the locator, unless the estimate is already good."""

SEARCH_PACE = 1.3
"""Sliding may be this much quicker than touching, as the clearance takes up some overrun."""

JAM_FORCE = 3.0
"""A jam is pressed with this many times the reference force before it is given up."""


class Insertion:
    """Descends, searches, inserts and verifies, trying again a bounded number of times.

    Attributes:
        attempts: How many times the peg has been lowered.
        depth: How far below the rim the peg last came to a stop.
        depth_error: The bound on that.
    """

    def __init__(
        self,
        control: Control,
        compliance: ComplianceController | None,
        sight: Sight | None,
        belief: Belief,
        settings: SkillSettings,
    ) -> None:
        """Take `sight` only if there is a locator."""
        self._control, self._sight, self._belief = control, sight, belief
        self._settings, self._part = settings, control.task.part
        self._can_search = compliance is not None and settings.search != "none"
        self._touch = Touch(control, compliance, settings)
        self._tilt_drop = control.zones.contact_height - control.zones.height
        self.attempts, self.depth, self.depth_error = 0, 0.0, belief.height

    def run(self) -> str:
        """Seat the peg and say how that is known.

        Raises:
            Ended: It could not be seated.
        """
        self._touch.line = self._control.guard.setpoint.copy()
        self._touch.line[3:] = self._belief.pose[3:]
        self._control.enter(Phase.DESCEND)
        self._take_last_look()
        while True:
            self.attempts += 1
            try:
                return self._attempt()
            except Ended as ended:
                worth_retrying = ended.outcome == Outcome.BLOCKED or (
                    ended.outcome == Outcome.HOLE_NOT_FOUND and self._can_search
                )
                if not worth_retrying or self.attempts > self._settings.retries:
                    raise
                if ended.outcome == Outcome.HOLE_NOT_FOUND and self.attempts > 1:
                    self._belief.forget_sight()
                self._control.enter(Phase.RETRACT)
                if ended.outcome == Outcome.BLOCKED and self._may_be_bottom_after_all():
                    self._belief.doubt_height()
                    self._gauge_rim()
            self._hop_to(self._belief.pose)

    def _may_be_bottom_after_all(self) -> bool:
        """Whether only the camera's word on the rim's height says that the peg stopped short."""
        zones, touch = self._control.zones, self._touch
        highest = zones.contact_height - self._part.depth + self._settings.depth_tolerance
        return self._part.has_bottom and bool(touch.position[2] <= highest + touch.position_error)

    def _take_last_look(self) -> None:
        """Wait above the rim for a frame taken from there, unless the peg is sure to fit."""
        control, belief, sight = self._control, self._belief, self._sight
        if sight is not None:
            wanted = control.time + control.lag + LAST_LOOK_S
            while belief.misfit > self._part.clearance / 2 and sight.seen_until < wanted:
                self._watch()
                self._touch.step(rise=0.0)
                if control.time > wanted + control.rig.safety.max_frame_age:
                    break
            if not belief.is_seen and (
                self._settings.when_unseen == "stop" or control.task.why_too_shallow()
            ):
                raise Ended(Outcome.HOLE_NOT_SEEN, f"the hole was not seen: {belief.why_unseen}")
            if self._part.target_depth < 2 * belief.height + 0.001:
                raise Ended(Outcome.HOLE_NOT_SEEN, str(control.task.why_too_shallow()))
            self._watch()
        self._line_up(self._part.clearance)

    def _line_up(self, tolerance: float = 0.0001) -> None:
        control, radius = self._control, self._part.outline.radius
        while True:
            off = self._touch.line - control.guard.setpoint
            if norm(off[:2]) + radius * norm(off[3:]) < tolerance:
                return
            self._touch.follow(self._touch.line)
            self._touch.step(rise=0.0)

    def _watch(self) -> None:
        """Keep the line on the locator's estimate while the peg is still above the rim."""
        if self._sight and self._control.guard.setpoint[2] > self._rim().high:
            self._sight.collect()
            self._sight.look()
            if self._belief.is_seen:
                self._touch.line = self._belief.pose.copy()

    def _attempt(self) -> str:
        control, touch, force = self._control, self._touch, self._settings.reference_force
        pattern: Pattern | None = None
        control.enter(Phase.DESCEND)

        def rim_band() -> list[Band]:
            if pattern is None and self.attempts == 1:
                self._watch()
            low, high = self._rim()
            if pattern or not self._belief.is_seen:
                # The rim is as likely at the band's end as anywhere: stay gentle until it is felt.
                low -= touch.gentle_speed * control.lag + force / control.task.tool.stiffness[1]
            if control.guard.setpoint[2] < low:
                control.enter(Phase.INSERT)
            return [Band(low, high), self._bottom()]

        has_paused = False

        def pauses_midway() -> bool:
            """Asked afresh each period, since the locator may yet withdraw its estimate."""
            return not (has_paused or (self._belief.is_seen and self._part.has_bottom))

        while True:
            if not touch.lower(
                lambda: self._midway() if pauses_midway() else self._lowest(), rim_band
            ):
                if not pauses_midway():
                    return self._arrive_without_contact()
                if not self._belief.is_seen:
                    self._confirm_walls()
                if not self._part.has_bottom:
                    self._gauge_rim()
                has_paused = True
                continue

            at_bottom = self._part.has_bottom and touch.position[2] <= self._bottom().high
            if at_bottom:
                control.enter(Phase.VERIFY)
            if not touch.press(force):
                continue
            height = float(touch.position[2])
            could_be_rim = pattern is None and height > -control.zones.contact_height
            if height >= self._rim().low - touch.position_error or (could_be_rim and not at_bottom):
                self._belief.feel_rim(height, touch.position_error + self._tilt_drop)
                pattern = pattern or self._plan_search()
                self._search(pattern)
                continue

            self._note_depth()
            if self._part.has_bottom and height <= self._bottom().high + touch.position_error:
                return f"the bottom pushed back {self.depth * 1e3:.1f} mm below the rim"
            hard = min(JAM_FORCE * force, control.rig.safety.max_force / 2)
            if touch.press(hard, patience_s=4 * control.lag):
                raise Ended(
                    Outcome.BLOCKED,
                    f"the peg stopped {self.depth * 1e3:.1f} mm down, short of "
                    f"{self._part.target_depth * 1e3:g} mm: a jam, or something in the hole",
                )

    def _plan_search(self) -> Pattern | None:
        control, belief = self._control, self._belief
        if not self._can_search:
            return None
        speed, limit = SEARCH_PACE * self._touch.gentle_speed, control.zones.lateral
        if self._settings.search == "spiral":
            speeds = speed, max(speed, 0.6 * control.guard.contact_speed)
            return Spiral(
                self._part,
                belief,
                speeds=speeds,
                period=control.period,
                limit=limit,
                heading=2.1 * (self.attempts - 1),
            )
        return TorqueSearch(
            control.task,
            belief,
            speed=speed,
            limit=limit,
            force=self._settings.reference_force,
            period=control.period,
            duration=2.0 + 15 * control.lag + 3 * belief.misfit / speed,
            seed=self.attempts,
        )

    def _search(self, pattern: Pattern | None) -> None:
        """Return once the peg may have dropped in."""
        control, touch, force = self._control, self._touch, self._settings.reference_force
        if pattern is None:
            if not touch.press(force, patience_s=0.5):
                return
        elif slide(control, touch, pattern, force):
            return
        reason = (
            "the peg stayed on the rim: the hole is missing, too small, or outside hole.uncertainty"
        )
        if self._sight and not self._belief.is_seen:
            reason += f" (camera: {self._belief.why_unseen})"
        raise Ended(Outcome.HOLE_NOT_FOUND, reason)

    def _confirm_walls(self) -> None:
        """Without sight, a peg beside the part could find a floor at just the right depth."""
        if not self._touch.feel_walls():
            self._note_depth()
            raise Ended(
                Outcome.NO_BOTTOM,
                "the peg went below the rim but felt no walls around it: it is beside the part, "
                "or the part is missing; check hole.position_mm",
            )

    def _gauge_rim(self) -> None:
        """Come out and touch the rim, if the depth would otherwise be measured from a guess."""
        control, touch, belief = self._control, self._touch, self._belief
        if belief.height <= self._settings.depth_tolerance + self._tilt_drop:
            return
        inside = control.guard.setpoint.copy()
        inside[:2] = touch.line[:2]
        beside = inside.copy()
        beside[:2] += touch.across * (self._part.clearance + 0.0003)
        self._hop_to(beside)
        lowest = self._rim().low - self._bend()
        if touch.lower(lambda: lowest, lambda: [Band(-math.inf, math.inf)]) and touch.press(
            self._settings.reference_force
        ):
            belief.feel_rim(float(touch.position[2]), touch.position_error + self._tilt_drop)
        self._hop_to(inside)

    def _hop_to(self, line: Array) -> None:
        """Lift the peg just clear of the rim, and move it over to `line`."""
        self._touch.withdraw(self._rim().high + 0.0003)
        self._touch.follow(line)
        self._line_up()

    def _bend(self) -> float:
        """The most by which pressing bends the tool."""
        return self._settings.reference_force / self._control.task.tool.stiffness[0]

    def _arrive_without_contact(self) -> str:
        self._note_depth()
        if self._part.has_bottom:
            raise Ended(
                Outcome.NO_BOTTOM,
                f"the peg went {self.depth * 1e3:.1f} mm down and met no bottom; check "
                "part.depth_mm and hole.position_mm, or set part.through",
            )
        return f"the peg reached the stop depth, {self.depth * 1e3:.1f} mm below the rim"

    def _note_depth(self) -> None:
        self.depth = float(self._belief.pose[2] - self._touch.position[2])
        self.depth_error = self._belief.height + self._touch.position_error

    def _rim(self) -> Band:
        height, bound = float(self._belief.pose[2]), self._belief.height + self._tilt_drop + MARGIN
        return Band(height - bound, height + bound)

    def _bottom(self) -> Band:
        """Where the bottom may be met. It has no lower end: past it, the peg stays gentle."""
        if self._part.through:
            return Band(math.inf, math.inf)
        highest = float(self._belief.pose[2]) + self._belief.height + self._tilt_drop
        return Band(-math.inf, highest - self._part.depth + self._settings.depth_tolerance)

    def _midway(self) -> float:
        """A height that is surely in the hole and surely above its end."""
        return -self._part.target_depth / 2

    def _lowest(self) -> float:
        if not self._part.has_bottom:
            return float(self._belief.pose[2]) - self._part.target_depth
        reach = self._control.zones.contact_height + self._settings.depth_tolerance + self._bend()
        return -self._part.depth - reach
