# An Elite EC arm, an ATI Mini45 on a Net F/T box and a RealSense D455. docs/hardware.md goes
# through it. Replace everything in <angle brackets>; `peg-skill validate` lists what is left.
format: 2

part:
  shape: circle
  size_mm: <the peg's diameter>
  clearance_mm: <the hole's diameter less the peg's>
  depth_mm: <from the opening to the bottom>
  chamfer_mm: 0                   # the width of the chamfer on the peg's end
  hole_chamfer_mm: 0              # and on the opening

hole:
  position_mm: [550, 100, 40]     # `peg-skill teach` writes these two
  rpy_deg: [0, 0, 0]
  uncertainty: {lateral_mm: 2, height_mm: 2, yaw_deg: 0, tilt_deg: 0.5}
  approach_height_mm: 30          # above every clamp around the hole

arm:
  type: elite
  host: <the controller's address>
  lookahead_ms: 200

force_sensor:
  type: ati_net
  host: <the Net F/T box's address>
  # For a Digital F/T, `type: ati_serial` and a `port` in place of the host.

camera: {type: realsense}         # null for none

# A first insertion is blind. Remove these two lines to use the camera.
policy: {type: servo}
locator: null

mounts:                           # from your drawings, in the flange frame
  force_sensor:
    position_mm: <[x, y, z] of the sensor's origin>
  camera:
    position_mm: <[x, y, z] of the colour lens>
    rpy_deg: <[roll, pitch, yaw] of its optical frame>

safety:
  max_force_n: 30
  max_speed_mm_s: 10              # raise it once slow runs are right
  workspace_mm: <[[x, y, z], [x, y, z]], the lowest and highest corner that the tip may reach>

# `peg-skill calibrate` adds the tool section. The arm makes no other move without it.
