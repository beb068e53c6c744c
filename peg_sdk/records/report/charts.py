"""The figures of a run's report."""

import base64
import math
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.events import Phase
from peg_sdk.records.report.trace import Trace

PHASE_COLORS: dict[str, str] = {
    Phase.CHECK: "#8c6d31",
    Phase.TARE: "#7f7f7f",
    Phase.APPROACH: "#0072b2",
    Phase.DESCEND: "#56b4e9",
    Phase.SEARCH: "#009e73",
    Phase.INSERT: "#d55e00",
    Phase.VERIFY: "#e69f00",
    Phase.RETRACT: "#cc79a7",
    Phase.MOVE: "#6a51a3",
    Phase.GRIP: "#b8a000",
}
AXIS_COLORS = {"x": "#c0392b", "y": "#2e8b57", "z": "#1b2a49"}
WINDOW_COLOR, FAILED_COLOR = "#0072b2", "#c0392b"
CLOSE_UP_HEIGHT_MM = 15.0
STYLE: Any = {"svg.fonttype": "none", "font.size": 9, "path.simplify": True}


def charts_of(trace: Trace) -> dict[str, str]:
    """Return the figures "forces" and "path", each as the data URL of an SVG image."""
    with matplotlib.rc_context(STYLE):
        return {"forces": data_url(_forces(trace)), "path": data_url(_paths(trace))}


def curve_chart(curve: dict[str, Any]) -> str:
    """Return the figure of a result's force against depth, likewise."""
    with matplotlib.rc_context(STYLE):
        return data_url(_curve(curve))


def _curve(curve: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(10, 4.2))
    axes = figure.subplots(gridspec_kw={"left": 0.07, "right": 0.98, "top": 0.97, "bottom": 0.12})
    for index, window in enumerate(curve["windows"]):
        color = FAILED_COLOR if index == curve["failed_window"] else WINDOW_COLOR
        (first, last), (least, most), click = (
            window["depth_mm"],
            window["force_n"],
            window["click_n"],
        )
        style: Any = {"facecolor": (color, 0.15), "edgecolor": color, "ls": "--" if click else "-"}
        axes.fill_between((first, last), least, most, **style)
        if click:
            label = f"peak, then a fall of {click:g} N"
            axes.text((first + last) / 2, most, label, color=color, ha="center", va="bottom")
    axes.axvline(curve["walls_mm"][1], color="#777777", lw=1, ls=":")
    axes.plot(curve["depth_mm"], curve["force_n"], AXIS_COLORS["z"], lw=1.3)
    axes.plot(curve["depth_mm"][-1], curve["force_n"][-1], "o", color="black", ms=3.5)
    axes.set(xlabel="Depth (mm)", ylabel="Push (N)")
    axes.margins(y=0.08)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    return figure


def _forces(trace: Trace) -> Figure:
    figure = Figure(figsize=(10, 6))
    grid = {"left": 0.07, "right": 0.88, "top": 0.99, "bottom": 0.08, "hspace": 0.08}
    rows = figure.subplots(3, sharex=True, height_ratios=(3, 2, 2), gridspec_kw=grid)
    forces, torques, heights = rows
    for index, (axis, color) in enumerate(AXIS_COLORS.items()):
        forces.plot(trace.time_s, trace.force_n[:, index], color, lw=1.1, label=f"F{axis}")
        torques.plot(trace.time_s, trace.torque_nm[:, index], color, lw=1.1, label=f"T{axis}")
    heights.plot(trace.time_s, trace.setpoint_mm[:, 2], "#777777", lw=1, ls="--", label="set-point")
    heights.plot(trace.time_s, trace.tip_mm[:, 2], AXIS_COLORS["z"], lw=1.1, label="tip")
    spans = trace.spans()
    stretches = [(trace.time_s[span][0], np.ptp(trace.time_s[span])) for _, span in spans]
    colors = [PHASE_COLORS[phase] for phase, _ in spans]
    labels = ("Force (N)", "Torque (N·m)", "Height above rim (mm)")
    for axes, label in zip(rows, labels, strict=True):
        across = axes.get_xaxis_transform()
        axes.broken_barh(stretches, (0, 1), facecolors=colors, alpha=0.16, transform=across)
        axes.set_ylabel(label)
        axes.margins(x=0)
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    heights.set_xlabel("Time (s)")
    return figure


def _paths(trace: Trace) -> Figure:
    figure = Figure(figsize=(10, 4.6))
    grid = {"left": 0.05, "right": 0.95, "top": 0.95, "bottom": 0.06, "wspace": 0.2}
    whole, close = figure.subplots(1, 2, subplot_kw={"projection": "3d"}, gridspec_kw=grid)
    is_close = trace.tip_mm[:, 2] < CLOSE_UP_HEIGHT_MM
    _draw_path(whole, trace, trace.tip_mm, "The whole path")
    rim = np.vstack((trace.opening_mm, trace.opening_mm[:1]))
    whole.plot(*rim.T, 0, color="black", lw=0.8)
    whole.plot(*trace.tip_mm[:, :2].T, 0, color="#999999", lw=0.8, ls=":")
    whole.set_aspect("equal", adjustable="datalim")
    # Look at the path from its side, not along it.
    x, y, _ = trace.tip_mm[np.hypot(*trace.tip_mm[:, :2].T).argmax()]
    azimuth = min((-65, -25, 25, 65), key=lambda turn: abs(np.dot((x, y), _direction(turn))))
    for axes in (whole, close):
        axes.view_init(elev=18, azim=azimuth)
    if is_close.any():
        close_mm = np.where(is_close[:, None], trace.tip_mm, np.nan)
        _draw_path(close, trace, close_mm, f"Below {CLOSE_UP_HEIGHT_MM:g} mm, x and y magnified")
        low, high = np.nanmin(close_mm, axis=0), np.nanmax(close_mm, axis=0)
        middle, reach = (low + high) / 2, max(0.5, 0.6 * (high - low)[:2].max())
        close.set_xlim(middle[0] - reach, middle[0] + reach)
        close.set_ylim(middle[1] - reach, middle[1] + reach)
    else:
        close.remove()
    return figure


def _direction(azimuth_deg: float) -> tuple[float, float]:
    return math.cos(math.radians(azimuth_deg)), math.sin(math.radians(azimuth_deg))


def _draw_path(axes: Any, trace: Trace, points_mm: Array, title: str) -> None:
    for phase, span in trace.spans():
        axes.plot(*points_mm[span].T, color=PHASE_COLORS[phase], lw=1.8)
    axes.plot(*points_mm[-1:].T, "o", color="black", ms=3.5)
    axes.set(title=title, xlabel="x (mm)", ylabel="y (mm)", zlabel="z (mm)")
    axes.locator_params(nbins=4)


def data_url(figure: Figure) -> str:
    """Return a figure as an SVG image."""
    svg = BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
