"""One live line on the terminal."""

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from peg_sdk.cli.output import printable

if TYPE_CHECKING:
    from rich.console import RenderableType


class Progress:
    """Shows a status, and a bar if there is a total, while its `with` block runs.

    It draws on stderr from a thread of its own, and only if that is a terminal. `update` merely
    stores its arguments, so a control loop may call it.
    """

    def __init__(self, title: str, total: int | None = None) -> None:
        self._title, self._total = title, total
        self._done, self._status = 0, ""
        self._stack = ExitStack()

    def update(
        self, done: int | None = None, *, total: int | None = None, status: str | None = None
    ) -> None:
        """Change what is shown; what is left out stays."""
        self._done = self._done if done is None else done
        self._total = self._total if total is None else total
        self._status = self._status if status is None else status

    def advance(self, count: int = 1) -> None:
        """Add to what is done."""
        self._done += count

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True)
            live = Live(
                get_renderable=self._draw,
                console=console,
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._stack.enter_context(live)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _draw(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        columns: list[RenderableType] = [Text(printable(self._title), style="bold")]
        if self._total:
            columns += [
                ProgressBar(self._total, self._done, width=30),
                Text(f"{self._done}/{self._total}"),
            ]
        line = Table.grid(padding=(0, 2))
        line.add_row(*columns, Text(printable(self._status)))
        return line
