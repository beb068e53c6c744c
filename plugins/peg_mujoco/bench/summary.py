"""Turn the episodes' rows into a suite's figures."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean
from typing import Any

from peg_mujoco.bench.episode import MAX_FORCE_N, Row

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: int, episodes: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a success rate."""
    center = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (episodes - successes) / episodes + _Z**2 / 4)
    total = episodes + _Z**2
    return max(0.0, (center - spread) / total), min(1.0, (center + spread) / total)


def summarize(rows: Sequence[Row]) -> dict[str, Any]:
    """Return the figures for all episodes, and for each shape, kind of start and fault."""
    successes = [row for row in rows if row["success"]]
    phases = dict.fromkeys(phase for row in successes for phase in row["phase_s"])
    summary = _figures(rows) | {
        "over_force": sum(row["truth"]["peak_force_n"] > MAX_FORCE_N for row in rows),
        "stray_contacts": sum(row["truth"]["stray_contact"] for row in rows),
        "mean_check_s": round(fmean(row["check_s"] for row in rows), 3),
        "mean_phase_s": {
            phase: round(fmean(row["phase_s"].get(phase, 0) for row in successes), 3)
            for phase in phases
        },
        "by_shape": _grouped(rows, lambda row: row["shape"]),
        "by_start": _grouped(rows, lambda row: "in_view" if row["in_view"] else "out_of_view"),
    }
    if faulty := [row for row in rows if row["fault"]]:
        summary |= {"by_fault": _grouped(faulty, lambda row: row["fault"])} | _obstructions(faulty)
    return summary


def _figures(rows: Sequence[Row]) -> dict[str, Any]:
    """Time is averaged over successes, and true peak force over all episodes."""
    durations = [row["duration_s"] for row in rows if row["success"]]
    peaks = [row["truth"]["peak_force_n"] for row in rows]
    return {
        "episodes": len(rows),
        "successes": len(durations),
        "success_rate": round(len(durations) / len(rows), 4),
        "wilson_95": [round(bound, 4) for bound in wilson_interval(len(durations), len(rows))],
        "false_successes": sum(row["false_success"] for row in rows),
        "mean_duration_s": round(fmean(durations), 3) if durations else None,
        "mean_peak_force_n": round(fmean(peaks), 2),
        "max_peak_force_n": max(peaks),
        "failures": dict(Counter(row["failure"] for row in rows if row["failure"]).most_common()),
    }


def _grouped(rows: Sequence[Row], key: Callable[[Row], str]) -> dict[str, Any]:
    names = sorted({key(row) for row in rows})
    return {name: _figures([row for row in rows if key(row) == name]) for name in names}


def _obstructions(rows: Sequence[Row]) -> dict[str, Any]:
    """Find the thinnest obstruction that was caught along with every thicker one."""
    obstructed = [row for row in rows if row["obstruction_mm"]]
    missed = max((row["obstruction_mm"] for row in obstructed if row["false_success"]), default=0)
    caught = [row["obstruction_mm"] for row in obstructed if row["obstruction_mm"] > missed]
    return {
        "thinnest_obstruction_always_caught_mm": min(caught, default=None),
        "thickest_obstruction_missed_mm": missed or None,
        "other_false_successes": sum(
            row["false_success"] for row in rows if not row["obstruction_mm"]
        ),
    }
