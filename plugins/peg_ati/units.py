"""ATI's unit codes, which both protocols share."""

import math

import numpy as np

from peg_sdk import Array

_POUND = 4.4482216152605
_KILOGRAM = 9.80665

FORCE_UNITS = {
    "lbf": _POUND,
    "N": 1.0,
    "klbf": 1e3 * _POUND,
    "kN": 1e3,
    "kgf": _KILOGRAM,
    "gf": 1e-3 * _KILOGRAM,
}
"""Each unit in newtons, in the order of its code, from 1."""

TORQUE_UNITS = {
    "lbf-in": 0.0254 * _POUND,
    "lbf-ft": 0.3048 * _POUND,
    "Nm": 1.0,
    "Nmm": 1e-3,
    "kgf-cm": 1e-2 * _KILOGRAM,
    "kNm": 1e3,
}
"""Each unit in newton-metres, in the order of its code, from 1."""


def code_of(unit: str, units: dict[str, float]) -> int:
    """Return a unit's code."""
    return list(units).index(unit) + 1


def unit_of(code: int, units: dict[str, float]) -> str:
    """Invert `code_of`."""
    if not 1 <= code <= len(units):
        raise ValueError(f"the unit code {code} is unknown")
    return list(units)[code - 1]


def unit_sizes(force_unit: str, torque_unit: str) -> Array:
    """Return the SI size of each axis's unit, shape (6,)."""
    return np.repeat((FORCE_UNITS[force_unit], TORQUE_UNITS[torque_unit]), 3)


def counts_per_unit(per_force: float, per_torque: float) -> Array:
    """Return each axis's counts per unit, shape (6,)."""
    if not (1e-6 < per_force < math.inf and 1e-6 < per_torque < math.inf):
        raise ValueError(f"the counts per unit are {per_force:g} and {per_torque:g}")
    return np.repeat((float(per_force), float(per_torque)), 3)
