"""A twin whose truth differs from what the cell under calibration states."""

from contextlib import contextmanager

from attrs import evolve

from peg_sdk import Cell, Pose, load_cell

BESIDE_THE_HOLE = (0.03, 0.0)


def hold_peg_at(cell, x, y, height, rpy=(0, 0, 0)):
    """Put the twin's tip at a pose in the true hole's frame, as an operator would jog it."""
    world = cell.world
    tip = world.scene.hole_in_base @ Pose.from_rpy((x, y, height), rpy)
    flange = tip @ world.scene.task.tool.tip_in_flange.inverse()
    world.place(cell.arm.kinematics.inverse(flange, world.joints()))


@contextmanager
def twin(*truth, height=0.003, at=BESIDE_THE_HOLE, seed=0):
    """Give the true cell, and one on the same devices that states no tool and no mounts."""
    with Cell.from_file("blind", ["world.peg_offset_mm=[0, 0, 0]", *truth], seed) as true:
        hold_peg_at(true, *at, height)
        unknown = evolve(true.settings, tool=None, mounts=None)
        yield true, evolve(true, settings=unknown)


def cell_file(folder, *, height, at=BESIDE_THE_HOLE, rpy=(0, 0, 0), more=""):
    """Write a commented twin cell whose arm starts with the tip at a pose by the true hole."""
    text = (
        "# Station 4\n"
        "part: {shape: square, size_mm: 30, clearance_mm: 1.0, depth_mm: 20}\n"
        "hole:\n"
        "  position_mm: [550, 100, 40]  # from the drawing\n"
        "arm: {type: mujoco}\n"
        "force_sensor: {type: mujoco}\n"
        f"{more}"
        "world:\n"
        "  type: mujoco\n"
        "  hole_offset_mm: [1, -1, 0.5]\n"
        "  peg_offset_mm: [0, 0, 0]\n"
        "  stiffness_n_mm: 20\n"
    )
    path = folder / "cell.yaml"
    path.write_text(text)
    with Cell.from_settings(load_cell(path)) as cell:
        hold_peg_at(cell, *at, height, rpy)
        joints = [joint * 57.29577951308232 for joint in cell.world.joints()]
    path.write_text(f"{text}  start_joints_deg: {joints}\n")
    return path
