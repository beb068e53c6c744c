"""`peg-skill emulate`."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from peg_sdk import InputError, PegError, write_whole
from peg_sdk.cli.interrupts import Interrupts
from peg_sdk.cli.options import CellArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, say, warn
from peg_sdk.emulation import HEADER, Emulation

POLL_S = 0.05
SWITCH_INTERVAL_S = 0.0005


def emulate(
    cell_name: CellArgument = "demo",
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write the cell for the real drivers.")
    ] = Path("emulated.yaml"),
    seed: SeedOption = 0,
    overrides: SetOption = None,
    switches: Annotated[
        list[str] | None,
        typer.Option(
            "--switch",
            metavar="KEY=VALUE",
            help="Set an emulator's option, as in force_sensor.type=ati_serial. Repeatable.",
        ),
    ] = None,
    interactive: Annotated[
        bool,
        typer.Option(
            "--interactive",
            help="Read lines from stdin (report, release, stage, fault DEVICE NAME), answer each "
            "with a line of JSON, and end with stdin.",
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Serve a twin cell on loopback until Ctrl-C, then report what truly happened."""
    if interactive and as_json:
        raise InputError("--interactive already answers in JSON; leave out --json")
    _refuse_to_overwrite(out)
    emulation = Emulation(cell_name, overrides or (), seed, switches=switches or ())
    with emulation, _quick_thread_switches():
        gc.freeze()  # A full garbage collection would stall every emulated device.
        if interactive:
            _publish(emulation, out)
            _converse(emulation)
            return
        ended = threading.Event()
        with Interrupts(ended.set):
            _publish(emulation, out)
            while not ended.is_set():
                time.sleep(POLL_S)
        report = emulation.report()
    if as_json:
        print_json(report)
    else:
        seated = "seated" if report["truth"]["seated"] else "not seated"
        say(f"simulated truth: {seated}, peak force {report['truth']['peak_force_n']:.1f} N")


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """By default one emulator's thread could keep another's reply waiting for 5 ms."""
    previous = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    try:
        yield
    finally:
        sys.setswitchinterval(previous)


def _refuse_to_overwrite(out: Path) -> None:
    try:
        if out.exists() and not out.read_bytes().startswith(HEADER.rstrip().encode()):
            raise InputError(f"{out} exists and is not an emulated cell; give another --out")
    except OSError as error:
        raise InputError(f"cannot use {out} ({error.strerror}); give another --out") from None


def _publish(emulation: Emulation, out: Path) -> None:
    write_whole(out, emulation.cell_text())
    warn(f"serving on loopback; in another terminal, give {out} to `peg-skill run`")


def _converse(emulation: Emulation) -> None:
    """The first line printed says that the cell file is ready."""
    print_json(emulation.report())
    for line in sys.stdin:
        try:
            _obey(emulation, line.split())
            print_json(emulation.report())
        except PegError as error:
            print_json({"error": str(error)})


def _obey(emulation: Emulation, words: list[str]) -> None:
    match words:
        case [] | ["report"]:
            pass
        case ["release"]:
            emulation.world.release()
        case ["stage"]:
            emulation.stage()
        case ["fault", kind, fault]:
            emulation.inject(kind, fault)
        case _:
            raise InputError("say report, release, stage or fault DEVICE NAME")
