camera: {type: realsense}       # null for none; then keep lateral_mm to about 2
# gripper: {type: robotiq, model: 2f85, port: /dev/serial/by-id/ADAPTER}

safety:
  max_force_n: 30
  max_speed_mm_s: 10            # raise it once slow runs are right
  # workspace_mm: [[300, -300, 0], [800, 300, 500]]   # the box that the tip stays in

# The arm does not move until these two are stated. The numbers only show the form: measure
# yours, with `peg-skill calibrate` where it can.
# tool:
#   tip_mm: [0, 0, 150]             # the peg's end in the flange frame
#   mass_kg: 0.3                    # everything beyond the force sensor
#   center_of_mass_mm: [0, 0, 70]
#   stiffness_n_mm: [14, 26]        # softest and stiffest contact; never understate the second
#   grip_error_mm: 0.5              # how far the peg may sit from its nominal place
#   grip_axial_error_mm: 0.5        # the same along the peg
#   grip_angle_deg: 0.5             # how far it may sit tilted or turned
#   grip_force_n: 40                # the axial force that the grip surely holds
# mounts:
#   force_sensor:
#     position_mm: $sensor_mm
#     rpy_deg: [0, 0, 0]
#     compensated: $compensated# true if it takes off the tool's weight itself, as cobots' do
#     drift_n: 0.5                  # how far its zero may wander in a minute
#   camera: {position_mm: [0, -75, 55], rpy_deg: [-35.5, 0, 0]}
