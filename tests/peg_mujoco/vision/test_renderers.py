from contextlib import closing

import cv2
import numpy as np
import pytest
import shapely
from attrs import evolve

from peg_mujoco.collect.labels import Labeller
from peg_mujoco.model import build_model
from peg_mujoco.vision import shading
from peg_mujoco.vision.appearance import dress
from peg_mujoco.vision.view import WristView
from peg_sdk import Pose
from peg_sdk.records.coverage import coverage
from tests.peg_mujoco.vision.scenes import (
    L_SHAPE,
    RENDERERS,
    hole_in_camera,
    joints_at,
    make_scene,
    needs_opengl,
    qpos_of,
)


@pytest.fixture
def flat_view(monkeypatch):
    """Makes a view in which the named materials have exactly the given colours; the rest, black."""
    atlas = shading.draw_atlas
    monkeypatch.setattr(shading, "draw_atlas", lambda *args: np.full_like(atlas(*args), 255))

    def make(scene, renderer, **colors):
        model = build_model(scene, dress)
        model.mat_texid[:], model.mat_rgba[:, :3], model.geom_rgba[:, :3] = -1, 0, 0
        model.geom_rgba[model.geom_matid >= 0, :3] = 0.5  # The default, which yields to a material.
        model.light_diffuse[:] = model.light_specular[:] = model.vis.headlight.diffuse[:] = 0
        model.vis.headlight.ambient[:] = 1
        for name, color in colors.items():
            model.material(name).rgba[:3] = color
        return closing(WristView(model, scene, renderer))

    return make


def fitted_corners(dark, expected):
    """Find a dark polygon's edges to a fraction of a pixel, and return where they meet."""
    lines = []
    for start, end in zip(expected, np.roll(expected, -1, axis=0), strict=True):
        along = (end - start) / np.linalg.norm(end - start)
        inward = np.array((-along[1], along[0]))
        inward *= np.sign(inward @ (expected.mean(axis=0) - start))
        points = np.linspace(start + 4 * along, end - 4 * along, 200)
        across = (points[:, None] + np.linspace(-2, 2, 41)[:, None] * inward).astype(np.float32)
        darkness = cv2.remap(dark, across, None, cv2.INTER_LINEAR).mean(axis=1)
        edge = np.column_stack((points + 4.1 * (0.5 - darkness[:, None]) * inward, np.ones(200)))
        lines.append(np.linalg.svd(edge, full_matrices=False)[2][-1])
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    return meetings[:, :2] / meetings[:, 2:]


@pytest.mark.parametrize(
    ("renderer", "look"),
    [
        pytest.param("opengl", "training", marks=needs_opengl),
        ("raycast", "training"),
        ("raycast", "shifted"),
    ],
)
def test_the_intrinsics_project_the_openings_corners_onto_those_drawn(flat_view, renderer, look):
    scene, errors = evolve(make_scene(), look=look), []
    places = [(-0.08, 0.0, 0.01), (0.08, 0.03, 0.01), (0.06, 0.06, 0.03), (-0.06, -0.04, 0.02)]
    with flat_view(scene, renderer, block=1, table=1) as view:
        for number, place in enumerate(places * 2):
            joints = joints_at(scene, Pose.from_rpy(place, (0, 0, 0.2 + 0.04 * number)))
            dark = 1 - view.picture(qpos_of(view.model, joints))[..., 1] / np.float32(255)
            corners = hole_in_camera(scene, joints).apply(np.insert(scene.opening.points, 2, 0, 1))
            expected = view.intrinsics.project(corners)
            errors.extend(fitted_corners(dark, expected) - expected)
    assert any(view.intrinsics.distortion) == (look == "shifted")
    assert np.linalg.norm(errors, axis=1).mean() < 0.1
    assert np.abs(np.mean(errors, axis=0)).max() < 0.05


