"""Turn a part's CAD files into the keys that state the same geometry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import numpy as np

from peg_sdk.errors import SettingError
from peg_sdk.geometry.cad.source import Axis, Reading, Source, Unit
from peg_sdk.geometry.outline import FINEST, MAX_CORNERS
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.shape import blaming

FILE_KEYS = ("file", "hole_file")
_ABOUT = ("unit", "axis", "contour")
_OUTLINE_KEYS = ("size", "points", "corner_radius")
_SIZE_STEP = 5e-7
"""In metres. Sizes are rounded to it: 10.00003 mm would be in another range of an ISO fit."""


class _Unstated(float):
    """Tells a default from the same number when it is stated, which a file must not replace."""


NO_CHAMFER = _Unstated()


def keys_from_files(part: Any) -> dict[str, Any]:
    """Read the files that a `Part` names, and return the values to set in it.

    Those leave it naming none, so that no copy of it needs them.
    """
    keys: dict[str, Any] = {}
    notes = []
    for key in FILE_KEYS:
        if (source := _source(part, key)) is None:
            continue
        prefix = key.removesuffix("file")
        _require_no_outline(part, prefix)
        reading = _read(source, part.target_depth)
        first, *further = reading.prisms
        if further:
            raise source.fault(
                f"has a further pin or step {1e3 * further[0].start:.4g} mm from its end, within "
                f"the depth ({reading.how}); only one straight length is read, so check the depth"
            )
        with blaming(key):
            found = _outline_keys(first.ring)
        if getattr(part, f"{prefix}chamfer") is NO_CHAMFER:
            found["chamfer"] = first.chamfer
        keys |= {prefix + name: value for name, value in found.items()}
        keys |= dict.fromkeys((key, *(f"{key}_{about}" for about in _ABOUT)))
        notes.append(f"{source.path.name} ({reading.how})")
    return keys | {"read_from": ", ".join(notes)} if notes else {}


@contextmanager
def blaming_files(keys: dict[str, Any]) -> Iterator[None]:
    """Lay a fault in one of these keys at the door of the file that gave it."""
    try:
        yield
    except SettingError as error:
        if keys.get(error.field) is None:
            raise
        key = "hole_file" if error.field.startswith("hole_") else "file"
        raise SettingError(
            key, f"{error.field} as read from {keys['read_from']}: {error.problem}"
        ) from None


def _source(part: Any, key: str) -> Source | None:
    about = {name: getattr(part, f"{key}_{name}") for name in _ABOUT}
    if (path := getattr(part, key)) is None:
        if stated := [name for name, value in about.items() if value is not None]:
            raise SettingError(f"{key}_{stated[0]}", f"goes with {key}; remove it, or name one")
        return None
    for name, valid in (("unit", get_args(Unit)), ("axis", get_args(Axis))):
        if about[name] not in (None, *valid):
            raise SettingError(f"{key}_{name}", f"must be one of {', '.join(valid)}")
    return Source(Path(path).expanduser(), key, **about)


def _require_no_outline(part: Any, prefix: str) -> None:
    stated = [name for name in _OUTLINE_KEYS if getattr(part, prefix + name)]
    stated += ["shape"] * (getattr(part, f"{prefix}shape") not in (None, "polygon"))
    if stated:
        raise SettingError(prefix + stated[0], f"{prefix}file gives the outline too; keep one")
    if prefix and (part.fit or part.has_stated_clearance):
        raise SettingError("hole_file", "clearance_mm or fit gives the hole too; keep one of them")


def _read(source: Source, depth: float) -> Reading:
    source.check()
    if source.suffix == ".dxf":
        from peg_sdk.geometry.cad.drawing import read_drawing

        return read_drawing(source)
    from peg_sdk.geometry.cad.solid import read_bore, read_peg

    return read_peg(source, depth) if source.key == "file" else read_bore(source, depth)


def _outline_keys(ring: Array) -> dict[str, Any]:
    from peg_sdk.geometry.cad.contours import circle_of, rectangle_of
    from peg_sdk.geometry.thinning import centred_corners

    if circle := circle_of(ring):
        return {"shape": "circle", "size": _tidy(circle[1], _SIZE_STEP)}
    if (sizes := rectangle_of(ring)) is not None and sizes.min() >= 0.002:
        width, height = _tidy(sizes, _SIZE_STEP)
        if width == height:
            return {"shape": "square", "size": width}
        return {"shape": "rectangle", "size": (width, height)}
    corners = _tidy(centred_corners(ring, FINEST, 4 * MAX_CORNERS), _SIZE_STEP / 5)
    return {"shape": "polygon", "points": tuple(map(tuple, corners))}


def _tidy(numbers: Array | float, step: float) -> Any:
    return (np.round(np.round(np.divide(numbers, step)) * step, 9) + 0).tolist()
