format: 2
part: {shape: circle, size_mm: 20, clearance_mm: 0.2, depth_mm: 15, chamfer_mm: 0.4, hole_chamfer_mm: 0.8}
hole: {position_mm: [480, -120, 65], uncertainty: {lateral_mm: 1.5, tilt_deg: 1}}
arm: {type: elite, host: arm.invalid, lookahead_ms: 200}
force_sensor: {type: ati_net, host: sensor.invalid}
tool:
  tip_mm: [0, 0, 162]
  mass_kg: 0.9
  center_of_mass_mm: [0, 0, 75]
  stiffness_n_mm: [15, 40]
  grip_axial_error_mm: 1
  grip_angle_deg: 1
  grip_force_n: 40
mounts:
  force_sensor: {position_mm: [0, 0, 33], compensated: true, drift_n: 2}
