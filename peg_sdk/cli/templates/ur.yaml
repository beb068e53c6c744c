# Replace the host name, twice, with your arm's address. `peg-skill check` works from here on.
arm:
  type: ur
  host: arm.invalid
force_sensor:
  type: ur                      # the one in its wrist
  host: arm.invalid
