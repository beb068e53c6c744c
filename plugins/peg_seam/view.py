"""One frame, and the two things to do with it: search for a body, or measure a known one."""

from typing import NamedTuple

import numpy as np

from peg_sdk import Array, CameraMount, Frame, Pose, Task, Trajectory, norm
from peg_seam.edges import find_edges, in_image
from peg_seam.fit import Fit, Trace
from peg_seam.inputs import OPENING, PEG, upright_turn
from peg_seam.marks import Expected, Marker, Marks, Window
from peg_seam.search import Grid
from peg_seam.sites import Prism, Rim, Sites

FEWEST_SITES = 10
REACH_PX = 6
GRID_STEP_PX = 3.5
PEG_GAP_PX = 3
"""Sites of the rim that are nearer than this to the peg are left out."""
TRAINED_PX_PER_M = 4000
LARGEST_RADIUS_PX = 130
VELOCITY_SPAN_S = 0.024
"""Over less, the jitter in a real arm's stamps would swamp its velocity."""


class Rig:
    """What stays the same through one insertion."""

    def __init__(self, task: Task, mount: CameraMount, marker: Marker) -> None:
        self.task, self.mount, self.marker = task, mount, marker
        self.rim = Rim(task.part, with_throat=marker.marks_throat)
        self.peg = Prism(task.part)
        self.tip_in_camera = mount.pose_in_flange.inverse() @ task.tool.tip_in_flange


class Exposure(NamedTuple):
    """Where the camera was for a frame, allowing for the stamps' error as far as that is known.

    Attributes:
        hole_in_camera: The believed hole in the stated optical frame.
        lag: The error that was allowed for; this and `smear` are as in a `Trace`.
    """

    hole_in_camera: Pose
    lag: float
    smear: Array

    @classmethod
    def of(
        cls, rig: Rig, flange_in_base: Trajectory, stamp_s: float, lag: float, timing_error: float
    ) -> "Exposure":
        """Look the pose up `lag` times `timing_error` after the stamp."""
        exposed_s, half_s = stamp_s + lag * timing_error, VELOCITY_SPAN_S / 2
        before, now, after = (
            (flange_in_base.at(time_s) @ rig.mount.pose_in_flange).inverse()
            @ rig.task.hole.pose_in_base
            for time_s in (exposed_s - half_s, exposed_s, exposed_s + half_s)
        )
        return cls(now, lag, (after.position - before.position) * (timing_error / VELOCITY_SPAN_S))


class Sought(NamedTuple):
    """The rough result of a search: no trace if nothing, or more than one thing, matches."""

    trace: Trace | None
    has_rival: bool = False


