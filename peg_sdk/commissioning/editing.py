"""Write measured values into a cell file, all or none."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import Reader

from peg_sdk.cell.document import Document
from peg_sdk.cell.loading import SHIPPED, find_cell, load_cell
from peg_sdk.cell.parsing import read_text
from peg_sdk.cell.slips import plainly_degrees
from peg_sdk.cell.writer import file_form
from peg_sdk.cell.yaml_loader import yaml_for
from peg_sdk.commissioning.splicing import spliced
from peg_sdk.errors import InputError
from peg_sdk.files import write_whole


def update_cell(
    cell: Path | str,
    changes: Mapping[str, Any],
    overrides: Iterable[str] = (),
    *,
    rehearse: bool = False,
) -> None:
    """Set values in a cell file, keeping its comments, layout and encoding.

    Args:
        cell: The file.
        changes: By dotted key, in the file's units.
        overrides: Applied while checking that the new file is valid, and not written.
        rehearse: Do everything but replace the file.

    Raises:
        InputError: The file cannot be changed, or would not be valid. It is as it was.
    """
    path = find_cell(cell).resolve()
    if path.parent == SHIPPED.resolve():
        raise InputError(f"{cell} is shipped with peg-sdk; make your own with `peg-skill init`")
    if not os.access(path, os.W_OK):
        raise InputError(f"{cell} is read-only")
    Document.from_file(cell).raise_problems()
    try:
        content = _changed_in_its_encoding(read_text(path), changes)
    except (ValueError, YAMLError) as error:
        raise InputError(f"{cell} cannot be changed: {error}") from None
    try:
        # Beside the cell, so that its relative paths hold.
        folder = Path(cell).absolute().parent
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".yaml") as trial:
            Path(trial.name).write_bytes(content)
            _require_valid(trial.name, str(cell), overrides)
        if not rehearse:
            write_whole(cell, content)
    except OSError as error:
        raise InputError(f"{cell} cannot be written: {error.strerror}") from None


def rounded(section: str, settings: Any, decimals: Mapping[str, int]) -> dict[str, Any]:
    """Return some keys of a settings object as changes, each to so many decimals."""
    plain = file_form(settings)
    changes = {}
    for key, places in decimals.items():
        value = (np.round(plain[key], places) + 0).tolist()  # + 0 mends -0.0.
        changes[f"{section}.{key}"] = plainly_degrees(section, value) if key == "rpy_deg" else value
    return changes


def _changed_in_its_encoding(content: bytes, changes: Mapping[str, Any]) -> bytes:
    encoding = str(Reader(content).encoding)
    whole = content.decode(encoding)
    text = whole.removeprefix("\N{BYTE ORDER MARK}")
    return (whole.removesuffix(text) + _changed(text, changes)).encode(encoding)


def _changed(text: str, changes: Mapping[str, Any]) -> str:
    expected = _plain(text)
    for key, value in changes.items():
        *sections, last = key.split(".")
        section = expected
        for depth, name in enumerate(sections, 1):
            if isinstance(section.get(name), str):  # `arm: elite` has no room for an option.
                section[name] = {"type": section[name]}
                text = spliced(text, sections[:depth], section[name])
            if not isinstance(section.get(name), dict):
                section[name] = {}
            section = section[name]
        section[last] = value
        text = spliced(text, [*sections, last], value)
        if _plain(text) != expected:
            raise ValueError(f"{key} shares a YAML anchor with another key; write it out in full")
    return text


def _plain(text: str) -> Any:
    """Parse, with every alias a copy. None if the text is not YAML."""
    try:
        return json.loads(json.dumps(yaml_for(text).load(text), default=str))
    except YAMLError:
        return None


def _require_valid(trial: str, name: str, overrides: Iterable[str]) -> None:
    try:
        load_cell(trial, overrides)
    except InputError as error:
        problems = str(error).replace(trial, name)
        raise InputError(f"{name} is unchanged, as it would not be valid:\n{problems}") from None
