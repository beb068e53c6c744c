"""Read one number, word or path."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve

from peg_sdk.cell.annotations import choices, describe
from peg_sdk.cell.entry import Entry
from peg_sdk.cell.spelling import suggest
from peg_sdk.cell.units import to_si
from peg_sdk.settings.fields import SettingInfo

_LARGEST = 1e30
_SLIPS = {
    "mm": ("metres", 1e3),
    "mm_s": ("m/s", 1e3),
    "mm_s2": ("m/s²", 1e3),
    "ms": ("seconds", 1e3),
    "deg_s": ("rad/s", math.degrees(1)),
    "n_mm": ("N/m", 1e-3),
    "kg": ("grams", 1e-3),
}
"""For a key's unit: what is typed in its place, and the factor that mends it."""
_NO_CHARACTER = re.compile(r"[\x00\ud800-\udc7f\udd00-\udfff]")
"""What a YAML escape can spell, but no file name or address can hold."""


def read_scalar(entry: Entry, annotation: Any, info: SettingInfo) -> Any:
    """Return an entry's value in SI.

    Raises:
        ValueError: It is of the wrong type or implausible. The message is for the user.
    """
    if annotation is float and isinstance(entry.value, float):
        _check_range(entry, info)
        return to_si(entry.value, info)
    if annotation in (int, float) and isinstance(entry.value, str):
        with suppress(ValueError):  # Programs that write YAML or JSON often quote numbers.
            entry = evolve(entry, value=float(entry.value))
    value = entry.value
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    is_scalar = not isinstance(value, dict | list | None)
    if is_scalar and (valid := choices(annotation)):
        for choice, result in valid.items():
            is_same = choice == value and isinstance(choice, bool) == isinstance(value, bool)
            if is_same or str(choice).lower() == entry.text.lower():
                return result
        raise ValueError(f"{shown(entry)} is no choice; {suggest(entry.text, map(str, valid))}")
    if annotation is bool and isinstance(value, bool):
        return value
    if annotation in (str, Path) and _NO_CHARACTER.search(entry.text):
        raise ValueError(f"{shown(entry)} has an escape that is no character; use single quotes")
    if annotation is str and is_scalar:
        return entry.text
    if annotation is Path and is_scalar and entry.text:
        try:
            return (entry.folder / Path(entry.text).expanduser()).absolute()
        except RuntimeError:
            raise ValueError(f"{shown(entry)} starts in no user's home folder") from None
    if annotation in (int, float) and is_number:
        _check_range(entry, info)
        if annotation is float:
            return to_si(float(value), info)
        if value == int(value):
            return int(value)
    hint = _number_hint(entry.text, info) if annotation in (int, float) and not is_number else ""
    raise ValueError(f"expected {describe(annotation)}, found {shown(entry)}{hint}")


def shown(entry: Entry) -> str:
    """Describe what was typed, briefly."""
    if isinstance(entry.value, dict):
        return "a section"
    if isinstance(entry.value, list):
        return f"a list of {len(entry.value)}"
    if entry.value is None:
        return "null" if entry.text else "nothing"
    text = entry.text if len(entry.text) <= 40 else f"{entry.text[:40]}..."
    return repr(text) if isinstance(entry.value, str) else text


def _check_range(entry: Entry, info: SettingInfo) -> None:
    if not abs(entry.value) < _LARGEST:
        raise ValueError(f"{shown(entry)} is not a finite number of a plausible size")
    if info.between is None:
        return
    low, high = info.between
    if low <= entry.value <= high:
        return
    message = f"{shown(entry)} is outside {low:g} to {high:g}"
    other_unit, factor = _SLIPS.get(info.unit, ("", 1))
    if low <= entry.value * factor <= high:
        message += f"; if that is in {other_unit}, write {entry.value * factor:g}"
    raise ValueError(message)


def _number_hint(text: str, info: SettingInfo) -> str:
    if re.fullmatch(r"[-+]?[\d.]*,[\d.,]+", text):
        return "; use a decimal point, and no thousands separator"
    if re.search(r"\d", text):
        return "; write the number alone" + (", in the key's unit" if info.unit else "")
    return ""
