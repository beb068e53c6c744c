"""Turn a part's CAD files into the keys that state the same geometry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from peg_sdk.errors import InputError, SettingError
from peg_sdk.geometry.cad.source import Axis, Source, Unit

if TYPE_CHECKING:
    from peg_sdk.settings.part import Part

FILE_KEYS = ("file", "hole_file")
_ABOUT = ("unit", "axis", "contour")
_OUTLINE_KEYS = ("size", "points", "corner_radius")


class _Unstated(float):
    """Tells a default from the same number when it is stated, which a file must not replace."""


NO_CHAMFER = _Unstated()


def keys_from_files(part: "Part") -> dict[str, Any]:
    """Read the files that a `Part` names, and return the values to set in it.

    Those leave it naming none, so that no copy of it needs them.
    """
    keys: dict[str, Any] = {}
    notes = []
    for key in FILE_KEYS:
        if (source := _source(part, key)) is None:
            continue
        _require_no_outline(part, key.removesuffix("file"))
        found, how = _keys_from(source, part)
        keys |= found
        keys |= dict.fromkeys((key, *(f"{key}_{about}" for about in _ABOUT)))
        notes.append(f"{source.path.name} ({how})")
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


def _source(part: "Part", key: str) -> Source | None:
    about = {name: getattr(part, f"{key}_{name}") for name in _ABOUT}
    if (path := getattr(part, key)) is None:
        if stated := [name for name, value in about.items() if value is not None]:
            raise SettingError(f"{key}_{stated[0]}", f"goes with {key}; remove it, or name one")
        return None
    for name, valid in (("unit", get_args(Unit)), ("axis", get_args(Axis))):
        if about[name] not in (None, *valid):
            raise SettingError(f"{key}_{name}", f"must be one of {', '.join(valid)}")
    return Source(Path(path).expanduser(), key, **about)


def _require_no_outline(part: "Part", prefix: str) -> None:
    stated = [name for name in _OUTLINE_KEYS if getattr(part, prefix + name)]
    stated += ["shape"] * (getattr(part, f"{prefix}shape") not in (None, "polygon"))
    if stated:
        raise SettingError(prefix + stated[0], f"{prefix}file gives the outline too; keep one")
    if prefix and (part.fit or part.has_stated_clearance):
        raise SettingError("hole_file", "clearance_mm or fit gives the hole too; keep one of them")


def _keys_from(source: Source, part: "Part") -> tuple[dict[str, Any], str]:
    """Return what one file gives, and how it was understood. Its readers are slow to import."""
    source.check()
    from peg_sdk.geometry.cad.solid import read_bore, read_peg
    from peg_sdk.settings.prism_keys import feature_keys, outline_keys

    prefix = source.key.removesuffix("file")
    if source.suffix == ".dxf":
        from peg_sdk.geometry.cad.drawing import read_drawing

        prisms, how = read_drawing(source)
    elif prefix:
        depth = min(part.target_depth, part.hub.length) if part.hub else part.target_depth
        prisms, how = read_bore(source, depth, is_held=bool(part.hub))
    else:
        prisms, how = read_peg(source, part.target_depth, is_held=not part.hub)
    try:
        keys = outline_keys(prisms[0].ring) | ({} if prefix else feature_keys(prisms, part))
    except InputError as error:
        raise source.fault(f"({how}) {error}") from None
    if getattr(part, f"{prefix}chamfer") is NO_CHAMFER:
        keys["chamfer"] = min(it.chamfer for it in prisms[: len(keys.get("pins", ())) or 1])
    return {prefix + name: value for name, value in keys.items()}, how
