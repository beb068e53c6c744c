"""Turning a keyed peg in its hole until the key finds the keyway."""

import math
from functools import cached_property

import numpy as np

from peg_sdk.coordinates import LATERAL, TILT, YAW, Z
from peg_sdk.geometry.braking import speed_to_stop_within
from peg_sdk.geometry.rotation import Array, clip_norm
from peg_sdk.settings.mating import Gate
from peg_sdk.skill import aiming
from peg_sdk.skill.estimators.zero import CABLE_LEVER
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.step import ARRIVED, Ending, Moves
from peg_sdk.skill.steps.contact import FRICTION
from peg_sdk.skill.steps.gated import GateStep
from peg_sdk.skill.steps.lifting import WELL_CLEAR
from peg_sdk.skill.steps.tare import tare

SUNK = 0.00015
"""In m: a key that is this far under its highest may have found the keyway."""

WALL = 3.0
"""A tangential force of this many times the push, at the key, is more than friction."""

PLAY_SHARE = 0.7
"""Of a key's play in its keyway, in which the turn stops once the key has dropped."""

TORQUE_SHARE = 0.3
"""Of the torque limit, which a key may reach on the keyway's far side before the turn stops."""

REVERSALS = 4
"""How often a key turns back from the sides of what may be its keyway."""

REENTRY_ERROR = 0.0006
"""In m: how far a stale zero may have led the set-point off the hole's axis."""

TILT_SHARE = 0.15
"""Of its play in tilt, by which a turning peg gives way to a wall in one lag."""

MOUTH_ERROR = 0.0005
"""In m: how much wider than stated a keyway's mouth may be, on each side."""

STALE_TURN = 0.25
"""In rad. The sensor's zero turns with the tool and a cable's pull does not, so a tare lasts only
for about this far."""

DRAG_S = 0.4
"""The wrench is smoothed for this long, to stand for friction and the cable."""


