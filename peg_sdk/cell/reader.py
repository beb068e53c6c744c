"""Build settings objects from entries, and collect every fault on the way."""

from collections.abc import Mapping
from types import NoneType
from typing import Any, get_args, get_origin

import attrs

from peg_sdk.cell.annotations import (
    alternatives,
    choices,
    describe,
    fields_of,
    fixed_items,
    is_list,
    is_mapping,
)
from peg_sdk.cell.entry import Entry, Problem
from peg_sdk.cell.registry import Registry
from peg_sdk.cell.scalars import read_scalar, shown
from peg_sdk.cell.spelling import suggest
from peg_sdk.errors import PluginError, SettingError
from peg_sdk.settings.cell import Choice
from peg_sdk.settings.fields import SettingInfo

INVALID: Any = object()
"""Stands for a value whose fault has been noted."""


class Reader:
    """Reads one document.

    Attributes:
        problems: The faults so far.
        valid: The valid values so far, by dotted key.
    """

    def __init__(self, registry: Registry, kinds: Mapping[str, str]) -> None:
        """Take the kind of plugin that each `Choice` picks, where that is not its key."""
        self.problems: list[Problem] = []
        self.valid: dict[str, Any] = {}
        self._registry, self._kinds = registry, kinds

    def section(self, entry: Entry, cls: type, key: str, default: Any = None) -> Any:
        """Build an attrs class. What the section leaves out comes from `default`, if it is one."""
        fields = fields_of(cls)
        arguments = {}
        if isinstance(default, cls):
            arguments = {field.argument: getattr(default, field.name) for field in fields.values()}
        hints = ""
        for name, child in entry.children.items():
            if field := fields.get(name):
                value = self._value(
                    child, field.annotation, field.info, join(key, name), field.default
                )
                arguments[field.argument] = value
                if value is not INVALID:
                    self.valid[join(key, name)] = value
            else:
                hint = suggest(name, fields)
                hints += hint
                self._note(child, join(key, name), f"unknown key; {hint}")
        for name, field in fields.items():
            if field.required and field.argument not in arguments:
                arguments[field.argument] = INVALID
                if f"mean {name}?" not in hints:
                    message = f"is missing ({describe(field.annotation)}). {field.info.help}"
                    self._note(entry, join(key, name), message.strip())
        if "did you mean" in hints or any(value is INVALID for value in arguments.values()):
            return INVALID
        try:
            return cls(**arguments)
        except SettingError as error:
            name = file_key(cls, error.field)
            return self._note(entry.nearest(name), join(key, name), error.problem)
        except (ValueError, TypeError) as error:  # As attrs' own validators raise.
            return self._note(entry, key, str(error.args[0] if error.args else error))

    def _value(
        self, entry: Entry, annotation: Any, info: SettingInfo, key: str, default: Any = None
    ) -> Any:
        if annotation is float:  # An outline has many, so they take the short way.
            return self._scalar(entry, annotation, info, key)
        members = alternatives(annotation)
        if entry.value is None and NoneType in members:
            return None
        candidates = [member for member in members if member is not NoneType]
        candidates.sort(key=lambda member: member is str)  # Any scalar passes for text.
        noted = len(self.problems)
        for member in candidates:
            value = self._single(entry, member, info, key, default)
            if len(candidates) == 1 or len(self.problems) == noted:
                return value
            faults = self.problems[noted:]
            del self.problems[noted:]
            if not faults[0].message.startswith("expected") and not choices(member):
                self.problems += faults  # The right kind of value, with a fault of its own.
                return INVALID
        return self._mismatch(entry, annotation, key)

    def _single(
        self, entry: Entry, annotation: Any, info: SettingInfo, key: str, default: Any
    ) -> Any:
        if annotation is Any:
            return entry.plain
        if annotation is Choice:
            return self._choice(entry.as_section(), key)
        if attrs.has(annotation):
            if isinstance(entry.value, dict | None):
                return self.section(entry, annotation, key, default)
        elif is_list(annotation):
            if isinstance(entry.value, list):
                return self._list(entry, annotation, info, key)
        elif is_mapping(annotation):
            if isinstance(entry.value, dict):
                item = get_args(annotation)[1]
                values = {
                    name: self._value(child, item, info, join(key, name))
                    for name, child in entry.children.items()
                }
                return INVALID if INVALID in values.values() else values
        else:
            return self._scalar(entry, annotation, info, key)
        return self._mismatch(entry, annotation, key)

    def _scalar(self, entry: Entry, annotation: Any, info: SettingInfo, key: str) -> Any:
        try:
            return read_scalar(entry, annotation, info)
        except ValueError as error:
            return self._note(entry, key, str(error))

    def _list(self, entry: Entry, annotation: Any, info: SettingInfo, key: str) -> Any:
        items = fixed_items(annotation) or get_args(annotation)[:1] * len(entry.value)
        if len(items) != len(entry.value):
            return self._mismatch(entry, annotation, key)
        values = [
            self._value(child, item, info, key)
            for child, item in zip(entry.value, items, strict=True)
        ]
        if INVALID in values:
            return INVALID
        return values if get_origin(annotation) is list else tuple(values)

    def _choice(self, entry: Entry, key: str) -> Any:
        kind = self._kinds.get(key, key.rpartition(".")[2])
        options = dict(entry.children)
        picked = options.pop("type", None)
        if picked is None or not isinstance(picked.value, str):
            names = ", ".join(component.name for component in self._registry.components(kind))
            return self._note(
                picked or entry, join(key, "type"), f"must name a plugin; valid: {names}"
            )
        try:
            component = self._registry.component(kind, picked.value)
        except PluginError as error:
            return self._note(picked, join(key, "type"), str(error))
        value = self.section(attrs.evolve(entry, value=options), component.options, key)
        return INVALID if value is INVALID else Choice(component.name, value)

    def _mismatch(self, entry: Entry, annotation: Any, key: str) -> Any:
        return self._note(entry, key, f"expected {describe(annotation)}, found {shown(entry)}")

    def _note(self, entry: Entry, key: str, message: str) -> Any:
        self.problems.append(Problem(entry.where, key, message))
        return INVALID


def join(key: str, name: str) -> str:
    """Extend a dotted key."""
    return f"{key}.{name}" if key and name else key or name


def file_key(cls: Any, field: str) -> str:
    """Turn a dotted path of Python names, such as "safety.max_force", into the file's keys."""
    head, _, rest = field.partition(".")
    for key, known in fields_of(cls).items() if attrs.has(cls) else ():
        if head in (known.name, known.argument):
            return join(key, file_key(alternatives(known.annotation)[0], rest))
    return field
