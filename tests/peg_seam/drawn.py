"""Approaches to a hole, drawn exactly from polygons with no simulator."""

import math

import cv2
import numpy as np
import shapely
from attrs import define, field

from peg_sdk import (
    CameraMount,
    Frame,
    Hole,
    Intrinsics,
    Part,
    Pose,
    Task,
    Tool,
    Trajectory,
    Uncertainty,
    rotation_from_vector,
    vector_from_rotation,
)
from peg_sdk.records.coverage import coverage
from peg_seam.inputs import LABEL_BLUR_PX
from peg_seam.marks import Marks

LENS = Intrinsics(640, 480, fx=382, fy=381, cx=325, cy=239)
MOUNT = CameraMount(position=(0, -0.075, 0.055), rpy=(math.radians(-35.5), 0, 0))
SQUARE = Part(shape="square", size=0.03, clearance=0.001, depth=0.02)
L_POINTS = np.array(((0, 0), (32, 0), (32, 12), (14, 12), (14, 30), (0, 30))) / 1000
L_SHAPE = Part(shape="polygon", points=L_POINTS, clearance=0.001, depth=0.02)
TOP, FLOOR, PEG_COLOUR = np.array((200, 190, 170)), np.array((50, 48, 45)), np.array((70, 110, 190))


def make_task(part=SQUARE, rpy=(0, 0, 0.4), tip=0.15, lateral=0.01, yaw=0.052, tilt=0.0):
    uncertainty = Uncertainty(lateral=lateral, height=0.002, yaw=yaw, tilt=tilt)
    return Task(
        part=part,
        hole=Hole(position=(0.55, 0.1, 0.04), rpy=rpy, uncertainty=uncertainty),
        tool=Tool(tip=(0, 0, tip), mass=0.5, center_of_mass=(0, 0, 0.05), stiffness=(14e3, 26e3)),
    )


