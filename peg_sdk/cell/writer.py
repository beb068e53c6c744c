"""Turn settings back into what a file would say."""

from collections.abc import Mapping
from enum import Enum
from io import StringIO
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from peg_sdk.cell.annotations import fields_of
from peg_sdk.cell.document import format_of
from peg_sdk.cell.units import from_si
from peg_sdk.settings.cell import Choice
from peg_sdk.settings.fields import SettingInfo


def file_form(value: Any, info: SettingInfo | None = None) -> Any:
    """Return settings as dicts, lists and scalars, with a file's keys and units."""
    if isinstance(value, Choice):
        return {"type": value.type, **file_form(value.options)}
    if attrs.has(type(value)):
        fields = fields_of(value.__class__).items()
        return {key: file_form(getattr(value, field.name), field.info) for key, field in fields}
    if isinstance(value, Mapping):
        return {key: file_form(item, info) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [file_form(item, info) for item in value]
    if isinstance(value, np.generic):
        return file_form(value.item(), info)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Path):
        return str(value)
    if info and info.unit and isinstance(value, int | float):
        number = from_si(value, info)
        return int(number) if number.is_integer() else number
    return value


def dump_document(settings: Any) -> str:
    """Return YAML, with every default written out, that reads back as these settings."""
    return to_yaml({"format": format_of(type(settings)), **file_form(settings)})


def to_yaml(plain: Any) -> str:
    """Write dicts as indented sections and lists on one line."""
    yaml, stream = YAML(typ="safe", pure=True), StringIO()
    yaml.Representer = _Representer
    yaml.default_flow_style = False
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 4096
    yaml.dump(plain, stream)
    return stream.getvalue()


class _Representer(SafeRepresenter):
    def represent_sequence(self, tag: Any, sequence: Any, flow_style: Any = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)
