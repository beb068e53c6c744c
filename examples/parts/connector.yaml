# A sealed plug: its seal and contacts drag, its latch clicks, and a pull shows that it has caught.
format: 2
part:
  shape: rectangle
  size_mm: [16, 8]
  clearance_mm: 0.2
  depth_mm: 10
  chamfer_mm: 0.3
  hole_chamfer_mm: 0.6
  seating:
    force_n: 30
    pull_n: 15
    windows:
      - {depth_mm: [5.3, 8], force_n: [3.5, 9.5]}
      - {depth_mm: [8.1, 10], force_n: [13.5, 24.5], click_n: 6}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 2, height_mm: 2, yaw_deg: 1, tilt_deg: 0.5}
# The rest is the workshop of the `shop` cell, with no camera.
tool:
  mass_kg: 0.9
  stiffness_n_mm: [21, 39]
  rotational_stiffness_nm_rad: 150
  grip_error_mm: 0.5
  grip_axial_error_mm: 1
  grip_angle_deg: 1
  grip_force_n: 40
arm: {type: mujoco}
force_sensor: {type: mujoco, cross_talk: 0.01, filter_ms: 8, cable_pull_n: 1.5}
world:
  type: mujoco
  joint_stiffness_nm_rad: [16000, 20000, 10000, 3000, 2500, 1500]
  lag_ms: 22
  standing_error_mm: [0.015, -0.01, 0.02]
  backlash_mm: 0.025
  gripper: true
  chamfer_mm: 0.35
  hole_chamfer_mm: 0.7
  resistance:
    {depths_mm: [4, 5], drag_n: [0, 6], click_n: 12, click_depth_mm: 9, latch_n: 40, scatter: 0.15}
