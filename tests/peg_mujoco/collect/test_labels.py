import cv2
import mujoco
import numpy as np
import pytest

from peg_mujoco.collect.explore import explore
from peg_mujoco.collect.scenes import Source
from peg_mujoco.collect.shard import record
from peg_mujoco.model import build_model
from peg_mujoco.vision.appearance import HOLE_CHAMFERS, HOLE_FLOOR, HOLE_WALLS, PEG, dress
from peg_mujoco.vision.backend import current_context
from peg_mujoco.vision.lens import CAMERA, WRIST_GROUPS
from peg_sdk import load_cell
from peg_sdk.records.coverage import coverage
from tests.peg_mujoco.vision.scenes import L_SHAPE, needs_opengl, qpos_of

pytestmark = needs_opengl


def segment(model, joints):
    """Return the geom at each pixel, as MuJoCo draws it through the model's own camera."""
    data, scene = mujoco.MjData(model), mujoco.MjvScene(model, 200)
    data.qpos = qpos_of(model, joints)
    mujoco.mj_forward(model, data)
    camera, option = mujoco.MjvCamera(), mujoco.MjvOption()
    camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera(CAMERA).id
    option.geomgroup = WRIST_GROUPS
    mujoco.mjv_updateScene(model, data, option, None, camera, mujoco.mjtCatBit.mjCAT_ALL, scene)
    scene.flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = scene.flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = 1
    model.vis.quality.offsamples = 0
    pixels, viewport = np.empty((480, 640, 3), np.uint8), mujoco.MjrRect(0, 0, 640, 480)
    with current_context():
        buffers = mujoco.MjrContext(model, 50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, buffers)
        mujoco.mjr_render(viewport, scene, buffers)
        mujoco.mjr_readPixels(pixels, None, viewport, buffers)
        buffers.free()
    geoms = np.array([-2] + [scene.geoms[n].objid for n in range(scene.ngeom)])
    return geoms[pixels[::-1, :, 0]], data


@pytest.mark.parametrize("varied", [True, False], ids=["drawn parts and mounts", "a concave part"])
def test_masks_match_a_segmentation_and_nothing_is_touched(varied):
    cell = load_cell("blind", [L_SHAPE, "part.chamfer_mm=1.5", "part.hole_chamfer_mm=1"])
    source = Source(task=cell.task, mounts=cell.mounts, varied=varied)
    frames_with_opening = frames_with_chamfer = frames_with_fingers = 0
    for number in range(12 if varied else 5):
        rng = np.random.default_rng(number)
        scene = source.draw(number, rng)
        path, model = explore(scene, 2, rng), build_model(scene, dress)
        for joints, sample in zip(path, record(scene, path, rng), strict=True):
            geoms, data = segment(model, joints)
            assert data.ncon == 0
            # OpenGL gives the round holder 20 sides, and a peg that is askew sinks into a finger.
            holder = model.geom_bodyid[geoms] == model.body("tool").id
            by_holder = cv2.dilate(holder.astype(np.uint8), np.ones((9, 9))) > 0
            by_holder &= ~holder | (cv2.erode(holder.astype(np.uint8), np.ones((9, 9))) == 0)
            inside = [HOLE_WALLS, HOLE_FLOOR]
            masks = (*sample.masks(), coverage(sample.throat_px, (640, 480)))
            for mask, parts in zip(masks, ([PEG], [HOLE_CHAMFERS, *inside], inside), strict=True):
                ids = [mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, name) for name in parts]
                # A pixel's centre may be in or out unless the pixel is well over half covered.
                wrong = np.abs(np.isin(geoms, ids) - mask) > 0.65
                assert wrong[~by_holder].sum() <= 3

            frames_with_opening += not sample.opening_px.is_empty
            frames_with_chamfer += sample.opening_px.area > sample.throat_px.area + 20
            frames_with_fingers += scene.gripper is not None
    assert min(frames_with_opening, frames_with_chamfer + 2, frames_with_fingers + 2) >= 5
