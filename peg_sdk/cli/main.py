"""`peg-skill`: find the subcommand, import it alone, and turn errors into exit statuses."""

import atexit
import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from typing import NoReturn

import typer

from peg_sdk.cell.registry import installed_plugins, load_object
from peg_sdk.cli.output import command_output, print_json, say, warn
from peg_sdk.errors import InputError, PegError, StateError

# fmt: off
COMMANDS: dict[str, tuple[str, str]] = {
    "run": ("peg_sdk.cli.run:run", "Insert the peg of a cell, or fill its pallet."),
    "report": ("peg_sdk.cli.report:report", "Write an HTML page on a run, a shift or a benchmark."),
    "replay": ("peg_sdk.cli.replay:replay", "Run a locator over a log's frames, and draw them."),
    "retract": ("peg_sdk.cli.run:retract", "Withdraw from the hole after a run."),
    "release": ("peg_sdk.cli.run:release", "Open the gripper."),
    "validate": ("peg_sdk.cli.validate:validate", "Check a cell file; no device is opened."),
    "init": ("peg_sdk.cli.init:init", "Write a commented cell file to start from."),
    "check": ("peg_sdk.cli.check:check", "Connect without moving, and report on each device."),
    "calibrate": ("peg_sdk.cli.calibrate:calibrate", "Measure the tool, delay and stiffness."),
    "teach": ("peg_sdk.cli.teach:teach", "Write the tip's present pose into a cell as its hole."),
    "windows": ("peg_sdk.cli.windows:windows", "Propose force windows from good parts' logs."),
    "plugins": ("peg_sdk.cli.plugins:plugins", "List the plugins, or show one's options."),
    "pretrain": ("peg_sdk.cli.train:pretrain", "Pretrain a recipe's image encoder on a dataset."),
    "train": ("peg_sdk.cli.train:train", "Train a policy or a locator from a recipe."),
    "emulate": ("peg_sdk.cli.emulate:emulate", "Serve the twin over the real devices' protocols."),
    "schema": ("peg_sdk.cli.schema:schema", "Print the cell file's JSON Schema, for editors."),
    "new-plugin": ("peg_sdk.cli.new_plugin:new_plugin", "Write a plugin package to start from."),
}
"""For each of the core's subcommands: its function, imported only when called, and a summary."""
# fmt: on

PLAIN_CALLS = {("validate", 1), ("plugins", 0), ("plugins", 1)}
"""Commands, with a count of names, that skip Typer's parser: it is a quarter of their time."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command line and exit: 0 done, 1 not seated, 2 bad input, 3 fault, 128 + signal."""
    if arguments is None:
        atexit.register(gc.freeze)  # Spares the interpreter a last, slow collection.
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    wants_json = "--json" in arguments and "--help" not in arguments
    with ExitStack() as stack:
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        stack.callback(signal.signal, signal.SIGTERM, previous)
        failures = stack.enter_context(command_output(json_only=wants_json))
        status, error = _dispatch(arguments)
        if wants_json and status:
            print_json({"success": False, "error": error})
        if failures:
            warn(f"error: stdout cannot be written: {failures[0]}; the status was {status or 0}")
            status = 3 if status in (None, 0, 1) else status
    sys.exit(status)


def _dispatch(arguments: list[str]) -> tuple[int | str | None, str]:
    """Return the exit status, and what to say of a command that ends before it has a result."""
    try:
        called, *words = arguments or [""]
        names = [word for word in words if word != "--json"]
        if called == "--version":
            say(f"peg-sdk {version('peg-sdk')}")
        elif (called, len(names)) in PLAIN_CALLS and not any(
            name.startswith("-") for name in names
        ):
            load_object(COMMANDS[called][0], f"command {called}")(*names, as_json=names != words)
        else:
            _application(called)(arguments, prog_name="peg-skill")
    except PegError as error:
        warn(f"error: {error}")
        return 2 if isinstance(error, InputError | StateError) else 3, str(error)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT, "interrupted"
    except SystemExit as ending:
        return ending.code, f"ended with status {ending.code}"
    except Exception as error:  # Python's own status for it, 1, would say "not seated".
        warn(traceback.format_exc().rstrip())
        return 3, repr(error)
    return 0, ""


def _application(called: str) -> typer.Typer:
    commands = dict(COMMANDS)
    if called not in commands:
        for command in installed_plugins().commands():
            commands.setdefault(command.name, (command.function, command.summary))
    if called not in commands:
        for problem in installed_plugins().problems:
            warn(f"warning: {problem}")
    application = typer.Typer(
        help="Make a robot arm put a peg in a hole.",
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (reference, summary) in commands.items():
        function = load_object(reference, f"command {name}") if name == called else lambda: None
        application.command(name, short_help=summary)(function)
    return application
