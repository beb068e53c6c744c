"""What the report of a run log says."""

import json
from collections import Counter, deque
from datetime import datetime
from typing import Any

import numpy as np

from peg_sdk.interfaces.locator import Estimate, Unseen
from peg_sdk.records.log.messages import pose_of
from peg_sdk.records.log.reader import RecordedCall, RunLog
from peg_sdk.records.log.skimming import CUT_SHORT
from peg_sdk.records.report.captions import caption_of
from peg_sdk.records.report.charts import PHASE_COLORS, charts_of, curve_chart
from peg_sdk.records.report.trace import Trace

MAX_DRAWN = 4
"""This many of the last failures are drawn, and this many of the last insertions that worked."""
FRAMES_SHOWN = 6


def describe_run(log: RunLog) -> dict[str, Any]:
    """Return the values for the run template. Only the calls to be drawn stay in memory."""
    rows: list[dict[str, Any]] = []
    kept: dict[str, deque[tuple[dict[str, Any], RecordedCall]]] = {
        group: deque(maxlen=MAX_DRAWN) for group in ("failed", "seated", "moved")
    }
    for number, call in enumerate(log, 1):
        row = (call.result or CUT_SHORT) | {
            "number": number,
            "began": datetime.fromtimestamp(1e-9 * call.start_ns).astimezone(),
            "hole_mm": 1e3 * pose_of(call.message_at("/call", 0)["hole_in_base"]).position,
            "dropped": sum(message["events"] for message in call.messages("/dropped")),
        }
        row.pop("curve", None)  # A long log's would fill the memory.
        rows.append(row)
        worked = "seated" if row["outcome"] == "seated" else "moved"
        kept[worked if row["success"] else "failed"].append((row, call))
    for row, call in [*kept["failed"], *kept["seated"]] or kept["moved"]:
        row["drawn"] = details_of(call)
    return {
        "calls": rows,
        "outcomes": Counter(row["outcome"] for row in rows).most_common(),
        "is_complete": log.is_complete,
        "cell": log.about.get("cell"),
        "seed": log.about.get("seed"),
        "simulated": json.loads(log.about.get("simulated", "false")),
        "devices": json.loads(log.about.get("devices", "{}")),
        "versions": json.loads(log.about["versions"]),
    }


def details_of(call: RecordedCall) -> dict[str, Any]:
    """Return one call's charts and frames."""
    trace = Trace.of(call)
    details = {"task": call.message_at("/call", 0)["task"], "frames": _frames(call)}
    if curve := (call.result or {}).get("curve"):
        details |= {"curve": curve_chart(curve), "verdict": curve["verdict"]}
    if len(trace.time_s) > 1:
        details |= charts_of(trace)
        details["phases"] = _phases(trace)
        details["late_ms"] = 1e3 * np.percentile(trace.late_s, 99)
    return details


def _phases(trace: Trace) -> list[dict[str, Any]]:
    durations_s, forces_n = np.diff(trace.time_s), np.linalg.norm(trace.force_n, axis=1)
    return [
        {
            "name": phase,
            "color": PHASE_COLORS[phase],
            "duration_s": durations_s[trace.phase[:-1] == phase].sum(),
            "peak_force_n": np.nan_to_num(forces_n[trace.phase == phase].max()),
        }
        for phase in dict.fromkeys(trace.phase.tolist())
    ]


def _frames(call: RecordedCall) -> list[dict[str, Any]]:
    times_s = call.times_s("/camera/outlines")  # The last of a sighting's messages.
    if not times_s:
        return []
    captions = _findings(call)
    has_failed = not (call.result or {}).get("success", True)
    otherwise = "as it failed" if has_failed and captions else ""
    shown = np.unique(np.linspace(0, len(times_s) - 1, FRAMES_SHOWN).round().astype(int))
    return [
        {
            "time_s": times_s[index],
            "jpeg": call.message_at("/camera/image", index)["data"],
            "size": call.message_at("/camera/calibration", index),
            "outlines": call.message_at("/camera/outlines", index)["points"],
            "caption": captions.get(times_s[index], otherwise),
        }
        for index in shown.tolist()
    ]


def _findings(call: RecordedCall) -> dict[float, str]:
    """Return, by time, what the locator made of each frame."""
    believed = pose_of(call.message_at("/call", 0)["hole_in_base"])
    estimates, captions = iter(call.messages("/hole/estimated")), []
    for finding in call.messages("/hole/finding"):
        if finding["covariance"]:
            covariance = np.reshape(finding["covariance"], (4, 4))
            found: Estimate | Unseen = Estimate(pose_of(next(estimates)["pose"]), covariance)
        else:
            found = Unseen(finding["unseen"])
        captions.append(caption_of(found, believed))
    return dict(zip(call.times_s("/hole/finding"), captions, strict=True))
