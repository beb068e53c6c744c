"""Moves on which contact is expected."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.compliance import ComplianceController, ContactModel
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.skill.braking import speed_to_stop_within
from peg_sdk.skill.guard import BRAKING_SHARE
from peg_sdk.skill.step import Moves, Step
from peg_sdk.skill.steps.move import HEADROOM

FRICTION = 0.6
"""The most sliding friction that is expected, as a share of the normal force."""

FELT = 0.7
"""A smaller force, in newtons, may be only noise or the tool's inertia."""

REBOUND_S = 0.05
"""A hard-pressed peg that drops in springs forward, which reads as a pull for about this long."""

RELIEF_LAGS = 20
FIRM_S = 0.064
GAVE_WAY = 0.0006


class Band(NamedTuple):
    """Heights of the tip between which something may be met."""

    low: float
    high: float


class Contact:
    """Guarded and compliant moves along a line: the place and orientation at which to go in.

    Attributes:
        line: Shape (6,), as a set-point; its height is ignored.
        gentle_speed: The speed at which an expected touch is made.
    """

    def __init__(
        self, control: Any, compliance: ComplianceController | None, settings: SkillSettings
    ) -> None:
        self.job, self.compliance, self.settings = control, compliance, settings
        tool, guard = control.task.tool, control.guard
        self._model = ContactModel(
            control.timing, tool.stiffness, guard.contact_speed, tool.rotational_stiffness
        )
        self.radius = control.task.part.outline.radius
        softest, stiffest = tool.stiffness
        self.give, self.give_error = (
            (1 / softest + 1 / stiffest) / 2,
            (1 / softest - 1 / stiffest) / 2,
        )
        gentle = max(settings.touch_overshoot / (stiffest * control.lag), settings.min_touch_speed)
        self.gentle_speed = min(gentle, guard.contact_speed)
        # Speeding up downward reads as contact, by the tool's inertia.
        self.speed_gain = 0.3 * settings.contact_threshold / tool.mass * control.period
        self.pushed_at = -math.inf
        self.follow(guard.setpoint)

    def follow(self, line: Array) -> None:
        self.line = line.copy()
        self.yielded = np.zeros(6)
        if self.compliance:
            self.compliance.reset(self._model)


