"""Choosing gains, and proving them stable, for a stiffness and a delay."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from peg_impedance.options import ImpedanceOptions
from peg_sdk import ArmTiming, SettingError

LOOP_GAIN = 0.45
"""Stiffness x lag / damping. Up to 1/e nothing overshoots; at pi/2 the loop is unstable."""

YIELDING_GAIN = 1.1
"""The same across the hole and in rotation, where the fit's play takes up an overshoot."""

GAIN_MARGIN = 1.5
"""Gains must stay stable on a contact this much stiffer than stated."""


class Gains(NamedTuple):
    """The paper's b and eta."""

    damping: float
    eta: float


@lru_cache(maxsize=64)
def choose_gains(
    options: ImpedanceOptions, stiffness: tuple[float, float], timing: ArmTiming
) -> Gains:
    """Return the stated gains, with derived ones for those left out.

    Raises:
        SettingError: They are unstable; the message gives the permitted range.
    """
    softest, stiffest = stiffness
    period, mass = timing.period_s, options.mass
    lag = timing.lag_s
    # The second term keeps the virtual mass from ringing on a soft contact.
    derived_damping = max(stiffest * lag / LOOP_GAIN, 2 * (stiffest * mass) ** 0.5)
    damping = options.damping or derived_damping
    loop = f"{stiffest / 1e3:g} N/mm with {timing.delay_s * 1e3:g} ms of delay"

    if not is_stable(mass, damping, 0.0, stiffest, timing):
        trials = np.geomspace(damping, 4 * derived_damping, 60)
        least = next(b for b in trials if is_stable(mass, b, 0.0, stiffest, timing))
        raise SettingError(
            "damping",
            f"{damping:g} N·s/m is unstable on {loop}; use {least:.0f} or more, or leave it out "
            f"to get {derived_damping:.0f}",
        )
    # A quarter of the loop's bandwidth is critical damping on the softest contact.
    eta = period * softest / (4 * damping) if options.eta is None else options.eta
    if not is_stable(mass, damping, eta, stiffest, timing):
        trials = np.geomspace(eta, 1e-6, 80)
        most = next((e for e in trials if is_stable(mass, damping, e, stiffest, timing)), 0.0)
        raise SettingError(
            "eta", f"{eta:g} is unstable on {loop}; use 0 to {most:.2g}, or leave it out"
        )
    return Gains(damping, eta)


def is_stable(mass: float, damping: float, eta: float, stiffness: float, timing: ArmTiming) -> bool:
    """Whether every pole of the sampled force loop lies inside the unit circle.

    With period T and n periods of lag, the characteristic equation is
    ((m + bT) z - m) (z - 1)² zⁿ⁻² + k T² ((1 + eta) z - 1) = 0.
    For n = 0 it gives the familiar bound, eta < bT / (m + bT); delay tightens that.
    """
    period = timing.period_s
    periods = round(timing.lag_s / period)
    plant = np.polymul((mass + damping * period, -mass), (1, -1))
    feedback = np.array((1.0,))
    if eta > 0:
        plant, feedback = np.polymul(plant, (1, -1)), np.array((1 + eta, -1))
    delayed = np.concatenate((plant, np.zeros(periods - 2)))
    poles = np.roots(np.polyadd(delayed, GAIN_MARGIN * stiffness * period**2 * feedback))
    undelayed_bound = damping * period / (mass + damping * period)
    return eta < undelayed_bound and bool(np.abs(poles).max() < 1)
