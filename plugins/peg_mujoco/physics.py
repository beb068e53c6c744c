"""Step one model, a control period at a time."""

import math

import mujoco
import numpy as np

from peg_mujoco.model import ARM, CONTACT_SOLIMP, CONTACT_SOLREF, FLANGE_LOAD, PEG_CONTACTS
from peg_mujoco.options import PERIOD_S
from peg_mujoco.scene import Scene
from peg_sdk import Array, Pose

STEPS = 2
LANDING_STEPS = 8
"""Steps in a period in which the peg may land, so that it cannot sink far before it is noticed."""

_LANDING_TRAVEL = 2e-5
_TILT_ALLOWANCE = 2e-4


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
        self._scene = scene
        # Views, since looking a field up costs as much as a tenth of a step.
        self._option, self._ctrl = model.opt, self.data.ctrl
        self._sensed_load = self.data.sensordata[FLANGE_LOAD]
        self._peg_contacts = self.data.sensordata[PEG_CONTACTS]
        self._tip = self.data.body("peg").xpos
        self._axis = scene.hole_in_base.rotation[:, 2].copy()
        self._rim = float(self._axis @ scene.hole_in_base.position)
        self._height = math.inf

    def settle(self, qpos: Array) -> None:
        """Put the joints at `qpos`, at rest."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = qpos
        self._ctrl[:] = qpos[ARM]
        mujoco.mj_forward(self.model, self.data)
        self.load = self._sensed_load.copy()
        self._height = float(self._axis.dot(self._tip)) - self._rim

    def take_over(self, other: "Physics") -> None:
        """Carry on from another model's joints, servo targets and record."""
        self.settle(other.data.qpos)
        self.data.qvel[:], self._ctrl[:] = other.data.qvel, other.data.ctrl
        self.peak_force, self.stray_contact = other.peak_force, other.stray_contact

    def advance(self, move: Array) -> None:
        """Run one period, in which the servos' targets move evenly by `move` radians."""
        model, data = self.model, self.data
        steps = LANDING_STEPS if self._may_land() else STEPS
        self._option.timestep = step_s = PERIOD_S / steps
        stride, load = move / steps, np.zeros(6)
        for _ in range(steps):
            self._ctrl += stride
            mujoco.mj_step1(model, data)
            contacts = data.ncon
            if contacts:
                self._keep_sliding_contacts_closed(step_s)
            mujoco.mj_step2(model, data)
            load += self._sensed_load
            if contacts:
                on_peg, *force = self._peg_contacts.tolist()
                self.peak_force = max(self.peak_force, math.hypot(*force))
                self.stray_contact |= contacts > on_peg
        self.load = load / steps

    def peg_in_base(self) -> Pose:
        """Return the true tip frame."""
        mujoco.mj_kinematics(self.model, self.data)
        return Pose(self._tip, self.data.body("peg").xmat.reshape(3, 3))

    def _may_land(self) -> bool:
        height = float(self._axis.dot(self._tip)) - self._rim
        travel, self._height = self._height - height, height
        if travel < _LANDING_TRAVEL:
            return False
        reach = 2 * travel + _TILT_ALLOWANCE
        return 0 < height < reach or 0 < height + self._scene.floor_depth < reach

    def _keep_sliding_contacts_closed(self, step_s: float) -> None:
        """Make friction follow Coulomb's law, by De Saxcé's correction.

        MuJoCo's convex friction model lifts a sliding contact in proportion to its speed. On a
        hard surface the peg then hops, and the force chatters between zero and twice its mean.
        Here each normal's reference is lowered by just that lift: friction x the tangential
        reference acceleration, turned into a distance through the normal's own spring.
        """
        time_constant, impedance = CONTACT_SOLREF[0], CONTACT_SOLIMP[1]
        damping, spring = 2 / (impedance * time_constant), 1 / (impedance * time_constant**2)
        lift_s = self._scene.friction * damping * (1 / spring + step_s**2 / (1 + step_s * damping))
        velocity = self.data.efc_vel  # Three rows a contact: the normal, then two tangents.
        self.data.efc_margin[::3] = -lift_s * np.hypot(velocity[1::3], velocity[2::3])