class TouchStep(Step):
    def __init__(self, contact: Contact) -> None:
        super().__init__(contact.job)
        self.contact = contact

    @property
    def position(self) -> Array:
        """Where the peg is: the reported tip, plus what the load bends that does not show."""
        return self.state.tip.position + self.contact.give * self.state.wrench.force

    @property
    def position_error(self) -> float:
        """The bound on that, from the range of stiffness."""
        return self.contact.give_error * norm(self.state.wrench.force) + 0.00005

    @property
    def across(self) -> Array:
        """A direction across the axis, shape (2,), in which a wall is at most a clearance away."""
        normal = self.job.task.part.outline.flat_normal
        direction: Array = self.state.tip.rotation[:2, :2].dot(normal)
        return direction

    def step(self, *, rise: float | None = None, press: float = 0.0) -> Moves[None]:
        """Follow the line for one period, yielding across it.

        Args:
            rise: A velocity along the axis; left out, compliance presses instead.
            press: The force to press with.
        """
        control = self.job
        if self.state.wrench.force[2] > self.contact.settings.reference_force:
            self.contact.pushed_at = self.state.time_s
        along = rise or 0.0
        if self.contact.compliance and (rise is None or self._is_touching()):
            reference = self.contact.settings.reference_force if rise is not None else press
            felt = self._beyond_pressing(reference if rise is not None else None)
            yielding = np.asarray(
                self.contact.compliance.step(felt, self.contact.yielded, reference)
            )
            self.contact.yielded = self.contact.yielded + yielding * control.period
            along = float(yielding[2]) if rise is None else along
        target = self.contact.line + self.contact.yielded
        target[2] = self.state.setpoint[2]
        velocity = self.toward(target)
        velocity[2] = along
        yield velocity

    def lower(
        self, lowest: Callable[[], float], gentle: Callable[[], Sequence[Band]]
    ) -> Moves[bool]:
        """Go down until something is met, gently in some bands. Both are asked for each period.

        Returns:
            Whether something was met before the tip reached the height `lowest`.
        """
        control = self.job
        braking = BRAKING_SHARE * control.rig.safety.max_acceleration
        while self.state.tip.position[2] > (limit := lowest()) + 0.00002:
            if self._is_stopped():
                return True
            z = float(self.state.setpoint[2])
            speed = speed_to_stop_within(z - limit, braking, control.period)
            for low, high in gentle():
                if z > low:
                    arrival = speed_to_stop_within(
                        z - high, braking, control.period, self.contact.gentle_speed
                    )
                    speed = min(speed, arrival)
            yield from self.step(
                rise=-min(speed, self.contact.speed_gain - min(float(self.state.velocity[2]), 0.0))
            )
        return False

    def press(self, force: float, patience_s: float = 0.0) -> Moves[bool]:
        """Hand over to compliance until the contact proves firm or gives way.

        Args:
            force: To press with.
            patience_s: Keep pressing on a firm contact for this long.

        Returns:
            Whether it is firm.
        """
        control = self.job
        self.contact.follow(self.contact.line + self.contact.yielded)
        met_at, firm_s, slack_s = self.position[2], 0.0, 0.0
        relieve_until = self.state.time_s + RELIEF_LAGS * control.lag
        enough = 0.8 * (
            force if self.contact.compliance else self.contact.settings.contact_threshold
        )
        while firm_s < FIRM_S + patience_s:
            yield from self.step(press=force)
            pushed = self.state.wrench.force[2]
            # A peg that is wedged sideways or in yaw can feel as firm as the bottom does.
            is_wedged = self.state.time_s < relieve_until and self._is_wedged()
            firm_s = firm_s + control.period if pushed > enough and not is_wedged else 0.0
            is_slack = pushed < min(enough, self.contact.settings.contact_threshold / 2)
            slack_s = slack_s + control.period if is_slack else 0.0
            if self.position[2] < met_at - GAVE_WAY - self.position_error or slack_s > FIRM_S / 2:
                return False
            if not self.contact.compliance and pushed <= enough:
                return False
        return True

    def feel_walls(self) -> Moves[bool]:
        """Push sideways both ways, and return to the middle. True if both ways met a wall."""
        control, across = self.job, self.across
        start, walls = self.contact.line + self.contact.yielded, []
        yield from self.hold(0)
        for direction in (across, -across):
            target = self.state.setpoint.copy()
            target[:2] = start[:2] + direction * control.zones.wall_travel
            while (
                -self.state.wrench.force[:2].dot(direction)
                < self.contact.settings.contact_threshold
            ):
                yield self.toward(target, self.contact.gentle_speed)
                if (target[:2] - self.state.tip.position[:2]).dot(direction) < 0.00005:
                    return False
            walls.append(self.position[:2])
        start[:2] = (walls[0] + walls[1]) / 2
        self.contact.follow(start)
        return True

    def withdraw(self, height: float) -> Moves[None]:
        """Back out along the axis to `height`.

        Raises:
            SafetyStop: The peg is stuck.
        """
        control = self.job
        safety = control.rig.safety
        self.contact.follow(self.state.setpoint)
        while (remaining := height - self.state.setpoint[2]) > 1e-5:
            braking = BRAKING_SHARE * safety.max_acceleration
            yield from self.step(rise=speed_to_stop_within(remaining, braking, control.period))
            if (pull := -self.state.wrench.force[2]) > safety.max_force / 2:
                raise SafetyStop(f"the peg is stuck: it holds back {pull:.0f} N; free it by hand")

    def _is_touching(self) -> bool:
        force, torque = self.state.wrench
        return norm(force) > FELT or abs(torque[2]) > FELT * self.contact.radius

    def _is_wedged(self) -> bool:
        force, torque = self._beyond_pressing(0.0)
        return norm(force) + abs(float(torque[2])) / self.contact.radius > 2 * FELT

    def _is_stopped(self) -> bool:
        """Whether something resists the way down more than rubbing on a wall would."""
        x, y, z = self.state.wrench.force.tolist()
        threshold, sideways = self.contact.settings.contact_threshold, math.hypot(x, y)
        is_rebounding = self.state.time_s < self.contact.pushed_at + REBOUND_S
        if -z > threshold + FRICTION * sideways + self._inertia() and not is_rebounding:
            raise SafetyStop(
                f"force_sensor: it reads a pull of {-z:.1f} N on a peg that is going down; "
                "check mounts.force_sensor with `peg-skill calibrate`"
            )
        return bool(z > threshold + min(FRICTION * sideways, self.contact.settings.reference_force))

    def _inertia(self) -> float:
        return 2 * self.job.task.tool.mass * self.job.rig.safety.max_acceleration

    def _beyond_pressing(self, axial: float | None) -> Wrench:
        """The wrench less the friction and lever that pressing on a flat surface explains.

        Yielding to those would only drag the peg off its line.
        """
        force, torque = self.state.wrench
        pressed = max(float(force[2]), 0.0)
        felt = force.copy()
        felt[:2] -= clip_norm(force[:2], FRICTION * pressed)
        if axial is not None:
            felt[2] = axial
        lever = self.contact.radius * pressed
        explained = (clip_norm(torque[:2], lever), clip_norm(torque[2:], FRICTION * lever / 2))
        return Wrench(felt, torque - np.concatenate(explained))


class Withdraw(TouchStep):
    def moves(self) -> Moves[None]:
        yield from self.withdraw(self.job.zones.approach_height + HEADROOM)
