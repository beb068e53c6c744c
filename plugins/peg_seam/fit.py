"""One robust least-squares estimate of hole, camera mount and grip from every view so far."""

import copy
import math
from typing import NamedTuple

import numpy as np

from peg_sdk import Array, CameraMount, Pose, Task, rotation_from_vector
from peg_seam.edges import Edges
from peg_seam.inputs import OPENING, PEG

HOLE, GRIP, MOUNT = slice(0, 6), slice(6, 12), slice(12, 18)
"""Each is a shift and a rotation vector, from the stated pose and in its frame."""
GROWTH, LAG = 18, 19
"""How much wider the opening is, in metres; how early time stamps are, in their stated errors."""
BIASES, UNKNOWNS = slice(20, 34), 34
"""The error of the marked edges that every view repeats, in each edge's own sigmas: for opening
and peg, a Fourier series to third order in the direction that the edge faces."""

MEAN_BIAS_SIGMA, UNEVEN_BIAS_SIGMA = 0.3, 0.15
GROWTH_SIGMA, ODD_GROWTH_SIGMA = 0.05e-3, 0.5e-3
"""For a rim made as drawn, and for one that the views show to be chamfered or undersized."""
JITTER = 0.02e-3
"""How far each view's camera may be from where the flange's pose says, in metres, at rest."""
PEG_VIEWS = 3
"""The peg stands still in the image and only its background changes, so all of its traces
together count for no more than this many."""
LAG_JITTER = 0.08
"""The part of the time stamps' error that changes from frame to frame."""
OUTLIER_SIGMAS, EDGE_SIGMAS = 2.5, 1.0
"""Where the robust losses of a trace's shift and of an edge's residual set in."""
FLOOR = np.array((0.05e-3, 0.05e-3, 0.08e-3, math.radians(0.05)))
"""Standard deviations of x, y, z and yaw that no number of views removes."""


class Trace(NamedTuple):
    """What one frame shows of one body.

    Attributes:
        body: `OPENING` or `PEG`.
        stated_in_camera: The believed hole or nominal tip, in the stated optical frame.
        time_s: The frame's.
        edges: What was found.
        lag: The value of the unknown `LAG` at which `stated_in_camera` was looked up.
        smear: How far the body moves in the optical frame within the time stamp's error.
    """

    body: int
    stated_in_camera: Pose
    time_s: float
    edges: Edges
    lag: float
    smear: Array


