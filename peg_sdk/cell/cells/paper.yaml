# The published method, on the twin: a taught hole, a learned approach, then impedance control.
format: 2
part: {shape: square, size_mm: 30, clearance_mm: 1.0, depth_mm: 20}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 0.7, height_mm: 0.5, yaw_deg: 0}
arm: {type: mujoco}
camera: {type: mujoco}
force_sensor: {type: mujoco}
policy: {type: ddpg_her}
locator: null
compliance: {type: adaptive_impedance}
skill: {search: none, contact_threshold_n: 10, reference_force_n: 10, retries: 0}
