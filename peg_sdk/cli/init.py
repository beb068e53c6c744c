"""`peg-skill init`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import InputError, write_whole
from peg_sdk.cli.output import say

TEMPLATES = Path(__file__).parent / "templates"


def init(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("cell.yaml"),
    real: Annotated[
        bool,
        typer.Option(
            "--real", help="For an Elite arm, a RealSense and an ATI Net F/T, not the twin."
        ),
    ] = False,
) -> None:
    """Write a commented cell file to start from. An existing file is never overwritten."""
    parts = ("task.yaml", "real.yaml" if real else "twin.yaml")
    text = "\n".join((TEMPLATES / name).read_text(encoding="utf-8") for name in parts)
    if os.path.lexists(path):
        raise InputError(f"{path} exists and was left as it is; name another file")
    write_whole(path, text)
    step = "Fill in the addresses, then: peg-skill check" if real else "Next: peg-skill run"
    say(f"Wrote {path}. {step} {shlex.quote(str(path))}")
