"""How a plugin tells peg-sdk what it offers.

A plugin names a module in the `peg_sdk` entry-point group. That module implements the hooks and
imports nothing heavy: the classes and functions that it names are imported on first use.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

import pluggy
from attrs import field, frozen

from peg_sdk.interfaces.arm import ArmTiming
from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.interfaces.world import World
from peg_sdk.settings.cell import CellSettings

hookspec = pluggy.HookspecMarker("peg_sdk")
hookimpl = pluggy.HookimplMarker("peg_sdk")

Kind: TypeAlias = Literal[
    "arm",
    "camera",
    "force_sensor",
    "gripper",
    "policy",
    "locator",
    "compliance",
    "search",
    "world",
    "augmentation",
    "trainer",
    "environment",
    "emulator",
]


@frozen
class NoOptions:
    """The options of a component that has none."""


@frozen(kw_only=True)
class Context:
    """What a component is built with, beside its options.

    Attributes:
        clock: For stamping readings.
        seed: The only source of randomness.
        settings: The cell's settings; given only to worlds and twins, as they hold ground truth.
        world: Given only to twins.
    """

    clock: Clock = field(factory=RealClock)
    seed: int = 0
    settings: CellSettings | None = None
    world: World | None = None


@frozen(kw_only=True)
class Component:
    """One implementation of an interface.

    Attributes:
        kind: The section of a cell or recipe that picks it.
        name: That section's `type`. An emulator takes the name of the driver that it serves.
        factory: "module:Name" of a class or function that takes the options and a `Context`.
        summary: One line for `peg-skill plugins`.
        options: An attrs class; see `peg_sdk.setting`.
        needs: Each top-level module that it cannot run without, and the command to install it.
        simulated: Whether it is a twin, which is given the world.
        cell_defaults: For an arm: sections, as in a file, that fill in what the cell leaves out.
            For a force sensor's emulator: dotted keys that the twin behind it must have.
        timing: For an arm: its timing from its options and the cell, with nothing opened, or None
            if they do not state the delay. Such an arm may be checked but not moved.
        check: Raises `SettingError` at load if the options do not suit the cell or arm's timing.
    """

    kind: Kind
    name: str
    factory: str
    summary: str
    options: type = NoOptions
    needs: Mapping[str, str] = field(factory=dict)
    simulated: bool = False
    cell_defaults: Mapping[str, Any] = field(factory=dict)
    timing: Callable[[Any, CellSettings], ArmTiming | None] | None = None
    check: Callable[[Any, CellSettings, ArmTiming | None], None] | None = None


@frozen(kw_only=True)
class Command:
    """A subcommand of `peg-skill`.

    Attributes:
        name: As typed.
        function: "module:name" of a function with Typer annotations.
        summary: One line for `peg-skill --help`.
    """

    name: str
    function: str
    summary: str


class Hooks:
    """The hooks that a plugin's module may implement, each marked with `@hookimpl`."""

    @hookspec
    def peg_components(self) -> list[Component]:
        """Return the implementations that this plugin offers."""
        raise NotImplementedError

    @hookspec
    def peg_commands(self) -> list[Command]:
        """Return the subcommands that this plugin adds."""
        raise NotImplementedError
