"""The `seam` locator."""

from attrs import evolve

from peg_sdk import (
    CameraMount,
    Context,
    Estimate,
    Frame,
    Locator,
    StateError,
    Task,
    Trajectory,
    Unseen,
)
from peg_seam.doubts import part_doubt
from peg_seam.marks import Marker
from peg_seam.options import SeamOptions
from peg_seam.tracker import Tracker
from peg_seam.view import Exposure, Rig, View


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
        self._doubt: str | None = None
        self.rate_hz = self._options.rate

    def reset(self, task: Task, mount: CameraMount) -> None:
        self._doubt = part_doubt(task.part)
        self._tracker = Tracker(Rig(evolve(task, part=task.part.entry), mount, self._marker))

    def update(self, frame: Frame, flange_in_base: Trajectory) -> Estimate | Unseen:
        if self._tracker is None:
            raise StateError("the seam locator has no task; call reset before update")
        if self._doubt:
            return Unseen(self._doubt)
        rig = self._tracker.rig
        exposure = Exposure.of(
            rig, flange_in_base, frame.time_s, self._tracker.lag, self._options.timing_error
        )
        view = View(rig, frame, exposure)
        fit = self._tracker.update(view)
        if isinstance(fit, str):
            return Unseen(fit)
        hole_in_base = rig.task.hole.pose_in_base @ fit.hole @ fit.grip.inverse()
        return Estimate(hole_in_base, fit.relative_covariance(), view.outlines_px(fit))
