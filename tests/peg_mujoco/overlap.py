"""How far the peg is inside the block, by brute force and with none of the twin's contact code."""

import numpy as np
import shapely


def true_area(part):
    """Return the peg's cross-section, with arcs of 2,048 sides."""
    if part.shape == "circle":
        return shapely.Point(0, 0).buffer(part.size / 2, quad_segs=512)
    if part.shape == "semicircle":
        flat = part.outline.points[:, 1].min()
        disc = shapely.Point(0, flat).buffer(part.size / 2, quad_segs=512)
        return disc.intersection(shapely.box(-1, flat, 1, 1))
    return shapely.Polygon(part.outline.points)


class Overlap:
    """Samples the peg's edges and sides densely, and measures each sample against the block."""

    def __init__(self, scene, samples=300):
        self.scene, peg = scene, true_area(scene.task.part).simplify(2e-6)

        def grown(distance):
            return peg.buffer(distance, join_style="mitre", mitre_limit=100)

        def ring(height):
            edge = grown(height - scene.peg_chamfer).boundary.segmentize(peg.length / samples)
            return np.insert(shapely.get_coordinates(edge), 2, height, axis=1)

        self.rings = [ring(height) for height in np.unique(np.linspace(0, scene.peg_chamfer, 4))]
        self.throat, self.mouth = (
            grown(scene.clearance / 2 + it) for it in (0, scene.hole_chamfer)
        )
        shapely.prepare([self.throat, self.mouth])

    def depth(self, tip_in_hole):
        """Return the deepest sample's depth, which is below 0 if nothing touches."""
        chamfer, axis = self.scene.hole_chamfer, tip_in_hole.rotation[:, 2]
        rings = [tip_in_hole.apply(ring) for ring in self.rings]
        lengths = (-chamfer - 3e-5 - rings[-1][:, 2]) / axis[2]
        points = np.vstack([*rings, (rings[-1] + lengths[:, None] * axis)[lengths > 0]])
        points = points[points[:, 2] < 1e-4]
        z, to_wall = points[:, 2], self._inside(self.throat, points)
        gaps = np.maximum(z, to_wall)
        if chamfer:
            to_wall = np.maximum(to_wall, self._inside(self.mouth, points) - chamfer)
            gaps = np.maximum(gaps, (to_wall + z + chamfer) / np.sqrt(2))
        return -np.minimum(gaps, z + self.scene.floor_depth).min(initial=1e-4)

    @staticmethod
    def _inside(area, points):
        distance = shapely.distance(shapely.points(points[:, :2]), area.boundary)
        return np.where(shapely.contains_xy(area, *points[:, :2].T), distance, -distance)