class Fit:
    """Gauss-Newton on the distances from projected sites to their edges, with Gaussian priors.

    It minimises Σ rho(r / sigma) + xᵀ P⁻¹ x. The residual r is in pixels, rho is Cauchy's loss,
    x holds the unknowns and P their prior covariance. Each trace also has a small camera shift of
    its own, which the Schur complement removes.

    Attributes:
        state: The unknowns.
        covariance: Theirs.
        hole: The actual hole frame in the believed one; `grip` and `mount` are likewise the actual
            tip and optical frames in the stated ones.
        traces: The measurements.
        residuals: For each trace, those in pixels that the last step is expected to leave.
    """

    def __init__(self, task: Task, mount: CameraMount) -> None:
        self._sigmas = _prior_sigmas(task, mount)
        self.move_to(np.zeros(UNKNOWNS))
        self.covariance: Array = np.diag(self._sigmas**2)
        self.traces: list[Trace] = []
        self.residuals: list[Array] = []

    def with_traces(self, traces: list[Trace]) -> "Fit":
        """Return a fit to other traces that starts from this one's state, which stays as it is."""
        other = copy.copy(self)
        other.traces = traces
        return other

    def traces_of(self, body: int) -> list[Trace]:
        """Return the traces of `OPENING` or of `PEG`."""
        return [trace for trace in self.traces if trace.body == body]

    def move_to(self, state: Array) -> None:
        """Set the unknowns, and the poses that they stand for."""
        self.state = state
        self.hole, self.grip, self.mount = (
            Pose(state[part][:3], rotation_from_vector(state[part][3:]))
            for part in (HOLE, GRIP, MOUNT)
        )

    def in_camera(self, body: int, stated_in_camera: Pose) -> Pose:
        """Return the actual hole or tip frame in the actual optical frame."""
        return self.mount.inverse() @ stated_in_camera @ (self.hole, self.grip)[body]

    def solve(self, tolerances: tuple[float, ...]) -> None:
        """Take one step for each tolerance, by which it widens the robust loss."""
        stack = _Stack(self.traces)
        shifts = np.zeros((len(self.traces), 3, 1))
        for tolerance in tolerances:
            residuals, jacobian = self._linearise(stack)
            by_shift = jacobian[..., MOUNT][..., :3]
            errors = (residuals + by_shift @ shifts) * stack.precision
            robust = 1 / (1 + (errors / (tolerance * EDGE_SIGMAS)) ** 2)
            weights = robust * stack.worths * stack.precision**2
            rows = np.concatenate((jacobian, residuals), axis=2)
            normal = (rows * weights).transpose(0, 2, 1) @ rows
            step, shifts = self._step(normal, stack)
            self.move_to(self.state + step[:-1, 0])
        self._doubt_size()
        left = rows @ step + by_shift @ shifts
        self.residuals = [left[index, :count, 0] for index, count in enumerate(stack.counts)]

    def relative_covariance(self) -> Array:
        """Return the covariance of x, y, z and yaw of the hole less the grip."""
        jacobian = np.zeros((4, UNKNOWNS))
        jacobian[:3, HOLE][:, :3] = np.eye(3)
        jacobian[:3, GRIP][:, :3] = -self.hole.rotation
        jacobian[3, HOLE][5], jacobian[3, GRIP][5] = 1, -1
        covariance: Array = jacobian @ self.covariance @ jacobian.T + np.diag(FLOOR**2)
        return covariance

    def apparent_covariance(self, body: int, stated_in_camera: Pose) -> Array:
        """Return the covariance, shape (2, 2), of where in its own plane a body will seem to be."""
        to_body, origin = stated_in_camera.rotation.T, stated_in_camera.position
        jacobian = np.zeros((3, UNKNOWNS))
        jacobian[:, (HOLE, GRIP)[body]][:, :3] = np.eye(3)
        jacobian[:, MOUNT] = to_body @ np.hstack((-np.eye(3), np.cross(np.eye(3), origin)))
        ray = to_body @ origin
        along_ray = np.column_stack((np.eye(2), -ray[:2] / ray[2])) @ jacobian
        covariance: Array = along_ray @ self.covariance @ along_ray.T
        return covariance

    def _doubt_size(self) -> None:
        """Stop trusting the opening's stated size, which gives its distance, if views deny it."""
        explained = GROWTH_SIGMA**2 - self.covariance[GROWTH, GROWTH]
        if self._sigmas[GROWTH] == GROWTH_SIGMA and self.state[GROWTH] ** 2 > 9 * explained > 1e-12:
            self._sigmas = np.where(np.arange(UNKNOWNS) == GROWTH, ODD_GROWTH_SIGMA, self._sigmas)

    def _step(self, normal: Array, stack: "_Stack") -> tuple[Array, Array]:
        """Solve each trace's normal equations, [J r]ᵀ W [J r], together.

        The shifts have Huber's loss, so a frame that is out of place as a whole is outvoted.

        Returns:
            The step with a 1 appended, as a column, and each trace's shift.
        """
        coupling = normal[:, MOUNT][:, :3]
        by_shift, prior = coupling[..., MOUNT][..., :3], np.diag(self._sigmas**-2)
        shifts: Array = -np.linalg.inv(by_shift + stack.shift_information / 10) @ coupling[..., -1:]
        together = np.tensordot(stack.shares, normal, 1)
        shared = (stack.shares[:, None, None] * coupling).reshape(-1, UNKNOWNS + 1).T
        for _ in range(3):
            sigmas_off = np.sqrt(shifts.mT @ stack.shift_information @ shifts)
            information = stack.shift_information / np.maximum(sigmas_off / OUTLIER_SIGMAS, 1)
            own = np.linalg.inv(by_shift + information) @ coupling
            total = together - shared @ own.reshape(-1, UNKNOWNS + 1)
            self.covariance = np.linalg.inv(total[:-1, :-1] + prior).astype(float)
            gradient = total[:-1, -1] + prior @ self.state
            step: Array = np.append(-self.covariance @ gradient, 1)[:, None]
            shifts = -own @ step
        return step, shifts

    def _linearise(self, stack: "_Stack") -> tuple[Array, Array]:
        """Return residuals, shape (traces, sites, 1), and their derivatives by the unknowns."""
        mount, bodies = self.mount, (self.hole, self.grip)
        is_hole = (stack.bodies == OPENING)[:, None, None]
        to_stated = np.array([body.rotation.T for body in bodies])[stack.bodies]
        origins = np.array([body.position for body in bodies])[stack.bodies, None]
        outward = (stack.normals * is_hole) @ to_stated
        arms = stack.points @ to_stated + self.state[GROWTH] * outward
        offsets = stack.origins + self.state[LAG] * stack.smears - mount.position
        from_lens = (arms + origins) @ stack.to_camera + offsets
        points = from_lens @ mount.rotation
        distances = (stack.lines * points).sum(axis=2, keepdims=True) / points[..., 2:]

        by_point = ((stack.lines - distances * (0, 0, 1)) / points[..., 2:]) @ mount.rotation.T
        by_origin = by_point @ stack.to_camera.transpose(0, 2, 1)
        by_body = np.concatenate((by_origin, np.cross(arms, by_origin)), axis=2)
        jacobian = np.zeros((*points.shape[:2], UNKNOWNS))
        jacobian[..., HOLE], jacobian[..., GRIP] = by_body * is_hole, by_body * ~is_hole
        jacobian[..., MOUNT] = np.concatenate((-by_point, np.cross(by_point, from_lens)), axis=2)
        jacobian[..., BIASES] = stack.by_bias
        jacobian[..., GROWTH] = (by_origin * outward).sum(axis=2)
        jacobian[..., LAG] = (by_point * stack.smears).sum(axis=2)
        return distances + stack.by_bias @ self.state[BIASES, None], jacobian


