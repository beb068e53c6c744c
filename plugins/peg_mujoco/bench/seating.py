"""`peg-skill bench-seating`: are a cell's good parts accepted, and its faulty ones rejected?"""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from statistics import fmean
from typing import Annotated, Any

import numpy as np
import typer

from peg_mujoco.bench.episode import Row, run_episode
from peg_mujoco.bench.suites import SUITES, Episode, as_overrides, common_overrides
from peg_mujoco.options import WorldOptions
from peg_mujoco.resistance_options import CLICK_RISE, ResistanceOptions
from peg_sdk import CellSettings, InputError, file_form, load_cell, parallel_map
from peg_sdk.cli import (
    CellArgument,
    JsonOption,
    Progress,
    SeedOption,
    SetOption,
    print_json,
    print_table,
    say,
)

GOOD = "good"
OVERSIZE, UNDERSIZE = (2.0, 3.0), (0.0, 0.4)
"""The multiples of a good part's drag."""

OBSTRUCTION = (0.001, 0.002)
"""In m."""

WEAK_GRIP = (0.25, 0.9)
"""Of the seating force, at which an obstructed part slides in the fingers."""

_STREAM = 3
"""Sets a fault's draw apart from the others that are made from its seed."""


def bench_seating(
    cell: CellArgument,
    good: Annotated[int, typer.Option(min=0, metavar="N", help="How many good parts.")] = 200,
    faulty: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many faulty ones; the faults take turns.")
    ] = 200,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    as_json: JsonOption = False,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes; by default one a core.")
    ] = None,
) -> None:
    """Seat good and faulty parts on the twin, as suite own does, and count the verdicts."""
    episodes = plan(cell, overrides or [], range(seed, seed + good + faulty), good)
    rows: list[Row] = []
    results = parallel_map(run_episode, episodes, workers)
    with Progress(f"seating ({cell})", len(episodes)) as progress, closing(results):
        for row in results:
            rows.append(row)
            progress.update(len(rows))
    report = summarize(rows)
    if as_json:
        print_json(report)
    else:
        _print(report)


def plan(cell: str, own: Sequence[str], seeds: range, good: int) -> list[Episode]:
    """Return an episode for each seed: first the good parts, then the faults in turn.

    Raises:
        InputError: The cell is wrong, or its part is not seated by force.
    """
    common = (*own, *common_overrides(SUITES["own"], load_cell(cell, own)))
    settings = load_cell(cell, common)
    episodes = [Episode(cell, seed, common, None) for seed in seeds[:good]]
    names = list(draw_faults(settings, 0))
    for turn, seed in enumerate(seeds[good:]):
        fault = names[turn % len(names)]
        keys = {f"world.{key}": value for key, value in draw_faults(settings, seed)[fault].items()}
        episodes.append(Episode(cell, seed, (*common, *as_overrides(keys)), fault))
    return episodes


def draw_faults(settings: CellSettings, seed: int) -> dict[str, dict[str, Any]]:
    """Return the keys of `world` for each fault that the cell's part can have."""
    part, world = settings.part, settings.world and settings.world.options
    if part.seating is None or not isinstance(world, WorldOptions):
        raise InputError("the cell has no part.seating; `peg-skill bench own --cell` scores it")
    law = world.resistance or ResistanceOptions.expected_by(part.seating)
    rng = np.random.default_rng((seed, _STREAM))

    def resisting(**shares: float) -> dict[str, Any]:
        return {"resistance": file_form(law.scaled(**shares))}

    def stopped_by(thickness: float) -> dict[str, Any]:
        return {"obstruction_mm": round(1e3 * thickness, 2)}

    faults = {"obstructed": stopped_by(rng.uniform(*OBSTRUCTION))}
    if any(law.drag):
        faults["oversize"] = resisting(drag=rng.uniform(*OVERSIZE))
        faults["undersize"] = resisting(drag=rng.uniform(*UNDERSIZE))
    if law.click and law.click_depth:
        faults["no_click"] = resisting(click=0, latch=0)
        faults["half_latched"] = stopped_by(
            part.depth - law.click_depth + CLICK_RISE * rng.random()
        )
    if law.latch and part.seating.pull:
        faults["broken_latch"] = resisting(latch=0)
    if world.gripper:
        grip = round(part.seating.force * rng.uniform(*WEAK_GRIP), 1)
        faults["slipping"] = faults["obstructed"] | {"grip_force_n": max(grip, 1)}
    return faults


def summarize(rows: Sequence[Row]) -> dict[str, Any]:
    """Return the counts for each kind of part, and how to repeat each wrong verdict."""
    kinds: dict[str, list[Row]] = {}
    for row in rows:
        kinds.setdefault(row["fault"] or GOOD, []).append(row)
    wrong = [row for row in rows if (row["reported_success"] if row["fault"] else row["failure"])]
    return {
        "by_part": {kind: _figures(its_rows) for kind, its_rows in kinds.items()},
        "good_failed": sum(not row["fault"] for row in wrong),
        "faulty_accepted": sum(bool(row["fault"]) for row in wrong),
        "stray_contacts": sum(row["truth"]["stray_contact"] for row in rows),
        "misses": [{key: row[key] for key in ("fault", "reason", "command")} for row in wrong],
    }


def _figures(rows: Sequence[Row]) -> dict[str, Any]:
    endings = (
        f"{row['outcome']} {row.get('curve', {}).get('verdict', '')}".strip() for row in rows
    )
    return {
        "episodes": len(rows),
        "accepted": sum(row["reported_success"] for row in rows),
        "mean_duration_s": round(fmean(row["duration_s"] for row in rows), 2),
        "max_peak_force_n": max(row["truth"]["peak_force_n"] for row in rows),
        "endings": dict(Counter(endings).most_common()),
    }


def _print(report: dict[str, Any]) -> None:
    table: list[Sequence[object]] = [("part", "runs", "accepted", "mean s", "peak N", "endings")]
    for kind, figures in report["by_part"].items():
        *numbers, endings = figures.values()
        table.append((kind, *numbers, ", ".join(f"{n} {end}" for end, n in endings.items())))
    print_table(table)
    say(
        f"\nsimulated: {report['good_failed']} good parts failed, {report['faulty_accepted']} "
        f"faulty ones were accepted, and {report['stray_contacts']} runs touched something else"
    )
    for miss in report["misses"]:
        say(f"\n{miss['fault'] or GOOD}: {miss['reason']}\n  {miss['command']}")
