"""What `--video` and `--view` add to a run on a twin."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from peg_sdk import Cell, InputError, Listener

VideoOption = Annotated[
    Path | None,
    typer.Option("--video", metavar="FILE", help="Film the twin into an .mp4, .webp or .gif."),
]
ViewOption = Annotated[bool, typer.Option("--view", help="Watch the twin in a window.")]


class Watching(NamedTuple):
    """The values of the two options."""

    video: Path | None = None
    view: bool = False

    def check(self, cell: Cell) -> None:
        """Raise `InputError` if there is no twin to watch, or the film would replace a file."""
        if (self.video or self.view) and cell.world is None:
            raise InputError("--video and --view show a twin, and this cell has no world section")
        if self.video and self.video.is_file():
            raise InputError(f"{self.video} exists; delete it, or give --video another name")

    @contextmanager
    def listeners(self, cell: Cell) -> Iterator[list[Listener]]:
        """Yield the listeners for the skill; write the film after the block."""
        with ExitStack() as stack:
            listeners = []
            if self.video and cell.world:
                listeners.append(stack.enter_context(cell.world.film(self.video)))
            if self.view and cell.world:
                listeners.append(stack.enter_context(cell.world.view()))
            yield listeners
