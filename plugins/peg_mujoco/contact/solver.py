"""Stiff contact with Coulomb friction, through MuJoCo's constraint solver.

Each row is a spring of stiffness k, judged at the end of a step of length h. With gap g, velocity
v and acceleration a along the row, its force is

    f = -k (g + h v + h² a) = D (a_ref - a),    D = k h²,    a_ref = -(g + h v) / h²

which is the form that MuJoCo solves. So a contact that is found ahead pushes only as hard as it
takes to land. MuJoCo's convex friction would lift a sliding contact by μ h |v_t|; De Saxcé's
correction adds that much to its gap, and is repeated until it fits the velocity that results.
"""

import mujoco
import numpy as np

from peg_mujoco.contact.detection import Contacts
from peg_mujoco.gripper import PAD_STIFFNESS
from peg_sdk import Array, Pose

STEP_S = 0.004
CONTACT_STIFFNESS = 2e7
"""In N/m: 50 N at one point sinks in by 2.5 µm, about as steel does."""
SHEAR_RATIO = 10
"""Friction is this much stiffer, so that a contact that sticks with 5 N creeps by 6 µm/s."""

_DEEPEST_M = 1e-4
"""Parts that are placed inside one another are pushed apart as if by no more than this."""
_LIFT_TOLERANCE_M = 1e-6
_PASSES = 6
_WEIGHTS = CONTACT_STIFFNESS * STEP_S**2 * np.array((1, SHEAR_RATIO, SHEAR_RATIO))


class Solver:
    """Solves for the peg's contacts, MuJoCo's own, and the friction of a grip if there is one.

    Attributes:
        peg_force: The net contact force on the peg in the last solution, in the base frame.
        stray_contact: Whether anything but the peg was pushed in it.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, hole_in_base: Pose) -> None:
        self._model, self._data, self._hole_in_base = model, data, hole_in_base
        self._friction = float(model.geom("block").friction[0])
        self._blank = blank = mujoco.MjContact()
        blank.geom[:] = model.geom("block").id, model.geom("peg").id
        blank.flex[:] = blank.elem[:] = blank.vert[:] = -1
        blank.dim, blank.includemargin, blank.friction[:] = 3, 1.0, self._friction
        blank.solref[:], blank.solimp[:] = model.opt.o_solref, model.opt.o_solimp
        self._has_grip = bool(model.dof_frictionloss.any())
        self.reset()

    def reset(self) -> None:
        """Forget the last solution."""
        self.peg_force: Array = np.zeros(3)
        self.stray_contact, self._pad_shear = False, 0.0

    def solve(self, contacts: Contacts | None) -> None:
        """Find the accelerations. Call it once MuJoCo has found those without constraints."""
        model, data = self._model, self._data
        others = data.ncon
        if contacts is not None:
            normals = self._add(contacts, others)
        if self._has_grip:
            self._hold_peg()
        if data.ncon:
            forces = self._solve_contacts()
            self.stray_contact = others > 0 and bool(forces[:others, 0].any())
        else:
            mujoco.mj_fwdConstraint(model, data)
            self.stray_contact = False
        if contacts is not None:
            self.peg_force = forces[others:].ravel() @ normals.reshape(-1, 3)
        elif self.peg_force.any():
            self.peg_force = np.zeros(3)
        if self._has_grip:
            self._pad_shear = -data.efc_force[0] / PAD_STIFFNESS

    def _add(self, contacts: Contacts, others: int) -> Array:
        """Hand the peg's contacts to MuJoCo; return their frames, shape (n, 9)."""
        model, data, hole = self._model, self._data, self._hole_in_base
        for _ in contacts.gaps:
            mujoco.mj_addContact(model, data, self._blank)
        frames = _frames(contacts.normals @ hole.rotation.T)
        added = data.contact
        added.pos[others:], added.frame[others:] = hole.apply(contacts.points), frames
        added.dist[others:] = contacts.gaps
        mujoco.mj_makeConstraint(model, data)
        return frames

    def _hold_peg(self) -> None:
        """Make the first row the pads' spring, whose force MuJoCo caps at that of the grip."""
        data = self._data
        data.efc_D[0] = weight = PAD_STIFFNESS * STEP_S**2
        data.efc_R[0] = 1 / weight
        data.efc_aref[0] = -(self._pad_shear + STEP_S * data.qvel[-1]) / STEP_S**2

    def _solve_contacts(self) -> Array:
        """Return each contact's force along its normal and tangents, shape (n, 3)."""
        model, data, first = self._model, self._data, int(self._has_grip)
        weights, targets, forces = (
            field[first:].reshape(-1, 3) for field in (data.efc_D, data.efc_aref, data.efc_force)
        )
        weights[:] = _WEIGHTS
        data.efc_R[first:] = 1 / weights.ravel()
        jacobian = data.efc_J.reshape(-1, model.nv)[first : data.nefc]
        gaps = np.maximum(data.contact.dist, -_DEEPEST_M)
        travel = STEP_S * (jacobian @ data.qvel).reshape(-1, 3)
        targets[:] = travel / -(STEP_S**2)
        coasting = gaps + travel[:, 0]
        lift = self._friction * np.hypot(travel[:, 1], travel[:, 2])
        for _ in range(_PASSES):
            targets[:, 0] = (coasting + lift) / -(STEP_S**2)
            mujoco.mj_fwdConstraint(model, data)
            solved = travel + STEP_S**2 * (jacobian @ data.qacc).reshape(-1, 3)
            used, lift = lift, self._friction * np.hypot(solved[:, 1], solved[:, 2])
            touching = (forces[:, 0] > 0) | (gaps + solved[:, 0] < 0)
            if not (touching & (abs(lift - used) > _LIFT_TOLERANCE_M)).any():
                break
            data.qacc_warmstart[:] = data.qacc
        solution: Array = forces
        return solution


def _frames(normals: Array) -> Array:
    """Return each normal with two tangents, shape (n, 9), as Duff and others build them (2017)."""
    x, y, z = normals.T
    sign = np.copysign(1.0, z)
    scaled_x, scaled_y = normals.T[:2] / -(sign + z)
    both = x * scaled_y
    first = (1 + sign * x * scaled_x, sign * both, -sign * x)
    return np.array((x, y, z, *first, both, sign + y * scaled_y, -y)).T
