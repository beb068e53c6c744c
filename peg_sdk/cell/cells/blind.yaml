# The baseline, on the twin: no camera, a scripted approach and a spiral search.
format: 2
part: {shape: square, size_mm: 30, clearance_mm: 1.0, depth_mm: 20}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 2, height_mm: 2, yaw_deg: 0}
arm: {type: mujoco}
camera: null
force_sensor: {type: mujoco}
policy: {type: servo}
compliance: {type: adaptive_impedance}
skill: {search: spiral}
