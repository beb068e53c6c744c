# A keyed shaft whose yaw is unknown, with a camera and a workshop's flaws.
format: 2
part:
  shape: circle
  size_mm: 12
  clearance_mm: 0.1
  depth_mm: 20
  chamfer_mm: 0.5
  hole_chamfer_mm: 0.3
  keys: {width_mm: 4, protrusion_mm: 1.5, height_mm: 5, chamfer_mm: 0.3}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 5, height_mm: 2, yaw_deg: 180, tilt_deg: 0.5}
tool:
  mass_kg: 0.9
  stiffness_n_mm: [21, 39]
  rotational_stiffness_nm_rad: 150
  grip_error_mm: 0.5
  grip_axial_error_mm: 1
  grip_angle_deg: 1
  grip_force_n: 40
arm: mujoco
camera: mujoco
force_sensor: {type: mujoco, cross_talk: 0.01, filter_ms: 8, cable_pull_n: 1.5}
world:
  type: mujoco
  joint_stiffness_nm_rad: [16000, 20000, 10000, 3000, 2500, 1500]
  lag_ms: 22
  standing_error_mm: [0.015, -0.01, 0.02]
  backlash_mm: 0.025
  gripper: true
