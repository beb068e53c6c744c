"""What must hold between the sections of a cell."""

import math
from collections.abc import Iterator

import numpy as np

from peg_sdk.cell.mating_checks import mating_faults
from peg_sdk.cell.pallet_checks import pallet_faults
from peg_sdk.cell.registry import Registry
from peg_sdk.cell.seating_checks import seating_faults
from peg_sdk.errors import PluginError
from peg_sdk.interfaces.arm import ArmTiming
from peg_sdk.settings.cell import CellSettings, Choice
from peg_sdk.settings.limits import FORCE_SHARE, SLOWEST_CONTACT, Limits, blow_after
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.skill import NO_SEARCH, SkillSettings, search_push
from peg_sdk.settings.task import Task, Tool

ARM_JOLT = 0.00005
"""In m: how far an arm may move unasked, as its gears change sides."""

FORCE_MARGIN = 0.8
"""The share of the force limit that a force we aim for may take."""

AT_THE_TIP = 0.005
"""In metres. A sensor's frame this near the tip is where it reports, not where it is."""

DEVICES = ("arm", "force_sensor", "camera", "gripper")
PLUGIN_SECTIONS = ("world", *DEVICES, "policy", "locator", "compliance")

Fault = tuple[str, str]
"""A dotted key as in a file, and what is wrong there."""


def choices_of(settings: CellSettings) -> dict[str, Choice]:
    """Return the sections that pick a plugin, by kind."""
    return {kind: choice for kind in PLUGIN_SECTIONS if (choice := getattr(settings, kind))}


def default_plugins(*, has_camera: bool) -> dict[str, str]:
    """Return the type of each section that a cell may leave out."""
    vision = {"locator": "seam"} if has_camera else {}
    return {"compliance": "adaptive_impedance", "policy": "servo", **vision}


def limit_faults(settings: CellSettings) -> Iterator[Fault]:
    """Find what the skill is asked to do that the guard would forbid."""
    skill, safety = settings.skill, settings.safety
    allowed = FORCE_MARGIN * safety.max_force
    limit = (
        f"over {allowed:g} N, {FORCE_MARGIN:.0%} of safety.max_force_n; lower it or raise the limit"
    )
    if skill.reference_force > allowed:
        yield "skill.reference_force_n", f"{skill.reference_force:g} N is {limit}"
    if (touch := skill.contact_threshold + skill.touch_overshoot) > allowed:
        yield "skill.touch_overshoot_n", f"with contact_threshold_n it makes {touch:g} N, {limit}"
    if settings.tool and not settings.locator and (problem := settings.task.why_too_shallow()):
        yield "part.depth_mm", problem
    if settings.tool:
        yield from mating_faults(settings.task, has_locator=bool(settings.locator))
    yield from _tool_faults(settings)
    yield from pallet_faults(settings)
    ends = settings.hole.pose_in_base.apply(
        np.array([[0, 0, 0], [0, 0, -settings.part.target_depth]])
    )
    low, high = safety.workspace
    if (ends < low).any() or (ends > high).any():
        yield "hole.position_mm", "the hole's opening or bottom is outside safety.workspace_mm"


def _tool_faults(settings: CellSettings) -> Iterator[Fault]:
    tool, part = settings.tool, settings.part
    if tool is None:
        return
    yield from spring_faults(tool, settings.safety, settings.skill)
    longest, holder = math.hypot(*tool.tip), "flange"
    if settings.mounts:
        to_sensor = math.dist(tool.tip, settings.mounts.force_sensor.position)
        if AT_THE_TIP < to_sensor < longest:
            longest, holder = to_sensor, "force sensor"
    if part.target_depth > longest - 1e-9:
        yield (
            "part.stop_depth_mm" if part.stop_depth else "part.depth_mm",
            f"{1e3 * part.target_depth:g} mm takes a longer peg than the {1e3 * longest:.4g} mm "
            f"from the {holder} to the tip; check tool.tip_mm, or set part.stop_depth_mm lower",
        )
    if tool.grip_force and settings.skill.reference_force > tool.grip_force:
        yield (
            "tool.grip_force_n",
            f"the peg would slip under skill.reference_force_n, {settings.skill.reference_force:g} "
            "N; lower that, or grip harder",
        )


def unused_settings(settings: CellSettings) -> list[str]:
    """Say what a valid cell asks for and will not get."""
    if settings.compliance is None and settings.skill.search != NO_SEARCH:
        return [
            "there will be no search: it needs a compliance controller, and compliance is null; "
            "remove that, or say `skill: {search: none}`"
        ]
    return []


