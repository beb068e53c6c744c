"""What the report of a shift says, and its figures."""

from datetime import datetime
from typing import Any

import matplotlib
import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from numpy.typing import NDArray

from peg_sdk.geometry.rotation import Array
from peg_sdk.records.log.reader import RunLog
from peg_sdk.records.report.charts import AXIS_COLORS, FAILED_COLOR, STYLE, WINDOW_COLOR, data_url
from peg_sdk.records.report.parts import Cause, PartRecord, Shift
from peg_sdk.records.report.run import details_of

MOST_GROUPS = 60
"""Over time, successive parts are drawn in so many groups."""
CAUSES_LISTED, CAUSES_DRAWN = 50, 8
MOST_LABELS = 150


def describe_shift(shift: Shift) -> dict[str, Any]:
    """Return the values for the shift template."""
    parts = shift.parts
    causes = [
        {"count": count, "cause": cause} | _example(shift, cause, is_drawn=rank < CAUSES_DRAWN)
        for rank, (cause, count) in enumerate(shift.failures.most_common(CAUSES_LISTED))
    ]
    values: dict[str, Any] = {"shift": shift, "causes": causes, "count": len(parts)}
    if not parts:
        return values
    seated = [part for part in parts if part.outcome == "seated"]
    with matplotlib.rc_context(STYLE):
        charts = {"over_time": _over_time(parts), "map": _map(parts), "drift": _drift(seated)}
        values["charts"] = {name: data_url(figure) for name, figure in charts.items() if figure}
    return values | {
        "seated": len(seated),
        "span": [_date(part.began_s) for part in (parts[0], parts[-1])],
        "duration_s": _median(_column(seated, "duration_s")),
        "cycle_s": _median(_column(parts, "cycle_s")),
        "peak_force_n": np.nan_to_num(_column(parts, "peak_force_n")).max(),
    }


def _example(shift: Shift, cause: Cause, *, is_drawn: bool) -> dict[str, Any]:
    path, summary = shift.examples[cause]
    calls = RunLog(path).calls_from(summary.bookmark) if is_drawn else ()
    call = next((it for it in calls if it.start_ns == summary.start_ns), None)
    return {
        "log": path.name,
        "began": _date(1e-9 * summary.start_ns),
        "hole": summary.hole,
        "reason": summary.result["reason"],
        "drawn": details_of(call) if call else None,
    }


def _over_time(parts: list[PartRecord]) -> Figure:
    figure, (yields, times), dates, groups = _time_chart(parts)
    is_seated = _column(parts, "outcome") == "seated"
    yields.plot(
        dates, [100 * is_seated[group].mean() for group in groups], ".-", color=WINDOW_COLOR
    )
    yields.set(ylabel="Seated (%)", ylim=(min(yields.get_ylim()[0], 90), 100.5))
    for name, label, color in (
        ("cycle_s", "cycle", WINDOW_COLOR),
        ("duration_s", "insertion", "#777"),
    ):
        times.plot(dates, _medians(_column(parts, name), groups), ".-", color=color, label=label)
    times.set(ylabel="Median time (s)", ylim=(0, 1.1 * times.get_ylim()[1]))
    times.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _drift(seated: list[PartRecord]) -> Figure | None:
    if not seated:
        return None
    figure, (places, forces), dates, groups = _time_chart(seated)
    found_mm = _column(seated, "found_mm")
    for rows in _by_hole(seated).values():
        found_mm[rows] -= [_median(column) for column in found_mm[rows].T]
    for shifts, (axis, color) in zip(found_mm.T, AXIS_COLORS.items(), strict=True):
        places.plot(dates, _medians(shifts, groups), ".-", color=color, label=axis)
    peaks = _column(seated, "peak_force_n")
    forces.plot(dates, [peaks[it].max() for it in groups], ".-", color="#777", label="highest")
    forces.plot(dates, _medians(peaks, groups), ".-", color=WINDOW_COLOR, label="median")
    places.set_ylabel("From the hole's usual place (mm)")
    forces.set(ylabel="Peak force (N)", ylim=(0, 1.1 * forces.get_ylim()[1]))
    for axes in (places, forces):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _map(parts: list[PartRecord]) -> Figure:
    holes, believed_mm = _by_hole(parts), _column(parts, "believed_mm")
    has_failed = _column(parts, "outcome") != "seated"
    places = np.array([np.median(believed_mm[rows], axis=0) for rows in holes.values()])
    failures = np.array([has_failed[rows].sum() for rows in holes.values()])
    shares = 100 * failures / [len(rows) for rows in holes.values()]
    across, up = sorted(np.argsort(-np.ptp(places, axis=0).round(), kind="stable")[:2])
    figure = Figure(figsize=(10, 5), layout="constrained")
    axes, is_labelled = figure.subplots(), len(holes) <= MOST_LABELS
    style: Any = {"cmap": "Reds", "vmin": 0, "vmax": max(shares.max(), 1), "edgecolors": "#555"}
    dots = axes.scatter(
        places[:, across], places[:, up], 160 if is_labelled else 20, shares, **style
    )
    for (name, rows), place, failed in zip(holes.items(), places, failures, strict=True):
        if is_labelled:
            label = f"{name[:24]}: {failed} of {len(rows)}" if failed else name[:24]
            text: Any = {"textcoords": "offset points", "ha": "center", "parse_math": False}
            color = FAILED_COLOR if failed else "#333"
            axes.annotate(label, (place[across], place[up]), (0, 9), color=color, **text)
    axes.set(xlabel=f"Base {'xyz'[across]} (mm)", ylabel=f"Base {'xyz'[up]} (mm)")
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")
    figure.colorbar(dots, label="Failed (%)")
    return figure


def _time_chart(parts: list[PartRecord]) -> tuple[Figure, Any, list[datetime], list[Any]]:
    """Return a figure, its two rows, and the date and rows of each group of parts."""
    groups = np.array_split(np.arange(len(parts)), min(MOST_GROUPS, len(parts)))
    dates = [_date(parts[group[len(group) // 2]].began_s) for group in groups]
    figure = Figure(figsize=(10, 5))
    grid = {"left": 0.08, "right": 0.88, "top": 0.98, "bottom": 0.1, "hspace": 0.08}
    rows = figure.subplots(2, sharex=True, gridspec_kw=grid)
    locator = AutoDateLocator(dates[0].tzinfo, minticks=2)  # type: ignore[no-untyped-call]
    rows[1].xaxis.set_major_locator(locator)
    rows[1].xaxis.set_major_formatter(ConciseDateFormatter(locator, dates[0].tzinfo))  # type: ignore[no-untyped-call]
    rows[1].set_xlim(_date(parts[0].began_s - 3), _date(parts[-1].began_s + 3))
    for axes in rows:
        axes.grid(alpha=0.3)
    return figure, rows, dates, groups


def _by_hole(parts: list[PartRecord]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, part in enumerate(parts):
        rows.setdefault(part.hole, []).append(row)
    return rows


def _column(parts: list[PartRecord], name: str) -> NDArray[Any]:
    return np.array([getattr(part, name) for part in parts])


def _medians(values: Array, groups: list[Any]) -> list[float]:
    return [_median(values[group]) for group in groups]


def _median(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _date(time_s: float) -> datetime:
    return datetime.fromtimestamp(time_s).astimezone()
