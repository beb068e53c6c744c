"""A cell's devices without its networks, for commissioning and emulation."""

from attrs import evolve

from peg_sdk.cell.cell import Cell
from peg_sdk.cell.checks import default_plugins
from peg_sdk.cell.registry import installed_plugins
from peg_sdk.settings.cell import CellSettings, Choice


def devices_of(settings: CellSettings, seed: int = 0, *, with_camera: bool) -> Cell:
    """Build, unopened, a cell that loads no weights."""
    blind = default_plugins(has_camera=False)["policy"]
    policy = Choice(blind, installed_plugins().component("policy", blind).options())
    camera = settings.camera if with_camera else None
    return Cell.from_settings(evolve(settings, policy=policy, locator=None, camera=camera), seed)
