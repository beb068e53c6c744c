"""Windows that the curves of good parts would pass, with room for more like them."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from peg_sdk.errors import InputError
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.curve import Verdict
from peg_sdk.records.log.reader import RunLog
from peg_sdk.settings.seating import BOTTOM_ZONE, SHORTEST_WINDOW, ForceWindow
from peg_sdk.skill.judging import before_bottom, greatest_fall, within

FEWEST_RUNS = 5
"""Fewer say too little of how parts differ."""

DEVIATIONS, LEAST_MARGIN_N = 4.0, 1.5
"""A limit lies this many standard deviations from the runs' mean, and this far beyond them all."""

ENTRY = 0.0015
"""In m: for this far past the chamfers, the force is that of finding the way in."""

PIECE, MOST_PIECES = 0.001, 12
"""In m: the length of a window, unless that makes more than so many."""

ALIKE_N = 1.0
"""Neighbouring windows whose limits differ by no more are joined."""

DEPTH_ERROR = 0.00015
"""In m: how far another run's curve may be shifted."""

LEAST_CLICK_N = 4.0
"""A smaller fall may be friction letting go."""

CLICK_LEAD, CLICK_TAIL = 0.001, 0.0004
"""In m: a click's window takes in this much of its ramp, and of what follows its trough."""

CLICK_SPREAD = 0.001
"""In m: peaks that are further apart are not the same click."""


class GoodRun(NamedTuple):
    """An accepted part's curve, short of the bottom, and the depths of its hole's walls."""

    name: str
    depths: Array
    forces: Array
    walls: tuple[float, float]


def good_runs(sources: Iterable[Path]) -> list[GoodRun]:
    """Read every accepted insertion from logs, and from the logs in folders.

    Raises:
        InputError: One is missing, or is no run log.
    """
    found = (sorted(each.glob("*.mcap")) if each.is_dir() else [each] for each in sources)
    runs = []
    for path in dict.fromkeys(path.resolve() for paths in found for path in paths):
        for number, call in enumerate(RunLog(path), 1):
            if (curve := (call.result or {}).get("curve")) and curve["verdict"] == Verdict.GOOD:
                points = before_bottom(
                    1e-3 * np.array(curve["depth_mm"]), np.array(curve["force_n"])
                )
                top, bottom = (1e-3 * depth for depth in curve["walls_mm"])
                runs.append(GoodRun(f"call {number} of {path.name}", *points, (top, bottom)))
    return runs


def propose_windows(runs: Sequence[GoodRun]) -> list[ForceWindow]:
    """Return windows from the entry to the bottom, with a click if the runs have one.

    Raises:
        InputError: The runs are too few, or are not alike.
    """
    if len(runs) < FEWEST_RUNS:
        raise InputError(
            f"the logs hold {len(runs)} accepted insertions of a part with part.seating, and it "
            f"takes {FEWEST_RUNS}; state part.seating.force_n, and record more with `run --record`"
        )
    if odd := next((run for run in runs if run.walls != runs[0].walls), None):
        raise InputError(
            f"{odd.name} and {runs[0].name} differ in depth or chamfers; give one part's logs"
        )
    top, bottom = runs[0].walls
    start, end = _up(min(top + ENTRY, (top + bottom) / 2)), _down(bottom - BOTTOM_ZONE)
    if click := _click(runs, start):
        return [*_bands(runs, start, click.depth[0]), click, *_bands(runs, click.depth[1], end)]
    if bands := _bands(runs, start, end):
        return bands
    raise InputError("the hole is too shallow for a window; part.seating.force_n will do alone")


def _click(runs: Sequence[GoodRun], start: float) -> ForceWindow | None:
    top, bottom = runs[0].walls
    found = []
    for run in runs:
        depths, forces = within((start, bottom), run.depths, run.forces)
        peak, trough = greatest_fall(forces)
        found.append((depths[peak], depths[trough], forces[peak], forces[peak] - forces[trough]))
    at, troughs, peaks, falls = np.array(found).T
    clicks = (falls >= LEAST_CLICK_N) & (abs(at - np.median(at)) < CLICK_SPREAD)
    if clicks.mean() <= 0.5:
        return None
    if not clicks.all():
        raise InputError(
            f"most runs click at {1e3 * np.median(at):.1f} mm, but not "
            f"{runs[int(clicks.argmin())].name}; give the logs of good parts only"
        )
    depth = _up(max(at.min() - CLICK_LEAD, top)), _down(min(troughs.max() + CLICK_TAIL, bottom))
    return ForceWindow(
        depth=depth, force=_limits(peaks, peaks), click=round(float(falls.min()) / 2, 1)
    )


def _bands(runs: Sequence[GoodRun], start: float, end: float) -> list[ForceWindow]:
    if end - start < 2 * SHORTEST_WINDOW:
        return []
    count = min(max(round((end - start) / PIECE), 1), MOST_PIECES)
    bands: list[ForceWindow] = []
    for first, last in pairwise(map(_down, np.linspace(start, end, count + 1))):
        band = _band(runs, first, last)
        if bands and np.allclose(band.force, bands[-1].force, rtol=0, atol=ALIKE_N):
            band = _band(runs, bands.pop().depth[0], last)
        bands.append(band)
    return bands


def _band(runs: Sequence[GoodRun], first: float, last: float) -> ForceWindow:
    wider = first - DEPTH_ERROR, last + DEPTH_ERROR
    forces = [within(wider, run.depths, run.forces)[1] for run in runs]
    lowest, highest = np.array([(each.min(), each.max()) for each in forces]).T
    return ForceWindow(depth=(first, last), force=_limits(lowest, highest))


def _limits(lowest: Array, highest: Array) -> tuple[float, float]:
    least = min(lowest.mean() - DEVIATIONS * lowest.std(ddof=1), lowest.min() - LEAST_MARGIN_N)
    most = max(highest.mean() + DEVIATIONS * highest.std(ddof=1), highest.max() + LEAST_MARGIN_N)
    return max(math.floor(2 * least) / 2, 0.0), max(math.ceil(2 * most) / 2, LEAST_MARGIN_N)


def _down(depth: float) -> float:
    """Round to a tenth of a millimetre, as `_up` does the other way."""
    return math.floor(1e4 * depth + 1e-6) / 1e4


def _up(depth: float) -> float:
    return -_down(-depth)
