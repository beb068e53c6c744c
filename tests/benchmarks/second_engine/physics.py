"""The tool as one rigid body in PyBullet, hung from the flange on a 6 x 6 spring.

Contact is rigid, with a cone of friction. Gravity is off, since an arm is taught with its sag in
it. The engine works in the hole frame and in millimetres, which makes its fixed collision margin
a micrometre on each surface.
"""

import numpy as np
import pybullet
from scipy.linalg import sqrtm
from scipy.spatial.transform import Rotation

from peg_sdk import Array, Pose, Wrench, vector_from_rotation
from tests.benchmarks.second_engine.mechanism import (
    CENTER_OF_MASS_HEIGHT_M,
    GRIP_FORCE_N,
    TOOL_KG,
    Mechanism,
)
from tests.benchmarks.second_engine.solids import block_pieces, peg_corners

STEP_S = 0.002
"""The spring is integrated explicitly: ω times this is at most 1.25, and stable up to 1.49."""
DAMPING_RATIO = 0.3
"""Of each of the spring's modes: a servo's ringing dies within a few cycles."""
TOOL_KG_M2 = 0.003
"""The tool's moment of inertia about any axis through its centre of mass."""
CONTACT_RANGE = 3e-4
"""The share of a body's size, some 20 µm, within which the engine keeps a contact point. At its
own 0.02, the rim would go on bearing a peg that had slid a millimetre past the edge."""
_MM = 1e3
_INERTIA = np.repeat((TOOL_KG, TOOL_KG_M2), 3)
_CENTER_IN_TIP = Pose((0, 0, CENTER_OF_MASS_HEIGHT_M))


class Physics:
    """One peg and one block. Close it after use.

    Attributes:
        contact_force: On the peg in the last step, in the hole's axes.
        slip: How far the peg has slid up into the fingers.
    """

    def __init__(self, mechanism: Mechanism, flange_in_base: Pose) -> None:
        self._base_in_hole = mechanism.hole_in_base.inverse()
        self._center_in_flange = mechanism.tip_in_flange @ _CENTER_IN_TIP
        self._stiffness = np.linalg.inv(mechanism.compliance(CENTER_OF_MASS_HEIGHT_M))
        weights = np.sqrt(np.outer(_INERTIA, _INERTIA))
        self._damping = 2 * DAMPING_RATIO * weights * sqrtm(self._stiffness / weights)
        self._center = self._rest = self._base_in_hole @ flange_in_base @ self._center_in_flange
        self._velocity, self.contact_force, self.slip = np.zeros(6), np.zeros(3), 0.0

        self._client = pybullet.connect(pybullet.DIRECT)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=STEP_S,
            contactBreakingThreshold=CONTACT_RANGE,
            contactERP=0.2,
            contactSlop=0,
            physicsClientId=self._client,
        )
        part = mechanism.part
        for frame, points in block_pieces(part, part.depth - mechanism.obstruction):
            body = self._add_hull(frame, points, useMaximalCoordinates=True)
            # The engine multiplies the two bodies' frictions.
            pybullet.changeDynamics(body, -1, lateralFriction=1, physicsClientId=self._client)
        self._peg = self._add_hull(
            self._center,
            peg_corners(part, mechanism.bare_length) - _CENTER_IN_TIP.position,
            baseMass=TOOL_KG,
        )
        pybullet.changeDynamics(
            self._peg,
            -1,
            localInertiaDiagonal=_MM**2 * _INERTIA[3:],
            lateralFriction=mechanism.friction,
            linearDamping=0,
            angularDamping=0,
            maxJointVelocity=1e6,  # Its own 100 would be 100 mm/s.
            physicsClientId=self._client,
        )

    @property
    def tip_in_hole(self) -> Pose:
        """The true tip frame in the true hole frame."""
        return self._center @ _CENTER_IN_TIP.inverse()

    def step(self, flange_in_base: Pose) -> Wrench:
        """Move the unloaded flange; return the tool's load on it, in its frame, weight aside."""
        center_in_flange = self._center_in_flange @ Pose((0, 0, self.slip))
        rest = self._base_in_hole @ flange_in_base @ center_in_flange
        to_tip_axes = np.zeros((6, 6))
        to_tip_axes[:3, :3] = to_tip_axes[3:, 3:] = rest.rotation.T
        stretch = to_tip_axes @ _difference(self._center, self._rest)
        rate = to_tip_axes @ (self._velocity - _difference(rest, self._rest) / STEP_S)
        load = self._stiffness @ stretch + self._damping @ rate
        beyond_grip = load[2] - min(max(load[2], -GRIP_FORCE_N), GRIP_FORCE_N)
        relief = self._stiffness[2] + self._damping[2] / STEP_S  # Of the load, by a metre of slip.
        slip = beyond_grip / relief[2]
        load -= slip * relief
        self.slip += slip
        self._rest = rest @ Pose((0, 0, slip))
        self._advance(self._velocity - load @ to_tip_axes / _INERTIA * STEP_S)
        return Wrench(load[:3], load[3:]).moved(self._center_in_flange)

    def release(self) -> None:
        """Let the tool touch nothing from now on."""
        pybullet.setCollisionFilterGroupMask(self._peg, -1, 0, 0, self._client)

    def close(self) -> None:
        pybullet.disconnect(self._client)

    def _advance(self, free_velocity: Array) -> None:
        """Step from the velocity that the spring alone gives; what changes it is contact."""
        peg, client = self._peg, self._client
        linear, angular = (_MM * free_velocity[:3]).tolist(), free_velocity[3:].tolist()
        pybullet.resetBaseVelocity(peg, linear, angular, client)
        pybullet.stepSimulation(client)
        position, xyzw = pybullet.getBasePositionAndOrientation(peg, client)
        rotation = np.array(pybullet.getMatrixFromQuaternion(xyzw)).reshape(3, 3)
        self._center = Pose(np.array(position) / _MM, rotation)
        self._velocity = np.array(pybullet.getBaseVelocity(peg, client)).ravel()
        self._velocity[:3] /= _MM
        self.contact_force = TOOL_KG * (self._velocity - free_velocity)[:3] / STEP_S

    def _add_hull(self, frame_in_hole: Pose, points: Array, **body: object) -> int:
        shape = pybullet.createCollisionShape(
            pybullet.GEOM_MESH, vertices=(_MM * points).tolist(), physicsClientId=self._client
        )
        return pybullet.createMultiBody(
            baseCollisionShapeIndex=shape,
            basePosition=_MM * frame_in_hole.position,
            baseOrientation=Rotation.from_matrix(frame_in_hole.rotation).as_quat(),
            physicsClientId=self._client,
            **body,
        )


def _difference(pose: Pose, origin: Pose) -> Array:
    turn = vector_from_rotation(pose.rotation @ origin.rotation.T)
    return np.concatenate((pose.position - origin.position, turn))
