"""Running the skill on the camera-free twin."""

import numpy as np

from peg_sdk import Cell, InsertionSkill, Tick

EXACT = ["world.hole_offset_mm=[0,0,0]", "world.peg_offset_mm=[0,0,0]"]


def blind(*overrides, seed=0):
    return Cell.from_file("blind", overrides, seed)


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
