"""Whether a peg is truly seated."""

import numpy as np
import shapely

from peg_mujoco.scene import Scene
from peg_sdk import Pose

DEPTH_TOLERANCE = 0.0005
_WALL_GIVE = 0.0001


def is_seated(scene: Scene, tip_in_hole: Pose) -> bool:
    """Return whether the peg's end is in the hole, within 0.5 mm of its bottom or the stop depth.

    The bottom is the hole's own, so a peg that rests on an obstruction is not seated.
    """
    part, depth = scene.task.part, -tip_in_hole.position[2]
    goal = scene.hole_depth if part.has_bottom else part.target_depth
    if scene.floor_depth == 0 or depth <= 0 or abs(depth - goal) > DEPTH_TOLERANCE:
        return False
    corners = shapely.get_coordinates(scene.peg_section.polygon())
    shoulder = tip_in_hole.apply(np.insert(corners, 2, scene.peg_chamfer, axis=1))
    opening = scene.opening_section.polygon().buffer(_WALL_GIVE)
    return opening.contains(shapely.Polygon(shoulder[:, :2]))
