# Six pins from a feeder into a pallet, on the twin.
format: 2
part:
  {shape: circle, size_mm: 10, clearance_mm: 0.1, depth_mm: 15, chamfer_mm: 0.3, hole_chamfer_mm: 0.6}
hole:                           # the first one, and how far off the whole pallet may be
  position_mm: [500, 50, 40]
  uncertainty: {lateral_mm: 5, height_mm: 2, yaw_deg: 2}
  approach_height_mm: 40        # above the pins that already stand there
pallet:
  grid: {count: [3, 2], pitch_mm: [25, 25]}
  hole_error_mm: 0.1
  reject_mm: [420, -50, 90]
feeder: {position_mm: [525, -90, 40], contact_height_mm: 2, approach_height_mm: 40}
arm: {type: mujoco}
camera: {type: mujoco}
force_sensor: {type: mujoco}
gripper: {type: mujoco}
