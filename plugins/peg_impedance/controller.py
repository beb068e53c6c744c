"""The adaptive impedance law."""

import numpy as np

from peg_impedance.gains import LOOP_GAIN, YIELDING_GAIN, choose_gains
from peg_impedance.options import ImpedanceOptions
from peg_sdk import (
    Array,
    ComplianceController,
    ContactModel,
    Context,
    StateError,
    Wrench,
    clip_norm,
)


class AdaptiveImpedance(ComplianceController):
    """Eqs. 14 to 16 of Ren et al., integrated by backward Euler.

    With x the set-point's deviation, positive out of the hole, f the contact force and f_r the
    reference force, along the hole:

        m x'' + b (x' - W) = f - f_r,    W <- W + eta (f - f_r) / b in each period

    W is the paper's Omega with the opposite sign, as its e is -x. Across the hole and in rotation:

        m x'' + b x' + k x = f

    The paper's Eq. 17 is not used: it drops the mass, and its force term has the wrong sign.
    """

    def __init__(
        self, options: ImpedanceOptions | None = None, context: Context | None = None
    ) -> None:
        self._options = options or ImpedanceOptions()
        self._contact: ContactModel | None = None

    def reset(self, contact: ContactModel) -> None:
        options = self._options
        self._contact = contact
        self._gains = gains = choose_gains(options, contact.stiffness, contact.timing)
        self._spring = np.array(
            [options.lateral_stiffness] * 2 + [0.0] + [options.rotational_stiffness] * 3
        )
        period, across = contact.timing.period_s, gains.damping
        if options.damping is None:
            across *= LOOP_GAIN / YIELDING_GAIN
        # The same ratio of stiffness to damping is as stable in rotation as in translation.
        turning = across * contact.rotational_stiffness / contact.stiffness[1]
        self._damping = np.array((across, across, gains.damping, turning, turning, turning))
        self._damping += self._spring * period
        # Every axis has the time constant m / b, which gives rotation its inertia.
        self._memory = options.mass / (options.mass + gains.damping * period)
        self._velocity = np.zeros(6)
        self._adaptation = 0.0

    def step(self, wrench: Wrench, deviation: Array, reference_force: float) -> Array:
        if self._contact is None:
            raise StateError("adaptive_impedance: call reset before step")
        damping, eta = self._gains
        force_error = float(wrench.force[2]) - reference_force

        # Wound up by an impact it would lift the peg off, and by a gap, land it hard.
        if force_error < reference_force:
            bound = reference_force / damping
            adapted = self._adaptation + eta * force_error / damping
            self._adaptation = min(max(adapted, -bound), bound)

        settled = (np.concatenate(wrench) - self._spring * deviation) / self._damping
        settled[2] = force_error / damping + self._adaptation
        velocity: Array = settled + self._memory * (self._velocity - settled)
        velocity[:3] = clip_norm(velocity[:3], self._contact.max_speed)
        self._velocity = velocity
        return velocity.copy()
