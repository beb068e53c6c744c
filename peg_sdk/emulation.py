"""A twin cell in real time, behind its devices' wire protocols."""

import json
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from attrs import frozen

from peg_sdk.cell.checks import DEVICES
from peg_sdk.cell.devices import devices_of
from peg_sdk.cell.document import Document
from peg_sdk.cell.loading import load_cell
from peg_sdk.cell.registry import installed_plugins
from peg_sdk.cell.writer import file_form, to_yaml
from peg_sdk.errors import InputError, StateError
from peg_sdk.interfaces.emulator import Emulator
from peg_sdk.interfaces.plugin import Context
from peg_sdk.interfaces.world import World
from peg_sdk.settings.cell import Choice

HEADER = "# Written by `peg-skill emulate`, which replaces this file each time it starts.\n"

_DEFAULT_EMULATORS = (
    "{arm: {type: elite}, force_sensor: {type: ati_net}, camera: {type: realsense}, "
    "gripper: {type: robotiq}}"
)
# This delay is part of the emulated lookahead, not added to it. It lets the twin move smoothly
# through a pause of the emulator's thread, which would otherwise jerk the tool like a contact.
_REAL_TIME = ("world.real_time=true", "world.delay_ms=80")


@frozen(kw_only=True)
class _Emulators:
    arm: Choice
    force_sensor: Choice
    camera: Choice
    gripper: Choice


class Emulation:
    """Serves a twin's devices on loopback while its `with` block runs.

    Run the skill in another process: in this one the two would compete for the interpreter.

    Attributes:
        world: The twin's scene, which knows the truth.
        emulators: By the cell's section that each serves.
    """

    def __init__(
        self,
        cell: Path | str = "demo",
        overrides: Iterable[str] = (),
        seed: int = 0,
        *,
        switches: Iterable[str] = (),
    ) -> None:
        """Build, with nothing opened.

        Args:
            cell: A cell whose devices are all twins.
            overrides: For that cell, as for `load_cell`.
            seed: From which the scene is drawn.
            switches: The same for the emulators, such as "force_sensor.type=ati_serial" or
                "arm.joint_count=8".
        """
        registry, overrides = installed_plugins(), tuple(overrides)
        stated = load_cell(cell, overrides)
        served = [kind for kind in DEVICES if getattr(stated, kind)]
        for kind in served:
            if not registry.component(kind, name := getattr(stated, kind).type).simulated:
                raise InputError(
                    f"only twins can be emulated, but the {kind} of {cell} is {name}; "
                    "start from a simulated cell, such as demo"
                )
        document = Document(_DEFAULT_EMULATORS, "emulators", Path.cwd(), switches)
        choices = document.build(_Emulators, kinds=dict.fromkeys(DEVICES, "emulator"))
        for kind in served:
            name = getattr(choices, kind).type
            if name not in (driver.name for driver in registry.components(kind)):
                document.note(f"{kind}.type", f"the {name} emulator serves no {kind}")
        document.raise_problems()
        # A twin's sensor sits wherever a built-in one has to.
        built_in = registry.component("emulator", choices.force_sensor.type).cell_defaults
        mounting = [f"{key}={json.dumps(value)}" for key, value in built_in.items()]
        self._settings = load_cell(cell, (*mounting, *overrides, *_REAL_TIME))
        # Nothing runs the skill here, so its networks need not be loaded.
        self._twin = devices_of(self._settings, seed, with_camera=True)
        if self._twin.world is None:
            raise InputError(f"{cell} has no world to emulate")
        self.world: World = self._twin.world
        context = Context(clock=self._twin.clock, seed=seed)
        by_type: dict[str, Emulator[Any]] = {}
        for choice in (getattr(choices, kind) for kind in served):
            if choice.type not in by_type:  # One controller may serve several devices.
                by_type[choice.type] = registry.build("emulator", choice, context)
        self.emulators = {kind: by_type[getattr(choices, kind).type] for kind in served}
        self._sections: dict[str, dict[str, Any]] = {}
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self._twin)
            self.stage()
            stack.callback(self._sections.clear)
            for kind, emulator in self.emulators.items():
                stack.enter_context(closing(emulator))
                self._sections[kind] = emulator.serve(getattr(self._twin, kind))
            self._opened = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def cell_text(self) -> str:
        """Return a complete cell file for the real drivers. It holds none of the truth."""
        if not self._sections:
            raise StateError("the emulation is not serving; use it in a `with` block")
        sections = file_form(self._settings) | self._sections
        del sections["world"]
        return HEADER + to_yaml({"format": self._settings.FILE_FORMAT, **sections})

    def stage(self) -> None:
        """Put a new peg in the tool and a new hole in the scene."""
        self._twin.stage(self._settings.task)

    def inject(self, kind: str, fault: str) -> None:
        """Make something go wrong in the emulator of a device."""
        if kind not in self.emulators:
            raise InputError(f"{kind!r} is not served; choose from {', '.join(self.emulators)}")
        inject = getattr(self.emulators[kind], "inject", None)
        if inject is None:
            raise InputError(f"the emulator of the {kind} has no faults to inject")
        try:
            inject(fault)
        except ValueError as error:
            raise InputError(f"{kind}: {error}") from None

    def report(self) -> dict[str, Any]:
        """Return the ground truth, and the `report()` of each emulator that has one."""
        truth = self.world.truth()
        report: dict[str, Any] = {
            "truth": {
                "seated": bool(truth.seated),
                "peak_force_n": round(float(truth.peak_force_n), 2),
                "stray_contact": bool(truth.stray_contact),
                "tip_in_hole_mm": (1e3 * truth.tip_in_hole.position).round(3).tolist(),
            }
        }
        for kind, emulator in self.emulators.items():
            if own_report := getattr(emulator, "report", None):
                report[kind] = own_report()
        return report
