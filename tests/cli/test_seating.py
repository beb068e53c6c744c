"""From the logs of good parts to windows, a verdict and its report."""

import json
from pathlib import Path

from peg_mujoco.bench.seating import plan, summarize
from peg_sdk import InsertionSkill, Started, dump_cell, load_cell
from peg_sdk.records import Recorder
from tests.skill.test_seating import EXAMPLES, plug


def test_windows_from_good_logs_reject_a_plug_with_no_click(command):
    with plug("part.seating={force_n: 30}") as cell, Recorder("good") as recorder:
        Path("cell.yaml").write_text(dump_cell(cell.settings))
        good = InsertionSkill(cell).run()
        for time_s in range(5):
            recorder(Started(time_s, cell.settings.task))
            recorder(good)
    _, _, proposed = command("windows", "good").stdout.partition("windows:\n")
    rows = ", ".join(line.removeprefix("  - ") for line in proposed.splitlines())
    broken = "world.resistance={depths_mm: [1], drag_n: [6]}"
    stated = ("--set", f"part.seating.windows=[{rows}]", "--set", broken)
    done = command("run", "cell.yaml", *stated, "--record", "bad", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["curve"]["verdict"]) == (1, "no_click")
    assert 'Force against depth: <span class="bad">no click' in Path(result["report"]).read_text()
    refused = command("windows", "bad")
    assert (refused.returncode, "hold 0 accepted" in refused.stderr) == (2, True)


def test_the_benchmark_gives_each_fault_that_a_part_can_have_a_turn():
    def worlds(name):
        episodes = plan(str(EXAMPLES / f"{name}.yaml"), [], range(8), 1)
        return {it.fault: load_cell(it.cell, it.overrides).world.options for it in episodes}

    assert set(worlds("bearing")) == {None, "oversize", "undersize", "obstructed", "slipping"}
    world = worlds("connector")
    assert world["undersize"].resistance.drag[1] < 3 < 11 < world["oversize"].resistance.drag[1]
    assert world["no_click"].resistance.click == world["broken_latch"].resistance.latch == 0
    assert 0.001 <= world["half_latched"].obstruction <= 0.0018
    assert world["slipping"].grip_force < 30


def test_the_benchmark_counts_a_faulty_part_that_is_accepted_as_a_miss():
    row = {"duration_s": 1, "truth": {"peak_force_n": 9, "stray_contact": False}, "reason": ""}
    seated = row | {"outcome": "seated", "reported_success": True, "failure": None}
    rejected = row | {"outcome": "rejected", "reported_success": False, "failure": "rejected"}
    kinds = [(seated, None), (rejected, None), (seated, "oversize"), (rejected, "oversize")]
    report = summarize([it | {"fault": fault, "command": n} for n, (it, fault) in enumerate(kinds)])
    assert (report["good_failed"], report["faulty_accepted"]) == (1, 1)
    assert [miss["command"] for miss in report["misses"]] == [1, 2]


def test_the_benchmark_refuses_a_part_that_is_not_seated_by_force(command):
    done = command("bench-seating", "blind")
    assert (done.returncode, "has no part.seating" in done.stderr) == (2, True)
