"""Print text as text: no markup is read from it, and no control code reaches the terminal."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from itertools import zip_longest
from typing import Any, TextIO

from attrs import define


@define
class _JsonOutput:
    stream: TextIO
    is_written: bool = False


_json_output: ContextVar[_JsonOutput | None] = ContextVar("json_output", default=None)


def printable(text: object) -> str:
    """Spell out every control character but the newline."""
    return re.sub(
        r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]",
        lambda match: ascii(match[0])[1:-1],
        str(text),
    )


def say(text: object = "") -> None:
    """Print a result on stdout; under `--json` it goes to stderr."""
    print(printable(text), flush=True)


def warn(text: object) -> None:
    """Print on stderr."""
    print(printable(text), file=sys.stderr, flush=True)


def print_json(fields: Mapping[str, Any]) -> None:
    """Print the command's one JSON object on stdout. Under `--json`, any after it is dropped."""
    output = _json_output.get() or _JsonOutput(sys.stdout)
    if not output.is_written:
        print(json.dumps(fields), file=output.stream, flush=True)
        output.is_written = True


def print_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Print rows in aligned columns; a heading is just the first row."""
    texts = [[printable(item) for item in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*texts, fillvalue="")]
    for row in texts:
        say(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


@contextmanager
def command_output(*, json_only: bool) -> Iterator[list[str]]:
    """Keep a full disk or a closed pipe from breaking into a command, which may be moving an arm.

    Args:
        json_only: Send to stderr whatever anything but `print_json` prints, C code and children
            included.

    Yields:
        Why stdout could not be written, each time that it could not.
    """
    failures: list[str] = []
    with ExitStack() as stack:
        if sys.__stderr__ and sys.__stderr__ is sys.stderr:
            errors = stack.enter_context(_unfailing(sys.stderr, []))
            stack.enter_context(redirect_stderr(errors))
        stream = sys.stdout
        if sys.__stdout__ and sys.__stdout__ is sys.stdout:
            stream = stack.enter_context(_unfailing(sys.stdout, failures))
            if json_only:
                os.dup2(2, 1)
                stack.callback(os.dup2, stream.fileno(), 1)
        if json_only:
            stack.callback(_json_output.reset, _json_output.set(_JsonOutput(stream)))
        stack.enter_context(redirect_stdout(sys.stderr if json_only else stream))
        yield failures


class _UnfailingFile(io.FileIO):
    def __init__(self, descriptor: int, failures: list[str]) -> None:
        super().__init__(descriptor, "w")
        self._failures = failures

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self._failures.append(str(error.strerror))
            return len(data)


def _unfailing(stream: TextIO, failures: list[str]) -> TextIO:
    stream.flush()
    file = io.BufferedWriter(_UnfailingFile(os.dup(stream.fileno()), failures))
    return io.TextIOWrapper(file, stream.encoding, stream.errors, line_buffering=True)
