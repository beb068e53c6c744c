# No camera and no search: the policy alone finds a hole that may be 3 mm from where it is told.
format: 2
part: {shape: square, size_mm: 30, clearance_mm: 1.0, depth_mm: 20}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 3, height_mm: 2, yaw_deg: 0}
arm: {type: mujoco}
camera: null
force_sensor: {type: mujoco}
policy: {type: by_touch}
skill: {search: none}
