# A 608 ball bearing, pressed lightly into a plastic housing until it sits on the shoulder.
format: 2
part:
  shape: circle
  size_mm: 22
  clearance_mm: 0.05  # The play that the housing's ribs leave, not their interference.
  depth_mm: 7
  chamfer_mm: 0.3
  hole_chamfer_mm: 0.6
  seating:
    force_n: 34
    windows:
      - {depth_mm: [2.4, 3.4], force_n: [0, 12]}
      - {depth_mm: [3.4, 4.4], force_n: [4, 16]}
      - {depth_mm: [4.4, 5.4], force_n: [6, 20]}
      - {depth_mm: [5.4, 6.5], force_n: [8.5, 27.5]}
hole:
  position_mm: [550, 100, 40]
  uncertainty: {lateral_mm: 2, height_mm: 2, yaw_deg: 0, tilt_deg: 0.5}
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
  # The fit's friction grows with the length that is engaged.
  resistance: {depths_mm: [1.05, 7], drag_n: [0, 18], scatter: 0.15}
