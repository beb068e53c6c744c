"""Running the locator and the policy on images, in this process or in a worker.

A thread would share the interpreter lock with the control loop and make it late, so on the real
clock the work goes to a process.
"""

import os
import pickle
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from peg_sdk.errors import PegError
from peg_sdk.geometry.rotation import Array
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.camera import Frame
from peg_sdk.interfaces.locator import Estimate, Locator, Unseen
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.settings.task import Task
from peg_sdk.skill.asking import wish_of
from peg_sdk.skill.zones import Zones
from peg_sdk.workers import Workers


class Answer(NamedTuple):
    """What came of one frame: the locator's finding, and where the policy wants the tip."""

    finding: Estimate | Unseen | None
    target: Array | None


class Inference:
    """Does the work at once, in this process."""

    def __init__(self, locator: Locator | None, policy: Policy | None) -> None:
        self._locator, self._policy = locator, policy

    def submit(self, method: str, *arguments: Any) -> "Future[Any]":
        """Begin the method of that name."""
        future: Future[Any] = Future()
        future.set_result(getattr(self, method)(*arguments))
        return future

    def reset(self, task: Task, mount: CameraMount) -> None:
        """Get ready for an insertion."""
        if self._locator:
            self._locator.reset(task, mount)
        if self._policy:
            self._policy.reset()

    def warm_up(self, task: Task, mount: CameraMount, frame: Frame) -> None:
        """Pay for the slow first call while the arm is still. `reset` must follow."""
        self.reset(task, mount)
        at_rim = task.hole.pose_in_base @ task.tool.tip_in_flange.inverse()
        part, zero = task.part.entry, np.zeros(3)
        asked = Observation(zero, zero, zero, radius=part.outline.radius, clearance=part.clearance)
        asked = asked._replace(goal_error=Zones(task).lateral)
        self.look(frame, Trajectory([0], [at_rim]), asked)

    def look(
        self, frame: Frame, flange_in_base: Trajectory | None, asked: Observation | None
    ) -> Answer:
        """Run the locator if given the flange's poses, and the policy if given an observation."""
        finding = target = None
        if self._locator and flange_in_base is not None:
            finding = self._locator.update(frame, flange_in_base)
        if self._policy and asked is not None:
            target = wish_of(self._policy, asked._replace(image=frame.image))
        return Answer(finding, target)

    def close(self) -> None:
        """Release whatever does the work."""


class WorkerInference(Inference):
    """Does the work in a child process, which ends when this one does.

    A call that fails, or whose worker has died, ends in a `PegError`. `close` ends a hung one.
    """

    def __init__(self, locator: Locator | None, policy: Policy | None) -> None:
        import cloudpickle  # It can copy classes that the host program's script defines.

        self._unsent: bytes | None = cloudpickle.dumps(Inference(locator, policy))
        self._worker = Workers(1)
        # Starting a process takes time, so even handing over a call is kept from the caller.
        self._courier = ThreadPoolExecutor(1, "peg-inference")

    def submit(self, method: str, *arguments: Any) -> "Future[Any]":
        return self._courier.submit(self._call, method, arguments)

    def close(self) -> None:
        self._worker.shutdown()
        self._courier.shutdown()

    def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        pickled, self._unsent = self._unsent, None
        try:
            return self._worker.submit(_call_in_worker, pickled, method, arguments).result()
        except RuntimeError as error:  # How an executor says that it is broken or shut down.
            raise PegError("the inference process has died; open the cell again") from error


_in_this_worker: Inference | None = None


def _call_in_worker(pickled: bytes | None, method: str, arguments: tuple[Any, ...]) -> Any:
    global _in_this_worker
    if pickled is None and _in_this_worker is None:
        raise PegError(
            "the inference process was replaced because its memory kept growing, or failed to "
            "load; look for a leak in the locator or policy, and open the cell again"
        )
    try:
        if pickled is not None:
            os.dup2(2, 1)  # What a plugin prints must stay out of the parent's results.
            _in_this_worker = pickle.loads(pickled)
        return getattr(_in_this_worker, method)(*arguments)
    except Exception as error:  # A plugin's own exception may not survive pickling.
        raise PegError(f"{type(error).__name__}: {error}") from None
