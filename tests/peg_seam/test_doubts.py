"""The locator says when it does not know, and keeps what it does know."""

import numpy as np
import pytest
from attrs import evolve

from peg_sdk import Estimate, Part, Pose, Unseen
from peg_seam.locator import SeamLocator
from tests.peg_seam.drawn import SQUARE, Approach, make_task


def replaced(frames, numbers, change):
    return [
        (frame._replace(image=change(frame.image)) if number in numbers else frame, flange)
        for number, (frame, flange) in enumerate(frames)
    ]


def assert_never_seen(answers, reason):
    assert all(isinstance(answer, Unseen) for answer in answers)
    assert reason in answers[3].reason


@pytest.mark.parametrize(("level", "reason"), [(2, "dark"), (120, "blank"), (252, "blank")])
def test_a_featureless_image_is_named_as_such(level, reason):
    approach, rng = Approach(), np.random.default_rng(0)
    noise = (level + rng.integers(-2, 3, (480, 640, 3))).astype(np.uint8)
    frames = replaced(approach.frames(), range(10), lambda _: noise)
    assert_never_seen(approach.run(SeamLocator(), frames), reason)


def test_a_block_without_a_hole_gives_no_estimate():
    approach = Approach()
    approach.openings = []
    assert_never_seen(approach.run(SeamLocator(), approach.frames()), "no opening")


def test_a_hole_behind_the_camera_is_out_of_view():
    approach = Approach()
    frames = [(frame, Pose(flange.position)) for frame, flange in approach.frames()]
    assert_never_seen(approach.run(SeamLocator(), frames), "out of the camera's view")


@pytest.mark.parametrize(
    ("shape", "size"), [("circle", 0.03), ("square", 0.024), ("square", 0.038)]
)
@pytest.mark.parametrize("chamfer", [0, 0.0005])
def test_an_opening_for_another_part_is_refused(exact_locator, shape, size, chamfer):
    approach = Approach(make_task(evolve(SQUARE, hole_chamfer=chamfer)))
    approach.openings = [Part(shape=shape, size=size, clearance=0.001, depth=0.02).opening.points]
    assert_never_seen(approach.run(exact_locator, approach.frames(exact=True)), "opening")


def test_an_opening_a_little_too_small_is_refused(exact_locator):
    approach = Approach()
    approach.openings = [SQUARE.outline.grown(-0.0007).points]
    answers = approach.run(exact_locator, approach.frames(exact=True))
    assert isinstance(answers[-1], Unseen)
    assert "smaller than the peg" in answers[-1].reason


def test_a_fit_to_one_corner_is_withdrawn_when_the_rest_comes_into_view(exact_locator):
    approach = Approach()
    approach.hole_error = Pose()
    approach.openings = [SQUARE.opening.grown(0.002).points + np.array((0.002, -0.002))]
    hiding = [(0.009, 0.0, height) for height in (0.012, 0.009, 0.006)]
    approach.tips = [Pose(place) for place in hiding] + approach.tips[2:5]
    answers = approach.run(exact_locator, approach.frames(exact=True))
    assert isinstance(answers[2], Estimate)
    assert isinstance(answers[-1], Unseen)


def test_a_hole_beyond_the_stated_uncertainty_is_refused(exact_locator):
    approach = Approach()
    approach.hole_error = Pose((0.014, 0, 0))
    answers = approach.run(exact_locator, approach.frames(exact=True))
    assert isinstance(answers[-1], Unseen)
    assert "beyond hole.uncertainty.lateral_mm" in answers[-1].reason


def test_a_second_hole_just_outside_the_uncertainty_is_passed_over(exact_locator):
    approach = Approach(make_task(evolve(SQUARE, size=0.014)))
    approach.hole_error = Pose((-0.008, 0, 0))
    approach.openings.append(approach.openings[0] + (0.025, 0))
    estimate = approach.run(exact_locator, approach.frames(exact=True))[-1]
    assert abs(approach.error(estimate)[:3]).max() < 4e-4


def test_two_holes_within_the_uncertainty_are_not_guessed_between(exact_locator):
    approach = Approach(make_task(evolve(SQUARE, size=0.014), lateral=0.02))
    approach.hole_error = Pose((-0.012, 0, 0))
    approach.openings.append(approach.openings[0] + (0.024, 0))
    answers = approach.run(exact_locator, list(approach.frames(exact=True))[:6])
    assert_never_seen(answers, "more than one opening")


@pytest.mark.parametrize("number", [0, 1, 5])
@pytest.mark.parametrize(
    "spoil",
    [np.zeros_like, lambda image: np.roll(image, 4, axis=1), lambda image: image[::-1].copy()],
    ids=["dark", "shifted", "upside down"],
)
def test_one_bad_frame_does_not_spoil_the_estimate(exact_locator, spoil, number):
    approach = Approach()
    answers = approach.run(exact_locator, replaced(approach.frames(exact=True), [number], spoil))
    if number:
        assert all(isinstance(answer, Estimate) for answer in answers)
    assert abs(approach.error(answers[-1])[:3]).max() < 2.5e-4


def test_an_opening_seen_once_outlasts_empty_views_from_close_by(exact_locator):
    approach = Approach()
    approach.hole_error = Pose()
    approach.tips = [approach.tips[0], *(Pose((0, 0, height)) for height in (0.024, 0.02, 0.016))]
    frames = replaced(approach.frames(exact=True), (1, 2, 3), lambda i: i * np.uint8((0, 1, 0)))
    assert all(isinstance(answer, Estimate) for answer in approach.run(exact_locator, frames))


def test_a_hole_that_is_moved_is_found_again(exact_locator):
    approach = Approach()
    approach.hole_error = Pose((0.004, 0, 0))
    before = list(approach.frames(exact=True))[:3]
    approach.hole_error = Pose((-0.004, 0.002, 0))
    answers = approach.run(exact_locator, before + list(approach.frames(exact=True))[3:])
    assert abs(approach.error(answers[-1])[:3]).max() < 4e-4


def test_an_unseen_peg_leaves_the_mounts_error_in_the_covariance(exact_locator):
    approach = Approach(seed=2)
    frames = replaced(approach.frames(exact=True), range(10), lambda i: i * np.uint8((1, 0, 1)))
    estimate = approach.run(exact_locator, frames)[-1]
    sigmas = np.sqrt(np.diag(estimate.covariance))
    assert sigmas[:2].min() > 8e-4
    assert (abs(approach.error(estimate)) < 3 * sigmas).all()
