import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from peg_mujoco.bench.suites import RANDOM_SHAPE, draw_outline
from peg_mujoco.convex import convex_prisms, thinned
from peg_sdk import Outline
from tests.peg_mujoco.rig import ELL, Rig, make_task

FACE = np.array(((-0.07, -0.06), (0.09, -0.06), (0.09, 0.08), (-0.07, 0.08)))


def random_points(seed):
    return np.array(draw_outline(RANDOM_SHAPE, np.random.default_rng(seed))["points_mm"]) / 1e3


def hulls(solids, keep=lambda solid: solid):
    return [shapely.MultiPoint(keep(solid)[:, :2]).convex_hull for solid in solids]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6))
def test_the_hulls_fill_a_peg_and_a_block_exactly(seed):
    points = Outline.from_points(random_points(seed)).points
    for outer, holes in ((points, []), (FACE, [points])):
        solids, whole = convex_prisms(outer, holes, -0.03), shapely.Polygon(outer, holes)
        assert shapely.union_all(hulls(solids)).symmetric_difference(whole).area < 1e-12
        faces = hulls(solids, lambda solid: solid[solid[:, 2] == 0])
        assert sum(face.area for face in faces) == pytest.approx(whole.area)


def test_only_a_finely_drawn_outline_is_thinned_and_it_stays_within_the_tolerance():
    angles = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    cam = ((0.015 + 0.0015 * np.cos(5 * angles)) * (np.cos(angles), np.sin(angles))).T
    kept = thinned(cam, 1e-5)
    assert len(kept) < 200
    assert shapely.LinearRing(kept).hausdorff_distance(shapely.LinearRing(cam)) <= 1e-5
    assert len(thinned(Outline.named("circle", 0.002).points, 1e-4)) == 48


def test_a_convex_peg_is_one_piece():
    assert len(convex_prisms(Outline.named("semicircle", 0.03).points, [], 0.05)) == 1


def test_each_piece_ramps_away_from_the_sliding_face_past_its_seam():
    for solid in convex_prisms(np.array(ELL), [], 0.05):
        assert ((solid[:, 2] > 0) & (solid[:, 2] < 0.001)).any()


def test_a_gear_with_the_most_points_allowed_rests_on_its_rim():
    angles = np.arange(512) * np.pi / 256
    radii = 0.02 + 0.002 * np.sin(16 * angles)
    points = np.column_stack((radii * np.cos(angles), radii * np.sin(angles)))
    rig = Rig(make_task("polygon", size=None, points=points))
    rig.place((0.002, 0, 0.0001))
    rig.move((0.002, 0, -0.00025))
    rig.wait(5)
    assert rig.contact()[2] == pytest.approx(5, rel=0.03)
