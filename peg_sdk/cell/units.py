"""Numbers between a file's units and SI, without the noise of binary fractions."""

from peg_sdk.settings.fields import SettingInfo


def to_si(number: float, info: SettingInfo) -> float:
    """Convert so that 0.3 mm equals Python's 0.0003, and 3 degrees `math.radians(3)`."""
    scaled = number * info.scale
    return scaled if info.scale == 1 or info.unit.startswith("deg") else _tidy(scaled)


def from_si(number: float, info: SettingInfo) -> float:
    """Return the shortest number that `to_si` turns back into this one."""
    scaled = number / info.scale
    return _tidy(scaled) if to_si(_tidy(scaled), info) == number else scaled


def _tidy(number: float) -> float:
    return float(f"{number:.15g}")
