"""The conformance check for locators."""

import time
from collections.abc import Sequence

import numpy as np

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import norm
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.camera import Frame
from peg_sdk.interfaces.locator import Estimate, Locator, Unseen
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.settings.task import Task
from peg_sdk.testing.requirements import (
    Measurements,
    require,
    require_array,
    require_instance,
    require_pose,
    require_rate,
    worker_copy,
)
from peg_sdk.testing.specimens import FLANGE_IN_BASE, MOUNT, TASK, drawn_view

MAX_OFFSET_M = 0.03
"""Beyond the stated uncertainty: an estimate this far out is in the wrong frame."""


def check_locator(
    locator: Locator,
    *,
    task: Task = TASK,
    mount: CameraMount = MOUNT,
    views: Sequence[tuple[Frame, Pose]] = (),
    hole_in_base: Pose | None = None,
) -> Measurements:
    """Check a locator's frames and units, that it forgets, and that it admits to seeing nothing.

    Args:
        locator: The locator.
        task: The insertion that `views` show.
        mount: The camera that took them.
        views: Frames, each with the flange's pose. By default a flat drawing is shown, which the
            locator need not recognise.
        hole_in_base: The true hole in `views`. With it, the last estimate must hold the truth
            within three of its own standard deviations.
    """
    require_instance(locator, Locator, "the locator")
    require_rate(locator.rate_hz)
    locator = worker_copy(locator)
    views = views or [(drawn_view(count / locator.rate_hz), FLANGE_IN_BASE) for count in range(3)]
    blanks = [(frame._replace(image=0 * frame.image), flange) for frame, flange in views]
    durations_s: list[float] = []

    def last_finding(shown: Sequence[tuple[Frame, Pose]]) -> Estimate | Unseen:
        locator.reset(task, mount)
        flange_in_base = Trajectory([frame.time_s for frame, _ in shown], [at for _, at in shown])
        for frame, _ in shown:
            image = frame.image.copy()
            started_s = time.process_time()
            finding = locator.update(frame._replace(image=image), flange_in_base)
            durations_s.append(time.process_time() - started_s)
            require(np.array_equal(image, frame.image), "update() drew on its image; copy it")
            _validate(finding, task)
        return finding

    finding, again, in_the_dark = map(last_finding, (views, views, blanks))
    require(
        type(finding) is type(again) and np.allclose(_numbers(finding), _numbers(again), atol=1e-9),
        "the same views gave another answer the second time; forget all views in reset()",
    )
    require(
        isinstance(in_the_dark, Unseen),
        "it gave an estimate from black images; return Unseen when the hole cannot be seen",
    )
    measured = {"update_cpu_ms": 1e3 * float(np.median(durations_s[: 2 * len(views)]))}
    if hole_in_base is not None:
        measured["error_mm"] = 1e3 * _check_accuracy(finding, task, hole_in_base)
    return measured


def _numbers(finding: Estimate | Unseen) -> list[float]:
    if isinstance(finding, Unseen):
        return []
    return [*finding.hole_in_base.position, *np.sqrt(finding.covariance.diagonal())]


def _validate(finding: Estimate | Unseen, task: Task) -> None:
    if isinstance(finding, Unseen):
        require(finding.reason, "Unseen needs a reason that an operator can act on")
        return
    require_instance(finding, Estimate, "what update() returns, unless it is Unseen,")
    require_pose(finding.hole_in_base, "hole_in_base")
    in_believed = task.hole.pose_in_base.inverse() @ finding.hole_in_base
    require(
        norm(in_believed.position) < task.hole.uncertainty.lateral + MAX_OFFSET_M
        and in_believed.rotation[2, 2] > 0.9,
        f"the estimate is at {in_believed} from the believed hole; give the hole in the arm's "
        "base frame, with z pointing out of the hole",
    )
    covariance = finding.covariance
    require_array(covariance, (4, 4), "the covariance")
    require(
        np.allclose(covariance, covariance.T, atol=1e-12)
        and np.linalg.eigvalsh(covariance)[0] > -1e-15
        and covariance.diagonal()[:2].min() > 0,
        "the covariance must be symmetric and positive, with some doubt left in x and y",
    )
    require(
        covariance.diagonal()[:3].max() < 0.1**2,
        "the covariance claims a doubt of over 0.1 m; give square metres, not square millimetres",
    )
    for outline in finding.outlines_px:
        require_array(outline, (len(outline), 2), "each of outlines_px")


def _check_accuracy(finding: Estimate | Unseen, task: Task, hole_in_base: Pose) -> float:
    require(isinstance(finding, Estimate), f"it did not find the hole in the views: {finding}")
    assert isinstance(finding, Estimate)
    error = (
        finding.hole_in_base.position - hole_in_base.position
    ) @ task.hole.pose_in_base.rotation
    certain = 3 * np.sqrt(finding.covariance.diagonal()[:3])
    require(
        (np.abs(error) <= certain).all(),
        f"the estimate is off by {np.round(1e3 * error, 2)} mm but claims to be certain within "
        f"{np.round(1e3 * certain, 2)} mm; the skill would touch too fast, so widen the covariance",
    )
    return norm(error)
