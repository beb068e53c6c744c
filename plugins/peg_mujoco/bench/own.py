"""A cell as it stands, with twins in place of its devices."""

from itertools import product
from typing import Any

import numpy as np

from peg_mujoco.options import ForceSensorOptions, WorldOptions
from peg_mujoco.start import DISTANCES
from peg_sdk import CellSettings, InputError, file_form, installed_plugins

TWIN = {"type": "mujoco"}


def own_twins(cell: CellSettings) -> dict[str, Any]:
    """Return the sections to replace. A device that is a twin already keeps its flaws.

    Raises:
        InputError: The cell does not say enough to build its twin.
    """
    if cell.tool is None or cell.mounts is None:
        raise InputError("suite own needs the cell's tool and mounts; see `peg-skill calibrate`")
    # Written out, or the twin's defaults would fill in what the cell leaves to its own.
    values = {name: file_form(getattr(cell, name)) for name in ("tool", "mounts", "safety")}
    values |= {"hole.uncertainty": file_form(cell.hole.uncertainty), "arm": TWIN}
    if cell.world and isinstance(cell.world.options, WorldOptions):
        values["world.real_time"] = False
    else:
        values["world"] = TWIN | {"delay_ms": round(1e3 * _delay_of(cell), 3)} | _start_of(cell)
    if not (cell.force_sensor and isinstance(cell.force_sensor.options, ForceSensorOptions)):
        values["force_sensor"] = TWIN | {"drift_n": cell.mounts.force_sensor.drift}
    for kind, device in ("camera", cell.camera), ("gripper", cell.gripper):
        if device and device.type != TWIN["type"]:
            values[kind] = TWIN
    if cell.feeder:  # One insertion is scored, with the peg in the fingers.
        values |= {"feeder": None, "pallet": None}
    return values


def _delay_of(cell: CellSettings) -> float:
    stated = installed_plugins().component("arm", cell.arm.type).timing if cell.arm else None
    if cell.arm and stated and (timing := stated(cell.arm.options, cell)):
        return timing.delay_s
    raise InputError("suite own needs the arm's delay; state it in the cell's arm section")


def _start_of(cell: CellSettings) -> dict[str, Any]:
    """Start over the hole if a drawn start could lie outside the cell's workspace."""
    hole, farthest = cell.hole, DISTANCES[1] + cell.hole.uncertainty.lateral
    sideways = (-farthest, farthest)
    starts = hole.pose_in_base.apply(np.array(list(product(sideways, sideways, (0, farthest)))))
    if (starts == starts.clip(*cell.safety.workspace)).all():
        return {}
    return {"start_tip_mm": [0, 0, round(1e3 * hole.approach_height, 3)]}
