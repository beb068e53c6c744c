"""A cell's devices and algorithms, built and ready to open."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

from attrs import define, field

from peg_sdk.cell.checks import (
    DEVICES,
    Fault,
    choices_of,
    default_plugins,
    limit_faults,
    reasons_not_to_move,
    vision_faults,
)
from peg_sdk.cell.entry import DocumentError, Problem
from peg_sdk.cell.lifecycle import close_all, open_all
from peg_sdk.cell.loading import cell_faults, load_cell
from peg_sdk.cell.registry import Registry, installed_plugins
from peg_sdk.errors import InputError
from peg_sdk.interfaces.arm import Arm
from peg_sdk.interfaces.camera import Camera
from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.interfaces.compliance import ComplianceController
from peg_sdk.interfaces.device import Device
from peg_sdk.interfaces.force_sensor import ForceSensor
from peg_sdk.interfaces.gripper import Gripper
from peg_sdk.interfaces.locator import Locator
from peg_sdk.interfaces.plugin import Context
from peg_sdk.interfaces.policy import Policy
from peg_sdk.interfaces.search import Search
from peg_sdk.interfaces.world import World
from peg_sdk.settings.cell import CellSettings, Choice
from peg_sdk.settings.feeder import Feeder
from peg_sdk.settings.mounts import Mounts
from peg_sdk.settings.pallet import Pallet
from peg_sdk.settings.part import Part
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.skill import NO_SEARCH, SkillSettings
from peg_sdk.settings.task import Hole, Task, Tool

Attachment = TypeVar("Attachment")


@define(kw_only=True, eq=False, repr=False, slots=False)
class Cell:
    """An arm, its sensors and the algorithms that drive it. Use it in a `with` block.

    Build one with `from_file`, `from_settings` or `from_devices`.

    Attributes:
        clock: The world's if there is one, else the real one.
        seed: From which all that is random follows.
    """

    settings: CellSettings
    arm: Arm
    force_sensor: ForceSensor
    policy: Policy
    clock: Clock
    camera: Camera | None = None
    gripper: Gripper | None = None
    locator: Locator | None = None
    compliance: ComplianceController | None = None
    world: World | None = None
    search: Search | None = field(default=None, init=False)
    seed: int = 0
    is_open: bool = False
    _registry: Registry
    _owned: dict[str, Device] = field(factory=dict)
    _callbacks: list[Callable[[], object]] = field(factory=list, init=False)
    _attached: dict[type, Any] = field(factory=dict, init=False)

    def __attrs_post_init__(self) -> None:
        if (name := self.settings.skill.search) != NO_SEARCH:
            choice = Choice(name, self._registry.component("search", name).options())
            context = Context(clock=self.clock, seed=self.seed)
            self.search = self._registry.build("search", choice, context)
        users = {"policy": self.policy.uses_image, "locator": self.locator is not None}
        for kind in (kind for kind, uses_image in users.items() if uses_image):
            _refuse(vision_faults(self.settings, kind, has_camera=self.camera is not None))

    @classmethod
    def from_file(
        cls,
        cell: Path | str,
        overrides: Iterable[str] = (),
        seed: int = 0,
        *,
        registry: Registry | None = None,
    ) -> Self:
        """Build, unopened, from a path or the name of a shipped cell; see `load_cell`."""
        return cls.from_settings(
            load_cell(cell, overrides, registry=registry), seed, registry=registry
        )

    @classmethod
    def from_settings(
        cls, settings: CellSettings, seed: int = 0, *, registry: Registry | None = None
    ) -> Self:
        """Build every plugin that the settings pick. Weights are loaded; no device is opened."""
        registry = registry or installed_plugins()
        _refuse(cell_faults(settings, registry))
        if seed < 0:
            raise InputError(f"the seed must be 0 or more, not {seed}")
        built: dict[str, Any] = {}
        clock: Clock = RealClock()
        for kind, choice in choices_of(settings).items():
            context = Context(clock=clock, seed=seed)
            is_twin = kind in DEVICES and registry.component(kind, choice.type).simulated
            if kind == "world" or is_twin:
                context = Context(
                    clock=clock, seed=seed, settings=settings, world=built.get("world")
                )
            built[kind] = registry.build(kind, choice, context)
            if kind == "world":
                clock = built[kind].clock
        owned = {kind: built[kind] for kind in ("world", *DEVICES) if kind in built}
        return cls(
            settings=settings, clock=clock, seed=seed, registry=registry, owned=owned, **built
        )

    @classmethod
    def from_devices(
        cls,
        *,
        arm: Arm,
        force_sensor: ForceSensor,
        camera: Camera | None = None,
        gripper: Gripper | None = None,
        part: Part,
        hole: Hole,
        tool: Tool | None = None,
        mounts: Mounts | None = None,
        safety: Safety | None = None,
        skill: SkillSettings | None = None,
        feeder: Feeder | None = None,
        pallet: Pallet | None = None,
        policy: Policy | str = "default",
        locator: Locator | str | None = "default",
        compliance: ComplianceController | str | None = "default",
        clock: Clock | None = None,
        world: World | None = None,
        seed: int = 0,
        registry: Registry | None = None,
    ) -> Self:
        """Build around devices that the host program opens and closes. The cell starts open.

        `policy`, `locator` and `compliance` each take an object or a plugin's name; "default"
        picks what a cell file would.
        """
        registry = registry or installed_plugins()
        clock = clock or (world.clock if world else RealClock())
        defaults = default_plugins(has_camera=camera is not None)
        algorithms: dict[str, Any] = {
            "policy": policy,
            "locator": locator,
            "compliance": compliance,
        }
        choices: dict[str, Any] = {}
        for kind, given in algorithms.items():
            algorithms[kind] = name = defaults.get(kind) if given == "default" else given
            if isinstance(name, str):
                choices[kind] = Choice(name, registry.component(kind, name).options())
                algorithms[kind] = registry.build(
                    kind, choices[kind], Context(clock=clock, seed=seed)
                )
        settings = CellSettings(
            part=part,
            hole=hole,
            tool=tool,
            mounts=mounts,
            safety=safety or Safety(),
            skill=skill or SkillSettings(),
            feeder=feeder,
            pallet=pallet,
            **choices,
        )
        _refuse(limit_faults(settings))
        return cls(
            settings=settings,
            arm=arm,
            force_sensor=force_sensor,
            camera=camera,
            gripper=gripper,
            world=world,
            clock=clock,
            seed=seed,
            is_open=True,
            registry=registry,
            **algorithms,
        )

    def require_movable(self) -> None:
        """Refuse a cell whose arm must not move. Nothing needs to be open.

        Raises:
            InputError: The tool, mounts or delay are not stated, or a real arm is paired with a
                twin's or an emulator's sensor, camera, gripper or clock.
        """
        reasons = reasons_not_to_move(self.settings, self._registry)
        others = {"force sensor": self.force_sensor, "camera": self.camera, "gripper": self.gripper}
        if not self.arm.simulated:
            parts = {**others, "clock": self.clock}
            reasons += [
                f"the arm is real, but its {name} is simulated; remove the twins and their world"
                for name, part in parts.items()
                if part is not None and part.simulated
            ]
        if self.arm.emulated is False:
            reasons += [
                f"the arm is real, but its {name} is emulated; give the real one's address"
                for name, part in others.items()
                if part is not None and part.emulated
            ]
        if reasons:
            raise InputError("\n  ".join(["the arm will not move:", *reasons]))

    def stage(self, task: Task) -> None:
        """Put a task's peg and hole into the world, if there is one."""
        if self.world is not None:
            self.world.stage(task)

    def on_close(self, callback: Callable[[], object]) -> None:
        """Have `callback` called once, before the devices next close. The latest goes first."""
        self._callbacks.append(callback)

    def attached(self, kind: type[Attachment]) -> Attachment:
        """Return the cell's one object of a class. It is made on first use, and closed with it."""
        if kind not in self._attached:
            self._attached[kind] = kind()
            self.on_close(lambda: self._attached.pop(kind).close())
        attachment: Attachment = self._attached[kind]
        return attachment

    def open(self) -> None:
        """Open the world, then each device. Nothing moves. Harmless if open.

        Raises:
            DeviceError: Naming every device that failed. Nothing is left open.
        """
        if not self.is_open:
            open_all(self._owned)
            self.is_open = True

    def close(self) -> None:
        """Run the `on_close` callbacks and close every device, even if one of them fails.

        Raises:
            DeviceError: Naming everything that failed.
        """
        callbacks, self._callbacks = self._callbacks, []
        try:
            close_all(self._owned if self.is_open else {}, callbacks[::-1])
        finally:
            self.is_open = False

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _refuse(faults: Iterable[Fault]) -> None:
    if problems := [Problem("", key, message) for key, message in faults]:
        raise DocumentError(problems)
