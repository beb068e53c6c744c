# A peg-sdk cell. Each key ends in its unit. `peg-skill validate FILE` checks this file, and
# `peg-skill plugins TYPE` lists the options of a type.
format: 2

part:
  shape: square        # circle, square, triangle, hexagon, semicircle, or polygon with points_mm
  size_mm: 30          # diameter, side, or across flats
  clearance_mm: 1.0    # the hole is the peg's outline, offset by half of this
  depth_mm: 20         # from the opening to the bottom
  chamfer_mm: 0        # the width of the 45 degree chamfer on the peg's end
  hole_chamfer_mm: 0   # the same on the opening

hole:
  position_mm: [550, 100, 40]   # the opening's centroid, in the arm's base frame
  rpy_deg: [0, 0, 0]            # z points out of the hole
  uncertainty:                  # how far off that pose may be; never understate the height
    lateral_mm: 10
    height_mm: 2
    yaw_deg: 3
    # tilt_deg: 0.5             # left out: 0.5 with a real arm, 0 on the twin
  approach_height_mm: 30        # below this the peg stays over the hole
