"""The scene, clock and ground truth that the twins share."""

import threading
from collections import deque
from typing import Any

import mujoco
import numpy as np
from attrs import evolve, fields_dict

from peg_mujoco.clock import SimulatedClock
from peg_mujoco.layout import draw_scene
from peg_mujoco.model import Dress, build_model
from peg_mujoco.options import WorldOptions
from peg_mujoco.physics import Physics
from peg_mujoco.scene import Scene
from peg_mujoco.seating import is_seated
from peg_mujoco.servo import Servo
from peg_sdk import (
    Array,
    Context,
    InputError,
    Joints,
    Pose,
    RealClock,
    StateError,
    Task,
    Truth,
    World,
)

_OF_THE_CELL = {
    "arm",
    "arm_model",
    "period",
    "delay",
    "lag",
    "standing_error",
    "backlash",
    "real_time",
}
_HISTORY_PERIODS = 128
_LOADS_KEPT = 64
"""Ten time constants of the slowest filter that a force sensor may have."""
_ROUNDING = 1e-6
"""In periods: a time this near a period's end counts as that end."""


class Simulation(World):
    """An arm at a table with one block, on a simulated clock or in real time.

    Attributes:
        options: As the cell gave them, with any changes made by `arrange`.
        lock: Held while the physics steps. Hold it to read `data` or to use `servo`.
        scene: The true layout, once open.
        servo: The arm's controller, once open.
        periods: How many control periods the physics has run since `open`.
        loads: `physics.load` in the last periods, newest first, shape (n, 6).
    """

    scene: Scene
    servo: Servo
    physics: Physics

    def __init__(self, options: WorldOptions, context: Context) -> None:
        settings = context.settings
        if settings is None or settings.mounts is None or settings.tool is None:
            raise InputError("the mujoco world needs a cell with tool and mounts sections")
        self.options = options
        self.clock = RealClock() if options.real_time else SimulatedClock(self._run_until)
        self.lock = threading.RLock()
        self.periods = 0
        self.loads = np.zeros((_LOADS_KEPT, 6))
        self._seed, self._settings, self._mounts = context.seed, settings, settings.mounts
        self._history: deque[Array] = deque(maxlen=_HISTORY_PERIODS)
        self._is_open = False
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def model(self) -> mujoco.MjModel:
        """A new object after `release`, and after each `stage` that changes the scene."""
        return self.physics.model

    @property
    def data(self) -> mujoco.MjData:
        """The state of `model`."""
        return self.physics.data

    @property
    def time_s(self) -> float:
        """The clock's time at which `data` holds: the end of the last whole period."""
        return self._opened_s + self.periods * self.options.period

    def open(self) -> None:
        if self._is_open:
            return
        self._rng = np.random.default_rng(self._seed)
        self.scene = self._draw(self._settings.task)
        self.physics = self._build(self.scene)
        speeds = self.scene.arm.kinematics.joint_speeds
        self.servo = Servo(self.scene.start_joints, speeds, self.options)
        self._opened_s, self.periods = self.clock.now(), 0
        self._is_open, self._needs_new_scene = True, False
        self.place(self.scene.start_joints)
        if self.options.real_time:
            self._closing.clear()
            self._thread = threading.Thread(target=self._keep_up, name="mujoco-world", daemon=True)
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread is not None:
            self._thread.join()
        self._thread, self._is_open = None, False

    def describe(self) -> dict[str, str]:
        return {"model": "MuJoCo world", "version": mujoco.__version__}

    def arrange(self, **option_changes: Any) -> None:
        """Change `WorldOptions`, in SI, from the next `stage` on: `arrange(obstruction=0.005)`."""
        if fixed := sorted(_OF_THE_CELL & option_changes.keys()):
            raise InputError(f"{fixed[0]} belongs to the whole cell; set it in the world section")
        known = fields_dict(WorldOptions)
        if unknown := sorted(option_changes.keys() - known.keys()):
            raise InputError(
                f"the world has no option {unknown[0]}; in Python they are SI, with no unit in "
                f"the name: {', '.join(known)}"
            )
        self.options = evolve(self.options, **option_changes)
        self._needs_new_scene = True

    def stage(self, task: Task) -> None:
        self.require_open()
        if self._needs_new_scene or task != self.scene.task:
            self._change_to(self._draw(task, self.joints()))
            self._needs_new_scene = False
        self._begin_record()

    def release(self) -> None:
        self.require_open()
        with self.lock:
            peg_in_base = self.physics.peg_in_base()
        self._change_to(self.scene, peg_in_base)
        self._needs_new_scene = True

    def truth(self) -> Truth:
        self.require_open()
        with self.lock:
            physics = self.physics
            tip_in_hole = self.scene.hole_in_base.inverse() @ physics.peg_in_base()
            seated = is_seated(self.scene, tip_in_hole)
            return Truth(seated, physics.peak_force, physics.stray_contact, tip_in_hole)

    def joints(self) -> Joints:
        """Return the arm's joints in radians, as its encoders read them."""
        with self.lock:
            return tuple(self.servo.angles[0].tolist())

    def place(self, joints: Joints) -> None:
        """Teleport the arm to `joints`, at rest, as if it had always been there."""
        self.require_open()
        qpos = np.zeros(self.model.nq)
        qpos[: len(joints)] = joints
        with self.lock:
            self.physics.settle(qpos)
            self.servo.hold(joints)
            self.loads[:] = self.physics.load
            self._history.clear()
            self._history.append(qpos)

    def qpos_at(self, time_s: float) -> Array:
        """Return `data.qpos` as it was at a time in the last second, or the nearest one known."""
        with self.lock:
            age = min(
                max((self.time_s - time_s) / self.options.period, 0.0), len(self._history) - 1.0
            )
            newer = self._history[-1 - int(age)]
            older = self._history[-1 - min(int(age) + 1, len(self._history) - 1)]
            return newer + (age % 1) * (older - newer)

    def send(self, joints: Joints, geared: Joints = ()) -> None:
        """Queue a set-point for the arm, and the angles that the links get if those differ."""
        with self.lock:
            self.servo.send(joints, geared or joints, self._periods_by(self.clock.now()))

    def require_open(self) -> None:
        """Raise `StateError` unless the world is open."""
        if not self._is_open:
            raise StateError("the mujoco world is not open; open it before its twins")

    def _draw(self, task: Task, arm_at: Joints = ()) -> Scene:
        return draw_scene(task, self._mounts, self.options, self._rng, arm_at)

    def _begin_record(self) -> None:
        with self.lock:
            self.physics.peak_force, self.physics.stray_contact = 0.0, False

    def _dress(self) -> Dress | None:
        """Return what adds the visuals to a model, if anything looks at it."""
        return None

    def _build(self, scene: Scene, released_at: Pose | None = None) -> Physics:
        model = build_model(scene, self._dress(), released_at)
        return Physics(scene, model, holds_peg=released_at is None)

    def _change_to(self, scene: Scene, released_at: Pose | None = None) -> None:
        physics = self._build(scene, released_at)  # Unlocked: real time goes on meanwhile.
        with self.lock:
            physics.take_over(self.physics)
            if physics.model.nq != self.model.nq:
                self._history.clear()
                self._history.append(physics.data.qpos.copy())
            self.scene, self.physics = scene, physics

    def _periods_by(self, time_s: float) -> int:
        return int((time_s - self._opened_s) / self.options.period + _ROUNDING)

    def _run_until(self, time_s: float) -> None:
        if not self._is_open:
            return
        for _ in range(self._periods_by(time_s) - self.periods):
            with self.lock:
                self.servo.move(self.periods)
                self.physics.advance(self.servo.angles[1], self.options.period)
                self.loads[1:], self.loads[0] = self.loads[:-1], self.physics.load
                self._history.append(self.physics.data.qpos.copy())
                self.periods += 1

    def _keep_up(self) -> None:
        while not self._closing.wait(self.time_s + self.options.period - self.clock.now()):
            self._run_until(self.clock.now())
