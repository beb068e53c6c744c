"""Read a cell of an earlier format as today's."""

from collections.abc import Iterable
from pathlib import Path

from peg_sdk.cell.document import Document
from peg_sdk.cell.entry import OVERRIDE, Entry
from peg_sdk.cell.scalars import shown
from peg_sdk.settings.cell import CellSettings


def read_upgraded(path: Path, overrides: Iterable[str]) -> Document:
    """Parse a cell file and apply overrides. Those state no format, so any format's keys do.

    Raises:
        DocumentError: It is not YAML, is past a limit, or has a newer format.
    """
    document = Document.from_file(path)
    version = document.format_for(CellSettings)
    if version > 1 and _seam_chamfer(document):
        document.note("locator.chamfer_mm", f"is part.hole_chamfer_mm in format {version}; move it")
    _move_chamfer(document)
    document.override(overrides)
    _move_chamfer(document)
    return document


def _seam_chamfer(document: Document) -> Entry | None:
    """In format 1 the default locator had the option. Another one's `chamfer_mm` is its own."""
    locator = document.root.children.get("locator")
    options = locator.children if locator else {}
    is_seam = "type" not in options or options["type"].value == "seam"
    return options.get("chamfer_mm") if is_seam else None


def _move_chamfer(document: Document) -> None:
    if (old := _seam_chamfer(document)) is None:
        return
    part = document.root.children.get("part")
    new = part.children.get("hole_chamfer_mm") if part else None
    if new and new.plain != old.plain and _is_override(new) == _is_override(old):
        document.note(
            "locator.chamfer_mm",
            f"is the older name of part.hole_chamfer_mm, but says {shown(old)} where that says "
            f"{shown(new)}; keep only part.hole_chamfer_mm",
        )
    elif part and part.children:
        document.root = document.root.replaced(["part", "hole_chamfer_mm"], old)
    locator = document.root.children["locator"].without("chamfer_mm")
    document.root = document.root.replaced(["locator"], locator)


def _is_override(entry: Entry) -> bool:
    return entry.where.startswith(OVERRIDE)
