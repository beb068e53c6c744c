"""What the MuJoCo plugin offers."""

from peg_mujoco.environment_options import EnvironmentOptions
from peg_mujoco.options import CameraOptions, ForceSensorOptions, GripperOptions, WorldOptions
from peg_sdk import ArmTiming, CellSettings, Command, Component, NoOptions, hookimpl

NEEDS = {"mujoco": "pip install mujoco"}

CELL_DEFAULTS = {
    "world": {"type": "mujoco"},
    "tool": {
        "tip_mm": [0, 0, 150],
        "mass_kg": 0.3,
        "center_of_mass_mm": [0, 0, 70],
        "stiffness_n_mm": [14, 26],
        "grip_angle_deg": 0,
    },
    "hole": {"uncertainty": {"tilt_deg": 0}},
    "mounts": {
        "force_sensor": {"position_mm": [0, 0, 25]},
        # 75 mm beside the peg and 95 mm above its tip, aimed 10 mm below the tip.
        "camera": {"position_mm": [0, -75, 55], "rpy_deg": [-35.5, 0, 0]},
    },
    "safety": {"max_speed_mm_s": 250, "max_turn_speed_deg_s": 60, "time_limit_s": 30},
}


def arm_timing(_: NoOptions, cell: CellSettings) -> ArmTiming:
    """Return the twin arm's timing, which its world sets."""
    world = cell.world.options if cell.world else None
    return (world if isinstance(world, WorldOptions) else WorldOptions()).arm_timing


def check_world(options: WorldOptions, cell: CellSettings, _: ArmTiming | None) -> None:
    """Refuse a cell that the twin cannot build."""
    from peg_mujoco import checks  # Here, since every command imports this module.

    checks.check_world(options, cell)


@hookimpl
def peg_components() -> list[Component]:
    """Return the world and the twins."""
    return [
        Component(
            kind="world",
            name="mujoco",
            factory="peg_mujoco.world:MujocoWorld",
            summary="A simulated table, block and peg, with true contact and clearance.",
            options=WorldOptions,
            check=check_world,
            needs=NEEDS,
            simulated=True,
        ),
        Component(
            kind="arm",
            name="mujoco",
            factory="peg_mujoco.arm:MujocoArm",
            summary="A simulated arm with delay and yield: an EC66, or the world's choice.",
            needs=NEEDS,
            simulated=True,
            cell_defaults=CELL_DEFAULTS,
            timing=arm_timing,
        ),
        Component(
            kind="environment",
            name="mujoco",
            factory="peg_mujoco.environment.reach:ReachEnvironment",
            summary="The reach to the hole as a Gymnasium goal environment.",
            options=EnvironmentOptions,
            needs=NEEDS,
        ),
        Component(
            kind="camera",
            name="mujoco",
            factory="peg_mujoco.vision.camera:MujocoCamera",
            summary="A simulated RealSense D455 on the wrist, with or without OpenGL.",
            options=CameraOptions,
            needs=NEEDS,
            simulated=True,
        ),
        Component(
            kind="gripper",
            name="mujoco",
            factory="peg_mujoco.fingers:MujocoGripper",
            summary="A simulated parallel gripper that picks, lets go, misses and drops.",
            options=GripperOptions,
            needs=NEEDS,
            simulated=True,
        ),
        Component(
            kind="force_sensor",
            name="mujoco",
            factory="peg_mujoco.force_sensor:MujocoForceSensor",
            summary="A simulated wrist sensor with the tool's weight, bias, drift and noise.",
            options=ForceSensorOptions,
            needs=NEEDS,
            simulated=True,
        ),
    ]


@hookimpl
def peg_commands() -> list[Command]:
    """Return the commands that run on the twin."""
    return [
        Command(
            name="bench",
            function="peg_mujoco.bench.command:bench",
            summary="Score a cell on a suite of simulated insertions.",
        ),
        Command(
            name="bench-seating",
            function="peg_mujoco.bench.seating:bench_seating",
            summary="Count the verdicts on good and faulty parts that are seated by force.",
        ),
        Command(
            name="collect",
            function="peg_mujoco.collect.command:collect",
            summary="Collect training images by random exploration on the twin.",
        ),
    ]
