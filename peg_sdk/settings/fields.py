"""Declare a setting once, for Python, the cell file, help and the JSON Schema."""

import math
from typing import Any

import attrs
import numpy as np

from peg_sdk.errors import SettingError

UNITS: dict[str, tuple[float, str]] = {
    "": (1.0, ""),
    "mm": (1e-3, "m"),
    "mm_s": (1e-3, "m/s"),
    "mm_s2": (1e-3, "m/s²"),
    "deg": (math.pi / 180, "rad"),
    "deg_s": (math.pi / 180, "rad/s"),
    "s": (1.0, "s"),
    "ms": (1e-3, "s"),
    "hz": (1.0, "Hz"),
    "kg": (1.0, "kg"),
    "n": (1.0, "N"),
    "nm": (1.0, "N·m"),
    "n_mm": (1e3, "N/m"),
    "n_s_m": (1.0, "N·s/m"),
    "nm_rad": (1.0, "N·m/rad"),
}
"""For each suffix of a key in a file: its size in SI, and the name of that SI unit."""


@attrs.frozen
class SettingInfo:
    """What `setting` was told about a field."""

    help: str = ""
    unit: str = ""
    between: tuple[float, float] | None = None

    @property
    def scale(self) -> float:
        """What a number in a file is multiplied by to give SI."""
        return UNITS[self.unit][0]


def setting(
    default: Any = attrs.NOTHING,
    *,
    help: str,
    unit: str = "",
    between: tuple[float, float] | None = None,
) -> Any:
    """Declare a field of an attrs class whose Python value is SI and whose key has a unit.

    `speed: float = setting(0.025, unit="mm_s", between=(1, 250), help="...")` is
    `speed_mm_s: 25` in a file and `speed=0.025` in Python.

    Args:
        default: In SI. Left out, the setting is required.
        help: One sentence for `peg-skill plugins` and the JSON Schema.
        unit: A key of `UNITS`.
        between: The plausible range, in the file's unit, for the value or each of its numbers.
    """
    return attrs.field(
        default=default,
        converter=_as_tuples,
        validator=_check_range,
        metadata={SettingInfo: SettingInfo(help, unit, between)},
    )


def info_of(field: "attrs.Attribute[Any]") -> SettingInfo:
    """Return what is known of a field, whether or not `setting` declared it."""
    info: SettingInfo = field.metadata.get(SettingInfo, SettingInfo())
    return info


def key_of(field: "attrs.Attribute[Any]") -> str:
    """Return the field's key in a file."""
    unit = info_of(field).unit
    return f"{field.alias}_{unit}" if unit else field.alias


def _as_tuples(value: Any) -> Any:
    """Copy lists and arrays into tuples, so that settings compare, hash and cannot change."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


def _check_range(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    info = info_of(field)
    if value is None or isinstance(value, str) or info.between is None:
        return
    low, high = (bound * info.scale for bound in info.between)
    slack = 1e-9 * max(abs(low), abs(high), 1) * info.scale
    for number in np.ravel(value).tolist():
        if not low - slack <= number <= high + slack:
            unit = UNITS[info.unit][1]
            raise SettingError(field.alias, f"{number:g} is outside {low:g} to {high:g} {unit}")