@define
class Approach:
    """A true scene, whose errors are drawn from `seed` within what the task and mount state."""

    task: Task = field(factory=make_task)
    seed: int = 0
    mount: CameraMount = MOUNT
    lens: Intrinsics = LENS
    hole_error: Pose = field(init=False)
    grip_error: Pose = field(init=False)
    mount_error: Pose = field(init=False)
    openings: list = field(init=False)
    chamfers: tuple = field(init=False)
    tips: list = field(init=False)

    def __attrs_post_init__(self):
        draw = np.random.default_rng(self.seed).uniform(-1, 1, (6, 3))
        bound = self.task.hole.uncertainty
        self.hole_error = Pose.from_rpy(
            draw[0] * (0.7 * bound.lateral, 0.7 * bound.lateral, bound.height),
            draw[1] * (0.7 * bound.tilt, 0.7 * bound.tilt, bound.yaw),
        )
        tool = self.task.tool
        self.grip_error = Pose.from_rpy(
            draw[2] * (tool.grip_error, tool.grip_error, tool.axial_error) / math.sqrt(3),
            draw[5] * tool.grip_angle * (0.7, 0.7, 1),
        )
        self.mount_error = Pose(
            draw[3] * self.mount.position_error,
            rotation_from_vector(draw[4] * self.mount.angle_error),
        )
        self.openings = [self.task.part.opening.points]
        self.chamfers = self.task.part.hole_chamfer, self.task.part.chamfer
        # On a slant down to 30 mm above the believed hole, then straight down.
        self.tips = [
            Pose.from_rpy((0.05 * s, 0.03 * s, 0.03 + 0.12 * s), (0, 0, 0.3 * s))
            for s in np.linspace(1, 0, 6)
        ] + [Pose((0, 0, height)) for height in (0.022, 0.015, 0.009, 0.004)]

    def flanges(self):
        for tip in self.tips:
            yield self.task.hole.pose_in_base @ tip @ self.task.tool.tip_in_flange.inverse()

    def regions(self, flange):
        """Return the true hole and tip in the camera, and the opening, peg and throat in pixels."""
        base_in_camera = (flange @ self.mount.pose_in_flange @ self.mount_error).inverse()
        hole = base_in_camera @ self.task.hole.pose_in_base @ self.hole_error
        tip = base_in_camera @ flange @ self.task.tool.tip_in_flange @ self.grip_error
        corners, (on_hole, on_peg) = self.task.part.outline.points, self.chamfers
        end, shoulder, back = (
            np.insert(mitred(corners, grown), 2, z, axis=1)
            for grown, z in ((-on_peg, 0), (0, on_peg), (0, 0.05))
        )
        sides = [
            self._polygon(tip, (low[n - 1], low[n], high[n], high[n - 1]))
            for low, high in [(shoulder, back)] + [(end, shoulder)] * (on_peg > 0)
            for n in range(len(corners))
        ]
        peg = shapely.union_all([*sides, self._polygon(tip, back)])
        opening = self._openings(hole, 0, on_hole) - peg
        return hole, tip, opening, peg, self._openings(hole, -on_hole) & opening

    def frames(self, exact=False):
        """Yield frames with their flange poses. An `exact` image holds the masks themselves."""
        size = self.lens.width, self.lens.height
        for number, flange in enumerate(self.flanges()):
            hole, _, opening, peg, throat = self.regions(flange)
            masks = np.dstack([coverage(region, size) for region in (opening, peg, throat)])
            if exact:
                image = masks * 255
            else:
                floor = coverage(self._openings(hole, -0.02).intersection(opening), size)[..., None]
                steps = (-0.2 * TOP, PEG_COLOUR - TOP, -0.3 * TOP)
                image = TOP + masks @ steps + floor * (FLOOR - TOP / 2)
            image = image.round().clip(0, 255).astype(np.uint8)
            yield Frame(number / 15, image, self.lens), flange

    def run(self, locator, frames):
        """Return what the locator says after each frame."""
        locator.reset(self.task, self.mount)
        return [locator.update(frame, Trajectory([0], [flange])) for frame, flange in frames]

    def error(self, estimate):
        """Return how far the actual peg would be from the opening: x, y, z and yaw."""
        hole = self.task.hole.pose_in_base @ self.hole_error
        peg = hole.inverse() @ estimate.hole_in_base @ self.grip_error
        yaw = 0 if self.task.part.outline.is_round else vector_from_rotation(peg.rotation)[2]
        return np.append(self.hole_error.rotation @ peg.position, yaw)

    def _openings(self, hole, z, grown=0):
        rims = [np.insert(mitred(points, grown), 2, z, axis=1) for points in self.openings]
        return shapely.MultiPolygon([self._polygon(hole, rim) for rim in rims])

    def _polygon(self, body_in_camera, corners):
        corners = np.array(corners)
        shares = np.linspace(0, 1, 4, endpoint=False)[:, None, None]
        dense = corners + shares * (np.roll(corners, -1, axis=0) - corners)
        points = body_in_camera.apply(dense.transpose(1, 0, 2).reshape(-1, 3))
        return shapely.Polygon(self.lens.project(points)).buffer(0)


def mitred(corners, distance):
    """Move each edge of an anticlockwise outline outwards."""
    after = (np.roll(corners, -1, axis=0) - corners)[:, ::-1] * (1, -1)
    after /= np.linalg.norm(after, axis=1, keepdims=True)
    before = np.roll(after, 1, axis=0)
    return corners + distance * (before + after) / (1 + (before * after).sum(axis=1, keepdims=True))


def exact_marks(_, cut, window, expected):
    """Stand in for `Marker.mark` on exact frames, as a perfect network would."""
    shares = cv2.GaussianBlur(cut.astype(np.float32) / 255, (5, 5), LABEL_BLUR_PX)
    shares = shares.clip(1e-3, 1 - 1e-3).transpose(2, 0, 1)
    return Marks(window, np.array((*np.log(shares / (1 - shares)), 0 * shares[0])))
