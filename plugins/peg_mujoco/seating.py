"""Whether a peg is truly seated."""

import numpy as np
import shapely

from peg_mujoco.scene import Scene
from peg_mujoco.solids import by_level
from peg_sdk import Pose

DEPTH_TOLERANCE = 0.0005
_WALL_GIVE = 0.0001


def is_seated(scene: Scene, tip_in_hole: Pose) -> bool:
    """Return whether the peg's end is in the hole, within 0.5 mm of its bottom or the stop depth.

    The bottom is the hole's own, so a peg that rests on an obstruction is not seated. Nor is one in
    a neighbour. A shoulder that seats must be that near its own face.
    """
    part, depth = scene.task.part, -tip_in_hole.position[2]
    ends_on_bottom = part.has_bottom and not part.mating.seats_on_shoulder
    goal = scene.hole_depth if ends_on_bottom else part.target_depth
    if scene.floor_depth == 0 or depth <= 0 or abs(depth - goal) > DEPTH_TOLERANCE:
        return False
    male_in_female = tip_in_hole.inverse() if part.hub else tip_in_hole
    *_, deepest = by_level(scene.openings).values()
    holes = [hole.section.polygon().buffer(_WALL_GIVE) for hole in deepest]
    for peg in by_level(scene.pegs)[0.0]:
        corners = shapely.get_coordinates(peg.section.polygon())
        edge = male_in_female.apply(np.insert(corners, 2, part.mating.sense * peg.chamfer, axis=1))
        if not shapely.contains(holes, shapely.Polygon(edge[:, :2])).any():
            return False
    return True
