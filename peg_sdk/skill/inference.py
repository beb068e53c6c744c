"""Running the locator and the policy on images, in this process or in a worker.

A thread would share the interpreter lock with the control loop and make it late, so on the real
clock the work goes to a process, which is this module run as a program.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any, NamedTuple, cast

import numpy as np

from peg_sdk.errors import PegError
from peg_sdk.geometry.rotation import Array
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.camera import Frame
from peg_sdk.interfaces.locator import Estimate, Locator, Unseen
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.settings.task import Task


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
        self.look(frame, Trajectory([0], [at_rim]), Observation(*np.zeros((3, 3))))

    def look(
        self, frame: Frame, flange_in_base: Trajectory | None, asked: Observation | None
    ) -> Answer:
        """Run the locator if given the flange's poses, and the policy if given an observation."""
        finding = target = None
        if self._locator and flange_in_base is not None:
            finding = self._locator.update(frame, flange_in_base)
        if self._policy and asked is not None:
            target = asked.position + self._policy.act(asked._replace(image=frame.image))
        return Answer(finding, target)

    def close(self) -> None:
        """Release whatever does the work."""


class WorkerInference(Inference):
    """Does the work in a child process, which ends when this one does."""

    def __init__(self, locator: Locator | None, policy: Policy | None) -> None:
        import cloudpickle  # It can copy classes that the host program's script defines.

        self._process = subprocess.Popen(
            [sys.executable, "-c", f"import {__name__} as module; module.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent, which must stop the arm first.
        )
        self._courier = ThreadPoolExecutor(1, "peg-inference")
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._courier.submit(self._requests.write, cloudpickle.dumps(Inference(locator, policy)))

    def submit(self, method: str, *arguments: Any) -> "Future[Any]":
        return self._courier.submit(self._call, method, arguments)

    def close(self) -> None:
        self._process.kill()
        self._courier.shutdown()
        with contextlib.suppress(BrokenPipeError), self._process:
            pass

    def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        try:
            pickle.dump((method, arguments), self._requests, protocol=5)
            self._requests.flush()
            value, failure = pickle.load(self._replies)
        except (OSError, EOFError):
            raise PegError("the inference process has died; open the cell again") from None
        if failure:
            raise PegError(failure)
        return value


def serve() -> None:
    """Answer the parent's calls until it hangs up."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A plugin that prints must not corrupt the replies.
    with contextlib.suppress(EOFError, BrokenPipeError), replies:
        inference = pickle.load(sys.stdin.buffer)
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            reply: tuple[Any, str | None]
            try:
                reply = getattr(inference, method)(*arguments), None
            except Exception as error:
                reply = None, f"{type(error).__name__}: {error}"
            pickle.dump(reply, replies)
            replies.flush()
