# The simulated devices. The twin arm brings its own tool, mounts and world.
arm: {type: mujoco}
force_sensor: {type: mujoco}
camera: {type: mujoco}          # null for none; then keep lateral_mm to about 2

# Left out, these follow from whether there is a camera.
# policy: {type: servo}
# locator: {type: seam}         # null trusts hole.position_mm
# compliance: {type: adaptive_impedance}

safety:
  max_force_n: 50
  max_speed_mm_s: 250

# What is really there. What is left out is drawn from --seed, within the uncertainty.
# world:
#   hole_offset_mm: [3, -4, 1]
#   delay_ms: 16
