"""Zeroing the force sensor, and measuring its noise."""

import math
from typing import NamedTuple

import numpy as np

from peg_sdk.coordinates import LINEAR
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.skill.estimators.zero import Noise, Thresholds
from peg_sdk.skill.step import STILL, Moves, Step

LEAST_SAMPLES, MOST_SAMPLES = 8, 64
TARE_ERROR = 0.06
"""The share of the contact threshold that the mean of the samples may be off by."""

STEADY_POSITION = 0.0001
"""In m: an arm that moves further than this during a tare is not at rest."""

PATIENCE_S = 1.0
"""How long to wait for a tool to stop swaying, on top of the samples."""


class Rest(NamedTuple):
    """The mean load at rest, shape (6,), its noise, and the standard error of its force."""

    load: Array
    noise: Noise
    error: float


def why_too_noisy(noise: Noise, skill: SkillSettings, safety: Safety, drift: float) -> str | None:
    """Say why a sensor with this noise cannot be worked with, if it cannot."""
    press = Thresholds.of(skill, noise, drift).press
    if press <= max(skill.reference_force, safety.max_force / 2):
        return None
    return (
        f"its readings swing by {noise.force:.2f} N at rest, so it cannot be tared well enough: "
        f"the peg would have to press with {press:.0f} N to be sure of a touch; check that "
        f"nothing shakes the tool, or raise safety.max_force_n to {2 * press:.0f}"
    )


def rest(step: Step) -> Moves[Rest]:
    """Stand still until the load is steady, and for long enough to average its noise.

    Raises:
        SafetyStop: The arm keeps moving, or the load keeps changing.
    """
    job, states = step.job, []
    wanted_error = TARE_ERROR * job.skill.contact_threshold
    # A slow sensor may still be holding a value from before the arm came to rest.
    held = max(round(job.memory.freshness.renewal_s / step.period), 1)
    for _ in range(held - 1):
        yield STILL
    count = max(LEAST_SAMPLES, LEAST_SAMPLES // 2 * held)
    give_up_s = step.state.time_s + PATIENCE_S + max(MOST_SAMPLES, count) * step.period
    while True:
        yield STILL
        states.append(step.state)
        if len(states) < count:
            continue
        window = states[-count:]
        loads = np.array([state.load for state in window])
        noise = Noise.of(loads)
        # Differences see the noise, and not a slow sway.
        jitter = Noise.of(loads[held:] - loads[:-held]).force / math.sqrt(2)
        needed = min(math.ceil((jitter / wanted_error) ** 2), MOST_SAMPLES)
        if needed > count:
            count = needed
            continue
        error = noise.force / math.sqrt(count / held)
        trend = norm(
            loads[: count // 2].mean(axis=0)[LINEAR] - loads[count // 2 :].mean(axis=0)[LINEAR]
        )
        is_steady = trend < 2 * wanted_error + 6 * jitter / math.sqrt(count / held)
        is_still = norm(window[-1].pose[LINEAR] - window[0].pose[LINEAR]) < STEADY_POSITION
        is_late = step.state.time_s > give_up_s
        if is_still and is_steady and (noise.force < 2 * jitter + wanted_error or is_late):
            job.memory.freshness.learn(np.array([state.reading for state in window[::held]]))
            return Rest(loads.mean(axis=0), noise, error)
        if is_late and not is_still:
            raise SafetyStop("arm: it is moving, so the force sensor cannot be tared; let it stop")
        if is_late:
            raise SafetyStop(
                f"force_sensor: its readings wander by {trend:.1f} N at rest, so it cannot be "
                "tared; check that nothing touches or shakes the tool"
            )


def tare(step: Step) -> Moves[None]:
    """Take the present load as zero, and set the thresholds from the noise.

    Raises:
        SafetyStop: As `rest`, or the noise is too much for the force limit.
    """
    job, zero = step.job, step.job.memory.zero
    step.follows_zero = False
    load, noise, _ = yield from rest(step)
    if zero.is_set and noise.force < 2 * zero.noise.force:
        # A few samples give a rough figure, so it is pooled with the last while the two agree.
        noise = Noise(*np.sqrt((np.square(noise) + np.square(zero.noise)) / 2).tolist())
    if problem := why_too_noisy(noise, job.skill, job.safety, job.mounts.force_sensor.drift):
        raise SafetyStop(f"force_sensor: {problem}")
    zero.tare(load, noise)
    yield STILL


class Tare(Step):
    """Zeroes the sensor, unless that would hide a contact that is known of."""

    phase = Phase.TARE

    def moves(self) -> Moves[None]:
        if self.job.memory.may_be_pressed:
            yield from self.hold(4 * self.period)
        else:
            self.job.memory.zero.forget()
            yield from tare(self)


class TareFree(Tare):
    """Zeroes the sensor, and refuses if the tool is known to press on something."""

    def moves(self) -> Moves[None]:
        memory = self.job.memory
        if memory.may_be_pressed:
            yield from super().moves()
            if (force := norm(self.state.wrench[LINEAR])) > self.state.thresholds.contact:
                raise SafetyStop(
                    f"the tool still presses with {force:.1f} N on what stopped the last call; "
                    "move it clear with move_to() or retract(), or jog it"
                )
            memory.may_be_pressed = False
        yield from super().moves()
