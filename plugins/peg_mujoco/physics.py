"""Step one model, a control period at a time."""

import math

import mujoco
import numpy as np

from peg_mujoco.contact import LOOKAHEAD, STEP_S, WALL_LOOKAHEAD, correct_contacts
from peg_mujoco.model import ARM, COLLISION_GROUP, FLANGE_LOAD, PEG_CONTACTS
from peg_mujoco.options import PERIOD_S
from peg_mujoco.scene import Scene
from peg_sdk import Array, Pose

_STEPS = round(PERIOD_S / STEP_S)


class Physics:
    """A model with its state, and the record of what has touched.

    Attributes:
        load: The force and torque that the sensor put on the tool, averaged over the last period.
        peak_force: The largest net contact force on the peg at any step.
        stray_contact: Whether anything but the peg has touched.
    """

    def __init__(self, scene: Scene, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.load: Array = np.zeros(6)
        self.peak_force, self.stray_contact = 0.0, False
        self._friction = scene.friction
        # Views, since looking a field up costs as much as a tenth of a step.
        self._ctrl = self.data.ctrl
        self._sensed_load = self.data.sensordata[FLANGE_LOAD]
        self._peg_contacts = self.data.sensordata[PEG_CONTACTS]
        self._tip = self.data.body("peg").xpos
        axis = scene.hole_in_base.rotation[:, 2].copy()
        self._rim = (axis, float(axis @ scene.hole_in_base.position))
        on_peg = model.geom_bodyid == model.body("peg").id
        self._peg_solids = on_peg & (model.geom_group == COLLISION_GROUP)
        self._inside = False

    def settle(self, qpos: Array) -> None:
        """Put the joints at `qpos`, at rest."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = qpos
        self._ctrl[:] = qpos[ARM]
        self._step()  # For the sensor's first reading.
        self.data.qpos[:], self.data.qvel[:] = qpos, 0.0
        self.load = self._sensed_load.copy()
        self._choose_lookahead()

    def take_over(self, other: "Physics") -> None:
        """Carry on from another model's joints, servo targets and record."""
        self.settle(other.data.qpos)
        self.data.qvel[:], self._ctrl[:] = other.data.qvel, other.data.ctrl
        self.peak_force, self.stray_contact = other.peak_force, other.stray_contact

    def advance(self, move: Array) -> None:
        """Run one period, in which the servos' targets move evenly by `move` radians."""
        stride, load = move / _STEPS, np.zeros(6)
        for _ in range(_STEPS):
            self._ctrl += stride
            if contacts := self._step():
                on_peg, *force = self._peg_contacts.tolist()
                self.peak_force = max(self.peak_force, math.hypot(*force))
                self.stray_contact |= contacts > on_peg
            load += self._sensed_load
        self.load = load / _STEPS
        self._choose_lookahead()

    def peg_in_base(self) -> Pose:
        """Return the true tip frame."""
        mujoco.mj_kinematics(self.model, self.data)
        return Pose(self._tip, self.data.body("peg").xmat.reshape(3, 3))

    def _step(self) -> int:
        """Take one step; return how many contacts it had."""
        mujoco.mj_step1(self.model, self.data)
        contacts: int = self.data.ncon
        if contacts:
            correct_contacts(self.data, self._friction, None if self._inside else self._rim)
        mujoco.mj_step2(self.model, self.data)
        return contacts

    def _choose_lookahead(self) -> None:
        axis, height = self._rim
        inside = float(axis.dot(self._tip)) < height - 2 * LOOKAHEAD
        if inside != self._inside:
            self._inside = inside
            self.model.geom_margin[self._peg_solids] = WALL_LOOKAHEAD if inside else LOOKAHEAD
