"""`peg-skill pretrain` and `peg-skill train`."""

import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

import typer

from peg_sdk.cli.options import SeedOption, SetOption
from peg_sdk.cli.output import say, warn
from peg_sdk.cli.progress import Progress
from peg_sdk.training.pipeline import Pipeline

LOG_PERIOD_S = 30.0
"""Between lines of progress where there is no terminal to redraw."""

RecipeArgument = Annotated[
    str,
    typer.Argument(
        metavar="[RECIPE]", help="A recipe file, or a shipped recipe: default, paper or seam."
    ),
]
OutOption = Annotated[
    Path, typer.Option(metavar="DIR", help="Where weights, curves and checkpoints go.")
]
DataOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="What `peg-skill collect` wrote.")
]
DeviceOption = Annotated[str, typer.Option(metavar="NAME", help="A torch device, such as cuda.")]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Start afresh, replacing earlier work in --out.")
]
PretrainedOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use these weights, and skip pretraining.")
]


def pretrain(
    recipe: RecipeArgument = "default",
    *,
    out: OutOption,
    data: DataOption = None,
    overrides: SetOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
    overwrite: OverwriteOption = False,
) -> None:
    """Pretrain a recipe's image encoder into OUT/pretrain. Repeat it to resume after a kill."""
    _run(Pipeline.pretrain, Pipeline(recipe, out, overrides or (), data, seed, device, overwrite))


def train(
    recipe: RecipeArgument = "default",
    *,
    out: OutOption,
    data: DataOption = None,
    pretrained: PretrainedOption = None,
    overrides: SetOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
    overwrite: OverwriteOption = False,
) -> None:
    """Train into OUT/train, pretraining first if need be. Repeat it to resume after a kill."""
    pipeline = Pipeline(recipe, out, overrides or (), data, seed, device, overwrite, pretrained)
    _run(Pipeline.train, pipeline)


def _run(stage: Callable[[Pipeline], Path], pipeline: Pipeline) -> None:
    newest: dict[str, dict[str, float]] = {}
    due = time.monotonic()

    def show(name: str, step: int, total: int, scalars: Mapping[str, float]) -> None:
        nonlocal due
        newest.setdefault(name, {}).update(scalars)
        status = "  ".join([name, *(f"{key} {value:.4g}" for key, value in newest[name].items())])
        progress.update(step, total=total, status=status)
        if not sys.stderr.isatty() and time.monotonic() >= due:
            due = time.monotonic() + LOG_PERIOD_S
            warn(f"{step}/{total}  {status}")

    pipeline.progress = show
    with Progress(str(pipeline.recipe)) as progress:
        weights = stage(pipeline)
    say(f"wrote {weights}")
