"""Make a robot arm put a peg in a hole. The names exported here are the public ones."""

from importlib import import_module
from typing import TYPE_CHECKING

from peg_sdk.cell.cell import Cell
from peg_sdk.cell.document import Document, read_document
from peg_sdk.cell.entry import DocumentError
from peg_sdk.cell.loading import dump_cell, find_cell, load_cell
from peg_sdk.cell.registry import Registry, installed_plugins
from peg_sdk.cell.writer import dump_document, file_form
from peg_sdk.errors import (
    DeviceError,
    InputError,
    PegError,
    PluginError,
    SafetyStop,
    SettingError,
    StateError,
    UnreachableError,
)
from peg_sdk.files import write_whole
from peg_sdk.geometry.braking import velocity_toward
from peg_sdk.geometry.chain import ChainKinematics, dh_link
from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.geometry.kinematics import Joints, Kinematics, OffsetWristKinematics
from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import (
    Array,
    clip_norm,
    cross,
    norm,
    rotation_from_rpy,
    rotation_from_vector,
    vector_from_rotation,
)
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.geometry.universal import UniversalKinematics
from peg_sdk.geometry.wrench import GRAVITY, Wrench
from peg_sdk.interfaces.arm import Arm, ArmState, ArmTiming
from peg_sdk.interfaces.augmentation import Augmentation
from peg_sdk.interfaces.camera import Camera, Frame, Image
from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.interfaces.compliance import ComplianceController, ContactModel
from peg_sdk.interfaces.curve import Curve, Verdict
from peg_sdk.interfaces.device import Device, is_loopback
from peg_sdk.interfaces.emulator import Emulator
from peg_sdk.interfaces.events import (
    Event,
    Listener,
    Outcome,
    Phase,
    PhaseChanged,
    Result,
    Sighting,
    Started,
    Tick,
)
from peg_sdk.interfaces.force_sensor import ForceReading, ForceSensor
from peg_sdk.interfaces.gripper import Gripper, GripperState
from peg_sdk.interfaces.locator import Estimate, Locator, Unseen
from peg_sdk.interfaces.plugin import Command, Component, Context, NoOptions, hookimpl
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.interfaces.search import Feel, Search, SearchBrief, SearchEnd
from peg_sdk.interfaces.trainer import Arrays, Trainer, TrainingJob
from peg_sdk.interfaces.world import Truth, World
from peg_sdk.parallel import parallel_map
from peg_sdk.settings.cell import CellSettings, Choice
from peg_sdk.settings.cross_section import CrossSection
from peg_sdk.settings.features import Hub, Keys, Neighbour, Shoulder, Step
from peg_sdk.settings.feeder import Feeder
from peg_sdk.settings.fields import setting
from peg_sdk.settings.mating import Gate, Mating, Prism
from peg_sdk.settings.mounts import CameraMount, ForceSensorMount, Mounts
from peg_sdk.settings.pallet import Grid, Pallet
from peg_sdk.settings.part import Part
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.seating import ForceWindow, Seating
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.settings.task import Hole, Task, Tool, Uncertainty

if TYPE_CHECKING:
    from peg_sdk.production.job import PalletJob, PalletResult
    from peg_sdk.skill.running import Running
    from peg_sdk.skill.skill import InsertionSkill
else:
    _MODULE_OF = {
        "InsertionSkill": "skill.skill",
        "PalletJob": "production.job",
        "PalletResult": "production.job",
        "Running": "skill.running",
    }

    def __getattr__(name: str) -> type:
        """Import the skill when it is first named: checking a cell is a tenth quicker without."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


__all__ = [
    "GRAVITY",
    "Arm",
    "ArmState",
    "ArmTiming",
    "Array",
    "Arrays",
    "Augmentation",
    "Camera",
    "CameraMount",
    "Cell",
    "CellSettings",
    "ChainKinematics",
    "Choice",
    "Clock",
    "Command",
    "ComplianceController",
    "Component",
    "ContactModel",
    "Context",
    "CrossSection",
    "Curve",
    "Device",
    "DeviceError",
    "Document",
    "DocumentError",
    "Emulator",
    "Estimate",
    "Event",
    "Feeder",
    "Feel",
    "ForceReading",
    "ForceSensor",
    "ForceSensorMount",
    "ForceWindow",
    "Frame",
    "Gate",
    "Grid",
    "Gripper",
    "GripperState",
    "Hole",
    "Hub",
    "Image",
    "InputError",
    "InsertionSkill",
    "Intrinsics",
    "Joints",
    "Keys",
    "Kinematics",
    "Listener",
    "Locator",
    "Mating",
    "Mounts",
    "Neighbour",
    "NoOptions",
    "Observation",
    "OffsetWristKinematics",
    "Outcome",
    "Outline",
    "Pallet",
    "PalletJob",
    "PalletResult",
    "Part",
    "PegError",
    "Phase",
    "PhaseChanged",
    "PluginError",
    "Policy",
    "Pose",
    "Prism",
    "RealClock",
    "Registry",
    "Result",
    "Running",
    "Safety",
    "SafetyStop",
    "Search",
    "SearchBrief",
    "SearchEnd",
    "Seating",
    "SettingError",
    "Shoulder",
    "Sighting",
    "SkillSettings",
    "Started",
    "StateError",
    "Step",
    "Task",
    "Tick",
    "Tool",
    "Trainer",
    "TrainingJob",
    "Trajectory",
    "Truth",
    "Uncertainty",
    "UniversalKinematics",
    "UnreachableError",
    "Unseen",
    "Verdict",
    "World",
    "Wrench",
    "clip_norm",
    "cross",
    "dh_link",
    "dump_cell",
    "dump_document",
    "file_form",
    "find_cell",
    "hookimpl",
    "installed_plugins",
    "is_loopback",
    "load_cell",
    "norm",
    "parallel_map",
    "read_document",
    "rotation_from_rpy",
    "rotation_from_vector",
    "setting",
    "vector_from_rotation",
    "velocity_toward",
    "write_whole",
]
