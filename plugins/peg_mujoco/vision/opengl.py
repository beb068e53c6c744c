"""The OpenGL renderer."""

from collections.abc import Sequence
from typing import cast

import cv2
import mujoco
import numpy as np

from peg_mujoco.vision.backend import current_context
from peg_mujoco.vision.lens import FAR, NEAR
from peg_mujoco.vision.renderer import Renderer, Window
from peg_sdk import Image, Intrinsics, Pose

_SAMPLES = 4


class OpenGLRenderer(Renderer):
    """Draws through a pinhole.

    Without a GPU, anti-aliasing triples the cost of a pixel, so only the window `smooth` has it.
    `mipmaps` add two thirds to that cost, and change little in a view from close by.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        intrinsics: Intrinsics,
        groups: Sequence[int],
        smooth: Window | None = None,
        *,
        mipmaps: bool = False,
    ) -> None:
        self.intrinsics = intrinsics
        self._model = model
        self._scene = mujoco.MjvScene(model, model.ngeom)
        self._option = mujoco.MjvOption()
        self._option.geomgroup[:] = groups
        self._option.sitegroup[:] = self._option.tendongroup[:] = 0
        self._camera = mujoco.MjvCamera()
        whole = Window(0, 0, intrinsics.width, intrinsics.height)
        samples = {whole: 0, smooth: _SAMPLES}
        with current_context():
            self._passes = {
                window: _make_buffers(model, window, count, mipmaps)
                for window, count in samples.items()
                if window is not None
            }

    def render(self, data: mujoco.MjData, camera_in_base: Pose) -> Image:
        categories = mujoco.mjtCatBit.mjCAT_STATIC | mujoco.mjtCatBit.mjCAT_DYNAMIC
        mujoco.mjv_updateScene(
            self._model, data, self._option, None, self._camera, categories, self._scene
        )
        if self._model.vis.headlight.active:
            self._scene.lights[0].dir = camera_in_base.rotation[:, 2]
        with current_context():
            image, *patches = (self._draw(window, camera_in_base) for window in self._passes)
        for (left, top, width, height), patch in zip(list(self._passes)[1:], patches, strict=True):
            image[top : top + height, left : left + width] = patch
        return image

    def close(self) -> None:
        with current_context():
            while self._passes:
                self._passes.popitem()[1].free()

    def _draw(self, window: Window, camera_in_base: Pose) -> Image:
        lens, buffers = self.intrinsics, self._passes[window]
        # A window's border lies half a pixel before the centre of its first pixel.
        left, top = window.left - 0.5 - lens.cx, window.top - 0.5 - lens.cy
        for eye in self._scene.camera:
            eye.pos = camera_in_base.position
            eye.forward, eye.up = camera_in_base.rotation[:, 2], -camera_in_base.rotation[:, 1]
            eye.frustum_near, eye.frustum_far = NEAR, FAR
            eye.frustum_center = NEAR * (left + window.width / 2) / lens.fx
            eye.frustum_width = NEAR * window.width / 2 / lens.fx
            eye.frustum_top = -NEAR * top / lens.fy
            eye.frustum_bottom = -NEAR * (top + window.height) / lens.fy
        viewport = mujoco.MjrRect(0, 0, window.width, window.height)
        upside_down = np.empty((window.height, window.width, 3), np.uint8)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, buffers)
        mujoco.mjr_render(viewport, self._scene, buffers)
        mujoco.mjr_readPixels(upside_down, None, viewport, buffers)
        return cast(Image, cv2.flip(upside_down, 0))


def _make_buffers(
    model: mujoco.MjModel, window: Window, samples: int, mipmaps: bool
) -> mujoco.MjrContext:
    from OpenGL import GL  # Only once the back end has chosen PyOpenGL's platform.

    model.vis.global_.offwidth, model.vis.global_.offheight = window.width, window.height
    model.vis.quality.offsamples = samples
    buffers = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
    for texture in () if mipmaps else buffers.texture[: model.ntex]:
        GL.glBindTexture(GL.GL_TEXTURE_2D, int(texture))
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    return buffers
