"""A parsed document in which every value remembers where it was written."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve, frozen

from peg_sdk.errors import InputError

MAX_PROBLEMS_SHOWN = 30
OVERRIDE = "--set"
"""Begins the `where` of what is not in the file."""


class Problem(NamedTuple):
    """One fault: its file and line (or its `--set`), its dotted key, and what is wrong."""

    where: str
    key: str
    message: str

    def __str__(self) -> str:
        return ": ".join(part for part in self if part)


class DocumentError(InputError):
    """Everything that is wrong with a cell or recipe.

    Attributes:
        problems: Each with `where`, `key` and `message`.
    """

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:MAX_PROBLEMS_SHOWN]]
        hidden = len(self.problems) - len(lines)
        return "\n".join([*lines, f"and {hidden} more"] if hidden else lines)


@frozen
class Entry:
    """One value of a document.

    Attributes:
        value: A scalar, a list of entries, or a dict of them.
        where: For messages, such as "cell.yaml:12".
        folder: Where a relative path in it starts.
        text: A scalar as it was typed, so that a serial number keeps its leading zero.
    """

    value: Any
    where: str
    folder: Path
    text: str = ""

    @classmethod
    def of(cls, plain: Any, where: str, folder: Path) -> "Entry":
        """Wrap mappings, sequences and scalars that come from Python."""
        if isinstance(plain, Mapping):
            children = {str(key): cls.of(item, where, folder) for key, item in plain.items()}
            return cls(children, where, folder)
        if isinstance(plain, list | tuple):
            return cls([cls.of(item, where, folder) for item in plain], where, folder)
        return cls(plain, where, folder, str(plain))

    @property
    def children(self) -> dict[str, "Entry"]:
        """A mapping's entries; none for any other value."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def plain(self) -> Any:
        """The value as dicts, lists and scalars."""
        if isinstance(self.value, list):
            return [item.plain for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain for key, item in self.value.items()}
        return self.value

    def nearest(self, key: str) -> "Entry":
        """Return the entry at a dotted key or, if it was left out, the section that lacks it."""
        head, _, rest = key.partition(".")
        return self.children[head].nearest(rest) if head in self.children else self

    def replaced(self, keys: Sequence[str], new: "Entry") -> "Entry":
        """Return a copy with `new` at a path of keys, making the sections on the way."""
        if not keys:
            return new
        child = self.children.get(keys[0], evolve(new, value={}))
        return evolve(
            self, value={**self.as_section().children, keys[0]: child.replaced(keys[1:], new)}
        )

    def without(self, key: str) -> "Entry":
        """Return a copy of a section that lacks one key."""
        kept = {name: child for name, child in self.children.items() if name != key}
        return evolve(self, value=kept)

    def as_section(self) -> "Entry":
        """Spell `policy: servo` out as `policy: {type: servo}`."""
        return evolve(self, value={"type": self}) if isinstance(self.value, str) else self

    def over(self, defaults: "Entry") -> "Entry":
        """Fill in what this leaves out. The defaults of one plugin never go to another."""
        if not isinstance(self.value, dict):
            return self
        own, fallback = self.children, defaults.children
        if "type" in own and "type" in fallback and own["type"].value != fallback["type"].value:
            return self
        merged = {
            key: item.over(fallback[key]) if key in fallback else item for key, item in own.items()
        }
        return evolve(self, value={**fallback, **merged})
