"""Moves on which contact is expected."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.compliance import ComplianceController, ContactModel
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.skill.braking import speed_to_stop_within
from peg_sdk.skill.control import Control
from peg_sdk.skill.guard import BRAKING_SHARE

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


class Touch:
    """Guarded and compliant moves along a line: the place and orientation at which to go in.

    Attributes:
        line: Shape (6,), as a set-point; its height is ignored.
        gentle_speed: The speed at which an expected touch is made.
    """

    def __init__(
        self, control: Control, compliance: ComplianceController | None, settings: SkillSettings
    ) -> None:
        self._control, self._compliance, self._settings = control, compliance, settings
        tool, guard = control.task.tool, control.guard
        self._model = ContactModel(
            control.timing, tool.stiffness, guard.contact_speed, tool.rotational_stiffness
        )
        self._radius = control.task.part.outline.radius
        softest, stiffest = tool.stiffness
        self._give, self._give_error = (
            (1 / softest + 1 / stiffest) / 2,
            (1 / softest - 1 / stiffest) / 2,
        )
        gentle = max(settings.touch_overshoot / (stiffest * control.lag), settings.min_touch_speed)
        self.gentle_speed = min(gentle, guard.contact_speed)
        # Speeding up downward reads as contact, by the tool's inertia.
        self._speed_gain = 0.3 * settings.contact_threshold / tool.mass * control.period
        self._pushed_at = -math.inf
        self.follow(guard.setpoint)

    @property
    def position(self) -> Array:
        """Where the peg is: the reported tip, plus what the load bends that does not show."""
        return self._control.tip.position + self._give * self._control.wrench.force

    @property
    def position_error(self) -> float:
        """The bound on that, from the range of stiffness."""
        return self._give_error * norm(self._control.wrench.force) + 0.00005

    @property
    def across(self) -> Array:
        """A direction across the axis, shape (2,), in which a wall is at most a clearance away."""
        normal = self._control.task.part.outline.flat_normal
        direction: Array = self._control.tip.rotation[:2, :2].dot(normal)
        return direction

    def follow(self, line: Array) -> None:
        """Take a new line, and start compliance afresh."""
        self.line = line.copy()
        self._yielded = np.zeros(6)
        if self._compliance:
            self._compliance.reset(self._model)

    def step(self, *, rise: float | None = None, press: float = 0.0) -> None:
        """Follow the line for one period, yielding across it.

        Args:
            rise: A velocity along the axis; left out, compliance presses instead.
            press: The force to press with.
        """
        control = self._control
        if control.wrench.force[2] > self._settings.reference_force:
            self._pushed_at = control.time
        along = rise or 0.0
        if self._compliance and (rise is None or self._is_touching()):
            reference = self._settings.reference_force if rise is not None else press
            felt = self._beyond_pressing(reference if rise is not None else None)
            yielding = np.asarray(self._compliance.step(felt, self._yielded, reference))
            self._yielded = self._yielded + yielding * control.period
            along = float(yielding[2]) if rise is None else along
        target = self.line + self._yielded
        target[2] = control.guard.setpoint[2]
        velocity = control.toward(target)
        velocity[2] = along
        control.tick(velocity)

    def lower(self, lowest: Callable[[], float], gentle: Callable[[], Sequence[Band]]) -> bool:
        """Go down until something is met, gently in some bands. Both are asked for each period.

        Returns:
            Whether something was met before the tip reached the height `lowest`.
        """
        control, guard = self._control, self._control.guard
        braking = BRAKING_SHARE * control.rig.safety.max_acceleration
        while control.tip.position[2] > (limit := lowest()) + 0.00002:
            if self._is_stopped():
                return True
            z = float(guard.setpoint[2])
            speed = speed_to_stop_within(z - limit, braking, control.period)
            for low, high in gentle():
                if z > low:
                    arrival = speed_to_stop_within(
                        z - high, braking, control.period, self.gentle_speed
                    )
                    speed = min(speed, arrival)
            self.step(rise=-min(speed, self._speed_gain - min(float(guard.velocity[2]), 0.0)))
        return False

    def press(self, force: float, patience_s: float = 0.0) -> bool:
        """Hand over to compliance until the contact proves firm or gives way.

        Args:
            force: To press with.
            patience_s: Keep pressing on a firm contact for this long.

        Returns:
            Whether it is firm.
        """
        control = self._control
        self.follow(self.line + self._yielded)
        met_at, firm_s, slack_s = self.position[2], 0.0, 0.0
        relieve_until = control.time + RELIEF_LAGS * control.lag
        enough = 0.8 * (force if self._compliance else self._settings.contact_threshold)
        while firm_s < FIRM_S + patience_s:
            self.step(press=force)
            pushed = control.wrench.force[2]
            # A peg that is wedged sideways or in yaw can feel as firm as the bottom does.
            is_wedged = control.time < relieve_until and self._is_wedged()
            firm_s = firm_s + control.period if pushed > enough and not is_wedged else 0.0
            is_slack = pushed < min(enough, self._settings.contact_threshold / 2)
            slack_s = slack_s + control.period if is_slack else 0.0
            if self.position[2] < met_at - GAVE_WAY - self.position_error or slack_s > FIRM_S / 2:
                return False
            if not self._compliance and pushed <= enough:
                return False
        return True

    def feel_walls(self) -> bool:
        """Push sideways both ways, and return to the middle. True if both ways met a wall."""
        control, across = self._control, self.across
        start, walls = self.line + self._yielded, []
        control.hold(0)
        for direction in (across, -across):
            target = control.guard.setpoint.copy()
            target[:2] = start[:2] + direction * control.zones.wall_travel
            while -control.wrench.force[:2].dot(direction) < self._settings.contact_threshold:
                control.tick(control.toward(target, self.gentle_speed))
                if (target[:2] - control.tip.position[:2]).dot(direction) < 0.00005:
                    return False
            walls.append(self.position[:2])
        start[:2] = (walls[0] + walls[1]) / 2
        self.follow(start)
        return True

    def withdraw(self, height: float) -> None:
        """Back out along the axis to `height`.

        Raises:
            SafetyStop: The peg is stuck.
        """
        control = self._control
        safety = control.rig.safety
        self.follow(control.guard.setpoint)
        while (remaining := height - control.guard.setpoint[2]) > 1e-5:
            braking = BRAKING_SHARE * safety.max_acceleration
            self.step(rise=speed_to_stop_within(remaining, braking, control.period))
            if (pull := -control.wrench.force[2]) > safety.max_force / 2:
                raise SafetyStop(f"the peg is stuck: it holds back {pull:.0f} N; free it by hand")

    def _is_touching(self) -> bool:
        force, torque = self._control.wrench
        return norm(force) > FELT or abs(torque[2]) > FELT * self._radius

    def _is_wedged(self) -> bool:
        force, torque = self._beyond_pressing(0.0)
        return norm(force) + abs(float(torque[2])) / self._radius > 2 * FELT

    def _is_stopped(self) -> bool:
        """Whether something resists the way down more than rubbing on a wall would."""
        x, y, z = self._control.wrench.force.tolist()
        threshold, sideways = self._settings.contact_threshold, math.hypot(x, y)
        is_rebounding = self._control.time < self._pushed_at + REBOUND_S
        if -z > threshold + FRICTION * sideways + self._inertia() and not is_rebounding:
            raise SafetyStop(
                f"force_sensor: it reads a pull of {-z:.1f} N on a peg that is going down; "
                "check mounts.force_sensor with `peg-skill calibrate`"
            )
        return bool(z > threshold + min(FRICTION * sideways, self._settings.reference_force))

    def _inertia(self) -> float:
        return 2 * self._control.task.tool.mass * self._control.rig.safety.max_acceleration

    def _beyond_pressing(self, axial: float | None) -> Wrench:
        """The wrench less the friction and lever that pressing on a flat surface explains.

        Yielding to those would only drag the peg off its line.
        """
        force, torque = self._control.wrench
        pressed = max(float(force[2]), 0.0)
        felt = force.copy()
        felt[:2] -= clip_norm(force[:2], FRICTION * pressed)
        if axial is not None:
            felt[2] = axial
        lever = self._radius * pressed
        explained = (clip_norm(torque[:2], lever), clip_norm(torque[2:], FRICTION * lever / 2))
        return Wrench(felt, torque - np.concatenate(explained))
