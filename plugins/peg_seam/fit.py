"""One robust least-squares estimate of hole, camera mount and grip from every view so far."""

import copy
import math
from typing import NamedTuple

import numpy as np

from peg_sdk import Array, CameraMount, Pose, Task, rotation_from_vector
from peg_seam.edges import Edges
from peg_seam.inputs import OPENING, PEG, THROAT

HOLE, GRIP, MOUNT = slice(0, 6), slice(6, 12), slice(12, 18)
"""Each is a shift and a rotation vector, from the stated pose and in its frame."""
GROWTH, LAG = 18, 19
"""How much wider the opening is, in metres; how early time stamps are, in their stated errors."""
CHAMFERS = slice(20, 22)
HOLE_CHAMFER = CHAMFERS.start + OPENING
"""How much wider than stated they are, in metres, for each body."""
BIASES = slice(22, 37)
"""The error of the marked edges that every view repeats, in each edge's own sigmas: for opening
and peg, a Fourier series to third order in the direction that the edge faces; then a
further one for the mouth, which is the fainter edge."""
STRAYS, UNKNOWNS = slice(37, 47), 47
"""Where the light hides one edge of the hole's chamfer, its mark strays towards the other. This is
how far, as a share of the chamfer: for mouth and throat, such a series to second order."""

MEAN_BIAS_SIGMA, UNEVEN_BIAS_SIGMA, MOUTH_BIAS_SIGMA = 0.3, 0.15, 0.7
MEAN_STRAY_SIGMA, UNEVEN_STRAY_SIGMA = 0.25, 0.15
GROWTH_SIGMA, ODD_GROWTH_SIGMA = 0.05e-3, 0.5e-3
"""For a rim made as drawn, and for one that the views show to be of another size."""
SHARP_SIGMA, CHAMFER_SIGMA = 0.03e-3, 0.12e-3
"""For parts with no stated chamfer, and for chamfers that are stated to within 0.2 mm."""
ODD_CHAMFER_SIGMAS = (0.6e-3, 0.35e-3)
"""For hole and peg, once the views show that the hole's is not as stated."""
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
        self._sigmas, self._stated_chamfer = _prior_sigmas(task, mount), task.part.hole_chamfer
        self._chamfer_width = self._stated_chamfer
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
        """Stop trusting the stated size or chamfer, which give the distance, if views deny it."""
        explained = self._sigmas**2 - np.diag(self.covariance)
        denied = (self.state**2 > 9 * explained) & (9 * explained > 1e-12)
        sigmas = self._sigmas.copy()
        # An opening that looks too wide more likely has a chamfer than another size.
        is_wide = denied[GROWTH] and self.state[GROWTH] > 0
        is_chamfered = denied[HOLE_CHAMFER] and self.state[HOLE_CHAMFER] > -self._stated_chamfer
        if sigmas[HOLE_CHAMFER] < ODD_CHAMFER_SIGMAS[OPENING] and (is_chamfered or is_wide):
            sigmas[CHAMFERS] = ODD_CHAMFER_SIGMAS
            self._chamfer_width = max(self._stated_chamfer, ODD_CHAMFER_SIGMAS[OPENING])
        elif denied[GROWTH]:
            sigmas[GROWTH] = ODD_GROWTH_SIGMA
        self._sigmas = sigmas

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
        slides, chamfers = stack.slides @ to_stated, self.state[CHAMFERS][stack.bodies, None, None]
        arms = stack.points @ to_stated + self.state[GROWTH] * outward + chamfers * slides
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
        by_chamfer = (by_origin * slides).sum(axis=2, keepdims=True)
        jacobian[..., CHAMFERS] = by_chamfer * np.eye(2)[stack.bodies, None]
        jacobian[..., LAG] = (by_point * stack.smears).sum(axis=2)
        up_chamfer = self._chamfer_width * (outward + to_stated[:, 2:])
        jacobian[..., STRAYS] = (by_origin * up_chamfer).sum(axis=2, keepdims=True) * stack.strays
        marking = slice(BIASES.start, STRAYS.stop)
        return distances + jacobian[..., marking] @ self.state[marking, None], jacobian


class _Stack:
    """Traces as arrays of shape (traces, sites, ...), padded with sites of no precision."""

    def __init__(self, traces: list[Trace]) -> None:
        self.counts = [len(trace.edges.sigmas) for trace in traces]
        table = np.zeros((len(traces), max(self.counts), 15))
        for rows, count, trace in zip(table, self.counts, traces, strict=True):
            rows[:count] = np.column_stack(trace.edges._replace(sigmas=1 / trace.edges.sigmas))
        *columns, channels = np.split(table, (3, 6, 9, 10, 11, 14), axis=2)
        self.points, self.normals, self.lines, self.precision, self.worths, self.slides = columns
        self.bodies = np.array([trace.body for trace in traces])
        facing = self.normals[..., :1] + 1j * self.normals[..., 1:2]
        waves = np.concatenate((facing, facing * facing, facing * facing * facing), axis=2)
        series = np.concatenate((np.abs(facing), waves.view(float)), axis=2)
        by_body = [series * (self.bodies == body)[:, None, None] for body in (OPENING, PEG)]
        mouth, throat = (series[..., :5] * (channels == each) for each in (OPENING, THROAT))
        self.by_bias = np.concatenate((*by_body, mouth[..., :1]), axis=2)
        self.by_bias /= np.maximum(self.precision, 1e-3)
        self.strays = np.concatenate((-mouth, throat), axis=2)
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
    hole, tool, even = task.hole.uncertainty, task.tool, 1 / math.sqrt(3)
    has_yaw = not task.part.opening.is_round
    sigmas = np.empty(UNKNOWNS)
    sigmas[HOLE] = (
        *(hole.lateral / 2, hole.lateral / 2, hole.height * even),
        *(hole.tilt / 2, hole.tilt / 2, hole.yaw * even * has_yaw),
    )
    sigmas[GRIP] = (
        *(tool.grip_error / 2, tool.grip_error / 2, tool.axial_error * even),
        *(tool.grip_angle / 2, tool.grip_angle / 2, tool.grip_angle * even * has_yaw),
    )
    sigmas[MOUNT] = np.repeat((mount.position_error, mount.angle_error), 3) * even
    sigmas[GROWTH], sigmas[LAG] = GROWTH_SIGMA, 1
    sigmas[CHAMFERS] = CHAMFER_SIGMA if task.part.hole_chamfer or task.part.chamfer else SHARP_SIGMA
    sigmas[BIASES] = *(MEAN_BIAS_SIGMA, *(UNEVEN_BIAS_SIGMA,) * 6) * 2, MOUTH_BIAS_SIGMA
    sigmas[STRAYS] = (MEAN_STRAY_SIGMA, *(UNEVEN_STRAY_SIGMA,) * 4) * 2
    return np.maximum(sigmas, 1e-5)
