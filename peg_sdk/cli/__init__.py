"""The `peg-skill` command, and what its subcommands share, those of plugins included."""

from peg_sdk.cli.options import CellArgument, JsonOption, SeedOption, SetOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.cli.progress import Progress

__all__ = [
    "CellArgument",
    "JsonOption",
    "Progress",
    "SeedOption",
    "SetOption",
    "print_json",
    "print_table",
    "say",
    "warn",
]
