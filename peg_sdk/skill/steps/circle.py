"""Bringing a step into its counterbore, or the tip into the hole under one."""

import math

import numpy as np

from peg_sdk.coordinates import LATERAL
from peg_sdk.geometry.rotation import clip_norm
from peg_sdk.settings.mating import Gate
from peg_sdk.skill import aiming
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.gated import GateStep

SPIRAL_PITCH = 0.7
"""Between turns, as a share of the gate's clearance and chamfers."""

CENTRING_ERROR = 0.0003
"""In m: how far off the axis a peg may be that walls or sight have centred."""


class Circle(GateStep):
    """Circles a peg that rests on a ledge, under light pressure, until it drops in."""

    def seek(self, gate: Gate) -> Moves[Ending]:
        if (yield from self._spiral(gate)):
            return Ending.GAVE_WAY
        findings = self.job.findings
        findings.stop = yield from self.press(self.state.thresholds.press, self.across)
        return Ending.JAMMED if findings.stop else Ending.GAVE_WAY

    def _spiral(self, gate: Gate) -> Moves[bool]:
        """Follow a spiral outwards as far as the peg may be off, and wait wherever it sinks."""
        job = self.job
        doubt = 0.0 if job.findings.has_walls else job.findings.aim.lateral
        reach = min(job.task.part.mating.play_at(gate.depth) / 2, doubt) + CENTRING_ERROR
        pitch, speed = SPIRAL_PITCH * (gate.clearance + gate.chamfers), aiming.sliding_speed(job)
        center, length = self.state.setpoint[LATERAL], 0.0
        # A spiral's length is its area over its pitch.
        while length < math.pi * (reach + pitch / 2) ** 2 / pitch:
            if self.is_through(gate):
                return True
            extra = np.zeros(6)
            if self.is_resisted:
                length += min(speed, pitch / self.lag) * self.period
                radius = min(math.sqrt(length * pitch / math.pi), reach)
                angle = math.tau * math.sqrt(length / pitch / math.pi)
                target = center + radius * np.array((math.cos(angle), math.sin(angle)))
                side = self.state.wrench[LATERAL]
                wall = side - clip_norm(side, self.push)
                wanted = (target - self.state.setpoint[LATERAL]) / (2 * self.period * speed)
                extra[LATERAL] = speed * clip_norm(clip_norm(wanted, 1.0) + wall / self.push, 1.0)
            axes = () if self.is_resisted else (LATERAL,)
            yield self.advance(job.touch_speed, self.push, axes, extra)
        return False
