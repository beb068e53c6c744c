"""Step one model, a control period at a time."""

import mujoco
import numpy as np

from peg_mujoco.contact.solver import Solver
from peg_mujoco.contact.tracking import Tracker
from peg_mujoco.model import FLANGE_LOAD, GRIP_JOINTS, TIP_FRAME, TIP_TWIST
from peg_mujoco.options import STEP_S
from peg_mujoco.resistance import Resistance
from peg_mujoco.scene import Scene
from peg_sdk import Array, Pose


class Physics:
    """A model with its state, and the record of what has touched.

    Attributes:
        load: The force and torque that the sensor put on the tool, averaged over the last period.
        peak_force: The largest net contact force on the peg at any step.
        stray_contact: Whether anything but the peg has touched.
    """

    def __init__(self, scene: Scene, model: mujoco.MjModel, *, holds_peg: bool) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.load: Array = np.zeros(6)
        self.peak_force, self.stray_contact = 0.0, False
        self._tracker = Tracker(scene) if holds_peg else None
        self._solver = Solver(model, self.data)
        law = scene.resistance if holds_peg else None
        self._resistance = Resistance(law, scene, model, self.data) if law else None
        self._without_grip = model.nq - (GRIP_JOINTS if scene.gripper else 0)
        self._arm = arm = slice(0, len(scene.arm.radii))
        # A joint's damper acts between motor and link, so a moving motor leads its spring.
        self._lead = model.dof_damping[arm] / model.jnt_stiffness[arm] / STEP_S - 1
        self._motors: Array = np.zeros(arm.stop)
        # Views, since looking a field up costs as much as a tenth of a step.
        self._springs_rest = model.qpos_spring[arm]
        self._sensed_load = self.data.sensordata[FLANGE_LOAD]
        self._tip_frame = self.data.sensordata[TIP_FRAME].reshape(4, 3).T
        self._tip_twist = self.data.sensordata[TIP_TWIST]

    @property
    def tip_height(self) -> float:
        """Of the peg's end in the true hole frame, at the start of the last step."""
        return float(self._tip_frame[2, 3])

    def settle(self, qpos: Array) -> None:
        """Put the joints at `qpos`, at rest."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = qpos
        self._motors = qpos[self._arm].copy()
        self._springs_rest[:] = self._motors
        self._forget_contacts()
        self._step()  # For the sensor's first reading.
        self._forget_contacts()
        self.data.qpos[:], self.data.qvel[:] = qpos, 0.0
        self.load = self._sensed_load.copy()

    def take_over(self, other: "Physics") -> None:
        """Carry on from another model's arm, tool and record, with the peg gripped afresh."""
        shared = min(self._without_grip, other._without_grip)
        qpos = np.zeros(self.model.nq)
        qpos[:shared] = other.data.qpos[:shared]
        self.settle(qpos)
        self.data.qvel[:shared], self._motors = other.data.qvel[:shared], other._motors
        self.peak_force, self.stray_contact = other.peak_force, other.stray_contact

    def advance(self, motors: Array, period_s: float) -> None:
        """Run one period, in which the motors turn evenly to the angles `motors`."""
        steps = round(period_s / STEP_S)
        stride, load = (motors - self._motors) / steps, np.zeros(6)
        self._springs_rest[:] = self._motors + self._lead * stride
        for _ in range(steps):
            self._springs_rest += stride
            self.peak_force = max(self.peak_force, self._step())
            self.stray_contact |= self._solver.stray_contact
            load += self._sensed_load
        self.load, self._motors = load / steps, motors

    def peg_in_base(self) -> Pose:
        """Return the true tip frame."""
        mujoco.mj_kinematics(self.model, self.data)
        peg = self.data.body("peg")
        return Pose(peg.xpos, peg.xmat.reshape(3, 3))

    def _forget_contacts(self) -> None:
        self._solver.reset()
        if self._tracker is not None:
            self._tracker.reset()
        if self._resistance is not None:
            self._resistance.reset()

    def _step(self) -> float:
        """Step as `mj_step` does, but with our own contacts; return the net force on the peg."""
        model, data, resistance = self.model, self.data, self._resistance
        if resistance is not None:
            resistance.before_step(self._tip_frame[:, 3] + STEP_S * self._tip_twist[:3])
        mujoco.mj_step1(model, data)
        mujoco.mj_fwdAcceleration(model, data)
        tracker = self._tracker
        self._solver.solve(tracker.step(self._tip_frame, self._tip_twist) if tracker else None)
        mujoco.mj_rnePostConstraint(model, data)  # The force sensor would read a stale one.
        peg_force = self._solver.peg_force if resistance is None else resistance.after_step()
        mujoco.mj_sensorAcc(model, data)
        mujoco.mj_Euler(model, data)
        return peg_force