class Turn(GateStep):
    """Sweeps the yaw's uncertainty under light pressure, first one way and then the other.

    Where the key seems to dip after a long turn, the peg comes out to tare, and the step takes up
    from there once it is back.
    """

    def seek(self, gate: Gate) -> Moves[Ending]:
        findings = self.job.findings
        self._gate, self._began, self._drag = gate, findings.turned, np.zeros(6)
        has_dipped = findings.sweeps is not None
        if findings.sweeps is None:
            # A key on the slope of a chamfer is already being turned the right way.
            first = math.copysign(1.0, self.state.wrench[YAW])
            findings.sweeps = [first, -first]
        while findings.sweeps:
            direction = findings.sweeps[0]
            if has_dipped and (ending := (yield from self._home(direction))):
                return ending
            has_dipped = yield from self._sweep(direction)
            if not has_dipped:
                del findings.sweeps[0]
            elif abs(findings.turned - self._began) > STALE_TURN:
                yield from self._come_out()
                return Ending.LIFTED
        findings.depth, findings.cause = self.depth, Cause.NO_KEYWAY
        return Ending.FAILED

    def _sweep(self, direction: float) -> Moves[bool]:
        """Turn until the key dips or is stopped; False at the end of the yaw's bound."""
        job, findings = self.job, self.job.findings
        stated = job.task.hole.uncertainty.yaw + job.task.tool.grip_angle
        bound = min(stated, self._gate.pitch / 2) + self._mouth / 2
        self.highest, has_pressed = self.depth, False
        while (ahead := direction * findings.turned) < bound:
            is_swept = ahead < -self._mouth
            speed = job.limits.turn_speed if is_swept else self._speed
            yield self._turning(direction * speed, 0.0 if has_pressed else job.touch_speed)
            self.highest = min(self.highest, self.depth)
            has_pressed |= self.is_resisted
            has_sunk = self.depth > self.highest + SUNK or (has_pressed and not self.is_resisted)
            if has_sunk or self._is_opposed(direction):
                return True
            self._drag += (self.state.wrench - self._drag) * self.period / DRAG_S
        return False

    def _home(self, direction: float) -> Moves[Ending | None]:
        """Go down while the key is free, and else turn on slowly; turn back if that is wrong.

        Returns:
            How the step ends, or None if there is no keyway here.
        """
        job, findings, onward = self.job, self.job.findings, direction
        began, tool = findings.turned, job.task.tool
        speed = TORQUE_SHARE * job.safety.max_torque / (tool.rotational_stiffness * self.lag)
        while abs(self.state.velocity[YAW]) > ARRIVED:
            yield self._turning(0.0, 0.0)
        for _ in range(REVERSALS + 1):
            deepest, felt_from_s = self.depth, self.state.time_s + 2 * self.lag
            while not self._is_opposed(direction):
                if self.is_through(self._gate):
                    findings.entry = self.state.setpoint.copy()
                    return Ending.GAVE_WAY
                if abs(findings.turned - began) > self._mouth / 2:
                    break
                deepest = max(deepest, self.depth)
                if self.depth < deepest - SUNK and self.state.time_s > felt_from_s:
                    break
                is_held = self.is_resisted or self._is_opposed(-direction)
                yield self._turning(direction * min(speed, self._speed) * is_held, job.touch_speed)
            if onward * (findings.turned - began) > self._mouth / 2:
                return None
            direction = -direction
            while abs(findings.turned - began) > self._mouth / 2:
                yield self._turning(direction * min(speed, self._speed), 0.0)
        # Held both ways: the keyway is blocked, or the tip has wedged, which another try undoes.
        findings.depth, findings.cause = self.depth, Cause.OBSTRUCTION
        return Ending.FAILED

    def _come_out(self) -> Moves[None]:
        findings = self.job.findings
        findings.entry = self.state.setpoint.copy()
        pose = findings.aim.pose.copy()
        pose[LATERAL] = findings.entry[LATERAL]
        findings.aim = findings.aim._replace(pose=pose, lateral=REENTRY_ERROR)
        findings.sought, findings.is_searching = None, False
        while abs(self.state.velocity[YAW]) > ARRIVED:
            yield self._turning(0.0, 0.0)
        yield from self.lift(self.clear_height(WELL_CLEAR / 2))
        yield from self.settle()
        yield from tare(self)

    def _turning(self, speed: float, descent: float) -> Array:
        """Return the twist that turns and presses. The peg is off the tool's axis, so it yields."""
        job, state, extra = self.job, self.state, np.zeros(6)
        job.findings.turn_by(float(state.setpoint[YAW]))
        extra[YAW] = speed
        # Only a torque that neither the key's own lever nor a cable explains comes from the walls.
        lever = self._gate.radius + FRICTION * self._gate.depth + 2 * aiming.lever_error(job, state)
        since_tare = job.findings.turned - self._began
        cable = 2 * state.thresholds.contact * abs(math.sin(since_tare / 2))
        by_key = lever * max(state.wrench[Z], self.push) + state.thresholds.noise.tilt_torque
        torque = state.wrench[TILT] - clip_norm(self._drag[TILT], cable * CABLE_LEVER)
        wall = torque - clip_norm(torque, by_key)
        play = job.task.part.clearance / self._gate.depth
        extra[TILT] = TILT_SHARE * play / self.lag * clip_norm(wall / by_key, 1.0)
        return self.advance(descent, self.push, (LATERAL,), extra)

    def _is_opposed(self, direction: float) -> bool:
        wall = WALL * self.push * self._gate.radius + 3 * self.state.thresholds.noise.yaw_torque
        return bool(direction * (self._drag - self.state.wrench)[YAW] > wall)

    @property
    def _mouth(self) -> float:
        """The turn over which a key may dip into its keyway."""
        gate = self._gate
        return (gate.clearance + 2 * (gate.chamfers + MOUTH_ERROR)) / gate.radius

    @cached_property
    def _speed(self) -> float:
        """The quickest turn from which a key that drops in can stop within its play."""
        job, gate = self.job, self._gate
        # As the tool springs back the key drops, and only what is left of the chamfers is slope.
        slope = max(gate.chamfers - self.push / job.task.tool.stiffness[0], 0.0)
        play = PLAY_SHARE * (gate.clearance + job.task.part.clearance / 2 + slope) / gate.radius
        play += TORQUE_SHARE * job.safety.max_torque / job.task.tool.rotational_stiffness
        stoppable = speed_to_stop_within(play, job.limits.turn_acceleration, self.lag)
        return min(stoppable, job.limits.turn_speed)
