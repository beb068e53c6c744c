"""An arm from a user's MJCF or URDF file. Only its joints are taken from there."""

import itertools
import math
from functools import lru_cache

import mujoco
import numpy as np

from peg_mujoco.arms.skeleton import Skeleton
from peg_mujoco.options import ArmModel
from peg_sdk import Array, ChainKinematics, Pose, SettingError

USUAL_FLANGES = ("attachment_site", "tool0")
"""As MuJoCo Menagerie and ROS-Industrial name a frame whose z points out of the flange."""

_RADIUS = 0.035
_JOINT_COUNTS = (6, 7)


def read_arm(described: ArmModel) -> Skeleton:
    """Return the chain from the model's base to its flange.

    Raises:
        SettingError: The file cannot be read, or holds no such arm.
    """
    if not described.file.is_file():
        raise SettingError("arm_model.file", f"there is no file {described.file}")
    return _read(described, described.file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(described: ArmModel, _modified_ns: int) -> Skeleton:
    model = _compile(described)
    data = mujoco.MjData(model)
    data.qpos[model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE]] = 0
    mujoco.mj_kinematics(model, data)
    body, flange = _flange(described, model, data)
    joints = _joints_up_to(model, body)
    if len(joints) not in _JOINT_COUNTS or any(
        model.jnt_type[joints] != mujoco.mjtJoint.mjJNT_HINGE
    ):
        raise SettingError(
            "arm_model.flange",
            f"{described.file.name} has {len(joints)} joints up to {model.body(body).name!r}, and "
            "the twin takes six or seven that turn; name the body or site of the arm's flange",
        )
    frames = [Pose(data.xanchor[joint], _z_along(data.xaxis[joint])) for joint in joints]
    limits = [
        model.jnt_range[it] if model.jnt_limited[it] else (-math.tau, math.tau) for it in joints
    ]
    chain = ChainKinematics(
        base=frames[0],
        links=[near.inverse() @ far for near, far in itertools.pairwise([*frames, flange])],
        joint_ranges=tuple((float(low), float(high)) for low, high in limits),
        joint_speeds=(described.joint_speed,) * len(joints),
    )
    return Skeleton(described.file.stem, chain, chain, (_RADIUS,) * len(joints))


def _compile(described: ArmModel) -> mujoco.MjModel:
    """Without shapes and masses, so that a missing mesh does not matter."""
    try:
        spec = mujoco.MjSpec.from_file(str(described.file))
        for unwanted in (*spec.pairs, *spec.sensors, *spec.geoms, *spec.meshes):
            spec.delete(unwanted)
        for material in spec.materials:
            material.textures = [""] * len(material.textures)
        for texture in spec.textures:
            spec.delete(texture)
        spec.compiler.fusestatic, spec.compiler.balanceinertia = False, True
        spec.compiler.boundmass = spec.compiler.boundinertia = 1e-3
        return spec.compile()
    except ValueError as error:
        problem = f"{described.file.name} is no MJCF (.xml) or URDF (.urdf) that MuJoCo reads"
        raise SettingError("arm_model.file", f"{problem}: {str(error).strip()}") from None


def _flange(described: ArmModel, model: mujoco.MjModel, data: mujoco.MjData) -> tuple[int, Pose]:
    """Return its body, and its frame with every joint at 0."""
    frames = {
        model.body(it).name: (it, data.xpos[it], data.xmat[it]) for it in range(1, model.nbody)
    }
    for site in range(model.nsite):
        placed = data.site_xpos[site], data.site_xmat[site]
        frames[model.site(site).name] = int(model.site_bodyid[site]), *placed
    frames.pop("", None)
    wanted = [described.flange] if described.flange else USUAL_FLANGES
    if (name := next((name for name in wanted if name in frames), None)) is None:
        ends = [
            name
            for name, (body, *_) in frames.items()
            if len(_joints_up_to(model, body)) in _JOINT_COUNTS
        ]
        raise SettingError(
            "arm_model.flange",
            f"name the body or site of {described.file.name} whose z points out of the flange; "
            f"after six or seven joints it has {', '.join(ends) or 'none'}",
        )
    body, position, rotation = frames[name]
    return body, Pose(position, rotation.reshape(3, 3))


def _joints_up_to(model: mujoco.MjModel, body: int) -> list[int]:
    if body == 0:
        return []
    own: list[int] = np.flatnonzero(model.jnt_bodyid == body).tolist()
    return _joints_up_to(model, int(model.body_parentid[body])) + own


def _z_along(axis: Array) -> Array:
    quaternion, rotation = np.empty(4), np.empty(9)
    mujoco.mju_quatZ2Vec(quaternion, axis)
    mujoco.mju_quat2Mat(rotation, quaternion)
    return rotation.reshape(3, 3)
