"""Build a scene's MuJoCo model: the arm, a tool that yields, the peg, the block and the table."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import mujoco
import numpy as np

from peg_mujoco.contact import IMPEDANCE, LOOKAHEAD, STEP_S, TIME_CONSTANT_S
from peg_mujoco.convex import convex_prisms, thinned
from peg_mujoco.ec66 import LINK_RADII, LINKS
from peg_mujoco.scene import Scene
from peg_sdk import Array, Outline, Pose, norm

Dress: TypeAlias = Callable[[mujoco.MjSpec, Scene], None]

ARM_VISUAL_GROUP = 2
COLLISION_GROUP = 3

ARM = slice(0, 6)
"""The arm's joints in `qpos`; the tool's three slides and three hinges follow."""

# Places in `sensordata`.
FLANGE_LOAD = slice(0, 6)
"""The force and torque that the force sensor puts on the tool."""
PEG_CONTACTS = slice(6, 10)
"""The number of contacts on the peg, then their net force."""

SERVO_GAIN = 1e8
"""In N·m/rad: 50 N at full reach bends the arm itself by under a micron."""
DAMPING_RATIO = 0.3
CAMERA_HALF_SIZE = (0.062, 0.0145, 0.013)
"""A D455's housing, which lies behind the optical frame."""

_MOVING = {"contype": 1, "conaffinity": 0}
_FIXED = {"contype": 0, "conaffinity": 1}
_GEOM = mujoco.mjtGeom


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
    tool = _add_tool(spec, _add_arm(spec), scene)
    if released_at is None:
        peg = tool.add_body(name="peg", **_placed(scene.peg_in_flange))
        for solid in convex_prisms(_felt(scene.task.part.outline, scene), [], scene.peg_length):
            _add_solid(spec, peg, solid, _MOVING).margin = LOOKAHEAD
    else:
        spec.worldbody.add_body(name="peg", **_placed(released_at))
    _add_block(spec, scene)
    spec.worldbody.add_geom(
        type=_GEOM.mjGEOM_PLANE,
        size=(2, 2, 1),
        pos=(0, 0, scene.table_height),
        **_collider(_FIXED),
    )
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
    # Only this integrator is implicit in position, which such stiff servos and springs need.
    option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    option.timestep = STEP_S
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.gravity = scene.mounts.gravity_in_base
    option.ccd_tolerance = 1e-9
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    # The contact corrections count on the contact's spring being exactly as stated.
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_REFSAFE
    spec.default.geom.friction[0] = scene.friction


def _add_arm(spec: mujoco.MjSpec) -> mujoco.MjsBody:
    """Add the links and their servos; return the flange."""
    body, joint_in_parent = spec.worldbody, Pose()
    for number, (link, radius) in enumerate(zip(LINKS, LINK_RADII, strict=True), start=1):
        name = f"joint{number}"
        body = body.add_body(name=f"link{number}", gravcomp=1, **_placed(joint_in_parent))
        _set_inertia(body, 1.0, link.position / 2, 0.05)
        body.add_joint(name=name, axis=(0, 0, 1))
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=SERVO_GAIN)
        rod = {"size": (radius, 0, 0), "fromto": (0, 0, 0, *link.position)}
        last = number == len(LINKS)
        shape = _GEOM.mjGEOM_CYLINDER if last or number == 1 else _GEOM.mjGEOM_CAPSULE
        shade = 0.85 if number % 2 else 0.6
        visual = {"contype": 0, "conaffinity": 0, "group": ARM_VISUAL_GROUP}
        body.add_geom(type=shape, rgba=(shade, shade, shade + 0.03, 1), **rod, **visual)
        if number > 1:  # The first stands on the table.
            body.add_geom(type=shape, **rod, **_collider(_MOVING))
        joint_in_parent = link
    return body.add_body(name="flange", **_placed(joint_in_parent))


