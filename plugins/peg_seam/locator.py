"""The `seam` locator."""

import numpy as np

from peg_sdk import (
    Array,
    CameraMount,
    Context,
    Estimate,
    Frame,
    Locator,
    Pose,
    StateError,
    Task,
    Unseen,
    norm,
)
from peg_seam.marks import Marker
from peg_seam.options import SeamOptions
from peg_seam.tracker import Tracker
from peg_seam.view import Rig, View


class SeamLocator(Locator):
    """Marks peg and opening in each frame and fits the part's outline to all frames at once."""

    def __init__(self, options: SeamOptions | None = None, context: Context | None = None) -> None:
        """Load the weights.

        Raises:
            InputError: They are missing, damaged or of another kind.
        """
        self._options = options or SeamOptions()
        self._marker = Marker(self._options.weights)
        self._tracker: Tracker | None = None
        self._previous: tuple[float, Array] | None = None
        self.rate_hz = self._options.rate

    def reset(self, task: Task, mount: CameraMount) -> None:
        self._tracker = Tracker(Rig(task, mount, self._marker, self._options.chamfer))
        self._previous = None

    def update(self, frame: Frame, flange_in_base: Pose) -> Estimate | Unseen:
        if self._tracker is None:
            raise StateError("the seam locator has no task; call reset before update")
        rig = self._tracker.rig
        camera_in_base = flange_in_base @ rig.mount.pose_in_flange
        smear = self._velocity(frame.time_s, camera_in_base, rig.task) * self._options.timing_error
        view = View(rig, frame, camera_in_base, smear)
        fit = self._tracker.update(view)
        if isinstance(fit, str):
            return Unseen(fit)
        hole_in_base = rig.task.hole.pose_in_base @ fit.hole @ fit.grip.inverse()
        return Estimate(hole_in_base, fit.relative_covariance(), view.outlines_px(fit))

    def _velocity(self, time_s: float, camera_in_base: Pose, task: Task) -> Array:
        """Return how fast the hole has moved through the optical frame since the last frame."""
        hole = camera_in_base.inverse().apply(task.hole.pose_in_base.position)
        previous, self._previous = self._previous, (time_s, hole)
        if previous is None or time_s <= previous[0]:
            # Nothing is known of the speed, so take a brisk approach.
            return hole * (0.25 / max(norm(hole), 1e-9))
        return np.asarray((hole - previous[1]) / (time_s - previous[0]))
