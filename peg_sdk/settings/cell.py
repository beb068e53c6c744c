"""A whole cell's settings."""

from typing import Any, ClassVar

from attrs import frozen

from peg_sdk.errors import InputError
from peg_sdk.settings.feeder import Feeder
from peg_sdk.settings.mounts import Mounts
from peg_sdk.settings.pallet import Pallet
from peg_sdk.settings.part import Part
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.settings.task import Hole, Task, Tool


@frozen
class Choice:
    """A section that picks a plugin: its `type`, and the rest as that plugin's options object."""

    type: str
    options: Any


@frozen(kw_only=True)
class CellSettings:
    """A cell file, checked and in SI.

    `tool` and `mounts` are None while a real arm's cell has yet to state them. Sections that pick
    a plugin are None where the file says null or the host program brings its own object.
    """

    FILE_FORMAT: ClassVar[int] = 2

    part: Part
    hole: Hole
    tool: Tool | None = None
    mounts: Mounts | None = None
    safety: Safety = Safety()
    skill: SkillSettings = SkillSettings()
    feeder: Feeder | None = None
    pallet: Pallet | None = None
    arm: Choice | None = None
    camera: Choice | None = None
    force_sensor: Choice | None = None
    gripper: Choice | None = None
    policy: Choice | None = None
    locator: Choice | None = None
    compliance: Choice | None = None
    world: Choice | None = None

    @property
    def task(self) -> Task:
        """The insertion that the cell describes."""
        if self.tool is None:
            raise InputError("the cell has no tool section; `peg-skill calibrate` measures one")
        return Task(part=self.part, hole=self.hole, tool=self.tool)
