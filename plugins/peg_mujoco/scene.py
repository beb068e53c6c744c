"""The true layout of one insertion. The world frame is the arm's base frame."""

from functools import cached_property
from typing import Literal

from attrs import frozen

from peg_mujoco.gripper import Gripper
from peg_mujoco.resistance_options import ResistanceOptions
from peg_mujoco.section import Section
from peg_sdk import Array, Joints, Mounts, Outline, Pose, Task, rotation_from_vector


@frozen(kw_only=True, eq=False)
class Scene:
    """What is really there, in SI units.

    Attributes:
        task: What the skill is told.
        mounts: Where the skill is told that the sensors are.
        hole_in_base: The true hole frame; its origin is on the block's top face.
        opening: The true cross-section under the chamfer, in that frame.
        clearance: The true one.
        hole_chamfer: The width and depth of the 45° chamfer on the opening, and on the decoy.
        hole_depth: To the true bottom; 0 is no hole, and `block_height` a through hole.
        obstruction: The thickness of what lies on that bottom.
        resistance: Of this part's fit, seal or latch, if it has one.
        block_bounds: The block's xmin, ymin, xmax and ymax in the hole frame.
        block_height: The block spans z from minus this to 0 in the hole frame.
        table_height: The table's top; 0 unless the hole lies too low for that.
        peg_offset: The true tip in the nominal tip frame, shape (3,).
        peg_skew: Its turn there, as a rotation vector: tilt about x and y, and yaw about z.
        peg_chamfer: The width and height of the 45° chamfer on the peg's end.
        peg_length: From the tip to the peg's back.
        gripper: What holds the peg; without one, a round holder does.
        camera_in_flange: The true optical frame, if the mounts have a camera.
        stiffness: Of the tip, in N/m in every direction.
        turn_stiffness: About the tip, in N·m/rad.
        joint_stiffness: Of each joint, in N·m/rad, if the arm yields there and not at the tip.
        link_mass: What rides on those joints' springs, in each link, beside the tool.
        friction: Between peg and block.
        look: Which family of appearances.
        look_seed: Draws the appearance within that family.
        decoy: A second hole as deep as the first, in the hole frame; only in the shifted look.
        start_joints: The arm's joints when the scene is staged.
    """

    task: Task
    mounts: Mounts
    hole_in_base: Pose
    opening: Outline
    clearance: float
    hole_chamfer: float
    hole_depth: float
    obstruction: float
    resistance: ResistanceOptions | None
    block_bounds: tuple[float, float, float, float]
    block_height: float
    table_height: float
    peg_offset: Array
    peg_skew: Array
    peg_chamfer: float
    peg_length: float
    gripper: Gripper | None
    camera_in_flange: Pose | None
    stiffness: float
    turn_stiffness: float
    joint_stiffness: Joints | None
    link_mass: float
    friction: float
    look: Literal["training", "shifted"]
    look_seed: int
    decoy: Outline | None
    start_joints: Joints

    @cached_property
    def peg_section(self) -> Section:
        """The peg's cross-section in the tip frame, with true arcs."""
        return Section.of_peg(self.task.part)

    @cached_property
    def opening_section(self) -> Section:
        """The hole's in the hole frame, likewise."""
        return Section.of_opening(self.task.part, self.clearance)

    @property
    def floor_depth(self) -> float:
        """How deep a peg can go: to the bottom, or to what lies on it."""
        return max(0.0, self.hole_depth - self.obstruction)

    @property
    def peg_in_tip(self) -> Pose:
        """The true tip frame in the nominal one."""
        return Pose(self.peg_offset, rotation_from_vector(self.peg_skew))

    @property
    def peg_in_flange(self) -> Pose:
        """The true tip frame of an unloaded tool."""
        return self.task.tool.tip_in_flange @ self.peg_in_tip

    @property
    def holder_radius(self) -> float:
        """Of the round holder that runs from the peg's back to the flange."""
        return min(0.012, 0.45 * self.task.part.outline.radius)
