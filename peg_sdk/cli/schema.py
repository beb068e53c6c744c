"""`peg-skill schema`."""

import json

from peg_sdk import installed_plugins
from peg_sdk.cell.schema import cell_schema
from peg_sdk.cli.output import say


def schema() -> None:
    """Print the cell file's JSON Schema, with the options of every installed plugin."""
    say(json.dumps(cell_schema(installed_plugins()), indent=2))