@pytest.mark.parametrize("renderer", RENDERERS)
def test_the_pegs_end_is_anti_aliased(flat_view, renderer):
    scene = make_scene()
    labeller = Labeller(scene, scene.camera_in_flange)
    with flat_view(scene, renderer, peg=1) as view:
        drawn = view.picture(qpos_of(view.model, scene.start_joints))[..., 1] / 255
    x, y = view.intrinsics.project(labeller.tip_in_camera.position).astype(int)
    error = np.abs(drawn - coverage(labeller.peg_px, (640, 480)))[y - 40 : y + 40, x - 70 : x + 70]
    edge = labeller.peg_px.boundary & shapely.box(x - 70, y - 40, x + 70, y + 40)
    assert edge.length > 100
    assert error.sum() / edge.length < 0.12  # Without it, 0.25 pixels.


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_red_scene_has_red_in_channel_0(flat_view, renderer):
    scene, red = make_scene(), (1, 0, 0)
    with flat_view(scene, renderer, block=red, table=red, peg=red, holder=red) as view:
        image = view.image(qpos_of(view.model, scene.start_joints), 0)
    for each in (image, cv2.resize(image, (320, 240), interpolation=cv2.INTER_AREA)):
        assert np.median(each, axis=(0, 1)) == pytest.approx((255, 0, 0), abs=2)


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize(
    ("fault", "has_hole", "has_floor"),
    [
        (L_SHAPE, True, True),
        ("part.through=true", True, False),
        ("world.hole_depth_mm=0", False, False),
        ("world.obstruction_mm=20", False, False),
        ("hole={position_mm: [600, 0, 300], rpy_deg: [0, -90, 0]}", True, True),
    ],
)
def test_the_hole_is_drawn_as_it_is(flat_view, renderer, fault, has_hole, has_floor):
    scene = make_scene(fault)
    colors = {"hole": (1, 0, 0)} if has_hole else {}
    colors |= {"floor": (0, 1, 0)} if has_floor else {}
    joints = joints_at(scene, Pose((-0.045, -0.05, 0.02)))
    with flat_view(scene, renderer, block=(0, 0, 1), **colors) as view:
        picture = view.picture(qpos_of(view.model, joints))
    corners = hole_in_camera(scene, joints).apply(np.insert(scene.opening.points, 2, 0, 1))
    opening = shapely.Polygon(view.intrinsics.project(corners))
    inside = picture[coverage(opening.buffer(-2), (640, 480)) > 0.5]
    assert len(inside) > 1000
    assert (inside > 20).any(axis=0).tolist() == [has_hole, has_floor, not has_hole]
    around = coverage(opening.buffer(10) - opening.buffer(2), (640, 480)) > 0.5
    assert picture[around][:, 2].min() > 250  # No seam or crack runs from the opening.


@pytest.mark.parametrize("renderer", RENDERERS)
def test_chamfers_and_fingers_are_drawn_where_the_labels_have_them(flat_view, renderer):
    flaws = "world.gripper=true", "world.peg_skew_deg=[1, 0, 1]", "part.hole_chamfer_mm=2"
    scene = make_scene(*flaws, "part.chamfer_mm=2")
    labeller, joints = Labeller(scene, scene.camera_in_flange), joints_at(scene, Pose((0, 0, 0.02)))
    colors = {"peg": (1, 0, 0), "hole": (0, 1, 0), "floor": (0, 1, 0), "fingers": (0, 0, 1)}
    with flat_view(scene, renderer, **colors) as view:
        peg, throat, fingers = (view.picture(qpos_of(view.model, joints)) / 255).transpose(2, 0, 1)
    opening_px, throat_px = labeller.opening_and_throat_px(hole_in_camera(scene, joints))
    assert opening_px.area > 1.2 * throat_px.area > 1000
    for drawn, region in ((peg, labeller.peg_px), (throat, throat_px)):
        assert np.abs((drawn > 0.25) - coverage(region, (640, 480))).sum() < 0.5 * region.length
    assert fingers.sum() > 5000


def test_looks_differ_widely_and_repeat_from_their_seed():
    scene = make_scene()
    joints = joints_at(scene, Pose((0, 0, 0.03)))

    def image(seed):
        model = build_model(seeded := evolve(scene, look_seed=seed), dress)
        with closing(WristView(model, seeded)) as view:
            return view.image(qpos_of(model, joints), 0)

    assert np.std([image(seed).mean(axis=(0, 1)) for seed in range(12)], axis=0).min() > 20
    assert np.array_equal(image(3), image(3))


def test_the_look_changes_no_physics():
    scene = make_scene("world.look=shifted")
    bare, dressed = build_model(scene), build_model(scene, dress)
    assert dressed.body_mass.sum() == bare.body_mass.sum()
    for name in ("geom_contype", "geom_conaffinity"):
        assert getattr(dressed, name).sum() == getattr(bare, name).sum()