class _Stack:
    """Traces as arrays of shape (traces, sites, ...), padded with sites of no precision."""

    def __init__(self, traces: list[Trace]) -> None:
        self.counts = [len(trace.edges.sigmas) for trace in traces]
        table = np.zeros((len(traces), max(self.counts), 11))
        for rows, count, trace in zip(table, self.counts, traces, strict=True):
            points, normals, lines, sigmas, worths = trace.edges
            rows[:count] = np.column_stack((points, normals, lines, 1 / sigmas, worths))
        columns = np.split(table, (3, 6, 9, 10), axis=2)
        self.points, self.normals, self.lines, self.precision, self.worths = columns
        self.bodies = np.array([trace.body for trace in traces])
        facing = self.normals[..., :1] + 1j * self.normals[..., 1:2]
        waves = np.concatenate((facing, facing * facing, facing * facing * facing), axis=2)
        series = np.concatenate((np.abs(facing), waves.view(float)), axis=2)
        series /= np.maximum(self.precision, 1e-3)
        self.by_bias = np.concatenate(
            [series * (self.bodies == body)[:, None, None] for body in (OPENING, PEG)], axis=2
        )
        self.to_camera = np.array([trace.stated_in_camera.rotation.T for trace in traces])
        at_stamps = [trace.stated_in_camera.position - trace.lag * trace.smear for trace in traces]
        self.origins = np.array(at_stamps)[:, None]
        self.smears = np.array([trace.smear for trace in traces])[:, None]
        timing = LAG_JITTER**2 * self.smears * self.smears.mT
        self.shift_information = np.linalg.inv(JITTER**2 * np.eye(3) + timing)
        is_peg = self.bodies == PEG
        self.shares = np.where(is_peg, PEG_VIEWS / max(is_peg.sum(), PEG_VIEWS), 1.0)


def _prior_sigmas(task: Task, mount: CameraMount) -> Array:
    """Turn the stated bounds into standard deviations, as for errors spread evenly within them."""
    hole, grip, even = task.hole.uncertainty, task.tool.grip_error, 1 / math.sqrt(3)
    has_yaw = not task.part.outline.is_round
    grip_angle = grip / 2 / 0.2  # A gripper's jaws hold a part's direction better than its place.
    sigmas = np.empty(UNKNOWNS)
    sigmas[HOLE] = (
        *(hole.lateral / 2, hole.lateral / 2, hole.height * even),
        *(hole.tilt / 2, hole.tilt / 2, hole.yaw * even * has_yaw),
    )
    sigmas[GRIP] = grip / 2, grip / 2, grip / 2, grip_angle, grip_angle, grip_angle * has_yaw
    sigmas[MOUNT] = np.repeat((mount.position_error, mount.angle_error), 3) * even
    sigmas[GROWTH], sigmas[LAG] = GROWTH_SIGMA, 1
    sigmas[BIASES] = (MEAN_BIAS_SIGMA, *(UNEVEN_BIAS_SIGMA,) * 6) * 2
    return np.maximum(sigmas, 1e-5)
