"""`peg-skill retract`."""

import typer

from peg_sdk import Cell, InsertionSkill
from peg_sdk.cli.interrupts import Interrupts
from peg_sdk.cli.options import CellArgument, SetOption
from peg_sdk.cli.output import say


def retract(cell_name: CellArgument, overrides: SetOption = None) -> None:
    """Withdraw the tool along the hole's axis, as is needed between two runs on a real arm."""
    cell = Cell.from_file(cell_name, overrides or ())
    cell.require_movable()
    with cell:
        skill = InsertionSkill(cell)
        with Interrupts(skill.cancel) as interrupts:
            result = skill.retract()
    say(f"{result.outcome}: {result.reason}")
    raise typer.Exit(interrupts.exit_status(result.outcome))
