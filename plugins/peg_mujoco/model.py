"""Build a scene's MuJoCo model: the arm, a tool that yields, the peg, the block and the table."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import mujoco
import numpy as np

from peg_mujoco.contact.detection import LOOKAHEAD_M
from peg_mujoco.contact.solver import SHEAR_RATIO
from peg_mujoco.gripper import GRIPPED_LENGTH, Gripper
from peg_mujoco.options import STEP_S
from peg_mujoco.resistance import add_resistance
from peg_mujoco.scene import Scene
from peg_sdk import Array, Pose, norm

Dress: TypeAlias = Callable[[mujoco.MjSpec, Scene], None]

ARM_VISUAL_GROUP = 2
COLLISION_GROUP = 3

GRIP_JOINTS = 4
"""They come last in `qpos`, after the arm's joints and the six of a tool on springs."""

# Places in `sensordata`.
FLANGE_LOAD = slice(0, 6)
"""The force and torque that the force sensor puts on the tool."""
TIP_FRAME = slice(6, 18)
"""The true tip frame's axes and origin in the true hole frame."""
TIP_TWIST = slice(18, 24)
"""Its velocity and angular velocity there."""

RIGID_JOINT = 1e8
"""In N·m/rad: 50 N at full reach bends such an arm by under a micron."""
DAMPING_RATIO = 0.3
"""Of a tool on springs."""
RELAXATION_S = 0.002
"""Damping over stiffness of yielding joints and fingers. The tool then rings for a cycle or two."""
CAMERA_HALF_SIZE = (0.062, 0.0145, 0.013)
"""A D455's housing, which lies behind the optical frame."""

_SOLVER_TOLERANCE = 1e-12
"""At the default, so stiff a contact is left with a ripple of a quarter of a newton."""
_GYRATION_M = 0.04
_PEG_SHARE = 0.02
"""Of the tool's mass, which moves with the peg when it turns or slides in the fingers."""
_LEAST_MASS_KG = 1e-4
_STANDING_CORNERS = 12
_MOVING = {"contype": 1, "conaffinity": 0}
_FIXED = {"contype": 0, "conaffinity": 1, "margin": LOOKAHEAD_M}
_GEOM, _JOINT, _SENSOR = mujoco.mjtGeom, mujoco.mjtJoint, mujoco.mjtSensor


def build_model(
    scene: Scene, dress: Dress | None = None, released_at: Pose | None = None
) -> mujoco.MjModel:
    """Compile a scene.

    The bodies "flange", "peg" and "block" have the flange frame, the true tip frame and the true
    hole frame. The body "tool" holds the peg and yields with it; unloaded, it has the flange frame.

    Args:
        scene: What to build.
        dress: Adds visuals to the spec before it is compiled.
        released_at: The tip frame of a peg that has been let go, and then stays there.
    """
    spec = mujoco.MjSpec()
    _set_physics(spec, scene)
    tool = _add_tool(_add_arm(spec, scene), scene)
    holder = tool if scene.gripper is None else _add_gripper(tool, scene.gripper, scene)
    if released_at is None:
        peg = holder.add_body(name="peg", **_placed(scene.peg_in_flange))
    else:
        peg = spec.worldbody.add_body(name="peg", **_placed(released_at))
    # The peg's contacts are not MuJoCo's to find, but they have to name a geom.
    peg.add_geom(name="peg", size=(1e-4, 0, 0), **_collider({"contype": 0, "conaffinity": 0}))
    _add_block(spec, scene)
    if scene.standing:
        _add_standing(spec, scene, peg if released_at is None else None)
    spec.worldbody.add_geom(
        type=_GEOM.mjGEOM_PLANE,
        size=(2, 2, 1),
        pos=(0, 0, scene.table_height),
        **_collider(_FIXED),
    )
    if scene.resistance and released_at is None:
        add_resistance(spec)
    _add_sensors(spec)
    if dress is not None:
        dress(spec, scene)
    return spec.compile()


def _set_physics(spec: mujoco.MjSpec, scene: Scene) -> None:
    spec.compiler.degree = False
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    # So large that it is mapped on demand and given back whole. On the heap, each new scene would
    # leave a hole, and a program that changes scenes would grow.
    spec.memory = 2**26
    option = spec.option
    option.timestep, option.tolerance = STEP_S, _SOLVER_TOLERANCE
    option.cone, option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, SHEAR_RATIO
    option.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
    option.gravity = scene.mounts.gravity_in_base
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP  # `_add_spring` sees to it.
    spec.default.geom.friction[0] = scene.friction


