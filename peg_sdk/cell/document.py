"""Read a YAML file, such as a cell or a recipe, into a settings class."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from attrs import evolve

from peg_sdk.cell.entry import OVERRIDE, DocumentError, Entry, Problem
from peg_sdk.cell.parsing import MAX_DEPTH, Parser, read_text
from peg_sdk.cell.reader import Reader
from peg_sdk.cell.registry import Registry, installed_plugins
from peg_sdk.cell.scalars import shown

FORMAT = 1
"""The version of a file whose settings class states no `FILE_FORMAT` of its own."""

Settings = TypeVar("Settings")


class Document:
    """A parsed file with its overrides applied, on its way to becoming settings.

    Attributes:
        root: The top-level section.
        problems: Faults found so far; `build` raises them together with its own.
        valid: After `build`, even one that failed, each value without a fault by its dotted key.
    """

    def __init__(
        self, text: bytes | str, name: str, folder: Path, overrides: Iterable[str] = ()
    ) -> None:
        """Parse `text`, which messages call `name` and whose relative paths start at `folder`.

        Raises:
            DocumentError: The text is not YAML, or is past a limit.
        """
        parser = Parser(name, folder)
        self.root = parser.parse(text)
        self.problems = parser.problems
        self.valid: dict[str, Any] = {}
        if not isinstance(self.root.value, dict):
            message = f"expected lines of `key: value`, found {shown(self.root)}"
            raise DocumentError([Problem(name, "", message)])
        self.root = evolve(self.root, where=name)
        self.override(overrides)

    @classmethod
    def from_file(cls, path: Path | str, overrides: Iterable[str] = ()) -> Self:
        """Parse a file."""
        return cls(read_text(Path(path)), str(path), Path(path).absolute().parent, overrides)

    def override(self, overrides: Iterable[str]) -> None:
        """Apply each "dotted.key=YAML", which replaces what is there; a later one wins.

        Relative paths in them start at the working folder.
        """
        for override in [overrides] if isinstance(overrides, str) else overrides:
            self._override(override)

    def format_for(self, cls: type) -> int:
        """Return the version that the document states, or 1.

        Raises:
            DocumentError: It is none that a file of `cls` has had.
        """
        newest, stated = format_of(cls), self.root.children.get("format")
        if stated is None:
            return 1
        for version in range(1, newest + 1):
            if stated.value in (version, str(version)):
                return version
        message = f"expected {newest}, found {shown(stated)}"
        if isinstance(stated.value, int) and stated.value > newest:
            message = (
                f"{shown(stated)} is newer than this peg-sdk reads ({newest}); upgrade peg-sdk"
            )
        raise DocumentError([Problem(stated.where, "format", message)])

    def fill_in(self, defaults: Mapping[str, Any]) -> None:
        """Merge sections, written as in a file, under what the document says."""
        self.root = self.root.over(Entry.of(defaults, self.root.where, self.root.folder))

    def note(self, key: str, message: str) -> None:
        """Add a fault, placed at a dotted key's line."""
        self.problems.append(Problem(self.root.nearest(key).where, key, message))

    def build(
        self,
        cls: type[Settings],
        *,
        kinds: Mapping[str, str] | None = None,
        registry: Registry | None = None,
    ) -> Settings:
        """Check the document against an attrs class, and return an instance in SI.

        Args:
            cls: Its fields are numbers, text, `Path`, `Literal`, enums, tuples, mappings, unions,
                further attrs classes and `Choice`.
            kinds: By dotted key, the kind of plugin that a `Choice` picks, if not its own name.
            registry: The installed plugins by default.

        Raises:
            DocumentError: With every fault.
        """
        self.format_for(cls)
        reader = Reader(registry or installed_plugins(), kinds or {})
        settings: Settings = reader.section(self.root.without("format"), cls, "")
        self.problems += reader.problems
        self.valid = reader.valid
        self.raise_problems()
        return settings

    def raise_problems(self) -> None:
        """Raise the faults noted so far, if there are any."""
        if self.problems:
            raise DocumentError(sorted(dict.fromkeys(self.problems), key=_reading_order))

    def _override(self, override: str) -> None:
        where = f"{OVERRIDE} {override if len(override) <= 60 else override[:60] + '...'}"
        key, equals, text = override.partition("=")
        keys = key.strip().split(".")
        if not equals or not all(keys) or len(keys) > MAX_DEPTH:
            self.problems.append(Problem(where, "", "expected KEY=VALUE, as in part.size_mm=25"))
            return
        parser = Parser(where, Path.cwd(), numbered=False)
        try:
            self.root = self.root.replaced(keys, parser.parse(text))
        except DocumentError as error:
            self.problems += error.problems
        self.problems += parser.problems


def format_of(cls: type) -> int:
    """Return the version in which a settings class is written."""
    return getattr(cls, "FILE_FORMAT", FORMAT)


def read_document(
    path: Path | str,
    cls: type[Settings],
    overrides: Iterable[str] = (),
    *,
    kinds: Mapping[str, str] | None = None,
    registry: Registry | None = None,
) -> Settings:
    """Read a file into an attrs class in one call; see `Document`."""
    return Document.from_file(path, overrides).build(cls, kinds=kinds, registry=registry)


def _reading_order(problem: Problem) -> tuple[bool, int]:
    line = problem.where.rpartition(":")[2]
    return (
        (True, 0)
        if problem.where.startswith(OVERRIDE)
        else (False, int(line) if line.isdecimal() else 0)
    )
