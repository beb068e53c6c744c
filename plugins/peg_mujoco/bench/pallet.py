"""The `pallet` suite, in which a seed is a pallet and each part that it takes an episode."""

from attrs import evolve

from peg_mujoco.bench.episode import PhaseLog, Row, row_of, twin_of
from peg_mujoco.bench.suites import Episode
from peg_sdk import Event, PalletJob, Result, Truth


def run_pallet(episode: Episode) -> list[Row]:
    """Fill one pallet, and return a row for each part, and for each hole that was never reached."""
    (cell, world), phases = twin_of(episode), PhaseLog()
    rows: list[Row] = []
    calls: list[tuple[Result, Truth]] = []

    def score() -> Row:
        """A part is judged by its last insertion, or its first fault; and timed over all calls."""
        results, truths = zip(*calls, strict=True)
        runs = [call for call in calls if call[0].call == "run"] or calls
        faults = [call for call in calls if call[0].outcome.exit_status > 1]
        result, truth = (faults or runs)[-1]
        result = evolve(
            result,
            duration_s=sum(it.duration_s for it in results),
            check_s=sum(it.check_s for it in results),
        )
        truth = truth._replace(
            peak_force_n=max(it.peak_force_n for (_, it) in runs),
            stray_contact=any(it.stray_contact for it in truths),
        )
        calls.clear()
        row = row_of(episode, cell, world, result, truth)
        return row | {"in_view": False, "phase_s": phases.take(cell.clock.now())}

    def listen(event: Event) -> None:
        if isinstance(event, Result):
            calls.append((event, world.truth()))
            if event.call == "release":
                rows.append(score())

    with cell:
        left = PalletJob(cell, [phases, listen]).run().left
        if left:
            stopped = score() if calls else rows[-1]
            rows += [stopped | {"success": False, "failure": "job_stopped"}] * len(left)
    return rows
