"""How old a force reading is, judged by its values. A frozen sensor may still stamp them afresh."""

import numpy as np

from peg_sdk.geometry.rotation import Array

LEAST_NOISE = 1e-4
"""In N or N·m. Readings at rest that swing by less are a simulation's, or are rounded flat."""


class Freshness:
    """Watches the raw values.

    A sensor that is noisy at rest must change all the time, and so must each of its channels that
    is resolved too finely to repeat by chance, or that stands still beside one that is. A sensor
    that is quiet at rest must change while the arm moves, unless it is a twin with no noise.

    Attributes:
        renewal_s: For how long the sensor last held a value.
    """

    def __init__(self) -> None:
        self._is_noisy, self.renewal_s = False, 0.0
        self._lively = np.zeros(6, bool)
        self.restart()

    def restart(self) -> None:
        """Forget the last values, after a time in which none were watched."""
        self._last: Array = np.full(6, np.nan)
        self._changed_s: Array = np.zeros(6)

    def learn(self, readings: Array) -> None:
        """Take in raw readings at rest, shape (n, 6)."""
        jitter = np.abs(np.diff(readings, 2, axis=0)).max(axis=0) > LEAST_NOISE
        distinct = np.array([len(np.unique(channel)) for channel in readings.T])
        self._is_noisy |= bool(jitter.any() and distinct.max() > len(readings) / 2)
        is_fine = (jitter & (distinct == len(readings))).reshape(2, 3)
        is_dead = (distinct == 1).reshape(2, 3) & is_fine.any(axis=1, keepdims=True)
        is_dead[0] |= (distinct[:3] == 1) & is_fine.any()  # A sensor may lack torques, not forces.
        self._lively |= (is_fine | is_dead).ravel()

    def age(self, time_s: float, reading: Array, *, must_change: bool) -> float:
        """Return for how long values that should have changed have not.

        Args:
            time_s: Now.
            reading: Shape (6,).
            must_change: Whether even a quiet sensor should show something by now.
        """
        changed, is_watched = reading != self._last, self._is_noisy or must_change
        if is_watched and changed.any() and self._changed_s.any():
            self.renewal_s = time_s - float(self._changed_s.max())
        self._changed_s[changed | (not is_watched)] = time_s
        self._last = reading
        return time_s - float(self._changed_s[self._lively].min(initial=self._changed_s.max()))