def _add_arm(spec: mujoco.MjSpec, scene: Scene) -> mujoco.MjsBody:
    """Add the links, each on a spring from its motor; return the flange."""
    body, joint_in_parent, links = spec.worldbody, scene.arm.chain.base, scene.arm.chain.links
    for number, (link, radius) in enumerate(zip(links, scene.arm.radii, strict=True), start=1):
        body = body.add_body(name=f"link{number}", gravcomp=1, **_placed(joint_in_parent))
        _set_inertia(body, max(scene.link_mass, _LEAST_MASS_KG), link.position / 2)
        if scene.joint_stiffness is None:
            _add_spring(body, RIGID_JOINT, 0.0, axis=(0, 0, 1))
        else:
            stiffness = scene.joint_stiffness[number - 1]
            _add_spring(body, stiffness, RELAXATION_S * stiffness, axis=(0, 0, 1))
        end = link.position if norm(link.position) > 1e-4 else (0, 0, -1e-4)  # Axes may meet.
        rod = {"size": (radius, 0, 0), "fromto": (0, 0, 0, *end)}
        last = number == len(links)
        shape = _GEOM.mjGEOM_CYLINDER if last or number == 1 else _GEOM.mjGEOM_CAPSULE
        shade = 0.85 if number % 2 else 0.6
        visual = {"contype": 0, "conaffinity": 0, "group": ARM_VISUAL_GROUP}
        body.add_geom(type=shape, rgba=(shade, shade, shade + 0.03, 1), **rod, **visual)
        if number > 1:  # The first stands on the table.
            body.add_geom(type=shape, **rod, **_collider(_MOVING))
        joint_in_parent = link
    return body.add_body(name="flange", **_placed(joint_in_parent))


def _add_tool(flange: mujoco.MjsBody, scene: Scene) -> mujoco.MjsBody:
    stated = scene.task.tool
    tool = flange.add_body(name="tool", gravcomp=1)
    share = 1 - _PEG_SHARE if scene.gripper else 1
    _set_inertia(tool, share * stated.mass, np.array(stated.center_of_mass))
    if scene.joint_stiffness is None:
        _add_tip_springs(tool, scene)
    tool.add_site(
        name="force_sensor",
        group=COLLISION_GROUP,
        **_placed(scene.mounts.force_sensor.pose_in_flange),
    )
    peg_back = scene.peg_in_flange.apply(np.array((0, 0, scene.peg_length)))
    if scene.gripper is None and norm(peg_back) > 0.001:
        holder = {"size": (scene.holder_radius, 0, 0), "fromto": (0, 0, 0, *peg_back)}
        tool.add_geom(type=_GEOM.mjGEOM_CYLINDER, **holder, **_collider(_MOVING))
    if scene.camera_in_flange is not None:
        housing = _placed(scene.camera_in_flange @ Pose((0, 0, -CAMERA_HALF_SIZE[2])))
        tool.add_geom(type=_GEOM.mjGEOM_BOX, size=CAMERA_HALF_SIZE, **housing, **_collider(_MOVING))
    return tool


def _add_tip_springs(tool: mujoco.MjsBody, scene: Scene) -> None:
    stated = scene.task.tool
    lever = math.dist(stated.tip, stated.center_of_mass)
    springs = (
        (_JOINT.mjJNT_SLIDE, scene.stiffness, stated.mass),
        (_JOINT.mjJNT_HINGE, scene.turn_stiffness, stated.mass * (_GYRATION_M**2 + lever**2)),
    )
    for kind, stiffness, inertia in springs:
        damping = 2 * DAMPING_RATIO * math.sqrt(stiffness * inertia)
        for axis in np.eye(3):
            _add_spring(tool, stiffness, damping, type=kind, axis=axis, pos=stated.tip)


