import json
import os
import pty
import signal
import time
from contextlib import contextmanager, suppress

import pytest
from mcap.reader import make_reader

from peg_sdk.cli.interrupts import PATIENCE_S
from tests.cli.child import peg_skill, set_up_rig, started

FAR = ("--set", "arm.height_mm=900")


@pytest.fixture
def folder(tmp_path):
    set_up_rig(tmp_path)
    return tmp_path


def journal(folder):
    return (folder / "journal.txt").read_text().splitlines()


def wait_for(line, folder, child):
    while line not in journal(folder):
        assert child.poll() is None, child.communicate()
        time.sleep(0.01)


@contextmanager
def in_mid_move(folder, *arguments, **options):
    run = ("-m", "peg_sdk.cli", "run", "cell.yaml", "--json", *FAR, *arguments)
    with started(folder, *run, **options) as child:
        wait_for("arm command", folder, child)
        time.sleep(0.5)
        yield child


def ending(child):
    out, err = child.communicate(timeout=60)
    assert "Traceback" not in (err or "")
    return child.returncode, json.loads(out)


def assert_stopped_and_closed(folder):
    lines = journal(folder)
    after = lines[lines.index("arm stop", lines.index("arm command")) :]
    assert "arm command" not in after
    assert "arm stopped" in after
    assert after[-2:] == ["arm close", "force_sensor close"]


def test_the_twin_seats_the_peg_and_says_what_really_happened(command):
    done = command("run", "blind", "--json", "--seed", "1")
    report = json.loads(done.stdout)
    assert (done.returncode, report["success"], report["truth"]["seated"]) == (0, True, True)
    assert report["depth_mm"] == pytest.approx(20, abs=2.5)
    assert 1 < report["truth"]["peak_force_n"] < 50


def test_a_missing_hole_gives_status_1_and_the_renderer_is_named(command):
    overrides = (
        "camera=mujoco",
        "locator=null",
        "world={hole_depth_mm: 0, renderer: raycast}",
        "skill={search: none, retries: 0}",
    )
    done = command("run", "blind", *(word for item in overrides for word in ("--set", item)))
    assert done.returncode == 1
    assert done.stdout.startswith("hole_not_found: ")
    assert done.stdout.split()[-2:] == ["renderer", "raycast"]


def test_a_peg_left_in_its_hole_must_be_retracted_before_the_next_run(folder):
    inside = ("cell.yaml", "--set", "arm.height_mm=-3")
    refused = peg_skill(folder, "run", *inside)
    assert "peg-skill retract" in refused.stderr
    assert "arm command" not in journal(folder)
    done = peg_skill(folder, "retract", *inside)
    assert (done.returncode, done.stdout.partition(":")[0]) == (0, "done")
    assert_stopped_and_closed(folder)


def test_a_cell_that_may_not_move_is_never_opened(folder):
    done = peg_skill(folder, "run", "cell.yaml", "--set", "arm.delay_ms=null")
    assert (done.returncode, journal(folder)) == (2, [])
    assert "the arm will not move" in done.stderr


def test_a_device_that_does_not_open_gives_status_3(folder):
    done = peg_skill(folder, "run", "cell.yaml", "--set", "force_sensor.fails=[open]")
    assert (done.returncode, done.stderr) == (3, "error: force_sensor: no answer to open\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_arm_and_closes_every_device(folder, number):
    with in_mid_move(folder) as child:
        child.send_signal(number)
        status, report = ending(child)
    assert (status, report["outcome"]) == (128 + number, "cancelled")
    with (folder / report["log"]).open("rb") as log:
        assert make_reader(log).get_summary().statistics.message_count > 10
    assert_stopped_and_closed(folder)


def test_a_second_ctrl_c_does_not_cut_the_stop_short(folder):
    with in_mid_move(folder, "--set", "arm.stop_time_s=0.3") as child:
        child.send_signal(signal.SIGINT)
        wait_for("arm stop", folder, child)
        child.send_signal(signal.SIGINT)
        status, report = ending(child)
    assert (status, report["outcome"]) == (130, "cancelled")
    assert journal(folder).count("arm stop") == journal(folder).count("arm stopped")
    assert_stopped_and_closed(folder)


def test_a_later_ctrl_c_gets_out_of_a_plugin_that_hangs(folder):
    with in_mid_move(folder, "--set", "policy={type: rig, then: hang}") as child:
        wait_for("policy hangs", folder, child)
        child.send_signal(signal.SIGINT)
        time.sleep(PATIENCE_S + 0.5)
        child.send_signal(signal.SIGINT)
        assert ending(child)[0] == 130
    assert_stopped_and_closed(folder)


def test_a_failed_stop_is_reported_as_failed(folder):
    with in_mid_move(folder, "--set", "arm.fails=[stop]") as child:
        child.send_signal(signal.SIGINT)
        status, report = ending(child)
    assert (status, report["outcome"]) == (3, "stop_failed")
    assert journal(folder)[-1] == "force_sensor close"


def test_a_policy_that_raises_stops_the_arm_and_its_prints_stay_off_stdout(folder):
    done = peg_skill(
        folder, "run", "cell.yaml", "--json", *FAR, "--set", "policy={type: rig, then: raise}"
    )
    report = json.loads(done.stdout)
    assert (done.returncode, report["outcome"]) == (3, "plugin_fault")
    assert "the policy broke" in report["reason"]
    assert "chatter from a plugin" in done.stderr
    assert_stopped_and_closed(folder)


def test_a_terminal_shows_the_phase_and_force_while_the_arm_moves(folder):
    screen, terminal = pty.openpty()
    shown = b""
    with in_mid_move(folder, stderr=terminal) as child:
        os.close(terminal)
        with suppress(OSError):
            while b"approach" not in shown or b"force" not in shown:
                shown += os.read(screen, 4096)
        child.send_signal(signal.SIGINT)
        assert ending(child)[0] == 130
    os.close(screen)
    assert b"approach" in shown
