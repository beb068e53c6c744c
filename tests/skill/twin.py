"""Running the skill on the camera-free twin."""

import numpy as np
import pytest

from peg_sdk import Cell, ForceReading, ForceSensor, InsertionSkill, Tick, Wrench

EXACT = ["world.hole_offset_mm=[0,0,0]", "world.peg_offset_mm=[0,0,0]"]
AIMED = [*EXACT, "hole.uncertainty.lateral_mm=0.1", "tool.grip_error_mm=0.1"]
"""A cell that needs no search."""


def cases(names, **rows):
    return pytest.mark.parametrize(names, rows.values(), ids=list(rows))


def blind(*overrides, seed=0):
    return Cell.from_file("blind", overrides, seed)


def near(*overrides, seed=0):
    """The default search, from just above the approach height."""
    return blind("skill.search=torque", "world.start_tip_mm=[3,-2,36]", *overrides, seed=seed)


def restarted(twin, **changes):
    """Return what a new process would have: a cell on the same devices that remembers nothing."""
    names = ("part", "hole", "tool", "mounts", "safety", "skill")
    stated = {name: getattr(twin.settings, name) for name in names}
    devices = {"arm": twin.arm, "force_sensor": twin.force_sensor, "clock": twin.clock}
    return Cell.from_devices(**stated | devices | changes)


class Relayed(ForceSensor):
    """A sensor that is no twin to the skill. Its six values are `change(the twin's)`."""

    def __init__(self, twin, change):
        self._sensor, self._change = twin.force_sensor, change

    def open(self):
        pass

    def close(self):
        pass

    def read(self):
        time_s, wrench = self._sensor.read()
        return ForceReading(time_s, Wrench(*self._change(np.concatenate(wrench)).reshape(2, 3)))


def true_tip_mm(twin):
    return 1e3 * twin.world.truth().tip_in_hole.position


def phases_of(ticks):
    return {tick.phase for tick in ticks}


def run(cell, *listeners):
    """Return the result, the truth and the ticks of one insertion."""
    events = []
    with cell:
        result = InsertionSkill(cell, [events.append, *listeners]).run()
        return result, cell.world.truth(), [event for event in events if isinstance(event, Tick)]


def setpoints_in_hole(cell, ticks):
    positions = np.array([tick.setpoint_in_base.position for tick in ticks])
    return cell.settings.hole.pose_in_base.inverse().apply(positions)


def watch_arm(cell):
    """Return a list that gets "command" and "stop" as the arm is called."""
    calls = []

    def spy_on(name):
        method = getattr(cell.arm, name)
        setattr(cell.arm, name, lambda *arguments: calls.append(name) or method(*arguments))

    spy_on("command")
    spy_on("stop")
    return calls
