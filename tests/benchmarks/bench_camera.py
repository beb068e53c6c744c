"""CPU time of the twin's camera and of `collect`, beside MuJoCo's own ways to get an image."""

import os
import time
from collections import defaultdict
from contextlib import closing, contextmanager

os.environ |= {"MUJOCO_GL": "egl", "LP_NUM_THREADS": "0", "OPENCV_FOR_THREADS_NUM": "1"}

import mujoco
import numpy as np

from peg_mujoco.collect.explore import explore
from peg_mujoco.collect.scenes import Source
from peg_mujoco.collect.shard import FRAMES_PER_SHARD, collect_shard
from peg_mujoco.model import build_model
from peg_mujoco.vision import dress
from peg_mujoco.vision.lens import CAMERA, FAR, PINHOLE, WRIST_GROUPS
from peg_mujoco.vision.view import WristView
from peg_sdk import load_cell

SCENES, FRAMES = 24, 4
spent = defaultdict(list)


@contextmanager
def timed(name, count=1):
    start = time.process_time()
    yield
    spent[name].append((time.process_time() - start) / count)


def stock_opengl(model, data):
    model.vis.global_.offwidth, model.vis.global_.offheight = 640, 480
    model.vis.quality.offsamples = 4  # MuJoCo's default.
    option = mujoco.MjvOption()
    option.geomgroup = WRIST_GROUPS
    with mujoco.Renderer(model, 480, 640) as renderer:
        renderer.update_scene(data, CAMERA, option)
        renderer.render()  # A new context compiles its shaders.
        with timed("mujoco.Renderer, a frame without noise"):
            renderer.render()


def ray_for_each_pixel(model, data):
    camera = data.camera(CAMERA)
    x, y = np.meshgrid(np.arange(640) - PINHOLE.cx, np.arange(480) - PINHOLE.cy)
    rays = np.dstack((x, -y, np.full_like(x, -PINHOLE.fx))) @ camera.xmat.reshape(3, 3).T
    count, groups = x.size, np.array(WRIST_GROUPS, np.uint8)
    found = np.empty(count, np.int32), np.empty(count), np.empty(3 * count)
    with timed("mj_multiRay on every pixel, a frame without shading"):
        mujoco.mj_multiRay(
            model,
            data,
            camera.xpos,
            rays.ravel() / PINHOLE.fx,
            groups,
            True,
            -1,
            *found,
            count,
            FAR,
        )


def main():
    cell = load_cell("blind")
    source = Source(task=cell.task, mounts=cell.mounts, varied=True)
    collect_shard(source, 1, (0, 64))
    with timed("collect, a frame", 2 * FRAMES_PER_SHARD):
        sizes = [len(collect_shard(source, 0, (number, FRAMES_PER_SHARD))) for number in (0, 1)]
    placed = []
    for number in range(SCENES):
        rng = np.random.default_rng(number)
        scene = source.draw(number, rng)
        with timed("building and dressing a scene"):
            model = build_model(scene, dress)
        path = [np.append(joints, model.qpos0[6:]) for joints in explore(scene, FRAMES, rng)]
        for renderer in ("opengl", "raycast"):
            with timed(f"{renderer}, setting up a scene"):
                view = WristView(model, scene, renderer)
            with closing(view), timed(f"{renderer}, a frame", FRAMES):
                for qpos in path:
                    view.image(qpos, number)
        placed.append((model, view.data))
    for model, data in placed:
        mujoco.mj_forward(model, data)
        ray_for_each_pixel(model, data)
        stock_opengl(model, data)
    for name, times in spent.items():
        print(
            f"{name:55} mean {1e3 * np.mean(times):5.1f} ms, median {1e3 * np.median(times):5.1f}"
        )
    print(f"{np.mean(sizes) / FRAMES_PER_SHARD / 1e3:.0f} kB a frame")


if __name__ == "__main__":
    main()
