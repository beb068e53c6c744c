"""Read a YAML file, such as a cell or a recipe, into a settings class."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from attrs import evolve

from peg_sdk.cell.entry import DocumentError, Entry, Problem
from peg_sdk.cell.parsing import MAX_DEPTH, Parser, read_text
from peg_sdk.cell.reader import Reader
from peg_sdk.cell.registry import Registry, installed_plugins
from peg_sdk.cell.scalars import shown

FORMAT = 1

Settings = TypeVar("Settings")


class Document:
    """A parsed file with its overrides applied, on its way to becoming settings.

    Attributes:
        root: The top-level section, without `format`.
        problems: Faults found so far; `build` raises them together with its own.
        valid: After `build`, even one that failed, each value without a fault by its dotted key.
    """

    def __init__(
        self, text: bytes | str, name: str, folder: Path, overrides: Iterable[str] = ()
    ) -> None:
        """Parse `text`, which messages call `name` and whose relative paths start at `folder`.

        Each override is "dotted.key=YAML" and replaces what is there; a later one wins. Relative
        paths in them start at the working folder.

        Raises:
            DocumentError: The text is not YAML, is past a limit, or has a newer format.
        """
        parser = Parser(name, folder)
        self.root = parser.parse(text)
        self.problems = parser.problems
        self.valid: dict[str, Any] = {}
        if not isinstance(self.root.value, dict):
            message = f"expected lines of `key: value`, found {shown(self.root)}"
            raise DocumentError([Problem(name, "", message)])
        self.root = evolve(self.root, where=name)
        for override in [overrides] if isinstance(overrides, str) else overrides:
            self._override(override)
        self._check_format()

    @classmethod
    def from_file(cls, path: Path | str, overrides: Iterable[str] = ()) -> Self:
        """Parse a file."""
        return cls(read_text(Path(path)), str(path), Path(path).absolute().parent, overrides)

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
        reader = Reader(registry or installed_plugins(), kinds or {})
        settings: Settings = reader.section(self.root, cls, "")
        self.problems += reader.problems
        self.valid = reader.valid
        self.raise_problems()
        return settings

    def raise_problems(self) -> None:
        """Raise the faults noted so far, if there are any."""
        if self.problems:
            raise DocumentError(sorted(dict.fromkeys(self.problems), key=_reading_order))

    def _override(self, override: str) -> None:
        where = f"--set {override if len(override) <= 60 else override[:60] + '...'}"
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

    def _check_format(self) -> None:
        children = dict(self.root.children)
        version = children.pop("format", None)
        self.root = evolve(self.root, value=children)
        if version is None or version.value in (FORMAT, str(FORMAT)):
            return
        message = f"expected {FORMAT}, found {shown(version)}"
        if isinstance(version.value, int) and version.value > FORMAT:
            message = (
                f"{shown(version)} is newer than this peg-sdk reads ({FORMAT}); upgrade peg-sdk"
            )
        raise DocumentError([Problem(version.where, "format", message)])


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
        if problem.where.startswith("--set")
        else (False, int(line) if line.isdecimal() else 0)
    )
