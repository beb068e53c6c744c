"""The world of a cell with a gripper: parts at the feeder, in the fingers and in their holes."""

import math
from typing import NamedTuple

import numpy as np
from attrs import evolve

from peg_mujoco.gripper import FINGER_TRAVEL
from peg_mujoco.layout import draw_hole_error, draw_scene, in_disc
from peg_mujoco.options import WorldOptions
from peg_mujoco.scene import Scene
from peg_mujoco.simulation import Simulation
from peg_sdk import Context, Joints, Pose, Task, norm, vector_from_rotation

SWARF, OVERSIZE = 0.003, 0.0005
_AXIAL_REACH, _MOST_SKEW = 0.005, math.radians(5)
"""Fingers close on a peg that is this near its place along their axis, and this upright."""
_STREAM = 4


class Placed(NamedTuple):
    """A peg that has been left in a hole, and the scene of that hole."""

    scene: Scene
    peg_in_base: Pose


class Handling(Simulation):
    """Without a gripper, it is a plain simulation, in which each insertion brings its own peg.

    Of a pallet, one hole at a time is the scene's, with its nearest neighbours.

    Attributes:
        is_holding: Whether there is a peg in the tool. With a feeder, there is none at first.
        picks: How often the fingers have closed at the feeder.
        placed: The pegs that stand in holes.
    """

    def __init__(self, options: WorldOptions, context: Context) -> None:
        self._has_gripper = bool(context.settings and context.settings.gripper)
        super().__init__(evolve(options, gripper=True) if self._has_gripper else options, context)

    def open(self) -> None:
        if self._is_open:
            return
        self.is_holding, self.picks = True, 0
        self.placed: list[Placed] = []
        settings = self._settings
        if pallet := settings.pallet:
            rng = np.random.default_rng((self._seed, _STREAM))
            frame = settings.hole.pose_in_base @ draw_hole_error(settings.task, self.options, rng)
            places = [offset + in_disc(pallet.hole_error, rng) for offset in pallet.offsets]
            self._holes_in_base = [frame @ Pose((x, y, 0)) for x, y in places]
        super().open()
        if settings.feeder:
            self._let_go(settings.feeder.pose_in_base)

    def stage(self, task: Task) -> None:
        if self.is_holding or not self._has_gripper:
            super().stage(self._as_stated(task))
            self.is_holding = True

    def release(self) -> None:
        if not self._has_gripper:
            super().release()
        elif self.is_holding:
            peg_in_hole = self.truth().tip_in_hole
            peg_in_base, (*across, height) = (
                self.scene.hole_in_base @ peg_in_hole,
                peg_in_hole.position,
            )
            if height < 0 and math.hypot(*across) < self.scene.task.part.outline.radius:
                self.placed.append(Placed(self.scene, peg_in_base))
            self._let_go(peg_in_base)

    def is_at_feeder(self) -> bool:
        """Whether open fingers are around the place where parts wait."""
        feeder = self._settings.feeder
        return feeder is not None and self._is_between_fingers(feeder.pose_in_base)

    def take_from_feeder(self) -> None:
        """Grip a new peg. An emulated cell stages nothing, so the next empty hole is set up."""
        task, pallet = self.scene.task, self._settings.pallet
        if pallet:
            taken = {it.scene.task.hole.name for it in self.placed}
            index = next((n for n in range(len(pallet.offsets)) if str(n + 1) not in taken), 0)
            task = evolve(task, hole=pallet.hole(index, self._settings.hole, task.part))
        else:
            self.placed.clear()  # A new part goes into a new workpiece.
        self._grip(self._draw(task, self.joints()))

    def take_placed(self) -> None:
        """Grip the standing peg that is between the fingers, if there is one, just as it stands."""
        for index, (scene, peg_in_base) in enumerate(self.placed):
            if self._is_between_fingers(peg_in_base):
                del self.placed[index]
                peg_in_tip = self._tip_in_base().inverse() @ peg_in_base
                skew = vector_from_rotation(peg_in_tip.rotation)
                gripped = evolve(scene, peg_offset=peg_in_tip.position, peg_skew=skew)
                self._grip(self._with_standing(gripped))
                return

    def _draw(self, task: Task, arm_at: Joints = ()) -> Scene:
        task, options = self._as_stated(task), self.options
        if self._settings.pallet:
            number = int(task.hole.name or 0)
            error = task.hole.pose_in_base.inverse() @ self._holes_in_base[number - 1]
            (x, y, z), yaw = error.position.tolist(), error.rpy[2]
            untwisted = error @ Pose.from_rpy((0, 0, 0), (0, 0, -yaw))
            roll, pitch, _ = vector_from_rotation(untwisted.rotation).tolist()
            options = evolve(
                options,
                hole_offset=(x, y, z),
                hole_tilt=(roll, pitch),
                hole_yaw=yaw,
                obstruction=SWARF if number in options.blocked_holes else options.obstruction,
            )
        if self.picks in options.oversize_parts:
            options = evolve(options, clearance=task.part.clearance - OVERSIZE)
        return self._with_standing(draw_scene(task, self._mounts, options, self._rng, arm_at))

    def _as_stated(self, task: Task) -> Task:
        """However well the skill has come to know a pallet's hole, it is the same hole."""
        pallet, frame = self._settings.pallet, self._settings.hole
        if pallet is None:
            return task
        index = pallet.nearest_to(frame.pose_in_base.inverse().apply(np.array(task.hole.position)))
        return evolve(task, hole=pallet.hole(index, frame, task.part))

    def _with_standing(self, scene: Scene) -> Scene:
        standing = tuple((it.peg_in_base, it.scene.peg_length) for it in self.placed)
        return evolve(scene, standing=standing) if standing or scene.standing else scene

    def _grip(self, scene: Scene) -> None:
        self._change_to(scene)
        self.is_holding, self._needs_new_scene = True, False

    def _let_go(self, peg_in_base: Pose) -> None:
        gripper = self.scene.gripper and self.scene.gripper.opened()
        self._change_to(self._with_standing(evolve(self.scene, gripper=gripper)), peg_in_base)
        self.is_holding = False

    def _tip_in_base(self) -> Pose:
        with self.lock:
            tool = self.data.body("tool")
            return Pose(tool.xpos, tool.xmat.reshape(3, 3)) @ self.scene.task.tool.tip_in_flange

    def _is_between_fingers(self, peg_in_base: Pose) -> bool:
        peg = self._tip_in_base().inverse() @ peg_in_base
        is_near = norm(peg.position[:2]) < FINGER_TRAVEL and abs(peg.position[2]) < _AXIAL_REACH
        return bool(is_near and peg.rotation[2, 2] > math.cos(_MOST_SKEW))
