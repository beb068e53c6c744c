"""The JSON Schema of a cell file, from which editors complete and check keys."""

from pathlib import Path
from types import NoneType
from typing import Any, get_args

import attrs

from peg_sdk.cell.annotations import (
    alternatives,
    choices,
    fields_of,
    fixed_items,
    is_list,
    is_mapping,
)
from peg_sdk.cell.registry import Registry
from peg_sdk.cell.writer import file_form
from peg_sdk.settings.cell import CellSettings, Choice
from peg_sdk.settings.fields import SettingInfo

Schema = dict[str, Any]

_TYPES = {
    float: "number",
    int: "integer",
    bool: "boolean",
    str: "string",
    Path: "string",
    NoneType: "null",
}


def cell_schema(registry: Registry) -> Schema:
    """Describe a cell file, with the options of the registry's plugins."""
    schema = section_schema(CellSettings, registry)
    for section in ("tool", "mounts"):  # An arm's defaults may supply any part of these.
        _require_nothing(schema["properties"][section])
    versions = list(range(1, CellSettings.FILE_FORMAT + 1))
    schema["properties"] = {"format": {"enum": versions}, **schema["properties"]}
    schema["required"] += ["arm", "force_sensor"]
    dialect = "http://json-schema.org/draft-07/schema#"
    return {"$schema": dialect, "title": "peg-sdk cell", **schema}


def section_schema(cls: type, registry: Registry) -> Schema:
    """Describe a settings class, in a file's keys and units."""
    properties = {}
    for key, field in fields_of(cls).items():
        schema = properties[key] = _schema(field.annotation, field.info, key, registry)
        if field.info.help:
            schema["description"] = field.info.help
        if field.default is not attrs.NOTHING and field.default is not None:
            schema["default"] = file_form(field.default, field.info)
    return {
        "type": "object",
        "properties": properties,
        "required": [key for key, field in fields_of(cls).items() if field.required],
        "additionalProperties": False,
    }


def _schema(annotation: Any, info: SettingInfo, key: str, registry: Registry) -> Schema:
    def inner(item: Any) -> Schema:
        return _schema(item, info, key, registry)

    if len(members := alternatives(annotation)) > 1:
        return {"anyOf": list(map(inner, members))}
    if annotation is Choice:
        return _choice_schema(key, registry)
    if attrs.has(annotation):
        return section_schema(annotation, registry)
    if valid := choices(annotation):
        return {"enum": list(valid)}
    if items := fixed_items(annotation):
        length = {"minItems": len(items), "maxItems": len(items)}
        return {"type": "array", "items": list(map(inner, items)), **length}
    if is_list(annotation):
        return {"type": "array", "items": inner(get_args(annotation)[0])}
    if is_mapping(annotation):
        return {"type": "object", "additionalProperties": inner(get_args(annotation)[1])}
    schema: Schema = {"type": _TYPES[annotation]} if annotation in _TYPES else {}
    if annotation in (int, float) and info.between:
        schema["minimum"], schema["maximum"] = info.between
    return schema


def _choice_schema(kind: str, registry: Registry) -> Schema:
    components = registry.components(kind)
    names = {"enum": [component.name for component in components]}
    cases = []
    for component in components:
        options = section_schema(component.options, registry)
        picked = {"type": {"const": component.name}}
        options["properties"]["type"] = {"description": component.summary}
        cases.append({"if": {"properties": picked, "required": ["type"]}, "then": options})
    section: Schema = {"type": "object", "properties": {"type": names}}
    return {"anyOf": [section | {"allOf": cases} if cases else section, names]}


def _require_nothing(schema: Schema) -> None:
    schema.pop("required", None)
    for inner in [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]:
        _require_nothing(inner)