def _add_tool(spec: mujoco.MjSpec, flange: mujoco.MjsBody, scene: Scene) -> mujoco.MjsBody:
    """Hang the tool on springs, so that the arm's joints do not show how the tip yields."""
    stated = scene.task.tool
    tool = flange.add_body(name="tool", gravcomp=1)
    gyration = 0.04
    _set_inertia(tool, stated.mass, np.array(stated.center_of_mass), gyration)
    lever = math.dist(stated.tip, stated.center_of_mass)
    springs = (
        (mujoco.mjtJoint.mjJNT_SLIDE, scene.stiffness, stated.mass),
        (mujoco.mjtJoint.mjJNT_HINGE, scene.turn_stiffness, stated.mass * (gyration**2 + lever**2)),
    )
    for kind, stiffness, inertia in springs:
        damping = 2 * DAMPING_RATIO * math.sqrt(stiffness * inertia)
        for axis in np.eye(3):
            tool.add_joint(
                type=kind, axis=axis, pos=stated.tip, stiffness=stiffness, damping=damping
            )
    tool.add_site(
        name="force_sensor",
        group=COLLISION_GROUP,
        **_placed(scene.mounts.force_sensor.pose_in_flange),
    )
    peg_back = scene.peg_in_flange.apply(np.array((0, 0, scene.peg_length)))
    if scene.gripper is not None:
        for box in scene.gripper.boxes:
            placed = _placed(box.pose_in_flange)
            tool.add_geom(type=_GEOM.mjGEOM_BOX, size=box.half_size, **placed, **_collider(_MOVING))
    elif norm(peg_back) > 0.001:
        holder = {"size": (scene.holder_radius, 0, 0), "fromto": (0, 0, 0, *peg_back)}
        tool.add_geom(type=_GEOM.mjGEOM_CYLINDER, **holder, **_collider(_MOVING))
    if scene.camera_in_flange is not None:
        housing = _placed(scene.camera_in_flange @ Pose((0, 0, -CAMERA_HALF_SIZE[2])))
        tool.add_geom(type=_GEOM.mjGEOM_BOX, size=CAMERA_HALF_SIZE, **housing, **_collider(_MOVING))
    return tool


def _add_block(spec: mujoco.MjSpec, scene: Scene) -> None:
    block = spec.worldbody.add_body(name="block", **_placed(scene.hole_in_base))
    x0, y0, x1, y1 = scene.block_bounds
    if scene.floor_depth > 0:
        face = np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1)))
        holes = [_felt(outline, scene) for outline in (scene.opening, scene.decoy) if outline]
        for solid in convex_prisms(face, holes, -scene.block_height):
            _add_solid(spec, block, solid, _FIXED)
    if scene.floor_depth < scene.block_height:
        low, high = np.array(((x0, y0, -scene.block_height), (x1, y1, -scene.floor_depth)))
        floor = {"pos": (low + high) / 2, "size": (high - low) / 2, "margin": LOOKAHEAD}
        block.add_geom(type=_GEOM.mjGEOM_BOX, **floor, **_collider(_FIXED))


def _felt(outline: Outline, scene: Scene) -> Array:
    """Return the corners that collide, true to a hundredth of the clearance."""
    return thinned(outline.points, scene.task.part.clearance / 100)


def _add_sensors(spec: mujoco.MjSpec) -> None:
    for kind in (mujoco.mjtSensor.mjSENS_FORCE, mujoco.mjtSensor.mjSENS_TORQUE):
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="force_sensor")
    found_and_force, net_force, slots = 0b11, 3, 1
    spec.add_sensor(
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        objname="peg",
        intprm=(found_and_force, net_force, slots),
    )


def _add_solid(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, vertices: Array, side: dict[str, int]
) -> mujoco.MjsGeom:
    mesh = spec.add_mesh(name=f"solid{len(spec.meshes)}", uservert=vertices.ravel())
    return body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=mesh.name, **_collider(side))


def _collider(side: dict[str, int]) -> dict[str, Any]:
    softness = {"solref": (TIME_CONSTANT_S, 1), "solimp": (IMPEDANCE, IMPEDANCE, 0.001, 0.5, 2)}
    return {"group": COLLISION_GROUP, **softness, **side}


def _set_inertia(body: mujoco.MjsBody, mass: float, center: Array, gyration: float) -> None:
    body.explicitinertial = True
    body.mass, body.ipos, body.inertia = mass, center, np.full(3, mass * gyration**2)


def _placed(pose: Pose) -> dict[str, Array]:
    quaternion_wxyz = np.empty(4)
    mujoco.mju_mat2Quat(quaternion_wxyz, pose.rotation.ravel())
    return {"pos": pose.position, "quat": quaternion_wxyz}