class View:
    """A frame with the poses that the cell states for its exposure.

    Attributes:
        image: The frame's, as is `time_s`.
        stated: The believed hole and the nominal tip in the stated optical frame.
        tip_to_hole: The distance between those two.
        camera_in_hole: The lens's position in the believed hole frame.
    """

    def __init__(self, rig: Rig, frame: Frame, exposure: Exposure) -> None:
        self._rig, self.image, self._lens = rig, frame.image, frame.intrinsics
        self._exposure = exposure
        self.stated = exposure.hole_in_camera, rig.tip_in_camera
        self.tip_to_hole = norm(self.stated[OPENING].position - self.stated[PEG].position)
        self.camera_in_hole = self.stated[OPENING].inverse().position
        self.time_s = frame.time_s
        self._turn = upright_turn(rig.tip_in_camera, self._lens)

    def sites(self, body: int, fit: Fit, shift: Pose | None = None) -> Sites:
        """Return the sites that this frame should show, with the body `shift` from the fit's."""
        pose, peg = self._pose(body, fit) @ (shift or Pose()), self._rig.peg
        camera = pose.inverse().position
        sites = self._rig.rim.seen_from(camera) if body == OPENING else peg.silhouette(camera)
        # From a grazing angle, or from behind, an outline has no shape.
        is_facing = camera[2] > 0.15 * norm(camera)
        sites = sites.where(in_image(pose.apply(sites.points), self._lens) & is_facing)
        if body == PEG or not len(sites.points):
            return sites
        camera_in_tip = self._pose(PEG, fit).inverse()
        gap = PEG_GAP_PX * self._metres_per_pixel(pose) * sites.normals
        beside = (camera_in_tip @ pose).apply(np.vstack((sites.points + gap, sites.points - gap)))
        outside, inside = np.split(peg.hides(beside, camera_in_tip.position), 2)
        return sites.where(~(outside | inside))

    def search(self, body: int, fit: Fit, sites: Sites) -> Sought:
        """Look for a body wherever the fit allows it to be; `sites` are those expected in view."""
        task, expected = self._rig.task, self._pose(body, fit)
        has_yaw = body == OPENING and not task.part.opening.is_round
        grid = Grid(
            fit.apparent_covariance(body, self.stated[body]),
            task.hole.uncertainty.yaw * has_yaw,
            GRID_STEP_PX * self._metres_per_pixel(expected),
            task.part.outline.radius,
        )
        sought = self._rig.rim.mouth if body == OPENING else sites
        directions = np.array(((1, 0), (0, 1), (-1, 0), (0, -1), (0, 0))) * grid.reach
        region = sought.points + np.pad(directions, ((0, 0), (0, 1)))[:, None]
        marks = self._mark(expected.apply(region.reshape(-1, 3)), fit, body, hint_opening=False)
        match = grid.best(marks, body, sought, expected, self._lens)
        if match is None or match.has_rival:
            return Sought(None, match is not None)
        sites = self.sites(body, fit, match.pose)
        if len(sites.points) < FEWEST_SITES:
            return Sought(None)
        return Sought(self._trace(body, marks, sites, expected @ match.pose))

    def measure(self, fit: Fit, sites: dict[int, Sites]) -> list[Trace]:
        """Find the edges at each body's sites, near where the fit has them."""
        poses = {body: self._pose(body, fit) for body in sites}
        points = np.vstack([poses[body].apply(sites[body].points) for body in sites])
        marks = self._mark(points, fit, min(sites), hint_opening=OPENING in sites)
        return [self._trace(body, marks, sites[body], poses[body]) for body in sites]

    def outlines_px(self, fit: Fit) -> tuple[Array, ...]:
        """Return the fitted opening and peg end in this frame, if they lie before the lens."""
        part = self._rig.task.part
        corners = [
            self._pose(body, fit).apply(np.pad(outline.points, ((0, 0), (0, 1))))
            for body, outline in ((OPENING, part.opening), (PEG, part.outline))
        ]
        if min(points[:, 2].min() for points in corners) <= 0:
            return ()
        return tuple(self._lens.project(points) for points in corners)

    def _pose(self, body: int, fit: Fit) -> Pose:
        return fit.in_camera(body, self.stated[body])

    def _metres_per_pixel(self, body_in_camera: Pose) -> float:
        """Of the window, which shrinks a close or finely resolved part to the trained size."""
        per_pixel = norm(body_in_camera.position) / self._lens.fx
        radius = self._rig.task.part.outline.radius
        return max(per_pixel, min(1 / TRAINED_PX_PER_M, radius / 30), radius / LARGEST_RADIUS_PX)

    def _mark(self, points_in_camera: Array, fit: Fit, body: int, hint_opening: bool) -> Marks:
        pose, tip, lens = self._pose(body, fit), self._pose(PEG, fit), self._lens
        shrink = self._metres_per_pixel(pose) * lens.fx / norm(pose.position)
        pixels = lens.project(points_in_camera[in_image(points_in_camera, lens)])
        window = Window.around(pixels, self._turn, shrink)
        peg_px = self._pixels(tip.apply(self._rig.peg.rings(tip.inverse().position)))
        opening_px = self._pixels(pose.apply(self._rig.rim.mouth.points)) if hint_opening else None
        chamfer_px = self._rig.task.part.hole_chamfer * lens.fx / norm(pose.position)
        expected = Expected(opening_px, peg_px, chamfer_px)
        return self._rig.marker.mark(window.cut(self.image), window, expected)

    def _pixels(self, points_in_camera: Array) -> Array:
        """Project for a hint, holding points far out of view just beyond the image's border."""
        lens = self._lens
        limit = 0.6 * np.array((lens.width / lens.fx, lens.height / lens.fy, np.inf))
        rays = points_in_camera / np.maximum(points_in_camera[..., 2:], 1e-6)
        rays[..., 2] = 1
        return lens.project(np.clip(rays, -limit, limit))

    def _trace(self, body: int, marks: Marks, sites: Sites, pose: Pose) -> Trace:
        edges = find_edges(marks, sites, pose, self._lens, REACH_PX)
        _, lag, smear = self._exposure
        return Trace(body, self.stated[body], self.time_s, edges, lag, smear * (body == OPENING))
