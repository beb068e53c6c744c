# The best method, on the twin: straight to the hole, which a camera finds on the way.
format: 2
part: {shape: square, size_mm: 30, clearance_mm: 1.0, depth_mm: 20}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 10, height_mm: 2, yaw_deg: 3}
arm: {type: mujoco}
camera: {type: mujoco}
force_sensor: {type: mujoco}
policy: {type: servo}
locator: {type: seam}
compliance: {type: adaptive_impedance}
