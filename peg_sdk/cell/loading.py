"""Cell files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from peg_sdk.cell.annotations import fields_of
from peg_sdk.cell.checks import (
    Fault,
    choices_of,
    default_plugins,
    limit_faults,
    stated_timing,
    task_faults,
    wiring_faults,
)
from peg_sdk.cell.document import Document
from peg_sdk.cell.entry import DocumentError
from peg_sdk.cell.migration import read_upgraded
from peg_sdk.cell.reader import file_key, join
from peg_sdk.cell.registry import Registry, installed_plugins
from peg_sdk.cell.slips import unit_slips
from peg_sdk.cell.spelling import suggest
from peg_sdk.cell.writer import dump_document
from peg_sdk.errors import InputError, PluginError, SettingError
from peg_sdk.settings.cell import CellSettings

SHIPPED = Path(__file__).parent / "cells"


def find_cell(cell: Path | str) -> Path:
    """Return the file at a path or, if there is none, the shipped cell of that name."""
    path = Path(cell)
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.yaml"))}
    if str(cell) in shipped and not path.is_file():
        return shipped[str(cell)]
    if not path.exists():
        hint = suggest(str(cell), shipped)
        raise InputError(f"{cell} is neither a file nor a shipped cell; {hint}")
    return path


def load_cell(
    cell: Path | str, overrides: Iterable[str] = (), *, registry: Registry | None = None
) -> CellSettings:
    """Read and check a cell file. Nothing is built or opened, and no heavy library is imported.

    Args:
        cell: A path, or the name of a shipped cell: "demo", "shop", "pallet", "paper" or "blind".
        overrides: Each "dotted.key=YAML", in the file's keys and units.
        registry: The installed plugins by default.

    Raises:
        DocumentError: With the file, line and key of every fault.
    """
    registry = registry or installed_plugins()
    document = read_upgraded(find_cell(cell), overrides)
    _fill_in_defaults(document, registry)
    try:
        settings = document.build(CellSettings, registry=registry)
        faults = [*cell_faults(settings, registry), *unit_slips(settings)]
    except DocumentError as error:
        document.problems += error.problems
        faults = list(_faults_among_valid_sections(document))
    for key, message in faults:
        document.note(key, message)
    document.raise_problems()
    return settings


def dump_cell(settings: CellSettings) -> str:
    """Return the text of a cell file, every default written out, that loads as these settings."""
    return dump_document(settings)


def cell_faults(settings: CellSettings, registry: Registry) -> Iterator[Fault]:
    """Find where sections that are each valid do not suit one another."""
    yield from limit_faults(settings)
    if wiring := list(wiring_faults(settings, registry)):
        yield from wiring
        return
    timing = stated_timing(settings, registry)
    if timing and settings.tool:
        yield from task_faults(settings.task, settings.safety, timing)
    for kind, choice in choices_of(settings).items():
        component = registry.component(kind, choice.type)
        try:
            if component.check:
                component.check(choice.options, settings, timing)
        except SettingError as error:
            yield _blamed_key(kind, component.options, error.field), error.problem
        except InputError as error:
            yield kind, str(error)


def _faults_among_valid_sections(document: Document) -> Iterator[Fault]:
    stated = {"part", "hole"} | {"safety", "skill"} & document.root.children.keys()
    if stated <= document.valid.keys():
        yield from limit_faults(CellSettings(**{key: document.valid[key] for key in stated}))


def _blamed_key(kind: str, options: type, field: str) -> str:
    """A plugin's check names one of its own options, or a setting of the cell."""
    head = field.partition(".")[0]
    is_own = any(known.name == head for known in fields_of(options).values())
    if not is_own and head in fields_of(CellSettings):
        return file_key(CellSettings, field)
    return join(kind, file_key(options, field))


def _fill_in_defaults(document: Document, registry: Registry) -> None:
    # A heading whose lines are all commented out is null in YAML.
    sections = {
        key: entry
        for key, entry in document.root.children.items()
        if entry.value is not None or key not in ("safety", "skill")
    }
    document.root = evolve(document.root, value=sections)
    if "arm" in sections:
        name = sections["arm"].as_section().nearest("type").text
        with suppress(PluginError):  # Reading the section reports it.
            document.fill_in(registry.component("arm", name).cell_defaults)
    camera = document.root.children.get("camera")
    plugins = default_plugins(has_camera=camera is not None and camera.value is not None)
    document.fill_in({kind: {"type": name} for kind, name in plugins.items()})