def task_faults(task: Task, safety: Safety, timing: ArmTiming) -> Iterator[Fault]:
    """Find why the force limit could not be held with a tool on an arm."""
    tool = task.tool
    yield from seating_faults(task, safety, FORCE_MARGIN)
    if Limits.of(tool, safety, timing.lag_s).contact_speed < SLOWEST_CONTACT:
        travel = max(1.05 * SLOWEST_CONTACT * timing.lag_s / 0.8, ARM_JOLT)
        needed = math.ceil(travel * tool.stiffness[1])
        yield (
            "safety.max_force_n",
            f"{safety.max_force:g} N cannot be held on {tool.stiffness[1] / 1e3:g} N/mm with "
            f"{timing.delay_s * 1e3:g} ms of delay, at any speed that an arm can follow; raise it "
            f"to {needed}, or make the tool softer",
        )


def spring_faults(tool: Tool, safety: Safety, skill: SkillSettings) -> Iterator[Fault]:
    """Find whether a tool is too stiff or too soft to press within the force limit."""
    # Against a wall or a chamfer, the load is about twice the push when the gears change sides.
    jolt, load = ARM_JOLT * tool.stiffness[1], 2 * skill.reference_force
    if jolt + min(load, FORCE_SHARE * safety.max_force) > safety.max_force:
        yield (
            "safety.max_force_n",
            f"{safety.max_force:g} N cannot be held on {tool.stiffness[1] / 1e3:g} N/mm, as an "
            f"arm's backlash moves the pressed tip by {ARM_JOLT * 1e3:g} mm; raise it to "
            f"{math.ceil(jolt + load)}, or make the tool softer",
        )
    yield from _drop_faults(tool, safety, skill)


def _drop_faults(tool: Tool, safety: Safety, skill: SkillSettings) -> Iterator[Fault]:
    """Find whether a soft tool, bent by the search's push, would throw its peg in too hard."""
    softest, push = tool.stiffness[0], search_push(skill.contact_threshold, skill.reference_force)
    if skill.search != NO_SEARCH and (impact := blow_after(push, softest)) > safety.max_force:
        yield (
            "safety.max_force_n",
            f"{safety.max_force:g} N cannot be held on {softest / 1e3:g} N/mm: searching bends the "
            f"tool by {1e3 * push / softest:.1f} mm, and it springs into the hole; raise it to "
            f"{math.ceil(impact)}, lower skill.reference_force_n, or set skill.search to none",
        )


def vision_faults(settings: CellSettings, kind: str, *, has_camera: bool) -> Iterator[Fault]:
    """Find what a policy or locator that looks at images lacks."""
    blind = "locator: null" if kind == "locator" else "policy: {type: servo}"
    if not has_camera:
        yield kind, f"uses images, but the cell has no camera; add one or say `{blind}`"
    elif settings.mounts and not settings.mounts.camera:
        yield "mounts.camera", f"is missing, but the {kind} uses images; state it or say `{blind}`"


def wiring_faults(settings: CellSettings, registry: Registry) -> Iterator[Fault]:
    """Find the plugins that are missing, or lack another that they depend on."""
    choices = choices_of(settings)
    for kind in ("arm", "force_sensor", "policy"):
        if kind not in choices:
            names = ", ".join(component.name for component in registry.components(kind))
            yield kind, f"is missing; give it a type, one of: {names}"
    for kind in DEVICES:
        if (
            kind in choices
            and not settings.world
            and registry.component(kind, choices[kind].type).simulated
        ):
            yield kind, "is a twin, but the cell has no world; a real arm takes only real devices"
    if settings.feeder and not settings.gripper:
        names = ", ".join(component.name for component in registry.components("gripper"))
        yield "gripper", f"is missing, and the feeder needs one; give it a type, one of: {names}"
    if settings.skill.search != NO_SEARCH:
        try:
            registry.component("search", settings.skill.search)
        except PluginError as error:
            yield "skill.search", f"{error}, or {NO_SEARCH}"
    if settings.locator:
        yield from vision_faults(settings, "locator", has_camera=bool(settings.camera))


def stated_timing(settings: CellSettings, registry: Registry) -> ArmTiming | None:
    """Return the arm's timing as far as the cell states it, with nothing built."""
    timing = registry.component("arm", settings.arm.type).timing if settings.arm else None
    return timing(settings.arm.options, settings) if timing and settings.arm else None


def reasons_not_to_move(settings: CellSettings, registry: Registry) -> list[str]:
    """Say what a real arm's cell has yet to state."""
    reasons = [
        f"the cell has no {section} section; `peg-skill calibrate` measures it"
        for section in ("tool", "mounts")
        if getattr(settings, section) is None
    ]
    if (
        settings.arm
        and registry.component("arm", settings.arm.type).timing
        and not stated_timing(settings, registry)
    ):
        reasons.append(
            f"the arm section does not state the delay; see `peg-skill plugins {settings.arm.type}`"
        )
    return reasons
