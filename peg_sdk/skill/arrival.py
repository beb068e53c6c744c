"""Everything in a run that comes before the descent."""

import numpy as np

from peg_sdk.cell.cell import Cell
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.settings.task import Task
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.inference import Inference, WorkerInference
from peg_sdk.skill.sight import Eyes, Sight
from peg_sdk.skill.station import Station
from peg_sdk.skill.steps.approach import Approach
from peg_sdk.skill.steps.insertion import Insertion
from peg_sdk.skill.steps.move import Move, lifted
from peg_sdk.skill.steps.tare import CheckMounting, KeepTare, Tare

WORKER_START_S = 60.0


def prepare_vision(cell: Cell, station: Station, task: Task) -> None:
    """Reset the policy and the locator, starting their worker if need be. The arm is at rest."""
    cell.policy.reset()
    mount = cell.settings.mounts.camera if cell.settings.mounts else None
    policy = cell.policy if cell.policy.uses_image else None
    if cell.camera is None or mount is None or not (policy or cell.locator):
        return
    if station.inference is None and cell.clock.simulated:
        station.inference = Inference(cell.locator, policy)
    elif station.inference is None:
        station.inference = WorkerInference(cell.locator, policy)
        station.inference.submit("warm_up", task, mount, cell.camera.read())
    station.inference.submit("reset", task, mount).result(WORKER_START_S)


def come_to_hole(
    cell: Cell, control: Executor, station: Station, previous: Task | None
) -> Insertion:
    """Rehearse the path, tare and approach; return the insertion that starts from there."""
    settings = cell.settings.skill
    threshold = settings.contact_threshold
    clear = lifted(control, control.guard.setpoint)
    way_out = [] if control.zones.is_over_hole(control.guard.setpoint.tolist()) else [clear]
    if previous and _dips_under(control, previous):
        way_out += [np.array((0, 0, *clear[2:]))]
    deepest = np.array((0, 0, -control.task.part.target_depth, 0, 0, 0))
    control.guard.rehearse([*way_out, lifted(control, np.zeros(6)), deepest])

    earlier = station.bias if station.may_be_pressed else None
    if earlier is not None and (force := keep_tare(control, earlier)) > threshold:
        raise SafetyStop(
            f"the tool still presses with {force:.1f} N on what stopped the last call; "
            "move it clear with move_to() or retract(), or jog it"
        )
    control.run(Tare(control))
    station.bias = control.meter.bias
    control.enter(Phase.APPROACH)
    if not (cell.has_twin_sensor or station.is_mounting_checked):
        control.run(Move(control, clear, threshold))
        control.run(CheckMounting(control, threshold))
        station.is_mounting_checked = True
    for waypoint in way_out:
        control.run(Move(control, waypoint, threshold))

    belief, sight = Belief(control.task, control.zones), None
    if station.inference and cell.camera and (mount := control.rig.mounts.camera):
        rate_hz = cell.locator.rate_hz if cell.locator else 0.0
        latency = settings.inference_latency if cell.clock.simulated else 0.0
        sight = Sight(
            Eyes(cell.camera, mount, station.inference, rate_hz, latency), control, belief
        )
    control.run(Approach(control, cell.policy, sight, belief, threshold))
    return Insertion(control, cell.compliance, sight if cell.locator else None, belief, settings)


def _dips_under(control: Executor, previous: Task) -> bool:
    """Whether the straight way would cut through what stands around the last, higher hole."""
    to_previous = previous.hole.pose_in_base.inverse() @ control.task.hole.pose_in_base
    end = to_previous.apply(lifted(control, np.zeros(6))[:3])
    return bool(end[2] < previous.hole.approach_height)


def keep_tare(control: Executor, bias: Array) -> float:
    """Use an earlier tare; return the force felt."""
    control.run(KeepTare(control, bias))
    return norm(control.wrench.force)
