"""The true layout of one insertion. The world frame is the arm's base frame."""

from functools import cached_property
from typing import Literal

from attrs import frozen

from peg_mujoco.arms import Skeleton
from peg_mujoco.gripper import Gripper
from peg_mujoco.resistance_options import ResistanceOptions
from peg_mujoco.section import Section
from peg_mujoco.solids import Solid
from peg_sdk import Array, Joints, Mounts, Outline, Part, Pose, Task, rotation_from_vector


@frozen(kw_only=True, eq=False)
class Scene:
    """What is really there, in SI units.

    Attributes:
        arm: Its shape.
        task: What the skill is told.
        mounts: Where the skill is told that the sensors are.
        fixed_part: The part that the block's hole, or its shaft, is made for.
        hole_in_base: The true hole frame; its origin is on the block's top face, or the shaft's.
        opening: The true cross-section of the tip's hole under its chamfer; of one, if several.
        clearance: The true one.
        hole_chamfer: The width and depth of the 45° chamfer on the opening, and on the decoy.
        hole_depth: To the true bottom; 0 is no hole, and `block_height` a through hole. For a
            shaft it is the height.
        obstruction: The thickness of what lies on that bottom.
        resistance: Of this part's fit, seal or latch, if it has one.
        block_bounds: The block's xmin, ymin, xmax and ymax in the hole frame.
        block_height: The block spans z from minus this to `block_top` in the hole frame.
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
        standing: The tip frame and length of each peg that has been left in its hole.
    """

    arm: Skeleton
    task: Task
    mounts: Mounts
    fixed_part: Part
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
    standing: tuple[tuple[Pose, float], ...] = ()

    @property
    def male(self) -> Part:
        """The part that gives the pegs, held or fixed."""
        return self.fixed_part if self.task.part.hub else self.task.part

    @property
    def female(self) -> Part:
        """The one that gives the openings."""
        return self.task.part if self.task.part.hub else self.fixed_part

    @cached_property
    def pegs(self) -> list[Solid]:
        """The male body's prisms, in its own frame."""
        solids = [Solid.as_stated(prism, is_hole=False) for prism in self.male.mating.pegs]
        return [it if it.level else it._replace(chamfer=self.peg_chamfer) for it in solids]

    @cached_property
    def openings(self) -> list[Solid]:
        """The female body's, likewise. The world's errors are in those that the tip fits."""
        part = self.female
        *wider, last = part.mating.openings
        tips = Solid(self.opening.points, self.opening_section, self.hole_chamfer, last.level)
        if part.keys:
            keyed = last.outline.grown((self.clearance - part.clearance) / 2)
            return [Solid.of(keyed, self.hole_chamfer)]
        counterbores = [Solid.as_stated(it, is_hole=True) for it in wider if it.level < last.level]
        return [*counterbores, *map(tips.moved, part.pin_centers)]

    @cached_property
    def other_holes(self) -> list[Solid]:
        """The stated neighbours, or the decoy. They are as deep as the part's own hole."""
        if self.decoy is not None:
            shift = self.decoy.points[0] - self.opening.points[0]
            return [self.openings[0].moved(shift)._replace(points=self.decoy.points)]
        prisms = self.female.mating.beside(self.task.hole.neighbours)
        holes = [Solid.as_stated(prism, is_hole=True) for prism in prisms]
        return (
            holes if self.female.steps else [it._replace(chamfer=self.hole_chamfer) for it in holes]
        )

    @cached_property
    def hub(self) -> Solid | None:
        """The outside of a held part that has the hole."""
        outline = self.task.part.mating.hub
        return None if outline is None else Solid.of(outline)

    @property
    def block_top(self) -> float:
        """Its height in the hole frame. Around a shaft it is what the hub comes to rest on."""
        return -self.floor_depth if self.task.part.hub else 0.0

    @cached_property
    def peg_section(self) -> Section:
        """The peg's cross-section in the tip frame, with true arcs."""
        return Section.of_peg(self.male)

    @cached_property
    def opening_section(self) -> Section:
        """The hole's in the hole frame, likewise."""
        return Section.of_opening(self.female, self.clearance)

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
