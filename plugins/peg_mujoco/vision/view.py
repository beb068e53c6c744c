"""Images from the wrist camera for any joint angles, with no clock involved."""

import mujoco
import numpy as np

from peg_mujoco.scene import Scene
from peg_mujoco.vision.backend import find_backend
from peg_mujoco.vision.lens import DISTORTED, NEAR, PINHOLE, WRIST_GROUPS
from peg_mujoco.vision.opengl import OpenGLRenderer
from peg_mujoco.vision.raycast import RaycastRenderer
from peg_mujoco.vision.renderer import Renderer, RendererName, Window
from peg_mujoco.vision.sensor import ImageSensor
from peg_sdk import Array, DeviceError, Image, InputError, Pose

_SMOOTH_AROUND_TIP = 0.006
"""Edges are anti-aliased this far around the peg's end, where the last tenth of a mm is read."""


def choose_renderer(asked: str, look: str = "training") -> RendererName:
    """Resolve a world's `renderer` option.

    Raises:
        InputError: It is opengl, but the look is shifted.
        DeviceError: It is opengl, and there is none.
    """
    if look == "shifted" and asked == "opengl":
        raise InputError("world.look: shifted is always ray-cast; set world.renderer to auto")
    if look == "shifted" or asked == "raycast":
        return "raycast"
    backend = find_backend()
    if backend.context is None and asked == "opengl":
        raise DeviceError(
            "camera",
            f"OpenGL does not work here ({backend.problem}); install it (on Debian or Ubuntu: "
            "apt install libegl1 libgl1-mesa-dri), or set world.renderer to auto",
        )
    return "raycast" if backend.context is None else "opengl"


class WristView:
    """The wrist camera of one dressed model. It has its own `MjData`, so it disturbs no physics.

    Attributes:
        intrinsics: Of its images.
        camera_in_flange: The true optical frame.
        data: The model as it was placed for the last image.
    """

    def __init__(self, model: mujoco.MjModel, scene: Scene, renderer: str = "auto") -> None:
        if scene.camera_in_flange is None:
            raise InputError("the twin's camera needs mounts.camera, to say where it sits")
        self.model, self.data = model, mujoco.MjData(model)
        self.camera_in_flange = scene.camera_in_flange
        shifted = scene.look == "shifted"
        self.intrinsics = DISTORTED if shifted else PINHOLE
        self._sensor = ImageSensor(scene.look_seed, poor=shifted)
        window = _window_on_tip(scene, scene.camera_in_flange)
        self._renderer: Renderer
        if choose_renderer(renderer, scene.look) == "opengl":
            self._renderer = OpenGLRenderer(model, self.intrinsics, WRIST_GROUPS, window)
        else:
            self._renderer = RaycastRenderer(model, scene, self.intrinsics, WRIST_GROUPS, window)

    def picture(self, qpos: Array) -> Image:
        """Return what a perfect sensor would see with the model at `qpos`."""
        place(self.model, self.data, qpos)
        flange = self.data.body("flange")
        flange_in_base = Pose(flange.xpos, flange.xmat.reshape(3, 3))
        return self._renderer.render(self.data, flange_in_base @ self.camera_in_flange)

    def image(self, qpos: Array, number: int, light: float = 1.0) -> Image:
        """Return frame `number`, flaws and all, with this share of the light reaching it."""
        picture = self.picture(qpos)
        if light != 1:
            picture = (picture * np.float32(light)).astype(np.uint8)
        return self._sensor.develop(picture, number)

    def close(self) -> None:
        """Free the renderer."""
        self._renderer.close()


def place(model: mujoco.MjModel, data: mujoco.MjData, qpos: Array) -> None:
    """Compute just what a renderer reads."""
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_camlight(model, data)


def _window_on_tip(scene: Scene, camera_in_flange: Pose) -> Window | None:
    outline = scene.task.part.outline
    corners = outline.points * (1 + _SMOOTH_AROUND_TIP / outline.radius)
    around = np.vstack([np.insert(corners, 2, z * _SMOOTH_AROUND_TIP, axis=1) for z in (-1, 1)])
    in_camera = (camera_in_flange.inverse() @ scene.peg_in_flange).apply(around)
    if in_camera[:, 2].min() < NEAR:
        return None
    pixels = PINHOLE.project(in_camera).clip(0, (PINHOLE.width, PINHOLE.height)).astype(int)
    size = np.ptp(pixels, axis=0)
    return Window(*pixels.min(axis=0).tolist(), *size.tolist()) if size.all() else None
