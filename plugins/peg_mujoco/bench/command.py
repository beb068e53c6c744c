"""`peg-skill bench`."""

import json
import math
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from peg_mujoco.bench import nist, pallet_layout
from peg_mujoco.bench.episode import MAX_FORCE_N, Row, run_episode
from peg_mujoco.bench.outlines import NAMED_SHAPES, OWN_PART, RANDOM_SHAPE
from peg_mujoco.bench.pallet import run_pallet
from peg_mujoco.bench.report import print_report
from peg_mujoco.bench.suites import (
    SUITES,
    Episode,
    Suite,
    common_overrides,
    draw_overrides,
    suite_named,
)
from peg_mujoco.bench.summary import summarize
from peg_sdk import InputError, file_form, load_cell, parallel_map, write_whole
from peg_sdk.cli import JsonOption, Progress, SeedOption, SetOption, print_json, say

FORMAT = 1
_OUR_START = re.compile(rb'\{\s*"format": \d+,\s*"suite":')
ALL_SHAPES = ",".join(NAMED_SHAPES)


def bench(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help=f"One of {', '.join(SUITES)}.")],
    cell: Annotated[
        str, typer.Option("--cell", metavar="CELL", help="A cell file, or a shipped cell.")
    ] = "demo",
    episodes: Annotated[
        int, typer.Option(min=1, metavar="N", help="Their seeds count up from --seed.")
    ] = 100,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
    shapes: Annotated[
        str,
        typer.Option(
            metavar="A,B",
            help="The shapes that take turns. random draws polygons; own is the cell's part.",
        ),
    ] = ALL_SHAPES,
    flaws: Annotated[
        float,
        typer.Option(
            min=0.1,
            max=2,
            metavar="TIMES",
            help="Draw a shop suite's flaws this many times as big.",
        ),
    ] = 1.0,
    arm: Annotated[str, typer.Option(metavar="NAME", help="Or ur3e, ur5e or ur10e.")] = "ec66",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write JSON with a row for each episode.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes; by default one a core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Score a cell on a suite of simulated insertions.

    Its devices are replaced by twins, and its hole and part by drawn ones, except in `own`.
    """
    conditions = suite_named(suite, flaws, arm)
    if conditions.own and shapes not in (ALL_SHAPES, OWN_PART):
        raise InputError("--shapes: suite own inserts the cell's part; leave the option out")
    if (conditions.nist or conditions.pallet) and shapes != ALL_SHAPES:
        raise InputError(f"--shapes: suite {suite} inserts its own parts; leave the option out")
    if out is not None:
        _require_writable(out)
    own = overrides or []
    seeds = math.ceil(episodes / pallet_layout.HOLES) if conditions.pallet else episodes
    planned = _plan(conditions, cell, range(seed, seed + seeds), _shape_list(shapes), own)
    rows: list[Row] = []
    run = run_pallet if conditions.pallet else _run_alone
    results = parallel_map(run, planned, 1 if seeds == 1 else workers, cluster)
    with Progress(f"{suite} ({cell})", episodes) as progress, closing(results):
        successes = 0
        for new_rows in results:
            rows += new_rows
            successes += sum(row["success"] for row in new_rows)
            progress.update(len(rows), status=f"{successes} seated")

    words = ["peg-skill", "bench", suite, "--cell", cell]
    words += ["--shapes", shapes] if shapes != ALL_SHAPES else []
    words += ["--flaws", f"{flaws:g}"] if flaws != 1 else []
    words += ["--arm", arm] if arm != "ec66" else []
    words += [word for override in own for word in ("--set", override)]
    report = {"format": FORMAT, "suite": suite, "cell": cell, "seed": seed, "flaws": flaws}
    report |= _findings(rows, shlex.join(words), episodes)
    if as_json:
        print_json(report)
    else:
        print_report(report)
        has_drawn_parts = not (conditions.own or conditions.nist or conditions.pallet)
        if has_drawn_parts and shapes != OWN_PART and Path(cell).is_file():
            say(f"\nthe parts were drawn; --shapes {OWN_PART} inserts the one in {cell}")
    if out is not None:
        write_whole(out, json.dumps(report | {"rows": rows}, indent=1))


def _run_alone(episode: Episode) -> list[Row]:
    return [run_episode(episode)]


def _plan(
    suite: Suite, cell: str, seeds: range, shapes: Sequence[str], own: Sequence[str]
) -> Iterator[Episode]:
    """Check the cell and the overrides at once, then draw the episodes as they are needed."""
    common = common_overrides(suite, load_cell(cell))
    settings = load_cell(cell, common)
    shapes = nist.PARTS if suite.nist else shapes

    def draw(seed: int) -> Episode:
        drawn, fault = draw_overrides(suite, settings, seed, shapes)
        name = shapes[seed % len(shapes)] if suite.nist else None
        return Episode(cell, seed, (*common, *drawn, *own), fault, name)

    part = load_cell(cell, draw(seeds[0]).overrides).part
    if suite.own and part.read_from:  # So that no episode reads the CAD files again.
        own = (*own, f"part={json.dumps(file_form(part))}")
    return map(draw, seeds)


def _findings(rows: Sequence[Row], command: str, episodes: int) -> dict[str, Any]:
    misses = [
        {key: row[key] for key in ("seed", "shape", "failure", "reason")}
        | {"repeat": f"{command} --episodes 1 --seed {row['seed']}"}
        for row in rows
        if _went_wrong(row)
    ]
    return summarize(rows) | {
        "command": f"{command} --episodes {episodes} --seed {rows[0]['seed']}",
        "renderers": sorted({row["renderer"] for row in rows} - {None}),
        "misses": misses,
        **({"run": rows[0]["command"]} if len(rows) == 1 else {}),
    }


def _went_wrong(row: Row) -> bool:
    """With a fault in the scene, giving up gently is the right answer."""
    if not row["fault"]:
        return not row["success"]
    truth = row["truth"]
    return bool(
        row["false_success"] or truth["stray_contact"] or truth["peak_force_n"] > MAX_FORCE_N
    )


def _shape_list(text: str) -> list[str]:
    shapes, known = [name.strip() for name in text.split(",")], (*NAMED_SHAPES, RANDOM_SHAPE)
    if shapes != [OWN_PART] and (unknown := [name for name in shapes if name not in known]):
        raise InputError(
            f"--shapes: there is no shape {unknown[0]!r}; choose from {', '.join(known)}, "
            f"or give {OWN_PART} alone for the cell's part"
        )
    return shapes


def _require_writable(path: Path) -> None:
    """Find out now, not after the episodes have run."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--out: {path} must be a file in a folder that exists")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"--out: {path} is not writable; choose another file")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            if not _OUR_START.match(earlier.read(64)):
                raise InputError(f"--out: {path} exists and is no benchmark; choose another file")
