# Replace the two host names with your devices' addresses. `peg-skill check` works from here on.
arm:
  type: elite
  host: arm.invalid
  # lookahead_ms: 200           # the controller's queue; the arm does not move without it
force_sensor:
  type: ati_net
  host: sensor.invalid
