# A 10 mm dowel in a reamed hole, 5 to 29 microns larger, with the flaws of the `shop` cell.
format: 2
part: {shape: circle, size_mm: 10, fit: H7/g6, depth_mm: 15, chamfer_mm: 0.6, hole_chamfer_mm: 0.5}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 10, height_mm: 2, yaw_deg: 3, tilt_deg: 0.5}
tool:
  mass_kg: 0.9
  stiffness_n_mm: [21, 39]
  rotational_stiffness_nm_rad: 150
  grip_error_mm: 0.5
  grip_axial_error_mm: 1
  grip_angle_deg: 1
  grip_force_n: 40
arm: {type: mujoco}
camera: {type: mujoco}
force_sensor: {type: mujoco, cross_talk: 0.01, filter_ms: 8, cable_pull_n: 1.5}
policy: {type: servo}
locator: {type: seam}
compliance: {type: adaptive_impedance}
world:
  type: mujoco
  joint_stiffness_nm_rad: [16000, 20000, 10000, 3000, 2500, 1500]
  lag_ms: 22
  standing_error_mm: [0.015, -0.01, 0.02]
  backlash_mm: 0.025
  gripper: true
  chamfer_mm: 0.65
  hole_chamfer_mm: 0.6
