"""What the annotations of a settings class say, for the reader, the help and the schema."""

from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import attrs

from peg_sdk.settings.fields import SettingInfo, info_of, key_of


class Field(NamedTuple):
    """One setting of a class. Its default is `attrs.NOTHING` if it has no fixed one."""

    name: str
    argument: str
    annotation: Any
    info: SettingInfo
    required: bool
    default: Any


@cache
def fields_of(cls: type) -> dict[str, Field]:
    """Return a class's settings by their keys in a file."""
    hints = get_type_hints(cls)
    return {
        key_of(field): Field(
            field.name,
            field.alias,
            hints.get(field.name, Any),
            info_of(field),
            field.default is attrs.NOTHING,
            _default(field.default),
        )
        for field in attrs.fields(cls)
        if field.init
    }


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """Return a union's members, or the annotation alone."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def choices(annotation: Any) -> dict[Any, Any]:
    """Map what a file may say to the Python value, for a `Literal` or an enum; else nothing."""
    if get_origin(annotation) is Literal:
        return {choice: choice for choice in get_args(annotation)}
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return {member.value: member for member in annotation}
    return {}


def fixed_items(annotation: Any) -> tuple[Any, ...] | None:
    """Return the annotations of a fixed-length tuple's items, or None for any other."""
    items = get_args(annotation)
    return items if get_origin(annotation) is tuple and Ellipsis not in items else None


def describe(annotation: Any) -> str:
    """Say in a few words what a file must hold for an annotation."""
    if len(members := alternatives(annotation)) > 1:
        return " or ".join(map(describe, members))
    if valid := choices(annotation):
        return " | ".join(map(str, valid))
    if items := fixed_items(annotation):
        return f"[{', '.join(map(describe, items))}]"
    if is_list(annotation):
        return f"[{describe(get_args(annotation)[0])}, ...]"
    words = {
        float: "number",
        int: "whole number",
        bool: "true | false",
        str: "text",
        Path: "path",
        NoneType: "null",
        Any: "anything",
    }
    if attrs.has(annotation) and len(keys := fields_of(annotation)) <= 4:
        return f"section of {', '.join(keys)}"
    return words.get(annotation, "section")


def is_list(annotation: Any) -> bool:
    """Whether a file holds it as a list."""
    return getattr(get_origin(annotation), "__name__", "") in ("tuple", "list", "Sequence")


def is_mapping(annotation: Any) -> bool:
    """Whether a file holds it as a section with keys of the user's choosing."""
    return getattr(get_origin(annotation), "__name__", "") in ("dict", "Mapping")


def _default(default: Any) -> Any:
    if not isinstance(default, attrs.Factory):  # type: ignore[arg-type]
        return default
    return attrs.NOTHING if default.takes_self else default.factory()
