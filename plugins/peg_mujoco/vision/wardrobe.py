"""Adding things to a model that are seen but neither touch nor weigh."""

import math
from typing import Any

import mujoco
import numpy as np

from peg_mujoco.vision.meshes import Mesh
from peg_sdk import Array, Image, rotation_from_rpy

SCENE_GROUP = 1


def add_shape(body: mujoco.MjsBody, group: int = SCENE_GROUP, **attributes: Any) -> None:
    """Add a geom to `body`."""
    body.add_geom(group=group, contype=0, conaffinity=0, density=0, **attributes)


def add_mesh(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, mesh: Mesh, paint: str) -> None:
    """Add a geom called `name` whose texture coordinates are `mesh.flat`."""
    order = list(range(len(mesh.corners)))
    spec.add_mesh(
        name=name,
        uservert=mesh.corners.ravel().tolist(),
        usernormal=mesh.normals.ravel().tolist(),
        usertexcoord=mesh.flat.ravel().tolist(),
        userface=order,
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    add_shape(body, name=name, type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, material=paint)


def add_paint(
    spec: mujoco.MjSpec, name: str, color: Array, texture: Image | None = None, gloss: float = 0.0
) -> mujoco.MjsMaterial:
    """Add a material called `name`."""
    material = spec.add_material(name=name, rgba=(*color, 1), specular=gloss, shininess=0.2)
    if texture is not None:
        height, width, _ = texture.shape
        added = spec.add_texture(
            name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
        )
        added.data = texture.tobytes()
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return material


def tiled(mesh: Mesh, tile: float, rng: np.random.Generator) -> Mesh:
    """Lay tiles `tile` metres wide at a drawn angle and offset, so that they betray nothing."""
    turn = rotation_from_rpy(0, 0, rng.uniform(0, math.tau))[:2, :2]
    return mesh._replace(flat=mesh.flat @ turn / tile + rng.random(2))


def yaw_quaternion(yaw: float) -> tuple[float, float, float, float]:
    """Return a turn about z as w, x, y, z."""
    return math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)