def _add_gripper(tool: mujoco.MjsBody, gripper: Gripper, scene: Scene) -> mujoco.MjsBody:
    """Add fingers and body; return what turns about the pads' centre and slides along the peg."""
    for box in gripper.boxes:
        placed = _placed(box.pose_in_flange)
        tool.add_geom(type=_GEOM.mjGEOM_BOX, size=box.half_size, **placed, **_collider(_MOVING))
    grip, stated, peg = tool.add_body(name="grip", gravcomp=1), scene.task.tool, scene.peg_in_flange
    _set_inertia(grip, _PEG_SHARE * stated.mass, np.array(stated.center_of_mass))
    pads = peg.apply(np.array((0, 0, gripper.bare_length + GRIPPED_LENGTH / 2)))
    for axis in peg.rotation.T:
        stiffness = gripper.turn_stiffness
        _add_spring(grip, stiffness, RELAXATION_S * stiffness, axis=axis, pos=pads)
    grip.add_joint(type=_JOINT.mjJNT_SLIDE, axis=peg.rotation[:, 2], frictionloss=gripper.force)
    return grip


def _add_spring(body: mujoco.MjsBody, stiffness: float, damping: float, **joint: Any) -> None:
    """Add a joint whose spring k and damper d act as at the end of a step h, however stiff.

    That is (M + h d + h² k) a = -k q - (d + h k) v: more inertia, and more damping.
    """
    damping += STEP_S * stiffness
    body.add_joint(stiffness=stiffness, damping=damping, armature=STEP_S * damping, **joint)


def _add_block(spec: mujoco.MjSpec, scene: Scene) -> None:
    """To all but the peg, the block is a plain box, and a shaft a cylinder."""
    block = spec.worldbody.add_body(name="block", **_placed(scene.hole_in_base))
    x0, y0, x1, y1 = scene.block_bounds
    low, high = np.array(((x0, y0, -scene.block_height), (x1, y1, scene.block_top)))
    box = {"pos": (low + high) / 2, "size": (high - low) / 2}
    block.add_geom(name="block", type=_GEOM.mjGEOM_BOX, **box, **_collider(_FIXED))
    if scene.block_top:
        shaft = {"size": (scene.pegs[0].radius, 0, 0), "fromto": (0, 0, 0, 0, 0, scene.block_top)}
        block.add_geom(type=_GEOM.mjGEOM_CYLINDER, **shaft, **_collider(_FIXED))


def _add_standing(spec: mujoco.MjSpec, scene: Scene, held: mujoco.MjsBody | None) -> None:
    """Pegs in other holes are convex prisms, and to touch one with anything is a stray contact."""
    outline = scene.task.part.mating.hub or scene.task.part.outline
    corners = outline.points[:: max(len(outline.points) // _STANDING_CORNERS, 1)]

    def add_prism(body: mujoco.MjsBody, name: str, length: float, side: dict[str, Any]) -> None:
        ends = [np.insert(corners, 2, z, axis=1) for z in (0, length)]
        spec.add_mesh(name=name, uservert=np.ravel(ends).tolist())
        body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=name, **_collider(side))

    for index, (pose, length) in enumerate(scene.standing):
        body = spec.worldbody.add_body(name=f"standing{index}", **_placed(pose))
        add_prism(body, body.name, length, _FIXED | {"conaffinity": 3})
    if held is not None:
        add_prism(held, "held", scene.peg_length, {"contype": 2, "conaffinity": 0})


def _add_sensors(spec: mujoco.MjSpec) -> None:
    for kind in (_SENSOR.mjSENS_FORCE, _SENSOR.mjSENS_TORQUE):
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="force_sensor")
    axes = (_SENSOR.mjSENS_FRAMEXAXIS, _SENSOR.mjSENS_FRAMEYAXIS, _SENSOR.mjSENS_FRAMEZAXIS)
    twist = (_SENSOR.mjSENS_FRAMELINVEL, _SENSOR.mjSENS_FRAMEANGVEL)
    body = mujoco.mjtObj.mjOBJ_XBODY
    for kind in (*axes, _SENSOR.mjSENS_FRAMEPOS, *twist):
        spec.add_sensor(type=kind, objtype=body, objname="peg", reftype=body, refname="block")


def _collider(side: dict[str, Any]) -> dict[str, Any]:
    return {"group": COLLISION_GROUP, **side}


def _set_inertia(body: mujoco.MjsBody, mass: float, center: Array) -> None:
    body.explicitinertial = True
    body.mass, body.ipos, body.inertia = mass, center, np.full(3, mass * _GYRATION_M**2)


def _placed(pose: Pose) -> dict[str, Array]:
    quaternion_wxyz = np.empty(4)
    mujoco.mju_mat2Quat(quaternion_wxyz, pose.rotation.ravel())
    return {"pos": pose.position, "quat": quaternion_wxyz}
