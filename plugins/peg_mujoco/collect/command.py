"""The command line of `peg-skill collect`."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from peg_mujoco.options import WorldOptions
from peg_sdk import InputError, file_form, load_cell, parallel_map
from peg_sdk.cli import Progress, SeedOption, SetOption, say

if TYPE_CHECKING:
    from peg_mujoco.collect.scenes import Source


def collect(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset's folder.")],
    frames: Annotated[
        int, typer.Option(min=1, max=10**8, metavar="N", help="How many images.")
    ] = 150_000,
    cell: Annotated[
        str | None,
        typer.Option(
            "--cell", metavar="CELL", help="Use this cell's part, tool and mount, not drawn ones."
        ),
    ] = None,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes; by default one a core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the dataset that is in the folder.")
    ] = False,
) -> None:
    """Collect training images by random exploration on the twin. Repeat a command to resume it."""
    from peg_mujoco.collect.shard import FRAMES_PER_SHARD, collect_shard
    from peg_sdk.records import DatasetWriter

    source = _load_source(cell, overrides or [])
    collect_shard(source, seed, (0, 1))  # Whatever cannot work fails before the folder is touched.
    recipe = {"seed": seed, **file_form(source)}
    writer = DatasetWriter(out, frames, FRAMES_PER_SHARD, recipe, overwrite=overwrite)
    missing = writer.missing()
    shards = parallel_map(partial(collect_shard, source, seed), missing.items(), workers, cluster)
    with closing(shards), Progress("collect", frames) as progress:
        progress.update(frames - sum(missing.values()))
        for (number, count), shard in zip(missing.items(), shards, strict=True):
            writer.write(number, shard)
            progress.advance(count)
    say(f"{out} holds {frames} frames, {sum(missing.values())} of them new")


def _load_source(cell: str | None, overrides: list[str]) -> "Source":
    from peg_mujoco.collect.scenes import Source
    from peg_mujoco.vision.backend import find_backend

    drawn = [each for each in overrides if each.startswith(("part", "hole", "mounts.camera"))]
    if cell is None and drawn:
        raise InputError(f"--set {drawn[0]} would be drawn anew in every scene; add --cell")
    settings = load_cell(cell or "blind", overrides)
    if settings.mounts is None or settings.mounts.camera is None:
        raise InputError(
            "collect needs the cell's mounts.camera; `peg-skill calibrate` measures it"
        )
    world = settings.world.options if settings.world else None
    if isinstance(world, WorldOptions) and (
        world.look != "training" or world.renderer == "raycast"
    ):
        raise InputError(
            "the ray-caster and the shifted look are kept for testing and never trained on; "
            "set world.look to training and world.renderer to auto"
        )
    if problem := find_backend().problem:
        raise InputError(
            f"collect needs OpenGL, as the ray-caster is never trained on, and it does not work "
            f"here ({problem}); on Debian or Ubuntu: apt install libegl1 libgl1-mesa-dri"
        )
    return Source(task=settings.task, mounts=settings.mounts, varied=cell is None)
