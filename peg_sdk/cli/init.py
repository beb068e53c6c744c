"""`peg-skill init`."""

import os
import shlex
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from peg_sdk import InputError, write_whole
from peg_sdk.cli.output import say

TEMPLATES = Path(__file__).parent / "templates"
SENSOR_MOUNTS = {
    "elite": {"sensor_mm": "[0, 0, 25]", "compensated": "false".ljust(17)},
    "ur": {"sensor_mm": "[0, 0, 0]", "compensated": "true".ljust(17)},
}


def init(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("cell.yaml"),
    real: Annotated[bool, typer.Option("--real", help="For real devices, not the twin.")] = False,
    maker: Annotated[
        str | None,
        typer.Option(
            "--arm",
            metavar="elite|ur",
            help="With --real: an Elite with an ATI Net F/T (the default), or a UR arm.",
        ),
    ] = None,
) -> None:
    """Write a commented cell file to start from. An existing file is never overwritten."""
    if maker and not (real and maker in SENSOR_MOUNTS):
        raise InputError(f"--arm takes {' or '.join(SENSOR_MOUNTS)}, and goes with --real")
    maker = maker or "elite"
    parts = ("task", maker, "real") if real else ("task", "twin")
    task, *devices = ((TEMPLATES / f"{name}.yaml").read_text(encoding="utf-8") for name in parts)
    text = f"{task}\n{Template(''.join(devices)).substitute(SENSOR_MOUNTS[maker])}"
    if os.path.lexists(path):
        raise InputError(f"{path} exists and was left as it is; name another file")
    write_whole(path, text)
    step = "Fill in the addresses, then: peg-skill check" if real else "Next: peg-skill run"
    say(f"Wrote {path}. {step} {shlex.quote(str(path))}")
