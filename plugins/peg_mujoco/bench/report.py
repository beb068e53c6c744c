"""Print a suite's figures for people."""

from collections.abc import Mapping
from typing import Any

from peg_sdk.cli import print_table, say

_MISSES_SHOWN = 10
_HEADING = ("", "success", "95% interval", "false", "time s", "peak N", "max N", "failures")


def print_report(report: Mapping[str, Any]) -> None:
    """Print the table, what else was found, and how to repeat the episodes that went wrong."""
    flaws = f" with flaws at {report['flaws']:g} times their size" if report["flaws"] != 1 else ""
    say(f"{report['suite']}{flaws}, cell {report['cell']}, seeds from {report['seed']} (simulated)")
    groups = {"all": report} | report["by_shape"] | report["by_start"] | report.get("by_fault", {})
    print_table([_HEADING, *(_line(name, figures) for name, figures in groups.items())], "  ")
    phases = ", ".join(f"{phase} {mean:.2f}" for phase, mean in report["mean_phase_s"].items())
    facts = [
        ("seconds by phase", phases or "-"),
        ("seconds of checks, apart", f"{report['mean_check_s']:.2f}"),
        ("episodes over 50 N", report["over_force"]),
        ("stray contacts", report["stray_contacts"]),
    ]
    if report["renderers"]:
        facts.append(("renderer", ", ".join(report["renderers"])))
    if "by_fault" in report:
        facts += [
            ("obstructions caught from", _mm(report["thinnest_obstruction_always_caught_mm"])),
            ("thickest one missed", _mm(report["thickest_obstruction_missed_mm"])),
            ("other false successes", report["other_false_successes"]),
        ]
    say()
    print_table(facts, "  ")
    for miss in report["misses"][:_MISSES_SHOWN]:
        say(f"\nseed {miss['seed']}, {miss['shape']}: {miss['failure']}: {miss['reason']}")
        say(f"  {miss['repeat']}")
    if (more := len(report["misses"]) - _MISSES_SHOWN) > 0:
        say(f"\nand {more} more, which --json lists")
    if "run" in report:
        say(f"\nthe same episode, for a record or a closer look:\n  {report['run']}")


def _line(name: str, figures: Mapping[str, Any]) -> tuple[object, ...]:
    low, high = figures["wilson_95"]
    duration = figures["mean_duration_s"]
    return (
        name.replace("_", " "),
        f"{figures['successes']}/{figures['episodes']} {figures['success_rate']:.1%}",
        f"{low:.1%} to {high:.1%}",
        figures["false_successes"],
        "-" if duration is None else f"{duration:.2f}",
        f"{figures['mean_peak_force_n']:.1f}",
        f"{figures['max_peak_force_n']:.1f}",
        ", ".join(f"{cause} {count}" for cause, count in figures["failures"].items()),
    )


def _mm(length: float | None) -> str:
    return "-" if length is None else f"{length:.2f} mm"
