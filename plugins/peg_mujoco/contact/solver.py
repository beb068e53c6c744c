"""Stiff contact with Coulomb friction, through MuJoCo's constraint solver.

Each row is a spring of stiffness k, judged at the end of a step of length h. With gap g, velocity
v and acceleration a along the row, its force is

    f = -k (g + h v + h² a) = D (a_ref - a),    D = k h²,    a_ref = -(g + h v) / h²

which is the form that MuJoCo solves. So a contact that is found ahead pushes only as hard as it
takes to land. MuJoCo's convex friction would lift a sliding contact by μ h |v_t|; De Saxcé's
correction adds that much to its gap, and is repeated until it fits the velocity that results.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from peg_mujoco.contact.detection import Contacts
from peg_mujoco.gripper import PAD_STIFFNESS
from peg_mujoco.options import STEP_S
from peg_sdk import Array, Pose, norm

CONTACT_STIFFNESS = 2e7
"""In N/m: 50 N at one point sinks in by 2.5 µm, about as steel does."""
SHEAR_RATIO = 10
"""Friction is this much stiffer, so that a contact that sticks with 5 N creeps by 6 µm/s."""

_DEEPEST_M = 2e-5
"""Parts that are found inside one another are eased apart as if by no more than this. Pushing a
heavy tool out at once would take a force that no real contact gave."""
_SUNK_M = 1e-5
"""In an acute, rough corner the correction does not settle, and would let a peg sink on through
the walls. From this depth to twice it, a contact is weaned off it."""
_LIFT_TOLERANCE_M = 1e-6
_PASSES = 6
_STICKING_KG = 1e6
"""A part that its fit holds against 50 N creeps by 0.2 µm/s."""
_WEIGHTS = CONTACT_STIFFNESS * STEP_S**2 * np.array((1, SHEAR_RATIO, SHEAR_RATIO))
_COMPLIANCES = 1 / _WEIGHTS


class Manifold(NamedTuple):
    """The peg's contacts in the base frame.

    Attributes:
        points: Shape (n, 3).
        frames: Shape (n, 9): each normal, then two tangents.
        gaps: Which `Solver.solve` moves on to the end of its step.
    """

    points: Array
    frames: Array
    gaps: Array


def manifold_of(contacts: Contacts, hole_in_base: Pose) -> Manifold:
    """Return contacts that were found in the hole frame, as the solver takes them."""
    normals = contacts.normals @ hole_in_base.rotation.T
    frames = np.array([_frame(*normal) for normal in normals.tolist()])
    return Manifold(hole_in_base.apply(contacts.points), frames, contacts.gaps.copy())


class Solver:
    """Solves for the peg's contacts, MuJoCo's own, and the friction of a grip if there is one.

    Attributes:
        peg_force: The size of the net contact force on the peg in the last solution.
        stray_contact: Whether anything but the peg was pushed in it.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        self._velocity, self._acceleration = data.qvel, data.qacc
        self._friction = float(model.geom("block").friction[0])
        self._blank = blank = mujoco.MjContact()
        blank.geom[:] = model.geom("block").id, model.geom("peg").id
        blank.flex[:] = blank.elem[:] = blank.vert[:] = -1
        blank.dim, blank.includemargin, blank.friction[:] = 3, 1.0, self._friction
        blank.solref[:], blank.solimp[:] = model.opt.o_solref, model.opt.o_solimp
        self._has_grip = bool(model.dof_frictionloss.any())
        self._is_resisted = model.ntendon > 0
        self._friction_rows = self._has_grip + self._is_resisted
        self.reset()

    def reset(self) -> None:
        """Forget the last solution."""
        self.peg_force, self.stray_contact, self._pad_shear = 0.0, False, 0.0

    def solve(self, manifold: Manifold | None) -> None:
        """Find the accelerations. Call it once MuJoCo has found those without constraints."""
        model, data = self._model, self._data
        others = data.ncon
        if manifold is not None:
            self._add(manifold, others)
        if self._has_grip:
            self._hold_peg()
        if self._is_resisted:
            self._stick_in_fit()
        self.peg_force, self.stray_contact = 0.0, False
        if manifold is None and not others:
            mujoco.mj_fwdConstraint(model, data)
        else:
            forces, gaps = self._solve_contacts(data.contact.dist)
            self.stray_contact = others > 0 and bool(forces[:others, 0].any())
            if manifold is not None:
                manifold.gaps[:] = gaps[others:]
                self.peg_force = norm(forces[others:].ravel() @ manifold.frames.reshape(-1, 3))
        if self._has_grip:
            self._pad_shear = -data.efc_force[0] / PAD_STIFFNESS

    def _add(self, manifold: Manifold, others: int) -> None:
        model, data = self._model, self._data
        for _ in range(len(manifold.gaps)):
            mujoco.mj_addContact(model, data, self._blank)
        added = data.contact
        added.pos[others:], added.frame[others:], added.dist[others:] = manifold
        mujoco.mj_makeConstraint(model, data)

    def _hold_peg(self) -> None:
        """Make the first row the pads' spring, whose force MuJoCo caps at that of the grip."""
        data = self._data
        data.efc_D[0] = weight = PAD_STIFFNESS * STEP_S**2
        data.efc_R[0] = 1 / weight
        data.efc_aref[0] = -(self._pad_shear + STEP_S * self._velocity[-1]) / STEP_S**2

    def _stick_in_fit(self) -> None:
        """Make the next row stop the peg, with no more than the friction of its `Resistance`."""
        data, row = self._data, int(self._has_grip)
        data.efc_D[row], data.efc_R[row] = _STICKING_KG, 1 / _STICKING_KG
        data.efc_aref[row] = -data.ten_velocity[0] / STEP_S

    def _solve_contacts(self, gaps: Array) -> tuple[Array, Array]:
        """Return each contact's force along its normal and tangents, and its gap after the step."""
        model, data, first = self._model, self._data, self._friction_rows
        targets, forces = data.efc_aref[first:], data.efc_force[first:]
        data.efc_D[first:].reshape(-1, 3)[:] = _WEIGHTS
        data.efc_R[first:].reshape(-1, 3)[:] = _COMPLIANCES
        jacobian = data.efc_J.reshape(-1, model.nv)[first : first + len(targets)]
        # Lengths are divided by -h² here, which makes them reference accelerations.
        targets[:] = coasting = jacobian @ self._velocity / -STEP_S
        closing = np.maximum(gaps, -_DEEPEST_M) / -(STEP_S**2)
        resting = closing + coasting[::3]
        friction = self._friction * np.minimum(np.maximum(2 + gaps / _SUNK_M, 0.0), 1.0)
        lift = friction * np.hypot(coasting[1::3], coasting[2::3])
        for _ in range(_PASSES):
            targets[::3] = resting - lift
            mujoco.mj_fwdConstraint(model, data)
            solved = coasting - jacobian @ self._acceleration
            used, lift = lift, friction * np.hypot(solved[1::3], solved[2::3])
            overlaps = closing + solved[::3]
            unsettled = abs(lift - used) > _LIFT_TOLERANCE_M / STEP_S**2
            if not np.count_nonzero(unsettled & (np.maximum(forces[::3], overlaps) > 0)):
                break
            data.qacc_warmstart[:] = self._acceleration
        return forces.reshape(-1, 3), overlaps * -(STEP_S**2)


def _frame(x: float, y: float, z: float) -> tuple[float, ...]:
    """Return a normal with two tangents, as Duff and others build them (2017)."""
    sign = math.copysign(1.0, z)
    scale = -1 / (sign + z)
    both = x * y * scale
    return (
        x,
        y,
        z,
        1 + sign * x * x * scale,
        sign * both,
        -sign * x,
        both,
        sign + y * y * scale,
        -y,
    )
