"""Turn YAML 1.2 text into entries, within stated limits."""

from pathlib import Path
from typing import Any

from ruamel.yaml import MappingNode, SequenceNode
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.reader import ReaderError

from peg_sdk.cell.entry import DocumentError, Entry, Problem
from peg_sdk.cell.yaml_loader import DECIMAL, LONG_BYTES, yaml_for
from peg_sdk.geometry.outline import MAX_POINTS

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 16
MAX_KEYS = 5000
MAX_VALUES = 3 * MAX_POINTS + 5000
"""Counted with every alias written out. The longest outline takes 150,000."""

_TOO_DEEP = f"nests deeper than the limit of {MAX_DEPTH}"
_TOO_MANY = f"has more than the limit of {MAX_VALUES:,} values"
_TOO_LONG = f"has a list or an outline of more than the limit of {MAX_POINTS:,} items"


def read_text(path: Path) -> bytes:
    """Read a file, but no more of it than it takes to see that it is too long."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DocumentError([Problem(str(path), "", f"cannot be read: {error.strerror}")]) from None


class Parser:
    """Parses one text.

    Attributes:
        problems: The repeated keys that were found.
    """

    def __init__(self, name: str, folder: Path, *, numbered: bool = True) -> None:
        """Take the text's name for messages, and whether those give line numbers."""
        self.problems: list[Problem] = []
        self._name, self._folder, self._numbered = name, folder, numbered
        self._yaml = yaml_for("")
        self._keys = self._values = 0

    def parse(self, text: bytes | str) -> Entry:
        """Return the text's one document.

        Raises:
            DocumentError: It is not YAML, or is past a limit.
        """
        if len(text) > MAX_BYTES:
            raise self._refusal(None, f"is longer than the limit of {MAX_BYTES // 2**20} MiB")
        try:
            node = self._compose(text)
            if node is None:
                return Entry(None, self._name, self._folder)
            return self._entry(node, (), node.start_mark)
        except MaxDepthExceededError as error:
            raise self._refusal(error.problem_mark, _TOO_DEEP) from None
        except ReaderError as error:
            message = f"is not plain text near byte {error.position}; save it as UTF-8"
            raise self._refusal(None, message) from None
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise self._refusal(mark, f"is not valid YAML: {_explain(error, text)}") from None

    def _compose(self, text: bytes | str) -> Any:
        yaml = self._yaml = yaml_for(text)
        yaml.max_depth = MAX_DEPTH + 1
        if len(text) > LONG_BYTES:
            self._survey(text)
        try:
            return yaml.compose(text)
        except AssertionError:  # As the library refuses a version.
            raise self._refusal(None, "asks for an unknown %YAML version; say 1.2") from None
        except (OverflowError, ValueError):  # As it meets a code beyond Unicode.
            message = "has a \\U escape that is no character; put that text in single quotes"
            raise self._refusal(None, message) from None

    def _survey(self, text: bytes | str) -> None:
        """Hold a long text to the limits as it streams by: libyaml's composer knows none."""
        values, items_so_far = 0, [0]  # The latter for each list or section that is open.
        for event in yaml_for(text).parse(text):
            if isinstance(event, CollectionEndEvent):
                items_so_far.pop()
                continue
            values += 1
            items_so_far[-1] += 1
            if items_so_far[-1] > MAX_POINTS:
                raise self._refusal(event.start_mark, _TOO_LONG)
            if values > MAX_VALUES + MAX_KEYS:
                raise self._refusal(event.start_mark, _TOO_MANY)
            if isinstance(event, CollectionStartEvent):
                items_so_far.append(0)
                if len(items_so_far) > MAX_DEPTH + 2:
                    raise self._refusal(event.start_mark, _TOO_DEEP)

    def _entry(self, node: Any, keys: tuple[str, ...], mark: Any) -> Entry:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._refusal(mark, _TOO_MANY)
        if len(keys) > MAX_DEPTH:
            raise self._refusal(mark, _TOO_DEEP)
        where = self._where(mark)
        if isinstance(node, MappingNode):
            return Entry(self._mapping(node, keys), where, self._folder)
        if isinstance(node, SequenceNode):
            items = [self._entry(item, (*keys, ""), item.start_mark) for item in node.value]
            return Entry(items, where, self._folder)
        return Entry(self._scalar(node), where, self._folder, node.value)

    def _mapping(self, node: Any, keys: tuple[str, ...]) -> dict[str, Entry]:
        self._keys += len(node.value)
        if self._keys > MAX_KEYS:
            raise self._refusal(node.start_mark, f"has more than the limit of {MAX_KEYS:,} keys")
        children: dict[str, Entry] = {}
        for key_node, value_node in node.value:
            key, mark = key_node.value, key_node.start_mark
            if not isinstance(key, str):
                raise self._refusal(mark, "has a key that is not a name")
            if key in children:
                message = f"is repeated; keep this one or the one at {children[key].where}"
                self.problems.append(Problem(self._where(mark), ".".join((*keys, key)), message))
            children[key] = self._entry(value_node, (*keys, key), mark)
        return children

    def _scalar(self, node: Any) -> Any:
        if node.ctag is DECIMAL:
            return float(node.value)
        if node.tag.rpartition(":")[2] in ("timestamp", "merge", "value"):  # YAML 1.1's.
            return node.value
        try:
            return self._yaml.constructor.construct_object(node)
        except (ValueError, LookupError):
            return node.value

    def _where(self, mark: Any) -> str:
        return f"{self._name}:{mark.line + 1}" if mark and self._numbered else self._name

    def _refusal(self, mark: Any, message: str) -> DocumentError:
        return DocumentError([Problem(self._where(mark), "", message)])


def _explain(error: Any, text: bytes | str) -> str:
    problem: str = getattr(error, "problem", None) or str(error).splitlines()[0]
    if "'\\t'" in problem:
        return "it has a tab; indent and separate with spaces"
    if "'`'" in problem:
        return "it has a backquote; remove the ``` lines that came with a pasted example"
    if "escape" in problem:
        return "it has a backslash that starts no escape; put the text in single quotes"
    if "\N{NO-BREAK SPACE}" in (text if isinstance(text, str) else text.decode(errors="replace")):
        return f"{problem}; replace its no-break spaces, which pasting brings, with plain ones"
    if (
        (start := getattr(error, "context_mark", None))
        and error.context
        and start.line != error.problem_mark.line
    ):
        return f"{problem}, {error.context} that begins on line {start.line + 1}"
    return problem
