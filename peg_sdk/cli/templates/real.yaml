# Replace the two host names with your devices' addresses. `peg-skill check` works from here on.
arm:
  type: elite
  host: arm.invalid
  # lookahead_ms: 200           # the controller's queue; the arm does not move without it
force_sensor:
  type: ati_net
  host: sensor.invalid
camera: {type: realsense}       # null for none; then keep lateral_mm to about 2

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
#     position_mm: [0, 0, 25]
#     rpy_deg: [0, 0, 0]
#     compensated: false            # true if it takes off the tool's weight itself, as cobots' do
#     drift_n: 0.5                  # how far its zero may wander in a minute
#   camera: {position_mm: [0, -75, 55], rpy_deg: [-35.5, 0, 0]}
